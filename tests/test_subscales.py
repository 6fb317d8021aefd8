"""A fit's scales: reliability against psych and the jackknife, scale scores, and the confirmatory model."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import draw, exact_data, implied

import efakit as ek

FIXTURES = Path(__file__).parent / "fixtures"
PSYCH = json.loads((FIXTURES / "scales.json").read_text(encoding="utf-8"))
NAMES = [f"{letter}{k}" for letter in "CEN" for k in range(1, 6)]
ANSWERS = np.genfromtxt(FIXTURES / "bfi.csv", delimiter=",", skip_header=1)[:, 5:20]
SAMPLE = ek.Sample(ANSWERS, names=NAMES, missing="listwise")
PATTERN = np.repeat(np.diag([0.8, 0.7, 0.6]), 4, axis=0)


def keyed_fit(sample=SAMPLE):
    """C, E and N, each in the direction of its name."""
    signs = np.where(np.isin(NAMES, ["C4", "C5", "E1", "E2"]), -1, 1)
    target = np.repeat(np.eye(3), 5, axis=0) * signs[:, None]
    return ek.fit(sample, 3, rotation="oblimin").align(target).rename(list("CEN"))


def test_against_psych():
    found = ek.reliability(keyed_fit())
    assert found.reversed == {"C": ("C4", "C5"), "E": ("E1", "E2"), "N": ()}
    for k, (name, expected) in enumerate(PSYCH["scales"].items()):
        assert found.items[name] == tuple(NAMES[5 * k : 5 * k + 5])
        assert_allclose([found.alpha[k], found.omega[k]], [expected["alpha"], expected["omega"]], atol=1e-5)
        assert_allclose(found.item_total[name], expected["item_total"], atol=1e-6)
        assert_allclose(found.scores()[SAMPLE.rows_used][:6, k], expected["scores"])


def test_a_matrix_has_the_intervals_of_normal_theory():
    """Feldt's assume parallel items too, which these nearly are."""
    found = ek.reliability(keyed_fit(ek.Sample.from_matrix(SAMPLE.cov, SAMPLE.n_obs, names=NAMES)))
    assert_allclose(
        found.alpha_interval, [each["alpha_interval"] for each in PSYCH["scales"].values()], atol=5e-4
    )
    assert "assume normal" in str(found)
    unknown = ek.reliability(ek.fit(ek.Sample.from_matrix(SAMPLE.cov), 3))
    assert np.isnan(unknown.alpha_interval).all()
    assert "n_obs" in unknown.findings["F1"][0].english


@pytest.mark.parametrize("kind", ["plain", "weights", "clusters", "spearman", "pairwise"])
def test_intervals_agree_with_the_jackknife(kind):
    rng = np.random.default_rng(0)
    rows = draw(np.linspace(0.5, 0.8, 5)[:, None], 400, rng)
    rows = np.exp(0.3 * rows) * [1, -2, 3, 1, 2]
    units = np.arange(400) // (4 if kind == "clusters" else 1)
    by_row = {"weights": {"weights": rng.uniform(1, 3, 400)}, "clusters": {"clusters": units}}.get(kind, {})
    options = {"spearman": {"method": "spearman"}, "pairwise": {"missing": "pairwise"}}.get(kind, {})
    if kind == "pairwise":
        rows[rng.random(rows.shape) < 0.05] = np.nan

    def log_values(kept):
        own = {name: values[kept] for name, values in by_row.items()}
        found = ek.reliability(ek.Sample(rows[kept], **own, **options), reverse=[1])
        return np.log([1 - found.alpha, 1 - found.omega_total])

    left_out = np.array([log_values(units != unit) for unit in range(units[-1] + 1)])
    found = ek.reliability(ek.fit(ek.Sample(rows, **by_row, **options), 1), level=0.6826895)
    errors = (
        np.log((1 - found.alpha_interval[0, 0]) / (1 - found.alpha[0])),
        np.log((1 - found.omega_interval[0, 0]) / (1 - found.omega[0])),
    )
    assert_allclose(errors, left_out.std(0) * np.sqrt(len(left_out) - 1), rtol=0.04)


def test_group_factors_against_psych():
    with pytest.warns(ek.DataWarning, match="against the rest"):
        solution = ek.schmid_leiman(SAMPLE, 3, reverse=["C4", "C5", "E1", "E2"])
    with_keys = ek.reliability(solution)
    assert with_keys.factor_names == ("g", "F1", "F2", "F3")
    # psych keeps N against the general factor in the whole sum, so only the groups compare.
    assert_allclose(with_keys.omega_general[1:], PSYCH["omega_general"][1:], atol=2e-3)
    assert_allclose(with_keys.omega_group[1:], PSYCH["omega_group"][1:], atol=2e-3)
    assert_allclose(solution.tables()["loadings"]["N1", "g"], solution.general[10])
    assert "一般因子" in solution.summary(language="zh")


@pytest.mark.parametrize("rotation", ["bifactor", "bifactor_oblique"])
def test_an_exact_bifactor_model(rotation):
    loadings = np.column_stack([np.linspace(0.5, 0.65, 12), 0.7 * PATTERN])
    signs = np.where(np.arange(12) == 5, -1, 1)
    fit = ek.fit(exact_data(implied(loadings)) * signs, 4, rotation=rotation)
    found, corr = ek.reliability(fit), implied(loadings)
    assert found.reversed == {"F1": ("x6",), "F2": (), "F3": ("x6",), "F4": ()}
    for k, items in enumerate([slice(12), slice(4), slice(4, 8), slice(8, 12)]):
        parts = loadings[items].sum(0) ** 2 / corr[items, items].sum()
        assert_allclose(
            [found.omega_general[k], found.omega_group[k]], [parts[0], parts[1:].sum()], atol=1e-4
        )
    assert found.omega[0] == pytest.approx(found.omega_general[0] + found.omega_group[0])
    assert "F1 ~~ 0*F4" in fit.model_syntax()
    assert ("F2 ~~ 0*F3" in fit.model_syntax()) == (rotation == "bifactor")


def test_a_short_scale_costs_the_others_nothing():
    fit = ek.fit(exact_data(implied(np.vstack([PATTERN, [0.1, 0, 0]]))), 3)
    found = ek.reliability(fit, min_loading=0.65)
    assert found.n_items.tolist() == [4, 4, 0]
    assert found.unassigned == ("x9", "x10", "x11", "x12", "x13")
    assert_allclose(found.alpha, [4 * 0.64 / (1 + 3 * 0.64), 4 * 0.49 / (1 + 3 * 0.49), np.nan])
    assert np.isnan(found.scores()[:, 2]).all()
    assert "F3: Alpha needs 2 items" in str(found)


def test_scale_scores():
    found = ek.reliability(keyed_fit())
    rows = np.full((3, 15), 2.0)
    rows[1, :2] = rows[2, :3] = np.nan
    assert_allclose(found.scores(rows)[:, 0], [16 / 5, 12 / 3, np.nan])
    assert_allclose(found.scores(rows, kind="sum", min_answered=0)[:, 0], [16, 20, 25])
    assert_allclose(found.scores(rows, answer_range=(0, 10))[0], [22 / 5, 22 / 5, 2])
    stored = pickle.loads(pickle.dumps(found))
    assert_array_equal(stored.scores(rows, answer_range=(1, 6)), found.scores(rows))
    with pytest.raises(ek.InputError, match="answer_range"):
        stored.scores(rows)


def test_scale_scores_of_a_frame_with_codes():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(np.nan_to_num(ANSWERS, nan=99), columns=NAMES, index=np.arange(2800) + 10)
    found = ek.reliability(keyed_fit(ek.Sample(frame, missing="pairwise", missing_codes=[99])))
    expected = frame[NAMES[10:]].replace(99, np.nan).dropna(thresh=3).mean(axis=1)
    assert_allclose(found.scores(frame[NAMES[::-1]])["N"].dropna(), expected)


@pytest.mark.parametrize(
    "options", [{"reverse": ["C1"]}, {"missing": "pairwise"}, {"level": 95}, {"min_loading": -1}]
)
def test_bad_options(options):
    with pytest.raises(ek.InputError) as refusal:
        ek.reliability(keyed_fit(), **options)
    assert refusal.value.kind == "option"


def test_model_syntax():
    assert keyed_fit().model_syntax().splitlines() == [
        "C =~ C2 + C1 + C3 + C4 + C5",
        "E =~ E2 + E1 + E3 + E4 + E5",
        "N =~ N1 + N2 + N3 + N4 + N5",
    ]
    with pytest.raises(ek.InputError, match="min_loading"):
        keyed_fit().model_syntax(0.99)


def test_model_syntax_replaces_names_that_would_not_run():
    names = ["F1", "my item", "my_item", "1st", "满意度", "NA", "a\nF1 ~ b", "q.8", "x5", "b", "c", "d"]
    fit = ek.fit(exact_data(implied(PATTERN * np.tile([1, 0.9, 0.9, 0.9], 3)[:, None])), 3, names=names)
    with pytest.warns(ek.DataWarning, match="syntax.renamed"):
        syntax = fit.rename({"F2": "满意"}).model_syntax()
    assert [line for line in syntax.splitlines() if not line.startswith("#")] == [
        "F1_ =~ F1 + my_item_ + my_item + x1st",
        "F2 =~ x5_ + xNA + a_F1_b + q.8",
        "F3 =~ x5 + b + c + d",
    ]
    assert list(syntax.renamed.values()) == ["my_item_", "x1st", "x5_", "xNA", "a_F1_b"]

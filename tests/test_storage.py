import copy
import json
import pickle
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from support import factor_data

import efakit as ek

FIXTURES = Path(__file__).parent / "fixtures"
FRAME = pd.DataFrame(factor_data(80, 8, 2), columns=list("甲乙cdefgh"))
TARGET = ek.Rotation("target", target=np.tile([[np.nan, 0], [0, np.nan]], (4, 1)))


def through_json(fit):
    return ek.Fit.from_dict(json.loads(json.dumps(fit.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("restore", [through_json, lambda fit: pickle.loads(pickle.dumps(fit))])
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (FRAME, {}),
        (FRAME * 3, {"method": "pc", "rotation": TARGET, "standardize": False}),
        (FRAME, {"method": "paf", "rotation": "promax", "convention": "spss", "start": [0.5] * 8}),
        (factor_data(40, 90, 2), {"rotation": "oblimin"}),
    ],
)
def test_a_stored_fit_opens_whole_and_scores_identically(restore, data, options):
    fit = ek.fit(data, 2, **options)
    restored = restore(fit)
    assert restored.to_dict() == fit.to_dict()
    assert restored.sample.data is None
    assert restored.statistics == fit.statistics
    rotated = fit.rotate("varimax").to_dict()
    rotated["standard_errors"] = None  # those of another rotation need the rows
    assert restored.rotate("varimax").to_dict() == rotated
    assert restored.summary() == fit.summary()
    np.testing.assert_array_equal(restored.eigenvalues, fit.eigenvalues)
    rows = np.where(np.asarray(data) > 1.8, np.nan, data)
    for method in ("regression", "bartlett", "anderson_rubin", "ten_berge"):
        np.testing.assert_array_equal(restored.scores(rows, method), fit.scores(rows, method))


@pytest.mark.parametrize("analyse", [ek.fit, ek.pca])
@pytest.mark.parametrize(
    "make",
    [
        ek.Sample,
        lambda frame, names: ek.Sample.from_chunks([frame[:40], frame[40:]], names=names),
        lambda frame, names: ek.Sample(dd.from_pandas(frame, npartitions=2), names=names),
    ],
)
def test_renamed_variables_are_still_found_by_their_headings(analyse, make):
    model = analyse(make(FRAME, names=list(FRAME.columns[::-1])), 2)
    expected = model.scores(FRAME.to_numpy())
    for each in (model, pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(each.scores(FRAME.iloc[:, ::-1]), expected, atol=1e-12)


def test_the_stored_form_holds_no_rows():
    sizes = [len(pickle.dumps(ek.fit(factor_data(n, 8, 2), 2))) for n in (300, 30_000)]
    assert sizes[1] < sizes[0] + 50


@pytest.mark.parametrize(
    "load",
    [
        lambda: ek.Fit.from_dict(json.loads((FIXTURES / "fit_version_1.json").read_text())),
        lambda: pickle.loads((FIXTURES / "fit_version_1.pickle").read_bytes()),
    ],
)
def test_version_1_still_opens(load):
    """The fixtures are ek.fit(holzinger_swineford(), 3, rotation="oblimin"). Never write them again."""
    sample = ek.datasets.holzinger_swineford()
    stored, fresh = load(), ek.fit(sample, 3, rotation="oblimin")
    assert stored.names == fresh.names
    assert stored.statistics.chi2 == pytest.approx(fresh.statistics.classical_chi2)
    np.testing.assert_allclose(stored.scores(sample.data), fresh.scores(sample.data), atol=1e-6)


def test_a_later_version_is_refused_by_number():
    with pytest.raises(ek.InputError, match="version 99"):
        ek.Fit.from_dict(ek.fit(FRAME, 2).to_dict() | {"format_version": 99})


def scaled(stored, *keys, by):
    for key in keys:
        part, member = key.split(".")
        stored[part][member] = (np.array(stored[part][member]) * by).tolist()


def with_other_correlations(stored):
    stored["sample"]["corr"] = np.roll(stored["sample"]["corr"], 1, (0, 1)).tolist()


def with_factor_correlation(value):
    def damage(stored):
        """The structure and the variances are kept in step."""
        rotated, phi = stored["rotated"], np.array([[1, value], [value, 1]])
        structure = rotated["loadings"] @ phi
        variance = (structure * rotated["loadings"]).sum(0)
        rotated.update(
            factor_correlations=phi.tolist(), structure=structure.tolist(), variance=variance.tolist()
        )

    return damage


def with_smaller_loadings(stored):
    scaled(stored, "extraction.loadings", "rotated.loadings", "rotated.structure", by=0.9)
    scaled(stored, "rotated.variance", by=0.81)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("method", ["ml", "uls", "paf", "gls", "alpha", "image", "pc"])
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (with_factor_correlation(-0.3), "do not reproduce"),
        (with_factor_correlation(1.2), "not a correlation matrix"),
        (
            lambda stored: stored["options"].update(rotation=ek.Rotation("varimax")._to_dict()),
            "must be uncorrelated",
        ),
        (with_smaller_loadings, "sum to the variance|do not belong"),
        (
            lambda stored: scaled(stored, "extraction.uniquenesses", by=0.9),
            "sum to the variance|do not belong",
        ),
        (with_other_correlations, "do not belong"),
    ],
)
def test_members_that_contradict_one_another_are_refused(damage, reason, method, standardize):
    stored = ek.fit(
        FRAME * np.arange(1, 9), 2, method=method, rotation="geomin", standardize=standardize
    ).to_dict()
    ek.Fit.from_dict(stored)
    damage(stored)
    with pytest.raises(ek.InputError, match=reason):
        ek.Fit.from_dict(stored)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["ml", "uls", "paf", "gls", "alpha", "image", "pc"])
@pytest.mark.parametrize(
    "options", [{}, {"max_iter": 1}, {"max_iter": 4}, {"tol": 0.01}, {"convention": "spss"}], ids=str
)
def test_honest_fits_open_however_their_solver_ended(method, options):
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((14, 9))
    precise = rng.standard_normal((90, 3)) @ rng.standard_normal((3, 9)) + 0.02 * rng.standard_normal((90, 9))
    wide = [] if method in ("gls", "image") else [factor_data(12, 30, 3)]
    for data in (noise, precise, *wide):
        for standardize in (True, False):
            units = np.geomspace(1, 40, data.shape[1])
            fit = ek.fit(
                data * units, 3, method=method, rotation="oblimin", standardize=standardize, **options
            )
            np.testing.assert_array_equal(through_json(fit).loadings, fit.loadings)


def paths(stored):
    for key, value in stored.items() if isinstance(stored, dict) else enumerate(stored[:1]):
        yield (key,)
        if isinstance(value, dict | list):
            yield from ((key, *rest) for rest in paths(value))


@pytest.mark.parametrize("data", [FRAME, factor_data(20, 24, 2)])
def test_damage_anywhere_is_refused_or_harmless(data):
    intact = ek.fit(data, 2, rotation="promax").to_dict()
    n_refused = 0
    for *parents, last in paths(intact):
        for damage in ("delete", None, "text", -1, 10**400, 1e300, np.nan, [], [[1, 2], [3]], {}):
            stored = holder = copy.deepcopy(intact)
            for key in parents:
                holder = holder[key]
            if damage == "delete":
                del holder[last]
            else:
                holder[last] = damage
            try:
                fit = ek.Fit.from_dict(stored)
            except ek.InputError:
                n_refused += 1
                continue
            assert np.isfinite(fit.score_weights()).all(), (parents, last, damage)
            assert np.isfinite(fit.statistics.srmr), (parents, last, damage)
    assert n_refused > 400


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
@pytest.mark.parametrize("weights", [np.arange(61) % 4, np.full(61, 0.5)], ids=["few rows", "little weight"])
def test_a_stored_fit_knows_its_rows_from_its_weight(weights):
    data = factor_data(61, 50, 3)
    fit = ek.fit(ek.Sample(data, frequencies=weights), 3, method="paf")
    for kind in ("regression", "anderson_rubin"):
        np.testing.assert_array_equal(
            ek.Fit.from_dict(fit.to_dict()).scores(data, kind), fit.scores(data, kind)
        )

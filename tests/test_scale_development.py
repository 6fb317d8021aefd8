"""Solutions side by side, item screening, and samples of some of the variables."""

import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import coo_array
from scipy.stats import skew
from support import draw, exact_data, implied

import efakit as ek

PATTERN = np.repeat(np.diag([0.8, 0.7, 0.6]), 4, axis=0)
DATA = draw(PATTERN, 500, np.random.default_rng(0))
ITEMS = np.digitize(DATA, [-1, -0.3, 0.3, 1]) + 1.0
GAPS = np.where(np.random.default_rng(1).random(DATA.shape) < 0.03, np.nan, ITEMS)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_compare_has_what_fit_gives():
    found = ek.compare(GAPS, range(1, 6), missing="pairwise", rotation="oblimin")
    for count, fit in zip(found.counts, found.fits, strict=True):
        alone = ek.fit(GAPS, count, missing="pairwise", rotation="oblimin")
        assert_array_equal(fit.loadings, alone.loadings)
        assert fit.statistics == alone.statistics
        assert found.table[str(count), "RMSEA"] == alone.statistics.rmsea
        assert found.table[str(count), "Heywood cases"] == alone.heywood.sum()
    assert found.weakest[2] == ("F3", 4, np.abs(found[3].loadings[:, 2]).max(), found[3].proportion[2])
    assert found.weakest[3].n_items < 3
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


def test_a_count_that_cannot_be_fitted_costs_the_others_nothing():
    found = ek.compare(DATA, [0, 3, 8])
    assert [fit and fit.n_factors for fit in found.fits] == [None, 3, None]
    assert "degrees of freedom" in found.reasons[8]
    assert "自由度" in found.summary(language="zh")
    with pytest.raises(ek.InputError, match="degrees of freedom"):
        found[8]
    assert "degrees of" in str(ek.compare(DATA, [8]))
    for counts, options in (3, {}), ([], {}), ([1], {"tol": -1}):
        with pytest.raises(ek.InputError):
            ek.compare(DATA, counts, **options)


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
def test_screening_of_answers():
    rows, counts = ITEMS.copy(), 1 + np.arange(500) % 3
    rows[3, 0] = 6
    rows[:80, 1] = np.nan
    rows[:, 2] = np.where(np.arange(500) % 20 == 0, 5, 1)
    found = ek.screen_items(rows, missing="listwise", frequencies=counts)
    repeated = rows.repeat(counts, axis=0)
    assert found.flags == {"x1": ("range", "rare_category"), "x2": ("blanks",), "x3": ("skew",)}
    assert_array_equal([found.lowest, found.highest], [np.nanmin(rows, 0), np.nanmax(rows, 0)])
    assert_allclose(found.blanks, np.isnan(repeated).mean(0))
    assert_allclose(found.skewness, skew(repeated, bias=False, nan_policy="omit"))
    assert found.rarest[0] == 1 / len(repeated)
    assert found.main_loading is None
    continuous = ek.screen_items(DATA)
    assert_allclose(continuous.skewness, skew(DATA, bias=False))
    assert np.isnan(continuous.rarest).all()
    assert continuous.flags == {}


def test_screening_of_loadings():
    pattern = np.vstack([PATTERN, [0.2, 0, 0], [0.6, -0.45, 0], [0.45, 0.44, 0.43]])
    sample = ek.Sample.from_matrix(implied(pattern), 500)
    found = ek.screen_items(ek.fit(sample, 3, rotation=ek.Rotation("target_orthogonal", target=pattern)))
    assert found.flags == {
        "x13": ("weak_loading",),
        "x14": ("cross_loading",),
        "x15": ("cross_loading", "complexity"),
    }
    assert_allclose(found.complexity, (pattern**2).sum(1) ** 2 / (pattern**4).sum(1), atol=1e-5)
    assert_allclose([found.main_loading[13], found.second_loading[13]], [0.6, -0.45], atol=1e-5)
    assert found.flagged("weak_loading", "complexity") == ["x13", "x15"]
    assert "交叉载荷：x14, x15" in found.summary(language="zh")
    with pytest.raises(ek.InputError, match="weak_loading"):
        found.flagged("weak")
    with pytest.raises(ek.InputError, match="no answers"):
        ek.screen_items(sample)


def test_a_general_factor_is_no_cross_loading():
    loadings = np.column_stack([np.linspace(0.5, 0.65, 12), 0.7 * PATTERN])
    assert ek.screen_items(ek.fit(exact_data(implied(loadings)), 4, rotation="bifactor")).flags == {}


def test_the_report_of_a_questionnaire_screens_its_items_and_scales():
    report = ek.analyze(ITEMS)
    assert_array_equal(report.tables()["reliability"]["Alpha: Value"], ek.reliability(report.fit).alpha)
    assert_array_equal(report.tables()["items"]["Skewness"], ek.screen_items(ITEMS).skewness)
    assert not {"items", "reliability"} & set(ek.analyze(DATA).tables())


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "listwise", "weights": np.linspace(1, 2, 500), "clusters": np.arange(500) // 5},
        {"missing": "pairwise", "method": "polychoric", "frequencies": 1 + np.arange(500) % 2},
        {"missing": "fiml", "strata": np.arange(500) // 100},
    ],
)
def test_a_selection_is_the_sample_of_those_columns(options):
    coded, kept = np.nan_to_num(GAPS, nan=9), [7, 0, 1, 2, 4, 5]
    chosen = ek.Sample(coded, missing_codes=[9], **options).select([f"x{j + 1}" for j in kept])
    gc.collect()
    fresh = ek.Sample(coded[:, kept], missing_codes=[9], **options)
    assert chosen.names == ("x8", "x1", "x2", "x3", "x5", "x6")
    for sample in chosen, pickle.loads(pickle.dumps(chosen)):
        assert sample.n_obs == fresh.n_obs
        assert_array_equal(sample.data, fresh.data)
        assert_allclose(sample.corr, fresh.corr, atol=1e-9)
        fit, expected = ek.fit(sample, 2), ek.fit(fresh, 2)
        assert_allclose(fit.standard_errors(), expected.standard_errors(), atol=1e-6)
        assert_allclose(fit.scores(coded[:50, kept]), expected.scores()[:50], atol=1e-6)


def test_a_selection_of_a_frame_keeps_its_labels():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(ITEMS, index=np.arange(500) + 7, columns=list("abcdefghijkl"))
    labels = ["never", "seldom", "sometimes", "often", "always"]
    frame["b"] = pandas.Categorical.from_codes(ITEMS[:, 1].astype(int) - 1, labels, ordered=True)
    fit = ek.fit(ek.Sample(frame).drop(["a", "l"]), 3)
    pandas.testing.assert_frame_equal(fit.scores(frame), ek.fit(frame.iloc[:, 1:-1], 3).scores(), atol=1e-6)
    assert "1 = never" in fit.summary()


def test_a_selection_of_a_matrix():
    covariances = np.cov(DATA.T)
    chosen = ek.Sample.from_matrix(covariances, 500).drop(["x1", 3])
    assert (chosen.n_obs, chosen.names[:3], chosen.data) == (500, ("x2", "x3", "x5"), None)
    assert_allclose(chosen.cov, np.cov(np.delete(DATA, [0, 3], axis=1).T))


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["x1", "y"], "'y'"), (["x2", "x2"], "several are called 'x2'"), ([], "no variables")],
)
def test_bad_selections(names, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.Sample(DATA).select(names)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_selection_of_sparse_rows_stays_sparse(layout):
    rows, weights = np.maximum(DATA, 0), np.linspace(1, 2, 500)
    chosen = ek.Sample(coo_array(rows).asformat(layout), weights=weights).drop(["x1"])
    assert chosen.data is None
    with pytest.raises(ek.InputError, match="dense rows"):
        ek.reliability(ek.fit(chosen, 3)).scores()
    assert_allclose(ek.fit(chosen, 3).scores(), ek.fit(rows[:, 1:], 3, weights=weights).scores(), atol=1e-6)


def test_a_selection_of_dask_rows_scores_them():
    lazy = pytest.importorskip("dask.array").from_array(DATA, chunks=(100, 12))
    scores = ek.fit(ek.Sample(lazy).drop([0]), 3).scores().compute()
    assert_allclose(scores, ek.fit(DATA[:, 1:], 3).scores(), atol=1e-6)


def test_numbered_headings_are_renamed_as_the_warning_says():
    frame = pytest.importorskip("pandas").DataFrame(DATA, columns=range(1, 13))
    with pytest.warns(ek.DataWarning, match=r"frame.rename\(columns=str\).rename\(columns=syntax"):
        syntax = ek.fit(frame, 3).model_syntax()
    assert set(frame.rename(columns=str).rename(columns=syntax.renamed)) <= set(syntax.split())


def test_schmid_leiman_refuses_a_second_general_factor():
    with pytest.raises(ek.InputError, match="general factor already"):
        ek.schmid_leiman(ek.datasets.harman74(), 4, rotation="bigeomin")

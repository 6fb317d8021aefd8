"""A fit of over 600 variables is stored without its correlation matrix."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import factor_data

import efakit as ek

P = 610
DATA = factor_data(2 * P, P, 3)
METHODS = ("regression", "bartlett", "anderson_rubin", "ten_berge")
GAPS = np.where(DATA[:5] > 1.5, np.nan, DATA[:5])


def reopened(model, most_bytes):
    stored = pickle.dumps(model)
    assert len(stored) < most_bytes
    return pickle.loads(stored)


@pytest.fixture(scope="module")
def fit():
    return ek.fit(DATA, 3, rotation="oblimin", inference="normal")


def test_it_keeps_its_scores_under_any_rotation_and_its_results(fit):
    stored = reopened(fit, 120_000)
    assert stored.to_dict() == fit.to_dict() == ek.Fit.from_dict(fit.to_dict()).to_dict()
    assert stored.statistics == fit.statistics
    assert stored.summary() == fit.summary()
    assert list(map(str, stored.tables().values())) == list(map(str, fit.tables().values()))
    for change in (lambda each: each, lambda each: each.rotate("promax").flip(1)):
        for method in METHODS:
            assert_array_equal(change(stored).scores(DATA[:9], method), change(fit).scores(DATA[:9], method))
    assert_array_equal(stored.scores(GAPS, "bartlett"), fit.scores(GAPS, "bartlett"))
    assert_array_equal(stored.log_likelihood(GAPS), fit.log_likelihood(GAPS))


def test_what_needs_the_matrix_says_so_and_has_it_on_request(fit):
    stored, whole = reopened(fit, 120_000), reopened(ek.Fit.from_dict(fit.to_dict(corr=True)), 4e6)
    for needs_it in (
        lambda each: each.residuals,
        lambda each: each.sample.corr,
        lambda each: each.scores(GAPS),
        lambda each: ek.pca(each.sample, 2).eigenvalues,
    ):
        with pytest.raises(ek.InputError, match="corr=True") as refusal:
            needs_it(stored)
        assert refusal.value.kind == "needs_rows"
        np.testing.assert_allclose(needs_it(whole), needs_it(fit), atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "options", "most_bytes"),
    [
        (DATA[:700], {"standardize": False}, 100_000),
        (DATA[:700], {"method": "pc"}, 100_000),
        (DATA[:50].round(), {"correlation": "spearman"}, 200_000),
        (DATA, {"missing": "mean"}, 4e6),
    ],
    ids=["few rows", "components", "ranks", "gaps expected"],
)
def test_gaps_are_scored_as_before_where_the_sample_allows_or_expects_it(rows, options, most_bytes):
    fit = ek.fit(rows, 3, inference="normal", **options)
    stored = reopened(fit, most_bytes)
    for method in METHODS:
        assert_array_equal(stored.scores(GAPS, method), fit.scores(GAPS, method))


def test_the_estimator_is_as_small():
    estimator = pytest.importorskip("efakit.sklearn", exc_type=ImportError).FactorAnalysis(3).fit(DATA[:700])
    stored = reopened(estimator, 100_000)
    assert_array_equal(stored.transform(DATA[:9]), estimator.transform(DATA[:9]))
    assert stored.fit_.statistics == estimator.fit_.statistics


@pytest.mark.parametrize(
    "key", ["inverse_diagonal", "regression", "regression_covariance", "weighted_covariance"]
)
def test_what_takes_the_place_of_the_matrix_is_checked(fit, key):
    stored = fit.to_dict()
    del stored["wide"]["scores"][key][-1]
    with pytest.raises(ek.InputError, match="damaged"):
        ek.Fit.from_dict(stored)
    with pytest.raises(ek.InputError, match="neither its correlation matrix"):
        ek.Fit.from_dict(stored | {"wide": stored["wide"] | {"scores": None}})


def test_components_are_pickled_without_the_matrix_unless_gaps_are_expected():
    pca = ek.pca(DATA, 3)
    for stored in (once := reopened(pca, 100_000), reopened(once, 100_000)):
        assert_array_equal(stored.scores(DATA), pca.scores(DATA))
        assert_array_equal(stored.composite(DATA).rank, pca.composite().rank)
        assert_array_equal(stored.all_eigenvalues, pca.all_eigenvalues)
        assert stored.summary() == pca.summary()
        with pytest.raises(ek.InputError) as refusal:
            stored.scores(GAPS)
        assert refusal.value.kind == "needs_rows"
    for rows, options, size in ((DATA, {"missing": "listwise"}, 4_000_000), (DATA[:700], {}, 100_000)):
        pca = ek.pca(rows, 3, **options)
        assert_array_equal(reopened(pca, size).scores(GAPS), pca.scores(GAPS))

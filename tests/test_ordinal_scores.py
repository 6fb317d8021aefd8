"""Scores, determinacy and omega of ordinal and ranked samples."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import aligned, factor_data

import efakit as ek
from efakit.sklearn import FactorAnalysis

METHODS = ("regression", "bartlett", "anderson_rubin", "ten_berge")
CUTS = {"rare": [1.3], "skewed": [0.2, 0.9, 1.6], "even": [-1.2, -0.4, 0.4, 1.2]}
KEYS = np.where(np.arange(10) % 3 == 2, -1, 1)
PHI = np.array([[1, 0.4], [0.4, 1]])


def latent(factors, loadings, seed):
    common = factors @ loadings.T
    noise = np.random.default_rng(seed).standard_normal(common.shape)
    return common + noise * np.sqrt(1 - common.var(0))


def two_factors(n, size=0.75):
    factors = np.random.default_rng(0).multivariate_normal([0, 0], PHI, n)
    loadings = size * np.eye(2).repeat(5, 0) * KEYS[:, None]
    return latent(factors, loadings, 1), factors


def latent_means(items):
    """Each answer as the mean of its stretch of the normal distribution, standardised."""
    columns = []
    for item in items.T:
        _, codes, counts = np.unique(item, return_inverse=True, return_counts=True)
        edges = stats.norm.ppf(np.r_[0, counts.cumsum() / len(item)])
        columns.append((-np.diff(stats.norm.pdf(edges)) / np.diff(stats.norm.cdf(edges)))[codes])
    return stats.zscore(np.transpose(columns), ddof=1)


def stored(fit):
    return ek.Fit.from_dict(json.loads(json.dumps(fit.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("size", [0.7, 0.93])
@pytest.mark.parametrize("kind", [*CUTS, "mixed"])
def test_ordinal_scores_have_their_properties_and_their_determinacy(kind, size):
    data, factors = two_factors(20_000, size)
    items = 20 + KEYS * np.digitize(KEYS * data, CUTS.get(kind, [1.0])) ** 1.5
    if kind == "mixed":
        items[:, ::4] = 50 + 9 * data[:, ::4]
    sample = ek.Sample(items, method="mixed" if kind == "mixed" else "polychoric")
    fit = ek.fit(sample, 2, rotation="oblimin")
    scores = {method: fit.scores(method=method) for method in METHODS}
    factors = aligned(factors, scores["regression"])
    assert_allclose(fit.determinacy, np.diag(np.corrcoef(scores["regression"].T, factors.T), 2), atol=0.015)
    assert_allclose(np.linalg.lstsq(factors, scores["bartlett"], rcond=None)[0], np.eye(2), atol=0.04)
    assert_allclose(np.cov(scores["anderson_rubin"].T), np.eye(2), atol=0.015)
    assert_allclose(np.cov(scores["ten_berge"].T), fit.factor_correlations, atol=0.015)


@pytest.mark.parametrize("standardize", [True, False])
def test_the_weights_are_for_the_latent_means(standardize):
    items = np.digitize(two_factors(500)[0], CUTS["skewed"])
    fit = ek.fit(ek.Sample(items, method="polychoric"), 2, standardize=standardize)
    rows = latent_means(items) * (1 if standardize else fit.sample.std)
    for method in METHODS:
        assert_allclose(fit.scores(method=method), rows @ fit.score_weights(method), atol=1e-9)
    assert "latent variable" in fit.tables()["score_coefficients"].to_text()


def test_components_of_items_keep_their_variances_and_say_how_well_they_are_known():
    data = two_factors(20_000)[0]
    sample = ek.Sample(data > 0.8, method="polychoric")
    components, fit = ek.pca(sample, 3), ek.fit(sample, 2, method="pc", rotation="promax")
    assert_allclose(components.scores().var(0, ddof=1), components.eigenvalues)
    assert_allclose(fit.scores().var(0, ddof=1), 1)
    assert_allclose(np.cov(fit.scores(method="anderson_rubin").T), np.eye(2), atol=1e-7)
    assert_allclose(np.cov(fit.scores(method="ten_berge").T), fit.factor_correlations, atol=1e-7)
    exact = data @ np.linalg.pinv(fit.loadings).T
    assert_allclose(fit.determinacy, np.diag(np.corrcoef(fit.scores().T, exact.T), 2), atol=0.01)


def test_gaps_and_the_density_of_binary_items_follow_the_implied_covariances():
    items = 1.0 * (two_factors(2000)[0] > 0.7)
    estimator = FactorAnalysis(2, correlation="polychoric", missing="pairwise", standardize=True).fit(items)
    fit, shares = estimator.fit_, items.mean(0)
    cuts, corr = stats.norm.ppf(shares), np.eye(10)
    for i, j in zip(*np.triu_indices(10, 1), strict=True):
        both = stats.multivariate_normal.cdf(cuts[[i, j]], cov=fit.reproduced[np.ix_([i, j], [i, j])])
        corr[i, j] = corr[j, i] = (both - shares[i] * shares[j]) / (items[:, i].std() * items[:, j].std())
    structure = fit.structure * (stats.norm.pdf(cuts) / items.std(0))[:, None]
    cov = corr * np.outer(fit.sample.std, fit.sample.std)
    for seen in (np.arange(10) >= 0, np.arange(10) % 4 > 0):
        rows, block = np.where(seen, items[:30], np.nan), np.ix_(seen, seen)
        z = stats.zscore(items, ddof=1)[:30, seen]
        assert_allclose(
            estimator.transform(rows), z @ np.linalg.solve(corr[block], structure[seen]), atol=1e-3
        )
        density = stats.multivariate_normal.logpdf(rows[:, seen], shares[seen], cov[block])
        assert_allclose(estimator.score_samples(rows), density, atol=1e-2)


@pytest.mark.parametrize("analyse", [lambda sample: ek.fit(sample, 2), lambda sample: ek.pca(sample, 2)])
@pytest.mark.parametrize(("n", "tolerance"), [(900, 1e-7), (6000, 0.007)])
def test_ranks_are_scored_as_ranks(analyse, n, tolerance):
    data = np.exp(3 * factor_data(n, 8, 2))
    data[:, 0] = data[:, 0].clip(1, 20)
    result, expected = analyse(ek.Sample(data, method="spearman")), analyse(stats.rankdata(data, axis=0))
    assert_allclose(result.scores(), expected.scores(), atol=tolerance)
    assert_array_equal(pickle.loads(pickle.dumps(result)).scores(data), result.scores())


def test_the_stored_ranks_do_not_grow_with_the_rows():
    fit = ek.fit(ek.Sample(factor_data(40_000, 4, 1), method="spearman"), 1)
    assert max(map(len, fit.to_dict()["sample"]["ranks"])) <= 1002


@pytest.mark.parametrize("method", ["spearman", "polychoric"])
class TestBothKinds:
    ITEMS = 2.0 * np.digitize(factor_data(400, 8, 2), CUTS["even"])

    def test_scores_depend_on_the_order_of_the_values_alone(self, method):
        fits = [ek.fit(ek.Sample(items, method=method), 2) for items in (self.ITEMS, np.exp(self.ITEMS))]
        assert_allclose(fits[0].scores(), fits[1].scores(), atol=1e-12)
        assert_array_equal(
            stored(fits[0]).scores(np.asfortranarray(self.ITEMS)).round(9), fits[0].scores().round(9)
        )

    def test_frequencies_repeat_rows(self, method):
        counts = np.arange(400) % 3
        counted = ek.fit(ek.Sample(self.ITEMS, method=method, frequencies=counts), 2)
        repeated = ek.fit(ek.Sample(self.ITEMS.repeat(counts, 0), method=method), 2)
        assert_allclose(counted.scores(), repeated.scores(self.ITEMS), atol=1e-6)

    def test_unseen_values_fall_between_their_neighbours_or_at_the_ends(self, method):
        fit = ek.fit(ek.Sample(self.ITEMS, method=method), 2)
        below, first, between, second, last, above = fit.scores(
            np.c_[[-1e308, 0, 1, 2, 8, 1e308]] * np.ones(8)
        )
        assert_allclose([below, between, above], [first, (first + second) / 2, last])
        with pytest.raises(ek.InputError, match="infinite in column 'x2'"):
            fit.scores([[0, np.inf, *[0] * 6]])

    def test_a_fit_of_format_1_scores_the_raw_values(self, method):
        fit = ek.fit(ek.Sample(self.ITEMS, method=method), 2, method="ml")
        old = fit.to_dict() | {"format_version": 1}
        old["sample"].update(fractional_weights=False, categories=None)
        expected = stats.zscore(self.ITEMS, ddof=1) @ np.linalg.solve(fit.sample.corr, fit.structure)
        assert_allclose(ek.Fit.from_dict(old).scores(self.ITEMS), expected, atol=1e-9)


def test_damaged_ranks_are_refused():
    damaged = ek.fit(ek.Sample(factor_data(50, 4, 1), method="spearman"), 1).to_dict()
    damaged["sample"]["ranks"][2].reverse()
    with pytest.raises(ek.InputError, match="ascending rank"):
        ek.Fit.from_dict(damaged)


@pytest.mark.parametrize("size", [0.6, 0.92])
@pytest.mark.parametrize("cuts", CUTS.values(), ids=CUTS)
def test_omega_is_the_retest_correlation_of_the_sum_and_alpha_is_that_of_the_answers(cuts, size):
    factor, keys = np.random.default_rng(2).standard_normal((30_000, 1)), np.array([1, 1, -1, 1, 1, -1])
    test, retest = (
        20 + keys * np.digitize(latent(factor, np.full((6, 1), size), seed), cuts) ** 1.5 for seed in (3, 4)
    )
    sample = ek.Sample(test, method="polychoric")
    found, raw = ek.reliability(sample, reverse=[2, 5]), ek.reliability(test, reverse=[2, 5])
    assert found.omega_total == pytest.approx(np.corrcoef(test @ keys, retest @ keys)[0, 1], abs=0.015)
    latent_alpha = ek.reliability(ek.Sample.from_matrix(sample.corr), reverse=[2, 5]).alpha
    assert found.alpha_standardized == pytest.approx(latent_alpha)
    without_rows = ek.reliability(stored(ek.fit(sample, 1)).sample, reverse=[2, 5])
    for name in ("alpha", "item_total", "alpha_if_dropped", "omega_total"):
        assert_allclose(getattr(without_rows, name), getattr(found, name), atol=0.01)
        assert name == "omega_total" or np.array_equal(getattr(found, name), getattr(raw, name))


def test_schmid_leiman_describes_the_sum_of_the_answers():
    general, group, other = np.random.default_rng(5).standard_normal((3, 30_000, 3))
    keys = np.where(np.arange(12) % 5 == 1, -1, 1)
    loadings = 0.75 * np.eye(3).repeat(4, 0) * keys[:, None]
    test, retest, sharing_general = (
        latent(0.7 * general[:, :1] + np.sqrt(0.51) * each, loadings, seed) > 1.2
        for seed, each in enumerate((group, group, other))
    )
    found = ek.schmid_leiman(ek.Sample(test, method="polychoric"), reverse=[1, 6, 11])
    expected = np.corrcoef([test @ keys, retest @ keys, sharing_general @ keys])[0, 1:]
    assert_allclose([found.omega_total, found.omega_hierarchical], expected, atol=0.02)

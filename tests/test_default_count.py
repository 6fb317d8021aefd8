"""The number of factors under the defaults, on data that mislead the plain rules."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import draw, factor_data

import efakit as ek

pytestmark = pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")


def codes(result):
    return {finding.code for finding in result.findings}


def correlated_factors(phi=0.8, m=3, n=2000):
    loadings = np.repeat(0.75 * np.linalg.cholesky(phi + (1 - phi) * np.eye(m)), 4, axis=0)
    return draw(loadings, n, np.random.default_rng(0))


def one_factor(loading=0.7, p=12, n=3000):
    return draw(np.full((p, 1), loading), n, np.random.default_rng(0))


def easy_and_hard_items():
    return (one_factor(0.8) > np.resize([-1.1, 1.1], 12)).astype(float)


def test_strongly_correlated_factors_are_found_on_every_route():
    data = correlated_factors()
    report = ek.analyze(data)
    assert (report.parallel_analysis.n_factors, report.n_factors) == (1, 3)
    assert codes(report) == {"count_improved"}
    for sample in (data, ek.Sample.from_matrix(np.corrcoef(data.T), len(data))):
        with pytest.warns(ek.DataWarning, match="3 factors were kept"):
            assert_allclose(ek.fit(sample, "auto").loadings, report.fit.loadings, atol=1e-6)


@pytest.mark.parametrize("count", ["parallel", 2])
def test_a_count_that_was_asked_for_stays_but_is_questioned(count):
    report = ek.analyze(correlated_factors(), count)
    assert report.n_factors == (1 if count == "parallel" else 2)
    assert [each.numbers["better"] for each in report.findings if each.code == "too_few_factors"] == [3]


def test_misfit_that_fades_slowly_is_reported_and_not_chased():
    lags = np.abs(np.subtract.outer(np.arange(20), np.arange(20)))
    report = ek.analyze(ek.Sample.from_matrix(0.85**lags, 5000))
    assert report.n_factors == report.parallel_analysis.n_factors
    assert "poor_fit" in codes(report)


@pytest.mark.parametrize(
    "skew",
    [lambda x: np.digitize(x, [-0.3, 0.6, 1.2, 1.8]), lambda x: np.exp(x / 2)],
    ids=["items", "measures"],
)
def test_opposite_skewness_adds_no_factor(skew):
    signs = np.resize([1, -1], 12)
    data = signs * skew(signs * one_factor(0.85))
    assert ek.fit(data, 1).statistics.rmsea > 0.05
    assert ek.fit(data, "auto").n_factors == 1


def test_bare_binary_items_get_polychorics_on_every_route():
    items = easy_and_hard_items()
    report = ek.analyze(items, n_replications=20)
    assert (report.sample.method, report.n_factors) == ("polychoric", 1)
    assert 'correlation="polychoric"' in " ".join(report.problems)
    assert_allclose(report.fit.loadings, 0.8, atol=0.06)
    assert_array_equal(ek.fit(items, "parallel").loadings, report.fit.loadings)
    assert ek.retention(items, n_replications=20, max_factors=2).parallel == 1
    assert "polychoric" in repr(ek.parallel_analysis(items, n_replications=20))


@pytest.mark.parametrize(
    "options",
    [
        {"correlation": "pearson"},
        {"missing": "mean"},
        {"standardize": False},
        {"convention": "spss", "method": "ml"},
    ],
    ids=str,
)
def test_where_pearson_stays_its_factors_are_questioned(options):
    with pytest.warns(ek.DataWarning, match="endorsed about equally often"):
        fit = ek.fit(easy_and_hard_items(), "parallel", **options)
    assert (fit.sample.method, fit.n_factors) == ("pearson", 2)


def test_which_data_get_which_correlation():
    def chosen(data):
        return ek.parallel_analysis(data, n_replications=2).correlation

    values = one_factor(n=500)
    assert chosen(ek.Sample(values > 1)) == "pearson"
    assert chosen(np.digitize(values, [-1.3, -0.5, 0.5, 1.3])) == "pearson"
    assert chosen(np.random.default_rng(0).poisson(np.exp(1 + values / 2))) == "pearson"
    assert chosen(np.column_stack([values[:, :10], values[:, 10:] > 0])) == "pearson"
    assert chosen(np.column_stack([values[:, :2], values[:, 2:] > 0])) == "mixed"
    assert chosen(np.digitize(values, [0.4, 0.9, 1.3, 1.7])) == "polychoric"


@pytest.mark.parametrize("method", ["ml", "uls"])
def test_a_model_without_degrees_of_freedom_says_so(method):
    data = factor_data(300, 6, 2)
    data[0, 0] = np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fits = [ek.fit(data, m, missing="pairwise", method=method) for m in (2, 3)]
    assert ["no_degrees_of_freedom" in codes(fit) for fit in fits] == [False, True]


def test_a_long_search_for_the_lowest_bic_is_cut_short_and_says_so():
    rng = np.random.default_rng(0)
    data = (rng.standard_normal((2000, 100)) / np.sqrt(np.arange(1, 101))) @ rng.standard_normal((100, 100))
    table = ek.analyze(data + rng.normal(0, 0.5, data.shape), 3, n_replications=2)["retention"]
    assert "Lowest BIC" not in table.index
    assert any("the search stopped at" in note for note in table.notes)


def clustered(rng, intraclass, loading=0.0, p=12):
    clusters = np.repeat(np.arange(30), 20)
    share = np.resize(intraclass, p + 1)
    values = np.sqrt(share) * rng.standard_normal((30, p + 1))[clusters]
    values += np.sqrt(1 - share) * rng.standard_normal(values.shape)
    return np.sqrt(1 - loading**2) * values[:, :p] + loading * values[:, p:], clusters


@pytest.mark.parametrize("intraclass", [0.5, [0.8, 0.0]], ids=str)
def test_clustered_noise_has_no_factors(intraclass):
    draws = [clustered(np.random.default_rng(seed), intraclass) for seed in range(100)]
    found = [ek.retention(x, clusters=g, n_replications=100, max_factors=2) for x, g in draws]
    for rule in ("parallel", "empirical_kaiser", "bic"):
        assert np.mean([each.answers[rule] > 0 for each in found]) < 0.12
    assert ek.parallel_analysis(draws[0][0]).n_factors > 0


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_clustered_factors_are_found(method):
    data, clusters = clustered(np.random.default_rng(0), 0.5, 0.6)
    assert ek.parallel_analysis(data, clusters=clusters, correlation=method, n_replications=50).n_factors == 1


def test_differences_between_strata_are_not_chance():
    rng = np.random.default_rng(0)
    data, clusters = clustered(rng, 0.0)
    data += 2 * rng.standard_normal((5, 12))[clusters // 6]
    alone, stratified = (
        ek.parallel_analysis(data, clusters=clusters, strata=strata).threshold[0]
        for strata in (None, clusters // 6)
    )
    assert stratified < 0.75 * alone


def test_a_stored_sample_keeps_its_design_effect():
    data, clusters = clustered(np.random.default_rng(0), 0.5, 0.6)
    fit = ek.fit(data, 1, clusters=clusters)
    stored = ek.Fit.from_dict(fit.to_dict()).sample
    assert_array_equal(ek.parallel_analysis(stored).threshold, ek.parallel_analysis(fit.sample).threshold)


def test_heavy_tails_are_seen_at_any_size():
    result = ek.parallel_analysis(np.random.default_rng(0).lognormal(0, 2, (12_000, 100)), n_replications=20)
    assert result.permuted
    assert result.n_factors == 0


@pytest.mark.parametrize(
    "options",
    [{"method": "polychoric"}, {"method": "spearman"}, {"method": "pearson"}, {"missing": "fiml"}],
    ids=str,
)
def test_bic_counts_the_factors_of_every_kind_of_sample(options):
    rng = np.random.default_rng(0)
    for values, expected in ((factor_data(800, 12, 3), 3), (rng.standard_normal((800, 12)), 0)):
        items = np.where(rng.random(values.shape) < 0.05, np.nan, np.digitize(values, [-1, 0, 1]))
        sample = ek.Sample(items, **{"missing": "pairwise", **options})
        assert ek.retention(sample, n_replications=2).bic == expected

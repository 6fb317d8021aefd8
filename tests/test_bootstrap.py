"""The bootstrap against the analytic standard errors, and its handling of every kind of sample."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import exact_data, factor_data, implied

import efakit as ek

DATA = factor_data(800, 12, 3)


def assert_similar(got, expected, within=0.2):
    assert_allclose(got, expected, rtol=within, atol=1e-12)
    assert got.sum() == pytest.approx(expected.sum(), rel=within / 2)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("rotation", ["varimax", "promax", "oblimin", "geomin"])
@pytest.mark.parametrize("source", ["rows", "matrix"])
def test_agrees_with_normal_theory(source, rotation, standardize):
    data = DATA * np.arange(1, 13)
    sample = data if source == "rows" else ek.Sample.from_matrix(np.cov(data.T), len(data))
    result = ek.bootstrap(sample, 3, n_replications=600, rotation=rotation, standardize=standardize)
    assert result.is_parametric == (source == "matrix")
    assert_similar(result.standard_errors, result.fit.standard_errors())
    assert_similar(result.factor_correlation_standard_errors, result.fit.factor_correlation_standard_errors())
    assert_similar(result.uniqueness_standard_errors, result.fit.uniqueness_standard_errors())


@pytest.mark.parametrize("convention", [None, "spss"])
@pytest.mark.parametrize("method", ["ml", "paf", "pc", "uls", "gls", "alpha", "image"])
def test_aligns_factors_of_equal_size_and_no_sign(method, convention):
    data = exact_data(implied(np.kron(np.eye(3), [[0.7], [-0.7], [0.7], [-0.7]])))
    result = ek.bootstrap(data, 3, n_replications=50, method=method, convention=convention)
    assert 0.005 < result.standard_errors.min() < result.standard_errors.max() < 0.07


def test_the_one_step_solution_keeps_its_start():
    result = ek.bootstrap(DATA, 3, n_replications=100, method="paf", start=np.zeros(12), max_iter=1)
    components = ek.bootstrap(DATA, 3, n_replications=100, method="pc")
    assert_allclose(result.standard_errors, components.standard_errors, atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [{"method": "polychoric"}, {"method": "spearman"}, {"missing": "pairwise"}, {"missing": "fiml"}],
    ids=str,
)
def test_every_kind_of_sample(options):
    data = np.digitize(DATA, [-1, -0.3, 0.3, 1]).astype(float)
    if "missing" in options:
        data[np.random.default_rng(0).random(data.shape) < 0.02] = np.nan
    result = ek.bootstrap(ek.Sample(data, **options), 3, n_replications=60)
    assert 0.9 < result.standard_errors.mean() / ek.fit(DATA, 3).standard_errors().mean() < 1.4
    assert_allclose(result.replicates().mean(0), result.fit.loadings, atol=0.03)


def test_integer_weights_are_repeated_rows():
    weights = np.random.default_rng(0).integers(0, 4, len(DATA))
    weighted = ek.bootstrap(ek.Sample(DATA, frequencies=weights), 3, n_replications=20)
    repeated = ek.bootstrap(np.repeat(DATA, weights, axis=0), 3, n_replications=20)
    assert_allclose(weighted.replicates(), repeated.replicates(), atol=1e-6)


def test_huge_weights_shrink_the_errors_by_their_root():
    heavy = ek.bootstrap(ek.Sample(DATA, frequencies=np.full(len(DATA), 1e6)), 3, n_replications=400)
    assert_similar(1e3 * heavy.standard_errors, ek.fit(DATA, 3).standard_errors())


def test_the_seed_decides_the_result_and_the_threads_do_not():
    one, two = (ek.bootstrap(DATA, 3, n_replications=200, n_threads=count) for count in (1, 2))
    assert_array_equal(one.replicates(), two.replicates())
    assert (ek.bootstrap(DATA, 3, n_replications=200, seed=1).standard_errors != one.standard_errors).all()


@pytest.mark.parametrize("of", ["loadings", "factor_correlations", "uniquenesses"])
def test_intervals_are_percentiles_of_the_replicates(of):
    result = pickle.loads(pickle.dumps(ek.bootstrap(DATA, 3, n_replications=150, rotation="oblimin")))
    assert_allclose(result.replicates().std(0, ddof=1), result.standard_errors)
    assert_allclose(result.replicates(of).mean(0), getattr(result.fit, of), atol=0.02)
    for level in (0.5, 0.9, 0.999):
        expected = np.quantile(
            result.replicates(of), [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull"
        )
        if of == "factor_correlations":
            estimate = result.fit.factor_correlations
            reach = np.quantile(np.abs(result.replicates(of) - estimate), level, axis=0, method="weibull")
            expected = [estimate - reach, estimate + reach]
        assert_allclose(result.interval(level, of), expected)


def test_failures_are_counted_and_left_out():
    """A resample that misses the one row where a column differs has a constant column: about 1/e of them."""
    data = np.column_stack([DATA, np.arange(len(DATA)) == 0])
    with pytest.warns(ek.ConvergenceWarning, match="of 200 resamples"):
        result = ek.bootstrap(data, 3, n_replications=200, method="pc")
    assert 50 < result.n_failed < 100
    assert len(result.replicates()) == 200 - result.n_failed
    assert result.standard_errors.max() < 0.1
    assert f"{result.n_failed} failed" in repr(result)


@pytest.mark.parametrize(
    ("sample", "options", "message"),
    [
        (ek.Sample.from_matrix(np.cov(DATA.T)), {}, "n_obs"),
        (DATA, {"n_replications": 1}, "2 or more"),
        (DATA, {"n_replications": 2**31 - 1}, "memory"),
        (
            np.column_stack([DATA[:60], np.eye(60)[:, :30]]),
            {"method": "pc", "n_replications": 20},
            "failed in 20",
        ),
    ],
)
def test_refusals(sample, options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.bootstrap(sample, 3, **options)


def test_bad_intervals():
    result = ek.bootstrap(DATA, 3, n_replications=5)
    for arguments in [(95,), (np.nan,), ("95%",), (0.9, "scores")]:
        with pytest.raises(ek.InputError):
            result.interval(*arguments)


def test_rows_keep_their_survey_weights():
    rng = np.random.default_rng(0)
    data, weights = factor_data(400, 6, 1), rng.lognormal(-0.32, 0.8, 400)
    draws = rng.integers(400, size=(400, 400))
    spread = np.std([ek.fit(ek.Sample(data[rows], weights=weights[rows]), 1).loadings for rows in draws], 0)
    result = ek.bootstrap(ek.Sample(data, weights=weights), 1)
    np.testing.assert_allclose(result.standard_errors, spread, rtol=0.15)
    np.testing.assert_allclose(result.fit.standard_errors(), spread, rtol=0.15)


def test_rival_optima_widen_the_errors():
    rng = np.random.default_rng(0)
    data = exact_data(implied(np.repeat(np.diag([0.7, 0.699]), 5, axis=0)), 300)
    result = ek.bootstrap(data, 1)
    refits = [ek.fit(data[rows], 1).loadings for rows in rng.integers(300, size=(300, 300))]
    spread = np.std([each * np.sign(each.T @ result.fit.loadings) for each in refits], 0)
    assert result.fit.n_optima == 2
    np.testing.assert_allclose(result.standard_errors, spread, rtol=0.15)

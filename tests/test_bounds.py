"""The lower bound of the uniquenesses follows the data, on every route."""

import pickle
import warnings

import numpy as np
import pytest
from definitions import distance_from_minimum, objective
from support import factor_data

import efakit as ek
from efakit.sklearn import FactorAnalysis

heywood_allowed = pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")


def yield_curves(n, p, noise, seed=0):
    """Level, slope and curvature (Nelson and Siegel 1987), measured with this error."""
    rng, t = np.random.default_rng(seed), np.linspace(0.2, 6, p)
    slope = (1 - np.exp(-t)) / t
    shapes = np.array([np.ones(p), 0.8 * slope, 0.6 * (slope - np.exp(-t))])
    return rng.standard_normal((n, 3)) @ shapes + noise * rng.standard_normal((n, p))


def with_total(noise, seed=0):
    data = factor_data(400, 12, 3, seed)
    return np.c_[data, data.sum(1) + noise * np.random.default_rng(seed).standard_normal(400)]


@pytest.mark.parametrize("method", ["ml", "gls", "uls", "paf", "alpha"])
@pytest.mark.parametrize("noise", [1e-2, 2e-4])
def test_precise_data_get_their_true_uniquenesses(method, noise):
    noise = max(noise, 3e-3) if method == "gls" else noise  # it takes more for singular
    fit = ek.fit(yield_curves(3000, 16, noise), 3, method=method, standardize=False)
    np.testing.assert_allclose(fit.uniquenesses, noise**2, rtol=0.35)
    assert np.median(fit.uniquenesses) == pytest.approx(noise**2, rel=0.05)


def test_the_chi_square_of_a_true_model_does_not_depend_on_its_precision():
    tests = [ek.fit(yield_curves(3000, 16, noise), 3).statistics for noise in (1e-2, 1e-3, 2e-4)]
    assert tests[0].p_value > 0.01
    np.testing.assert_allclose([test.chi2 for test in tests], tests[0].chi2, rtol=0.01)


@pytest.mark.parametrize("method", ["ml", "uls", "paf", "alpha"])
@pytest.mark.parametrize(("n", "p"), [(100, 100), (80, 400), (1200, 1001)])
def test_precise_data_need_no_inverse_for_a_start(method, n, p):
    fit = ek.fit(yield_curves(n, p, 1e-3), 3, method=method, standardize=False)
    assert np.median(fit.uniquenesses) == pytest.approx(1e-6, rel=0.1)


def test_a_duplicate_column_leaves_precise_data_precise():
    data = yield_curves(2000, 30, 1e-3)
    fit = ek.fit(np.c_[data, data[:, 15]], 3, method="uls", standardize=False)
    assert np.median(fit.uniquenesses) == pytest.approx(1e-6, rel=0.1)


def test_a_start_or_a_resample_meets_the_same_bound():
    fit = ek.fit(yield_curves(500, 10, 1e-2), 3)
    assert fit.uniquenesses.max() < 1e-3
    started = ek.fit(fit.sample, 3, start=np.full(10, 0.5))
    np.testing.assert_allclose(started.uniquenesses, fit.uniquenesses, rtol=1e-5)
    assert ek.bootstrap(fit, n_replications=20).n_heywood == 0


@pytest.mark.parametrize("noise", [1, 1e-2, 1e-3])
def test_a_heywood_case_ends_on_its_own_bound_and_the_warning_gives_it(noise):
    with pytest.warns(ek.HeywoodWarning) as caught:
        fit = ek.fit(with_total(noise), 3)
    corr = np.asarray(fit.sample.corr)
    bound = 0.05 / np.linalg.inv(corr)[-1, -1]
    assert fit.uniquenesses[-1] == pytest.approx(max(bound, 1e-9), rel=1e-5)
    assert f"{fit.uniquenesses[-1]:.3g} of the variance" in str(caught[0].message)
    assert distance_from_minimum(fit) < 1e-5
    assert fit.objective == pytest.approx(
        objective("ml", corr, fit.unrotated_loadings, fit.uniquenesses), rel=1e-4
    )


@heywood_allowed
@pytest.mark.parametrize("method", ["ml", "gls", "uls", "paf", "alpha"])
@pytest.mark.parametrize("bound", [0.1, 0.005, 1e-7])
def test_min_uniqueness_is_the_bound(method, bound):
    corr = np.outer(*[[1.05, 0.7, 0.6, 0.5, 0.4]] * 2)
    np.fill_diagonal(corr, 1)
    fit = ek.fit(ek.Sample.from_matrix(corr, 200), 1, method=method, min_uniqueness=bound)
    assert fit.uniquenesses[0] == bound
    assert np.flatnonzero(fit.heywood).tolist() == [0]
    assert distance_from_minimum(fit, bound) < 1e-6


@pytest.mark.parametrize("bound", [0, -0.1, 1, np.nan, "small"])
def test_min_uniqueness_is_a_share(bound):
    with pytest.raises(ek.InputError, match="min_uniqueness"):
        ek.fit(factor_data(100, 6, 1), 1, min_uniqueness=bound)


@heywood_allowed
def test_the_bound_reaches_batches_the_estimator_and_storage():
    data = yield_curves(300, 8, 1e-2)
    for bound in (None, 0.002):
        fit = ek.fit(data, 3, min_uniqueness=bound)
        assert (fit.uniquenesses.min() == 0.002) == (bound is not None)
        assert fit.to_dict()["options"]["min_uniqueness"] == bound
        estimator = FactorAnalysis(3, standardize=True, min_uniqueness=bound).fit(data)
        for other in (
            pickle.loads(pickle.dumps(fit)),
            estimator.fit_,
            ek.fit_many([data], 3, min_uniqueness=bound)[0],
        ):
            np.testing.assert_array_equal(other.uniquenesses, fit.uniquenesses)


def test_a_stored_uniqueness_under_the_stored_bound_is_damage():
    stored = ek.fit(yield_curves(300, 8, 1e-2), 3).to_dict()
    stored["options"]["min_uniqueness"] = 0.005
    with pytest.raises(ek.InputError, match="uniqueness is out of range"):
        ek.Fit.from_dict(stored)


@pytest.mark.parametrize("n_obs", [20, 30, 31, 500])
def test_likelihood_refuses_an_indefinite_matrix_whatever_its_n(n_obs):
    corr = np.corrcoef(factor_data(200, 30, 3).T)
    corr[0, 1] = corr[1, 0] = corr[0, 2] = corr[2, 0] = 0.9
    corr[1, 2] = corr[2, 1] = -0.9
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ek.DataWarning)
        with pytest.raises(ek.InputError, match="smallest eigenvalue is -") as caught:
            ek.fit(ek.Sample.from_matrix(corr, n_obs), 3, method="ml")
    assert caught.value.kind == "indefinite"


@heywood_allowed
def test_rows_of_no_weight_to_speak_of_do_not_change_the_likelihood():
    data = factor_data(200, 120, 2)
    fits = [ek.fit(data[:n], 2, method="ml", weights=0.8 ** np.arange(n)) for n in (120, 121, 200)]
    for fit in fits[1:]:
        np.testing.assert_allclose(fit.loadings, fits[0].loadings, atol=1e-6)
        assert fit.objective == pytest.approx(fits[0].objective)
        assert fit.statistics.chi2 is None

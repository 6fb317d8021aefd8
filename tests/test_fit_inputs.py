"""Awkward input to fit: the right answer, an error that names the cause, or a warning."""

import numpy as np
import pytest
import stress
from support import exact_data, factor_data, implied

import efakit as ek

DATA = factor_data(200, 9, 2)


def test_a_covariance_matrix_gives_the_solution_of_its_correlations():
    corr = np.corrcoef(DATA.T)
    plain, scaled = (ek.fit(ek.Sample.from_matrix(k * corr, 200), 2) for k in (1, 4))
    np.testing.assert_allclose(scaled.loadings, plain.loadings, atol=1e-12)


@pytest.mark.parametrize("rotation", [None, "varimax", "promax", "oblimin", "geomin", "bifactor"])
def test_one_component_of_equal_correlations(rotation):
    fit = ek.fit(exact_data(implied(np.full((6, 1), 0.7))), 1, method="pc", rotation=rotation)
    np.testing.assert_allclose(fit.loadings, np.sqrt((1 + 5 * 0.49) / 6))


def test_oblimin_recovers_correlated_factors_in_order():
    pattern = np.kron(np.diag([0.8, 0.7, 0.6]), np.ones((4, 1)))
    phi = np.array([[1, 0.5, 0.1], [0.5, 1, 0.3], [0.1, 0.3, 1]])
    fit = ek.fit(exact_data(implied(pattern, phi)), 3, rotation="oblimin")
    np.testing.assert_allclose(fit.loadings, pattern, atol=1e-6)
    np.testing.assert_allclose(fit.factor_correlations, phi, atol=1e-6)
    np.testing.assert_array_equal(fit.groups, np.repeat([0, 1, 2], 4))
    assert fit.statistics.chi2 == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("method", ["ml", "paf", "uls", "gls", "alpha", "pc", "image"])
def test_an_uncorrelated_variable_keeps_a_row_of_zeros(method):
    loadings = np.vstack([np.kron(np.diag([0.8, 0.6]), np.ones((4, 1))), [0, 0]])
    fit = ek.fit(exact_data(implied(loadings)), 2, method=method)
    np.testing.assert_allclose(fit.loadings[-1], 0, atol=1e-7)
    assert np.abs(fit.loadings).min(axis=1).max() < 1e-6


def test_zero_degrees_of_freedom_give_a_fit_and_no_test():
    fit = ek.fit(exact_data(implied(np.array([[0.8], [0.7], [0.6]]))), 1)
    np.testing.assert_allclose(fit.loadings[:, 0], [0.8, 0.7, 0.6], atol=1e-7)
    assert (fit.statistics.df, fit.statistics.p_value, fit.statistics.rmsea) == (0, None, None)
    assert "degrees of freedom" in fit.statistics.note


@pytest.mark.parametrize("method", ["ml", "paf", "uls", "gls", "alpha"])
def test_a_heywood_variable_is_named_and_stays_on_its_bound(method):
    sample = ek.Sample.from_matrix([[1, 0.8, 0.7], [0.8, 1, 0.4], [0.7, 0.4, 1]], 500, names=["a", "b", "c"])
    with pytest.warns(ek.HeywoodWarning, match="of 'a' is") as caught:
        fit = ek.fit(sample, 1, method=method)
    assert caught[0].filename == __file__
    assert fit.converged
    assert fit.uniquenesses[0] == 0.005
    assert fit.heywood.tolist() == [True, False, False]


@pytest.mark.parametrize("method", ["ml", "paf", "uls", "gls", "alpha", "image"])
def test_uncorrelated_variables_have_no_factors(method):
    with pytest.warns(ek.DataWarning, match="no loading at all.*uncorrelated"):
        fit = ek.fit(exact_data(np.eye(6)), 2, method=method)
    assert not fit.loadings.any()
    np.testing.assert_allclose(fit.uniquenesses, 1)


def test_a_factor_too_many_for_an_exact_model_is_empty():
    with pytest.warns(ek.DataWarning, match="1 of the 2 factors"):
        fit = ek.fit(exact_data(implied(np.full((8, 1), 0.7))), 2)
    np.testing.assert_allclose(fit.loadings, np.tile([0.7, 0], (8, 1)), atol=1e-7)


def test_stopping_early_warns_and_withholds_the_test():
    with pytest.warns(ek.ConvergenceWarning, match="after 2 iterations"):
        fit = ek.fit(DATA, 2, max_iter=2)
    assert not fit.converged
    assert fit.gradient_norm > 1e-8
    assert fit.statistics.chi2 is None


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(
    ("parts", "named"), [([3], "'x4', 'x10' are"), ([0, 2, 5], "'x1', 'x3', 'x6', 'x10' are")]
)
def test_dependent_columns_are_named_where_the_inverse_is_needed(parts, named, dtype):
    data = np.c_[DATA, DATA[:, parts].sum(1)].astype(dtype)
    for method in ("ml", "gls", "image"):
        with pytest.raises(ek.InputError, match=named):
            ek.fit(data, 2, method=method)
    for method in ("pc", "paf", "uls"):
        assert np.isfinite(ek.fit(data, 2, method=method).scores()).all()


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_an_indefinite_matrix_is_refused_with_its_smallest_eigenvalue():
    corr = implied(np.full((6, 1), 0.8))
    corr[0, 1] = corr[1, 0] = -0.5
    sample = ek.Sample.from_matrix(corr, 100)
    with pytest.raises(ek.InputError, match=f"{np.linalg.eigvalsh(corr)[0]:.6g}.*smooth=True"):
        ek.fit(sample, 1, method="ml")
    with pytest.warns(ek.DataWarning, match="indefinite"):
        assert ek.fit(sample, 1, method="uls").converged


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_factors": 6}, "largest possible is 5"),
        ({"n_factors": 10, "method": "pc"}, "largest possible is 9"),
        ({"n_factors": 0}, "1 or more"),
        ({"n_factors": True}, "whole number"),
        ({"n_factors": None}, "whole number"),
        ({"n_factors": 1.5}, "share of variance"),
        ({"n_factors": "scree"}, "kaiser, parallel, map"),
        ({"method": "pa"}, "ml, paf, pc, uls, gls, alpha, image"),
        ({"rotation": "varimux"}, "varimax"),
        ({"convention": "sas"}, "spss"),
        ({"standardize": "no"}, "True or False"),
        ({"n_starts": 0}, "auto"),
        ({"tol": 0}, "positive"),
        ({"tol": np.nan}, "positive"),
        ({"max_iter": 0}, "max_iter"),
        ({"n_threads": 0}, "n_threads"),
        ({"n_threads": "two"}, "n_threads"),
        ({"start": [0.5] * 3}, "each of the 9"),
        ({"start": [0.5] * 8 + [np.nan]}, "'x9'"),
        ({"start": [0.5] * 9, "method": "pc"}, "does not iterate"),
    ],
)
def test_bad_options_are_explained(options, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.fit(DATA, **{"n_factors": 2, **options})


def test_the_number_of_factors_can_be_a_share_or_a_rule():
    values = np.linalg.eigvalsh(np.corrcoef(DATA.T))[::-1]
    assert ek.fit(DATA, 0.7, method="pc").n_factors == np.argmax(values.cumsum() >= 6.3) + 1
    assert ek.fit(DATA, "kaiser").n_factors == (values > 1).sum()
    assert ek.fit(DATA, "parallel").n_factors == 2
    with pytest.raises(ek.InputError, match="finds no factors"):
        ek.fit(np.random.default_rng(0).standard_normal((300, 10)), "parallel")


def test_results_are_read_only_and_the_input_is_untouched():
    data = DATA.copy()
    fit = ek.fit(data, 2)
    for name in (
        "loadings",
        "uniquenesses",
        "communalities",
        "heywood",
        "groups",
        "eigenvalues",
        "residuals",
    ):
        assert not getattr(fit, name).flags.writeable
    np.testing.assert_array_equal(data, DATA)


@pytest.mark.parametrize("seed", [134096, 183990])
def test_gls_of_a_nearly_singular_matrix_does_not_stop_at_its_start(seed):
    assert stress.run(seed) == "verified"


@pytest.mark.parametrize("seed", [2734, 4424, 10596, 214891, 226100])
def test_a_fit_with_tiny_uniquenesses_does_not_stop_short(seed):
    assert stress.run(seed) == "verified"


def test_awkward_problems_end_verified_warned_or_refused():
    outcomes = [stress.run(seed) for seed in range(1300)]
    assert outcomes.count("verified") > 900
    assert outcomes.count("extraction warned") < 13

import numpy as np
import pytest
from definitions import best_loadings, distance_from_minimum, objective
from hard_cases import count_misses, real_cases, real_tables, simulated_cases
from hypothesis import given, settings, strategies as st
from support import aligned, factor_data, implied, model_loadings

import efakit as ek

ITERATIVE = ("ml", "gls", "uls", "paf", "alpha")
METHODS = (*ITERATIVE, "pc", "image")
seeded = settings(derandomize=True, max_examples=20, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)
heywood_allowed = pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")


def common(fit):
    return fit.unrotated_loadings @ fit.unrotated_loadings.T


@seeded
@given(seeds, st.sampled_from(METHODS))
def test_rescaling_columns_leaves_the_standardised_solution(seed, method):
    data = factor_data(400, 12, 2, seed)
    units = 10.0 ** np.random.default_rng(seed).integers(-170, 170, 12)
    plain, scaled = (ek.fit(x, 2, method=method) for x in (data, data * units))
    np.testing.assert_allclose(scaled.loadings, plain.loadings, atol=1e-7)
    np.testing.assert_allclose(scaled.scores(), plain.scores(), atol=1e-6)


@seeded
@given(seeds, st.sampled_from(METHODS))
def test_permuting_columns_permutes_the_solution(seed, method):
    data = factor_data(400, 15, 3, seed)
    order = np.random.default_rng(seed).permutation(15)
    plain, permuted = (ek.fit(x, 3, method=method) for x in (data, data[:, order]))
    np.testing.assert_allclose(permuted.loadings, plain.loadings[order], atol=1e-6)


@seeded
@given(seeds, st.sampled_from(["varimax", "promax", "oblimin", "geomin", "bifactor"]))
def test_rotation_keeps_the_common_part(seed, rotation):
    fit = ek.fit(factor_data(400, 15, 3, seed), 3, rotation=None)
    turned = fit.rotate(rotation)
    np.testing.assert_allclose(turned.loadings @ turned.structure.T, common(fit), atol=1e-10)
    np.testing.assert_allclose(turned.variance.sum(), fit.communalities.sum())
    np.testing.assert_array_equal(turned.loadings, ek.fit(fit.sample, 3, rotation=rotation).loadings)


@seeded
@given(seeds, st.sampled_from(ITERATIVE), st.integers(1, 5))
def test_an_exact_model_is_recovered(seed, method, m):
    loadings = model_loadings(5 * m, m, np.random.default_rng(seed))
    fit = ek.fit(ek.Sample.from_matrix(implied(loadings), 200), m, method=method)
    np.testing.assert_allclose(common(fit), loadings @ loadings.T, atol=1e-6)


@heywood_allowed
@pytest.mark.parametrize(
    ("method", "n", "p", "true", "m"),
    [
        *(
            (method, *shape)
            for method in ITERATIVE
            for shape in [(300, 12, 3, 3), (60, 20, 2, 6), (900, 150, 5, 8)]
        ),
        *((method, 900, 90, 6, 3) for method in ("ml", "gls", "uls", "paf")),
    ],
)
def test_fits_are_minima_of_their_definitions(method, n, p, true, m):
    fit = ek.fit(factor_data(n, p, true, seed=p), m, method=method, rotation=None)
    assert fit.converged
    assert distance_from_minimum(fit) < 1e-7
    if method in ("ml", "gls", "uls"):
        assert fit.objective == pytest.approx(
            objective(method, fit.sample.corr, fit.loadings, fit.uniquenesses)
        )


@pytest.mark.parametrize("method", ["ml", "gls", "uls"])
def test_the_default_search_finds_optima_that_one_start_misses(method):
    single, default = count_misses(method, simulated_cases(180, seed=7), n_starts=60)
    assert single >= 4
    assert default <= 1


@pytest.mark.parametrize("method", ["ml", "uls"])
def test_the_default_search_finds_the_optima_of_real_tables(method):
    single, default = count_misses(method, real_cases()[::2], n_starts=100)
    assert single >= 5
    assert default <= 1


@heywood_allowed
@pytest.mark.parametrize("method", ["ml", "gls", "uls"])
def test_many_starts_are_more_thorough_than_the_default(method):
    n_optima = np.zeros(2, int)
    for case in range(8):
        noise = ek.Sample(np.random.default_rng(case).standard_normal((200, 14)))
        defaults = [ek.fit(noise, 4, method=method, rotation=None, seed=seed) for seed in range(4)]
        many = ek.fit(noise, 4, method=method, rotation=None, n_starts=300)
        assert many.objective < min(fit.objective for fit in defaults) + 1e-9
        n_optima += max(fit.n_optima for fit in defaults), many.n_optima
    assert n_optima[1] > n_optima[0]


@heywood_allowed
def test_a_misfit_beyond_sampling_error_does_not_end_the_search():
    # With 43 rows, the eigenvalues that are left out pass for noise.
    [corr] = [corr for name, corr, n in real_tables() if name == "datasets/USJudgeRatings"]
    rng, n_rivals = np.random.default_rng(0), 0
    for _ in range(60):
        kept = rng.permutation(len(corr))[:9]
        sample = ek.Sample.from_matrix(corr[np.ix_(kept, kept)], 43)
        best = ek.fit(sample, 2, n_starts=50).objective
        assert ek.fit(sample, 2).objective < best + 1e-9
        n_rivals += ek.fit(sample, 2, n_starts=1).objective > best + 1e-6
    assert n_rivals > 0


def test_a_clear_gap_does_not_end_the_search():
    # The second factor of these data stands far under the first, and yet is the better one to take alone.
    [sample] = [
        ek.Sample.from_matrix(corr, n) for name, corr, n in real_tables() if name == "sklearn/diabetes"
    ]
    with pytest.warns(ek.HeywoodWarning):
        assert ek.fit(sample, 1).objective < ek.fit(sample, 1, n_starts=1).objective - 0.01


def test_alpha_says_when_its_equations_have_no_solution():
    # One factor for two uncorrelated clusters: whichever it takes, the other's weights overtake it.
    sample = ek.Sample.from_matrix(implied(np.kron(np.diag([0.8, 0.7]), np.ones((4, 1)))), 300)
    with pytest.warns(ek.ConvergenceWarning, match="no solution"):
        assert not ek.fit(sample, 1, method="alpha").converged


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
@heywood_allowed
@pytest.mark.parametrize("m", [1, 3])
def test_alpha_reaches_a_solution_that_its_iteration_circles(m):
    corr = np.corrcoef(pytest.importorskip("sklearn.datasets").load_breast_cancer().data.T)
    fit = ek.fit(ek.Sample.from_matrix(corr, 569), m, method="alpha", rotation=None)
    assert fit.converged
    loadings, _ = best_loadings(corr, fit.uniquenesses, (1 - fit.uniquenesses) ** -0.5, m)
    assert np.abs((loadings**2).sum(1) + fit.uniquenesses - 1).max() < 1e-7


def test_several_optima_are_counted_and_results_repeat():
    weak, strong = 0.45 * np.ones((10, 1)), 0.715 * np.ones((4, 1))
    loadings = np.block([[weak, np.zeros((10, 1))], [np.zeros((4, 1)), strong]])
    sample = ek.Sample.from_matrix(implied(loadings, np.array([[1, 0.05], [0.05, 1]])), 300)
    fit = ek.fit(sample, 1)
    assert fit.n_optima == 2
    assert fit.to_dict() == ek.fit(sample, 1).to_dict()
    assert ek.fit(sample, 1, n_starts=1).n_optima == 1
    assert ek.fit(sample, 2).n_optima == 1


@pytest.mark.parametrize("standardize", [True, False])
def test_one_step_principal_factors(standardize):
    sample = ek.datasets.holzinger_swineford()
    matrix = sample.corr if standardize else sample.cov
    psi = np.linspace(0.3, 0.6, 9) * np.diag(matrix)
    fit = ek.fit(sample, 3, method="paf", start=psi, max_iter=1, rotation=None, standardize=standardize)
    expected = best_loadings(matrix, psi, np.ones(9), 3)[0]
    np.testing.assert_allclose(fit.loadings, aligned(expected, fit.loadings), atol=1e-12)
    np.testing.assert_allclose(fit.uniquenesses, np.diag(matrix) - (expected**2).sum(1))


def test_image_factors_the_covariances_of_each_variable_as_predicted_from_the_others():
    corr = ek.datasets.harman74().corr
    unique = np.diag(1 / np.diag(np.linalg.inv(corr)))
    predict = np.eye(24) - np.linalg.solve(corr, unique)
    images = predict.T @ corr @ predict
    loadings = ek.fit(ek.datasets.harman74(), 4, method="image", rotation=None).loadings
    inner = loadings.T @ np.linalg.solve(unique, loadings)
    np.testing.assert_allclose(inner, np.diag(np.diag(inner)), atol=1e-10)
    np.testing.assert_allclose(images @ np.linalg.solve(unique, loadings), loadings @ inner, atol=1e-10)
    top = np.sort(np.linalg.eigvals(np.linalg.solve(unique, images)).real)[::-1]
    np.testing.assert_allclose(np.diag(inner)[:3], top[:3])


@pytest.mark.parametrize("method", ["ml", "gls", "alpha", "image"])
@pytest.mark.parametrize("rotation", ["varimax", "oblimin"])
def test_scale_free_methods_in_own_units_are_the_standardised_solution_rescaled(method, rotation):
    data = factor_data(300, 10, 2) * np.logspace(-2, 3, 10)
    plain, own = (ek.fit(data, 2, method=method, rotation=rotation, standardize=s) for s in (True, False))
    std = own.sample.std
    np.testing.assert_allclose(
        aligned(own.loadings / std[:, None], plain.loadings), plain.loadings, atol=1e-7
    )
    np.testing.assert_allclose(own.uniquenesses, plain.uniquenesses * std**2)
    sigma = own.loadings @ own.factor_correlations @ own.loadings.T + np.diag(own.uniquenesses)
    units = np.outer(std, std)
    np.testing.assert_allclose(own.reproduced / units, sigma / units, atol=1e-10)
    np.testing.assert_allclose(own.residuals / units, (np.cov(data.T) - sigma) / units, atol=1e-10)
    np.testing.assert_allclose(own.proportion, own.variance / (std**2).sum())


def test_least_squares_in_own_units_fits_the_covariances():
    fit = ek.fit(factor_data(300, 10, 2) * np.linspace(1, 4, 10), 2, method="uls", standardize=False)
    np.testing.assert_allclose(fit.residuals @ fit.loadings, 0, atol=1e-5)
    assert fit.objective == pytest.approx((fit.residuals**2).sum())


@heywood_allowed
def test_least_squares_on_covariances_resolves_unequal_units_or_refuses_them():
    data = ek.datasets.holzinger_swineford().data
    fit = ek.fit(data * [500, *[1] * 8], 3, method="uls", standardize=False)
    assert fit.statistics.srmr < 0.03
    with pytest.raises(ek.InputError, match=r"'x1', 'x9' differ.*standardize=True"):
        ek.fit(data * [1e4, *[1] * 8], 3, method="uls", standardize=False)


def test_spss_principal_axis_stops_by_its_own_rule():
    sample = ek.datasets.harman74()
    psi = 1 / np.diag(np.linalg.inv(sample.corr))
    steps, change = 0, 1
    while change >= 0.001:
        loadings = best_loadings(sample.corr, psi, np.ones(24), 4)[0]
        change, psi = np.abs(1 - (loadings**2).sum(1) - psi).max(), 1 - (loadings**2).sum(1)
        steps += 1
    fit = ek.fit(sample, 4, method="paf", rotation=None, convention="spss")
    assert fit.n_iterations == steps
    np.testing.assert_allclose(common(fit), loadings @ loadings.T, atol=1e-10)


@pytest.mark.parametrize("method", ["ml", "uls", "paf", "alpha", "pc"])
def test_wide_data_agree_with_their_matrix(method):
    data = factor_data(50, 120, 3)
    fit = ek.fit(data, 3, method=method)
    dense = ek.fit(ek.Sample.from_matrix(np.corrcoef(data.T), 50), 3, method=method)
    np.testing.assert_allclose(fit.loadings, dense.loadings, atol=1e-6)
    np.testing.assert_allclose(fit.eigenvalues, dense.eigenvalues, atol=1e-10)
    assert fit.statistics.srmr == pytest.approx(dense.statistics.srmr)
    assert fit.statistics.chi2 is None
    assert 0.6 < fit.scores(factor_data(400, 120, 3)).std() < 1.4


def test_over_a_thousand_variables_reach_the_classical_optimum_and_are_still_checked():
    data = factor_data(1300, 1010, 3)
    sample = ek.Sample(data)
    classical = ek.fit(sample, 3, start=1 / np.diag(np.linalg.inv(sample.corr)))
    np.testing.assert_allclose(ek.fit(sample, 3).loadings, classical.loadings, atol=1e-6)
    data[:, 5] = data[:, 900] + data[:, 7]
    with pytest.raises(ek.InputError, match="'x6', 'x8', 'x901' are"):
        ek.fit(data, 3, method="ml")


def test_a_hundred_thousand_variables_fit_without_their_matrix():
    data = factor_data(40, 100_000, 2).astype(np.float32)
    fit = ek.fit(data, 2)
    assert fit.converged
    assert (fit.groups[::2] == fit.groups[0]).mean() > 0.9
    with pytest.raises(ek.InputError, match="40 observations of 100000 variables"):
        ek.fit(data, 2, method="gls")


@pytest.mark.parametrize("shape", [(2000, 420, 6), (80, 9000, 4)])
def test_threads_do_not_change_a_bit(shape):
    data = factor_data(*shape)
    one, three = (ek.fit(data, shape[2], n_threads=k) for k in (1, 3))
    np.testing.assert_array_equal(one.loadings, three.loadings)


@heywood_allowed
def test_gls_converges_briskly_with_barely_more_rows_than_variables():
    fit = ek.fit(factor_data(101, 100, 5), 5, method="gls", min_uniqueness=0.005)
    assert fit.n_iterations < 100
    assert distance_from_minimum(fit, 0.005) < 1e-6
    assert distance_from_minimum(ek.fit(fit.sample, 5, method="gls")) < 1e-6


def textbook_misfit(corr, m, n_steps):
    """After so many steps from the squared multiple correlations."""
    psi = 1 / np.diag(np.linalg.inv(corr))
    for _ in range(n_steps):
        loadings = best_loadings(corr, psi, np.ones(len(corr)), m)[0]
        psi = np.maximum(1 - (loadings**2).sum(1), 0.005)
    return objective("uls", corr, loadings, psi)


@heywood_allowed
@pytest.mark.parametrize("n_starts", ["auto", 1])
def test_principal_axis_ends_no_worse_than_the_textbook_iteration(n_starts):
    n_with_rivals = 0
    for seed in range(40):
        sample = ek.Sample(factor_data(80, 14, 4, seed))
        m = (2, 3, 5, 6)[seed % 4]
        fit = ek.fit(sample, m, method="paf", min_uniqueness=0.005, n_starts=n_starts, rotation=None)
        assert fit.objective < textbook_misfit(np.asarray(sample.corr), m, 150) + 1e-9, seed
        n_with_rivals += fit.n_optima > 1
    assert n_with_rivals > 0

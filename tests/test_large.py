"""Maximum likelihood for more than 256 variables, which descends and searches over the factor scores."""

import numpy as np
import pytest
from definitions import best_loadings, distance_from_minimum, objective
from support import draw, factor_data, implied, model_loadings

import efakit as ek

pytestmark = pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning", "ignore::efakit.DataWarning")


def decaying(n, p, seed=0):
    """Sixty factors of falling strength, so that the spectrum has no gap."""
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((n, 60)) / np.sqrt(np.arange(1, 61))
    return factors @ rng.standard_normal((60, p)) + rng.standard_normal((n, p)) * rng.uniform(1, 3, p)


def with_twins(data, pairs, noise=0.03):
    """Each pair's second column becomes a near duplicate of its first."""
    rng = np.random.default_rng(1)
    for first, second in pairs:
        data[:, second] = data[:, first] + noise * data[:, first].std() * rng.standard_normal(len(data))
    return data


def likelihood(corr, loadings, psi):
    sigma = loadings @ loadings.T + np.diag(psi)
    return np.linalg.slogdet(sigma)[1] + np.trace(np.linalg.solve(sigma, corr))


def refit(corr, psi, m, bound=0.005):
    """The value after some steps of a fixed-point iteration, which is no lower than their optimum."""
    for _ in range(12):
        loadings, _ = best_loadings(corr, psi, psi**-0.5, m)
        psi = np.maximum(1 - (loadings**2).sum(1), bound)
    return likelihood(corr, best_loadings(corr, psi, psi**-0.5, m)[0], psi)


def unrotated(data, m, **options):
    return ek.fit(data, m, method="ml", rotation=None, **options)


@pytest.mark.parametrize(
    ("n", "p", "m"),
    [(70, 333, 1), (90, 290, 13), (120, 410, 37), (700, 270, 5), (900, 301, 50), (262, 260, 9)],
)
def test_slowly_decaying_data_reach_a_minimum(n, p, m):
    fit = unrotated(decaying(n, p, seed=m), m)
    assert fit.converged
    assert distance_from_minimum(fit) < 1e-6


def test_the_objective_is_the_discrepancy():
    fit = unrotated(decaying(800, 280), 12)
    expected = objective("ml", np.asarray(fit.sample.corr), fit.loadings, fit.uniquenesses)
    assert fit.objective == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda data: np.repeat(data, 2, axis=1)[:, ::2]])
def test_the_layout_changes_nothing(layout):
    data = decaying(80, 300)
    assert unrotated(layout(data), 8).loadings == pytest.approx(unrotated(data, 8).loadings, abs=1e-6)


def test_weights_and_unused_rows():
    data = decaying(100, 300)
    weights = np.random.default_rng(2).integers(0, 3, 100)
    repeated = unrotated(np.repeat(data, weights, axis=0), 6)
    weighted = unrotated(ek.Sample(data, frequencies=weights), 6)
    assert weighted.loadings == pytest.approx(repeated.loadings, abs=1e-6)


@pytest.mark.parametrize("n", [200, 800])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_near_duplicate_pairs_get_factors_where_that_pays(n, as_matrix):
    pairs, m = [(3, 200), (41, 42), (250, 117)], 10
    data = with_twins(decaying(n, 270), pairs)
    corr = np.corrcoef(data, rowvar=False)
    fit = unrotated(ek.Sample.from_matrix(corr, n) if as_matrix else data, m, min_uniqueness=0.001)
    pinned = np.full(270, 0.6)
    pinned[np.ravel(pairs)] = 0.001
    deep = refit(corr, pinned, m, 0.001)
    assert deep < refit(corr, np.full(270, 0.6), m, 0.001) - 1
    assert likelihood(corr, fit.loadings, fit.uniquenesses) < deep + 1e-8
    assert distance_from_minimum(fit, 0.001) < 1e-5


def test_a_pair_gives_its_factor_up_where_that_pays():
    data = with_twins(decaying(200, 400), [(3, 200)], noise=0.1)
    start = np.full(400, 0.6)
    start[[3, 200]] = 0.005
    held = unrotated(data, 4, start=start, n_starts=1)
    searched = unrotated(data, 4, start=start)
    assert held.uniquenesses[3] < 0.05 < searched.uniquenesses[3]
    assert searched.objective == pytest.approx(unrotated(data, 4).objective, abs=1e-8)
    assert searched.objective < held.objective - 1


def test_more_starts_are_no_worse():
    data = factor_data(150, 280, 3)
    assert unrotated(data, 6, n_starts=12).objective <= unrotated(data, 6, n_starts=1).objective + 1e-9


@pytest.mark.parametrize("spare", [0, 2])
def test_an_exact_model_is_recovered(spare):
    loadings = model_loadings(300, 4, np.random.default_rng(0))
    fit = unrotated(ek.Sample.from_matrix(implied(loadings), 1000), 4 + spare)
    assert fit.uniquenesses == pytest.approx(1 - (loadings**2).sum(1), abs=1e-6)


@pytest.mark.parametrize("n", [100, 600])
def test_uniquenesses_under_single_precision(n):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((n, 3)) @ rng.normal(1, 1, (3, 280)) + 1e-3 * rng.standard_normal((n, 280))
    fit = unrotated(data, 3, standardize=False)
    assert fit.converged
    assert np.median(fit.uniquenesses) == pytest.approx(1e-6, rel=0.1)


def test_a_tight_tolerance_is_met():
    assert unrotated(decaying(90, 300), 10, tol=1e-12).gradient_norm <= 1e-11


def test_max_iter_counts_every_step():
    with pytest.warns(ek.ConvergenceWarning):
        fit = unrotated(decaying(90, 300), 10, max_iter=3)
    assert (fit.n_iterations, fit.converged) == (3, False)


@pytest.mark.parametrize(("n", "p"), [(100, 7000), (1000, 800)])
def test_threads_change_no_bit(n, p):
    data = decaying(n, p)
    one, three = (unrotated(data, 12, n_threads=count) for count in (1, 3))
    assert np.array_equal(one.loadings, three.loadings)


@pytest.mark.parametrize("noise", [1e-4, 0.048])
def test_a_pair_is_found_behind_a_clear_gap(noise):
    # Each factor has the eigenvalue 9, and is worth 5.8. The pair has only 2, but is worth 6 or more.
    data = draw(np.kron(np.eye(15), np.full((20, 1), 0.54)), 1500, np.random.default_rng(0))
    data = with_twins(np.c_[data, np.random.default_rng(2).standard_normal((1500, 2))], [(300, 301)], noise)
    assert unrotated(data, 15).uniquenesses[300] < 0.01

"""DWLS against a general optimiser, on Pearson correlations, whose weights have a closed form."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from support import draw, factor_data

import efakit as ek


def least_found(data, m, n_starts):
    """The least sum of w e^2 from random starts, among solutions with communalities under 0.995."""
    p, z, rng = data.shape[1], stats.zscore(data), np.random.default_rng(0)
    j, k = np.triu_indices(p, 1)
    r = np.corrcoef(data.T)[j, k]
    roots = 1 / (z[:, j] * z[:, k] - r * (z[:, j] ** 2 + z[:, k] ** 2) / 2).std(0)

    def residuals(values):
        loadings = values.reshape(p, m)
        return roots * (r - (loadings[j] * loadings[k]).sum(1))

    ends = [
        optimize.least_squares(residuals, rng.normal(0, 0.4, p * m), ftol=1e-12, max_nfev=60)
        for _ in range(n_starts)
    ]
    return min(
        (2 * end.cost for end in ends if (end.x.reshape(p, m) ** 2).sum(1).max() < 0.995), default=np.inf
    )


def test_minimises_the_weighted_squares():
    data = draw(
        np.eye(2)[np.arange(8) % 2] * np.linspace(0.5, 0.9, 8)[:, None], 300, np.random.default_rng(1)
    )
    fit = ek.fit(data, 2, method="dwls")
    assert fit.objective == pytest.approx(least_found(data, 2, 3), rel=1e-7)
    assert_allclose(fit.communalities + fit.uniquenesses, 1, atol=1e-7)
    in_units = ek.fit(data * np.arange(1, 9), 2, method="dwls", standardize=False)
    assert_allclose(in_units.uniquenesses, fit.uniquenesses * in_units.sample.std**2, rtol=1e-6)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
@pytest.mark.parametrize("seed", range(4))
def test_finds_the_best_optimum_of_too_few_factors(seed):
    data = draw(np.eye(4)[np.arange(12) % 4] * 0.7, 200, np.random.default_rng(seed))
    fit = ek.fit(data, 2, method="dwls")
    assert fit.converged
    assert fit.objective <= least_found(data, 2, 6) + 1e-8


def test_a_heywood_case_is_held_on_its_bound_and_tested():
    data = factor_data(300, 6, 1)
    data[:, 0] = data[:, 1:].sum(1) + 0.1 * data[:, 0]
    with pytest.warns(ek.HeywoodWarning):
        fit = ek.fit(data, 1, method="dwls")
    assert fit.converged
    assert fit.heywood.tolist() == [True] + [False] * 5
    assert fit.statistics.p_value < 0.05


def test_is_the_default_for_ordinal_rows_and_needs_them():
    items = np.digitize(factor_data(300, 8, 2), [-0.5, 0.5])
    fit = ek.fit(items, 2, correlation="polychoric")
    assert (fit.method, ek.fit(items, 2).method) == ("dwls", "ml")
    with pytest.raises(ek.InputError, match="rows"):
        ek.fit(ek.Sample.from_matrix(fit.sample.corr, 300), 2, method="dwls")


@pytest.mark.parametrize(("m", "delta"), [(2, 1e-4), (3, 1e-3), (4, 0.01)])
def test_mplus_sets_geomins_delta_unless_it_is_given(m, delta):
    data = factor_data(400, 16, m)
    fit = ek.fit(data, m, rotation="geomin", convention="mplus")
    assert fit.rotation.parameters == ek.Fit.from_dict(fit.to_dict()).rotation.parameters == {"delta": delta}
    assert_allclose(fit.loadings, ek.fit(data, m, rotation=ek.Rotation("geomin", delta=delta)).loadings)
    given = ek.fit(data, m, rotation=ek.Rotation("geomin", delta=0.01), convention="mplus")
    assert_allclose(given.loadings, ek.fit(data, m, rotation="geomin").loadings)

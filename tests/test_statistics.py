import numpy as np
import pytest
from scipy import stats
from stress import ROTATIONS
from support import factor_data

import efakit as ek


@pytest.mark.parametrize(
    ("n", "p", "true", "m"), [(150, 8, 2, 2), (400, 20, 4, 2), (3000, 700, 3, 3), (10**6, 9, 3, 1)]
)
def test_the_test_and_the_rmsea_interval_agree_with_scipy(n, p, true, m):
    sample = ek.Sample.from_matrix(np.corrcoef(factor_data(min(n, 3000), p, true).T), n)
    found = ek.fit(sample, m).statistics
    assert found.p_value == pytest.approx(stats.chi2.sf(found.chi2, found.df), rel=1e-8)
    for bound, probability in zip(found.rmsea_interval, (0.95, 0.05), strict=True):
        below = stats.ncx2.cdf(found.chi2, found.df, bound**2 * found.df * (n - 1))
        assert below == pytest.approx(probability, abs=1e-6) if bound > 0 else below <= probability
    assert found.aic == pytest.approx(found.chi2 - 2 * found.df)


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_the_rotated_model_has_the_reported_matrix_and_chi_square(rotation):
    data = factor_data(300, 12, 3)
    if rotation is not None and rotation.startswith("target"):
        rotation = ek.Rotation(rotation, target=np.tile(0.6 * np.eye(3), (4, 1)))
    corr = np.corrcoef(data.T)
    for fit in ek.fit(data, 3, rotation=rotation), ek.fit(data, 3, rotation="promax").rotate(rotation):
        # The core computes all three from the unrotated loadings, so only this side sees the rotation.
        sigma = fit.loadings @ fit.factor_correlations @ fit.loadings.T + np.diag(fit.uniquenesses)
        np.testing.assert_allclose(fit.reproduced, sigma, atol=1e-10)
        np.testing.assert_allclose(fit.residuals, corr - sigma, atol=1e-10)
        ratio = np.linalg.solve(sigma, corr)
        discrepancy = np.trace(ratio) - np.linalg.slogdet(ratio)[1] - 12
        assert fit.statistics.classical_chi2 == pytest.approx((299 - 29 / 6 - 2) * discrepancy, rel=1e-9)


@pytest.mark.parametrize("method", ["ml", "gls"])
@pytest.mark.parametrize("inference", ["robust", "normal"])
def test_the_statistic_of_a_true_model_is_chi_square(method, inference):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((400, 500, 1)) + rng.standard_normal((400, 500, 7))
    assert (
        stats.kstest(ek.fit_many(data, 1, method=method, inference=inference).p_value, "uniform").pvalue
        > 0.01
    )


def test_gls_indices_compare_with_the_gls_null_model():
    fit = ek.fit(ek.datasets.holzinger_swineford(), 2, method="gls", inference="normal")
    inverse = np.linalg.inv(fit.sample.corr)
    misfit = np.eye(9) - inverse * np.linalg.solve(inverse**2, np.diag(inverse))
    null_chi2 = (300 - 23 / 6) * np.trace(misfit @ misfit) / 2
    found = fit.statistics
    assert found.cfi == pytest.approx(1 - (found.chi2 - found.df) / (null_chi2 - 36))


@pytest.mark.parametrize(
    ("sample", "method", "reason"),
    [
        (lambda x: x, "uls", "Only maximum likelihood and GLS"),
        (lambda x: ek.Sample.from_matrix(np.corrcoef(x.T)), "ml", "n_obs"),
        (lambda x: ek.Sample(x, method="spearman"), "ml", 'inference="robust"'),
        (lambda x: ek.Sample(np.where(x > 2.5, np.nan, x), missing="pairwise"), "ml", 'inference="robust"'),
    ],
)
def test_a_test_that_does_not_hold_is_withheld_with_the_reason(sample, method, reason):
    fit = ek.fit(sample(factor_data(300, 10, 2)), 2, method=method, inference="normal")
    found = fit.statistics
    assert (found.chi2, found.p_value, found.rmsea, found.tli, found.cfi, found.bic) == (None,) * 6
    assert reason in found.note
    assert found.srmr == pytest.approx(np.sqrt((fit.residuals[np.tril_indices(10)] ** 2).mean()))

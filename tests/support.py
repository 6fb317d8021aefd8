"""Data generators and comparisons that the tests and benchmarks share."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment


class WithoutPolars:
    """Skips the test that calls any part of it. polars does not run on free-threaded Python or Wine."""

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: pytest.skip("needs polars")


try:
    import polars as pl
except ModuleNotFoundError:
    pl = WithoutPolars()


def model_loadings(p, m, rng):
    """Variable i loads U(0.4, 0.8) on factor i mod m, with N(0, 0.1) cross-loadings; communality <= 0.9."""
    loadings = rng.normal(0, 0.1, (p, m))
    loadings[np.arange(p), np.arange(p) % m] = rng.uniform(0.4, 0.8, p)
    communalities = (loadings**2).sum(1, keepdims=True)
    return loadings * np.sqrt(np.minimum(1, 0.9 / communalities))


def draw(loadings, n, rng):
    """n Gaussian rows with unit variances from the orthogonal model."""
    p, m = loadings.shape
    data = rng.standard_normal((n, p))
    data *= np.sqrt(1 - (loadings**2).sum(1))
    data += rng.standard_normal((n, m)) @ loadings.T
    return data


def factor_data(n, p, m, seed=0):
    rng = np.random.default_rng(seed)
    return draw(model_loadings(p, m, rng), n, rng)


def implied(loadings, factor_correlations=None):
    """The correlation matrix of an exact model."""
    phi = np.eye(loadings.shape[1]) if factor_correlations is None else factor_correlations
    corr = loadings @ phi @ loadings.T
    np.fill_diagonal(corr, 1)
    return corr


def exact_data(corr, n=500, seed=0):
    """Rows whose sample covariance matrix is exactly `corr`."""
    noise = np.random.default_rng(seed).standard_normal((n, len(corr)))
    basis = np.linalg.qr(noise - noise.mean(0))[0]
    return np.sqrt(n - 1) * basis @ np.linalg.cholesky(corr).T


def alignment(got, expected):
    """The signed permutation P that brings got @ P closest to expected."""
    products = np.asarray(got).T @ np.asarray(expected)
    rows, columns = linear_sum_assignment(-np.abs(products))
    permutation = np.zeros_like(products)
    permutation[rows, columns] = np.where(products[rows, columns] < 0, -1, 1)
    return permutation


def aligned(got, expected):
    return got @ alignment(got, expected)

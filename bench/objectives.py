"""Each side's answer is scored here, by the same NumPy code. Lower is better unless a docstring says not."""

import numpy as np


def ml(corr, fit):
    """F = ln|Sigma| - ln|R| + tr(R Sigma^-1) - p, averaged over a stack of problems."""
    ratio = np.linalg.solve(_reproduced(fit, len(corr) if corr.ndim == 3 else None), corr)
    return np.mean(np.trace(ratio, axis1=-2, axis2=-1) - np.linalg.slogdet(ratio)[1] - corr.shape[-1])


def ml_of_wide_data(data, fit):
    """ln|Sigma| + tr(R Sigma^-1), which is F without the terms that a singular R leaves undefined."""
    scale = np.sqrt(fit.uniquenesses)
    rows = (data - data.mean(axis=0)) / (data.std(axis=0) * scale * np.sqrt(len(data)))
    vectors, values, _ = np.linalg.svd(fit.loadings / scale[:, None], full_matrices=False)
    log_determinant = np.log(fit.uniquenesses).sum() + np.log1p(values**2).sum()
    return log_determinant + np.sum(rows**2) - np.sum((rows @ vectors) ** 2 * values**2 / (1 + values**2))


def uls(corr, fit):
    """Half the sum of the squared residuals off the diagonal."""
    return np.sum(np.triu(corr - fit.loadings @ fit.loadings.T, 1) ** 2)


def gls(corr, fit):
    """tr((I - R^-1 Sigma)^2) / 2."""
    residual = np.eye(len(corr)) - np.linalg.solve(corr, _reproduced(fit))
    return np.sum(residual * residual.T) / 2


def varimax(rotated):
    squares = rotated.loadings**2
    squares /= squares.sum(axis=1, keepdims=True)
    return -np.sum((squares - squares.mean(axis=0)) ** 2) / 4


def oblimin(rotated):
    squares = rotated.loadings**2
    return (np.sum(squares.sum(axis=1) ** 2) - np.sum(squares**2)) / 4


def geomin(rotated):
    return np.exp(np.log(rotated.loadings**2 + 0.01).mean(axis=1)).sum()


def explained(components):
    """The sum of the retained eigenvalues. Higher is better."""
    return np.sum(components.loadings**2)


def size_of_correlations(sample):
    """The root mean square correlation. The two sides should agree."""
    corr = np.asarray(sample.corr)
    return np.sqrt(np.mean(corr[np.triu_indices(len(corr), 1)] ** 2))


def _reproduced(fit, count=None):
    loadings, uniquenesses = fit.loadings[:count], fit.uniquenesses[:count]
    return loadings @ loadings.swapaxes(-1, -2) + uniquenesses[..., None] * np.eye(loadings.shape[-2])

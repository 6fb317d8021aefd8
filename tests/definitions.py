"""Each extraction written out in NumPy with full decompositions: the dense route that fits are held to."""

import numpy as np

BOUND = 0.005


def bounds_of(fit):
    """The default bounds of the standardised uniquenesses, for a sample without weights."""
    corr, n_obs = np.asarray(fit.sample.corr), fit.sample.n_obs
    values, vectors = np.linalg.eigh(corr)
    left = 1 / ((vectors**2) @ (1 / values)) if values[0] > 0 else np.zeros(len(corr))
    if left.min() < 1e-11 or (n_obs is not None and n_obs <= len(corr)):
        left = 1 - vectors[:, -fit.n_factors :] ** 2 @ values[-fit.n_factors :].clip(0)
    return np.where(left > 1e-11, np.clip(0.05 * left, 1e-9, BOUND), BOUND)


def scale_of(method, psi, variances):
    """The diagonal D whose D (R - Psi) D has the method's loadings as eigenvectors."""
    if method in ("ml", "gls"):
        return psi**-0.5
    if method == "alpha":
        return np.maximum(1 - psi, BOUND) ** -0.5
    return np.sqrt(variances / variances.min())


def best_loadings(corr, psi, scale, m):
    values, vectors = np.linalg.eigh((corr - np.diag(psi)) * np.outer(scale, scale))
    values, vectors = values[::-1], vectors[:, ::-1]
    return vectors[:, :m] * np.sqrt(np.maximum(values[:m], 0)) / scale[:, None], values


def weight_of(method, corr, sigma, scale):
    if method == "ml":
        return np.linalg.inv(sigma)
    return np.linalg.inv(corr) if method == "gls" else np.diag(scale**2)


def objective(method, corr, loadings, psi):
    sigma = loadings @ loadings.T + np.diag(psi)
    if method == "uls":
        return ((corr - sigma) ** 2).sum()
    ratio = np.linalg.solve(corr, sigma)
    if method == "gls":
        return np.trace((ratio - np.eye(len(corr))) @ (ratio - np.eye(len(corr)))) / 2
    return np.linalg.slogdet(ratio)[1] + np.trace(np.linalg.inv(ratio)) - len(corr)


def distance_from_minimum(fit, bound=None):
    """How far a fit is from a stationary point, within the bound, that holds the top eigenvectors."""
    corr = fit.sample.corr
    units = np.ones(len(corr)) if fit.standardize else fit.sample.std
    loadings, psi = fit.unrotated_loadings / units[:, None], fit.uniquenesses / units**2
    scale = scale_of(fit.method, psi, units**2)
    sigma = loadings @ loadings.T + np.diag(psi)
    weight = weight_of(fit.method, corr, sigma, scale)
    slope = weight @ (sigma - corr) @ weight / np.diag(weight)[:, None]
    bound = bounds_of(fit) if bound is None else bound
    psi_slope = np.where(psi <= bound * (1 + 1e-4), np.minimum(np.diag(slope), 0), np.diag(slope))
    values = best_loadings(corr, psi, scale, fit.n_factors)[1]
    weakest = ((scale * loadings[:, -1]) ** 2).sum()
    missed = (max(values[fit.n_factors - 1], 0) - weakest) / (weakest + np.mean(scale**2 * psi))
    return max(np.abs(slope @ loadings).max(), np.abs(psi_slope).max(), missed / 100)

"""How often the bootstrap's and normal theory's 95% intervals hold the truth, for normal data at n = 500.

Exits 1 if a row is outside 93 to 97%.

Run: python bench/coverage_bootstrap.py [number of samples]
"""

import sys
import warnings
from statistics import NormalDist

import numpy as np

import efakit as ek

N_OBS, LEVEL, N_REPLICATIONS = 500, 0.95, 399
ROTATIONS = ("varimax", "oblimin", "promax")
PHI = np.array([[1, 0.4, 0.2], [0.4, 1, 0.3], [0.2, 0.3, 1]])


def population():
    """Twelve variables on three correlated factors, with small cross-loadings."""
    rng = np.random.default_rng(0)
    pattern = rng.normal(0, 0.08, (12, 3))
    pattern[np.arange(12), np.arange(12) % 3] = rng.uniform(0.5, 0.8, 12)
    corr = pattern @ PHI @ pattern.T
    np.fill_diagonal(corr, 1)
    return corr


def matched(truth, fit):
    """The true loadings and factor correlations, in the order and signs of the fit's factors."""
    cosines = ek.congruence(truth, fit)
    turn = np.sign(cosines) * (np.abs(cosines) == np.abs(cosines).max(0))
    return {
        "loadings": truth.loadings @ turn,
        "factor_correlations": turn.T @ truth.factor_correlations @ turn,
    }


def hits(result, truth):
    """Yield (estimate, kind of interval, the share of its intervals that hold the truth)."""
    fit, z = result.fit, NormalDist().inv_cdf((1 + LEVEL) / 2)
    true = matched(truth, fit)
    estimates = {"loadings": (fit.standard_errors(), np.s_[:])}
    if fit.rotation.is_oblique:
        estimates["factor_correlations"] = fit.factor_correlation_standard_errors(), np.triu_indices(3, 1)
    for name, (errors, free) in estimates.items():
        lower, upper = result.interval(LEVEL, name)
        yield name, "normal theory", (np.abs(getattr(fit, name) - true[name]) <= z * errors)[free].mean()
        yield name, "bootstrap", ((lower <= true[name]) & (true[name] <= upper))[free].mean()


def coverage(rotation, n_samples):
    corr, rng, shares = population(), np.random.default_rng(1), {}
    truth = ek.fit(ek.Sample.from_matrix(corr), 3, rotation=rotation)
    for seed in range(n_samples):
        data = rng.multivariate_normal(np.zeros(12), corr, N_OBS, method="cholesky")
        result = ek.bootstrap(
            data, 3, n_replications=N_REPLICATIONS, rotation=rotation, inference="normal", seed=seed
        )
        for name, kind, share in hits(result, truth):
            shares.setdefault((name, kind), []).append(share)
    return shares


def main(n_samples=1200):
    warnings.simplefilter("ignore", ek.ConvergenceWarning)
    print(f"{n_samples} samples of {N_OBS} x 12, 3 factors, ML, {N_REPLICATIONS} resamples of each\n")
    print("| rotation | estimate | interval | coverage | simulation error |\n| --- | --- | --- | --- | --- |")
    holds = True
    for rotation in ROTATIONS:
        for (name, kind), shares in coverage(rotation, n_samples).items():
            mean, error = np.mean(shares), np.std(shares) / np.sqrt(n_samples)
            excess = abs(mean - LEVEL) - 0.02
            mark = " (outside)" if excess > 0 else ""
            print(f"| {rotation} | {name} | {kind} | {mean:.1%}{mark} | {error:.1%} |")
            holds &= excess <= 0
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

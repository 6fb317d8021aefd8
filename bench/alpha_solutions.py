"""Counts the real problems in which a general root finder solves alpha factoring's equations, and efakit."""

import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import root

import efakit as ek

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from hard_cases import factor_counts, real_tables

N_STARTS = 20


def has_root(corr, n_factors, rng):
    unexplained = 1 / np.diag(np.linalg.inv(corr))
    bounds = np.minimum(0.005, 0.05 * unexplained)

    def change(point):
        uniquenesses = np.clip(point, bounds, 1)
        communalities = np.maximum(1 - uniquenesses, 0.005)
        reduced = (corr - np.diag(uniquenesses)) / np.sqrt(np.outer(communalities, communalities))
        values, vectors = np.linalg.eigh(reduced)
        shares = vectors[:, -n_factors:] ** 2 @ np.maximum(values[-n_factors:], 0)
        return np.maximum(1 - shares * communalities, bounds) - point

    # Half of the starts are anywhere, and half are under the squared multiple correlations.
    starts = (1 - rng.uniform(0, 1, len(corr)) * (1 - k % 2 * unexplained) for k in range(N_STARTS))
    options = {"maxfev": 100 + 12 * len(corr)}
    return any(np.abs(root(change, start, options=options).fun).max() < 1e-8 for start in starts)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng, counts = np.random.default_rng(0), Counter()
    for _, corr, n_obs in real_tables():
        for n_factors in factor_counts(len(corr)):
            fit = ek.fit(ek.Sample.from_matrix(corr, n_obs), n_factors, method="alpha", rotation=None)
            counts[fit.converged, has_root(corr, n_factors, rng)] += 1
    for (converged, is_solved), count in sorted(counts.items()):
        print(f"efakit converged: {converged}; SciPy found a root: {is_solved}; {count} problems")

"""Correlation matrices on which single starts often end at a local optimum.

As a script, it counts how often the default search finds the best of many starts, on the real tables of
fixtures/ and on simulated ones: python tests/hard_cases.py [simulated cases] [seed]
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from support import draw, model_loadings

import efakit as ek

FAMILIES = (
    "well specified",
    "small n",
    "too many factors",
    "too few factors",
    "near Heywood",
    "minor factors",
)


def hard_case(family, rng):
    p = int(rng.integers(6, 31))
    true = int(rng.integers(1 + (family == "too few factors"), min(6, p // 3) + 1))
    n = int(rng.integers(2 * p, 4 * p) if family == "small n" else rng.choice([200, 300, 500, 1000]))
    loadings, fitted = model_loadings(p, true, rng), true
    if family == "too many factors":
        fitted += int(rng.integers(1, 3))
    elif family == "too few factors":
        fitted = max(1, true - int(rng.integers(1, 3)))
    elif family == "near Heywood":
        for i in rng.choice(p, 2, replace=False):
            loadings[i] *= np.sqrt(rng.uniform(0.96, 0.999) / (loadings[i] ** 2).sum())
    elif family == "minor factors":
        loadings = np.c_[loadings, rng.normal(0, 0.15, (p, 3))]
        loadings *= np.sqrt(np.minimum(1, 0.9 / (loadings**2).sum(1, keepdims=True)))
        fitted += int(rng.integers(0, 2))
    while (p - fitted) ** 2 < p + fitted:
        fitted -= 1
    return ek.Sample.from_matrix(np.corrcoef(draw(loadings, n, rng).T), n), fitted


def simulated_cases(n_cases, seed):
    rng = np.random.default_rng(seed)
    return [hard_case(FAMILIES[case % len(FAMILIES)], rng) for case in range(n_cases)]


def real_tables():
    """Yields each table's name, correlations and number of rows."""
    with np.load(Path(__file__).parent / "fixtures/real_tables.npz") as tables:
        for name, (n_obs, *lower) in tables.items():
            corr = np.eye(int(np.sqrt(2 * len(lower))) + 1)
            corr[np.tril_indices_from(corr, -1)] = lower
            yield name, corr + np.tril(corr, -1).T, int(n_obs)


def factor_counts(n_variables):
    """Every number of factors up to 12 that leaves no negative degrees of freedom."""
    return [m for m in range(1, min(n_variables, 13)) if (n_variables - m) ** 2 >= n_variables + m]


def real_cases():
    return [
        (ek.Sample.from_matrix(corr, n), m) for _, corr, n in real_tables() for m in factor_counts(len(corr))
    ]


def as_items(cases, seed):
    """For DWLS: 500 rows of five-point items, drawn from each case's correlations."""
    rng = np.random.default_rng(seed)
    for sample, m in cases:
        latent = rng.standard_normal((500, len(sample.corr))) @ np.linalg.cholesky(sample.corr).T
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            items = ek.Sample(np.digitize(latent, [-1.2, -0.4, 0.4, 1.2]), method="polychoric")
        yield items, m


def count_misses(method, cases, n_starts=600, tried=(1, "auto")):
    """How many cases each of the `tried` numbers of starts leaves above the best known optimum."""
    misses = np.zeros(len(tried), int)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for sample, m in cases:
            values = [
                ek.fit(sample, m, method=method, rotation=None, n_starts=k, seed=seed).objective
                for k, seed in [*((k, 0) for k in tried), (n_starts, 1)]
            ]
            misses += np.array(values[:-1]) > min(values) + 1e-6
    return misses


if __name__ == "__main__":
    n_cases, seed = (int(word) for word in [*sys.argv[1:], *["1000", "0"][len(sys.argv) - 1 :]])
    for kind, cases in [("real", real_cases()), ("simulated", simulated_cases(n_cases, seed))]:
        for method in ("ml", "gls", "uls", "dwls"):
            given = as_items(cases, seed) if method == "dwls" else cases
            single, default, many = len(cases) - count_misses(method, given, tried=(1, "auto", 300))
            print(f"{len(cases)} {kind}, {method}: one start {single}, default {default}, 300 starts {many}")

"""Correlation matrices on which single starts often end at a local optimum.

As a script, it counts how often the default search finds the best of 200 starts:
python tests/hard_cases.py [cases] [seed]
"""

import sys
import warnings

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


def count_misses(method, n_cases, seed, n_starts=200):
    """How many cases one start, and the default search, leave above the best known optimum."""
    rng = np.random.default_rng(seed)
    misses = np.zeros(2, int)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ek.HeywoodWarning)
        for case in range(n_cases):
            sample, m = hard_case(FAMILIES[case % len(FAMILIES)], rng)
            values = [
                ek.fit(sample, m, method=method, rotation=None, n_starts=k).objective
                for k in (1, "auto", n_starts)
            ]
            misses += np.array(values[:2]) > min(values) + 1e-6
    return misses


if __name__ == "__main__":
    n_cases, seed = (int(word) for word in [*sys.argv[1:], *["1000", "0"][len(sys.argv) - 1 :]])
    for method in ("ml", "gls", "uls"):
        single, default = n_cases - count_misses(method, n_cases, seed)
        print(f"{method}: best optimum in {default} of {n_cases} by default, and in {single} from one start")

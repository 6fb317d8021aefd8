"""How often the 95% intervals of alpha and omega hold the truth. Prints the table of docs/reliability.md.

Run: python bench/coverage_reliability.py [samples for each cell]
"""

import sys
import warnings

import numpy as np

import efakit as ek

LOADINGS = np.linspace(0.5, 0.8, 6)
SIZES = (100, 300, 1000)
CUTS = [-1.5, -0.8, -0.1, 0.7]


def normal(n, rng):
    return rng.standard_normal((n, 1)) * LOADINGS + rng.standard_normal((n, 6)) * np.sqrt(1 - LOADINGS**2)


def clustered(n, rng):
    """Clusters of 5 rows share 30% of the variance."""
    rows = np.sqrt(0.3) * normal(n // 5, rng).repeat(5, axis=0) + np.sqrt(0.7) * normal(n, rng)
    return ek.Sample(rows, clusters=np.arange(n) // 5, weights=rng.uniform(1, 3, n))


def with_gaps(n, rng):
    return ek.Sample(np.where(rng.random((n, 6)) < 0.1, np.nan, normal(n, rng)), missing="pairwise")


KINDS = {
    "Normal": lambda n, rng: ek.Sample(normal(n, rng)),
    "Five categories, Pearson": lambda n, rng: ek.Sample(np.digitize(normal(n, rng), CUTS)),
    "Five categories, polychoric": lambda n, rng: ek.Sample(
        np.digitize(normal(n, rng), CUTS), method="polychoric"
    ),
    "Binary, tetrachoric": lambda n, rng: ek.Sample(
        normal(n, rng) > np.linspace(-0.8, 0.8, 6), method="polychoric"
    ),
    "Log-normal, skewness 1.3": lambda n, rng: ek.Sample(np.exp(0.4 * normal(n, rng))),
    "10% blank, pairwise": with_gaps,
    "Weights and clusters": clustered,
}


def coverage(draw, n, truth, n_samples, rng):
    found = [ek.reliability(ek.fit(draw(n, rng), 1), min_loading=0) for _ in range(n_samples)]
    limits = np.array([[each.alpha_interval[0], each.omega_interval[0]] for each in found])
    return ((limits[..., 0] <= truth) & (truth <= limits[..., 1])).mean(axis=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    n_samples = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print("| items |", " | ".join(f"n = {n}" for n in SIZES), "|\n| ---", "| --- " * len(SIZES) + "|")
    for seed, (title, draw) in enumerate(KINDS.items()):
        rng = np.random.default_rng(seed)
        population = ek.reliability(draw(1_000_000, rng))
        truth = np.array([population.alpha, population.omega_total])
        cells = ("{:.1f}, {:.1f}".format(*100 * coverage(draw, n, truth, n_samples, rng)) for n in SIZES)
        print(f"| {title} | {' | '.join(cells)} |", flush=True)

"""How often each rule finds the number of factors in simulation. Prints the table of docs/retention.md.

Run: python bench/retention_accuracy.py [samples for each design]
"""

import itertools
import sys
import warnings
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

import efakit as ek

RULES = ("auto", "parallel", "nest", "hull", "cv", "bic", "map", "empirical_kaiser", "kaiser")
# Factors, and variables on each.
SHAPES = ((1, 8), (3, 4), (3, 8), (5, 5))
CUTS = [NormalDist().inv_cdf(share) for share in (0.05, 0.15, 0.35, 0.7)]


class Design(NamedTuple):
    loadings: tuple[float, float] = (0.5, 0.8)
    correlation: float = 0.3
    sizes: tuple[int, ...] = (250, 1000)
    # The share of each unique variance that minor factors take.
    minor: float = 0.0
    # The answers of an item, whose correlations are then polychoric, or "skewed" for log-normal variables.
    margins: str = "normal"


DESIGNS = {
    "Ordinary": Design(),
    "Weak factors": Design(loadings=(0.3, 0.5)),
    "Strongly correlated": Design(correlation=0.7),
    "Small samples": Design(sizes=(60, 100)),
    "Minor factors": Design(minor=0.2),
    "Ordinal items": Design(margins="ordinal"),
    "Skewed variables": Design(margins="skewed"),
    "No factors": Design(loadings=(0, 0)),
}


def draw(design, n_factors, width, n, rng):
    p = n_factors * width
    loadings = np.kron(np.eye(n_factors), np.ones((width, 1))) * rng.uniform(*design.loadings, (p, 1))
    phi = design.correlation + (1 - design.correlation) * np.eye(n_factors)
    common = loadings @ phi @ loadings.T
    unique = 1 - np.diag(common)
    # Fifty minor factors, each 0.9 times the size of the last (Tucker, Koopman and Linn 1969).
    minor = rng.standard_normal((p, 50)) * 0.9 ** np.arange(50)
    minor *= np.sqrt(design.minor * unique / (minor**2).sum(axis=1))[:, None]
    sigma = common + minor @ minor.T + np.diag((1 - design.minor) * unique)
    rows = rng.standard_normal((n, p)) @ np.linalg.cholesky(sigma).T
    if design.margins == "ordinal":
        return ek.Sample(np.digitize(rows + rng.uniform(-0.4, 0.4, p), CUTS), method="polychoric")
    return ek.Sample(np.exp(0.6 * rows) if design.margins == "skewed" else rows)


def answers(sample):
    found = ek.retention(sample, n_replications=200, n_threads=1).answers
    try:
        found["auto"] = ek.fit(sample, "auto", rotation=None, n_threads=1).n_factors
    except ek.InputError:
        found["auto"] = 0
    return [found[rule] for rule in RULES]


def errors(design, n_samples, rng):
    """A row for each sample, of each rule's answer less the truth. NaN where a rule has none."""
    cells = itertools.cycle(itertools.product(design.sizes, SHAPES))
    return np.array(
        [
            np.array(answers(draw(design, m, width, n, rng)), dtype=float) - m * any(design.loadings)
            for n, (m, width) in itertools.islice(cells, n_samples)
        ]
    )


def percentages(counts, errors):
    """Of the samples for which each rule has an answer."""
    totals = np.isfinite(errors).sum(axis=0)
    return [
        f"{100 * count / total:.0f}" if total else ""
        for count, total in zip(counts.sum(axis=0), totals, strict=True)
    ]


def print_row(title, cells):
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    n_samples = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    print_row("design", [f"`{rule}`" for rule in RULES])
    print_row("---", ["---:"] * len(RULES))
    found = []
    for seed, (title, design) in enumerate(DESIGNS.items()):
        found.append(errors(design, n_samples, np.random.default_rng(seed)))
        print_row(title, percentages(found[-1] == 0, found[-1]))
    pooled = np.vstack(found)
    for title, counts in {"**All**": pooled == 0, "Too few": pooled < 0, "Too many": pooled > 0}.items():
        print_row(title, percentages(counts, pooled))

"""Parallel analysis with as many replications as a sample's size lets it make without a wait."""

from __future__ import annotations

from . import _core
from ._retention import ParallelAnalysis, parallel_analysis
from ._sample import Sample

USUAL_REPLICATIONS = 1000
ENOUGH_REPLICATIONS = 20
# Only large samples get fewer. Their null eigenvalues vary by about 1%, so a margin of 5% settles it.
_LEAST_REPLICATIONS = 2
_CLOSE = 1.05
# In multiplications, about.
_BUDGET = 3e9


def quick_parallel_analysis(sample: Sample, seed: int = 0, n_threads: int | None = None) -> ParallelAnalysis:
    """With the replications that the sample's size allows, and more if a very few leave it a close call."""
    count = affordable_replications(sample)
    found = parallel_analysis(sample, n_replications=count, seed=seed, n_threads=n_threads)
    last = found.n_factors - 1
    if count < ENOUGH_REPLICATIONS and last >= 0 and found.observed[last] < _CLOSE * found.threshold[last]:
        return parallel_analysis(sample, n_replications=ENOUGH_REPLICATIONS, seed=seed, n_threads=n_threads)
    return found


def affordable_replications(sample: Sample) -> int:
    """It depends on the sample alone, never on the clock, so that results repeat."""
    return max(_LEAST_REPLICATIONS, min(USUAL_REPLICATIONS, int(_BUDGET / _replication_cost(sample))))


def _replication_cost(sample: Sample) -> float:
    """An eigenproblem, and the correlations of the permuted rows if it takes those."""
    p = sample.n_variables
    order = min(p, sample.n_obs or p)
    cost = float(order) ** 3
    if sample._values is not None and _core.needs_permutations(sample._core):
        width = order if sample._core.is_deferred else p
        cost += (
            len(sample._values) * p * (width / 4 + 10)
            + (sample.method in ("polychoric", "mixed")) * 2000 * p * p
        )
    return cost

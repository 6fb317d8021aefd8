"""The rules for the number of factors, as far as a sample's size lets them run without a wait."""

from __future__ import annotations

from typing import NamedTuple

from .. import _core
from .._errors import InputError
from .._quick_retention import (
    ENOUGH_REPLICATIONS,
    USUAL_REPLICATIONS,
    affordable_replications,
    quick_parallel_analysis,
)
from .._retention import ParallelAnalysis, minimum_average_partial, parallel_analysis, retention
from .._sample import Sample
from .._types import Array

RULES = ("parallel", "map", "kaiser", "empirical_kaiser", "bic")

_MOST_VARIABLES_FOR_ALL_RULES = 150


class Advice(NamedTuple):
    answers: dict[str, int]
    # Why a rule has no answer.
    reasons: dict[str, str]
    # Of the correlation matrix.
    eigenvalues: Array
    parallel: ParallelAnalysis | None
    # Whether every rule was tried, and whether parallel analysis made fewer replications than usual.
    is_whole: bool
    is_hurried: bool


def advise(sample: Sample, wanted: str | None, n_replications: int | None, seed: int) -> Advice:
    """The rule that `wanted` names is always tried."""
    count = affordable_replications(sample) if n_replications is None else n_replications
    is_hurried = n_replications is None and count < USUAL_REPLICATIONS
    if sample.n_variables <= _MOST_VARIABLES_FOR_ALL_RULES or wanted in ("bic", "empirical_kaiser"):
        count = n_replications or max(count, ENOUGH_REPLICATIONS)
        found = retention(sample, n_replications=count, seed=seed)
        answers = {rule: answer for rule, answer in found.answers.items() if answer is not None}
        return Advice(answers, found.reasons, found.eigenvalues, found.parallel_analysis, True, is_hurried)
    answers, reasons, parallel = {}, {}, None
    try:
        if wanted == "map":
            answers["map"] = minimum_average_partial(sample).n_factors
        elif n_replications is not None:
            parallel = parallel_analysis(sample, n_replications=count, seed=seed)
        elif wanted == "parallel" or count >= ENOUGH_REPLICATIONS:
            parallel = quick_parallel_analysis(sample, seed)
    except InputError as error:
        reasons["map" if wanted == "map" else "parallel"] = str(error)
    if parallel is not None:
        answers["parallel"] = parallel.n_factors
    eigenvalues = sample._call(_core.eigenvalues, True) if parallel is None else parallel.observed
    answers["kaiser"] = _core.kaiser(eigenvalues)
    return Advice(answers, reasons, eigenvalues, parallel, False, is_hurried)

"""The scree plot."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import _core
from .._checks import whole_number
from .._errors import InputError
from .._fit_result import Fit
from .._pca import Pca
from .._quick_retention import quick_parallel_analysis
from .._report.report import Report
from .._report.words import Words
from .._retention import ParallelAnalysis, Retention
from .._sample import Sample, as_sample
from .._types import Array, Data
from ._canvas import BLUE, GREY, VERMILION, axes, drawable, finish, plain
from ._model import words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USUAL_LENGTH = 30


def scree(
    source: Data,
    ax: Axes | None = None,
    *,
    parallel: bool | ParallelAnalysis = True,
    max_factors: int | None = None,
    language: str | None = None,
) -> Axes:
    """The eigenvalues in order, with the line of parallel analysis. Those of the kept factors are filled.

    Args:
        source: Data, a Sample, or the result of fit, pca, analyze, parallel_analysis or retention.
        parallel: False leaves the line out, and a ParallelAnalysis supplies it. There is none for a
            covariance matrix or without n_obs.
        max_factors: How many eigenvalues to draw. By default 30, or 5 more than are kept.
    """
    say = words_for(source, language)
    length = None if max_factors is None else whole_number(max_factors, "max_factors")
    eigenvalues, line, kept = _eigenvalues(source, parallel is True)
    if isinstance(parallel, ParallelAnalysis):
        eigenvalues, line = parallel.observed, parallel
    if kept is None:
        kept = len(eigenvalues) if line is None else line.n_factors
        length = length or (_USUAL_LENGTH if line is None else None)
    return draw_scree(axes(ax, (6, 4)), eigenvalues, line if parallel else None, kept, say, length)


def draw_scree(
    ax: Axes,
    eigenvalues: Array,
    line: ParallelAnalysis | None,
    kept: int,
    say: Words,
    length: int | None = None,
) -> Axes:
    say = drawable(say)
    shown = eigenvalues[: length or max(_USUAL_LENGTH, kept + 5)]
    numbers = np.arange(1, len(shown) + 1)
    ax.plot(
        numbers, shown, "o-", color=BLUE, mfc="white", ms=5, label=say("eigenvalue"), clip_on=False, zorder=3
    )
    ax.plot(numbers[:kept], shown[:kept], "o", color=BLUE, ms=5, zorder=4)
    if line is not None:
        ax.plot(numbers, line.threshold[: len(shown)], "--", color=VERMILION, label=say("parallel"))
        for text in ax.legend(frameon=False, loc="best").get_texts():
            text.set(**plain())
    if shown[-1] < 0:
        ax.axhline(0, color=GREY, linewidth=0.6)
    else:
        ax.set_ylim(bottom=0)
    ax.locator_params(axis="x", integer=True)
    ax.set_xlim(0.5, len(shown) + 0.5)
    finish(ax, say("factor"), say("eigenvalue"))
    return ax


def _eigenvalues(source: Data, simulate: bool) -> tuple[Array, ParallelAnalysis | None, int | None]:
    """With the parallel analysis if there is one, and the number of factors if that is settled."""
    if isinstance(source, ParallelAnalysis):
        return source.observed, source, None
    if isinstance(source, Retention):
        line = source.parallel_analysis
        return source.eigenvalues if line is None else line.observed, line, None
    if isinstance(source, Report):
        eigenvalues = source["variance"].values[:, 0]
        is_standardized = source.fit is None or source.fit.standardize
        return eigenvalues, source.parallel_analysis if is_standardized else None, source.n_factors
    if isinstance(source, Fit | Pca):
        line = _simulated(source.sample) if simulate and source.standardize else None
        kept = len(source.factor_names) if len(source.factor_names) < len(source.names) else None
        if line is not None:
            return line.observed, line, kept
        return source.eigenvalues if isinstance(source, Fit) else source.all_eigenvalues, None, kept
    sample = as_sample(source)
    line = _simulated(sample) if simulate else None
    return sample._call(_core.eigenvalues, True) if line is None else line.observed, line, None


def _simulated(sample: Sample) -> ParallelAnalysis | None:
    try:
        return quick_parallel_analysis(sample)
    except InputError:
        return None

"""The scree plot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._analyses.q_mode import QMode
from .._analyses.retention import ParallelAnalysis, Retention
from .._findings import InputError
from .._input.checks import whole_number
from .._input.options import SampleOptions, as_sample, listing_options
from .._input.sample import Sample
from .._report.canvas import axes
from .._report.report import Report
from .._report.scree import USUAL_LENGTH, draw_scree
from .._report.variance import reported_eigenvalues
from .._types import Array, Data
from ._model import words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack


@listing_options
def scree(
    source: Data,
    ax: Axes | None = None,
    *,
    parallel: bool | ParallelAnalysis = True,
    max_factors: int | None = None,
    language: str | None = None,
    **options: Unpack[SampleOptions],
) -> Axes:
    """The eigenvalues in order, with the line of parallel analysis. Those of the kept factors are filled.

    Args:
        source: Data, a Sample, or the result of fit, pca, analyze, parallel_analysis or retention.
        parallel: False leaves the line out, and a ParallelAnalysis supplies it. There is none for a
            covariance matrix or without n_obs.
        max_factors: How many eigenvalues to draw. By default 30, or 5 more than are kept.
        options: Those of `Sample`, for bare data.
    """
    if isinstance(source, QMode):
        raise InputError(
            "Q mode keeps only its factors' eigenvalues, so it has no scree plot. Try plot.profiles."
        )
    if options:
        source = as_sample(scree, source, options, counts_factors=True)
    say = words_for(source, language)
    length = None if max_factors is None else whole_number(max_factors, "max_factors")
    eigenvalues, line, kept = _eigenvalues(source, parallel is True)
    if isinstance(parallel, ParallelAnalysis):
        eigenvalues, line = parallel.observed, parallel
    if kept is None:
        kept = len(eigenvalues) if line is None else line.n_factors
        length = length or (USUAL_LENGTH if line is None else None)
    return draw_scree(axes(ax, (6, 4)), eigenvalues, line if parallel else None, kept, say, length)


def _eigenvalues(source: Data, simulate: bool) -> tuple[Array, ParallelAnalysis | None, int | None]:
    """With the parallel analysis if there is one, and the number of factors if that is settled."""
    if isinstance(source, ParallelAnalysis):
        return source.observed, source, None
    if isinstance(source, Retention):
        line = source.parallel_analysis
        return source.eigenvalues if line is None else line.observed, line, None
    if isinstance(source, Report):
        if not source.sample._core.has_correlations:
            raise InputError("The sample has no correlation matrix, and so no eigenvalues.", kind="undefined")
        eigenvalues = source["variance"].values[:, 0]
        is_standardized = source.fit is None or source.fit.standardize
        return eigenvalues, source.parallel_analysis if is_standardized else None, source.n_factors
    if isinstance(source, Fit | Pca):
        line = _simulated(source.sample) if simulate and source.standardize else None
        kept = len(source.factor_names) if len(source.factor_names) < len(source.names) else None
        if line is not None:
            return line.observed, line, kept
        if len(leading := reported_eigenvalues(source)):
            return leading, None, kept
        return source.eigenvalues if isinstance(source, Fit) else source.all_eigenvalues, None, kept
    sample = as_sample(scree, source, {}, counts_factors=True)
    line = _simulated(sample) if simulate else None
    return sample._call(_core.eigenvalues, True) if line is None else line.observed, line, None


def _simulated(sample: Sample) -> ParallelAnalysis | None:
    try:
        return ParallelAnalysis(_core.quick_parallel_analysis(sample._core))
    except InputError:
        return None

"""What is wrong with a fit, in plain words: for its warnings and its report."""

from __future__ import annotations

from collections.abc import Iterator

from . import _core
from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, listing
from ._rotated import unconverged_message
from ._sample import Sample


def problems(fit: _core.Fit, sample: Sample) -> Iterator[tuple[str, type[Warning]]]:
    extraction, options = fit.extraction, fit.options
    if not extraction.converged and not options.is_one_step:
        advice = "Try fewer factors."
        if extraction.n_iterations >= options.max_iter:
            advice = "Raise max_iter, or try fewer factors."
        elif options.method == "alpha":
            advice = (
                "Alpha factoring often has no solution with too few factors. Try more, or another method."
            )
        yield (
            f"The {options.method} extraction stopped after {extraction.n_iterations} iterations without "
            f"converging (gradient {extraction.gradient_norm:.2g}). {advice}",
            ConvergenceWarning,
        )
    if not fit.rotated.converged:
        yield unconverged_message(options.rotation), ConvergenceWarning
    if extraction.heywood:
        yield (
            f"Heywood case: the uniqueness of {listing([sample.names[j] for j in extraction.heywood])} is on "
            "its lower bound, 0.005 of the variance. There may be too many factors, too few observations, or "
            "too few variables for a factor.",
            HeywoodWarning,
        )
    if n_empty := len(_core.empty_factors(extraction.loadings)):
        needed = fit.n_factors - n_empty
        cause = f"{needed} account for all that the variables share"
        if needed == 0:
            cause = f"{listing(sample.names)} are uncorrelated"
        yield f"{n_empty} of the {fit.n_factors} factors have no loading at all: {cause}.", DataWarning

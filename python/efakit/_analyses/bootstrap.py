"""Standard errors and intervals for any method, rotation and kind of sample, by resampling."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._findings import InputError, all_named, warn
from .._input.checks import finite_number, seed_value, whole_number
from .._input.options import Count, Options, listing_options
from .._types import Array, Data
from .fit import as_fit
from .fit_result import Fit
from .progress import progress_bar

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Bootstrap:
    """The result of `bootstrap`. Every replicate has the factor order and signs of `fit`.

    Attributes:
        fit: The fit to the whole sample.
        standard_errors: Of the loadings, p x m.
        factor_correlation_standard_errors: m x m. All 0 after an orthogonal rotation.
        uniqueness_standard_errors: One for each variable.
        n_replications: The resamples that were drawn.
        n_failed: Those that could not be fitted or did not converge. They are left out.
        n_heywood: Those with a uniqueness on its bound. They are kept.
        is_parametric: Whether the sample had no rows, so that its matrix was redrawn under normality.
    """

    def __init__(self, core: _core.Bootstrap, fit: Fit) -> None:
        errors, replicates = core.standard_errors, core.replicates
        self.fit = fit
        self.standard_errors: Array = errors.loadings
        self.factor_correlation_standard_errors: Array = errors.factor_correlations
        self.uniqueness_standard_errors: Array = errors.uniquenesses
        self.n_failed: int = core.n_failed
        self.n_replications: int = replicates.loadings.shape[1] + core.n_failed
        self.n_heywood: int = core.n_heywood
        self.is_parametric: bool = core.is_parametric
        self._replicates: dict[str, Array] = {
            "loadings": replicates.loadings,
            "factor_correlations": replicates.factor_correlations,
            "uniquenesses": replicates.uniquenesses,
        }

    def replicates(self, of: str = "loadings") -> Array:
        """The "loadings", "factor_correlations" or "uniquenesses" of the replicates, stacked on axis 0."""
        return self._stored(of).T.reshape((-1, *getattr(self.fit, of).shape), order="F")

    def interval(self, level: float = 0.95, of: str = "loadings") -> tuple[Array, Array]:
        """The lower and upper limits of one of the estimates that `replicates` names.

        They are percentiles of the replicates; for factor correlations, symmetric about the estimate.
        """
        share = finite_number(level, "level", "between 0 and 1, such as 0.95")
        replicates = self._stored(of)
        correlations = self.fit.factor_correlations if of == "factor_correlations" else None
        lower, upper = _core.interval(replicates, correlations, share)
        shape = getattr(self.fit, of).shape
        return lower.reshape(shape, order="F"), upper.reshape(shape, order="F")

    def _stored(self, of: str) -> Array:
        if not isinstance(of, str) or of not in self._replicates:
            raise InputError(
                f"Unknown estimate {of!r}. Choose one of: {', '.join(self._replicates)}.", kind="option"
            )
        return self._replicates[of]

    def __repr__(self) -> str:
        source = "normal-theory draws of the matrix" if self.is_parametric else "resamples of the rows"
        return (
            f"Bootstrap of {self.n_replications} {source}: {self.n_failed} failed, and {self.n_heywood} "
            f"had a Heywood case.\nThe loadings' standard errors run from "
            f"{self.standard_errors.min():.3g} to {self.standard_errors.max():.3g}."
        )


@listing_options
def bootstrap(
    sample: Data,
    n_factors: Count | None = None,
    *,
    n_replications: int = 1000,
    n_threads: int | None = None,
    progress: bool = False,
    **options: Unpack[Options],
) -> Bootstrap:
    """Refit a `Fit` to resamples of its rows. Or fit a sample first, with the `options` of `fit`.

    Each resample has the sample's own kind of correlation, missing-value policy and weights. Its fit starts
    from the whole sample's, and is aligned with it. A matrix with `n_obs` has no rows, and is redrawn from
    the Wishart distribution. `progress` shows a bar (it needs tqdm). `n_threads` never changes the result.
    """
    count, seed = whole_number(n_replications, "n_replications"), seed_value(options.pop("seed", 0))
    fit = as_fit(bootstrap, sample, n_factors, options, n_threads, seed=seed)
    with progress_bar(progress, "resample") as bar:
        core = fit.sample._call(lambda _: _core.bootstrap(fit._core, count, seed, n_threads, bar))
    warn(all_named(core.findings, fit.names))
    return Bootstrap(core, fit)

"""Principal components."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core
from ._checks import finite_number, flag
from ._counts import count_of
from ._names import Names
from ._sample import Sample, as_sample
from ._scoring import Composite, Weights, composite_of, scores_of
from ._types import Array, Data

if TYPE_CHECKING:
    from ._report.document import Summary
    from ._report.table import Table


class Pca:
    """The first k principal components, from `efakit.pca`."""

    def __init__(self, core: _core.Pca, sample: Sample) -> None:
        self._core = core
        # It holds the array that the core views.
        self._sample = sample

    @property
    def sample(self) -> Sample:
        """What was analysed."""
        return self._sample

    @property
    def names(self) -> Names:
        """The variables' names."""
        return self.sample.names

    @property
    def factor_names(self) -> Names:
        """PC1, PC2, ..."""
        return tuple(f"PC{k}" for k in range(1, self.n_components + 1))

    @property
    def n_components(self) -> int:
        """k."""
        return len(self.eigenvalues)

    @property
    def standardize(self) -> bool:
        """True for components of the correlation matrix, False for the covariance matrix."""
        return self._core.standardize

    @property
    def eigenvalues(self) -> Array:
        """The variances of the k components."""
        return self._core.eigenvalues

    @cached_property
    def all_eigenvalues(self) -> Array:
        """All p eigenvalues, computed when first read."""
        return self.sample._call(_core.eigenvalues, self.standardize)

    @property
    def eigenvectors(self) -> Array:
        """p x k, of unit length. Each column sums to 0 or more."""
        return self._core.eigenvectors

    @property
    def loadings(self) -> Array:
        """The eigenvectors times the square roots of their eigenvalues."""
        return self._core.loadings

    @property
    def correlations(self) -> Array:
        """Of the variables with the components, p x k."""
        return self._core.correlations

    @property
    def proportion(self) -> Array:
        """Each component's share of the total variance."""
        return _core.shares(self.eigenvalues, self.sample._core, self.standardize).proportion

    @property
    def cumulative(self) -> Array:
        """The running sum of `proportion`."""
        return _core.shares(self.eigenvalues, self.sample._core, self.standardize).cumulative

    def n_components_for(self, share: float) -> int:
        """The fewest components whose cumulative share of the variance reaches `share`."""
        return _core.count_for_share(
            self.all_eigenvalues, finite_number(share, "share", "a number between 0 and 1")
        )

    def scores(self, data: Data = None) -> Data:
        """The standardised (or centred) rows times the eigenvectors. See `Fit.scores`."""
        return scores_of(self._score_rows, data, self.sample, self.factor_names)

    def composite(
        self,
        data: Data = None,
        *,
        weights: Weights = "variance",
        less_is_better: Iterable[str | int] = (),
    ) -> Composite:
        """One score for each row, and its rank. See `Fit.composite`."""
        return composite_of(
            self._core, data, self.sample, self.factor_names, weights, less_is_better, "regression"
        )

    def summary(
        self, *, language: str = "en", sort: bool = False, blank: float = 0.0, max_rows: int | None = 60
    ) -> Summary:
        """The main tables, as a str that also renders in Jupyter and exports. The options are `analyze`'s."""
        from ._report.summaries import pca_summary, style_of

        return pca_summary(self, style_of("pc", language, sort, blank, max_rows))

    def tables(
        self, *, language: str = "en", sort: bool = False, blank: float = 0.0, max_rows: int | None = 60
    ) -> dict[str, Table]:
        """The tables "variance", "eigenvectors", "loadings" and "correlations"."""
        from ._report.model_tables import pca_tables
        from ._report.summaries import style_of

        return pca_tables(self, style_of("pc", language, sort, blank, max_rows))

    def __reduce__(self) -> tuple[Any, ...]:
        """Like a fit, it is kept without the rows."""
        stored = self.sample._to_dict()
        known = {"all_eigenvalues": self.all_eigenvalues} if stored["corr"] is None else None
        arrays = self.eigenvalues, self.eigenvectors, self.loadings, self.correlations
        return Pca._restore, (stored, self.standardize, *arrays), known

    def __repr__(self) -> str:
        size = f"{self.n_components} components of {self.sample.n_variables} variables"
        return f"<Pca: {size}, {self.cumulative[-1]:.1%} of the variance>"

    @classmethod
    def _restore(cls, stored: dict[str, Any], *members: Any) -> Pca:
        sample = Sample._from_dict(stored)
        return cls(_core.Pca(sample._core, *members), sample)

    def _score_rows(self, values: Array) -> Array:
        return _core.component_scores(self._core, values)


def pca(
    sample: Data,
    n_components: int | float | str | None = None,
    *,
    standardize: bool = True,
    n_threads: int | None = None,
) -> Pca:
    """Principal components of the correlation matrix, or with `standardize=False` the covariance matrix.

    `n_components` is a number, a share of variance between 0 and 1, "kaiser", "parallel" or "map". None
    keeps them all. For rotated components, use `fit(..., method="pc")`.
    """
    analysed = as_sample(sample, n_threads)
    standardize = flag(standardize, "standardize")
    count = None
    if n_components is not None:
        count = count_of(
            n_components, "n_components", analysed, standardize=standardize, seed=0, n_threads=n_threads
        )
    return Pca(analysed._call(_core.pca, count, standardize, n_threads), analysed)

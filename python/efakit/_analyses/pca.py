"""Principal components."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from .. import _core
from .._input import sample_storage
from .._input.checks import finite_number, flag
from .._input.names import Names
from .._input.options import Count, SampleOptions, as_sample, factor_count, listing_options
from .._input.sample import Sample
from .._types import Array, Data
from .results import Model
from .scoring import scores_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Pca(Model[_core.Pca]):
    """The first k principal components, from `efakit.pca`."""

    @property
    def factor_names(self) -> Names:
        """The names of the components, and of the columns of their scores: PC1, PC2, ..."""
        return tuple(f"PC{k}" for k in range(1, self.n_components + 1))

    @property
    def n_components(self) -> int:
        """The number of components that were kept, k."""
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
        """The variables' weights in the components, p x k. Each column has unit length, and a sum >= 0."""
        return self._core.eigenvectors

    @property
    def loadings(self) -> Array:
        """The eigenvectors times the square roots of their eigenvalues."""
        return self._core.loadings

    @property
    def correlations(self) -> Array:
        """Of the variables with the components, p x k."""
        return self._core.correlations

    def n_components_for(self, share: float) -> int:
        """The fewest components whose cumulative share of the variance reaches `share`."""
        return _core.count_for_share(
            self.all_eigenvalues, finite_number(share, "share", "a number between 0 and 1")
        )

    def scores(self, data: Data = None) -> Data:
        """The standardised (or centred) rows times the eigenvectors. See `Fit.scores`."""
        return scores_of(self._score_rows, data, self.sample, self.factor_names)

    def __reduce__(self) -> tuple[Any, ...]:
        """Like a fit, it is kept without the rows, and without the matrix of very many variables."""
        kept, known = self.sample, None
        if small := _core.detach_for_components(kept._core):
            known = {"all_eigenvalues": self.all_eigenvalues} if small.has_spectrum else None
            kept = Sample._labelled(small, kept._labels())
        arrays = self.eigenvalues, self.eigenvectors, self.loadings, self.correlations
        return Pca._restore, (kept._saved(), self.standardize, *arrays, self._core.choices), known

    def __repr__(self) -> str:
        size = f"{self.n_components} components of {self.sample.n_variables} variables"
        return f"<Pca: {size}, {self.cumulative[-1]:.1%} of the variance>"

    @classmethod
    def _restore(cls, stored: bytes | dict[str, Any], *members: Any) -> Pca:
        sample = Sample._labelled(*sample_storage.load(stored))
        return cls(_core.Pca(sample._core, *members), sample)

    @property
    def _variance(self) -> Array:
        return self.eigenvalues


@listing_options
def pca(
    sample: Data,
    n_components: Count | None = None,
    *,
    standardize: bool = True,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> Pca:
    """Principal components of the correlation matrix, or with `standardize=False` the covariance matrix.

    `n_components` is a number, a share of variance or a rule, as in `fit`. None keeps them all. Bare data
    take the sample's `options`. For rotated components, use `fit(..., method="pc")`.
    """
    analysed = as_sample(pca, sample, options, n_threads, allow_constant=not flag(standardize, "standardize"))
    count = None if n_components is None else factor_count(n_components, "n_components")
    return Pca(analysed._call(_core.pca, count, bool(standardize), n_threads), analysed)._warned()

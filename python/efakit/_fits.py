"""The stacked results of a batch."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _core, _fit_storage
from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, InputError, warn
from ._fit_result import Fit
from ._inputs import Table
from ._names import Names, default_names
from ._sample import Sample
from ._types import Array, Data, Flags, Integers

if TYPE_CHECKING:
    from numpy.typing import NDArray

_STACKS = (
    "loadings",
    "unrotated_loadings",
    "rotation_matrix",
    "factor_correlations",
    "uniquenesses",
    "variance",
)


class Status(IntEnum):
    """How an item of a batch ended."""

    OK = 0
    NOT_CONVERGED = 1
    INVALID = 2


class Source(NamedTuple):
    """The input of a batch, from which an item's sample is made again when its Fit is asked for."""

    items: Data
    # The policy for missing values. None if the items are matrices.
    missing: str | None
    n_obs: Array | None = None

    def sample(self, position: int, names: Names | None) -> Sample:
        item = self.items[position]
        if isinstance(item, Sample):
            return item
        if self.missing is not None:
            if isinstance(item, Table):
                return Sample._from_table(item, self.missing)
            return Sample(item, missing=self.missing, names=names)
        return Sample.from_matrix(
            item, None if self.n_obs is None else float(self.n_obs[position]), names=names
        )


class Fits:
    """The results of `fit_many` or `fit_matrices`: read-only arrays whose first axis is the item.

    An invalid item has NaNs. `fits[i]` is item i as a whole `Fit`, which reads that item's input again.
    """

    def __init__(self, core: _core.Fits, source: Source, names: Names | None) -> None:
        self._core, self._source, self._names = core, source, names
        self.n_factors = core.n_factors
        #: Each item's `Status`, as an integer: 0 is converged.
        self.status: Integers = _frozen(core.field("status"))

    @property
    def names(self) -> Names:
        """The variables' names."""
        return self._names or default_names(self._core.n_variables)

    @property
    def loadings(self) -> Array:
        """(B, p, m)."""
        return self._matrices(self._core.loadings)

    @property
    def unrotated_loadings(self) -> Array:
        """(B, p, m)."""
        return self._matrices(self._core.unrotated_loadings)

    @property
    def rotation_matrix(self) -> Array:
        """(B, m, m)."""
        return self._matrices(self._core.rotation_matrix)

    @property
    def factor_correlations(self) -> Array:
        """(B, m, m)."""
        return self._matrices(self._core.factor_correlations)

    @property
    def uniquenesses(self) -> Array:
        """(B, p)."""
        return self._core.uniquenesses.T

    @cached_property
    def communalities(self) -> Array:
        """(B, p)."""
        return self._core.communalities().T

    @property
    def variance(self) -> Array:
        """(B, m)."""
        return self._core.variance.T

    @cached_property
    def heywood(self) -> Flags:
        """(B, p): whether a uniqueness is on its bound."""
        return _frozen(self._core.heywood().view(bool))

    @cached_property
    def objective(self) -> Array:
        """(B,)."""
        return _frozen(self._core.field("objective"))

    @cached_property
    def converged(self) -> Flags:
        """(B,)."""
        return _frozen(self.status == Status.OK)

    @cached_property
    def n_iterations(self) -> Integers:
        """(B,)."""
        return _frozen(self._core.field("n_iterations"))

    @cached_property
    def gradient_norm(self) -> Array:
        """(B,)."""
        return _frozen(self._core.field("gradient_norm"))

    @cached_property
    def n_optima(self) -> Integers:
        """(B,)."""
        return _frozen(
            np.maximum(self._core.field("n_extraction_optima"), self._core.field("n_rotation_optima"))
        )

    @cached_property
    def chi2(self) -> Array:
        """(B,), with NaN where there is no test."""
        return _frozen(self._core.field("chi2"))

    @cached_property
    def p_value(self) -> Array:
        """(B,), with NaN where there is no test."""
        return self._core.p_values()

    @cached_property
    def errors(self) -> dict[int, str]:
        """Why each invalid item is, by its position."""
        names = self.names
        return {
            item: str(InputError(pattern, columns, pattern).named(names))
            for item, (pattern, columns) in self._core.errors().items()
        }

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, item: int) -> Fit:
        position = range(len(self))[operator.index(item)]
        if self.status[position] == Status.INVALID:
            raise InputError(f"Item {position} could not be fitted. {self.errors[position]}")
        sample = self._source.sample(position, self._names)
        return Fit(self._core.at(position, sample._core), sample)

    def __iter__(self) -> Iterator[Fit]:
        return (self[position] for position in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        core = self._core
        results = {name: getattr(core, name) for name in _STACKS}
        fields = {name: core.field(name) for name in core.field_names()}
        return {
            "options": _fit_storage.store_options(core.options),
            "results": results | {"heywood": core.heywood(), "fields": fields, "errors": core.errors()},
            "source": tuple(self._source),
            "names": self._names,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        core = _core.Fits(_fit_storage.restore_options(state["options"]), **state["results"])
        Fits.__init__(self, core, Source(*state["source"]), state["names"])

    def __repr__(self) -> str:
        size = f"{len(self)} fits of {self.n_factors} factors to {self._core.n_variables} variables"
        return f"<Fits: {size}, {self.converged.sum()} converged>"

    def _matrices(self, stack: Array) -> Array:
        return stack.T.reshape(len(self), -1, self.n_factors)

    def _warned(self) -> Fits:
        """One warning for the whole batch, of the gravest kind that applies."""
        invalid = np.flatnonzero(self.status == Status.INVALID)
        n_unconverged = np.count_nonzero(self.status == Status.NOT_CONVERGED) * (
            not self._core.options.is_one_step
        )
        n_heywood = np.count_nonzero(self.heywood.any(axis=1))
        findings = [
            (len(invalid), "could not be fitted (see .status and .errors)", DataWarning),
            (n_unconverged, "did not converge (see .converged)", ConvergenceWarning),
            (n_heywood, "have a Heywood case (see .heywood)", HeywoodWarning),
        ]
        if found := [finding for finding in findings if finding[0]]:
            counts = "; ".join(f"{count} of {len(self)} items {text}" for count, text, _ in found)
            example = f" Item {invalid[0]}: {self.errors[int(invalid[0])]}" if len(invalid) else ""
            warn(f"{counts}.{example}", found[0][2])
        return self


def _frozen(values: NDArray[Any]) -> NDArray[Any]:
    values.flags.writeable = False
    return values

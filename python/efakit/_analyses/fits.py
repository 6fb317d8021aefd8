"""The stacked results of a batch."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import (
    Finding,
    InputError,
    all_named,
    named,
    warn,
)
from .._input.batch import core_item
from .._input.design import DESIGN
from .._input.names import Names, default_names
from .._input.sample import Sample
from .._input.tables import Table, read_table
from .._types import Array, Data, Flags, Integers
from . import fit_storage
from .fit_result import Fit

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
    # Their options as samples. None if the items are matrices.
    options: dict[str, Any] | None
    n_obs: Array | None = None

    def for_core(self) -> list[Any]:
        """The items as the core reads them. Matrices have no rows, and so give none."""
        if self.options is None:
            return []
        if not isinstance(self.items, np.ndarray):
            return [core_item(item, self.options) for item in self.items]
        others = dict(self.options)
        reading = {name: others.pop(name) for name in (*DESIGN, "missing_codes") if name in others}
        shared = read_table(self.items[0], **reading).core_options(others)
        return [(rows, shared) for rows in self.items]

    def sample(self, position: int, names: Names | None) -> Sample:
        item = self.items[position]
        if isinstance(item, Sample):
            return item
        if self.options is not None:
            if isinstance(item, Table):
                return Sample._from_table(item, self.options)
            return Sample(item, names=names, **self.options)
        return Sample.from_matrix(
            item, None if self.n_obs is None else float(self.n_obs[position]), names=names
        )


class Fits:
    """The results of `fit_many` or `fit_matrices`: read-only arrays whose first axis is the item.

    An invalid item has NaNs. `fits[i]` is item i as a whole `Fit`, which reads that item's input again.
    """

    def __init__(self, core: _core.Fits, source: Source, names: Names | None, is_counted: bool) -> None:
        self._core, self._source, self._names = core, source, names
        self.status: Integers = self._field("status")
        """Each item's `Status`, as an integer: 0 is converged."""
        self.n_factors: int | Integers = self._field("n_factors") if is_counted else core.n_factors
        """The number that was given. Under a rule or a share, each item's own, with 0 if it is invalid."""

    @property
    def names(self) -> Names:
        """The variables' names."""
        return self._names or default_names(self._core.n_variables)

    @property
    def loadings(self) -> Array:
        """Each item's pattern, (B, p, m). Under a rule m is the most that any has, and the rest are NaN."""
        return self._matrices(self._core.loadings)

    @property
    def unrotated_loadings(self) -> Array:
        """The loadings as they were extracted, (B, p, m)."""
        return self._matrices(self._core.unrotated_loadings)

    @property
    def rotation_matrix(self) -> Array:
        """What turns the unrotated loadings into the rotated ones, (B, m, m)."""
        return self._matrices(self._core.rotation_matrix)

    @property
    def factor_correlations(self) -> Array:
        """The correlations between the factors, (B, m, m)."""
        return self._matrices(self._core.factor_correlations)

    @property
    def uniquenesses(self) -> Array:
        """The variances that the factors leave, (B, p)."""
        return self._core.uniquenesses.T

    @cached_property
    def communalities(self) -> Array:
        """The variances that the factors explain, (B, p)."""
        return self._core.communalities().T

    @property
    def variance(self) -> Array:
        """The variance that each factor explains, (B, m)."""
        return self._core.variance.T

    @cached_property
    def heywood(self) -> Flags:
        """Whether each uniqueness is on its lower bound, (B, p)."""
        return _frozen(self._core.heywood().view(bool))

    @cached_property
    def objective(self) -> Array:
        """Each item's minimised discrepancy: see `Fit.objective`."""
        return self._field("objective")

    @cached_property
    def converged(self) -> Flags:
        """Whether both the extraction and the rotation of each item converged."""
        return _frozen(self.status == Status.OK)

    @cached_property
    def n_iterations(self) -> Integers:
        """The steps of each item's extraction, from the start that won."""
        return self._field("n_iterations")

    @cached_property
    def gradient_norm(self) -> Array:
        """What each item's extraction compared with `tol` when it stopped."""
        return self._field("gradient_norm")

    @cached_property
    def n_optima(self) -> Integers:
        """How many distinct optima each item's extraction or rotation met, whichever is more."""
        return _frozen(
            np.maximum(self._core.field("n_extraction_optima"), self._core.field("n_rotation_optima"))
        )

    @property
    def chi2(self) -> Array:
        """Each item's test statistic, with NaN where there is none. Robust ones read the rows again."""
        return self._tests[:, 0]

    @property
    def p_value(self) -> Array:
        """The p-value of each item's test, with NaN where there is none."""
        return self._tests[:, 1]

    @cached_property
    def errors(self) -> dict[int, str]:
        """Why each invalid item is, by its position."""
        return {item: named(reason, self.names).english for item, reason in self._core.errors().items()}

    @cached_property
    def findings(self) -> dict[int, tuple[Finding, ...]]:
        """By position, for the items that have any: what is suspect in the data, and the fallbacks taken."""
        return {item: all_named(found, self.names) for item, found in self._core.item_findings.items()}

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, item: int) -> Fit:
        position = range(len(self))[operator.index(item)]
        if self.status[position] == Status.INVALID:
            reason = self._core.errors()[position]
            message = f"Item {position} could not be fitted. {self.errors[position]}"
            raise InputError(message, reason["variables"], reason["kind"])
        sample = self._source.sample(position, self._names)
        return Fit(self._core.at(position, sample._core), sample)

    def __iter__(self) -> Iterator[Fit]:
        return (self[position] for position in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        core = self._core
        results = {name: getattr(core, name) for name in _STACKS}
        fields = {name: core.field(name) for name in core.field_names()}
        return {
            "options": fit_storage.store_options(core.options),
            "results": results
            | {
                "heywood": core.heywood(),
                "fields": fields,
                "errors": core.errors(),
                "findings": core.item_findings,
            },
            "methods": core.method_names(),
            "is_counted": not isinstance(self.n_factors, int),
            "source": tuple(self._source),
            "names": self._names,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = state if "methods" in state else fit_storage.batch_from_version_1(state)
        results, known = state["results"], _core.Fits.method_names()
        methods = np.array([known.index(name) for name in state["methods"]])[results["fields"]["method"]]
        results = results | {"fields": results["fields"] | {"method": methods}}
        core = _core.Fits(fit_storage.restore_options(state["options"]), **results)
        Fits.__init__(self, core, Source(*state["source"]), state["names"], state["is_counted"])

    def __repr__(self) -> str:
        most = "" if isinstance(self.n_factors, int) else "up to "
        size = f"{len(self)} fits of {most}{self._core.n_factors} factors to {len(self.names)} variables"
        return f"<Fits: {size}, {self.converged.sum()} converged>"

    @cached_property
    def _tests(self) -> Array:
        is_robust = self._core.options.inference == "robust"
        return self._core.tests(self._source.for_core() if is_robust else [])

    def _matrices(self, stack: Array) -> Array:
        return stack.T.reshape(len(self), -1, self._core.n_factors)

    def _field(self, name: str) -> NDArray[Any]:
        return _frozen(self._core.field(name))

    def _warned(self) -> Fits:
        """One warning for the whole batch, of the gravest kind that applies."""
        if found := all_named(self._core.findings(), self.names):
            warn([found[0]._replace(english=" ".join(map(str, found)))])
        return self


def _frozen(values: NDArray[Any]) -> NDArray[Any]:
    values.flags.writeable = False
    return values

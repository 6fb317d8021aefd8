"""The stacked results of a batch."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, overload

import numpy as np

from .. import _core
from .._findings import Finding, InputError, all_named, named, warn
from .._input.checks import finite_number
from .._input.names import Names, default_names
from .._input.rotation import Rotation, as_rotation
from .._input.source import Source
from .._types import Array, Data, Flags, Integers
from . import batch_storage
from .alignment import as_reference, matched_names, numbered_factors
from .batch_inference import BatchStatistics, Errors, frozen, matrices, selected_statistics, statistics_of
from .fit_result import Fit
from .progress import progress_bar

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Status(IntEnum):
    """How an item of a batch ended."""

    OK = 0
    NOT_CONVERGED = 1
    INVALID = 2


class Run(NamedTuple):
    """How a batch was asked to run, which holds for what it computes later too."""

    progress: bool = False
    n_threads: int | None = None


class Fits:
    """The results of `fit_many`, `fit_matrices` or `fit_rolling`: read-only arrays with the item first.

    An invalid item has NaNs. `fits[i]` is item i as a whole `Fit`, which reads that item's input again.
    A slice, a mask or an array of positions gives those items as a batch.
    """

    _factor_names: Names | None = None
    _statistics: BatchStatistics | None = None
    _errors: Errors | None = None

    def __init__(
        self, core: _core.Fits, source: Source, names: Names | None, count: int | None, run: Run
    ) -> None:
        self._core, self._source, self._names, self._count, self._run = core, source, names, count, run
        self.status: Integers = self._field("status")
        """Each item's `Status`, as an integer: 0 is converged."""
        self.n_factors: int | Integers = count or self._field("n_factors")
        """The number that was given. Under a rule or a share, each item's own, with 0 if it is invalid."""

    @property
    def names(self) -> Names:
        """The variables' names."""
        return self._names or default_names(self._core.n_variables)

    @property
    def factor_names(self) -> Names:
        """The names of the columns of `loadings`: F1, F2, ..., or after `align` the reference's."""
        return self._factor_names or numbered_factors(self._core.n_factors)

    @cached_property
    def index(self) -> Data:
        """Each item's position in the input. For a window, the label or position of its last row."""
        return self._source.labels(len(self))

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
        return frozen(self._core.heywood().view(bool))

    @cached_property
    def objective(self) -> Array:
        """Each item's minimised discrepancy: see `Fit.objective`."""
        return self._field("objective")

    @cached_property
    def converged(self) -> Flags:
        """Whether both the extraction and the rotation of each item converged."""
        return frozen(self.status == Status.OK)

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
        return frozen(
            np.maximum(self._core.field("n_extraction_optima"), self._core.field("n_rotation_optima"))
        )

    @property
    def chi2(self) -> Array:
        """Each item's test statistic, with NaN where there is none. Robust ones read the rows again."""
        return self.statistics.chi2 if self._may_be_robust else self._classical_tests[:, 0]

    @property
    def p_value(self) -> Array:
        """The p-value of each item's test, with NaN where there is none."""
        return self.statistics.p_value if self._may_be_robust else self._classical_tests[:, 1]

    @property
    def statistics(self) -> BatchStatistics:
        """Each item's test and fit indices: the members of `Fit.statistics`, as arrays."""
        if self._statistics is None:
            self._infer(wants_errors=False)
        assert self._statistics is not None
        return self._statistics

    def standard_errors(self) -> Array:
        """Standard errors of the loadings, (B, p, m), with NaN for an item that has none, as a Heywood case.

        If the method or the kind of sample has none at all, an InputError says why.
        """
        return self._known_errors().loadings

    def factor_correlation_standard_errors(self) -> Array:
        """The same for the factor correlations, (B, m, m)."""
        return self._known_errors().factor_correlations

    def uniqueness_standard_errors(self) -> Array:
        """The same for the uniquenesses, (B, p)."""
        return self._known_errors().uniquenesses

    def factor_correlation_interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """Lower and upper limits of the factor correlations, each (B, m, m). They are slow to make."""
        lower, upper = self._computed(_core.factor_correlation_intervals, finite_number(level, "level"))
        return self._matrices(lower), self._matrices(upper)

    def rotate(self, rotation: Rotation | str | None) -> Fits:
        """The same extractions under another rotation. Windows follow one another, as in `fit_rolling`."""
        chosen = as_rotation(rotation)._core_for(self._names)
        turned = self._like(_core.rotate_fits(self._core, chosen, self._source.samples, self._run.n_threads))
        turned._statistics = self._statistics
        if (turned.converged < self.converged).any():
            turned._warned("unconverged_items")
        return turned

    def align(self, reference: Data) -> Fits:
        """Each item reordered and flipped to match a Fit or p x r loadings, as by `Fit.align`.

        Column k of every item is then its match for the reference's factor k, or NaN if it has too few.
        """
        theirs, names = as_reference(reference, self._names, self._core.n_variables)
        core, origins = _core.align_fits(self._core, theirs, self._run.n_threads)
        moved, n_theirs = self._like(core), theirs.loadings.shape[1]
        matches = [k if k < n_theirs else -1 for k in range(core.n_factors)]
        moved._factor_names = matched_names(matches, names, n_theirs)
        moved._statistics, moved._errors = (
            self._statistics,
            self._errors and self._errors.moved(origins.T.astype(int)),
        )
        return moved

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

    @overload
    def __getitem__(self, item: slice | Sequence[int] | NDArray[Any]) -> Fits: ...  # type: ignore[overload-overlap]

    @overload
    def __getitem__(self, item: SupportsIndex) -> Fit: ...

    def __getitem__(self, item: Any) -> Fit | Fits:
        if isinstance(item, slice) or np.ndim(item) > 0:
            return self._selected(item)
        if not isinstance(item, SupportsIndex):
            raise TypeError(
                f"A batch's items go by position, not by {item!r}. For a label: fits[fits.index == label][0]."
            )
        position = range(len(self))[operator.index(item)]
        if self.status[position] == Status.INVALID:
            reason = self._core.errors()[position]
            message = f"Item {position} could not be fitted. {self.errors[position]}"
            raise InputError(message, reason["variables"], reason["kind"])
        core, sample = self._core.at(position, self._source.samples)
        fit = Fit(core, self._source.sample(position, sample, self._names))
        if self._factor_names is None and self._count:
            return fit
        names = tuple(compress(self.factor_names, ~np.isnan(self.variance[position])))
        return fit if names == fit.factor_names else fit.rename(names)

    def __iter__(self) -> Iterator[Fit]:
        return (self[position] for position in range(len(self)))

    def __copy__(self) -> Fits:
        twin = object.__new__(Fits)
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Fits:
        """Unlike a pickle, a copy keeps the rows."""
        twin = object.__new__(Fits)
        twin.__setstate__(copy.deepcopy(self.__getstate__(whole=True), memo))
        return twin

    def __getstate__(self, *, whole: bool = False) -> dict[str, Any]:
        return batch_storage.store(
            self._core, self._source, self._names, self._run.n_threads, whole=whole
        ) | {
            "is_counted": self._count is None,
            "count": self._count,
            "names": self._names,
            "factor_names": self._factor_names,
            "index": self.index,
            "statistics": self._statistics and tuple(self._statistics),
            "errors": self._errors and self._errors[:3],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        core, source = batch_storage.restore(state)
        count = state.get("count", None if state.get("is_counted") else core.n_factors)
        Fits.__init__(self, core, source, state["names"], count, Run())
        self._factor_names = state.get("factor_names")
        if "index" in state:
            self.index = state["index"]
        if state.get("statistics"):
            self._statistics = selected_statistics(
                BatchStatistics(*state["statistics"]), np.arange(len(self))
            )
        if state.get("errors"):
            self._errors = Errors(*state["errors"]).selected(np.arange(len(self)))

    def __repr__(self) -> str:
        factors = self._count or f"up to {self._field('n_factors').max(initial=0)}"
        size = f"{len(self)} fits of {factors} factors to {len(self.names)} variables"
        return f"<Fits: {size}, {self.converged.sum()} converged>"

    @property
    def _may_be_robust(self) -> bool:
        return self._core.options.inference == "robust" and self._source.options is not None

    @cached_property
    def _classical_tests(self) -> Array:
        return self._core.classical_tests()

    def _computed(self, function: Any, argument: object) -> Any:
        with progress_bar(self._run.progress, "fit") as bar:
            try:
                return function(self._core, self._source.samples, argument, self._run.n_threads, bar)
            except InputError as error:
                raise error.named(self.names) from None

    def _infer(self, *, wants_errors: bool) -> None:
        columns, errors = self._computed(_core.infer, wants_errors)
        if columns:
            self._statistics = statistics_of(columns, self.status != Status.INVALID, self.names)
        if errors is not None:
            self._errors = Errors.of(errors, self._core.n_factors, self.names)

    def _known_errors(self) -> Errors:
        if self._errors is None:
            self._infer(wants_errors=True)
        assert self._errors is not None
        found, self._errors = self._errors.findings, self._errors._replace(findings=())
        warn(found)
        return self._errors

    def _like(self, core: _core.Fits, items: Integers | None = None) -> Fits:
        """For a `core` of the same extractions, or of these `items` among them."""
        source = self._source if items is None else self._source.select(items)
        other = Fits(core, source, self._names, self._count, self._run)
        if "index" in vars(self):
            other.index = self.index if items is None else self.index[items]
        return other

    def _selected(self, key: Any) -> Fits:
        if not isinstance(key, slice):
            if isinstance(key, tuple) or np.ndim(key) > 1:
                raise IndexError("A batch has one axis, the item. Index its arrays for others.")
            key = np.asarray(key) if len(key) else np.empty(0, int)
        items = np.ascontiguousarray(np.arange(len(self), dtype=np.intp)[key])
        chosen = self._like(_core.select_fits(self._core, items), items)
        chosen._factor_names = self._factor_names
        chosen._statistics = self._statistics and selected_statistics(self._statistics, items)
        chosen._errors = self._errors and self._errors.selected(items)
        return chosen

    def _matrices(self, stack: Array) -> Array:
        return matrices(stack, self._core.n_factors)

    def _field(self, name: str) -> NDArray[Any]:
        return frozen(self._core.field(name))

    def _warned(self, only: str | None = None) -> Fits:
        """One warning for the whole batch, of the gravest kind that applies, or of `only` this finding."""
        found = all_named(self._core.findings(), self.names)
        if found := tuple(each for each in found if only in (None, each.code)):
            warn([found[0]._replace(english=" ".join(map(str, found)))])
        return self

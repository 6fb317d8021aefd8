"""The statistics and standard errors of a batch, as arrays whose first axis is the item."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import Finding, all_named
from .._input.names import Names
from .._types import Array, Flags, Integers

if TYPE_CHECKING:
    from numpy.typing import NDArray


class BatchStatistics(NamedTuple):
    """The members of `Statistics`, each of shape (B,), with NaN where an item's is undefined.

    `rmsea_interval` is a pair of such arrays. `note` and `inference` hold strings, empty for an invalid item.
    """

    chi2: Array
    df: Array
    p_value: Array
    rmsea: Array
    rmsea_interval: tuple[Array, Array]
    tli: Array
    cfi: Array
    srmr: Array
    aic: Array
    bic: Array
    note: NDArray[np.object_]
    scaling: Array
    classical_chi2: Array
    classical_p_value: Array
    inference: NDArray[np.str_]


def statistics_of(columns: dict[str, Any], is_valid: Flags, names: Names) -> BatchStatistics:
    notes = np.array([" ".join(map(str, all_named(each, names))) for each in columns["notes"]], dtype=object)
    members: dict[str, Any] = columns | {
        "rmsea_interval": (columns["lower"], columns["upper"]),
        "note": frozen(notes[columns["note"].astype(int)]),
        "inference": frozen(np.where(is_valid, np.where(columns["is_robust"], "robust", "normal"), "")),
    }
    return BatchStatistics(*(members[name] for name in BatchStatistics._fields))


def selected_statistics(statistics: BatchStatistics, items: Integers) -> BatchStatistics:
    def selected(member: Any) -> Any:
        return tuple(map(selected, member)) if isinstance(member, tuple) else frozen(member[items])

    return BatchStatistics(*selected(statistics))


class Errors(NamedTuple):
    loadings: Array
    factor_correlations: Array
    uniquenesses: Array
    # Warned of when the errors are first asked for.
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, core: _core.StackedErrors, width: int, names: Names) -> Errors:
        stacks = matrices(core.loadings, width), matrices(core.factor_correlations, width)
        return cls(*stacks, core.uniquenesses.T, all_named(core.findings, names))

    def selected(self, items: Integers) -> Errors:
        return Errors(*(frozen(each[items]) for each in self[:3]))  # type: ignore[arg-type]

    def moved(self, origins: Integers) -> Errors:
        """`origins` has for each item and new column the old one, or -1 for none."""

        def along(stack: Array, axis: int) -> Array:
            index = np.expand_dims(origins, 3 - axis)
            return frozen(np.where(index < 0, np.nan, np.take_along_axis(stack, index, axis)))

        square = along(along(self.factor_correlations, 2), 1)
        return self._replace(loadings=along(self.loadings, 2), factor_correlations=square)


def matrices(stack: Array, width: int) -> Array:
    """A stack of the core's, as (B, rows, width)."""
    return stack.T.reshape(stack.shape[1], stack.shape[0] // width, width)


def frozen(values: NDArray[Any]) -> NDArray[Any]:
    values.flags.writeable = False
    return values

"""Moments of blocks of rows, which merge into those of all the rows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .. import _core
from .._findings import InputError, listing
from .._optional import require
from .._types import Data
from .checks import configured, flag
from .columns import Categories, MissingCodes
from .design import Design
from .frames import as_frame
from .names import Names, default_names
from .tables import read_table

_PARTS = ("weight", "n_complete", "n_incomplete", "n_missing", "origin", "offset", "spread", "corr")
_OF_WEIGHTS = ("is_sampling", "count", "weighted_mean", "smallest", "largest", "is_whole")


class Moments:
    """What a Pearson sample needs to know of a block of rows, in memory that does not grow with them.

    Measure each block where it lies, add the results with `+`, `sum` or `merge` in any grouping, and
    pass the total to `Sample.from_moments`. Moments pickle, and never change. `Moments()` has no rows.

    The arguments are as for `Sample`, with every block's weights on one scale. Rows with missing values are
    counted, not measured: `Sample.from_moments` refuses them or leaves them out.
    """

    _names: Names | None = None
    _categories: Categories | None = None
    _headings: Names | None = None
    _codes: MissingCodes = None

    def __init__(
        self,
        data: Data = None,
        *,
        missing_codes: Data = None,
        weights: Data = None,
        frequencies: Data = None,
        names: Iterable[str] | None = None,
        n_threads: int | None = None,
    ) -> None:
        if data is None:
            self._core = _core.Moments()
            return
        table = read_table(
            data, names=names, missing_codes=missing_codes, weights=weights, frequencies=frequencies
        )
        self._codes = table.missing_codes
        self._names, self._categories, self._headings = table.names, table.categories or None, table.headings
        try:
            self._core = _core.moments_of(table.values, table.core_options({}), n_threads)
        except InputError as error:
            raise error.named(self._names or default_names(table.values.shape[1])) from None

    @property
    def names(self) -> Names:
        """The variables' names."""
        return self._names or default_names(len(self._core.n_missing))

    @property
    def n_obs(self) -> float:
        """The number of complete rows, or the sum of their frequencies."""
        weight = self._core.weights.count
        return int(weight) if weight.is_integer() else weight

    @property
    def n_incomplete(self) -> int:
        """The number of rows that lack some of their values."""
        return self._core.n_incomplete

    def merge(self, other: Moments) -> Moments:
        """The moments of the rows of both, which must have the same variables in the same order."""
        if not isinstance(other, Moments):
            raise InputError(f"Moments merge with other Moments, not with {type(other).__name__}.")
        if other._is_empty():
            return self if self._names or not self._is_empty() else other
        if self._is_empty():
            return other
        self._check_same_variables(other)
        merged = Moments()
        merged._core = _core.merge_moments(self._core, other._core)
        merged._names, merged._categories = self._names or other._names, self._categories or other._categories
        merged._headings = self._headings or other._headings
        merged._codes = (
            self._codes if other._codes is None else (*dict.fromkeys((self._codes or ()) + other._codes),)
        )
        return merged

    def __add__(self, other: Moments) -> Moments:
        return self.merge(other)

    def __radd__(self, start: int) -> Moments:
        return self if start == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"Moments({self.n_obs} observations of {len(self.names)} variables)"

    def __getstate__(self) -> dict[str, Any]:
        weights = {part: getattr(self._core.weights, part) for part in _OF_WEIGHTS}
        return vars(self) | {
            "_core": [*(getattr(self._core, part) for part in _PARTS), weights],
            "findings": self._core.findings,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        parts, (weights, *fractional) = state["_core"][: len(_PARTS)], state["_core"][len(_PARTS) :]
        if fractional:  # Release 0.1.0 counted every weight, and took fractional ones for a survey's too.
            weights = {"count": parts[0]} | (
                {"is_sampling": True, "weighted_mean": weights} if fractional[0] else {}
            )
        core = configured(_core.Moments(), **dict(zip(_PARTS, parts, strict=True)))
        vars(self).update(state, _core=configured(core, weights=configured(_core.WeightSummary(), **weights)))
        core.findings = vars(self).pop("findings", [])

    def _is_empty(self) -> bool:
        return self._core.n_complete == 0 and self._core.n_incomplete == 0

    def _check_same_variables(self, other: Moments) -> None:
        if not self._names or not other._names:
            return
        _check_same_columns(self._names, other._names)
        if self._headings and other._headings and not set(self._headings).isdisjoint(other._headings):
            _check_same_columns(self._headings, other._headings)
        own, theirs = self._categories or {}, other._categories or {}
        if differing := [name for name in self._names if own.get(name) != theirs.get(name)]:
            raise InputError(
                f"Every block needs the same categories, but those of {listing(differing)} differ.",
                kind="mismatch",
            )


def _check_same_columns(first: Names, second: Names) -> None:
    if first != second:
        differing = sorted(set(first) ^ set(second))
        fault = f"only some have {listing(differing)}" if differing else "their order differs"
        raise InputError(
            f"Every block needs the same columns in the same order, but {fault}.", kind="mismatch"
        )


def stream_moments(
    chunks: Iterable[Data],
    weights: Design,
    names: Iterable[str] | None,
    codes: Data,
    progress: bool,
    n_threads: int | None,
) -> Moments:
    """The moments of blocks that are read once, each dropped before the next is asked for."""
    if getattr(chunks, "ndim", None) == 2 or not isinstance(chunks, Iterable):
        raise InputError(
            "from_chunks takes an iterable of blocks of rows. Pass a single table to Sample(data)."
        )
    if not all(column is None or isinstance(column, str) for column in weights.values()):
        raise InputError(
            "For blocks of rows, weights and frequencies must name a column. "
            "Otherwise add up Moments(block, weights=...).",
            kind="option",
        )
    names = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else names
    if flag(progress, "progress"):
        chunks = require("tqdm.auto", "progress").tqdm(chunks, unit="block")
    total = Moments()
    order = None
    for chunk in chunks:
        if chunk is None:
            raise InputError("A block of rows is None.")
        if (frame := as_frame(chunk)) is not None:
            order = order or frame.labels
            if frame.labels != order and len(frame.labels) == len(order) and set(frame.labels) == set(order):
                chunk = frame.select([frame.labels.index(label) for label in order])
        total += Moments(chunk, names=names, missing_codes=codes, n_threads=n_threads, **weights)
        del chunk, frame
    return total

"""One column of a data frame as numbers, whichever library the frame is from."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._findings import InputError, listing
from .._types import Array, Integers

# For each ordered categorical variable, its categories from lowest to highest. They count as 1, 2, 3, ...
Categories: TypeAlias = dict[str, tuple[str, ...]]


class Labelled(NamedTuple):
    """A column that does not hold plain numbers: for each row, a position in `labels`, or -1 if missing."""

    labels: list[Any]
    codes: Integers
    ordered: bool

    def spread(self, values: Any) -> Array:
        """One value for each label, as one for each row."""
        return np.append(np.asarray(values, dtype=np.float64), np.nan)[self.codes]

    def numbers(self) -> Array | None:
        """The labels' own values, unless they are not numbers or were given some other order."""
        if not all(
            hasattr(label, "__float__") and np.asarray(label).dtype.kind in "biufO" for label in self.labels
        ):
            return None
        values = [float(label) for label in self.labels]
        return None if self.ordered and values != sorted(values) else self.spread(values)

    def coded(self, name: str, categories: tuple[str, ...]) -> Array:
        rank = {category: code for code, category in enumerate(categories, 1)}
        values = self.spread([rank.get(str(label), 0) for label in self.labels])
        if unknown := [str(self.labels[code]) for code in np.unique(self.codes[values == 0])]:
            raise InputError(
                f"Column '{name}' holds {listing(unknown)}, but its categories are {listing(categories)}.",
                kind="mismatch",
            )
        return values


Column: TypeAlias = "Array | Labelled"


def refuse_text(columns: dict[int, Labelled], names: list[str]) -> InputError:
    """The error for columns, by position, that are neither numbers nor ordered categories."""
    position, column = next(iter(columns.items()))
    example = next((label for label in column.labels if not _spells_number(label)), column.labels[0])
    noun = "column" if len(columns) == 1 else "columns"
    kind = "text" if isinstance(example, str) else f"values of type {type(example).__name__}"
    return InputError(
        f"The data must be numbers, but {noun} {listing([names[j] for j in columns])} "
        f"{'holds' if len(columns) == 1 else 'hold'} {kind}, such as {str(example)[:60]!r}. "
        f"If it labels the rows, make it the index, as with frame.set_index({names[position][:60]!r}), or "
        "drop it. If it holds ordered answers, make it an ordered categorical. If it should be numbers, "
        "check the separator, decimal mark, header row and missing-value codes used to read the file.",
        list(columns),
    )


def _spells_number(label: Any) -> bool:
    try:
        float(str(label))
    except ValueError:
        return False
    return True

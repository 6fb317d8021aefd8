"""A labelled table of numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._optional import require
from .._types import Array, Flags, Integers
from .document import Exportable
from .page import Page
from .words import Words


class Column(NamedTuple):
    heading: str
    # NaN is an empty cell, as are the rows past the end.
    values: Array | Sequence[float]
    # "ratio", "percent", "count", "p" or "measure", or one of them for each row.
    kind: str | Sequence[str] = "ratio"
    # A heading over this column and its neighbours.
    group: str = ""
    # Among loadings, an "attached" column is blanked with the one before it, and one that is "apart" never.
    role: str = ""


class Style(NamedTuple):
    """How the tables are shown. It changes none of their numbers."""

    words: Words
    sort: bool = False
    blank: float = 0.0
    max_rows: int | None = 60
    decimals: int = 3
    percent_decimals: int = 2


class Table(Exportable):
    """One table of a report. It prints, renders in Jupyter and exports like the report itself.

    Attributes:
        title: What it shows. Set it for a caption of your own.
        index, columns: The labels of the rows and of the columns.
        values: All the numbers, unrounded and never blanked or abbreviated. NaN is an empty cell.
        heywood: For each row, whether it is a variable whose uniqueness is on its lower bound.
        notes: How to read the table, and what is missing from it.
    """

    def __init__(
        self,
        title: str,
        corner: str,
        index: Sequence[str],
        columns: Sequence[Column],
        style: Style,
        *,
        notes: Sequence[str] = (),
        heywood: Flags | None = None,
        order: Integers | None = None,
        priority: Integers | None = None,
        loading_units: Array | None = None,
    ) -> None:
        """`order` sorts the rows. An abbreviated table keeps the rows of least `priority`, or the first.

        A table of loadings has `loading_units`: in each row, the size of a standardised loading of 1, or NaN
        in a row of something else.
        """
        values = np.full((len(index), len(columns)), np.nan)
        for j, column in enumerate(columns):
            values[: len(column.values), j] = column.values
        rows = slice(None) if order is None else order
        self.title = title
        self.index = tuple(index) if order is None else tuple(map(index.__getitem__, order.tolist()))
        self.columns = _distinct(f"{c.group}: {c.heading}" if c.group else c.heading for c in columns)
        self.values: Array = values[rows]
        self.heywood: Flags = np.zeros(len(index), bool) if heywood is None else heywood[rows]
        self.values.flags.writeable = self.heywood.flags.writeable = False
        self.notes = tuple(note for note in notes if note)
        self._corner = corner
        self._columns = [column._replace(values=()) for column in columns]
        self._style = style
        self._priority = None if priority is None else priority[rows]
        self._loading_units = None if loading_units is None else loading_units[rows]

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, key: str | tuple[str, str]) -> Any:
        """`table[column]` is an array, and `table[row, column]` a number."""
        if isinstance(key, tuple):
            return float(self[key[1]][_position(key[0], self.index)])
        return self.values[:, _position(key, self.columns)]

    def __iter__(self) -> Any:
        """The columns' labels, as a data frame gives."""
        return iter(self.columns)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype=dtype) if copy else np.asarray(self.values, dtype=dtype)

    def to_dict(self) -> dict[str, list[Any]]:
        """A list for each column, the row labels first, as any data frame's constructor takes them.

        An empty cell is None. If a variable is a Heywood case, a last column says which.
        """
        cells = np.where(np.isnan(self.values), np.array(None), self.values).T.tolist()
        flags = self._flags()
        columns = dict(zip(_distinct([*self.columns, *flags]), [*cells, *flags.values()], strict=True))
        return {_distinct([*columns, self._corner])[-1]: list(self.index), **columns}

    def to_pandas(self) -> Any:
        """A DataFrame. If a variable is a Heywood case, a last column says which."""
        pandas = require("pandas", "frames")
        index = pandas.Index(self.index, name=self._corner)
        return pandas.DataFrame(self.values, index, list(self.columns), copy=True).assign(**self._flags())

    def _flags(self) -> dict[str, list[bool]]:
        return {"Heywood": self.heywood.tolist()} if self.heywood.any() else {}

    def _page(self) -> Page:
        return Page(self._style.words, "", (), (), [self])


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """A user may have named a factor as another column is called."""
    found: dict[str, None] = {}
    for label in labels:
        while label in found:
            label += "_"
        found[label] = None
    return tuple(found)


def _position(label: str, labels: tuple[str, ...]) -> int:
    try:
        return labels.index(label)
    except ValueError:
        raise KeyError(label) from None

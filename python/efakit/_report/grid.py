"""The cells that are shown of a table, whatever the format: abbreviated, rounded and blanked."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from math import isnan
from typing import Any, NamedTuple
from unicodedata import category

import numpy as np

from .._types import Integers

MOST_COLUMNS = 12
# A smaller standardised loading marks no factor. A group factor's scale starts there too.
LEAST_MARKING = 0.2
# Where the columns repeat the rows' labels, longer ones are numbered.
_LONGEST_REPEATED = 10
# A number's text, and its format in Excel.
_Format = tuple[Callable[[float], str], str]


class Cell(NamedTuple):
    text: str
    # None unless the cell shows a number.
    value: float | None = None
    # The number's format in Excel.
    pattern: str = "General"
    bold: bool = False


class Grid(NamedTuple):
    title: str
    # For each column, the heading over it and its neighbours, or "".
    groups: list[str]
    headings: list[str]
    # Each begins with its label.
    rows: list[list[Cell]]
    notes: list[str]
    # The row above which there is some space, because the loadings end there.
    gap: int | None = None

    @property
    def spans(self) -> list[tuple[str, int]]:
        """The groups, each with its number of columns. Empty if there are none."""
        spans = [(group, len(list(members))) for group, members in groupby(self.groups)]
        return spans if any(self.groups) else []

    def part(self, columns: list[int]) -> Grid:
        groups, headings = ([texts[j] for j in columns] for texts in (self.groups, self.headings))
        return self._replace(
            groups=groups, headings=headings, rows=[[row[j] for j in columns] for row in self.rows]
        )


def one_line(text: str) -> str:
    """Line breaks, escape codes and the marks that reverse the direction of text become spaces."""
    if text.isprintable():
        return text
    return "".join(" " if _is_control(char) else char for char in text)


def grid_of(table: Any, least_rows: int = 0, least_columns: int = MOST_COLUMNS) -> Grid:
    """The format has room for so many rows and columns, whatever the table's own limit."""
    style, (n_rows, n_columns) = table._style, table.values.shape
    rows, columns = np.arange(n_rows), table._columns
    if style.max_rows is not None:
        rows = _kept_rows(table, max(style.max_rows, least_rows))
        columns = columns[:least_columns]
    formats = _formats(style.decimals, style.percent_decimals)
    cells = [_row(table, i, len(columns), formats) for i in rows.tolist()]
    headings = [one_line(text) for text in (table._corner, *(column.heading for column in columns))]
    groups = ["", *(one_line(column.group) for column in columns)]
    if table.index == table.columns and max(map(len, table.index), default=0) > _LONGEST_REPEATED:
        headings[1:] = map(str, range(1, len(headings)))
        cells = [[Cell(f"{i + 1}. {row[0].text}"), *row[1:]] for i, row in zip(rows, cells, strict=True)]
    notes = list(table.notes)
    if table._loading_units is not None and style.blank:
        notes.append(style.words("blanked", limit=style.blank))
    if table.heywood.any():
        for row, flagged in zip(cells, table.heywood[rows], strict=True):
            row.append(Cell("Heywood" if flagged else ""))
        headings.append("")
        groups.append("")
    if len(rows) < n_rows:
        notes.append(style.words("rows_left_out", shown=len(rows), total=n_rows))
    if len(columns) < n_columns:
        notes.append(style.words("columns_left_out", shown=len(columns), total=n_columns))
    units = table._loading_units
    gap = None if units is None else next(iter(np.flatnonzero(np.isnan(units[rows])).tolist()), None)
    return Grid(one_line(table.title), groups, headings, cells, notes, gap)


def _fixed(digits: int) -> _Format:
    # Adding zero turns -0.0 into 0.0.
    return lambda value: f"{round(value, digits) + 0.0:.{digits}f}", f"{0:.{digits}f}"


def _formats(decimals: int, percent_decimals: int) -> dict[str, _Format]:
    """By the kind of number."""
    ratio, p = _fixed(decimals)[0], _fixed(3)[0]
    least = 10.0**-decimals
    return {
        "ratio": _fixed(decimals),
        "percent": _fixed(percent_decimals),
        "count": (lambda value: f"{value:.10g}", "General"),
        "p": (lambda value: "< 0.001" if value < 0.001 else p(value), "0.000"),
        "measure": (
            lambda value: ratio(value) if least <= abs(value or 1) < 1e8 else f"{value:.3g}",
            "General",
        ),
    }


def _is_control(char: str) -> bool:
    return category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTIONS or char in "\ufffe\uffff"


_DIRECTIONS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def _kept_rows(table: Any, limit: int) -> Integers:
    """Past the limit, half as many rows: a table that cannot be whole had better be short."""
    if len(table) <= limit:
        return np.arange(len(table))
    priority = np.arange(len(table)) if table._priority is None else table._priority
    return np.sort(np.lexsort((priority, ~table.heywood))[: (limit + 1) // 2])


def _row(table: Any, i: int, n_columns: int, formats: dict[str, _Format]) -> list[Cell]:
    values, columns = table.values[i].tolist(), table._columns
    unit = np.nan if table._loading_units is None else float(table._loading_units[i])
    pairs = () if isnan(unit) else zip(values, columns, strict=True)
    sizes = [abs(value) for value, column in pairs if not column.role]
    largest = max(sizes) if len(sizes) > 1 and max(sizes) >= LEAST_MARKING * unit else None
    cells, is_blank = [Cell(table.index[i])], False
    for value, column in zip(values[:n_columns], columns, strict=False):
        if column.role != "attached":
            is_blank = not column.role and abs(value) < table._style.blank * unit
        if is_blank or isnan(value):
            cells.append(Cell(""))
            continue
        text, pattern = formats[column.kind if isinstance(column.kind, str) else column.kind[i]]
        cells.append(Cell(text(value), value, pattern, not column.role and abs(value) == largest))
    return cells

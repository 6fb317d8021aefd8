"""The cells that are shown of a table, whatever the format: abbreviated, rounded and blanked."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any, NamedTuple
from unicodedata import category

import numpy as np

from .._types import Integers

MOST_COLUMNS = 12


def _fixed(digits: int) -> Callable[[float], str]:
    # Adding zero turns -0.0 into 0.0.
    return lambda value: f"{round(value, digits) + 0.0:.{digits}f}"


_ratio = _fixed(3)

# By the kind of number: its text, and its number format in Excel.
FORMATS: dict[str, tuple[Callable[[float], str], str]] = {
    "ratio": (_ratio, "0.000"),
    "percent": (_fixed(2), "0.00"),
    "count": (lambda value: f"{value:.10g}", "General"),
    "p": (lambda value: "< 0.001" if value < 0.001 else _ratio(value), "0.000"),
    "measure": (lambda value: _ratio(value) if 1e-3 <= abs(value) < 1e8 else f"{value:.3g}", "General"),
}


class Cell(NamedTuple):
    text: str
    # None unless the cell shows a number.
    value: float | None = None
    kind: str = "count"
    bold: bool = False


class Grid(NamedTuple):
    title: str
    # Headings that span columns, with their widths. Empty if there are none.
    groups: list[tuple[str, int]]
    headings: list[str]
    # Each begins with its label.
    rows: list[list[Cell]]
    notes: list[str]


def one_line(text: str) -> str:
    """Line breaks, escape codes and the marks that reverse the direction of text become spaces."""
    if text.isprintable():
        return text
    return "".join(" " if _is_control(char) else char for char in text)


def grid_of(table: Any, least_limit: int = 0) -> Grid:
    """`least_limit` is how many rows and columns the format has room for, whatever the table's own limit."""
    style, (n_rows, n_columns) = table._style, table.values.shape
    rows, columns = np.arange(n_rows), table._columns
    if style.max_rows is not None:
        rows = _kept_rows(table, max(style.max_rows, least_limit))
        columns = columns[: max(MOST_COLUMNS, least_limit)]
    cells = [_row(table, i, len(columns)) for i in rows.tolist()]
    headings = [table._corner, *(column.heading for column in columns)]
    groups = ["", *(column.group for column in columns)]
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
    spans = [(group, len(list(members))) for group, members in groupby(groups)] if any(groups) else []
    return Grid(table.title, spans, headings, cells, notes)


def _is_control(char: str) -> bool:
    return category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTIONS or char in "\ufffe\uffff"


_DIRECTIONS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def _kept_rows(table: Any, limit: int) -> Integers:
    """Past the limit, half as many rows: a table that cannot be whole had better be short."""
    if len(table) <= limit:
        return np.arange(len(table))
    priority = np.arange(len(table)) if table._priority is None else table._priority
    return np.sort(np.lexsort((priority, ~table.heywood))[: (limit + 1) // 2])


def _row(table: Any, i: int, n_columns: int) -> list[Cell]:
    values = table.values[i].tolist()
    units = table._loading_units
    least = 0.0 if units is None else table._style.blank * units[i]
    largest = max(map(abs, values)) if units is not None and len(values) > 1 else None
    cells = [Cell(table.index[i])]
    for value, column in zip(values[:n_columns], table._columns, strict=False):
        kind = column.kind if isinstance(column.kind, str) else column.kind[i]
        size = abs(value)
        cells.append(
            Cell(FORMATS[kind][0](value), value, kind, size == largest) if size >= least else Cell("")
        )
    return cells

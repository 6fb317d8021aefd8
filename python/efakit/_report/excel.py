"""An Excel workbook."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, BinaryIO

from .._optional import require
from .grid import Cell, Grid, grid_of, one_line
from .layout import width
from .page import File, Page

# Excel's own limits. The rows of a longer table run on in further sheets.
_ROWS_IN_A_SHEET = 1_048_576
_LONGEST_SHEET_NAME = 31


def write(content: Page, path: File | BinaryIO) -> None:
    # In this mode openpyxl writes each row out at once, and keeps no cells.
    book = require("openpyxl", "excel").Workbook(write_only=True)
    if content.title:
        sheet = _Sheet(book, content.title)
        sheet.fill([[sheet.text(line)] for line in [*content.overview, *content.problems]])
    for table in content.tables:
        grid = grid_of(table, sys.maxsize, sys.maxsize)
        # Above the rows are the title, a gap and two rows of headings; below, a gap and the notes.
        room = _ROWS_IN_A_SHEET - 5 - len(grid.notes)
        for part, first in enumerate(range(0, max(len(grid.rows), 1), room), 1):
            _Sheet(book, grid.title, part).fill_with(grid._replace(rows=grid.rows[first : first + room]))
    book.save(path)


class _Sheet:
    def __init__(self, book: Any, title: str, part: int = 1) -> None:
        suffix = f" ({part})" if part > 1 else ""
        name = re.sub(r"[\\/*?:\[\]]|^'", " ", title)[: _LONGEST_SHEET_NAME - len(suffix)].rstrip("'")
        self._sheet = book.create_sheet(name + suffix)
        self._title = title
        self._styles = require("openpyxl.styles", "excel")
        self._new_cell = require("openpyxl.cell", "excel").WriteOnlyCell
        self._bold = self._styles.Font(bold=True)

    def text(self, text: str, **style: Any) -> Any:
        cell = self._new_cell(self._sheet, one_line(text))
        if cell.data_type != "s":
            # It would be a formula or an error code. The prefix keeps it text when the cell is edited, too.
            cell.data_type, cell.quotePrefix = "s", True
        for name, value in style.items():
            setattr(cell, name, value)
        return cell

    def fill(self, rows: Iterable[list[Any]]) -> None:
        """`rows` begin at the third, under the title and a gap."""
        title = self.text(self._title, font=self._styles.Font(bold=True, size=13))
        for row in chain([[title], []], rows):
            self._sheet.append(row)
        self._sheet.close()

    def fill_with(self, grid: Grid) -> None:
        body = ([self._cell(cell) for cell in row] for row in grid.rows)
        notes = ([self.text(note)] for note in grid.notes)
        self.fill(chain(self._headings(grid), body, [[]], notes) if grid.rows else notes)

    def _cell(self, cell: Cell) -> Any:
        if cell.value is None:
            return self.text(cell.text) if cell.text else None
        number = self._new_cell(self._sheet, cell.value)
        number.number_format = cell.pattern
        if cell.bold:
            number.font = self._bold
        return number

    def _headings(self, grid: Grid) -> list[list[Any]]:
        """Their rows. Widths and panes are set here too, since they must precede the first row."""
        styles, letter = self._styles, require("openpyxl.utils", "excel").get_column_letter
        groups: list[Any] = []
        for group, span in grid.spans:
            if group:
                self._sheet.merged_cells.add(f"{letter(len(groups) + 1)}3:{letter(len(groups) + span)}3")
            cell = self.text(group, font=self._bold, alignment=styles.Alignment("center")) if group else None
            groups += [cell, *[None] * (span - 1)]
        headings, rule = [], styles.Border(bottom=styles.Side("thin"))
        for column, heading in enumerate(grid.headings, 1):
            side = styles.Alignment("left" if column == 1 else "right")
            headings.append(self.text(heading, font=self._bold, border=rule, alignment=side))
            labels = [cells[0].text for cells in grid.rows] if column == 1 else []
            self._sheet.column_dimensions[letter(column)].width = _room([heading, *labels])
        self._sheet.freeze_panes = "B5" if groups else "B4"
        return [groups, headings] if groups else [headings]


def _room(texts: Sequence[str]) -> int:
    return min(max(10, *map(width, texts)), 60) + 3

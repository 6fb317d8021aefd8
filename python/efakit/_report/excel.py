"""An Excel workbook."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, BinaryIO

from .._optional import require
from .document import File, Page
from .grid import FORMATS, Grid, grid_of, one_line
from .text import width

# A sheet is for looking things up, so only the longest tables are abbreviated.
_ROOM = 5000
_LONGEST_SHEET_NAME = 31


def write(content: Page, path: File | BinaryIO) -> None:
    book = require("openpyxl", "excel").Workbook()
    book.remove(book.active)
    if content.title:
        sheet = _sheet(book, content.title)
        for row, line in enumerate([*content.overview, *content.problems], 3):
            _put_text(sheet, row, 1, line)
    for table in content.tables:
        _fill(_sheet(book, table.title), grid_of(table, _ROOM))
    book.save(path)


def _styles() -> Any:
    return require("openpyxl.styles", "excel")


def _sheet(book: Any, title: str) -> Any:
    sheet = book.create_sheet(title[:_LONGEST_SHEET_NAME])
    _put_text(sheet, 1, 1, title).font = _styles().Font(bold=True, size=13)
    return sheet


def _put_text(sheet: Any, row: int, column: int, text: str) -> Any:
    cell = sheet.cell(row, column, one_line(text))
    if cell.data_type != "s":
        # It would be a formula or an error code. The prefix keeps it text when the cell is edited, too.
        cell.data_type, cell.quotePrefix = "s", True
    return cell


def _fill(sheet: Any, grid: Grid) -> None:
    last = _put_headings(sheet, grid) if grid.rows else 1
    bold = _styles().Font(bold=True)
    for row, cells in enumerate(grid.rows, last + 1):
        for column, cell in enumerate(cells, 1):
            if cell.value is not None:
                placed = sheet.cell(row, column, cell.value)
                placed.number_format = FORMATS[cell.kind][1]
                if cell.bold:
                    placed.font = bold
            elif cell.text:
                _put_text(sheet, row, column, cell.text)
    for row, note in enumerate(grid.notes, last + len(grid.rows) + 2):
        _put_text(sheet, row, 1, note)


def _put_headings(sheet: Any, grid: Grid) -> int:
    """Returns their last row."""
    styles, row = _styles(), 4 if grid.groups else 3
    first = 1
    for group, span in grid.groups:
        if group:
            cell = _put_text(sheet, row - 1, first, group)
            cell.font, cell.alignment = styles.Font(bold=True), styles.Alignment(horizontal="center")
            sheet.merge_cells(
                start_row=row - 1, start_column=first, end_row=row - 1, end_column=first + span - 1
            )
        first += span
    for column, heading in enumerate(grid.headings, 1):
        cell = _put_text(sheet, row, column, heading)
        cell.font, cell.border = styles.Font(bold=True), styles.Border(bottom=styles.Side("thin"))
        cell.alignment = styles.Alignment(horizontal="left" if column == 1 else "right")
        labels = [cells[0].text for cells in grid.rows] if column == 1 else []
        sheet.column_dimensions[cell.column_letter].width = _room([heading, *labels])
    sheet.freeze_panes = f"B{row + 1}"
    return row


def _room(texts: Sequence[str]) -> int:
    return min(max(10, *map(width, texts)), 60) + 3

"""Plain text for a terminal, in which Chinese characters take two columns."""

from __future__ import annotations

from collections.abc import Sequence

from .grid import MOST_COLUMNS, Cell, Grid, grid_of, one_line
from .layout import LONGEST_HEADING, panels, width, wrapped
from .page import Page

_LINE = 100
_LONGEST_LABEL = 50
_GAP = "  "


def page(content: Page) -> str:
    blocks = []
    if content.title:
        overview = [line for sentence in content.overview for line in wrapped(sentence, _LINE)]
        blocks.append([content.title, "=" * width(content.title), *overview])
    if content.problems:
        items = [wrapped(problem, _LINE - 2) for problem in content.problems]
        lines = [("  " if k else "! ") + line for item in items for k, line in enumerate(item)]
        blocks.append([content.words("problems"), *lines])
    blocks += [_table(grid_of(table)) for table in content.tables]
    return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)


def _table(grid: Grid) -> list[str]:
    notes = [line for note in grid.notes for line in wrapped(note, _LINE)]
    if not grid.rows:
        return [grid.title, *notes]
    parts = [grid]
    # Beside the numbers are the labels and the marks of Heywood cases.
    if len(grid.headings) > MOST_COLUMNS + 2:
        widths = [len(_GAP) + room for room in _widths(_rows(grid))]
        parts = [part for part, _ in panels(grid, widths, _LINE)]
    return [grid.title, *(line for part in parts for line in _panel(part)), *notes]


def _panel(grid: Grid) -> list[str]:
    rows = _rows(grid)
    widths, n_headings = _widths(rows), len(_stacked(grid.headings))
    groups = _group_headings(grid, widths)
    lines = [_aligned(row, widths) for row in rows]
    rule = "-" * width(lines[0])
    return [rule, *groups, *lines[:n_headings], rule, *lines[n_headings:], rule]


def _rows(grid: Grid) -> list[list[str]]:
    lines = _stacked(grid.headings)
    for i, row in enumerate(grid.rows):
        lines += [[""] * len(row)] * (i == grid.gap) + _lines_of(row)
    return lines


def _widths(rows: list[list[str]]) -> list[int]:
    return [max(map(width, column)) for column in zip(*rows, strict=True)]


def _stacked(headings: Sequence[str]) -> list[list[str]]:
    """The lines of a row of headings. Long ones wrap, and all end on the last line."""
    stacks = [wrapped(heading, LONGEST_HEADING) for heading in headings]
    height = max(map(len, stacks), default=0)
    return [list(line) for line in zip(*([""] * (height - len(s)) + s for s in stacks), strict=True)]


def _lines_of(row: list[Cell]) -> list[list[str]]:
    """A long label, such as the wording of a question, runs on below its numbers."""
    label, *cells = (one_line(cell.text) for cell in row)
    if width(label) <= _LONGEST_LABEL:
        return [[label, *cells]]
    first, *rest = wrapped(label, _LONGEST_LABEL)
    return [[first, *cells], *([_GAP + line, *[""] * len(cells)] for line in rest)]


def _group_headings(grid: Grid, widths: list[int]) -> list[str]:
    """Widens the first column of a group that is narrower than its heading."""
    lines, first = _stacked([group for group, _ in grid.spans]), 0
    for k, (_, span) in enumerate(grid.spans):
        own = sum(widths[first : first + span]) + len(_GAP) * (span - 1)
        room = max(own, *(width(line[k]) for line in lines))
        widths[first] += room - own
        for line in lines:
            spare = room - width(line[k])
            line[k] = " " * (spare // 2) + line[k] + " " * (spare - spare // 2)
        first += span
    return [_GAP.join(line) for line in lines]


def _aligned(row: list[str], widths: list[int]) -> str:
    pads = [" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)]
    return _GAP.join([row[0] + pads[0], *(pad + cell for pad, cell in zip(pads[1:], row[1:], strict=True))])

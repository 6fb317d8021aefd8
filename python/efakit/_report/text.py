"""Plain text for a terminal, in which Chinese characters take two columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from unicodedata import category, east_asian_width

from .grid import Cell, Grid, grid_of, one_line
from .page import Page

_LINE = 100
_LONGEST_LABEL = 50
_GAP = "  "
# A line may break after a space, or after a Chinese character that no punctuation follows.
_PIECE = re.compile(r"[\u3400-\u9fff][，。；：、）]*|[^ \u3400-\u9fff]+ *| +")


def page(content: Page) -> str:
    blocks = []
    if content.title:
        overview = [line for sentence in content.overview for line in _wrapped(sentence)]
        blocks.append([content.title, "=" * width(content.title), *overview])
    if content.problems:
        items = [line for problem in content.problems for line in _wrapped(problem, "! ")]
        blocks.append([content.words("problems"), *items])
    blocks += [_table(grid_of(table)) for table in content.tables]
    return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Me", "Cf"))


def _table(grid: Grid) -> list[str]:
    notes = [line for note in grid.notes for line in _wrapped(note)]
    if not grid.rows:
        return [grid.title, *notes]
    rows = [grid.headings, *(line for row in grid.rows for line in _lines_of(row))]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    groups = [_GAP.join(_group_headings(grid, widths))] if grid.groups else []
    heading, *body = (_aligned(row, widths) for row in rows)
    rule = "-" * width(heading)
    return [grid.title, rule, *groups, heading, rule, *body, rule, *notes]


def _lines_of(row: list[Cell]) -> list[list[str]]:
    """A long label, such as the wording of a question, runs on below its numbers."""
    label, *cells = (one_line(cell.text) for cell in row)
    if width(label) <= _LONGEST_LABEL:
        return [[label, *cells]]
    first, *rest = (line.rstrip() for line in _wrapped(label, limit=_LONGEST_LABEL))
    return [[first, *cells], *([_GAP + line, *[""] * len(cells)] for line in rest)]


def _group_headings(grid: Grid, widths: list[int]) -> Iterator[str]:
    """Widens the first column of a group that is narrower than its heading."""
    first = 0
    for heading, span in grid.groups:
        spare = sum(widths[first : first + span]) + len(_GAP) * (span - 1) - width(heading)
        widths[first] += max(-spare, 0)
        yield " " * (spare // 2) + heading + " " * (spare - spare // 2)
        first += span


def _aligned(row: list[str], widths: list[int]) -> str:
    pads = [" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)]
    return _GAP.join([row[0] + pads[0], *(pad + cell for pad, cell in zip(pads[1:], row[1:], strict=True))])


def _wrapped(sentence: str, bullet: str = "", limit: int = _LINE) -> list[str]:
    lines, used = [bullet], len(bullet)
    for piece in _PIECE.findall(one_line(sentence)):
        size = width(piece)
        if used + size > limit and used > len(bullet):
            lines.append(" " * len(bullet))
            used = len(bullet)
        lines[-1] += piece
        used += size
    return lines

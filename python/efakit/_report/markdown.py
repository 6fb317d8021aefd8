"""Markdown, with GitHub's pipe tables."""

from __future__ import annotations

import re

from .grid import Cell, Grid, grid_of, one_line
from .layout import width
from .page import Page

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Markup, mathematics, and what would turn into a link.
_ACTIVE = re.compile(r"[<>&\\`*_\[\]|~$^@]|:(?=//)|(?<=www)\.")


def page(content: Page) -> str:
    blocks = [f"# {content.title}", *map(_inert, content.overview)] if content.title else []
    if content.problems:
        blocks += [f"## {content.words('problems')}", "\n".join(f"- {_inert(p)}" for p in content.problems)]
    for grid in map(grid_of, content.tables):
        blocks += [
            f"## {_inert(grid.title)}",
            *([_table(grid)] if grid.rows else []),
            *map(_inert, grid.notes),
        ]
    return "\n\n".join(blocks) + "\n"


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), one_line(text))


def _cell(cell: Cell) -> str:
    return f"**{cell.text}**" if cell.bold else _inert(cell.text)


def _table(grid: Grid) -> str:
    headings = [
        f"{g}: {heading}" if g else heading for g, heading in zip(grid.groups, grid.headings, strict=True)
    ]
    rows = [list(map(_inert, headings)), *(list(map(_cell, row)) for row in grid.rows)]
    widths = [max(4, *map(width, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, [":" + "-" * (widths[0] - 1), *("-" * (room - 1) + ":" for room in widths[1:])])
    padded = ([c + " " * (room - width(c)) for c, room in zip(row, widths, strict=True)] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)

"""LaTeX, with booktabs' rules. A long table runs over pages, and a wide one is set in panels."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from . import latex_fonts
from .grid import Cell, Grid, grid_of, one_line
from .layout import LONGEST_HEADING, WIDE, panels, points, wrapped
from .page import Page

_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        # At the start of a row or an item, these would be read as the arguments of what comes before.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable}
%s\raggedright
\setlength{\parskip}{0.5ex}
\setlength{\tabcolsep}{4pt}
\setlength{\LTleft}{0pt}
\setlength{\LTpre}{0pt}
\setlength{\LTpost}{0.5ex}
\begin{document}
"""
# Widths are in points. The line of this preamble on letter paper; and that of the article class, which a
# table for another document must fit, with LaTeX's own space between columns.
_OWN_LINE, _OWN_GAP = 500, 8
_USUAL_LINE, _USUAL_GAP = 345, 12
# What "[U+1F642]" adds to a letter.
_CODE = 42
_LINES_ON_A_PAGE = 35


def page(content: Page, standalone: bool) -> str:
    line, gap = (_OWN_LINE, _OWN_GAP) if standalone else (_USUAL_LINE, _USUAL_GAP)
    blocks = []
    if content.title:
        blocks += [rf"\section*{{{_inert(content.title)}}}", *(_wrappable(x, line) for x in content.overview)]
    if content.problems:
        items = "".join(f"\\item {_wrappable(problem, line)}\n" for problem in content.problems)
        blocks.append(
            f"\\subsection*{{{content.words('problems')}}}\n\\begin{{itemize}}\n{items}\\end{{itemize}}"
        )
    for grid in map(grid_of, content.tables):
        if content.title or not grid.rows:
            blocks.append(rf"\subsection*{{{_inert(grid.title)}}}")
        if grid.rows:
            blocks.append(_table(grid, line, gap, captioned=not content.title))
        blocks += [rf"{{\small {_wrappable(note, line)}\par}}" for note in grid.notes]
    body = "\n\n".join(blocks) + "\n"
    if not standalone:
        return body
    return _PREAMBLE % "".join(f"{x}\n" for x in latex_fonts.preamble(body)) + body + "\\end{document}\n"


def _inert(text: str) -> str:
    # pdfTeX knows an accented letter only as one character.
    return re.sub(r"([-,])(?=\1)", r"\1{}", normalize("NFC", one_line(text)).translate(_ESCAPES))


def _points(text: str) -> float:
    return points(text) + (0 if text.isascii() else _CODE * len(latex_fonts.RARE.findall(text)))


def _wrappable(text: str, room: float) -> str:
    """A word that may be wider than `room`, such as a long identifier, can break after every few letters."""
    words = normalize("NFC", text).split(" ")
    pieces = (re.findall(".{1,6}", word, re.DOTALL) if _points(word) > room else [word] for word in words)
    return " ".join(r"\allowbreak{}".join(map(_inert, word)) for word in pieces)


def _cell(cell: Cell) -> str:
    if cell.value is None:
        return _inert(cell.text)
    number = cell.text.replace("-", "$-$").replace("< ", "$<$ ")
    return rf"\textbf{{{number}}}" if cell.bold else number


class _Panel(NamedTuple):
    """The labels, with as many columns as fit beside them."""

    alignment: str
    head: list[str]
    body: list[str]
    # A row of each column's widest cell.
    widest: str
    n_lines: int

    def tabular(self) -> str:
        begin = rf"{{\small\begin{{tabular}}{{{self.alignment}}}"
        return "\n".join([begin, *self.head, *self.body, r"\bottomrule", r"\end{tabular}}"])

    def longtable(self, caption: str) -> str:
        # Without the killed row, the headings would stand over their columns only after a second run.
        begin = [rf"{{\small\begin{{longtable}}{{{self.alignment}}}", self.widest + r" \kill"]
        first = [caption + r" \\", *self.head, r"\endfirsthead"] if caption else []
        end = [r"\bottomrule", r"\end{longtable}}"]
        return "\n".join([*begin, *first, *self.head, r"\endhead", *self.body, *end])


def _table(grid: Grid, line: float, gap: float, captioned: bool) -> str:
    parts = list(_panels(grid, line, gap))
    caption = rf"\caption{{{_inert(grid.title)}}}" if captioned else ""
    if sum(panel.n_lines for panel in parts) > _LINES_ON_A_PAGE:
        return "\n\n".join(panel.longtable("" if k else caption) for k, panel in enumerate(parts))
    tabulars = "\n\n\\medskip\n".join(panel.tabular() for panel in parts)
    return (
        f"\\begin{{table}}[ht]\n\\centering\n{caption}\n{tabulars}\n\\end{{table}}" if caption else tabulars
    )


def _panels(grid: Grid, line: float, gap: float) -> Iterator[_Panel]:
    # Columns share the width of a heading over them.
    widths = [
        gap
        + max(_points(cell.text), _heading_points(heading), _heading_points(group) / grid.groups.count(group))
        for cell, heading, group in zip(_widest(grid), grid.headings, grid.groups, strict=True)
    ]
    for part, (room, *own) in panels(grid, widths, line):
        wrap = room - gap if room < widths[0] else None
        alignment = (rf"p{{{wrap / line:.3f}\linewidth}}" if wrap else "l") + "r" * len(own)
        headings = [_label(part.headings[0], wrap), *(_heading(text, "r") for text in part.headings[1:])]
        head = [r"\toprule", *_group_headings(part.spans), " & ".join(headings) + r" \\", r"\midrule"]
        body = [
            text
            for i, (label, *cells) in enumerate(part.rows)
            for text in [r"\addlinespace"] * (i == part.gap) + _row(label.text, cells, wrap)
        ]
        label, *sizes = map(_cell, _widest(part))
        n_lines = sum(1 + int(_points(row[0].text) / (wrap or line)) for row in part.rows)
        yield _Panel(alignment, head, body, " & ".join(["" if wrap else label, *sizes]), len(head) + n_lines)


def _widest(grid: Grid) -> list[Cell]:
    return [max(cells, key=lambda c: (_points(c.text), c.bold)) for cells in zip(*grid.rows, strict=True)]


def _heading_points(text: str) -> float:
    return max(map(_points, wrapped(text, LONGEST_HEADING)))


def _heading(text: str, side: str) -> str:
    lines = list(map(_inert, wrapped(text, LONGEST_HEADING)))
    return lines[0] if len(lines) == 1 else rf"\shortstack[{side}]{{" + r"\\".join(lines) + "}"


def _label(text: str, wrap: float | None) -> str:
    return _inert(text) if wrap is None else rf"\raggedright {_wrappable(text, wrap)}"


def _row(label: str, cells: list[Cell], wrap: float | None) -> list[str]:
    """A page cannot break within a row, so a label that could fill one runs on in rows of its own."""
    parts = textwrap.wrap(label, int(_LINES_ON_A_PAGE * wrap / WIDE / 2)) if wrap else []
    first, *rest = parts if len(parts) > 1 else [label]
    lines = [
        " & ".join([_label(first, wrap), *map(_cell, cells)]),
        *(_label(part, wrap) + " &" for part in rest),
    ]
    return [text + r" \\" for text in lines]


def _group_headings(spans: list[tuple[str, int]]) -> list[str]:
    cells, rules, first = [], "", 1
    for group, span in spans:
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_heading(group, 'c')}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + span - 1}}}" if group else ""
        first += span
    return [" & ".join(cells) + r" \\", rules] if spans else []

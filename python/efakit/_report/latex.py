"""LaTeX, with booktabs' rules. A long table runs over pages, and a wide one is set in panels."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from . import latex_fonts
from .grid import Cell, Grid, grid_of, one_line
from .page import Page
from .text import width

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
# In Computer Modern at 9 points: an r, a bold digit, a W, and what "[U+1F642]" adds to a letter.
_NARROW, _USUAL, _WIDE, _CODE = 3.7, 5.4, 9.5, 42
# The share of the line that labels keep, however many columns there are.
_LABEL_SHARE = 0.3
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
    """A generous guess at the width: a label that wraps needlessly does no harm."""
    narrow = sum(char in " .,:;()fijlrt" for char in text)
    wide = sum(char.isupper() or char in "mwжмфшщыю%@+-<=>—…" for char in text)
    rare = 0 if text.isascii() else len(latex_fonts.RARE.findall(text))
    return _USUAL * (width(text) - narrow - wide) + _NARROW * narrow + _WIDE * wide + _CODE * rare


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
    panels = list(_panels(grid, line, gap))
    caption = rf"\caption{{{_inert(grid.title)}}}" if captioned else ""
    if sum(panel.n_lines for panel in panels) > _LINES_ON_A_PAGE:
        return "\n\n".join(panel.longtable("" if k else caption) for k, panel in enumerate(panels))
    tabulars = "\n\n\\medskip\n".join(panel.tabular() for panel in panels)
    return (
        f"\\begin{{table}}[ht]\n\\centering\n{caption}\n{tabulars}\n\\end{{table}}" if caption else tabulars
    )


def _panels(grid: Grid, line: float, gap: float) -> Iterator[_Panel]:
    groups = [group for group, span in grid.groups for _ in range(span)] or [""] * len(grid.headings)
    widest = [max(cells, key=lambda c: (_points(c.text), c.bold)) for cells in zip(*grid.rows, strict=True)]
    # Columns share the width of a heading over them.
    widths = [
        gap + max(_points(cell.text), _points(heading), _points(group) / groups.count(group))
        for cell, heading, group in zip(widest, grid.headings, groups, strict=True)
    ]
    for columns in _runs(groups, widths, line - min(widths[0], _LABEL_SHARE * line)):
        room = line - sum(widths[j] for j in columns)
        wrap = max(room, _LABEL_SHARE * line) - gap if widths[0] > room else None
        alignment = (rf"p{{{wrap / line:.3f}\linewidth}}" if wrap else "l") + "r" * len(columns)
        headings = [_label(grid.headings[0], wrap), *(_inert(grid.headings[j]) for j in columns)]
        spans = _group_headings([groups[j] for j in [0, *columns]])
        head = [r"\toprule", *spans, " & ".join(headings) + r" \\", r"\midrule"]
        body = [text for row in grid.rows for text in _row(row[0].text, [row[j] for j in columns], wrap)]
        sizes = " & ".join(["" if wrap else _cell(widest[0]), *(_cell(widest[j]) for j in columns)])
        n_lines = sum(1 + int(_points(row[0].text) / (wrap or line)) for row in grid.rows)
        yield _Panel(alignment, head, body, sizes, len(head) + n_lines)


def _runs(groups: list[str], widths: list[float], room: float) -> list[list[int]]:
    """The columns after the labels, in runs that fit `room`. A group stays together if it can."""
    runs: list[list[int]] = [[]]
    for group, members in groupby(range(1, len(widths)), groups.__getitem__):
        columns = list(members)
        stays_together = group and sum(widths[j] for j in columns) <= room
        for added in [columns] if stays_together else [[j] for j in columns]:
            if runs[-1] and sum(widths[j] for j in runs[-1] + added) > room:
                runs.append([])
            runs[-1] += added
    return runs


def _label(text: str, wrap: float | None) -> str:
    return _inert(text) if wrap is None else rf"\raggedright {_wrappable(text, wrap)}"


def _row(label: str, cells: list[Cell], wrap: float | None) -> list[str]:
    """A page cannot break within a row, so a label that could fill one runs on in rows of its own."""
    parts = textwrap.wrap(label, int(_LINES_ON_A_PAGE * wrap / _WIDE / 2)) if wrap else []
    first, *rest = parts if len(parts) > 1 else [label]
    lines = [
        " & ".join([_label(first, wrap), *map(_cell, cells)]),
        *(_label(part, wrap) + " &" for part in rest),
    ]
    return [text + r" \\" for text in lines]


def _group_headings(groups: list[str]) -> list[str]:
    cells, rules, first = [], "", 1
    for group, members in groupby(groups):
        span = len(list(members))
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_inert(group)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + span - 1}}}" if group else ""
        first += span
    return [" & ".join(cells) + r" \\", rules] if any(groups) else []

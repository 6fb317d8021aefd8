"""LaTeX, with booktabs' rules. Only a long table may run over pages."""

from __future__ import annotations

import re

from .document import Page
from .grid import Cell, Grid, grid_of, one_line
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
%s\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\setlength{\tabcolsep}{4pt}
\setlength{\LTleft}{0pt}
\setlength{\LTpre}{0pt}
\setlength{\LTpost}{0.5ex}
\begin{document}
"""
_LONGEST_LABEL = 30
_ROWS_ON_A_PAGE = 35


def page(content: Page, standalone: bool) -> str:
    blocks = [rf"\section*{{{content.title}}}", *map(_inert, content.overview)] if content.title else []
    if content.problems:
        items = "".join(f"\\item {_inert(problem)}\n" for problem in content.problems)
        blocks.append(
            f"\\subsection*{{{content.words('problems')}}}\n\\begin{{itemize}}\n{items}\\end{{itemize}}"
        )
    for grid in map(grid_of, content.tables):
        notes = [rf"{{\small {_inert(note)}\par}}" for note in grid.notes]
        if content.title or not grid.rows:
            blocks.append(rf"\subsection*{{{_inert(grid.title)}}}")
        blocks += [_table(grid, captioned=not content.title), *notes] if grid.rows else notes
    body = "\n\n".join(blocks) + "\n"
    return _PREAMBLE % _fonts(body) + body + "\\end{document}\n" if standalone else body


def _fonts(body: str) -> str:
    if width(body) > len(body):
        return "\\usepackage{ctex} % Compile with xelatex.\n"
    return "\\usepackage{fontspec} % Compile with xelatex.\n" if re.search(r"[^\x00-\xff]", body) else ""


def _inert(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_ESCAPES))


def _cell(cell: Cell) -> str:
    if cell.value is None:
        return _inert(cell.text)
    number = cell.text.replace("-", "$-$").replace("< ", "$<$ ")
    return rf"\textbf{{{number}}}" if cell.bold else number


def _table(grid: Grid, captioned: bool) -> str:
    is_long = max(width(row[0].text) for row in grid.rows) > _LONGEST_LABEL
    columns = (r"p{0.35\linewidth}" if is_long else "l") + "r" * (len(grid.headings) - 1)
    head = [r"\toprule", *_group_headings(grid), " & ".join(map(_inert, grid.headings)) + r" \\", r"\midrule"]
    caption = rf"\caption{{{_inert(grid.title)}}}"
    body = [*(" & ".join(map(_cell, row)) + r" \\" for row in grid.rows), r"\bottomrule"]
    if len(grid.rows) > _ROWS_ON_A_PAGE:
        first = [caption + r" \\", *head, r"\endfirsthead"] if captioned else []
        lines = [*first, *head, r"\endhead", *body]
        return "\n".join([rf"{{\small\begin{{longtable}}{{{columns}}}", *lines, r"\end{longtable}}"])
    tabular = "\n".join([rf"{{\small\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}}"])
    return (
        f"\\begin{{table}}[ht]\n\\centering\n{caption}\n{tabular}\n\\end{{table}}" if captioned else tabular
    )


def _group_headings(grid: Grid) -> list[str]:
    cells, rules, first = [], "", 1
    for group, span in grid.groups:
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_inert(group)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + span - 1}}}" if group else ""
        first += span
    return [" & ".join(cells) + r" \\", rules] if cells else []

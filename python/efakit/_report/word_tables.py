"""Three-line tables in Word's own markup. python-docx's cells would take minutes for a large one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from itertools import product

from .grid import Cell, Grid, one_line
from .layout import least_room, panels, points, wrapped

# In points: between two columns, and the thick and the thin rules.
_GAP, _THICK, _THIN = 8, 1.5, 0.75
# A heading may wrap at this many columns of text. A table of fewer rows than this stays on one page.
_NARROWEST_HEADING, _ROWS_ON_A_PAGE = 10, 20
# The styles of a table's text, with their sizes.
TEXT_STYLES = {"Table Text": 10, "Table Text Small": 8}


class Fitted:
    """A table in the first of these that holds it whole: the usual or the small text, on each of the `lines`.

    If none does, it is set in panels. Widths are reckoned at the usual size.
    """

    def __init__(self, grid: Grid, lines: Sequence[float]) -> None:
        self._grid = grid
        columns = zip(*grid.rows, strict=True)
        self._contents = [max(map(points, set(map(_text, cells)))) for cells in columns]
        self._widths = [
            _GAP + max(content, _least(heading), _least(group) / grid.groups.count(group))
            for content, heading, group in zip(self._contents, grid.headings, grid.groups, strict=True)
        ]
        self._widths[0] += _GAP
        for line, (style, size) in product(lines, TEXT_STYLES.items()):
            self.line, self._scale = line, size / max(TEXT_STYLES.values())
            self._style = f'<w:pStyle w:val="{style.replace(" ", "")}"/>'
            room = line / self._scale
            if least_room(self._widths[0], room) + sum(self._widths[1:]) <= room:
                break

    def markup(self) -> Iterator[str]:
        """A table for each panel, with an empty paragraph between them."""
        line, first = self.line / self._scale, 1
        for part, (room, *own) in panels(self._grid, self._widths, line):
            spare = (line - room - sum(own)) / (len(own) + 1)
            widths = [self._scale * (each + spare) for each in (room, *own)]
            contents = [self._scale * each for each in self._contents[first : first + len(own)]]
            if first > 1:
                yield f"<w:p><w:pPr>{self._style}</w:pPr></w:p>"
            yield from _table(part, widths, contents, self._style)
            first += len(own)


def _least(heading: str) -> float:
    return max(map(points, wrapped(heading, _NARROWEST_HEADING)))


def _table(grid: Grid, widths: list[float], contents: Sequence[float], style: str) -> Iterator[str]:
    # Numbers align at the right, and as a block stand under their heading. They have room to their left, so
    # that none breaks if a wider font stands in for Times.
    sides = [""] + [
        f'<w:ind w:left="-{_twips(_GAP)}" w:right="{_twips(max(room - _GAP - 1.2 * content, 0) / 2)}"/>'
        '<w:jc w:val="right"/>'
        for room, content in zip(widths[1:], contents, strict=True)
    ]
    margins = "".join(f'<w:{side} w:w="{_twips(_GAP / 2)}" w:type="dxa"/>' for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{_twips(room)}"/>' for room in widths)
    yield (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(map(_twips, widths))}" w:type="dxa"/><w:jc w:val="center"/>'
        f"<w:tblBorders>{_rule('top', _THICK)}{_rule('bottom', _THICK)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>"
    )
    yield from _head(grid, widths, style + "<w:keepNext/>")
    for i, cells in enumerate(grid.rows):
        # A last row keeps with its notes, and never stands alone.
        keeps = len(grid.rows) < _ROWS_ON_A_PAGE or i < 2 or i >= len(grid.rows) - 2
        layout = style + "<w:keepNext/>" * keeps + f'<w:spacing w:before="{_twips(_GAP)}"/>' * (i == grid.gap)
        parts = zip(cells, widths, sides, strict=True)
        yield _row([_cell(_text(c), room, layout + side, bold=c.bold) for c, room, side in parts])
    yield "</w:tbl>"


def _head(grid: Grid, widths: list[float], layout: str) -> list[str]:
    """The rows that are repeated on each page."""
    low, centre = '<w:vAlign w:val="bottom"/>', '<w:jc w:val="center"/>'
    groups, first = [], 0
    for group, span in grid.spans:
        # The rule under a group is its paragraph's, which leaves a gap before the next.
        under = f"<w:pBdr>{_rule('bottom', _THIN)}</w:pBdr>" * bool(group)
        room = sum(widths[first : first + span])
        groups.append(_cell(group, room, layout + under + centre, f'<w:gridSpan w:val="{span}"/>{low}'))
        first += span
    rule = f"<w:tcBorders>{_rule('bottom', _THIN)}</w:tcBorders>{low}"
    wide = f'<w:ind w:left="-{_twips(_GAP / 2)}" w:right="-{_twips(_GAP / 2)}"/>{centre}'
    headings = [
        _cell(heading, room, layout + wide * (j > 0), rule)
        for j, (heading, room) in enumerate(zip(grid.headings, widths, strict=True))
    ]
    return [_row(cells, "<w:tblHeader/>") for cells in (groups, headings) if cells]


def _text(cell: Cell) -> str:
    return cell.text if cell.value is None else cell.text.replace("-", "−")


def _row(cells: list[str], kind: str = "") -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{kind}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(text: str, room: float, layout: str, frame: str = "", bold: bool = False) -> str:
    weight = "<w:rPr><w:b/></w:rPr>" * bold
    run = f'<w:r>{weight}<w:t xml:space="preserve">{escape(one_line(text))}</w:t></w:r>' if text else ""
    size = f'<w:tcW w:w="{_twips(room)}" w:type="dxa"/>'
    return f"<w:tc><w:tcPr>{size}{frame}</w:tcPr><w:p><w:pPr>{layout}</w:pPr>{run}</w:p></w:tc>"


def _rule(side: str, thickness: float) -> str:
    return f'<w:{side} w:val="single" w:sz="{round(8 * thickness)}" w:space="0" w:color="auto"/>'


def _twips(length: float) -> int:
    return int(20 * length)

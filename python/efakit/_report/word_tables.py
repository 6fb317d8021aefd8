"""Three-line tables in Word's own markup. python-docx's cells would take minutes for a large one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from .grid import Cell, Grid, one_line
from .layout import panels, points, wrapped

# In points: between two columns, and the thick and the thin rules.
_GAP, _THICK, _THIN = 8, 1.5, 0.75
# A heading may wrap at this many columns of text. A table of fewer rows than this stays on one page.
_NARROWEST_HEADING, _ROWS_ON_A_PAGE = 8, 30
_STYLE = '<w:pStyle w:val="TableText"/>'


def blocks(grid: Grid, line: float) -> Iterator[str]:
    """A table for each panel, with an empty paragraph between them."""
    contents = [max(map(points, {cell.text for cell in cells})) for cells in zip(*grid.rows, strict=True)]
    widths = [
        _GAP + max(content, _least(heading), _least(group) / grid.groups.count(group))
        for content, heading, group in zip(contents, grid.headings, grid.groups, strict=True)
    ]
    first = 1
    for part, (room, *own) in panels(grid, widths, line):
        # Labels get a margin against wrapping before the columns share what is left of the line.
        room += min(line - room - sum(own), _GAP)
        spare = (line - room - sum(own)) / (len(own) + 1)
        if first > 1:
            yield f"<w:p><w:pPr>{_STYLE}</w:pPr></w:p>"
        yield _table(part, [each + spare for each in (room, *own)], contents[first : first + len(own)])
        first += len(own)


def _least(heading: str) -> float:
    """Its width if it wraps between words or Chinese characters."""
    longest = max((len(word) for word in heading.split() if word.isascii()), default=0)
    return max(map(points, wrapped(heading, min(max(longest, _NARROWEST_HEADING), 20))))


def _table(grid: Grid, widths: list[float], contents: Sequence[float]) -> str:
    # Numbers align at the right, and as a block stand under the middle of their heading.
    sides = ['<w:jc w:val="left"/>'] + [
        f'<w:ind w:right="{_twips(max(room - _GAP - content, 0) / 2)}"/><w:jc w:val="right"/>'
        for room, content in zip(widths[1:], contents, strict=True)
    ]
    rows = _head(grid, widths)
    for i, cells in enumerate(grid.rows):
        # A last row keeps with its notes, and never stands alone.
        keeps = len(grid.rows) < _ROWS_ON_A_PAGE or i < 2 or i >= len(grid.rows) - 2
        keep = "<w:keepNext/>" * keeps
        parts = zip(cells, widths, sides, strict=True)
        rows.append(_row([_cell(_text(c), room, keep + side, bold=c.bold) for c, room, side in parts]))
    margins = "".join(f'<w:{side} w:w="{_twips(_GAP / 2)}" w:type="dxa"/>' for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{_twips(room)}"/>' for room in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(map(_twips, widths))}" w:type="dxa"/><w:jc w:val="center"/>'
        f"<w:tblBorders>{_rule('top', _THICK)}{_rule('bottom', _THICK)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _head(grid: Grid, widths: list[float]) -> list[str]:
    """The rows that are repeated on each page."""
    rule = f'<w:tcBorders>{_rule("bottom", _THIN)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    left, centre = (f'<w:keepNext/><w:jc w:val="{side}"/>' for side in ("left", "center"))
    groups, first = [], 0
    for group, span in grid.spans:
        # The rule under a group is its paragraph's, which leaves a gap before the next.
        under = f"<w:pBdr>{_rule('bottom', _THIN / 1.5)}</w:pBdr>" * bool(group)
        frame = f'<w:gridSpan w:val="{span}"/><w:vAlign w:val="bottom"/>'
        groups.append(
            _cell(group, sum(widths[first : first + span]), centre.replace("/>", "/>" + under, 1), frame)
        )
        first += span
    headings = [
        _cell(heading, room, centre if j else left, rule)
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
    return f"<w:tc><w:tcPr>{size}{frame}</w:tcPr><w:p><w:pPr>{_STYLE}{layout}</w:pPr>{run}</w:p></w:tc>"


def _rule(side: str, thickness: float) -> str:
    return f'<w:{side} w:val="single" w:sz="{round(8 * thickness)}" w:space="0" w:color="auto"/>'


def _twips(length: float) -> int:
    return int(20 * length)

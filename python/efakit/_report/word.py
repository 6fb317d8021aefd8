"""A Word document: its page, its styles and its paragraphs."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone
from io import BytesIO, TextIOWrapper
from itertools import count
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from .._findings import InputError
from .._optional import require
from .canvas import png, png_of
from .grid import grid_of, one_line
from .page import File, Page
from .word_tables import TEXT_STYLES, Fitted

# Lengths are in points. The page is A4.
_PAGE, _MARGIN = (595.3, 841.9), 62
# Of an upright page, and of one on its side.
_LINES = tuple(side - 2 * _MARGIN for side in _PAGE)
_TALLEST_FIGURE = 660
# Pages are cheap, so Word shows tables whole up to this size: a ranking of cities, or 50 correlations.
_ROWS, _COLUMNS = 500, 50
# It holds the place of a table until the file is written.
_PLACE = "<w:tbl/>"
_LATIN, _SONG, _HEI = "Times New Roman", "SimSun", "SimHei"
# By name: the size, the Chinese font, whether it is bold, and the space before and after.
_STYLES = {
    "Normal": (11, _SONG, False, 0, 4),
    "Heading 1": (16, _HEI, True, 0, 8),
    "Heading 2": (12, _HEI, True, 12, 4),
    "List Bullet": (11, _SONG, False, 0, 4),
    "Caption": (10.5, _HEI, True, 16, 4),
    **{name: (size, _SONG, False, 1.5, 1.5) for name, size in TEXT_STYLES.items()},
    "Table Note": (9, _SONG, False, 3, 0),
}


def write(content: Page, path: File | BinaryIO, figures: Iterable[Any]) -> None:
    images = [png(_figure_of(each)) for each in (figures if isinstance(figures, Iterable) else [figures])]
    document, say = _Document(content.words.language, content.title), content.words
    if content.title:
        document.paragraph(content.title, "Heading 1")
        for line in content.overview:
            document.paragraph(line, "Normal")
    if content.problems:
        document.paragraph(say("problems"), "Heading 2")
        for problem in content.problems:
            document.paragraph(problem, "List Bullet")
    numbers = count(1)
    for table in content.tables:
        grid = grid_of(table, _ROWS, _COLUMNS)
        if grid.rows:
            fitted = Fitted(grid, _LINES)
            document.turn_for(fitted.line)
            document.caption(say("table"), next(numbers), grid.title)
            document.table(fitted.markup())
        else:
            document.paragraph(grid.title, "Caption")
        for note in grid.notes:
            document.paragraph(note, "Table Note")
        if image := png_of((content.plots or {}).get(table.title)):
            document.picture(image)
    for image in images:
        document.picture(image)
    document.save(path)


def _figure_of(source: Any) -> Any:
    figure = getattr(source, "figure", source)
    if not hasattr(figure, "savefig"):
        message = f"figures must be matplotlib Axes or figures, not {type(source).__name__}."
        raise InputError(message, kind="option")
    return figure


class _Document:
    def __init__(self, language: str, title: str) -> None:
        self.file = require("docx", "word").Document()
        self._xml, self._points = require("docx.oxml", "word"), require("docx.shared", "word").Pt
        self._is_chinese = language == "zh"
        self._tables: list[Iterable[str]] = []
        about = self.file.core_properties
        about.title, about.author, about.comments = title, "", ""
        about.created = about.modified = datetime.now(timezone.utc)
        section = self.file.sections[0]
        section.page_width, section.page_height = map(self._points, _PAGE)
        for side in ("left", "right", "top", "bottom"):
            setattr(section, f"{side}_margin", self._points(_MARGIN))
        for name, look in _STYLES.items():
            self._style(name, *look)
        self.file.styles["Caption"].paragraph_format.keep_with_next = True
        # Chinese journals centre a table's title.
        self.file.styles["Caption"].paragraph_format.alignment = int(self._is_chinese)

    def turn_for(self, line: float) -> None:
        """Go on upright, or with the page on its side."""
        is_sideways = line != _LINES[0]
        if is_sideways != bool(self.file.sections[-1].orientation):
            section = self.file.add_section() if self.file.paragraphs else self.file.sections[0]
            section.orientation = int(is_sideways)
            section.page_width, section.page_height = section.page_height, section.page_width

    def paragraph(self, text: str, style: str) -> Any:
        paragraph = self.file.add_paragraph(one_line(text), style)
        for run in paragraph.runs if self._is_chinese else ():
            # Quotation marks then take the Chinese font.
            run.element.get_or_add_rPr().get_or_add_rFonts().set(self._xml.ns.qn("w:hint"), "eastAsia")
        return paragraph

    def caption(self, label: str, number: int, title: str) -> None:
        """The number is a field, so that Word renumbers a table that is pasted into a paper."""
        paragraph = self.paragraph(f"{label} ", "Caption")
        field = (
            f'<w:fldSimple w:instr=" SEQ {label} \\* ARABIC "><w:r><w:t>{number}</w:t></w:r></w:fldSimple>'
        )
        paragraph._element.append(self._parsed(field))
        paragraph.add_run(f"  {title}")

    def table(self, markup: Iterable[str]) -> None:
        self.file.element.body.sectPr.addprevious(self._parsed(_PLACE))
        self._tables.append(markup)

    def save(self, path: File | BinaryIO) -> None:
        """The tables' rows go straight into the file. As a tree they would take kilobytes for each cell."""
        self.file.save(draft := BytesIO())
        with ZipFile(draft) as parts, ZipFile(path, "w", ZIP_DEFLATED) as final:
            for name in parts.namelist():
                if name != self.file.part.partname.membername:
                    final.writestr(name, parts.read(name))
                    continue
                with TextIOWrapper(final.open(name, "w"), "utf-8", newline="") as body:
                    between = parts.read(name).decode().split(_PLACE)
                    for text, table in zip(between, [*self._tables, ()], strict=True):
                        body.write(text)
                        body.writelines(table)

    def picture(self, image: bytes) -> None:
        self.turn_for(_LINES[0])
        shape = self.file.add_picture(BytesIO(image))
        scale = min(1, _LINES[0] / shape.width.pt, _TALLEST_FIGURE / shape.height.pt)
        shape.width, shape.height = round(scale * shape.width), round(scale * shape.height)
        layout = self.file.paragraphs[-1].paragraph_format
        layout.alignment, layout.space_before = 1, self._points(12)

    def _parsed(self, markup: str) -> Any:
        return self._xml.parse_xml(f"<w:body {self._xml.ns.nsdecls('w')}>{markup}</w:body>")[0]

    def _style(self, name: str, size: float, chinese: str, bold: bool, before: float, after: float) -> None:
        styles, named = self.file.styles, self._xml.ns.qn
        style = styles[name] if name in styles else styles.add_style(name, styles["Normal"].type)
        # The template's theme has fonts and colours of its own.
        style.element.get_or_add_rPr().clear()
        style.font.name, style.font.size, style.font.bold = _LATIN, self._points(size), bold
        style.element.rPr.rFonts.set(named("w:eastAsia"), chinese)
        style.element.rPr.append(self._parsed('<w:lang w:val="en-GB" w:eastAsia="zh-CN"/>'))
        layout = style.paragraph_format
        layout.space_before, layout.space_after = self._points(before), self._points(after)
        layout.line_spacing = 1

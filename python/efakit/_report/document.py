"""What a summary, a report and a single table share: the ways to show and to export them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from . import text
from .page import File, Page


class Exportable:
    def to_text(self, path: File | None = None) -> str:
        """What `print` shows. Like the other formats, it is also written to `path` if that is given."""
        return _saved(text.page(self._page()), path)

    def to_html(self, path: File | None = None) -> str:
        """One page that needs no other file. It has the plots if matplotlib is installed."""
        from . import html

        return _saved(html.page(self._page()), path)

    def to_markdown(self, path: File | None = None) -> str:
        """Markdown with pipe tables."""
        from . import markdown

        return _saved(markdown.page(self._page()), path)

    def to_latex(self, path: File | None = None, *, standalone: bool | None = None) -> str:
        """LaTeX with booktabs and longtable. By default a whole document, except for a single table."""
        from . import latex

        page = self._page()
        return _saved(latex.page(page, bool(page.title) if standalone is None else standalone), path)

    def to_excel(self, path: File | BinaryIO) -> None:
        """An .xlsx workbook with a sheet for each table, and the numbers unrounded."""
        from . import excel

        excel.write(self._page(), path)

    def to_docx(self, path: File | BinaryIO, *, figures: Iterable[Any] = ()) -> None:
        """A Word document with three-line tables. `figures`, matplotlib Axes or figures, go at its end."""
        from . import word

        word.write(self._page(), path, figures)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from . import html

        return html.fragment(self._page())

    def _page(self) -> Page:
        raise NotImplementedError


class Summary(Exportable, str):
    """A model's main tables. It is the str that it prints, and exports like a report."""

    _content: Page

    @classmethod
    def _of(cls, page: Page) -> Summary:
        summary = cls(text.page(page))
        summary._content = page
        return summary

    def _page(self) -> Page:
        return self._content


def _saved(content: str, path: File | None) -> str:
    if path is not None:
        Path(path).write_text(content, encoding="utf-8")
    return content

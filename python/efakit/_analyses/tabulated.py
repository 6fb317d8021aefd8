"""Results that show themselves as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from .results import reports

if TYPE_CHECKING:
    from .. import Summary, Table


class Tabulated:
    # Which of the layouts in the reports' scale_tables it has.
    _layout: ClassVar[str]

    def summary(
        self, *, language: str = "en", max_rows: int | None = 60, decimals: int | None = None
    ) -> Summary:
        """The tables, as a str that also renders in Jupyter and exports. The options are `analyze`'s."""
        summary: Summary = reports("scale_tables").summary_of(self, language, max_rows, decimals)
        return summary

    def tables(
        self, *, language: str = "en", max_rows: int | None = 60, decimals: int | None = None
    ) -> dict[str, Table]:
        """Every table by key. `to_pandas()` converts one."""
        tables: dict[str, Table] = reports("scale_tables").tables_of(self, language, max_rows, decimals)
        return tables

    @property
    def table(self) -> Table:
        """The first of the tables, in English."""
        return next(iter(self.tables().values()))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

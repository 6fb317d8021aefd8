"""The result of `efakit.analyze`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._analyses.adequacy import Adequacy
from .._analyses.fit_result import Fit
from .._analyses.retention import ParallelAnalysis
from .._analyses.scoring import Composite
from .._findings import Finding
from .._input.names import Names
from .._input.sample import Sample
from .document import Exportable
from .page import Page
from .table import Table


class Report(Exportable):
    """A whole study. Print it, show it in Jupyter, export it, or take one table as `report["loadings"]`.

    Attributes:
        sample: What was analysed.
        adequacy: KMO and Bartlett's test, or None if the correlation matrix has no inverse.
        parallel_analysis: None if it could not run, or was left out for a large sample.
        fit: The model, or None if no factors were found.
        composite: The scores and ranks, in the order of the rows, if they were asked for.
        labels: The rows' names in the ranking and in a biplot, if they have any.
        findings: What is wrong with the sample and the fit, and the fallbacks that were taken.
        problems: Their texts, in the report's language.
    """

    # A report of release 0.1.0 has only the texts.
    findings: tuple[Finding, ...] = ()
    labels: Names | None = None
    # What makes the last table, until it is needed. Its standard errors can take as long as all the rest.
    _journal: Callable[[], Table] | None = None

    def __init__(
        self,
        page: Page,
        tables: dict[str, Table],
        sample: Sample,
        adequacy: Adequacy | None,
        parallel_analysis: ParallelAnalysis | None,
        fit: Fit | None,
        composite: Composite | None,
        findings: tuple[Finding, ...],
        labels: Names | None,
        journal: Callable[[], Table] | None,
    ) -> None:
        self._content = page
        self._tables = tables
        self._journal = journal
        self.sample = sample
        self.adequacy = adequacy
        self.parallel_analysis = parallel_analysis
        self.fit = fit
        self.composite = composite
        self.findings = findings
        self.labels = labels
        self.problems = tuple(page.problems)

    @property
    def n_factors(self) -> int:
        """How many factors were fitted. It can be 0."""
        return 0 if self.fit is None else self.fit.n_factors

    def tables(self) -> dict[str, Table]:
        """The tables, by keys that do not depend on the language."""
        self._complete()
        return dict(self._tables)

    def __getitem__(self, key: str) -> Table:
        if key not in self._tables and key not in self.tables():
            raise KeyError(f"There is no table {key!r}. The report has {', '.join(self._tables)}.")
        return self._tables[key]

    def __contains__(self, key: object) -> bool:
        return key in self._tables or (key == "journal" and self._journal is not None)

    def __getstate__(self) -> dict[str, Any]:
        self._complete()
        return vars(self)

    def _page(self) -> Page:
        self._complete()
        return self._content

    def _complete(self) -> None:
        if (make := self._journal) is not None:
            self._tables = self._tables | {"journal": make()}
            self._content = self._content._replace(tables=list(self._tables.values()))
            self._journal = None

"""What several results have in common."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .. import _core
from .._findings import Finding, all_named, warn, warn_of_texts
from .._input.names import Names
from .._input.rows import Rows
from .._input.sample import Sample
from .._types import Array, Data
from .scoring import Composite, Weights, composite_of

if TYPE_CHECKING:
    from .. import Summary, Table

_Core = TypeVar("_Core", _core.Fit, _core.Pca)
_Model = TypeVar("_Model", bound="Model[Any]")


class Record:
    """A result whose annotated members are those of the core's, except the ones that are `given`."""

    def __init__(self, core: object, **given: Any) -> None:
        for name in type(self).__annotations__:
            setattr(self, name, given[name] if name in given else getattr(core, name))


class Summarized:
    """A result with loadings, which the reports lay out."""

    __slots__ = ()

    def summary(
        self,
        *,
        language: str = "en",
        sort: bool = False,
        blank: float = 0.0,
        max_rows: int | None = 60,
        decimals: int | None = None,
    ) -> Summary:
        """The main tables, as a str that also renders in Jupyter and exports. The options are `analyze`'s."""
        summary: Summary = reports().summary_of(self, language, sort, blank, max_rows, decimals)
        return summary

    def tables(
        self,
        *,
        language: str = "en",
        sort: bool = False,
        blank: float = 0.0,
        max_rows: int | None = 60,
        decimals: int | None = None,
    ) -> dict[str, Table]:
        """Every table by key, such as "loadings" and "variance". `to_pandas()` converts one."""
        tables: dict[str, Table] = reports().tables_of(self, language, sort, blank, max_rows, decimals)
        return tables


class Model(Summarized, Generic[_Core]):
    """A fit or principal components."""

    def __init__(self, core: _Core, sample: Sample) -> None:
        # The sample holds the array that the core views.
        self._core: _Core = core
        self._sample = sample
        if not sample._core.has_correlations and isinstance(core, _core.Fit):
            self._sample = sample._fitted(core.sample)
        self._scorers: dict[str, _core.Scorer] = {}

    @property
    def sample(self) -> Sample:
        """The sample that was analysed."""
        return self._sample

    @property
    def names(self) -> Names:
        """The variables' names, in the order of the rows of the loadings."""
        return self.sample.names

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All that was warned of, about the sample and about this result."""
        return all_named(self._core.findings(), self.names)

    @property
    def proportion(self) -> Array:
        """Each factor's or component's share of the variables' total variance."""
        return _core.shares(self._variance, self.sample._core, self.standardize).proportion

    @property
    def cumulative(self) -> Array:
        """The running sum of `proportion`."""
        return _core.shares(self._variance, self.sample._core, self.standardize).cumulative

    def composite(
        self,
        data: Data = None,
        *,
        weights: Weights = "variance",
        less_is_better: Iterable[str | int] = (),
        method: str = "regression",
    ) -> Composite:
        """One score for each row of `data`, by default the sample's own, and its rank.

        `weights` is "variance" (each factor's share of the retained variance), "first" (the first unrotated
        factor alone) or a number for each factor, in order or by name. `less_is_better` names the indicators
        that count against a row, or gives their positions. `method` is that of a fit's scores.
        Rows that listwise deletion removes, and the sample's rows of weight 0, get no score and no rank.
        """
        return composite_of(self._core, data, self.sample, self.factor_names, weights, less_is_better, method)

    @property
    def factor_names(self) -> Names:
        raise NotImplementedError

    @property
    def standardize(self) -> bool:
        raise NotImplementedError

    @property
    def _variance(self) -> Array:
        raise NotImplementedError

    def __copy__(self: _Model) -> _Model:
        """Unlike a pickle, a copy keeps the rows."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: _Model, memo: dict[int, Any]) -> _Model:
        twin = copy.copy(self)
        twin._sample = copy.deepcopy(self._sample, memo)
        twin._core = self._core.with_sample(twin._sample._core)
        twin._scorers = {}  # They view the original's rows.
        return twin

    def _scorer(self, method: str) -> _core.Scorer:
        _core.check_score_method(method)
        if method not in self._scorers:
            self._scorers[method] = _core.Scorer(self._core, method)
        return self._scorers[method]

    def _score_rows(self, values: Rows, method: str = "regression") -> Array:
        if isinstance(values, _core.SparseView):
            return _core.sparse_scores(self._core, self._scorer(method), values)
        return self._scorer(method).scores(values)

    def _warned(self: _Model) -> _Model:
        if not isinstance(self._core, _core.Fit):
            if found := self._core.own_findings():
                warn(all_named(found, self.names))
        elif notices := _core.notices_of(self._core):
            warn_of_texts(notices.worded(self.names))
        return self


def reports(module: str = "summaries") -> Any:
    """The one call from results up to reports."""
    return import_module(f"efakit._report.{module}")

"""The model behind a plot, and which of its variables there is room for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._analyses.q_mode import QMode
from .._analyses.reliability import SchmidLeiman
from .._analyses.subscales import with_general
from .._findings import InputError
from .._input.checks import whole_number
from .._input.names import Names, positions_of
from .._report.canvas import drawable
from .._report.ordering import by_main_factor, has_general_factor, markers_first
from .._report.report import Report
from .._report.words import Words
from .._types import Array, Flags, Integers

Model: TypeAlias = Fit | Pca | Report | SchmidLeiman | QMode


class Solution(NamedTuple):
    """What the plots draw of any model. In Q mode the rows stand for the variables."""

    names: Sequence[str]
    factor_names: Names
    loadings: Array
    factor_correlations: Array
    # Each factor's share of the variance, where it is known.
    proportion: Array | None = None
    # For each variable, the size of a standardised loading of 1. None if they are standardised.
    units: Array | None = None
    # By position, what follows a variable's name.
    marks: Mapping[int, str] = {}
    # Whether the first factor is a general one.
    has_general: bool = False
    of_rows: bool = False

    @property
    def grouping(self) -> Array:
        """The loadings that sort the variables into groups."""
        return self.loadings[:, int(self.has_general) :]

    def reach(self, size: float) -> Flags:
        """Which loadings have this size, once standardised."""
        return np.abs(self.loadings) >= size * (1 if self.units is None else self.units[:, None])

    def text_of(self, loading: float) -> str:
        return number(loading) if self.units is None else f"{loading:.3g}".replace("-", "−")


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def model_of(source: Model) -> Fit | Pca:
    if isinstance(source, Report):
        if source.fit is None:
            raise InputError(
                "The report found no factors, so only its scree plot can be drawn.", kind="no_factors"
            )
        return source.fit
    if not isinstance(source, Fit | Pca):
        raise InputError(f"This plot needs the result of fit, pca or analyze, not {type(source).__name__}.")
    return source


def solution_of(source: Model) -> Solution:
    if isinstance(source, QMode):
        labels, used = source._rows_used()
        parts = source.loadings[used], source.factor_correlations, source.setup and source.proportion
        return Solution(labels, source.factor_names, *parts, of_rows=True)
    if isinstance(source, SchmidLeiman):
        factors = with_general(source.fit.factor_names)
        marks = {source.names.index(name): " (R)" for name in source.reversed}
        return Solution(
            source.names, factors, source.loadings, np.eye(len(factors)), marks=marks, has_general=True
        )
    model = model_of(source)
    return Solution(
        model.names,
        model.factor_names,
        model.loadings,
        model.factor_correlations if isinstance(model, Fit) else np.eye(model.n_components),
        model.proportion,
        None if model.standardize else model.sample.std,
        dict.fromkeys(np.flatnonzero(model.heywood).tolist(), " (Heywood)") if isinstance(model, Fit) else {},
        has_general_factor(model),
    )


def words_for(source: object, language: str | None) -> Words:
    """A report's plots are in its language."""
    own = source._page().words.language if isinstance(source, Report) else "en"
    model = source.fit if isinstance(source, Report) else source
    is_components = isinstance(model, Pca) or (isinstance(model, Fit) and model.method == "pc")
    return drawable(Words(own if language is None else language, is_components))


def shown_rows(loadings: Array, max_variables: int | None, sort: bool) -> Integers:
    """If there are too many variables, those that load most on each factor."""
    order = by_main_factor(loadings) if sort else np.arange(len(loadings))
    if max_variables is None or len(order) <= whole_number(max_variables, "max_variables"):
        return order
    kept = np.argsort(markers_first(loadings)[order], kind="stable")[:max_variables]
    return order[np.sort(kept)]


def longest_rows(points: Array, max_variables: int | None) -> Integers:
    """The farthest from the origin first."""
    count = None if max_variables is None else whole_number(max_variables, "max_variables")
    return np.argsort(-np.hypot(*points.T), kind="stable")[:count]


def variable_labels(model: Solution, rows: Integers) -> list[str]:
    return [model.names[j] + model.marks.get(j, "") for j in rows.tolist()]


def left_out(model: Solution, rows: Integers, say: Words) -> str:
    total, key = len(model.loadings), "rows_in_plot" if model.of_rows else "variables_left_out"
    return say(key, shown=len(rows), total=total) if len(rows) < total else ""


def two_factors(model: Solution, factors: Sequence[int | str]) -> list[int]:
    """Given by name or by position."""
    names = model.factor_names
    if len(names) < 2:
        raise InputError(
            "This plot needs two factors or more. For one, use efakit.plot.loadings.", kind="option"
        )
    chosen = positions_of(factors, names, "factors")
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise InputError(
            f"factors must be two different factors, such as (0, 1), not {factors!r}.", kind="option"
        )
    return chosen

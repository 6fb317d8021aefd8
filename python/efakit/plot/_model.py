"""The model behind a plot, and which of its variables there is room for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._findings import InputError
from .._input.checks import whole_number
from .._input.names import positions_of
from .._report.canvas import drawable, folded
from .._report.ordering import by_main_factor, markers_first
from .._report.report import Report
from .._report.words import Words
from .._types import Array, Integers

Model: TypeAlias = Fit | Pca | Report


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


def words_for(source: object, language: str | None) -> Words:
    """A report's plots are in its language."""
    own = source._page().words.language if isinstance(source, Report) else "en"
    model = source.fit if isinstance(source, Report) else source
    is_components = isinstance(model, Pca) or (isinstance(model, Fit) and model.method == "pc")
    return drawable(Words(own if language is None else language, is_components))


def shown_rows(model: Fit | Pca, max_variables: int | None, sort: bool) -> Integers:
    """If there are too many variables, those that load most on each factor."""
    order = by_main_factor(model.loadings) if sort else np.arange(len(model.loadings))
    if max_variables is None or len(order) <= whole_number(max_variables, "max_variables"):
        return order
    kept = np.argsort(markers_first(model.loadings)[order], kind="stable")[:max_variables]
    return order[np.sort(kept)]


def longest_rows(points: Array, max_variables: int | None) -> Integers:
    """The farthest from the origin first."""
    count = None if max_variables is None else whole_number(max_variables, "max_variables")
    return np.argsort(-np.hypot(*points.T), kind="stable")[:count]


def variable_labels(model: Fit | Pca, rows: Integers) -> list[str]:
    flags = model.heywood if isinstance(model, Fit) else None
    return [
        folded(model.names[j], 32) + (" (Heywood)" if flags is not None and flags[j] else "") for j in rows
    ]


def left_out(model: Fit | Pca, rows: Integers, say: Words) -> str:
    total = len(model.loadings)
    return say("variables_left_out", shown=len(rows), total=total) if len(rows) < total else ""


def two_factors(model: Fit | Pca, factors: Sequence[int | str]) -> list[int]:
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

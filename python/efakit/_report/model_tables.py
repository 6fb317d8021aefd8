"""The tables of a fit, and those of principal components."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._analyses.alignment import numbered_factors
from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._findings import all_named
from .._types import Array
from .grid import LEAST_MARKING
from .ordering import by_main_factor, has_general_factor, markers_first
from .table import Column, Style, Table
from .variance import fit_variance, is_oblique, is_rotated, pca_variance


def fit_tables(fit: Fit, style: Style, score_method: str = "regression") -> dict[str, Table]:
    """In the order in which SPSS prints them."""
    tables = {"communalities": communalities(fit, style), "variance": fit_variance(fit, style)}
    # Names, flips and a new order apply to the final factors alone.
    extracted = numbered_factors(fit.n_factors)
    tables["unrotated_loadings"] = _by_variable(
        fit, "unrotated", style.words("read unrotated"), fit.unrotated_loadings, style, extracted=extracted
    )
    tables["loadings"] = final_loadings(fit, style)
    if is_oblique(fit):
        tables["structure"] = _loadings(fit, "structure", "read structure", fit.structure, style)
        tables["factor_correlations"] = factor_correlations(fit, style)
    elif is_rotated(fit):
        tables["rotation_matrix"] = _by_factor(fit, "transformation", extracted, fit.rotation_matrix, style)
    tables["fit"] = goodness_of_fit(fit, style)
    tables["score_coefficients"] = _score_coefficients(fit, score_method, style)
    return tables


def pca_tables(pca: Pca, style: Style) -> dict[str, Table]:
    return {
        "variance": pca_variance(pca, style),
        "eigenvectors": _by_variable(
            pca, "eigenvectors", style.words("read eigenvectors"), pca.eigenvectors, style, are_loadings=False
        ),
        "loadings": _loadings(pca, "unrotated", "read unrotated", pca.loadings, style),
        "correlations": _loadings(pca, "correlations", "read correlations", pca.correlations, style),
    }


def final_loadings(fit: Fit, style: Style) -> Table:
    title = "pattern" if is_oblique(fit) else "rotated" if is_rotated(fit) else "unrotated"
    return _loadings(fit, title, "read rotated" if fit.standardize else "read own_units", fit.loadings, style)


def communalities(fit: Fit, style: Style, *, brief: bool = False) -> Table:
    """`brief` leaves out the initial values, which can cost more than the fit."""
    say, kind = style.words, kind_of(fit)
    initial = None if brief else _core.initial_communalities(fit._core)
    columns = [] if initial is None else [Column(say("initial"), initial, kind)]
    columns.append(Column(say("communality" if brief else "extracted"), fit.communalities, kind))
    columns.append(Column(say("uniqueness"), fit.uniquenesses, kind))
    notes = [] if brief else [say("read communalities"), say("no_initial") if initial is None else ""]
    return Table(
        say("communalities"), say("variable"), fit.names, columns, style, notes=notes, heywood=fit.heywood
    )


def factor_correlations(fit: Fit, style: Style) -> Table:
    return _by_factor(fit, "factor_correlations", fit.factor_names, fit.factor_correlations, style)


def goodness_of_fit(fit: Fit, style: Style) -> Table:
    say, found = style.words, fit.statistics
    low, high = found.rmsea_interval or (None, None)
    is_robust = found.inference == "robust"
    classical = (found.classical_chi2, found.classical_p_value) if is_robust else (None, None)
    rows = [
        (say("robust_chi2" if is_robust else "chi2"), found.chi2, "ratio"),
        (say("df"), found.df, "count"),
        (say("p_value"), found.p_value, "p"),
        (say("classical_chi2"), classical[0], "ratio"),
        (say("classical_p"), classical[1], "p"),
        ("RMSEA", found.rmsea, "ratio"),
        (say("rmsea_low"), low, "ratio"),
        (say("rmsea_high"), high, "ratio"),
        *((name.upper(), getattr(found, name), "ratio") for name in ("tli", "cfi", "srmr", "aic", "bic")),
    ]
    notes = ["" if found.chi2 is None else say("read test"), "" if found.srmr is None else say("read srmr")]
    if is_robust and found.chi2 is not None:
        notes.append(say("read robust"))
    if classical[0] is not None:
        notes.append(say("read classical"))
    notes += say.texts(all_named(fit._statistics.notes, fit.names))
    return statistics_table(say("fit"), rows, notes, style)


def statistics_table(
    title: str, rows: Sequence[tuple[str, float | None, str]], notes: Sequence[str], style: Style
) -> Table:
    """Rows of label, value and kind of number. Those without a value are left out."""
    known = [(label, value, kind) for label, value, kind in rows if value is not None]
    column = Column(style.words("value"), [row[1] for row in known], [row[2] for row in known])
    whole = style._replace(max_rows=None)
    return Table(title, style.words("statistic"), [row[0] for row in known], [column], whole, notes=notes)


def loading_units(model: Fit | Pca) -> Array:
    """For each variable, the size of a standardised loading of 1: what `blank` is measured in."""
    return np.ones(model.sample.n_variables) if model.standardize else model.sample.std


def least_grouping(model: Fit | Pca) -> Array:
    """Beside a general factor, a variable with smaller loadings is in no group."""
    return LEAST_MARKING * loading_units(model)


def kind_of(model: Fit | Pca) -> str:
    return "ratio" if model.standardize else "measure"


def columns_of(names: Sequence[str], matrix: Array, kind: str = "ratio") -> list[Column]:
    return [Column(name, values, kind) for name, values in zip(names, matrix.T, strict=True)]


def row_order(
    loadings: Array, style: Style, sorts: bool = True, least: Array | float = 0.0
) -> dict[str, Any]:
    """A table's `order` and `priority`."""
    is_long = style.max_rows is not None and len(loadings) > style.max_rows
    return {
        "order": by_main_factor(loadings, least) if sorts and style.sort else None,
        "priority": markers_first(loadings) if is_long else None,
    }


def _loadings(model: Fit | Pca, title: str, guide: str, matrix: Array, style: Style) -> Table:
    return _by_variable(model, title, style.words(guide), matrix, style)


def _by_variable(
    model: Fit | Pca,
    title: str,
    note: str,
    matrix: Array,
    style: Style,
    *,
    are_loadings: bool = True,
    extracted: Sequence[str] = (),
) -> Table:
    """`extracted` names the columns if they are the factors before rotation."""
    columns = columns_of(extracted or model.factor_names, matrix, kind_of(model))
    is_general = are_loadings and not extracted and has_general_factor(model)
    if is_general:
        columns[0] = columns[0]._replace(role="apart")
    return Table(
        style.words(title),
        style.words("variable"),
        model.names,
        columns,
        style,
        notes=[note],
        heywood=getattr(model, "heywood", None),
        loading_units=loading_units(model) if are_loadings else None,
        **row_order(matrix[:, int(is_general) :], style, are_loadings, least_grouping(model) * is_general),
    )


def _by_factor(fit: Fit, title: str, rows: Sequence[str], matrix: Array, style: Style) -> Table:
    say, columns = style.words, columns_of(fit.factor_names, matrix)
    return Table(say(title), say("factor"), rows, columns, style, notes=[say(f"read {title}")])


def _score_coefficients(fit: Fit, method: str, style: Style) -> Table:
    say, weights = style.words, fit.score_weights(method)
    guide = "read score_coefficients" if fit.standardize else "read centred_coefficients"
    note, core = say(guide, method=say(f"scores {method}")), fit.sample._core
    if core.ranks or core.categories:
        note += " " + say("read rank_coefficients" if core.ranks else "read item_coefficients")
    return _by_variable(fit, "score_coefficients", note, weights, style, are_loadings=False)

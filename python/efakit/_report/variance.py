"""The table of the total variance explained."""

from __future__ import annotations

from collections.abc import Sequence

from .. import _core
from .._analyses.alignment import numbered_factors
from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._findings import listing
from .._input.sample import Sample
from .._types import Array
from .table import Column, Style, Table


def is_rotated(fit: Fit) -> bool:
    return fit.n_factors > 1 and fit.rotation.name != "none"


def is_oblique(fit: Fit) -> bool:
    return is_rotated(fit) and fit.rotation.is_oblique


def reports_structure_variance(fit: Fit) -> bool:
    """SPSS gives correlated factors no shares of the variance."""
    return is_oblique(fit) and fit._core.options.reports_structure_variance


def reported_eigenvalues(model: Fit | Pca) -> Array:
    """All of them, or the first few of a large sparse sample, or none of a sample without correlations."""
    if model.sample._core.has_spectrum:
        return model.eigenvalues if isinstance(model, Fit) else model.all_eigenvalues
    if "_leading_eigenvalues" not in vars(model):
        vars(model)["_leading_eigenvalues"] = (
            model.sample._call(lambda _: _core.fit_eigenvalues_to_report(model._core))
            if isinstance(model, Fit)
            else model.sample._call(_core.eigenvalues_to_report, model.standardize, model.n_components)
        )
    leading: Array = vars(model)["_leading_eigenvalues"]
    return leading


def fit_variance(fit: Fit, style: Style) -> Table:
    """Initial eigenvalues, and the sums of squared loadings after extraction and after rotation."""
    say, sample = style.words, fit.sample
    extracted = _core.sums_of_squares(fit.unrotated_loadings)
    initial = reported_eigenvalues(fit)
    columns = (
        _columns(initial, sample, fit.standardize, say("initial_eigenvalues"), style) if len(initial) else []
    )
    columns += _columns(extracted, sample, fit.standardize, say("extraction_sums"), style)
    notes = [say("read variance" if is_rotated(fit) else "read eigenvalues")]
    if is_rotated(fit):
        rotated, note = _rotated(fit, say("rotation_sums"), style)
        columns += rotated
        notes.append(note)
        if fit.factor_names != numbered_factors(fit.n_factors):
            notes.append(say("rotated_order", names=listing(fit.factor_names)))
    return _table(numbered(max(len(initial), fit.n_factors)), columns, notes, style)


def factor_variance(fit: Fit, style: Style) -> Table:
    """Of the final factors alone, which needs no eigenvalues."""
    columns, note = _rotated(fit, "", style)
    return _table(fit.factor_names, columns, [note], style)


def initial_variance(eigenvalues: Array, sample: Sample, standardize: bool, style: Style) -> Table:
    columns = _columns(eigenvalues, sample, standardize, style.words("initial_eigenvalues"), style)
    return _table(numbered(len(eigenvalues)), columns, [style.words("read eigenvalues")], style)


def pca_variance(pca: Pca, style: Style) -> Table:
    columns = _columns(pca.eigenvalues, pca.sample, pca.standardize, "", style)
    return _table(pca.factor_names, columns, [style.words("read eigenvalues")], style)


def numbered(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def _rotated(fit: Fit, group: str, style: Style) -> tuple[list[Column], str]:
    if reports_structure_variance(fit):
        sums = _core.sums_of_squares(fit.structure)
        return _columns(sums, fit.sample, fit.standardize, group, style)[:1], style.words(
            "read structure_sums"
        )
    note = style.words("read oblique_variance") if is_oblique(fit) else ""
    return _columns(fit.variance, fit.sample, fit.standardize, group, style), note


def _columns(variance: Array, sample: Sample, standardize: bool, group: str, style: Style) -> list[Column]:
    say, shares = style.words, _core.shares(variance, sample._core, standardize)
    return [
        Column(say("total"), variance, "ratio" if standardize else "measure", group),
        Column(say("share"), 100 * shares.proportion, "percent", group),
        Column(say("cumulative"), 100 * shares.cumulative, "percent", group),
    ]


def _table(index: Sequence[str], columns: list[Column], notes: list[str], style: Style) -> Table:
    return Table(style.words("variance"), style.words("factor"), index, columns, style, notes=notes)

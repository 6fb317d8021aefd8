"""The one table that a paper prints of a fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .. import _core
from .._analyses.bootstrap import Bootstrap
from .._analyses.fit_result import Fit
from .._analyses.subscales import Subscales, subscales_of
from .._findings import InputError
from .._input.checks import finite_number
from .._types import Array
from .model_tables import kind_of, least_grouping, loading_units
from .ordering import by_main_factor, has_general_factor
from .summaries import measuring_sentences, model_style, rotation_sentence, size_sentences
from .table import Column, Style, Table
from .variance import is_oblique, is_rotated, reports_structure_variance
from .words import Words

# By `uncertainty`, the headings of the columns that follow each factor's.
_BESIDE = {"errors": ("error",), "intervals": ("lower", "upper"), None: ()}


class _Rows(NamedTuple):
    labels: Sequence[str]
    # A column for each factor.
    values: Array
    # Of the same shape: the errors, or the two limits. Empty if there are none.
    beside: Sequence[Array] = ()
    kind: str = "ratio"


def journal_table(
    fit: Fit,
    uncertainty: str | None,
    bootstrap: Bootstrap | None,
    level: float,
    language: str,
    sort: bool,
    blank: float,
    decimals: int,
) -> Table:
    if uncertainty not in ("auto", *_BESIDE):
        message = f"uncertainty must be 'auto', 'errors', 'intervals' or None, not {uncertainty!r}."
        raise InputError(message, kind="option")
    if bootstrap is not None and not (
        isinstance(bootstrap, Bootstrap) and np.array_equal(bootstrap.fit.loadings, fit.loadings)
    ):
        raise InputError(
            "bootstrap must be the result of efakit.bootstrap(fit) for this fit.", kind="mismatch"
        )
    level = finite_number(level, "level", "between 0 and 1, such as 0.95")
    is_at_hand = bootstrap is not None or "_errors" in vars(fit)
    if uncertainty == "auto" and not is_at_hand and not _core.errors_are_affordable(fit._core):
        uncertainty = None
    style = model_style(fit, language, sort, blank, None, decimals)
    return _table(fit, style, uncertainty, subscales_of(fit, level=level), bootstrap, level)


def in_report(
    fit: Fit, style: Style, decimals: int | None, n_threads: int | None, has_scales: bool
) -> Callable[[], Table] | None:
    """What makes a report's table, if it can be shown whole. It has errors if they take little time."""
    if style.max_rows is not None and len(fit.names) > style.max_rows:
        return None
    own = model_style(fit, style.words.language, style.sort, style.blank, None, decimals or 2)
    scales = subscales_of(fit) if has_scales else None

    def make() -> Table:
        with _core.ThreadLimit(n_threads):
            return _table(fit, own, "auto" if _core.errors_are_cheap(fit._core) else None, scales)

    return make


def _table(
    fit: Fit,
    style: Style,
    uncertainty: str | None,
    scales: Subscales | None,
    bootstrap: Bootstrap | None = None,
    level: float = _core.default_level,
) -> Table:
    say, p = style.words, len(fit.names)
    if uncertainty == "auto":
        uncertainty = None
        with suppress(InputError):
            _beside(fit, "loadings", "errors", bootstrap, level)
            uncertainty = "errors"
    parts = [
        _Rows(fit.names, fit.loadings, _beside(fit, "loadings", uncertainty, bootstrap, level), kind_of(fit))
    ]
    if is_oblique(fit):
        parts.append(
            _correlations(fit, _beside(fit, "factor_correlations", uncertainty, bootstrap, level), say)
        )
    if not reports_structure_variance(fit):
        parts.append(_Rows([say("explained")], 100 * fit.proportion[None], kind="percent"))
    parts += (reliabilities := _reliabilities(scales, uncertainty == "intervals", say) if scales else [])

    labels = [label for part in parts for label in part.labels]
    kinds = [part.kind for part in parts for _ in part.labels]
    is_general, below = has_general_factor(fit), np.arange(p, len(labels))
    values = np.vstack([part.values for part in parts])
    beside = {
        say(heading): np.vstack([part.beside[j] if part.beside else np.nan * part.values for part in parts])
        for j, heading in enumerate(_BESIDE[uncertainty])
    }
    columns = []
    for k, name in enumerate(fit.factor_names):
        heading, group = (say("estimate"), name) if beside else (name, "")
        columns.append(Column(heading, values[:, k], kinds, group, "apart" if is_general and k == 0 else ""))
        columns += [Column(each, matrix[:, k], kinds, name, "attached") for each, matrix in beside.items()]
    columns.append(Column("h²", fit.communalities, kind_of(fit), role="apart"))
    grouped = by_main_factor(fit.loadings[:, int(is_general) :], least_grouping(fit) * is_general)
    source = "bootstrap" if bootstrap else fit.statistics.inference if uncertainty else ""
    note = _note(fit, uncertainty, source, level, say)
    if scales and reliabilities:
        note.append(say("journal reliability", least=scales.min_loading))
        note += [say("implied_alpha")] * scales._is_implied
    return Table(
        say("journal"),
        say("variable"),
        labels,
        columns,
        style,
        notes=[say.joined(note)],
        heywood=np.r_[fit.heywood, np.zeros(len(below), bool)],
        order=np.r_[grouped, below] if style.sort else None,
        loading_units=np.r_[loading_units(fit), np.nan * below],
    )


def _beside(
    fit: Fit, of: str, uncertainty: str | None, bootstrap: Bootstrap | None, level: float
) -> Sequence[Array]:
    """The errors or the limits `of` the "loadings" or the "factor_correlations"."""
    if uncertainty is None:
        return ()
    are_loadings = of == "loadings"
    if uncertainty == "errors":
        if bootstrap:
            return [
                bootstrap.standard_errors if are_loadings else bootstrap.factor_correlation_standard_errors
            ]
        return [fit.standard_errors() if are_loadings else fit.factor_correlation_standard_errors()]
    if bootstrap:
        return bootstrap.interval(level, of)
    if are_loadings:
        return _core.normal_interval(fit.loadings, fit.standard_errors(), level)
    return fit.factor_correlation_interval(level)


def _correlations(fit: Fit, beside: Sequence[Array], say: Words) -> _Rows:
    """The triangle below the diagonal. A general factor's correlations are 0 by definition."""
    first, is_shown = 1 + has_general_factor(fit), np.tri(fit.n_factors, k=-1, dtype=bool)
    is_shown[:, : first - 1] = False
    values, *beside = (
        np.where(is_shown, each, np.nan)[first:] for each in (fit.factor_correlations, *beside)
    )
    return _Rows([say("correlation_with", factor=name) for name in fit.factor_names[first:]], values, beside)


def _reliabilities(scales: Subscales, has_limits: bool, say: Words) -> list[_Rows]:
    found = {"alpha": (scales.alpha, scales.alpha_interval), "omega": (scales.omega, scales.omega_interval)}
    return [
        _Rows([say(f"journal {name}")], values[None], [*limits.T[:, None]] * has_limits)
        for name, (values, limits) in found.items()
        if not np.isnan(values).all()
    ]


def _note(fit: Fit, uncertainty: str | None, source: str, level: float, say: Words) -> list[str]:
    sample = fit.sample
    sentences = [
        *size_sentences(sample, "journal size", say),
        say("journal method", method=say(f"method {fit.method}")),
    ]
    if is_rotated(fit):
        sentences.append(rotation_sentence(fit.rotation, fit._core.options.convention, say))
    sentences += [*measuring_sentences(sample, say), say("journal communality")]
    if uncertainty:
        sentences.append(say(f"journal {uncertainty}", source=say(f"source {source}"), level=100 * level))
    return sentences

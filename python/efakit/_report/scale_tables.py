"""The tables for developing a scale: solutions side by side, item screening and reliability."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._analyses.comparison import Comparison
from .._analyses.fit_result import Fit
from .._analyses.reliability import SchmidLeiman, reliability_of
from .._analyses.screening import Screening, screen_items
from .._analyses.subscales import Subscales, subscales_of, with_general
from .._analyses.tabulated import Tabulated
from .._findings import all_named
from .document import Summary
from .ordering import by_main_factor
from .page import Page
from .summaries import style_of
from .table import Column, Style, Table
from .words import Words

_FLAGS = ("range", "blanks", "skew", "rare_category", "weak_loading", "cross_loading", "complexity")
_MOST_NAMED = 40


def summary_of(result: Tabulated, language: str, max_rows: int | None, decimals: int | None) -> Summary:
    tables = tables_of(result, language, max_rows, decimals)
    return Summary._of(Page(Words(language), "", (), (), list(tables.values())))


def tables_of(
    result: Tabulated, language: str, max_rows: int | None, decimals: int | None
) -> dict[str, Table]:
    return _LAYOUTS[result._layout](result, style_of(language, False, 0.0, max_rows, decimals))


def questionnaire_tables(fit: Fit, style: Style) -> dict[str, Table]:
    """What a report adds if its variables are mostly items."""
    if not fit.sample._call(_core.is_questionnaire):
        return {}
    return _screening(screen_items(fit), style) | {"reliability": _reliability(subscales_of(fit), style)}


def _comparison(result: Comparison, style: Style) -> dict[str, Table]:
    fits = [fit for fit in result.fits if fit is not None]
    say = Words(style.words.language, bool(fits) and all(fit.method == "pc" for fit in fits))

    def column(heading: str, values: Iterable[Any], kind: str = "ratio", group: str = "") -> Column:
        return Column(heading, np.array(list(values), dtype=float), kind, group)

    def of_fits(read: Callable[[Fit], Any]) -> list[Any]:
        return [None if fit is None else read(fit) for fit in result.fits]

    def statistic(name: str, heading: str, kind: str = "ratio") -> Column:
        return column(heading, (each and getattr(each, name) for each in statistics), kind)

    statistics, weakest = of_fits(lambda fit: fit.statistics), say("comparison weakest")
    is_robust = any(fit.statistics.inference == "robust" for fit in fits)
    columns = [
        statistic("chi2", say("robust_chi2" if is_robust else "chi2")),
        statistic("df", "df", "count"),
        statistic("p_value", "p", "p"),
        *(statistic(name, name.upper()) for name in ("rmsea", "cfi", "tli", "srmr", "bic")),
        column(say("comparison explained"), of_fits(lambda fit: 100 * fit.cumulative[-1]), "percent"),
        column(say("comparison heywood"), of_fits(lambda fit: fit.heywood.sum()), "count"),
        column(say("subscales items"), (each and each.n_items for each in result.weakest), "count", weakest),
        column(
            say("comparison largest"),
            (each and each.largest_loading for each in result.weakest),
            group=weakest,
        ),
    ]
    counts_of: dict[str, list[str]] = {}
    for count, fit in zip(result.counts, result.fits, strict=True):
        own = [] if fit is None else all_named([*fit._core.own_findings(), *fit._statistics.notes], fit.names)
        for text in say.texts([result._refusals[count]] if fit is None else own):
            counts_of.setdefault(text, []).append(str(count))
    notes = [say("comparison note", count=", ".join(counts), text=text) for text, counts in counts_of.items()]
    known = [each for each in columns if not np.isnan(each.values).all()] or columns[-2:]
    rows, notes = [str(count) for count in result.counts], [say("read comparison"), *notes]
    return {"comparison": Table(say("comparison"), say("comparison count"), rows, known, style, notes=notes)}


def _screening(result: Screening, style: Style) -> dict[str, Table]:
    say = style.words
    kinds = {
        "lowest": "measure",
        "highest": "measure",
        "blanks": "percent",
        "skewness": "ratio",
        "rarest": "percent",
    }
    if result.rarest is not None and not np.isnan(result.rarest).any():
        kinds |= {"lowest": "count", "highest": "count"}
    kinds |= dict.fromkeys(("main_loading", "second_loading", "complexity"), "ratio")
    columns = [
        Column(say(f"screening {name}"), 100 * values if kind == "percent" else values, kind)
        for name, kind in kinds.items()
        if (values := getattr(result, name)) is not None and not np.isnan(values).all()
    ]
    notes = [say(f"flag {flag}", names=_listed(names)) for flag in _FLAGS if (names := result.flagged(flag))]
    flagged_first = np.array([name not in result.flags for name in result.names], dtype=np.int64)
    table = Table(
        say("screening"),
        say("variable"),
        result.names,
        columns,
        style,
        notes=notes or [say("no flags")],
        priority=flagged_first,
    )
    return {"items": table}


def _reliability(result: Subscales, style: Style) -> Table:
    say = style.words
    columns = [Column(say("subscales items"), result.n_items.tolist(), "count")]
    for group, values, limits in (
        ("Alpha", result.alpha, result.alpha_interval),
        ("Omega", result.omega, result.omega_interval),
    ):
        parts = {"estimate": values, "lower": limits[:, 0], "upper": limits[:, 1]}
        columns += [Column(say(f"subscales {key}"), part, group=group) for key, part in parts.items()]
    notes = [say("read subscales", least=result.min_loading)]
    if not np.isnan(result.alpha_interval).all():
        notes.append(say("read limits", level=100 * result.level))
        notes += [] if result._is_robust else [say("read normal_intervals")]
    notes += [say("implied_alpha")] * result._is_implied
    if result.omega_general is not None and result.omega_group is not None:
        parts = {"general": result.omega_general, "group": result.omega_group}
        columns += [
            Column(say(f"subscales {key}"), part, group=say("subscales share")) for key, part in parts.items()
        ]
        notes.append(say("read general"))
    factors_of: dict[str, list[str]] = {}
    for factor, items in result.items.items():
        against = result.reversed[factor]
        if items:
            key = "subscales reversed" if against else "subscales key"
            notes.append(say(key, factor=factor, names=_listed(items), reversed=_listed(against)))
        for text in say.texts(result.findings[factor]):
            factors_of.setdefault(text, []).append(factor)
    notes += [say("subscales note", factor=_listed(each), text=text) for text, each in factors_of.items()]
    if result.unassigned:
        key = "subscales unassigned" if result.omega_general is None else "subscales general_only"
        notes.append(say(key, names=_listed(result.unassigned)))
    return Table(say("subscales"), say("factor"), result.factor_names, columns, style, notes=notes)


def _subscales(result: Subscales, style: Style) -> dict[str, Table]:
    say, rows, correlations = style.words, [], []
    dropped: list[float] = []
    for factor in result.factor_names[0 if result.omega_general is None else 1 :]:
        totals = result.item_total[factor].tolist()
        rows += [f"{factor}: {item}" for item in result.items[factor][: len(totals)]]
        correlations += totals
        dropped += result.alpha_if_dropped[factor].tolist() or [np.nan] * len(totals)
    columns = [
        Column(say("item_totals correlation"), correlations),
        Column(say("item_totals dropped"), dropped),
    ]
    items = {"item_totals": Table(say("item_totals"), say("variable"), rows, columns, style)} if rows else {}
    return {"reliability": _reliability(result, style), **items}


def _schmid_leiman(result: SchmidLeiman, style: Style) -> dict[str, Table]:
    say = style.words
    columns = [
        Column(*pair) for pair in zip(with_general(result.fit.factor_names), result.loadings.T, strict=True)
    ]
    notes = [say("read schmid_leiman", share=result.explained_common_variance)]
    if result.reversed:
        notes.append(say("schmid_leiman reversed", names=_listed(result.reversed)))
    loadings = Table(
        say("schmid_leiman"),
        say("variable"),
        result.names,
        [*columns, Column(say("uniqueness"), result.uniquenesses)],
        style,
        notes=notes,
        heywood=result.fit.heywood,
        order=by_main_factor(result.group),
    )
    return {"loadings": loadings, "reliability": _reliability(reliability_of(result), style)}


def _listed(names: Sequence[str]) -> str:
    return ", ".join([*names[:_MOST_NAMED], *["..."] * (len(names) > _MOST_NAMED)])


_LAYOUTS: dict[str, Callable[[Any, Style], dict[str, Table]]] = {
    "comparison": _comparison,
    "screening": _screening,
    "subscales": _subscales,
    "schmid_leiman": _schmid_leiman,
}

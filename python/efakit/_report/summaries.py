"""A model in a few sentences and tables."""

from __future__ import annotations

from typing import Any

from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._findings import listing
from .._input.checks import blank_size, flag, whole_number
from .._input.sample import Sample
from . import model_tables
from .document import Summary
from .headings import HEADINGS
from .page import Page
from .table import Style, Table
from .variance import factor_variance, is_oblique, is_rotated
from .words import Words


def style_of(is_components: bool, language: str, sort: bool, blank: float, max_rows: int | None) -> Style:
    limit = None if max_rows is None else whole_number(max_rows, "max_rows")
    return Style(Words(language, is_components), flag(sort, "sort"), blank_size(blank), limit)


def summary_of(model: Fit | Pca, *options: Any) -> Summary:
    """`options` are those of `style_of`."""
    if isinstance(model, Pca):
        return _pca_summary(model, style_of(True, *options))
    return _fit_summary(model, style_of(model.method == "pc", *options))


def tables_of(model: Fit | Pca, *options: Any) -> dict[str, Table]:
    if isinstance(model, Pca):
        return model_tables.pca_tables(model, style_of(True, *options))
    return model_tables.fit_tables(model, style_of(model.method == "pc", *options))


def _fit_summary(fit: Fit, style: Style) -> Summary:
    say = style.words
    tables = [
        model_tables.final_loadings(fit, style),
        model_tables.communalities(fit, style, brief=True),
        factor_variance(fit, style),
        *([model_tables.factor_correlations(fit, style)] if is_oblique(fit) else []),
        model_tables.goodness_of_fit(fit, style),
    ]
    overview = [sample_overview(fit.sample, say), *fit_overview(fit, say)]
    return Summary._of(Page(say, say("title"), overview, say.texts(fit.findings), tables))


def _pca_summary(pca: Pca, style: Style) -> Summary:
    say, tables = style.words, model_tables.pca_tables(pca, style)
    model = say("model", m=pca.n_components, share=pca.cumulative[-1], method=say("method pc"))
    overview = [sample_overview(pca.sample, say), model, *([] if pca.standardize else [say("own_units")])]
    shown = [tables[key] for key in ("variance", "eigenvectors", "correlations")]
    return Summary._of(Page(say, say("title"), overview, say.texts(pca.findings), shown))


def sample_overview(sample: Sample, say: Words) -> str:
    parts = [say("size_unknown" if sample.n_obs is None else "size", n=sample.n_obs, p=sample.n_variables)]
    if sample.missing == "pairwise" and (count := sample._core.weight_summary.count) > (
        sample.n_obs or count
    ):
        parts = [say("size", n=count, p=sample.n_variables), say("smallest_pair", n=sample.n_obs)]
    if sample.method != "pearson":
        parts.append(say("correlation", name=say(f"correlation {sample.method}")))
    if sample.missing != "raise":
        parts.append(say("missing", name=say(f"missing {sample.missing}")))
    if sample.missing_codes:
        codes = (f"'{code}'" if isinstance(code, str) else f"{code:.15g}" for code in sample.missing_codes)
        parts.append(say("missing_codes", codes=", ".join(codes)))
    scales: dict[tuple[str, ...], list[str]] = {}
    for name, labels in (sample._categories or {}).items():
        scales.setdefault(labels, []).append(name)
    for labels, names in scales.items():
        coding = ", ".join(f"{code} = {label}" for code, label in enumerate(labels, 1))
        parts.append(say("coding", names=listing(names), coding=coding))
    if sample.mean is None and (abs(sample.std - 1) > 1e-6).any():
        parts.append(say("given_covariances"))
    if sample.smoothed:
        parts.append(say("smoothed"))
    return " ".join(parts)


def fit_overview(fit: Fit, say: Words) -> list[str]:
    lines = [say("model", m=fit.n_factors, share=fit.cumulative[-1], method=say(f"method {fit.method}"))]
    convention = fit._core.options.convention
    details = [_rotation(fit, say)]
    if not fit.standardize:
        details.append(say("own_units"))
    if convention != "efakit":
        details.append(say(convention))
    lines.append(" ".join(details))
    optima = {"extraction_optima": fit.n_extraction_optima, "rotation_optima": fit.n_rotation_optima}
    return lines + [say(key, count=count) for key, count in optima.items() if count > 1]


def _rotation(fit: Fit, say: Words) -> str:
    if not is_rotated(fit):
        return say("rotation", name=say("rotation none"))
    rotation = fit.rotation
    key = f"rotation {rotation.name}"
    name = say(key) if key in HEADINGS else rotation.name
    name += "".join(f" ({key} {value:g})" for key, value in rotation.parameters.items() if key != "target")
    is_normalized = rotation._core.is_normalized(fit._core.options.convention)
    return say("normalized_rotation" if is_normalized else "rotation", name=name)

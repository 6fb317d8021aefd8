"""A model in a few sentences and tables."""

from __future__ import annotations

from typing import Any

from .. import _core
from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._analyses.q_mode import QMode
from .._findings import InputError, listing
from .._input.checks import blank_size, flag, whole_number
from .._input.rotation import Rotation
from .._input.sample import Sample
from . import model_tables
from .document import Summary
from .headings import HEADINGS
from .page import Page
from .q_tables import q_tables
from .table import Style, Table
from .variance import factor_variance, is_oblique, is_rotated
from .words import Words

_MOST_DECIMALS = 15


def style_of(
    language: str,
    sort: bool,
    blank: float,
    max_rows: int | None,
    decimals: int | None,
    convention: str | None = None,
) -> Style:
    """Percentages have one decimal less than was asked for, or else the convention's number."""
    limit = None if max_rows is None else whole_number(max_rows, "max_rows")
    style = Style(Words(language), flag(sort, "sort"), blank_size(blank), limit)
    if decimals is None:
        return style._replace(percent_decimals=_core.ConventionRules(convention or "efakit").percent_decimals)
    wanted = f"a whole number from 1 to {_MOST_DECIMALS}"
    if whole_number(decimals, "decimals", wanted) > _MOST_DECIMALS:
        raise InputError(f"decimals must be {wanted}, not {decimals!r}.", kind="option")
    return style._replace(decimals=int(decimals), percent_decimals=int(decimals) - 1)


def model_style(model: Fit | Pca | QMode, language: str, *options: Any) -> Style:
    """`options` are the other four of `style_of`."""
    convention = model._core.options.convention if isinstance(model, Fit) else None
    is_components = model.method == "pc" if isinstance(model, Fit) else isinstance(model, Pca)
    style = style_of(language, *options, convention=convention)  # type: ignore[misc]
    return style._replace(words=Words(language, is_components))


def summary_of(model: Fit | Pca | QMode, *options: Any) -> Summary:
    style = model_style(model, *options)
    if isinstance(model, QMode):
        return _q_summary(model, style)
    return _pca_summary(model, style) if isinstance(model, Pca) else _fit_summary(model, style)


def tables_of(model: Fit | Pca | QMode, *options: Any) -> dict[str, Table]:
    style = model_style(model, *options)
    if isinstance(model, QMode):
        return q_tables(model, style)
    return (
        model_tables.pca_tables(model, style)
        if isinstance(model, Pca)
        else model_tables.fit_tables(model, style)
    )


def _q_summary(result: QMode, style: Style) -> Summary:
    say, tables, setup = style.words, q_tables(result, style), result._known_setup()
    size = {"n": len(tables["loadings"]), "p": len(result.names)}
    overview = [
        say("q size", **size, similarity=say(f"similarity {setup.similarity}")),
        say("q standardized" if setup.standardize else "q raw"),
        say("model", m=result.n_factors, share=result.cumulative[-1], method=say("method pc")),
        rotation_sentence(setup.rotation if result.n_factors > 1 else None, "efakit", say),
    ]
    return Summary._of(
        Page(say, say("title q_mode"), overview, say.texts(setup.findings), [*tables.values()])
    )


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


def size_sentences(sample: Sample, key: str, say: Words) -> list[str]:
    n, p = sample.n_obs, sample.n_variables
    if sample.missing == "pairwise" and (count := sample._core.weight_summary.count) > (n or count):
        return [say(key, n=count, p=p), say("smallest_pair", n=n)]
    return [say(f"{key}_unknown" if n is None else key, n=n, p=p)]


def measuring_sentences(sample: Sample, say: Words) -> list[str]:
    """How the correlations were made."""
    parts = [say("weighted")] if sample._core.weight_summary.is_sampling else []
    design = {name: getattr(sample._core.options, name) for name in ("clusters", "strata")}
    parts += [say(name) for name, codes in design.items() if len(codes)]
    if sample.method != "pearson":
        parts.append(say("correlation", name=say(f"correlation {sample.method}")))
    if sample.missing != "raise":
        parts.append(say("missing", name=say(f"missing {sample.missing}")))
    return parts


def sample_overview(sample: Sample, say: Words) -> str:
    parts = size_sentences(sample, "size", say) + measuring_sentences(sample, say)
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
    return say.joined(parts)


def fit_overview(fit: Fit, say: Words) -> list[str]:
    lines = [say("model", m=fit.n_factors, share=fit.cumulative[-1], method=say(f"method {fit.method}"))]
    convention = fit._core.options.convention
    details = [rotation_sentence(fit.rotation if is_rotated(fit) else None, convention, say)]
    if not fit.standardize:
        details.append(say("own_units"))
    if convention != "efakit":
        details.append(say(convention))
    lines.append(say.joined(details))
    optima = {"extraction_optima": fit.n_extraction_optima, "rotation_optima": fit.n_rotation_optima}
    return lines + [say(key, count=count) for key, count in optima.items() if count > 1]


def fit_found(fit: Fit, style: Style) -> str:
    """The test and the indices in a line. Components are no model, and have none."""
    say, found, texts = style.words, fit.statistics, []
    if found.chi2 is not None and found.p_value is not None:
        name = say("robust_chi2" if found.inference == "robust" else "chi2")
        p = "< 0.001" if found.p_value < 0.001 else f"= {found.p_value:.3f}"
        texts.append(say("found test", name=name, chi2=f"{found.chi2:.{style.decimals}f}", df=found.df, p=p))
    values = {name.upper(): getattr(found, name) for name in ("rmsea", "cfi", "tli", "srmr")}
    indices = [f"{name} {value:.{style.decimals}f}" for name, value in values.items() if value is not None]
    if indices and fit.method != "pc":
        texts.append(say("found indices", indices=", ".join(indices)))
    return say.joined(texts)


def rotation_sentence(rotation: Rotation | None, convention: str, say: Words) -> str:
    if rotation is None or rotation.name == "none":
        return say("rotation", name=say("rotation none"))
    key = f"rotation {rotation.name}"
    name = say(key) if key in HEADINGS else rotation.name
    name += "".join(f" ({key} {value:g})" for key, value in rotation.parameters.items() if key != "target")
    return say("normalized_rotation" if rotation._core.is_normalized(convention) else "rotation", name=name)

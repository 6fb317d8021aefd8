"""The whole study in one call: the core runs it, and this lays it out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._analyses.adequacy import as_adequacy
from .._analyses.fit import as_fit
from .._analyses.fit_result import Fit
from .._analyses.retention import ParallelAnalysis
from .._analyses.scoring import Weights
from .._findings import InputError, all_named, warn
from .._input.checks import whole_number
from .._input.labels import Labels, labels_for, without_labels
from .._input.options import Count, Options, as_sample, factor_count, fit_options, listing_options
from .._types import Array, Data
from . import sample_tables
from .journal import in_report
from .model_tables import fit_tables
from .page import Page
from .ranking import ranked
from .report import Report
from .scale_tables import questionnaire_tables
from .scree import draw_scree
from .summaries import fit_found, fit_overview, sample_overview, style_of
from .table import Table
from .variance import initial_variance, is_rotated
from .words import Words

if TYPE_CHECKING:
    from typing_extensions import Unpack

# What was found, the evidence for it, and then the details.
_ORDER = """loadings factor_correlations composite variance fit reliability retention scree adequacy items
    communalities descriptives correlation_matrix structure unrotated_loadings rotation_matrix
    score_coefficients"""
_SPSS_ORDER = """descriptives correlation_matrix adequacy retention communalities variance scree
    unrotated_loadings loadings rotation_matrix structure factor_correlations fit score_coefficients composite
    items reliability"""


@listing_options
def analyze(
    sample: Data,
    n_factors: Count = "auto",
    *,
    score_method: str = "regression",
    composite: bool | Weights = False,
    less_is_better: Iterable[str | int] | None = None,
    labels: Labels = None,
    factor_names: Iterable[str] | Mapping[str | int, str] | None = None,
    language: str = "en",
    sort: bool = True,
    blank: float = 0.0,
    max_rows: int | None = 60,
    decimals: int | None = None,
    n_replications: int | None = None,
    n_threads: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """Describe, test, count, extract, rotate and score, and report it all.

    The report opens with what was found. Under convention="spss" its tables come in SPSS's order.

    Args:
        sample, n_factors, options: As in `fit`, whose result is the report's. If the rule finds no factors,
            the report says so and has no fit. Bare items that are binary or very skewed get polychoric
            correlations, unless `correlation` is given. A Fit in place of the sample is reported as it is,
            with its factors' names, order and signs.
        score_method: "regression", "bartlett", "anderson_rubin" or "ten_berge".
        composite: True ranks the rows by their variance-weighted scores. "first", or a number for each
            factor, chooses other weights: see `Fit.composite`.
        less_is_better: The indicators that count against a row. Giving it asks for the ranking.
        labels: The rows' names in the ranking, or the name of the frame's column that holds them, or of
            several, such as ["firm", "year"]. By default a frame's index, or 1, 2, ...
        factor_names: In place of F1, F2, ..., as `Fit.rename` takes them.
        language: "en", or "zh" for Chinese.
        sort: Group the variables by their main factor in the tables of loadings.
        blank: Hide loadings of less than this size, such as 0.3.
        max_rows: A longer table is abbreviated when shown. None shows every row and column.
        decimals: Of the numbers shown. Percentages get one less. None is 3, and 2 for percentages (SPSS: 3).
        n_replications: Of parallel analysis. None is 1000, or fewer for a large sample.
    """
    if (method := options.get("method")) in (
        "pearson",
        "spearman",
        "polychoric",
        "mixed",
    ) and "correlation" not in options:
        options |= {"method": None, "correlation": method}
    given = sample if isinstance(sample, Fit) else None
    convention = options.get("convention")
    if given is not None:
        as_fit(analyze, given, None if factor_count(n_factors) == "auto" else n_factors, options, n_threads)
        sample, n_factors, convention = given.sample, given.n_factors, given._core.options.convention
    style = style_of(language, sort, blank, max_rows, decimals, convention)
    _core.check_score_method(score_method)
    sample, labels = without_labels(sample, labels)
    sample = as_sample(analyze, sample, options, n_threads, Options, counts_factors=True)
    is_flag = isinstance(composite, bool | np.bool_)
    is_ranked = not is_flag or composite or less_is_better is not None
    if is_ranked and sample.data is None:
        raise InputError(
            "A ranking needs the rows in memory, and this sample does not hold them.", kind="needs_rows"
        )
    has_labels = sample.data is not None and (is_ranked or labels is not None)
    rows = labels_for(sample, labels, len(sample.data)) if has_labels else None
    count = factor_count(n_factors)
    settings = fit_options(sample._names, options) if given is None else given._core.options
    replications = None if n_replications is None else whole_number(n_replications, "n_replications")

    with _core.ThreadLimit(n_threads):
        if given is None:
            study = sample._call(_core.analyze, count, settings, replications)
        else:
            study = sample._call(lambda _: _core.analyze_fit(given._core, replications))
        say = Words(language, study.method == "pc")
        style, overview = style._replace(words=say), [sample_overview(sample, say)]
        model, ranking = given or (study.fit and Fit(study.fit, sample)), None
        tables: dict[str, Table | None] = {}
        journal = None
        has_scree = len(study.eigenvalues) > 0
        if model is None:
            variance = initial_variance(study.eigenvalues, sample, settings.standardize, style)
            tables["variance"] = variance if has_scree else None
        else:
            if given is None:
                # The report itself says which fallbacks were taken.
                own = all_named(model._core.own_findings(), model.names)
                warn(each for each in own if each.kind != "fallback")
                known = "eigenvalues" if sample._core.has_spectrum else "_leading_eigenvalues"
                vars(model)[known] = study.eigenvalues
            sample = model.sample
            model = model if factor_names is None else model.rename(factor_names)
            tables |= fit_tables(model, style, score_method)
            tables |= questionnaire_tables(model, style)
            # A ranking's indicators have units of their own, so nobody would add them up.
            journal = in_report(model, style, decimals, n_threads, "reliability" in tables or not is_ranked)
            if not is_rotated(model):
                del tables["unrotated_loadings"]
            if is_ranked:
                weights: Any = "variance" if is_flag else composite
                against = () if less_is_better is None else less_is_better
                ranking, tables["composite"] = ranked(model, weights, against, rows, score_method, style)
        tables["correlation_matrix"] = sample_tables.correlation_matrix(sample, style)

    kept = 0 if model is None else model.n_factors
    adequacy = study.adequacy and as_adequacy(study.adequacy, sample.names)
    parallel = study.retention.parallel and ParallelAnalysis(study.retention.parallel)
    line = parallel if settings.standardize else None
    retention = sample_tables.retention_table(study, count, kept, sample.names, style)
    tables |= {
        "descriptives": sample_tables.descriptives(
            sample, adequacy, None if model is None else model.heywood, style
        ),
        "adequacy": sample_tables.adequacy_table(study, sample.names, style),
        "retention": retention,
        "scree": sample_tables.scree_table(study.eigenvalues, line, kept, style) if has_scree else None,
    }
    if adequacy:
        overview[0] = say.joined(
            [overview[0], say("found adequacy", kmo=f"{adequacy.kmo:.{style.decimals}f}")]
        )
    overview.append(retention.notes[0])
    if model is not None:
        overview += filter(None, [*fit_overview(model, say), fit_found(model, style)])
    shown = _in_order(tables, _core.ConventionRules(settings.convention).has_spss_defaults)
    plots = {say("scree"): partial(_draw_scree, study.eigenvalues, line, kept, say)} if has_scree else {}
    findings = all_named(study.findings, sample.names)
    page = Page(say, say("title"), overview, say.texts(findings), list(shown.values()), plots)
    return Report(page, shown, sample, adequacy, parallel, model, ranking, findings, rows, journal)


def _in_order(tables: dict[str, Table | None], follows_spss: bool) -> dict[str, Table]:
    keys = (_SPSS_ORDER if follows_spss else _ORDER).split()
    return {key: table for key in sorted(tables, key=keys.index) if (table := tables[key]) is not None}


def _draw_scree(
    eigenvalues: Array, parallel: ParallelAnalysis | None, count: int, say: Words, ax: Any
) -> None:
    """A pickled report names this function."""
    draw_scree(ax, eigenvalues, parallel, count, say)

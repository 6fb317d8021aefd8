"""The whole study in one call: the core runs it, and this lays it out."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._analyses.adequacy import as_adequacy
from .._analyses.fit_result import Fit
from .._analyses.retention import ParallelAnalysis
from .._analyses.scoring import Composite, Weights
from .._findings import InputError, all_named, warn
from .._input.checks import whole_number
from .._input.names import positions_of
from .._input.options import Count, Options, as_sample, factor_count, fit_options, listing_options
from .._input.rotation import as_rotation
from .._input.rows import row_labels
from .._types import Array, Data
from . import sample_tables
from .model_tables import fit_tables
from .page import Page
from .report import Report
from .scree import draw_scree
from .summaries import fit_overview, sample_overview, style_of
from .table import Style, Table
from .variance import initial_variance, is_rotated, numbered
from .words import Words

if TYPE_CHECKING:
    from typing_extensions import Unpack


@listing_options
def analyze(
    sample: Data,
    n_factors: Count = "auto",
    *,
    score_method: str = "regression",
    composite: bool | Weights = False,
    less_is_better: Iterable[str | int] | None = None,
    labels: Iterable[object] | None = None,
    language: str = "en",
    sort: bool = True,
    blank: float = 0.0,
    max_rows: int | None = 60,
    n_replications: int | None = None,
    n_threads: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """Describe, test, count, extract, rotate and score, and report it all in the order of SPSS.

    Args:
        sample, n_factors, options: As in `fit`, whose result is the report's. If the rule finds no factors,
            the report says so and has no fit. Bare items that are binary or very skewed get polychoric
            correlations, unless `correlation` is given.
        score_method: "regression", "bartlett", "anderson_rubin" or "ten_berge".
        composite: True ranks the rows by their variance-weighted scores. "first", or a number for each
            factor, chooses other weights: see `Fit.composite`.
        less_is_better: The indicators that count against a row. Giving it asks for the ranking.
        labels: The rows' names in the ranking, in place of a frame's index or 1, 2, ...
        language: "en", or "zh" for Chinese.
        sort: Group the variables by their main factor in the tables of loadings.
        blank: Hide loadings of less than this size, such as 0.3.
        max_rows: A longer table is abbreviated when shown. None shows every row and column.
        n_replications: Of parallel analysis. None is 1000, or fewer for a large sample.
    """
    if (method := options.get("method")) in (
        "pearson",
        "spearman",
        "polychoric",
        "mixed",
    ) and "correlation" not in options:
        options |= {"method": None, "correlation": method}
    style = style_of(False, language, sort, blank, max_rows)
    _core.check_score_method(score_method)
    sample = as_sample(analyze, sample, options, n_threads, Options, counts_factors=True)
    is_flag = isinstance(composite, bool | np.bool_)
    is_ranked = not is_flag or composite or less_is_better is not None
    if is_ranked and sample.data is None:
        raise InputError(
            "A ranking needs the rows in memory, and this sample does not hold them.", kind="needs_rows"
        )
    count, settings = factor_count(n_factors), fit_options(sample._names, options)
    replications = None if n_replications is None else whole_number(n_replications, "n_replications")

    with _core.ThreadLimit(n_threads):
        study = sample._call(_core.analyze, count, settings, replications)
        say = Words(language, study.method == "pc")
        style, overview = style._replace(words=say), [sample_overview(sample, say)]
        model, ranking = None if study.fit is None else Fit(study.fit, sample), None
        if model is None:
            solution = {"variance": initial_variance(study.eigenvalues, sample, settings.standardize, style)}
        else:
            # The report itself says which fallbacks were taken.
            warn(
                each for each in all_named(model._core.own_findings(), model.names) if each.kind != "fallback"
            )
            model.eigenvalues = study.eigenvalues
            overview += fit_overview(model, say)
            solution = fit_tables(model, style, score_method)
            if not is_rotated(model):
                del solution["unrotated_loadings"]
            if is_ranked:
                weights: Any = "variance" if is_flag else composite
                ranking, solution["composite"] = _ranked(
                    model, weights, less_is_better, labels, score_method, style
                )

    kept = 0 if model is None else model.n_factors
    adequacy = study.adequacy and as_adequacy(study.adequacy, sample.names)
    parallel = study.retention.parallel and ParallelAnalysis(study.retention.parallel)
    line = parallel if settings.standardize else None
    candidates = {
        "descriptives": sample_tables.descriptives(
            sample, adequacy, None if model is None else model.heywood, style
        ),
        "adequacy": sample_tables.adequacy_table(study, sample.names, style),
        "retention": sample_tables.retention_table(study, count, kept, sample.names, style),
        "communalities": solution.pop("communalities", None),
        "variance": solution.pop("variance"),
        "scree": sample_tables.scree_table(study.eigenvalues, line, kept, style),
        **solution,
    }
    tables = {key: table for key, table in candidates.items() if table is not None}
    plots = {say("scree"): partial(_draw_scree, study.eigenvalues, line, kept, say)}
    findings = all_named(study.findings, sample.names)
    page = Page(say, say("title"), overview, say.texts(findings), list(tables.values()), plots)
    return Report(page, tables, sample, adequacy, parallel, model, ranking, findings)


def _ranked(
    model: Fit,
    weights: Weights,
    less_is_better: Iterable[str | int] | None,
    labels: Iterable[object] | None,
    method: str,
    style: Style,
) -> tuple[Composite, Table]:
    against = () if less_is_better is None else less_is_better
    reversed_names = [model.names[j] for j in positions_of(against, model.names, "less_is_better")]
    if isinstance(weights, str) and weights == "first" and is_rotated(model):
        model = Fit(_core.rotate_fit(model._core, as_rotation(None)._core), model.sample)
    composite = model.composite(weights=weights, less_is_better=reversed_names, method=method)
    scores = np.asarray(model.scores(model.sample.data, method))
    given = row_labels(model.sample) if labels is None else labels
    rows = numbered(len(scores)) if given is None else list(map(str, given))
    if len(rows) != len(scores):
        raise InputError(f"There are {len(rows)} labels for {len(scores)} rows.", kind="mismatch")
    return composite, sample_tables.composite_table(model, composite, scores, rows, reversed_names, style)


def _draw_scree(
    eigenvalues: Array, parallel: ParallelAnalysis | None, count: int, say: Words, ax: Any
) -> None:
    """A pickled report names this function."""
    draw_scree(ax, eigenvalues, parallel, count, say)

"""The tables about a sample and its rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .. import _core
from .._adequacy import Adequacy
from .._errors import listing
from .._fit_result import Fit
from .._retention import ParallelAnalysis
from .._sample import Sample
from .._scoring import Composite
from .._types import Array, Flags
from .counting import Advice
from .model_tables import statistics_table
from .table import Column, Style, Table
from .variance import numbered

_MOST_TERMS = 12


def descriptives(
    sample: Sample, adequacy: Adequacy | None, heywood: Flags | None, style: Style
) -> Table | None:
    """None if there is nothing to show, as for a singular correlation matrix."""
    say, columns, notes = style.words, [], []
    if sample.mean is not None:
        columns.append(Column(say("mean"), sample.mean, "measure"))
        notes.append(say("read descriptives"))
    if sample.mean is not None or (sample.std != 1).any():
        columns.append(Column(say("std"), sample.std, "measure"))
    if len(counts := sample._call(_core.value_counts)):
        columns.append(Column(say("count"), counts, "count"))
    if adequacy is not None:
        columns.append(Column(say("msa"), adequacy.msa))
        notes.append(say("read msa"))
    if not columns:
        return None
    return Table(
        say("descriptives"), say("variable"), sample.names, columns, style, notes=notes, heywood=heywood
    )


def adequacy_table(adequacy: Adequacy | None, reason: str, style: Style) -> Table:
    say = style.words
    if adequacy is None:
        return statistics_table(say("adequacy"), [], [say("undefined", reason=reason)], style)
    rows = [
        (say("kmo"), adequacy.kmo, "ratio"),
        (say("bartlett_chi2"), adequacy.bartlett_chi2, "ratio"),
        (say("df"), None if adequacy.bartlett_chi2 is None else adequacy.bartlett_df, "count"),
        (say("p_value"), adequacy.bartlett_p, "p"),
    ]
    return statistics_table(
        say("adequacy"), rows, [say("read adequacy"), say.from_core(adequacy.note)], style
    )


def retention_table(advice: Advice, decision: str, style: Style) -> Table:
    say = style.words
    notes = [decision, say("read retention")]
    notes += [
        say("no_answer", rule=say(rule), reason=say.from_core(why)) for rule, why in advice.reasons.items()
    ]
    if not advice.is_whole:
        notes.append(say("rules_left_out"))
    if advice.is_hurried and advice.parallel is not None:
        notes.append(say("few_replications", count=advice.parallel.n_replications))
    column = Column(say("suggested"), list(advice.answers.values()), "count")
    rules = [say(rule) for rule in advice.answers]
    return Table(say("retention"), say("rule"), rules, [column], style._replace(max_rows=None), notes=notes)


def scree_table(eigenvalues: Array, parallel: ParallelAnalysis | None, n_factors: int, style: Style) -> Table:
    """The eigenvalues around the bend. The table of variance has them all."""
    say, count = style.words, min(len(eigenvalues), max(n_factors + 5, 10))
    columns = [Column(say("eigenvalue"), eigenvalues[:count], "measure")]
    notes = [say("read scree")]
    if parallel is not None:
        columns.append(Column(say("parallel"), parallel.threshold[:count]))
        notes.append(say("read threshold", count=parallel.n_replications, quantile=parallel.quantile))
    return Table(say("scree"), say("number"), numbered(count), columns, style, notes=notes)


def composite_table(
    fit: Fit,
    composite: Composite,
    scores: Array,
    labels: Sequence[str],
    reversed_names: Sequence[str],
    style: Style,
) -> Table:
    """Best first. Of a long ranking, both ends are shown."""
    say, rank = style.words, np.asarray(composite.rank, dtype=np.float64)
    columns = [Column(*pair) for pair in zip(fit.factor_names, scores.T, strict=True)]
    columns = [
        Column(say("rank"), rank, "count"),
        Column(say("composite_score"), np.asarray(composite.score)),
        *columns,
    ]
    notes = [say("read composite", formula=_formula(composite.weights, fit.factor_names))]
    if reversed_names:
        notes.append(say("less_is_better", names=listing(reversed_names)))
    order = np.argsort(rank, kind="stable")
    places = np.argsort(order)
    from_end = np.abs(np.count_nonzero(~np.isnan(rank)) - 1 - places)
    priority = np.where(np.isnan(rank), len(rank), np.minimum(places, from_end))
    return Table(
        say("composite"), say("row"), labels, columns, style, notes=notes, order=order, priority=priority
    )


def _formula(weights: Array, names: Sequence[str]) -> str:
    terms = [f"{weight:.3f} {name}" for weight, name in zip(weights[:_MOST_TERMS], names, strict=False)]
    return " + ".join(terms + ["..."] * (len(weights) > _MOST_TERMS)).replace("+ -", "- ")

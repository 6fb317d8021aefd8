"""The tables about a sample."""

from __future__ import annotations

from .. import _core
from .._analyses.adequacy import Adequacy
from .._analyses.retention import RULES, ParallelAnalysis
from .._findings import InputError, all_named
from .._input.names import Names
from .._input.options import Count
from .._input.sample import Sample
from .._types import Array, Flags
from .model_tables import columns_of, statistics_table
from .table import Column, Style, Table
from .variance import numbered

# The matrix of more variables is left to `sample.corr`: nobody would read it.
_MOST_CORRELATED = 100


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


def correlation_matrix(sample: Sample, style: Style) -> Table | None:
    """One that fits a few panels is shown whole."""
    try:
        matrix = sample.corr if sample.n_variables <= _MOST_CORRELATED else None
    except InputError:
        matrix = None
    if matrix is None:
        return None
    say, columns = style.words, columns_of(sample.names, matrix)
    if style.max_rows is not None and 2 * sample.n_variables <= style.max_rows:
        style = style._replace(max_rows=None)
    notes = [say("read correlation_matrix")]
    return Table(say("correlation_matrix"), say("variable"), sample.names, columns, style, notes=notes)


def adequacy_table(study: _core.Study, names: Names, style: Style) -> Table:
    say, adequacy, why = style.words, study.adequacy, study.why_no_adequacy
    if adequacy is None:
        reasons = say.texts(all_named([why] if why else [], names))
        return statistics_table(
            say("adequacy"), [], [say("undefined", reason=each) for each in reasons], style
        )
    rows = [
        (say("kmo"), adequacy.kmo, "ratio"),
        (say("bartlett_chi2"), adequacy.bartlett_chi2, "ratio"),
        (say("df"), None if adequacy.bartlett_chi2 is None else adequacy.bartlett_df, "count"),
        (say("p_value"), adequacy.bartlett_p, "p"),
    ]
    return statistics_table(
        say("adequacy"), rows, [say("read adequacy"), *say.texts(all_named(adequacy.notes, names))], style
    )


def retention_table(study: _core.Study, asked: Count, kept: int, names: Names, style: Style) -> Table:
    say, found = style.words, study.retention
    if study.rule is None:
        decision = say("chosen_by_user" if isinstance(asked, int) else "chosen_by_share", m=kept, share=asked)
    else:
        rule = "above_mean" if study.rule == "kaiser" and study.of_covariances else study.rule
        decision = say("chosen_by_rule", m=kept, rule=say(rule))
    reasons = {rule: why for rule in RULES if (why := found.reason(rule))}
    texts = zip(reasons, say.texts(all_named(reasons.values(), names)), strict=True)
    notes = [
        decision,
        say("read retention"),
        *(say("no_answer", rule=say(rule), reason=why) for rule, why in texts),
    ]
    notes += say.texts(all_named(study.retention_notes, names))
    answers = {say(rule): answer for rule in RULES if (answer := found.answer(rule)) is not None}
    rules, column = list(answers), Column(say("suggested"), list(answers.values()), "count")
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

"""The tables of Q mode."""

from __future__ import annotations

import numpy as np

from .._analyses.q_mode import QMode
from .model_tables import columns_of, row_order
from .table import Column, Style, Table


def q_tables(result: QMode, style: Style) -> dict[str, Table]:
    """Rows that were left out are in none of them."""
    say, factors, m = style.words, result.factor_names, result.n_factors
    labels, used = result._rows_used()
    loadings, sizes = result.loadings[used], np.bincount(np.asarray(result.groups)[used], minlength=2 * m)

    def by_factor(title: str, columns: list[Column], guide: str) -> Table:
        return Table(say(title), say("factor"), factors, columns, style, notes=[say(guide)])

    variance = [
        Column(say("eigenvalue"), result.eigenvalues),
        Column(say("total"), result.variance, group=say("rotation_sums")),
        Column(say("share"), 100 * result.proportion, "percent", say("rotation_sums")),
        Column(say("cumulative"), 100 * result.cumulative, "percent", say("rotation_sums")),
    ]
    poles = [
        Column(say("positive_pole"), sizes[:m].tolist(), "count"),
        Column(say("negative_pole"), sizes[m:].tolist(), "count"),
    ]
    communalities = Column(say("communality"), result.communalities[used], role="apart")
    tables = {
        "variance": by_factor("variance", variance, "read q_variance"),
        "groups": by_factor("groups", poles, "read groups"),
        "profiles": Table(
            say("profiles"),
            say("variable"),
            result.names,
            columns_of(factors, result.scores),
            style,
            notes=[say("read profiles")],
            **row_order(result.scores, style, sorts=False),
        ),
        "loadings": Table(
            say("q_loadings"),
            say("q_row"),
            labels,
            [*columns_of(factors, loadings), communalities],
            style,
            notes=[say("read q_loadings")],
            loading_units=np.ones(len(used)),
            **row_order(loadings, style),
        ),
    }
    if m > 1 and result._known_setup().rotation.is_oblique:
        columns = columns_of(factors, result.factor_correlations)
        tables["factor_correlations"] = by_factor("factor_correlations", columns, "read factor_correlations")
    return tables

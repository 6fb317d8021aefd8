"""The ranking of rows in a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from .. import _core
from .._analyses.fit_result import Fit
from .._analyses.scoring import Composite, Weights
from .._findings import listing
from .._input.names import positions_of
from .._input.rotation import as_rotation
from .._types import Array
from .table import Column, Style, Table
from .variance import is_rotated, numbered

_MOST_TERMS = 12


def ranked(
    fit: Fit,
    weights: Weights,
    less_is_better: Iterable[str | int],
    labels: Sequence[str] | None,
    method: str,
    style: Style,
) -> tuple[Composite, Table]:
    """Best first, with each factor's score and rank. Of a long ranking, both ends are shown."""
    say = style.words
    against = [fit.names[j] for j in positions_of(less_is_better, fit.names, "less_is_better")]
    if isinstance(weights, str) and weights == "first" and is_rotated(fit):
        fit = Fit(_core.rotate_fit(fit._core, as_rotation(None)._core), fit.sample)
    composite = fit.composite(weights=weights, less_is_better=against, method=method)
    score, rank = np.asarray(composite.score), np.asarray(composite.rank, dtype=np.float64)
    scores = np.where(np.isnan(score)[:, None], np.nan, fit.scores(fit.sample.data, method))
    ranks = _core.factor_ranks(scores, score, composite.weights)
    columns = [Column(say("rank"), rank, "count"), Column(say("composite_score"), score)]
    for k, name in enumerate(fit.factor_names):
        columns += [Column(name, scores[:, k]), Column(say("factor_rank", factor=name), ranks[:, k], "count")]
    notes = [say("read composite", formula=_formula(composite.weights, fit.factor_names, style.decimals))]
    if against:
        notes.append(say("less_is_better", names=listing(against)))
    if turned := [fit.factor_names[k] for k in np.flatnonzero(composite.weights < 0)]:
        notes.append(say("turned", names=listing(turned)))
    order = np.argsort(rank, kind="stable")
    places = np.argsort(order)
    from_end = np.abs(np.count_nonzero(~np.isnan(rank)) - 1 - places)
    priority = np.where(np.isnan(rank), len(rank), np.minimum(places, from_end))
    rows = labels or numbered(len(rank))
    if unranked := [rows[i] for i in np.flatnonzero(np.isnan(rank)).tolist()]:
        notes.append(say("unranked", names=listing(unranked)))
    return composite, Table(
        say("composite"), say("row"), rows, columns, style, notes=notes, order=order, priority=priority
    )


def _formula(weights: Array, names: Sequence[str], decimals: int) -> str:
    terms = [
        f"{'-' if weight < 0 else '+'} {abs(weight):.{decimals}f} {name}"
        for weight, name in zip(weights[:_MOST_TERMS], names, strict=False)
    ]
    return " ".join(terms + ["+ ..."] * (len(weights) > _MOST_TERMS)).removeprefix("+ ")

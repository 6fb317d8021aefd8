"""The profiles of Q mode's factors."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._analyses.q_mode import QMode
from .._findings import InputError
from .._report.canvas import (
    COLOURS,
    GREY,
    MARKERS,
    axes,
    finish,
    folded,
    label_inches,
    legend,
    n_lines,
    plain,
)
from ._model import shown_rows, words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def profiles(
    result: QMode, ax: Axes | None = None, *, max_variables: int | None = 50, language: str | None = None
) -> Axes:
    """The typical row of each factor of `q_mode`, as a line through its scores on the variables.

    Past `max_variables`, only those on which some factor is most extreme are drawn. None draws all.
    """
    if not isinstance(result, QMode):
        raise InputError(f"This plot needs the result of q_mode, not {type(result).__name__}.")
    say, total = words_for(result, language), len(result.names)
    rows = shown_rows(result.scores, max_variables, sort=False)
    labels, places = folded(result.names[j] for j in rows), np.arange(len(rows))
    down = max(len(rows) * (0.1 + 0.17 * max(map(n_lines, labels))), 0.25 * result.n_factors) + 0.9
    ax = axes(ax, (5.5 + label_inches(labels, 10), min(max(down, 3), 100)))
    lines = [
        ax.plot(scores, places, color=COLOURS[k % len(COLOURS)], marker=MARKERS[k % len(MARKERS)], lw=1)[0]
        for k, scores in enumerate(result.scores[rows].T)
    ]
    legend(ax, lines, result.factor_names, loc="upper left", bbox_to_anchor=(1, 1))
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set_yticks(places, labels, **plain())
    ax.set_ylim(len(rows) - 0.5, -0.5)
    if len(rows) < total:
        ax.set_title(say("variables_left_out", shown=len(rows), total=total), **plain(fontsize=9))
    finish(ax, say("profile"), "")
    return ax

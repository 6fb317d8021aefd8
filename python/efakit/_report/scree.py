"""The drawing of a scree plot, for a report's page and for `efakit.plot`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._analyses.retention import ParallelAnalysis
from .._types import Array
from .canvas import BLUE, GREY, VERMILION, drawable, finish, legend
from .words import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

USUAL_LENGTH = 30


def draw_scree(
    ax: Axes,
    eigenvalues: Array,
    line: ParallelAnalysis | None,
    kept: int,
    say: Words,
    length: int | None = None,
) -> Axes:
    say = drawable(say)
    shown = eigenvalues[: length or max(USUAL_LENGTH, kept + 5)]
    numbers = np.arange(1, len(shown) + 1)
    ax.plot(
        numbers, shown, "o-", color=BLUE, mfc="white", ms=5, label=say("eigenvalue"), clip_on=False, zorder=3
    )
    ax.plot(numbers[:kept], shown[:kept], "o", color=BLUE, ms=5, zorder=4)
    if line is not None:
        limits = line.threshold[: len(shown)]
        ax.plot(numbers[: len(limits)], limits, "--", color=VERMILION, label=say("parallel"))
        legend(ax, ax.lines[-3::2], [say("eigenvalue"), say("parallel")], loc="best")
    if shown[-1] < 0:
        ax.axhline(0, color=GREY, linewidth=0.6)
    else:
        ax.set_ylim(bottom=0)
    ax.locator_params(axis="x", integer=True)
    ax.set_xlim(0.5, len(shown) + 0.5)
    finish(ax, say("factor"), say("eigenvalue"))
    return ax

"""The heat map of loadings."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._input.checks import blank_size, flag
from .._optional import require
from .._report.canvas import BLUE, VERMILION, axes, folded, label_inches, n_lines, plain
from ._model import Model, left_out, shown_rows, solution_of, variable_labels, words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COLUMNS_WITH_NUMBERS = 14


def loadings(
    model: Model,
    ax: Axes | None = None,
    *,
    sort: bool = True,
    blank: float = 0.0,
    colorbar: bool = True,
    max_variables: int | None = 50,
    language: str | None = None,
) -> Axes:
    """The loadings as a heat map: blue is positive and orange negative.

    Args:
        model: The result of fit, pca, analyze, schmid_leiman or q_mode.
        sort: Group the variables by their main factor.
        blank: Write no number for loadings of less than this size.
        max_variables: Past this many, only those that load most on each factor are drawn. None draws all.
    """
    say, solution = words_for(model, language), solution_of(model)
    blank, colorbar = blank_size(blank), flag(colorbar, "colorbar")
    rows = shown_rows(solution.grouping, max_variables, flag(sort, "sort"))
    values, labels = solution.loadings[rows], folded(variable_labels(solution, rows))
    has_numbers = values.shape[1] <= _MOST_COLUMNS_WITH_NUMBERS
    columns = range(0, values.shape[1], -(-values.shape[1] // 40))
    names = folded((solution.factor_names[k] for k in columns), 14 if has_numbers else 0)
    cell = max(label_inches(names, 10) + 0.15, 0.7) if has_numbers else 0.3
    across = min(values.shape[1] * cell, 16) + label_inches(labels, 10) + 1.4
    down = len(rows) * (0.1 + 0.17 * max(map(n_lines, labels))) + 0.17 * max(map(n_lines, names)) + 0.55
    ax = axes(ax, (max(across, 3.5), min(max(down, 2.4), 100)))
    limit = max(float(np.abs(values).max()), 1.0 if solution.units is None else 0.0) or 1.0
    scale = require("matplotlib.colors", "plot").LinearSegmentedColormap.from_list(
        "loadings", [VERMILION, "#F7F7F7", BLUE]
    )
    image = ax.imshow(values, cmap=scale, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest")
    ax.set_xticks(columns, names, **plain(rotation=0 if has_numbers else 90))
    ax.set_yticks(range(len(rows)), labels, **plain())
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    ax.set_xlabel(left_out(solution, rows, say), **plain(fontsize=9))
    if has_numbers:
        for row, column in np.argwhere(solution.reach(blank)[rows]):
            value = values[row, column]
            colour = "white" if value > 0.75 * limit else "black"
            ax.text(column, row, solution.text_of(value), ha="center", va="center", color=colour, fontsize=9)
    if colorbar:
        bar = ax.figure.colorbar(image, ax=ax, aspect=max(15, 1.6 * len(rows)))
        bar.set_label(say("loading"), **plain())
        bar.ax.spines[:].set_visible(False)
    return ax

"""The path diagram."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._analyses.fit_result import Fit
from .._analyses.scoring import groups_of
from .._input.checks import blank_size
from .._report.canvas import BLUE, GREY, VERMILION, axes, label_inches, plain
from .._report.model_tables import loading_units
from .._types import Array, Integers
from ._model import Model, left_out, model_of, shown_rows, variable_labels, words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In inches on a new figure: the room for the arcs, and the length of the paths.
_ARCS, _PATHS = 1.3, 3.4
_FACTOR_RADIUS = 16
_BEHIND_NUMBER = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none"}


def diagram(
    model: Model,
    ax: Axes | None = None,
    *,
    blank: float = 0.3,
    max_variables: int | None = 40,
    language: str | None = None,
) -> Axes:
    """Factors as circles, variables as boxes, loadings as arrows and factor correlations as arcs.

    A negative loading is orange and dashed.

    Args:
        model: The result of fit, pca or analyze.
        blank: Leave out loadings and correlations of less than this size, but not a variable's largest.
        max_variables: Past this many, only those that load most on each factor are drawn. None draws all.
    """
    say, solution = words_for(model, language), model_of(model)
    blank = blank_size(blank)
    rows = shown_rows(solution, max_variables, sort=True)
    values, labels = solution.loadings[rows], variable_labels(solution, rows)
    drawn = np.abs(values) >= blank * loading_units(solution)[rows, None]
    drawn[np.arange(len(rows)), groups_of(values)] = True
    drawn &= values != 0
    factors = np.flatnonzero(drawn.any(axis=0))
    phi = solution.factor_correlations if isinstance(solution, Fit) else np.eye(values.shape[1])
    phi = np.triu(phi[np.ix_(factors, factors)], 1)
    arcs = np.argwhere(np.abs(phi) >= max(blank, 0.005))
    left, right = (_ARCS if len(arcs) else 0.4), _PATHS + label_inches(labels, 10) + 0.3
    ax = axes(ax, (left + right, min(max(0.34 * len(rows), 0.62 * len(factors)) + 0.5, 100)))
    ax.set(xlim=(-left, right), ylim=(1, 0))
    ax.set_axis_off()
    ax.set_title(left_out(solution, rows, say), **plain(fontsize=9))
    heights, levels = _evenly(len(rows)), _evenly(len(factors))
    box = {"boxstyle": "square,pad=0.3", "facecolor": "white", "edgecolor": GREY}
    for label, height in zip(labels, heights, strict=True):
        ax.text(_PATHS + 0.05, height, label, va="center", bbox=box, **plain(fontsize=10))
    ax.scatter(
        np.zeros(len(levels)), levels, (2 * _FACTOR_RADIUS) ** 2, "#E3F0F8", edgecolors=BLUE, clip_on=False
    )
    for k, level in zip(factors, levels, strict=True):
        ax.text(0, level, solution.factor_names[k], ha="center", va="center", fontsize=10)
    _draw_paths(ax, values[:, factors], drawn[:, factors], levels, heights, solution.standardize)
    _draw_arcs(ax, phi, arcs, levels)
    return ax


def _evenly(count: int) -> Array:
    return (np.arange(count) + 0.5) / max(count, 1)


def _line(value: float, weight: float) -> dict[str, Any]:
    colour, dashes = (BLUE, "-") if value > 0 else (VERMILION, "--")
    return {"color": colour, "linestyle": dashes, "linewidth": 0.4 + 1.4 * weight}


def _draw_paths(
    ax: Axes, values: Array, drawn: Any, levels: Array, heights: Array, standardized: bool
) -> None:
    largest = np.abs(values).max(initial=0)
    places: list[tuple[float, float]] = []
    for row, k in sorted(np.argwhere(drawn).tolist(), key=lambda at: -abs(values[at[0], at[1]])):
        value, rise = values[row, k], heights[row] - levels[k]
        arrow = {
            "arrowstyle": "-|>",
            "shrinkA": _FACTOR_RADIUS,
            "shrinkB": 0,
            **_line(value, abs(value) / largest),
        }
        ax.annotate("", (_PATHS, heights[row]), (0, levels[k]), arrowprops=arrow)
        # The number goes as near its variable as the others let it.
        spots = [(along, levels[k] + along * rise) for along in np.arange(0.8, 0.2, -0.05)]
        free = (
            s
            for s in spots
            if all(abs(s[0] - x) > 0.12 or abs(s[1] - y) > 0.5 / len(heights) for x, y in places)
        )
        places.append(next(free, spots[-1]))
        _write(ax, places[-1][0] * _PATHS, places[-1][1], format(value, ".2f" if standardized else ".3g"))


def _draw_arcs(ax: Axes, phi: Array, arcs: Integers, levels: Array) -> None:
    """Half ellipses, which reach farther out the farther apart their factors are."""
    angles = np.linspace(0, np.pi, 60)
    for first, second in arcs:
        reach = (_ARCS - 0.25) * (0.35 + 0.65 * (second - first) / max(len(levels) - 1, 2))
        middle, half = (levels[first] + levels[second]) / 2, (levels[second] - levels[first]) / 2
        line: dict[str, Any] = _line(phi[first, second], 0.3) | {"color": GREY}
        ax.plot(-reach * np.sin(angles), middle - half * np.cos(angles), zorder=0, **line)
        _write(ax, -reach, middle, f"{phi[first, second]:.2f}")


def _write(ax: Axes, x: float, y: float, number: str) -> None:
    ax.text(
        x, y, number.replace("-", "−"), ha="center", va="center", fontsize=8, bbox=_BEHIND_NUMBER, zorder=4
    )

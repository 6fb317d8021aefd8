"""The path diagram. It is laid out in inches, and shrinks as a whole into smaller Axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._analyses.scoring import groups_of
from .._input.checks import blank_size
from .._optional import require
from .._report.canvas import BLUE, GREY, VERMILION, axes, folded, label_inches, n_lines, plain
from .._report.words import Words
from .._types import Array, Flags, Integers
from ._model import Model, Solution, left_out, number, shown_rows, solution_of, variable_labels, words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The length of the paths, a line of a label, what a box adds to its lines, and the space between boxes.
_PATHS, _LINE, _PADDING, _SPACE = 2.8, 0.17, 0.08, 0.09
# More arcs than those of five factors hide one another.
_MOST_ARCS = 10
_BEHIND_NUMBER = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none"}


def diagram(
    model: Model,
    ax: Axes | None = None,
    *,
    blank: float | None = None,
    max_variables: int | None = 40,
    language: str | None = None,
) -> Axes:
    """Factors as ovals, variables as boxes, loadings as arrows and factor correlations as arcs.

    A negative loading is orange and dashed. A general factor stands on the other side of the variables. Of
    more than ten factor correlations, the ten largest are drawn. A caption says what is left out.

    Args:
        model: The result of fit, pca, analyze, schmid_leiman or q_mode.
        blank: Leave out loadings of less than this size, but not a variable's largest, or its general one.
            None is 0.3, or 0.2 beside a general factor.
        max_variables: Past this many, only those that load most on each factor are drawn. None draws all.
    """
    say, solution = words_for(model, language), solution_of(model)
    general = int(solution.has_general)
    blank = (0.2 if general else 0.3) if blank is None else blank_size(blank)
    rows = shown_rows(solution.grouping, max_variables, sort=True)
    values, drawn = solution.loadings[rows], solution.reach(blank)[rows]
    drawn[np.arange(len(rows)), 0 if general else groups_of(values)] = True
    drawn &= values != 0
    factors = general + np.flatnonzero(drawn[:, general:].any(axis=0))
    phi = np.triu(solution.factor_correlations[np.ix_(factors, factors)], 1)
    # Orthogonal factors have none, but for rounding.
    pairs = np.argwhere(np.abs(phi) > 1e-9)
    sizes = np.abs(phi[tuple(pairs.T)])
    arcs = pairs[np.argsort(-sizes, kind="stable")[:_MOST_ARCS]]

    labels, names = folded(variable_labels(solution, rows)), folded(solution.factor_names, 16)
    # An ellipse around a rectangle is sqrt(2) times as large.
    oval = 1.42 * np.array([label_inches(names, 10), _LINE * max(map(n_lines, names))]) + 0.1
    oval = np.maximum(oval, 0.46)
    box, tall = (
        1.05 * label_inches(labels, 10) + 2 * _PADDING,
        _LINE * np.array([*map(n_lines, labels)]) + _PADDING,
    )
    height = max((tall + _SPACE).sum(), len(factors) * (oval[1] + 0.25), oval[1])
    heights = (np.cumsum(tall + _SPACE) - (tall + _SPACE) / 2) * height / (tall + _SPACE).sum()
    levels = (np.arange(len(factors)) + 0.5) * height / max(len(factors), 1)
    reach = 0.3 + 0.35 * min(np.diff(arcs).max(), 5) if len(arcs) else 0
    left, right = oval[0] + reach + 0.1, _PATHS + box + general * (_PATHS + oval[0]) + 0.05
    notes = folded(_notes(solution, rows, drawn, sizes, blank, say), int(15 * (left + right)))
    bottom = height + 0.1 + _LINE * sum(map(n_lines, notes))
    sheet = _Sheet(ax, left, right, bottom, solution, float(np.abs(values).max()))

    for label, middle, size in zip(labels, heights, tall, strict=True):
        sheet.shape("Rectangle", (_PATHS, middle - size / 2), box, size, facecolor="white", edgecolor=GREY)
        sheet.text(_PATHS + _PADDING, middle, label, 10)
    centres = {k: (-oval[0] / 2, level) for k, level in zip(factors.tolist(), levels, strict=True)}
    if general:
        centres[0] = (2 * _PATHS + box + oval[0] / 2, height / 2)
    for k, centre in centres.items():
        sheet.shape("Ellipse", centre, *oval, facecolor="#E3F0F8", edgecolor=BLUE)
        sheet.text(*centre, names[k], 10, ha="center")
    for row, k in sorted(np.argwhere(drawn).tolist(), key=lambda at: -abs(values[at[0], at[1]])):
        start, end = (2 * _PATHS + box, _PATHS + box) if k < general else (0, _PATHS)
        sheet.path(np.array([start, centres[k][1]]), np.array([end, heights[row]]), values[row, k])
    for first, second in arcs:
        share = (second - first) / np.diff(arcs).max()
        sheet.arc(
            -oval[0], levels[first], levels[second], (reach - 0.2) * (0.15 + 0.85 * share), phi[first, second]
        )
    sheet.text(-left + 0.05, (height + 0.1 + bottom) / 2, "\n".join(notes), 8, color="#444444")
    return sheet.ax


def _notes(
    solution: Solution, rows: Integers, drawn: Flags, sizes: Array, blank: float, say: Words
) -> list[str]:
    """What is not drawn. `sizes` are those of the correlations between the factors that are."""
    notes = [left_out(solution, rows, say)]
    if (~drawn & (solution.loadings[rows] != 0)).any():
        notes.append(say("group_paths_left_out" if solution.has_general else "paths_left_out", limit=blank))
    if count := np.count_nonzero(~drawn.any(axis=0)):
        notes.append(say("factors_left_out", count=count, total=drawn.shape[1]))
    if len(hidden := np.sort(sizes)[:-_MOST_ARCS]):
        notes.append(say("arcs_left_out", count=len(hidden), total=len(sizes), limit=hidden[-1]))
    return [note for note in notes if note]


class _Sheet:
    def __init__(
        self, ax: Axes | None, left: float, right: float, bottom: float, solution: Solution, largest: float
    ) -> None:
        self.ax = axes(ax, (left + right + 0.1, min(bottom, 100) + 0.1))
        self.ax.set(xlim=(-left, right), ylim=(bottom, 0))
        self.ax.set_axis_off()
        frame = np.array(self.ax.get_window_extent().size) / self.ax.figure.dpi
        room = (left + right, 100) if ax is None else frame
        self._scale = min(1, room[0] / (left + right), room[1] / bottom)
        self._solution, self._largest = solution, largest
        self._numbers: list[Array] = []

    def shape(self, name: str, *sizes: Any, **look: Any) -> None:
        self.ax.add_patch(getattr(require("matplotlib.patches", "plot"), name)(*sizes, **look, zorder=2))

    def text(self, x: float, y: float, text: str, points: float, **look: Any) -> None:
        self.ax.text(x, y, text, **plain(fontsize=points * self._scale, va="center", zorder=4, **look))

    def path(self, start: Array, end: Array, value: float) -> None:
        colour, dashes = (BLUE, "-") if value > 0 else (VERMILION, "--")
        look = {"color": colour, "linestyle": dashes, "linewidth": 0.4 + 1.4 * abs(value) / self._largest}
        arrow = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0, **look}
        self.ax.annotate("", tuple(end), tuple(start), arrowprops=arrow, fontsize=10 * self._scale)
        # The number goes as near its variable as the others let it.
        self._number(
            start + np.arange(0.82, 0.2, -0.04)[:, None] * (end - start), self._solution.text_of(value)
        )

    def arc(self, x: float, top: float, bottom: float, reach: float, value: float) -> None:
        """A half ellipse, with its number as near its tip as the others let it."""
        angles = np.linspace(0, np.pi, 61)
        points = np.c_[x - reach * np.sin(angles), (top + bottom - (bottom - top) * np.cos(angles)) / 2]
        self.ax.plot(*points.T, color=GREY, linestyle="-" if value > 0 else "--", linewidth=0.8, zorder=0)
        self._number(points[np.argsort(np.abs(angles - np.pi / 2))[:30]], number(value))

    def _number(self, spots: Array, text: str) -> None:
        """At the first of the spots that is free."""
        gaps = np.abs(spots[:, None] - np.reshape(self._numbers, (-1, 2)))
        is_free = np.all(np.any(gaps > (0.36, 0.15), axis=2), axis=1)
        self._numbers.append(spot := spots[is_free.argmax()])
        self.text(spot[0], spot[1], text, 8, ha="center", bbox=_BEHIND_NUMBER)

"""Variables, and rows with them, in the plane of two factors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._analyses.pca import Pca
from .._analyses.scoring import groups_of
from .._input.labels import labels_for, without_labels
from .._input.names import is_counting
from .._report.canvas import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    VERMILION,
    axes,
    finish,
    folded,
    label_inches,
    legend,
    n_lines,
    plain,
)
from .._report.layout import width
from .._report.report import Report
from .._types import Array, Data, Integers
from ._labels import label_points
from ._model import (
    Model,
    Solution,
    left_out,
    longest_rows,
    model_of,
    solution_of,
    two_factors,
    variable_labels,
    words_for,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROW_LABELS = 60
_MOST_IN_LEGEND = 12
# Past this many, markers are small and faint, and a vector file holds them as an image.
_CROWD = 1000
# In columns of text: a line of a label, all the labels that need several lines, and a line of the key.
_LONGEST_LINE, _MOST_LONG_TEXT, _KEY_LINE = 22, 300, 96


def factor_plane(
    model: Model,
    ax: Axes | None = None,
    *,
    factors: Sequence[int | str] = (0, 1),
    max_variables: int | None = 40,
    language: str | None = None,
) -> Axes:
    """Each variable at its loadings on two factors, with a colour and a marker for its main factor.

    Args:
        model: The result of fit, pca, analyze, schmid_leiman or q_mode.
        factors: Their names, or their positions from 0.
        max_variables: Past this many, only those farthest from the origin are named. None names all.
    """
    say, solution = words_for(model, language), solution_of(model)
    pair = two_factors(solution, factors)
    points, groups = solution.loadings[:, pair], groups_of(solution.grouping) + solution.has_general
    rows = longest_rows(points, max_variables)
    labels, key = _keyed(variable_labels(solution, rows), rows)
    present = np.unique(groups)
    names = folded((solution.factor_names[k] for k in present), 24)
    ax = _square(ax, 6.2 + max(label_inches(names, 10), 0.8) + 0.4, 6, key)
    marks = []
    for group in present:
        look: dict[str, Any] = {
            "color": COLOURS[group % len(COLOURS)],
            "marker": MARKERS[group % len(MARKERS)],
        }
        x, y = points[groups == group].T
        marks.append(ax.scatter(x, y, **look, **_crowding(len(points), 36), zorder=3))
    if 1 < len(present) <= _MOST_IN_LEGEND:
        legend(ax, marks, names, title=say("main_factor"), loc="upper left", bbox_to_anchor=(1, 1))
    _frame(ax, solution, pair, points, margin=0.22)
    ax.set_title(left_out(solution, rows, say), **plain(fontsize=9))
    label_points(ax, points[rows], labels, [{"fontsize": 9}] * len(rows))
    return ax


def biplot(
    model: Model,
    data: Data = None,
    ax: Axes | None = None,
    *,
    factors: Sequence[int | str] = (0, 1),
    labels: Iterable[object] | bool = True,
    max_variables: int | None = 20,
    language: str | None = None,
) -> Axes:
    """The rows at their scores, and the variables as arrows that the top and right axes measure.

    A row's projection on an arrow approximates its value of that variable. So the arrows are a fit's
    loadings, and for `pca`, whose scores have the eigenvalues as variances, the eigenvectors.

    Args:
        model: The result of fit, pca or analyze.
        data: The rows to score. By default the sample's own.
        factors: Their names, or their positions from 0.
        labels: The rows' names, or the name of a column of `data`. True takes a report's labels or a pandas
            index, unless it only counts. Of over 60 rows, the 15 farthest out are named.
        max_variables: Past this many, only the longest arrows are drawn. None draws all.
    """
    say, fitted, solution = words_for(model, language), model_of(model), solution_of(model)
    pair = two_factors(solution, factors)
    data, given = without_labels(data, None if isinstance(labels, bool) else labels)
    if labels is True and data is None and isinstance(model, Report):
        given = model.labels
    scores = np.asarray(fitted.scores(data))[:, pair]
    names = (
        None if labels is False else labels_for(fitted.sample if data is None else data, given, len(scores))
    )
    names = () if names is None or (labels is True and is_counting(names)) else names
    arrows = (fitted.eigenvectors if isinstance(fitted, Pca) else fitted.loadings)[:, pair]
    rows = longest_rows(arrows, max_variables)
    variables, key = _keyed(variable_labels(solution, rows), rows)
    reach = float(np.nanmax(np.abs(scores), initial=0)) or 1.0
    stretch = 0.85 * reach / (float(np.abs(arrows).max()) or 1.0)
    ax = _square(ax, 6.8, 6.6, key)
    look: dict[str, Any] = {"color": BLUE, "alpha": 0.8 if names else 0.35, **_crowding(len(scores), 14)}
    ax.scatter(scores[:, 0], scores[:, 1], **look)
    tips = stretch * arrows[rows]
    for tip in tips:
        ax.annotate(
            "", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": VERMILION, "shrinkA": 0, "shrinkB": 0}
        )
    _frame(ax, solution, pair, np.vstack([scores, tips]), margin=0.12)
    scale: Any = (lambda value: value / stretch, lambda value: value * stretch)
    for other in ax.secondary_xaxis("top", functions=scale), ax.secondary_yaxis("right", functions=scale):
        other.set_color(VERMILION)
    ax.set_title(left_out(solution, rows, say), **plain(fontsize=9))
    shafts = (np.linspace(0, 1, 40)[:, None, None] * tips).reshape(-1, 2)
    named = _named_rows(scores) if names else np.arange(0)
    texts = [*variables, *folded((names[i] for i in named), _LONGEST_LINE)]
    styles = [{"fontsize": 9.5, "color": VERMILION}] * len(rows) + [
        {"fontsize": 7, "color": "#444444"}
    ] * len(named)
    label_points(ax, np.vstack([tips, scores[named]]), texts, styles, avoided=shafts)
    return ax


def _crowding(count: int, size: float) -> dict[str, Any]:
    crowded = {"s": size / 4, "alpha": 0.25, "rasterized": True}
    return {"linewidths": 0, **(crowded if count > _CROWD else {"s": size})}


def _keyed(labels: list[str], rows: Integers) -> tuple[list[str], list[str]]:
    """The labels for the points and no key; or, if they would bury the points, numbers and their key."""
    if sum(width(label) for label in labels if width(label) > _LONGEST_LINE) <= _MOST_LONG_TEXT:
        return folded(labels, _LONGEST_LINE), []
    key = (f"{j + 1}. {label}" for j, label in sorted(zip(rows.tolist(), labels, strict=True)))
    return [str(j + 1) for j in rows], folded(key, _KEY_LINE)


def _square(ax: Axes | None, across: float, down: float, key: list[str]) -> Axes:
    """The Axes, with the key below it."""
    ax = axes(ax, (across, min(down + 0.15 * sum(map(n_lines, key)) + 0.6 * bool(key), 100)))
    if key:
        place: dict[str, Any] = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points"}
        ax.annotate("\n".join(key), (0, 0), (-30, -8), **place, **plain(fontsize=8, va="top"))
    return ax


def _frame(ax: Axes, model: Solution, pair: list[int], points: Array, margin: float) -> None:
    """A square around the points and the origin, with a margin for the labels."""
    low, high = np.nanmin(points, axis=0, initial=0), np.nanmax(points, axis=0, initial=0)
    half = (0.5 + margin) * (float((high - low).max()) or 1.0)
    x, y = (low + high) / 2
    ax.set(xlim=(x - half, x + half), ylim=(y - half, y + half), aspect="equal")
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    shares = ["" if model.proportion is None else f" ({model.proportion[k]:.1%})" for k in pair]
    finish(ax, *folded((model.factor_names[k] + share for k, share in zip(pair, shares, strict=True)), 60))


def _named_rows(scores: Array) -> Integers:
    scored = np.flatnonzero(~np.isnan(scores[:, 0]))
    return scored[longest_rows(scores[scored], None if len(scored) <= _MOST_ROW_LABELS else 15)]

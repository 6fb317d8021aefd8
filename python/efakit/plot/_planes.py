"""Variables, and rows with them, in the plane of two factors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._analyses.fit_result import Fit
from .._analyses.pca import Pca
from .._analyses.scoring import groups_of
from .._findings import InputError
from .._input.rows import row_labels
from .._report.canvas import BLUE, COLOURS, GREY, MARKERS, VERMILION, axes, finish, folded, plain
from .._types import Array, Data, Integers
from ._labels import label_points
from ._model import Model, left_out, longest_rows, model_of, two_factors, variable_labels, words_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROW_LABELS = 60
_MOST_IN_LEGEND = 12
# Past this many, markers are small and faint, and a vector file holds them as an image.
_CROWD = 1000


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
        model: The result of fit, pca or analyze.
        factors: Their names, or their positions from 0.
        max_variables: Past this many, only those farthest from the origin are named. None names all.
    """
    say, solution = words_for(model, language), model_of(model)
    pair = two_factors(solution, factors)
    points, groups = solution.loadings[:, pair], groups_of(solution.loadings)
    rows = longest_rows(points, max_variables)
    ax = axes(ax, (7.4, 6))
    for group in np.unique(groups):
        look: dict[str, Any] = {
            "color": COLOURS[group % len(COLOURS)],
            "marker": MARKERS[group % len(MARKERS)],
        }
        name = solution.factor_names[group]
        x, y = points[groups == group].T
        ax.scatter(x, y, **look, **_crowding(len(points), 36), label=name, zorder=3)
    if 1 < len(np.unique(groups)) <= _MOST_IN_LEGEND:
        legend = ax.legend(title=say("main_factor"), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        legend.get_title().set(**plain())
    _frame(ax, solution, pair, points, margin=0.22)
    ax.set_title(left_out(solution, rows, say), **plain(fontsize=9))
    label_points(ax, points[rows], variable_labels(solution, rows), [{"fontsize": 9}] * len(rows))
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
        labels: The rows' names. True takes a pandas index, unless it only counts. Of over 60 rows, the 15
            farthest out are named.
        max_variables: Past this many, only the longest arrows are drawn. None draws all.
    """
    say, solution = words_for(model, language), model_of(model)
    pair = two_factors(solution, factors)
    scores = np.asarray(solution.scores(data))[:, pair]
    names = _row_names(labels, solution.sample if data is None else data, len(scores))
    arrows = (solution.eigenvectors if isinstance(solution, Pca) else solution.loadings)[:, pair]
    rows = longest_rows(arrows, max_variables)
    reach = float(np.nanmax(np.abs(scores), initial=0)) or 1.0
    stretch = 0.85 * reach / (float(np.abs(arrows).max()) or 1.0)
    ax = axes(ax, (6.8, 6.6))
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
    texts = [*variable_labels(solution, rows), *(folded(names[i], 32) for i in named)]
    styles = [{"fontsize": 9.5, "color": VERMILION}] * len(rows) + [
        {"fontsize": 7, "color": "#444444"}
    ] * len(named)
    label_points(ax, np.vstack([tips, scores[named]]), texts, styles, avoided=shafts)
    return ax


def _crowding(count: int, size: float) -> dict[str, Any]:
    crowded = {"s": size / 4, "alpha": 0.25, "rasterized": True}
    return {"linewidths": 0, **(crowded if count > _CROWD else {"s": size})}


def _frame(ax: Axes, model: Fit | Pca, pair: list[int], points: Array, margin: float) -> None:
    """A square around the points and the origin, with a margin for the labels."""
    low, high = np.nanmin(points, axis=0, initial=0), np.nanmax(points, axis=0, initial=0)
    half = (0.5 + margin) * (float((high - low).max()) or 1.0)
    x, y = (low + high) / 2
    ax.set(xlim=(x - half, x + half), ylim=(y - half, y + half), aspect="equal")
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    finish(ax, *(f"{model.factor_names[k]} ({model.proportion[k]:.1%})" for k in pair))


def _row_names(labels: Iterable[object] | bool, data: Data, count: int) -> list[str]:
    if isinstance(labels, bool):
        index = row_labels(data) if labels else None
        return [] if index is None or index == list(range(count)) else list(map(str, index))
    names = list(map(str, labels))
    if len(names) != count:
        raise InputError(f"There are {len(names)} labels for {count} rows.")
    return names


def _named_rows(scores: Array) -> Integers:
    scored = np.flatnonzero(~np.isnan(scores[:, 0]))
    return scored[longest_rows(scores[scored], None if len(scored) <= _MOST_ROW_LABELS else 15)]

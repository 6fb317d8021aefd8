"""Labels for points, placed so that they cover neither each other nor the points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._report.canvas import GREY, plain
from .._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In points, from a marker to the nearest edge of its label. Past the second, a line joins them.
_DISTANCES = (4, 7, 14, 22, 32, 44, 58)
_ANGLES = np.radians(np.arange(0, 360, 22.5))
_MARKER_RADIUS = 3
_BEHIND_LABEL = {"boxstyle": "square,pad=0.05", "facecolor": "white", "edgecolor": "none", "alpha": 0.7}


def label_points(
    ax: Axes,
    points: Array,
    labels: Sequence[str],
    styles: Sequence[dict[str, Any]],
    avoided: Array | None = None,
) -> None:
    """Each label, in turn, takes the nearest free place, by preference on the side away from the origin."""
    figure = ax.figure.figure
    figure.draw_without_rendering()
    to_points = 72 / figure.dpi
    centres = ax.transData.transform(points) * to_points
    frame = np.array(ax.get_window_extent().extents) * to_points
    outward = centres - ax.transData.transform((0, 0)) * to_points
    taken = np.hstack([centres - _MARKER_RADIUS, centres + _MARKER_RADIUS])
    if avoided is not None:
        dots = ax.transData.transform(avoided) * to_points
        taken = np.vstack([taken, np.hstack([dots - 0.7, dots + 0.7])])
    for i, (label, style) in enumerate(zip(labels, styles, strict=True)):
        text = ax.annotate(
            label, points[i], (0, 0), textcoords="offset points", ha="center", va="center", **plain(**style)
        )
        text.set(in_layout=False, zorder=5, bbox=_BEHIND_LABEL)
        half = np.array(text.get_window_extent().size) * to_points / 2 + 0.5
        offset, edge = _best_place(centres[i], half, np.arctan2(outward[i, 1], outward[i, 0]), taken, frame)
        text.set_position((offset[0], offset[1]))
        taken = np.vstack([taken, [*(centres[i] + offset - half), *(centres[i] + offset + half)]])
        if np.hypot(*edge) > _DISTANCES[1] + 1:
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2}
            ax.annotate(
                "", points[i], tuple(edge), textcoords="offset points", arrowprops=line
            ).set_in_layout(False)


def _best_place(centre: Array, half: Array, away: float, taken: Array, frame: Array) -> tuple[Array, Array]:
    """The offsets of the label's middle and of its nearest edge."""
    distances, angles = (grid.ravel() for grid in np.meshgrid(_DISTANCES, _ANGLES))
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    edges = distances[:, None] * directions
    offsets = edges + half * directions / np.abs(directions).max(axis=1, keepdims=True)
    boxes = np.hstack([centre + offsets - half, centre + offsets + half])
    outside = 4 * half.prod() - _overlap(boxes, frame[None])
    cost = 10 * (_overlap(boxes, taken) + outside) + distances - 2 * np.cos(angles - away)
    best = int(cost.argmin())
    return offsets[best], edges[best]


def _overlap(boxes: Array, others: Array) -> Array:
    """The area of each box that the others cover. A box is (left, bottom, right, top)."""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    areas: Array = sides.clip(min=0).prod(axis=2).sum(axis=1)
    return areas

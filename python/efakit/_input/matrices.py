"""Correlation and covariance matrices, as they are printed and typed."""

from __future__ import annotations

from collections.abc import Iterable, Sized

import numpy as np

from .._types import Array, Data
from .arrays import as_table
from .columns import Labelled
from .frames import Frame, as_frame
from .names import Names, as_names
from .tables import read_columns, variables_of

# Printed on the diagonal.
_DASHES = ("-", "--", "–", "—")


def read_matrix(matrix: Data, names: Iterable[object] | None) -> tuple[Array, Names | None]:
    """Square, if it is a matrix or a triangle of one. The core checks the values."""
    if names is None and type(matrix) is np.ndarray and matrix.shape == matrix.shape[:1] * 2:
        return as_table(matrix), None
    frame = as_frame(matrix)
    values, own = (_squared(as_table(_padded(matrix))), None) if frame is None else _read_frame(frame)
    return values, own if names is None else as_names(names, values.shape[1])


def _padded(rows: Data) -> Data:
    """Rows that grow by one are a lower triangle, and rows that shrink an upper one."""
    if not isinstance(rows, list | tuple) or not all(isinstance(row, Sized) for row in rows):
        return rows
    steps, size = set(np.diff(list(map(len, rows)))), len(rows)
    if steps == {1}:
        return [[*row, *[None] * (size - len(row))] for row in rows]
    return [[*[None] * (size - len(row)), *row] for row in rows] if steps == {-1} else rows


def _is_lower(values: Array) -> bool:
    return not (np.abs(np.triu(values, 1)) > 0).any()


def _squared(values: Array, size: int = 0) -> Array:
    """Gives a triangle back the row or column that was left out for holding only its diagonal."""
    n_rows, n_columns = values.shape
    size = size or max(values.shape)
    if min(values.shape) != size - 1 or size < 2 or not (_is_lower(values) or _is_lower(values.T)):
        return values
    square = np.full((size, size), np.nan)
    if _is_lower(values):
        square[-n_rows:, :n_columns] = values
    else:
        square[:n_rows, -n_columns:] = values
    if (square.diagonal() == 1).sum() == size - 1:
        np.fill_diagonal(square, 1)
    return square


def _read_frame(frame: Frame) -> tuple[Array, Names]:
    """The rows may be labelled, by the index or the first column, in any order."""
    positions = variables_of(frame)
    labels = [] if frame.form.row_index is None else frame.form.row_index.tolist()
    first = frame.column(positions[0]) if len(positions) > 1 else None
    if isinstance(first, Labelled) and first.without(_DASHES).numbers() is None:
        labels, positions = [[*first.labels, None][code] for code in first.codes], positions[1:]
    own = as_names([frame.labels[j] for j in positions], len(positions))
    values, _ = read_columns(frame, positions, own, codes=_DASHES)
    rows = list(range(len(values)))
    # Blank lines go, but not a triangle's own empty row.
    if len(rows) > len(own) and (
        _squared(values) is values or (_is_lower(values) and np.isnan(values[-1]).all())
    ):
        rows = [
            row
            for row in rows
            if not np.isnan(values[row]).all() or (labels and isinstance(labels[row], str))
        ]
    row_of = {str(label): row for row, label in enumerate(labels)}
    if len(rows) <= len(own) and all(name in row_of for name in own):
        rows = [row_of[name] for name in own]
    values, side = values[rows], tuple(str(labels[row]) for row in rows if labels)
    # Neither the empty row nor the empty column may be there.
    is_shifted = len(side) == len(own) > 1 and (side[:-1] == own[1:] or side[1:] == own[:-1])
    if is_shifted and (square := _squared(values, len(own) + 1)) is not values:
        return square, own[:1] + side if side[:-1] == own[1:] else side + own[-1:]
    values = _squared(values)
    is_numbered = all(name.strip("(). ").isdecimal() for name in own)
    is_named = len(set(side)) == values.shape[1] > 0 and isinstance(labels[rows[0]], str)
    if is_named and (is_numbered or len(own) < len(side)):
        return values, side
    # Nothing names the variable whose column was left out.
    absent = (f"x{values.shape[1]}",) * (values.shape[1] - len(own))
    return values, own + absent if not absent or np.isnan(values[0, -1]) else ("x1", *own)

"""The names of rows, in rankings and plots."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from .._findings import InputError
from .._types import Data
from .dask import is_lazy
from .frames import as_frame
from .names import Names
from .rows import row_labels
from .tables import find_columns

# One for each row, or the name of the frame's column that holds them, or of several.
Labels: TypeAlias = Iterable[object] | str | None


def without_labels(data: Data, labels: Labels) -> tuple[Data, Labels]:
    """If `labels` names columns: the rest of the frame, and each row's value or values in those."""
    frame = None if labels is None or is_lazy(data) else as_frame(data)
    if isinstance(labels, str):
        names: Names = (labels,)
    elif frame is not None and isinstance(labels, list | tuple) and 0 < len(labels) < len(data):
        names = tuple(map(str, labels))
        if not set(names) <= set(map(str, frame.labels)):
            return data, labels
    else:
        return data, labels
    if frame is None:
        message = f"labels={labels!r} names a column, but the data are not a data frame in memory."
        raise InputError(message, kind="option")
    positions = find_columns(frame, names)
    others = [j for j in range(len(frame.labels)) if j not in positions]
    columns = [frame.select([j]).to_numpy()[:, 0].tolist() for j in positions]
    return frame.select(others), columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))


def labels_for(data: Data, labels: Labels, n_rows: int) -> Names | None:
    """`labels` as text, or else a pandas index."""
    given = row_labels(data) if labels is None else labels
    if given is None:
        return None
    if not isinstance(given, Iterable):
        raise InputError(
            f"labels must be a name for each row, or a column's name, not {given!r}.", kind="option"
        )
    names = tuple(", ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in given)
    if len(names) != n_rows:
        raise InputError(f"There are {len(names)} labels for {n_rows} rows.", kind="mismatch")
    return names

"""What goes with each row beside its values: its weight, its frequency, its cluster and its stratum."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from .._findings import InputError
from .._types import Array, Data
from .arrays import floats_or_refuse

# By the sample's option, one value for each row.
Design: TypeAlias = dict[str, Any]

WEIGHTS = ("weights", "frequencies")
DESIGN = (*WEIGHTS, "clusters", "strata")


def read_design(given: Design, values: Array | None, row_index: Any = None) -> Design:
    """Vectors as the core takes them, which checks them further. `row_index` is that of a pandas frame.

    `values` are the rows, or None if they are sparse.
    """
    for name, vector in given.items():
        index = getattr(vector, "index", None)
        is_other = row_index is not None and hasattr(index, "equals") and not row_index.equals(index)
        if is_other and len(vector) == len(row_index) and row_index.isin(index).all():
            message = f"The {name} are in another order than the rows. Pass {name}.reindex(frame.index)."
            raise InputError(message, kind="mismatch")
    return {
        name: _weights(vector, name, values) if name in WEIGHTS else _codes(vector, name)
        for name, vector in given.items()
    }


def _weights(weights: Data, name: str, values: Array | None) -> Array:
    """A wholly empty row needs no weight."""
    fault = f"The {name} must be one number for each row, or the name of a frame's column."
    vector = floats_or_refuse(weights, fault)
    if vector.ndim != 1 or (vector.size == 0 and (values is None or len(values) > 0)):
        raise InputError(fault)
    blank = np.isnan(vector)
    if values is not None and blank.any() and len(vector) == len(values) and np.isnan(values[blank]).all():
        return np.where(blank, 0.0, vector)
    return vector


def _codes(labels: Data, name: str) -> list[int]:
    """Labels of any kind as numbers from 0, with -1 where one is missing."""
    cells: Any = np.ma.asarray(labels, dtype=object)
    if cells.ndim != 1 or cells.size == 0:
        raise InputError(f"The {name} must be one label for each row, or the name of a frame's column.")
    codes: dict[object, int] = {}
    return [-1 if _is_missing(label) else codes.setdefault(label, len(codes)) for label in cells.tolist()]


def _is_missing(label: Any) -> bool:
    """None, or a NaN, NaT or pandas.NA, none of which equals itself."""
    return label is None or str(label == label) != "True"

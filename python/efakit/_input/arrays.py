"""Anything array-like as the floats that the core reads, copied only where it must be."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _core
from .._findings import InputError, listing
from .._types import Array, Data

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def as_table(data: Data) -> Array:
    """A two-dimensional array of float64 or float32, with NaN for masked values."""
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype in _FLOATS and data.flags.aligned:
        return data
    array = _as_array(data, "The data")
    if array.ndim == 0 and not isinstance(data, np.ndarray):
        hint = " Make it a frame, as with pandas.DataFrame(data)." if isinstance(data, Mapping) else ""
        raise InputError(f"The data must be an array or a data frame, not {type(data).__name__}.{hint}")
    if array.ndim != 2:
        raise InputError(
            f"The data must have two dimensions, observations in rows and variables in columns, "
            f"but their shape is {array.shape}."
        )
    try:
        return as_floats(array)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        # NumPy turns the numbers of nested lists into text too.
        cells = np.array(data, dtype=object) if isinstance(data, (list, tuple)) else array
        columns = [j for j in range(array.shape[1]) if not _is_numeric(cells[:, j])]
        named = listing([f"x{j + 1}" for j in columns])
        raise InputError(
            f"The data must be real numbers, but there is text or another type ({array.dtype}) in {named}. "
            "Leave out row labels and headings, or pass a data frame with the labels as its index.",
            columns,
        ) from None


def floats_or_refuse(values: Data, fault: str) -> Array:
    """An array of any shape. `fault` is the message if the values are not real numbers."""
    try:
        return as_floats(np.asanyarray(values))
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(fault) from None


def require_float_memory(n_values: int, dtype: Any = np.float64) -> None:
    _core.require_memory(n_values * np.dtype(dtype).itemsize / 8, "a copy of the data as floats")


def as_floats(array: Any) -> Array:
    """Raises TypeError or ValueError unless the values are real numbers or None, and fit in memory."""
    mask = getattr(array, "mask", None)
    values = np.asarray(array)
    if values.dtype not in _FLOATS or not values.flags.aligned:
        values = _converted(values)
    return np.where(mask, np.nan, values) if mask is not None and mask.any() else values


def _converted(values: Any) -> Any:
    if values.dtype.kind not in "biufO":
        raise TypeError("not real numbers")
    # Single precision holds 16-bit values exactly, in half the memory.
    dtype = np.float32 if values.dtype.itemsize <= 2 else np.float64
    require_float_memory(values.size, dtype)
    kinds = set(map(type, values.flat)) if values.dtype.kind == "O" else ()
    if any(issubclass(kind, (str, bytes, complex)) for kind in kinds):
        raise TypeError("not real numbers")
    if nulls := tuple(kind for kind in kinds if kind.__name__ in ("NAType", "MaskedConstant")):
        values = np.array([None if isinstance(cell, nulls) else cell for cell in values.flat]).reshape(
            values.shape
        )
    return values.astype(dtype)


def _as_array(data: Data, subject: str) -> Any:
    if isinstance(data, (str, bytes)) or hasattr(data, "__fspath__"):
        raise InputError(
            f"{subject} must be numbers, not a name. Read a file first, as with pandas.read_csv."
        )
    if hasattr(data, "toarray"):
        raise InputError(
            f"{subject} are a sparse matrix, which this does not take. Pass a dense one, as from its "
            "toarray(). Sample, fit, pca and scores take sparse data."
        )
    try:
        is_masked = isinstance(data, list | tuple) and any(
            kind.__name__ == "MaskedArray" for kind in set(map(type, data))
        )
        return np.ma.array(data) if is_masked else np.asanyarray(data)
    except ValueError:
        raise InputError(f"{subject} have rows of different lengths.") from None


def _is_numeric(values: Any) -> bool:
    try:
        as_floats(values)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        return False
    return True

"""The fields of a stored dictionary, which may be damaged."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._findings import InputError
from .._types import Array
from .arrays import as_floats


def stored_field(stored: dict[str, Any], key: str, *kinds: type) -> Any:
    if key not in stored or not isinstance(stored[key], kinds):
        raise _damaged(key)
    return stored[key]


def stored_numbers(stored: dict[str, Any], key: str, ndim: int) -> Array:
    try:
        values = as_floats(np.asarray(stored[key]))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise _damaged(key) from None
    if values.ndim != ndim:
        raise _damaged(key)
    return values


def stored_count(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < 2**31:
        raise InputError(
            f"The stored data are damaged: {value!r} is not a count or a position.", kind="damaged"
        )
    return value


def _damaged(key: str) -> InputError:
    return InputError(
        f"The stored data are damaged: '{key}' is missing or has the wrong type.", kind="damaged"
    )

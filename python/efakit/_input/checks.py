"""Plain option values, checked and in the form that the core takes."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from .._findings import InputError
from .._types import Array
from .arrays import floats_or_refuse

_WHOLE = (int, np.integer)
_Options = TypeVar("_Options")


def flag(value: object, name: str) -> bool:
    if value is True or value is False:
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    raise InputError(f"{name} must be True or False, not {value!r}.", kind="option")


def whole_number(value: object, name: str, wanted: str = "a whole number, 1 or more") -> int:
    if isinstance(value, _WHOLE) and value is not True and value >= 1:
        if value < 2**31:
            return int(value)
        wanted = "less than 2**31"
    raise InputError(f"{name} must be {wanted}, not {value!r}.", kind="option")


def start_count(n_starts: object) -> int:
    """0 stands for "auto"."""
    if type(n_starts) is int and 0 < n_starts < 2**31:
        return n_starts
    if isinstance(n_starts, str) and n_starts == "auto":
        return 0
    return whole_number(n_starts, "n_starts", '"auto" or a whole number from 1')


def seed_value(seed: object) -> int:
    if type(seed) is int and 0 <= seed < 2**64:
        return seed
    if isinstance(seed, _WHOLE) and 0 <= int(seed) < 2**64:
        return int(seed)
    raise InputError(f"seed must be a whole number from 0 to 2**64 - 1, not {seed!r}.", kind="option")


def finite_number(
    value: object, name: str, wanted: str = "a finite number", least: float = -math.inf
) -> float:
    if isinstance(value, (float, Real)) and not isinstance(value, bool):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if math.isfinite(number) and number >= least:
            return number
    raise InputError(f"{name} must be {wanted}, not {value!r}.", kind="option")


def blank_size(blank: object) -> float:
    return finite_number(blank, "blank", "the size under which loadings are hidden, such as 0.3", least=0)


def numbers(values: Any, name: str) -> Array:
    """A vector of floats."""
    vector = floats_or_refuse(values, f"{name} must be a sequence of numbers.")
    if vector.ndim != 1 or vector.size == 0:
        raise InputError(
            f"{name} must be a sequence of numbers, but its shape is {vector.shape}.", kind="option"
        )
    return vector


def configured(options: _Options, **values: object) -> _Options:
    """The core's `options`, which keep their defaults where a value is None."""
    for name, value in values.items():
        if value is not None:
            setattr(options, name, value)
    return options

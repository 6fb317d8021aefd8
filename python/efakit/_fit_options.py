"""The options that fit, the batches and the bootstrap share, checked and in the core's form."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import as_floats
from ._errors import InputError
from ._rotation import Rotation, as_rotation, seed_value, start_count
from ._sample import Sample
from ._types import Array, Data


def fit_options(
    sample: Sample | None,
    *,
    method: str = "ml",
    rotation: Rotation | str | None = "varimax",
    standardize: bool = True,
    n_starts: int | Literal["auto"] = "auto",
    start: Data = None,
    tol: float = _core.default_tol,
    max_iter: int = _core.default_max_iter,
    convention: str | None = None,
    seed: int = 0,
) -> _core.FitOptions:
    if not isinstance(tol, float | int | np.floating):
        raise InputError(f"tol must be a positive number, not {tol!r}.")
    return _core.FitOptions(
        method,
        as_rotation(rotation)._core,
        flag(standardize, "standardize"),
        start_count(n_starts),
        None if start is None else _uniquenesses(start, sample),
        float(min(tol, 1e300)),
        whole_number(max_iter, "max_iter"),
        "efakit" if convention is None else convention,
        seed_value(seed),
    )


def flag(value: object, name: str) -> bool:
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise InputError(f"{name} must be True or False, not {value!r}.")


def whole_number(value: object, name: str) -> int:
    if isinstance(value, int | np.integer) and value is not True and 1 <= value < 2**31:
        return int(value)
    raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def numbers(values: Any, name: str) -> Array:
    """A vector of floats."""
    try:
        vector = as_floats(np.asanyarray(values))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a sequence of numbers.") from None
    if vector.ndim != 1 or vector.size == 0:
        raise InputError(f"{name} must be a sequence of numbers, but its shape is {vector.shape}.")
    return vector


def _uniquenesses(start: Data, sample: Sample | None) -> Array:
    """A mapping, or a series labelled with the variables' names, is matched by name."""
    if sample is not None and (isinstance(start, Mapping) or hasattr(start, "items")):
        by_name = {str(name): value for name, value in start.items()}
        if by_name.keys() >= set(sample.names):
            start = [by_name[name] for name in sample.names]
    return numbers(start, "start")

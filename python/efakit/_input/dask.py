"""Dask arrays and data frames: reduced by a tree of merges, and mapped lazily."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .._findings import InputError
from .._optional import require
from .._types import Data
from .design import Design
from .moments import Moments

_FAN_IN = 8


def is_lazy(data: Data) -> bool:
    return "dask" in sys.modules and hasattr(type(data), "to_delayed")


def is_lazy_frame(data: Data) -> bool:
    return hasattr(type(data), "map_partitions")


def lazy_moments(
    data: Data, weights: Design, names: Iterable[str] | None, codes: Data, n_threads: int | None
) -> Moments:
    """Computes on the current scheduler. Only moments travel between the workers."""
    dask = require("dask", "dask")
    data = _whole_rows(data)
    blocks = np.ravel(data.to_delayed()) if not is_lazy_frame(data) else data.to_delayed()
    names = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else names
    measure = dask.delayed(Moments)
    split = {name: _split_weights(vector, data, len(blocks)) for name, vector in weights.items()}
    # Dask runs a task on each core already.
    parts = [
        measure(
            block,
            names=names,
            missing_codes=codes,
            n_threads=n_threads or 1,
            **{name: each[i] for name, each in split.items()},
        )
        for i, block in enumerate(blocks)
    ]
    while len(parts) > 1:
        parts = [dask.delayed(sum)(parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
    moments: Moments = parts[0].compute()
    return moments


def map_lazily(data: Data, function: Callable[[Data], Data], result_names: Sequence[str]) -> Data:
    """`function` turns a block of rows into a block of the same kind, with these columns."""
    data = _whole_rows(data)
    if is_lazy_frame(data):
        return data.map_partitions(function, meta=[(name, "float64") for name in result_names])
    chunks = (data.chunks[0], (len(result_names),))
    return data.map_blocks(function, chunks=chunks, dtype=np.float64, meta=np.empty((0, 0)))


def _whole_rows(data: Data) -> Data:
    if getattr(data, "ndim", None) != 2:
        raise InputError("A Dask collection must be a two-dimensional array or a data frame.")
    return data if is_lazy_frame(data) or data.numblocks[1] == 1 else data.rechunk({1: -1})


def _split_weights(weights: Data, data: Data, n_blocks: int) -> Sequence[Any]:
    if weights is None or isinstance(weights, str):
        return [weights] * n_blocks
    if is_lazy_frame(data):
        raise InputError(
            "For a Dask data frame, weights and frequencies must be the name of one of its columns.",
            kind="option",
        )
    vector = require("dask.array", "dask").asarray(weights)
    if vector.shape != data.shape[:1]:
        raise InputError("The weights must be one number for each row, and the number of rows must be known.")
    return list(vector.rechunk(data.chunks[:1]).to_delayed())

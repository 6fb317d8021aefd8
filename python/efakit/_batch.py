"""Many fits in one call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._arrays import as_floats
from ._errors import InputError
from ._fit_options import fit_options, numbers, whole_number
from ._fits import Fits, Source
from ._inputs import read_matrix, read_table
from ._names import Names, as_names
from ._optional import progress_bar
from ._sample import Sample
from ._types import Array, Data

# An item as the core takes it: rows, a sample, or why it could not be read.
_Item = Any


def fit_many(
    datasets: Data,
    n_factors: int,
    *,
    missing: str = "raise",
    names: Iterable[str] | None = None,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Any,
) -> Fits:
    """Fit each of many data sets, in C++ and on several threads.

    `datasets` is a (B, n, p) array, or a sequence of arrays, frames or Samples with the same variables.
    `options` are those of `fit`, `missing` is that of `Sample`, and `progress` shows a bar. A bad item gets
    a status and NaNs, and one warning counts them.
    """
    count, settings = whole_number(n_factors, "n_factors"), fit_options(None, **options)
    with progress_bar(progress, "fit") as bar:
        if _is_stack(datasets):
            stack = _stack(datasets, "datasets", "(B, n, p)")
            labels = None if names is None else as_names(names, stack.shape[2])
            core = _core.fit_stack(stack, stack[0], missing, count, settings, n_threads, bar)
            return Fits(core, Source(stack, missing), labels)._warned()
        items, labels = _read_items(datasets)
        sizes = Counter(_width(item) for item in items if not isinstance(item, str))
        size = sizes.most_common(1)[0][0]
        if names is not None or (labels is not None and len(labels) != size):
            labels = None if names is None else as_names(names, size)
        cores = [item._core if isinstance(item, Sample) else item for item in items]
        core = _core.fit_items(cores, size, missing, count, settings, n_threads, bar)
    return Fits(core, Source(items, missing), labels)._warned()


def fit_matrices(
    matrices: Data,
    n_factors: int,
    n_obs: Data = None,
    *,
    names: Iterable[str] | None = None,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Any,
) -> Fits:
    """Fit each of a (B, p, p) array of correlation or covariance matrices. See `fit_many`.

    `n_obs` is one number for all the matrices, or one for each.
    """
    count, settings = whole_number(n_factors, "n_factors"), fit_options(None, **options)
    if isinstance(matrices, list | tuple) and any(hasattr(matrix, "columns") for matrix in matrices):
        matrices, names = _labelled_matrices(matrices, names)
    stack = _stack(matrices, "matrices", "(B, p, p)")
    labels = None if names is None else as_names(names, stack.shape[2])
    sizes = np.empty(0) if n_obs is None else numbers(np.atleast_1d(n_obs), "n_obs")
    with progress_bar(progress, "fit") as bar:
        core = _core.fit_matrices(stack, stack[0], sizes, count, settings, n_threads, bar)
    each = np.broadcast_to(sizes, len(stack)) if sizes.size else None
    return Fits(core, Source(stack, None, each), labels)._warned()


def _is_stack(datasets: Data) -> bool:
    if isinstance(datasets, np.ndarray):
        return datasets.ndim != 1 or datasets.dtype != object
    if isinstance(datasets, str) or hasattr(datasets, "columns") or not isinstance(datasets, Iterable):
        raise InputError("datasets must be a (B, n, p) array or a sequence of data sets. For one, use fit.")
    return False


def _stack(values: Data, name: str, shape: str) -> Array:
    try:
        stack = as_floats(np.asanyarray(values))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be real numbers in one array of shape {shape}.") from None
    if stack.ndim != 3 or len(stack) == 0:
        raise InputError(f"{name} must have the shape {shape}, with B at least 1, not {stack.shape}.")
    return stack


def _read_items(datasets: Iterable[Data]) -> tuple[list[_Item], Names | None]:
    items: list[_Item] = []
    shared: Names | None = None
    for dataset in datasets:
        try:
            item: _Item
            item, own = (dataset, dataset._names) if isinstance(dataset, Sample) else read_table(dataset)[:2]
            shared = shared or own
            if order := _reordering(own, shared):
                if isinstance(item, Sample):
                    raise InputError("This sample has its variables in another order than the first item.")
                item = item[:, order]
        except InputError as error:
            item = str(error)
        items.append(item)
    if all(isinstance(item, str) for item in items):
        raise InputError(
            f"No data set could be read. The first: {items[0]}" if items else "The batch is empty."
        )
    return items, shared


def _labelled_matrices(frames: Data, names: Iterable[str] | None) -> tuple[list[Array], Iterable[str] | None]:
    tables = [read_matrix(frame, None) for frame in frames]
    shared = next(own for _, own in tables if own is not None)
    orders = [_reordering(own, shared) for _, own in tables]
    matrices = [
        table[0][np.ix_(order, order)] if order else table[0]
        for table, order in zip(tables, orders, strict=True)
    ]
    return matrices, shared if names is None else names


def _reordering(own: Names | None, shared: Names | None) -> list[int]:
    """Where each shared name is among an item's own, if those are the same names in another order."""
    if own is None or shared is None or own == shared or set(own) != set(shared):
        return []
    position_of = {name: j for j, name in enumerate(own)}
    return [position_of[name] for name in shared]


def _width(item: _Item) -> int:
    return item.n_variables if isinstance(item, Sample) else int(item.shape[1])

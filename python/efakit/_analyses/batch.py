"""Many fits in one call."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._findings import InputError
from .._input.arrays import floats_or_refuse
from .._input.batch import Item, Items, attempt, core_item, read_items, require_some
from .._input.checks import flag, numbers
from .._input.design import DESIGN
from .._input.matrices import read_matrix
from .._input.names import as_names
from .._input.options import (
    Count,
    FitOptions,
    Options,
    admits_constants,
    factor_count,
    fit_options,
    listing_options,
    sample_options,
)
from .._input.sample import Sample
from .._input.tables import Table, read_table
from .._types import Array, Data
from .fits import Fits, Source
from .progress import progress_bar

if TYPE_CHECKING:
    from typing_extensions import Unpack


@listing_options
def fit_many(
    datasets: Data,
    n_factors: Count,
    *,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Unpack[Options],
) -> Fits:
    """Fit each of many data sets, in C++ and on several threads. Each item's result is that of `fit`.

    `datasets` is a (B, n, p) array, or a sequence of arrays, frames or Samples with the same variables.
    `n_factors` and `options` are those of `fit`; the sample's options apply to every item that is not a
    Sample. `progress` shows a bar. A bad item gets a status and NaNs, and one warning counts them.
    """
    shared = sample_options(fit_many, options, Options)
    count, names = factor_count(n_factors), shared.pop("names", None)
    flag(shared.get("smooth", False), "smooth")
    read = partial(
        read_table, **{name: shared.pop(name) for name in (*DESIGN, "missing_codes") if name in shared}
    )
    shared["allow_constant"] = admits_constants(options)
    if _is_sequence(datasets, "datasets", "(B, n, p)"):
        items = read_items(_kept(datasets), read, names, square=False)
        return _fit_items(items, shared, count, options, progress, n_threads)
    stack = _stack(datasets, "datasets", "(B, n, p)")
    first = read(data=stack[0], names=names)
    with progress_bar(progress, "fit") as bar:
        settings = fit_options(first.names, options)
        core = _core.fit_stack(stack, stack[0], first.core_options(shared), count, settings, n_threads, bar)
    return Fits(
        core, Source(stack, shared | copy.deepcopy(read.keywords)), first.names, not isinstance(count, int)
    )._warned()


@listing_options
def fit_matrices(
    matrices: Data,
    n_factors: Count,
    n_obs: Data = None,
    *,
    names: Iterable[str] | None = None,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Unpack[FitOptions],
) -> Fits:
    """Fit each of a (B, p, p) array, or a sequence, of correlation or covariance matrices. See `fit_many`.

    `n_obs` is one number for all the matrices, or one for each.
    """
    sample_options(fit_matrices, options, FitOptions)
    count, sizes = factor_count(n_factors), np.empty(0) if n_obs is None else _sizes(n_obs)
    if _is_sequence(matrices, "matrices", "(B, p, p)"):
        matrices = list(_kept(matrices))
        if not _are_alike(matrices):
            return _fit_items(
                _matrix_samples(matrices, sizes, names), {}, count, options, progress, n_threads
            )
    stack = _stack(matrices, "matrices", "(B, p, p)")
    labels = None if names is None else as_names(names, stack.shape[2])
    with progress_bar(progress, "fit") as bar:
        core = _core.fit_matrices(stack, stack[0], sizes, count, fit_options(labels, options), n_threads, bar)
    each = np.broadcast_to(sizes, len(stack)) if sizes.size else None
    return Fits(core, Source(stack, None, each), labels, not isinstance(count, int))._warned()


def _fit_items(
    batch: Items,
    shared: dict[str, Any],
    count: Count,
    options: Mapping[str, Any],
    progress: bool,
    n_threads: int | None,
) -> Fits:
    cores, settings = [core_item(item, shared) for item in batch.items], fit_options(batch.names, options)
    with progress_bar(progress, "fit") as bar:
        core = _core.fit_items(cores, batch.n_variables, count, settings, n_threads, bar)
    return Fits(core, Source(batch.items, shared), batch.names, not isinstance(count, int))._warned()


def _is_sequence(values: Data, name: str, shape: str) -> bool:
    """False for one array of numbers."""
    if isinstance(values, np.ndarray):
        return values.ndim == 1 and values.dtype == object
    if isinstance(values, str | Mapping) or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise InputError(
            f"{name} must be a {shape} array or a sequence, not {type(values).__name__}. For one, use fit."
        )
    return True


def _kept(items: Iterable[Data]) -> Iterable[Data]:
    """A generator may fill one buffer again and again, so its items are copied as they come."""
    if not isinstance(items, Iterator):
        return items
    return (item if isinstance(item, Sample) else copy.deepcopy(item) for item in items)


def _stack(values: Data, name: str, shape: str) -> Array:
    stack = floats_or_refuse(values, f"{name} must be real numbers in one array of shape {shape}.")
    if stack.ndim != 3 or len(stack) == 0:
        raise InputError(f"{name} must have the shape {shape}, with B at least 1, not {stack.shape}.")
    return stack


def _sizes(n_obs: Data) -> Array:
    sizes = floats_or_refuse(n_obs, "n_obs must be a number, or a sequence of numbers.")
    return numbers(np.atleast_1d(sizes), "n_obs")


def _are_alike(matrices: list[Data]) -> bool:
    """Whether they are plain arrays of numbers that stack."""
    return all(
        type(matrix) is np.ndarray and matrix.dtype.kind in "biuf" and matrix.shape == matrices[0].shape
        for matrix in matrices
    )


def _matrix_samples(matrices: list[Data], sizes: Array, names: Iterable[str] | None) -> Items:
    if sizes.size not in (0, 1, len(matrices)):
        raise InputError(
            f"n_obs must be one number, or one for each of the {len(matrices)} matrices.", kind="option"
        )
    each = np.broadcast_to(sizes, len(matrices)).tolist() if sizes.size else [None] * len(matrices)
    batch = read_items(matrices, lambda matrix: Table(*read_matrix(matrix, None)), names, square=True)
    samples = [attempt(_matrix_sample, item, n_obs) for item, n_obs in zip(batch.items, each, strict=True)]
    require_some(samples)
    return batch._replace(items=samples)


def _matrix_sample(item: Item, n_obs: float | None) -> Item:
    if isinstance(item, Sample):
        raise InputError("This is a Sample, not a matrix. For samples, use fit_many.")
    return item if isinstance(item, InputError) else Sample.from_matrix(item.values, n_obs, names=item.names)

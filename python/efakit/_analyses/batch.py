"""Many fits in one call."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._findings import InputError
from .._input.arrays import floats_or_refuse
from .._input.batch import Item, Items, attempt, read_items, require_some
from .._input.checks import finite_number, flag, numbers, whole_number
from .._input.design import DESIGN
from .._input.matrices import read_matrix
from .._input.names import Names, as_names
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
from .._input.source import OF_TABLE, Source
from .._input.tables import Table, read_table
from .._types import Array, Data
from .fits import Fits, Run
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
    Sample. Weights, frequencies, clusters and strata are one vector for all, a column's name, or a vector for
    each item. `progress` shows a bar. A bad item gets a status and NaNs, and one warning counts them.
    """
    shared, reading, names = _sample_options(fit_many, options)
    count, run = factor_count(n_factors), Run(progress, n_threads)
    own = {name: list(reading.pop(name)) for name in DESIGN if _is_for_each(reading.get(name))}
    items: Data
    if _is_sequence(datasets, "datasets", "(B, n, p)") or own:
        inputs = list(_kept(datasets))
        for name, vectors in own.items():
            if len(vectors) != len(inputs):
                raise InputError(
                    f"{name} has {len(vectors)} vectors for {len(inputs)} data sets. Give one for all, or "
                    "one for each.",
                    kind="mismatch",
                )

        def read(position: int) -> Table:
            return read_table(inputs[position], **reading, **{name: own[name][position] for name in own})

        items, n_variables, labels = read_items(inputs, read, names, square=False)
    else:
        items, shared = _stack(datasets, "datasets", "(B, n, p)"), shared | copy.deepcopy(reading)
        n_variables = items.shape[2]
        labels = None if names is None else as_names(names, n_variables)
    settings = fit_options(labels, options)
    suited = settings if isinstance(count, str) and "method" not in shared else None
    return _fitted(
        Source(items, shared, n_variables=n_variables, suited=suited), labels, count, settings, run
    )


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
    if is_sequence := _is_sequence(matrices, "matrices", "(B, p, p)"):
        matrices = list(_kept(matrices))
    if is_sequence and not _are_alike(matrices):
        items, n_variables, labels = _matrix_samples(matrices, sizes, names)
        source = Source(items, {}, n_variables=n_variables)
    else:
        source = Source(_stack(matrices, "matrices", "(B, p, p)"), None, sizes.copy() if sizes.size else None)
        labels = None if names is None else as_names(names, source.items.shape[2])
    return _fitted(source, labels, count, fit_options(labels, options), Run(progress, n_threads))


@listing_options
def fit_rolling(
    data: Data,
    n_factors: Count,
    window: int,
    *,
    step: int = 1,
    halflife: float | None = None,
    min_obs: int | None = None,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Unpack[Options],
) -> Fits:
    """Fit a window that moves down the rows, so that the factors keep their order and signs.

    Item i fits `window` rows from row i * step, and `.index` has the label of its last. Each window starts
    from its neighbour's solution, and is aligned with the one before by the variables that they share.

    Args:
        data: An array or a frame, with the oldest row first.
        n_factors: As for `fit`, and so are the options. Weights and the like have a value for each row.
        window: The number of rows in a window.
        step: How many rows the window moves at a time.
        halflife: In rows: the age at which a row has half the weight of the window's last.
        min_obs: A window fits the variables that vary and are complete in it, and the others get NaN. With
            a policy such as missing="fiml", so many values suffice: by default half of its rows.
        progress: Show a bar.
        n_threads: None uses the cores that the process may use. It never changes the result.
    """
    shared, reading, names = _sample_options(fit_rolling, options)
    if isinstance(data, Sample):
        raise InputError("fit_rolling takes the rows themselves, and the sample's options beside them.")
    table = read_table(data, names=names, **reading)
    _require_oldest_first(table)
    windows = {
        "window": whole_number(window, "window", "a number of rows"),
        "step": whole_number(step, "step"),
        "halflife": None if halflife is None else finite_number(halflife, "halflife", "a number of rows"),
        "min_obs": None if min_obs is None else whole_number(min_obs, "min_obs"),
    }
    source, settings = Source(table, shared, windows=windows), fit_options(table.names, options)
    return _fitted(source, table.names, factor_count(n_factors), settings, Run(progress, n_threads))


def _fitted(source: Source, names: Names | None, count: Count, settings: _core.FitOptions, run: Run) -> Fits:
    with progress_bar(run.progress, "fit", len(source.samples)) as bar:
        if source.windows:
            core = _core.fit_rolling(source.core_windows, count, settings, run.n_threads, bar)
        else:
            core = _core.fit_many(source.samples, count, settings, run.n_threads, bar)
    return Fits(core, source, names, count if isinstance(count, int) else None, run)._warned()


def _sample_options(
    function: Callable[..., object], options: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any], Data]:
    """Those for measuring a table, those for reading it, and the names."""
    shared = sample_options(function, options, Options)
    flag(shared.get("smooth", False), "smooth")
    reading = {name: shared.pop(name) for name in OF_TABLE if name in shared}
    names = shared.pop("names", None)
    return shared | {"allow_constant": admits_constants(options)}, reading, names


def _require_oldest_first(table: Table) -> None:
    """Otherwise a window would hold the days after its label, and weigh the oldest most."""
    index: Any = table.form and table.form.row_index
    is_dated = getattr(index, "inferred_type", "") in ("datetime64", "datetime", "date", "period")
    if is_dated and not index[index.notna()].is_monotonic_increasing:
        raise InputError("The rows' dates are not in order, with the oldest first. Pass frame.sort_index().")


def _is_for_each(vectors: Data) -> bool:
    """Whether this is a vector for each item. A tuple within a list may be one row's label."""
    if isinstance(vectors, list | tuple):
        return any(isinstance(each, list) or getattr(each, "ndim", 0) > 0 for each in vectors)
    return isinstance(vectors, np.ndarray) and vectors.ndim == 2


def _is_sequence(values: Data, name: str, shape: str) -> bool:
    """False for one array of numbers."""
    if isinstance(values, np.ndarray):
        return values.dtype.kind in "OUS" and values.ndim in (1, 3)
    if isinstance(values, Mapping):
        raise InputError(
            f"{name} must be a {shape} array or a sequence, not {type(values).__name__}. Pass its values()."
        )
    if type(values).__name__.endswith("GroupBy"):
        raise InputError(f"{name} must be the tables alone, as in [table for _, table in groups].")
    if isinstance(values, str) or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise InputError(
            f"{name} must be a {shape} array or a sequence, not {type(values).__name__}. For one, use fit."
        )
    return True


def _kept(items: Iterable[Data]) -> Iterable[Data]:
    """A generator may fill one buffer again and again, so its items are copied as they come."""
    if not isinstance(items, Iterator):
        return items
    return (item if isinstance(item, Sample) else _copied(item) for item in items)


def _copied(item: Data) -> Data:
    """What cannot be copied is no table, and will be refused as one."""
    try:
        return copy.deepcopy(item)
    except TypeError:
        return item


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
    batch = read_items(matrices, lambda k: Table(*read_matrix(matrices[k], None)), names, square=True)
    samples = [attempt(_matrix_sample, item, n_obs) for item, n_obs in zip(batch.items, each, strict=True)]
    require_some(samples)
    return batch._replace(items=samples)


def _matrix_sample(item: Item, n_obs: float | None) -> Item:
    if isinstance(item, Sample):
        raise InputError("This is a Sample, not a matrix. For samples, use fit_many.")
    return item if isinstance(item, InputError) else Sample.from_matrix(item.values, n_obs, names=item.names)

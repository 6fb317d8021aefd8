"""Results with one row for each row of the caller's data, in the caller's kind of container."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ._arrays import as_table
from ._columns import Categories
from ._dask import is_lazy, is_lazy_frame, map_lazily
from ._errors import InputError, listing
from ._frames import Form, as_frame
from ._inputs import find_columns, read_columns, variables_of
from ._names import Names, default_names
from ._sample import Sample
from ._types import Array, Data


def map_rows(
    data: Data,
    function: Callable[[Array], Array],
    *,
    names: Sequence[str] | None,
    n_columns: int,
    result_names: Sequence[str],
    sample: Sample | None = None,
) -> Data:
    """Apply `function` to the fitted variables of every row of `data`, with NaN for missing values.

    Frames are matched by `names`; arrays, and frames if `names` is None, by position. `sample` is the
    fitted one, which knows how categories were coded. For Dask the result is lazy, and `function` must pickle.
    """
    names = None if names is None else tuple(names)
    categories = None if sample is None else sample._categories
    if isinstance(data, Sample) and data._lazy is None:
        return _apply(
            function,
            _variables_of_sample(data, names, categories),
            n_columns,
            names,
            data._form,
            result_names,
        )
    if isinstance(data, Sample):
        data = data._lazy
    on_block = partial(
        _map_block,
        function=function,
        names=names,
        n_columns=n_columns,
        result_names=tuple(result_names),
        categories=categories,
    )
    if not is_lazy(data):
        return on_block(data)
    if not is_lazy_frame(data):
        _check_width(data.shape[-1], n_columns)
    elif names is not None and (empty := as_frame(data._meta)) is not None:
        find_columns(empty, names)
    return map_lazily(data, on_block, result_names)


def like_rows(data: Data, values: Any, name: str) -> Data:
    """One value for each row of `data`, as a series of its library with its index, or unchanged for an array."""
    form = _form_of(data)
    return values if form is None else form.series(values, name)


def row_labels(data: Data) -> list[Any] | None:
    """The index of a pandas frame, or of the one that a sample was made from. None for other data."""
    form = _form_of(data)
    return None if form is None or form.row_index is None else list(form.row_index)


def _form_of(data: Data) -> Form | None:
    if isinstance(data, Sample):
        return data._form
    frame = None if is_lazy(data) else as_frame(data)
    return None if frame is None else frame.form


def _map_block(
    data: Data,
    *,
    function: Callable[[Array], Array],
    names: Names | None,
    n_columns: int,
    result_names: Sequence[str],
    categories: Categories | None,
) -> Data:
    frame = as_frame(data)
    if frame is None:
        return _apply(function, as_table(data), n_columns, names, None, result_names)
    positions = variables_of(frame) if names is None else find_columns(frame, names)
    labels = names or tuple(str(frame.labels[j]) for j in positions)
    values, found = read_columns(frame, positions, labels, categories)
    if categories is not None:
        _check_categories(found, categories)
    return _apply(function, values, n_columns, labels, frame.form, result_names)


def _variables_of_sample(sample: Sample, names: Names | None, categories: Categories | None) -> Array:
    if sample._values is None:
        raise InputError(
            "This sample holds no rows: it was made from a matrix or from blocks, or it was stored. Pass the data."
        )
    if categories is not None and sample._form is not None:
        own = sample._categories or {}
        _check_categories({name: own[name] for name in names or own if name in own}, categories)
    if names is None or sample._names is None or sample._names == names:
        return sample._values
    position_of = {name: j for j, name in enumerate(sample._names)}
    if absent := [name for name in names if name not in position_of]:
        raise InputError(f"The sample lacks {listing(absent)}.")
    return sample._values[:, [position_of[name] for name in names]]


def _apply(
    function: Callable[[Array], Array],
    values: Array,
    n_columns: int,
    names: Names | None,
    form: Form | None,
    result_names: Sequence[str],
) -> Data:
    _check_width(values.shape[1], n_columns)
    try:
        result = function(values)
    except InputError as error:
        raise error.named(names or default_names(n_columns)) from None
    return result if form is None else form.table(result, result_names)


def _check_width(width: float, n_columns: int) -> None:
    if width != n_columns:
        raise InputError(f"The data have {width} columns, but {n_columns} variables were analysed.")


def _check_categories(found: Categories, fitted: Categories) -> None:
    if differing := [name for name, categories in found.items() if fitted.get(name) != categories]:
        raise InputError(
            f"The categories of {listing(differing)} are not those of the data that were analysed."
        )

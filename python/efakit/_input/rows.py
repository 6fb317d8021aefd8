"""Results with one row for each row of the caller's data, in the caller's kind of container."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from .. import _core
from .._findings import InputError
from .._types import Array, Data
from .dask import is_lazy, map_lazily
from .frames import Form, as_frame
from .matching import Matching
from .names import Names, default_names
from .sample import Sample
from .sparse import Sparse

# The values of the analysed variables, as the core takes them.
Rows: TypeAlias = "Array | _core.SparseView"
_Result = TypeVar("_Result")


def map_rows(data: Data, function: Callable[[Rows], Array], sample: Sample, result_names: Names) -> Data:
    """Apply `function` to the sample's variables in `data`. It must pickle, for Dask's lazy result."""
    matching = Matching.of(sample)
    if isinstance(data, Sample) and data._lazy is not None:
        data = data._lazy
    if not is_lazy(data):
        return _map_block(matching, function, result_names, data)
    if (empty := as_frame(data._meta)) is None:
        matching.check_width(data.shape[-1])
    else:
        matching.positions_in(empty)
    return map_lazily(data, partial(_map_block, matching, function, result_names), result_names)


def with_rows(data: Data, function: Callable[[Rows], _Result], sample: Sample) -> _Result:
    """`function` of the sample's variables in `data`, which are in memory."""
    return _applied(Matching.of(sample), function, data)[0]


def like_rows(data: Data, values: Any, name: str) -> Data:
    """One value for each row of `data`, as its kind of series with its index; unchanged for an array."""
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
    matching: Matching, function: Callable[[Rows], Array], result_names: Names, data: Data
) -> Data:
    result, form = _applied(matching, function, data)
    return result if form is None else form.table(result, result_names)


def _applied(
    matching: Matching, function: Callable[[Rows], _Result], data: Data
) -> tuple[_Result, Form | None]:
    values, form = matching.read(data)
    try:
        return function(values.view() if isinstance(values, Sparse) else values), form
    except InputError as error:
        raise error.named(matching.names or default_names(matching.n_columns)) from None

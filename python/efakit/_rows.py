"""Results with one row for each row of the caller's data, in the caller's kind of container."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from ._arrays import as_table
from ._columns import Categories
from ._dask import is_lazy, map_lazily
from ._errors import InputError, listing
from ._frames import Form, Frame, as_frame
from ._inputs import find_columns, read_columns, variables_of
from ._names import Names, default_names
from ._sample import Sample
from ._types import Array, Data

_Result = TypeVar("_Result")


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
    fitted one, which knows how categories were coded. For Dask the result is lazy, so `function`
    must pickle.
    """
    mapping = _RowMapping(
        function,
        None if names is None else tuple(names),
        n_columns,
        tuple(result_names),
        None if sample is None else sample._categories,
        None if sample is None else sample._headings,
    )
    if isinstance(data, Sample):
        if data._lazy is None:
            return mapping.apply(mapping.variables_of_sample(data), data._form)
        data = data._lazy
    if not is_lazy(data):
        return mapping.map_block(data)
    if (empty := as_frame(data._meta)) is None:
        mapping.check_width(data.shape[-1])
    else:
        mapping.positions_in(empty)
    return map_lazily(data, mapping.map_block, result_names)


def with_rows(data: Data, function: Callable[[Array], _Result], sample: Sample) -> _Result:
    """`function` of the sample's variables in `data`, which are in memory and matched as `map_rows` does."""
    results: list[_Result] = []

    def keep(values: Array) -> Array:
        results.append(function(values))
        return values[:, :1]

    map_rows(data, keep, names=sample._names, n_columns=sample.n_variables, result_names=["_"], sample=sample)
    return results[0]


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


class _RowMapping(NamedTuple):
    function: Callable[[Array], Array]
    names: Names | None
    n_columns: int
    result_names: Names
    categories: Categories | None
    headings: Names | None

    def map_block(self, data: Data) -> Data:
        frame = as_frame(data)
        if frame is None:
            return self.apply(as_table(data), None)
        positions = self.positions_in(frame)
        names = self.names or tuple(str(frame.labels[j]) for j in positions)
        values, categories = read_columns(frame, positions, names, self.categories)
        self.check_categories(categories)
        return self.apply(values, frame.form)

    def apply(self, values: Array, form: Form | None) -> Data:
        self.check_width(values.shape[1])
        try:
            result = self.function(values)
        except InputError as error:
            raise error.named(self.names or default_names(self.n_columns)) from None
        return result if form is None else form.table(result, self.result_names)

    def positions_in(self, frame: Frame) -> list[int]:
        if self.names is None:
            return variables_of(frame)
        renamed = self.headings is not None and set(self.headings) <= set(map(str, frame.labels))
        return find_columns(frame, self.headings if self.headings and renamed else self.names)

    def variables_of_sample(self, sample: Sample) -> Array:
        if sample._values is None:
            raise InputError(
                "This sample holds no rows: it is from a matrix, from blocks or from storage. Pass the data."
            )
        own = sample._categories or {}
        self.check_categories({name: own[name] for name in self.names or own if name in own})
        if self.names is None or sample._names is None or sample._names == self.names:
            return sample._values
        position_of = {name: j for j, name in enumerate(sample._names)}
        if absent := [name for name in self.names if name not in position_of]:
            raise InputError(f"The sample lacks {listing(absent)}.")
        return sample._values[:, [position_of[name] for name in self.names]]

    def check_width(self, width: float) -> None:
        if width != self.n_columns:
            raise InputError(f"The data have {width} columns, but {self.n_columns} variables were analysed.")

    def check_categories(self, found: Categories) -> None:
        if self.categories is None:
            return
        if differing := [name for name, labels in found.items() if self.categories.get(name) != labels]:
            raise InputError(f"The categories of {listing(differing)} are not those of the analysed data.")

"""What the package asks of a data frame: of pandas directly, and of the others through narwhals."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._optional import require
from .._types import Array, Data
from .arrays import require_float_memory
from .columns import Column, Labelled
from .names import as_names

_FLOAT32 = np.dtype(np.float32)
# Columns of these types in narwhals convert to NumPy together, with NaN for nulls.
_PLAIN_KINDS = {"Float64", "Float32", "Int64", "Int32", "Int16", "Int8", "UInt32", "UInt16", "UInt8"}


class Form(NamedTuple):
    """How to give results back: in which library's frames, and with which pandas index."""

    library: str
    row_index: Any = None

    def table(self, values: Array, names: Sequence[str]) -> Data:
        if self.library == "pandas":
            return _pandas().DataFrame(
                values, index=self.row_index, columns=list(names), copy=not values.flags.writeable
            )
        columns = {name: np.ascontiguousarray(values[:, j]) for j, name in enumerate(names)}
        return _narwhals().from_dict(columns, backend=self.library).to_native()

    def series(self, values: Any, name: str) -> Data:
        if self.library == "pandas":
            return _pandas().Series(values, index=self.row_index, name=name, copy=True)
        return _narwhals().new_series(name, np.ascontiguousarray(values), backend=self.library).to_native()


class PandasFrame:
    def __init__(self, frame: Data) -> None:
        self._frame = frame
        self.labels: list[Any] = frame.columns.tolist()
        self.form = Form("pandas", frame.index)
        self.n_rows = len(frame)

    def select(self, positions: list[int]) -> Data:
        return self._frame.iloc[:, _as_slice(positions)]

    def floats(self, positions: list[int] | None) -> Array | None:
        """These columns (or all) at once if they are plain numbers, without a copy where memory allows."""
        frame = self._frame if positions is None else self.select(positions)
        dtypes = set(frame.dtypes.to_numpy().tolist())
        if not all(dtype.kind in "biuf" for dtype in dtypes):
            return None
        if any(dtype.kind != "f" for dtype in dtypes):
            require_float_memory(frame.size)
        nulls = {} if all(isinstance(dtype, np.dtype) for dtype in dtypes) else {"na_value": np.nan}
        values: Array = frame.to_numpy(dtype=_FLOAT32 if dtypes == {_FLOAT32} else np.float64, **nulls)
        if dtypes != {values.dtype}:
            return values
        if _pandas().__version__ < "3":  # It has no copy on write.
            return values.copy(order="K")
        # A frame copies its values before it writes to them, for as long as another frame shares them.
        weakref.finalize(values, id, frame[:])
        return values

    def column(self, position: int) -> Column:
        series = self._frame.iloc[:, position]
        if series.dtype.kind in "biuf":
            values: Array = series.to_numpy(dtype=np.float64, na_value=np.nan)
            return values
        cells = series.array
        if getattr(getattr(series.dtype, "pyarrow_dtype", None), "ordered", False):
            cells = cells.__arrow_array__().to_pandas().array
        if cells.dtype.name == "category":
            return Labelled(cells.categories.tolist(), cells.codes, cells.ordered)
        try:
            codes, labels = series.factorize()
        except (TypeError, NotImplementedError):
            # Lists and the like cannot be hashed.
            codes, labels = series.map(repr).factorize()
        return Labelled(labels.tolist(), codes, False)


class NarwhalsFrame:
    def __init__(self, frame: Data) -> None:
        narwhals = _narwhals()
        if hasattr(frame, "drop_columns") and (saved := frame.schema.pandas_metadata):
            # Arrow keeps a pandas index as columns.
            frame = frame.drop_columns(
                [name for name in frame.column_names if name in saved["index_columns"]]
            )
        if hasattr(frame, "rename_columns") and len(set(frame.column_names)) < frame.num_columns:
            # Arrow allows names to repeat, as blank headings do, and narwhals does not.
            names = [name or f"Unnamed: {j}" for j, name in enumerate(frame.column_names)]
            frame = frame.rename_columns(list(as_names(names, len(names))))
        frame = narwhals.from_native(frame, pass_through=True)
        if isinstance(frame, narwhals.LazyFrame):
            frame = frame.collect()
        elif not isinstance(frame, narwhals.DataFrame):
            frame = narwhals.from_arrow(frame, backend="pyarrow")
        self._frame = frame
        self.labels: list[Any] = frame.columns
        self.form = Form(frame.implementation.value)
        self.n_rows = len(frame)

    def select(self, positions: list[int]) -> Data:
        return self._frame[:, positions]

    def floats(self, positions: list[int] | None) -> Array | None:
        frame = self._frame if positions is None else self.select(positions)
        kinds = {type(dtype).__name__ for dtype in frame.schema.dtypes()}
        if not kinds or not kinds <= _PLAIN_KINDS:
            return None
        if kinds != {"Float32"}:
            require_float_memory(self.n_rows * len(frame.columns))
        if self.form.library == "pyarrow":
            return np.array([column.to_numpy() for column in frame.to_native().columns]).T
        values: Array = frame.to_numpy()
        return values

    def column(self, position: int) -> Column:
        narwhals = _narwhals()
        series = self._frame[:, position]
        if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
            is_plain = type(series.dtype).__name__ in _PLAIN_KINDS
            return np.asarray((series if is_plain else series.cast(narwhals.Float64)).to_numpy(), np.float64)
        # Before 1.32, polars calls the order in which a Categorical's labels first came an order.
        is_unordered = self.form.library == "polars" and series.dtype != narwhals.Enum
        ordered = not is_unordered and narwhals.is_ordered_categorical(series)
        cells = [repr(cell) for cell in series.to_list()] if series.dtype.is_nested() else series.to_list()
        labels = (
            series.cat.get_categories().to_list()
            if ordered
            else [*dict.fromkeys(c for c in cells if c is not None)]
        )
        code_of = {label: code for code, label in enumerate(labels)} | {None: -1}
        return Labelled(labels, np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells)), ordered)


Frame = PandasFrame | NarwhalsFrame


def as_frame(data: Data) -> Frame | None:
    """None unless `data` is a data frame."""
    if isinstance(data, np.ndarray):
        return None
    if "pandas" in sys.modules and isinstance(data, _pandas().DataFrame):
        return PandasFrame(data)
    if (
        "xarray" in sys.modules
        and hasattr(type(data), "coords")
        and len(data.dims) == 2 - hasattr(data, "data_vars")
    ):
        return PandasFrame(data.to_pandas())
    if hasattr(type(data), "collect_schema") or (
        hasattr(type(data), "schema") and hasattr(data, "__arrow_c_stream__")
    ):
        return NarwhalsFrame(data)
    return None


def _as_slice(positions: list[int]) -> slice | list[int]:
    """pandas copies for a list of columns, but not for a slice."""
    if positions and positions == list(range(positions[0], positions[-1] + 1)):
        return slice(positions[0], positions[-1] + 1)
    return positions


def _pandas() -> Any:
    return sys.modules.get("pandas") or require("pandas", "frames")


def _narwhals() -> Any:
    return sys.modules.get("narwhals.stable.v2") or require("narwhals.stable.v2", "frames")

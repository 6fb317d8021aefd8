"""SciPy's sparse matrices and arrays, as the core views them. SciPy is never imported here."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import InputError
from .._types import Data


class Sparse(NamedTuple):
    """The arrays of CSR or CSC. Whatever holds a core object that was made from `view()` must hold these."""

    by_rows: bool
    shape: tuple[int, int]
    starts: Any
    indices: Any
    values: Any

    @property
    def dtype(self) -> Any:
        """That of the floats that would hold the values."""
        return np.dtype(np.float32 if self.values.dtype == np.float32 else np.float64)

    def view(self) -> _core.SparseView:
        """The core checks the arrays whenever it is given this."""
        return _core.SparseView(self.by_rows, *self.shape, self.starts, self.indices, self.values)


def is_sparse(data: Data) -> bool:
    """Only a program that has imported scipy.sparse can have made one."""
    module = sys.modules.get("scipy.sparse")
    return isinstance(data, Sparse) or (module is not None and bool(module.issparse(data)))


def as_sparse(data: Data) -> Sparse:
    """The caller's own arrays, unless the matrix has another format or they have a type that is rare."""
    if isinstance(data, Sparse):
        return data
    if len(data.shape) != 2:
        raise InputError(f"Sparse data must have two dimensions, but their shape is {data.shape}.")
    if data.dtype.kind not in "biuf":
        raise InputError(f"The data must be real numbers, but the sparse matrix holds {data.dtype}.")
    if data.format not in ("csr", "csc"):
        data = _compressed(data)
    arrays = (_flat(data.indptr, "il"), _flat(data.indices, "il"), _flat(data.data, "?bhilBHILfd"))
    return Sparse(data.format == "csr", data.shape, *arrays)


def measured(rows: Any, options: _core.SampleOptions, n_threads: int | None) -> _core.Sample:
    """The core's sample of dense or sparse rows."""
    if isinstance(rows, Sparse):
        return _core.sample_from_sparse(rows.view(), options, n_threads)
    return _core.sample_from_data(rows, options, n_threads)


def _compressed(data: Data) -> Data:
    """SciPy's conversions trust the indices, so those are checked first. Neither step changes `data`."""
    try:
        if data.format == "coo":
            data = type(data)((data.data, (data.row, data.col)), shape=data.shape)
        elif data.format == "bsr":
            data = data.copy()
            data.check_format()
        return data.tocsr()
    except ValueError as error:
        raise InputError(f"The sparse matrix is malformed: {error}.") from None


def _flat(values: Any, codes: str) -> Any:
    """Contiguous, aligned and native. Types that `codes` lacks become float64, or int64 if they are whole."""
    array = np.asarray(values)
    kind = array.dtype.kind
    if array.dtype.char not in codes + "q" and kind in "biuf":
        array = array.astype(np.float64 if kind == "f" or "d" in codes else np.int64)
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])

"""A sample of some of another's variables."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from .. import _core
from .names import as_names, positions_of
from .sparse import Sparse, as_sparse, measured

if TYPE_CHECKING:
    from .sample import Sample


def selected(sample: Sample, variables: Iterable[str | int], drops: bool) -> Sample:
    positions = positions_of(variables, sample.names, "drop" if drops else "select")
    if drops:
        positions = _core.all_but(positions, sample.n_variables)
    chosen = object.__new__(type(sample))
    chosen._names = names = as_names((sample.names[j] for j in positions), len(positions))
    if sample._sparse is None:
        chosen._core = sample._call(_core.select, positions)
        chosen._values = _core.selected_rows(chosen._core)
    else:
        chosen._sparse = _columns(sample._sparse, positions)
        chosen._core = measured(chosen._sparse, sample._core.options, None)
    chosen._form, chosen.missing_codes = sample._form, sample.missing_codes
    if sample._headings is not None:
        chosen._headings = tuple(sample._headings[j] for j in positions)
    if (categories := sample._categories) is not None:
        chosen._categories = {name: categories[name] for name in names if name in categories}
    if (lazy := sample._lazy) is not None:
        # A frame's columns are found by name.
        chosen._lazy = lazy if hasattr(lazy, "columns") else lazy[:, positions]
    chosen._warn()
    return chosen


def _columns(rows: Sparse, positions: list[int]) -> Sparse:
    """SciPy cuts them out."""
    scipy = import_module("scipy.sparse")
    kind = scipy.csr_array if rows.by_rows else scipy.csc_array
    return as_sparse(kind((rows.values, rows.indices, rows.starts), shape=rows.shape)[:, positions])

"""A sample of some of another's variables."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .. import _core
from .names import positions_of

if TYPE_CHECKING:
    from .sample import Sample


def selected(sample: Sample, variables: Iterable[str | int], drops: bool) -> Sample:
    positions = positions_of(variables, sample.names, "drop" if drops else "select")
    if drops:
        positions = _core.all_but(positions, sample.n_variables)
    chosen = object.__new__(type(sample))
    chosen._core = sample._call(_core.select, positions)
    chosen._values = _core.selected_rows(chosen._core)
    chosen._names = names = tuple(sample.names[j] for j in positions)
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

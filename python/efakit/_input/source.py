"""The input of a batch, from which an item's sample is made again when its results need it."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from .. import _core
from .._types import Array, Data, Integers
from .batch import core_item
from .design import DESIGN
from .names import Names, default_names
from .sample import Sample
from .tables import Table, read_table

# The sample's options that go with the rows when a table is read.
OF_TABLE = (*DESIGN, "missing_codes")
_NO_ROWS = np.empty((0, 0))


class Source:
    """`items` is a stack of data sets or matrices, a list of items, or with `windows` one table.

    `options` are those of their samples, and None for matrices. `suited` are the fit's, if the kind of
    correlation is left to each item. With `saved`, the items' stored fits, `items` only label them.
    """

    def __init__(
        self,
        items: Data,
        options: dict[str, Any] | None,
        n_obs: Array | None = None,
        windows: dict[str, Any] | None = None,
        n_variables: int = 0,
        suited: _core.FitOptions | None = None,
        saved: list[bytes] | None = None,
    ) -> None:
        self.items, self.options, self.n_obs, self.windows = items, options, n_obs, windows
        self.is_suited = suited is not None
        # Among `items`, if this is a selection.
        self.positions: Integers | None = None
        self.is_saved = saved is not None
        if saved is not None:
            self.samples = _core.Samples.of_saved(saved, n_variables)  # type: ignore[arg-type]
        elif options is None:
            self.samples = _core.Samples.of_matrices(items, items[0], np.empty(0) if n_obs is None else n_obs)
        elif windows is not None:
            self.core_windows = _core.Windows(items.values, items.core_options(options), **windows)
            self.samples = self.core_windows.samples()
        elif isinstance(items, np.ndarray):
            others = {name: value for name, value in options.items() if name not in OF_TABLE}
            self.samples = _core.Samples.of_stack(
                items, items[0], self._table(0).core_options(others), suited
            )
        else:
            # The core only views these.
            self._cores = [core_item(item, options) for item in items]
            self.samples = _core.Samples.of_items(self._cores, n_variables, suited)

    def select(self, items: Integers) -> Source:
        chosen = copy.copy(self)
        chosen.samples = self.samples.select(items)
        chosen.positions = items if self.positions is None else self.positions[items]
        return chosen

    def sample(self, item: int, core: _core.Sample, names: Names | None) -> Sample:
        """The item's `core` with its labels and rows. `names` are the batch's."""
        position = self._position(item)
        if isinstance(self.items, list) and isinstance(own := self.items[position], Sample):
            return own
        sample = Sample.__new__(Sample)
        sample._core, sample._names = core, names
        if self.options is not None:
            table = self._window(position) if self.windows else self._table(position, names)
            sample._names, sample._categories = table.names, table.categories
            sample._headings, sample.missing_codes = table.headings, table.missing_codes
            if not self.is_saved:
                sample._values, sample._form = table.values, table.form
        return sample

    def n_values(self) -> int:
        """How many numbers the items' rows hold."""
        if isinstance(self.items, np.ndarray):
            return int(self.items[0].size) * len(self.samples)
        rows = (getattr(item, "_values", getattr(item, "values", None)) for item in self._selected())
        return sum(values.size for values in rows if values is not None)

    def without_rows(self, names: Names | None) -> list[Table | None]:
        """Each item's labels. Those that are alike are one object, which a pickle holds once."""
        if isinstance(self.items, np.ndarray):
            return [_labels_of(self._table(0, names))] * len(self.samples)
        distinct: dict[str, Table | None] = {}
        return [
            distinct.setdefault(repr(table and table[1:]), table)
            for table in map(_labels_of, self._selected())
        ]

    def labels(self, count: int) -> Data:
        """Of the `count` items: their positions, or those of the windows' last rows, or their labels."""
        positions = np.arange(count) if self.positions is None else self.positions.copy()
        if self.windows is None:
            return positions
        rows = positions * self.windows["step"] + self.windows["window"] - 1
        form = self.items.form
        return rows if form is None or form.row_index is None else form.row_index[rows]

    def state(self) -> tuple[tuple[Any, ...], Integers | None]:
        """The first arguments of a Source of this one's items, and the positions to select from it."""
        items, n_obs, positions = self.items, self.n_obs, self.positions
        if positions is None or self.windows or len(positions) == 0:
            return (items, self.options, n_obs, self.windows), positions
        items = items[positions] if isinstance(items, np.ndarray) else self._selected()
        return (
            items,
            self.options,
            n_obs if n_obs is None or n_obs.size == 1 else n_obs[positions],
            None,
        ), None

    def _position(self, item: int) -> int:
        return item if self.positions is None else int(self.positions[item])

    def _selected(self) -> list[Any]:
        return [self.items[self._position(item)] for item in range(len(self.samples))]

    def _table(self, position: int, names: Names | None = None) -> Table:
        if isinstance(item := self.items[position], Table):
            return item
        reading = {name: value for name, value in (self.options or {}).items() if name in OF_TABLE}
        return read_table(item, names=names, **reading)

    def _window(self, position: int) -> Table:
        table: Table = self.items
        first = position * (self.windows or {})["step"]
        rows = slice(first, first + (self.windows or {})["window"])
        if table.form is not None and table.form.row_index is not None:
            table = table._replace(form=table.form._replace(row_index=table.form.row_index[rows]))
        chosen, width = self.core_windows.variables(position), table.values.shape[1]
        if len(chosen) == width:
            return table._replace(values=table.values[rows])
        names = tuple(map((table.names or default_names(width)).__getitem__, chosen))
        return table._replace(
            values=table.values[rows, chosen],
            names=names,
            categories=table.categories
            and {key: each for key, each in table.categories.items() if key in names},
            headings=table.headings and tuple(table.headings[j] for j in chosen),
        )


def _labels_of(item: Any) -> Table | None:
    if isinstance(item, Sample):
        item = Table(_NO_ROWS, item._names, None, item._categories, None, item._headings, item.missing_codes)
    return item._replace(values=_NO_ROWS, design=None, form=None) if isinstance(item, Table) else None

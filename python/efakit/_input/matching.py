"""Finding the analysed variables in other data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._findings import InputError, listing
from .._types import Array, Data
from .arrays import as_table
from .columns import Categories, MissingCodes
from .frames import Form, Frame, as_frame
from .names import Names
from .sample import Sample
from .sparse import Sparse, as_sparse, is_sparse
from .tables import find_columns, read_columns, variables_of, without_codes


class Matching(NamedTuple):
    """Frames are matched by name; arrays, and frames if `names` is None, by position."""

    names: Names | None
    n_columns: int
    categories: Categories | None
    headings: Names | None
    codes: MissingCodes = None
    by_position: bool = False

    @classmethod
    def of(cls, sample: Sample) -> Matching:
        return cls(
            sample._names, sample.n_variables, sample._categories, sample._headings, sample.missing_codes
        )

    def read(self, data: Data) -> tuple[Array | Sparse, Form | None]:
        """The variables of `data`, which are in memory, with NaN for missing values."""
        if type(data) is not np.ndarray and (sparse := self.sparse_rows(data)):
            self.check_width(sparse.shape[1])
            return sparse, None
        if isinstance(data, Sample):
            values, form = self.variables_of_sample(data), data._form
        elif (frame := as_frame(data)) is None:
            values, form = as_table(data), None
        else:
            values, form = self.variables_of_frame(frame), frame.form
        self.check_width(values.shape[1])
        return without_codes(values, self.codes, self.names, self.categories), form

    def sparse_rows(self, data: Data) -> Sparse | None:
        """None unless `data` are sparse, or a sample of such."""
        if not isinstance(data, Sample):
            return as_sparse(data) if is_sparse(data) else None
        if data._sparse and self.names and data._names not in (None, self.names):
            raise InputError(
                "A sparse sample must have the analysed variables, in their order.", kind="mismatch"
            )
        if data._sparse:
            data._core.check_rows()
        return data._sparse

    def variables_of_frame(self, frame: Frame) -> Array:
        positions = self.positions_in(frame)
        self.check_width(len(positions))
        names = self.names or tuple(str(frame.labels[j]) for j in positions)
        values, categories = read_columns(frame, positions, names, self.categories, self.codes)
        self.check_categories(categories)
        return values

    def positions_in(self, frame: Frame) -> list[int]:
        if self.names is None or self.by_position:
            return variables_of(frame)
        renamed = self.headings is not None and set(self.headings) <= set(map(str, frame.labels))
        return find_columns(frame, self.headings if self.headings and renamed else self.names)

    def variables_of_sample(self, sample: Sample) -> Array:
        if sample._values is None:
            raise InputError(
                "This sample holds no rows: it is from a matrix, from blocks or from storage. Pass the data.",
                kind="needs_rows",
            )
        sample._core.check_rows()
        own = sample._categories or {}
        self.check_categories({name: own[name] for name in self.names or own if name in own})
        if self.names is None or sample._names is None or sample._names == self.names:
            return sample._values
        position_of = {name: j for j, name in enumerate(sample._names)}
        if absent := [name for name in self.names if name not in position_of]:
            raise InputError(f"The sample lacks {listing(absent)}.", kind="mismatch")
        return sample._values[:, [position_of[name] for name in self.names]]

    def check_width(self, width: float) -> None:
        if width != self.n_columns:
            raise InputError(
                f"The data have {width} columns, but {self.n_columns} variables were analysed.",
                kind="mismatch",
            )

    def check_categories(self, found: Categories) -> None:
        if self.categories is None:
            return
        if differing := [name for name, labels in found.items() if self.categories.get(name) != labels]:
            raise InputError(
                f"The categories of {listing(differing)} are not those of the analysed data.", kind="mismatch"
            )

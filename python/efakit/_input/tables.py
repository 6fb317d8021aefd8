"""Arrays and data frames as tables of floats, with their names, weights and categories."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import InputError, listing
from .._types import Array, Data
from .arrays import as_table, require_float_memory
from .checks import configured
from .columns import Categories, Labelled, refuse_text
from .design import WEIGHTS, Design, read_design
from .frames import Form, Frame, as_frame
from .names import Names, as_names

# What readers call a column that has no heading.
_PLACEHOLDERS = ("Unnamed: ", "_duplicated_", "__UNNAMED__")


class Table(NamedTuple):
    values: Array
    names: Names | None = None
    design: Design | None = None
    categories: Categories | None = None
    form: Form | None = None
    # The frame's own names, if others replaced them.
    headings: Names | None = None

    def core_options(self, options: dict[str, Any]) -> _core.SampleOptions:
        """`options` are the sample's that do not go with the rows."""
        return configured(_core.SampleOptions(), **options, **self.design or {})


def read_table(data: Data, *, names: Iterable[object] | None = None, **design: Data) -> Table:
    """Every variable of `data`. `names` replaces a frame's own, and each of `design` may name a column."""
    frame = as_frame(data)
    design = {option: value for option, value in design.items() if value is not None}
    columns = {option: value for option, value in design.items() if isinstance(value, str)}
    if frame is None:
        for option, column in columns.items():
            raise InputError(
                f"{option}={column!r} names a column, but the data are not a data frame.", kind="option"
            )
        values = as_table(data)
        names = None if names is None else as_names(names, values.shape[1])
        return Table(values, names, design and read_design(design, values))

    positions = variables_of(frame)
    for option, column in columns.items():
        (position,) = find_columns(frame, (column,))
        positions = [j for j in positions if j != position]
        cells = (
            read_columns(frame, [position], (column,))[0]
            if option in WEIGHTS
            else frame.select([position]).to_numpy()
        )
        design[option] = cells[:, 0]
    own = [frame.labels[j] for j in positions]
    headings = None if names is None else tuple(map(str, own))
    names = as_names(own if names is None else names, len(positions))
    values, categories = read_columns(frame, positions, names)
    return Table(
        values, names, read_design(design, values, frame.form.row_index), categories, frame.form, headings
    )


def read_matrix(matrix: Data, names: Iterable[object] | None) -> tuple[Array, Names | None]:
    """A square matrix. A frame's rows may be labelled, by its index or its first column, in any order."""
    frame = as_frame(matrix)
    if frame is None:
        values = as_table(matrix)
        return values, None if names is None else as_names(names, values.shape[1])
    positions = variables_of(frame)
    row_labels = [] if frame.form.row_index is None else frame.form.row_index.tolist()
    if (
        len(positions) > 1
        and isinstance(first := frame.column(positions[0]), Labelled)
        and first.numbers() is None
    ):
        row_labels, positions = [[*first.labels, None][code] for code in first.codes], positions[1:]
    own = as_names([frame.labels[j] for j in positions], len(positions))
    values, _ = read_columns(frame, positions, own)
    row_of = {str(label): row for row, label in enumerate(row_labels)}
    rows = list(range(len(values)))
    filled = [row for row in rows if not np.isnan(values[row]).all()] if len(rows) > len(own) else rows
    if len(filled) <= len(own) and all(name in row_of for name in own):
        filled = [row_of[name] for name in own]
    if filled != rows:
        values = values[filled]
    return values, own if names is None else as_names(names, len(own))


def variables_of(frame: Frame) -> list[int]:
    """The positions of all columns but the empty, unnamed ones that spreadsheets leave."""
    labels = frame.labels
    if len(labels) == 1 and any(mark in str(labels[0]) for mark in ";\t"):
        raise InputError(
            f"The frame has a single column, {str(labels[0])[:60]!r}, so its file was read with the wrong "
            'separator. Read it again, as with pandas.read_csv(path, sep=";", decimal=",") or sep="\\t".'
        )
    return [j for j, label in enumerate(labels) if not (_is_placeholder(label) and _is_empty(frame, j))]


def find_columns(frame: Frame, names: Names) -> list[int]:
    labels = list(map(str, frame.labels))
    position_of = {label: j for j, label in enumerate(labels)}
    if absent := [name for name in names if name not in position_of]:
        noun = "column" if len(absent) == 1 else "columns"
        raise InputError(
            f"The data have no {noun} {listing(absent)}. They have {listing(labels)}.", kind="mismatch"
        )
    if len(position_of) < len(labels):
        wanted = set(names)
        found = [label for label in labels if label in wanted]
        as_names(found, len(found))
    return [position_of[name] for name in names]


def read_columns(
    frame: Frame, positions: list[int], names: Names, known: Categories | None = None
) -> tuple[Array, Categories]:
    """The columns at `positions`, and the categories by which any were coded. `known` ones are kept."""
    if not known:
        values = frame.floats(None if positions == list(range(len(frame.labels))) else positions)
        if values is not None:
            return as_table(values), {}
    categories = dict(known or {})
    require_float_memory(frame.n_rows * len(positions))
    values = np.empty((frame.n_rows, len(positions)), order="F")
    text = {}
    for j, (position, name) in enumerate(zip(positions, names, strict=True)):
        column = frame.column(position)
        if not isinstance(column, Labelled):
            values[:, j] = column if name not in categories else _recoded(column, name, categories[name])
        elif name in categories:
            values[:, j] = column.coded(name, categories[name])
        elif (numbers := column.numbers()) is not None:
            values[:, j] = numbers
        elif column.ordered:
            categories[name] = tuple(map(str, column.labels))
            values[:, j] = column.coded(name, categories[name])
        else:
            text[j] = column
    if text:
        raise refuse_text(text, [str(frame.labels[position]) for position in positions])
    return values, categories


def _recoded(numbers: Array, name: str, categories: tuple[str, ...]) -> Array:
    """Plain numbers for a categorical variable are its categories if those are numerals, or else codes."""
    try:
        numerals = tuple(str(float(category)) for category in categories)
    except ValueError:
        return numbers
    labels, codes = np.unique(numbers, return_inverse=True)
    return Labelled(labels.tolist(), np.where(np.isnan(numbers), -1, codes), False).coded(name, numerals)


def _is_placeholder(label: Any) -> bool:
    if isinstance(label, str):
        return label.startswith(_PLACEHOLDERS) or not label.strip()
    return label is None or (isinstance(label, float) and label != label)


def _is_empty(frame: Frame, position: int) -> bool:
    column = frame.column(position)
    return bool((column.codes < 0).all() if isinstance(column, Labelled) else np.isnan(column).all())

"""Arrays and data frames as tables of floats, with their names, weights and categories."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import InputError, listing
from .._types import Array, Data
from .arrays import as_table, require_float_memory
from .checks import configured
from .columns import Categories, Labelled, MissingCodes, refuse_text
from .design import WEIGHTS, Design, read_design
from .frames import Form, Frame, as_frame
from .names import Names, as_names

# What readers call a column that has no heading.
_PLACEHOLDERS = ("Unnamed: ", "_duplicated_", "__UNNAMED__")
# Setting the options would take a fifth of a small sample's time.
_DEFAULTS = _core.SampleOptions()
_PLAIN = {name: getattr(_DEFAULTS, name) for name in ("method", "missing", "smooth")}


class Table(NamedTuple):
    values: Array
    names: Names | None = None
    design: Design | None = None
    categories: Categories | None = None
    form: Form | None = None
    # The frame's own names, if others replaced them.
    headings: Names | None = None
    missing_codes: MissingCodes = None

    def core_options(self, options: dict[str, Any]) -> _core.SampleOptions:
        """`options` are the sample's that do not go with the rows."""
        if options == _PLAIN and self.missing_codes is None and not (self.design or self.categories):
            return _DEFAULTS
        core = configured(_core.SampleOptions(), **options, **self.design or {})
        if self.categories and self.names:
            labels = (self.categories.get(name, ()) for name in self.names)
            core.labels = [[label.encode(errors="replace").decode() for label in each] for each in labels]
        # A number among the codes is not the category that is scored so.
        if self.missing_codes == () or (not self.categories and _numbers(self.missing_codes)):
            core.missing_codes = np.array(_numbers(self.missing_codes))
        return core


def read_table(
    data: Data, *, names: Iterable[object] | None = None, missing_codes: Data = None, **design: Data
) -> Table:
    """Every variable of `data`. `names` replaces a frame's own, and each of `design` may name a column."""
    frame, codes = as_frame(data), as_codes(missing_codes)
    design = {option: value for option, value in design.items() if value is not None}
    columns = design and {option: value for option, value in design.items() if isinstance(value, str)}
    if frame is None:
        _refuse_named_columns(columns)
        values = without_codes(as_table(data), codes)
        names = None if names is None else as_names(names, values.shape[1])
        return Table(values, names, design and read_design(design, values), None, None, None, codes)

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
    values, categories = read_columns(frame, positions, names, codes=codes)
    values = without_codes(values, codes, names, categories)
    return Table(
        values,
        names,
        read_design(design, values, frame.form.row_index),
        categories,
        frame.form,
        headings,
        codes,
    )


def describe_sparse(
    n_columns: int, *, names: Iterable[object] | None, missing_codes: Data, **design: Data
) -> Table:
    """What `read_table` gives, but without the rows."""
    design = {option: value for option, value in design.items() if value is not None}
    _refuse_named_columns({option: value for option, value in design.items() if isinstance(value, str)})
    own = None if names is None else as_names(names, n_columns)
    return Table(
        np.empty((0, n_columns)), own, read_design(design, None), missing_codes=as_codes(missing_codes)
    )


def as_codes(given: Data) -> MissingCodes:
    if given is None:
        return None
    codes = given if isinstance(given, Collection) and not isinstance(given, str | dict) else [given]
    if not all(isinstance(code, str | Real) and code == code for code in codes):
        raise InputError(f"missing_codes must be a list of numbers or labels, not {given!r}.", kind="option")
    return tuple(str(code) if isinstance(code, str) else float(code) for code in codes)


def without_codes(
    values: Array, codes: MissingCodes, names: Names | None = None, categories: Categories | None = None
) -> Array:
    """A copy if there is anything to replace. Columns of `categories` hold scores, and stay as they are."""
    if not codes or (copy := _core.without_codes(values, np.array(_numbers(codes)))) is None:
        return values
    return np.where([name in categories for name in names], values, copy) if names and categories else copy


def variables_of(frame: Frame) -> list[int]:
    """The positions of all columns but the empty, unnamed ones that spreadsheets leave."""
    labels = frame.labels
    # With index_col=0, the one column has become the index.
    heading = str(labels[0] if labels else getattr(frame.form.row_index, "name", None) or "")
    if len(labels) < 2 and heading and (not labels or any(mark in heading for mark in ";\t|")):
        raise InputError(
            f"The frame has a single column, {heading[:60]!r}, so its file was read with the wrong "
            'separator. Read it again, as with pandas.read_csv(path, sep=";", decimal=",") or sep="\\t".'
        )
    if heading.upper() == "ROWTYPE_" or "ROWTYPE_" in labels:
        raise InputError(
            "This is an SPSS matrix file. Pass its rows of correlations to Sample.from_matrix(frame[frame."
            'ROWTYPE_ == "CORR"].drop(columns="ROWTYPE_"), n_obs), with n_obs from its row N.'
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
    frame: Frame,
    positions: list[int],
    names: Names,
    known: Categories | None = None,
    codes: MissingCodes = None,
) -> tuple[Array, Categories]:
    """The columns at `positions`, and the categories by which any were coded. `known` ones are kept.

    Labels among `codes` are missing. Plain numbers are left to `without_codes`.
    """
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
            if name in categories:
                column = _recoded(column, name, categories[name], codes)
            values[:, j] = column
            continue
        column = column.without(codes)
        if name in categories:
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


def _refuse_named_columns(columns: dict[str, str]) -> None:
    for option, column in columns.items():
        raise InputError(
            f"{option}={column!r} names a column, but the data are not a data frame.", kind="option"
        )


def _numbers(codes: MissingCodes) -> list[float]:
    return [code for code in codes or () if not isinstance(code, str)]


def _recoded(numbers: Array, name: str, categories: tuple[str, ...], missing: MissingCodes) -> Array:
    """Plain numbers for a categorical variable are its categories if those are numerals, or else codes."""
    try:
        numerals = tuple(str(float(category)) for category in categories)
    except ValueError:
        return numbers
    labels, codes = np.unique(numbers, return_inverse=True)
    return (
        Labelled(labels.tolist(), np.where(np.isnan(numbers), -1, codes), False)
        .without(missing)
        .coded(name, numerals)
    )


def _is_placeholder(label: Any) -> bool:
    if isinstance(label, str):
        return label.startswith(_PLACEHOLDERS) or not label.strip()
    return label is None or (isinstance(label, float) and label != label)


def _is_empty(frame: Frame, position: int) -> bool:
    column = frame.column(position)
    return bool(
        (column.without(None).codes < 0).all() if isinstance(column, Labelled) else np.isnan(column).all()
    )

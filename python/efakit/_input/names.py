"""The names of variables, and values that are matched with them by their labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from .._findings import InputError, listing
from .._types import Array, Data
from .checks import numbers

Names: TypeAlias = tuple[str, ...]


@lru_cache(maxsize=1)
def default_names(count: int) -> Names:
    return tuple(f"x{j}" for j in range(1, count + 1))


def as_names(names: Iterable[object], count: int) -> Names:
    """Distinct strings, one for each of `count` variables."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError("names must be a sequence with one name for each variable.", kind="option")
    labels = tuple(map(str, names))
    if len(labels) != count:
        raise InputError(f"There are {len(labels)} names for {count} variables.", kind="mismatch")
    if len(set(labels)) != count:
        repeated = [name for name, times in Counter(labels).items() if times > 1]
        columns = [j for j, name in enumerate(labels) if name in repeated]
        raise InputError(
            f"Each variable needs a name of its own, but several are called {listing(repeated)}.", columns
        )
    return labels


def positions_of(variables: Iterable[str | int], names: Names, option: str) -> list[int]:
    """Variables given by name or by position. Where headings are numbers, as items 1 to p, those win."""
    given = (
        [variables] if isinstance(variables, str) or not isinstance(variables, Iterable) else list(variables)
    )
    position_of = {name: j for j, name in enumerate(names)}
    is_numbered = all(name.isdecimal() for name in names) and min(map(int, names)) < len(names)
    if is_numbered or all(str(variable) in position_of for variable in given):
        given = [str(variable) for variable in given]
    positions = []
    for variable in given:
        is_position = isinstance(variable, int | np.integer) and not isinstance(variable, bool)
        if is_position and 0 <= int(variable) < len(names):
            positions.append(int(variable))
        elif isinstance(variable, str) and variable in position_of:
            positions.append(position_of[variable])
        else:
            positional = (
                "not" if isinstance(variable, str) else f"neither a position from 0 to {len(names) - 1} nor"
            )
            raise InputError(
                f"{option} has {variable!r}, which is {positional} one of the names {listing(names)}.",
                kind="option",
            )
    return positions


def labels_of(values: Data) -> Names | None:
    """A mapping's keys, or the index of a pandas series or frame."""
    if isinstance(values, Mapping):
        return tuple(map(str, values))
    index = getattr(values, "index", None)
    return tuple(map(str, index)) if index is not None and hasattr(index, "equals") else None


def is_counting(labels: Names) -> bool:
    """Whether they are 0, 1, 2, ..., as in a default index."""
    return all(label == str(j) for j, label in enumerate(labels))


def name_order(labels: Names, names: Names | None, subject: str) -> list[int]:
    """Where each name is among `labels`. Labels that only count from 0 keep their order.

    So do any but x1, x2, ... where `names` is None, as it is for variables without names.
    """
    wanted = default_names(len(labels)) if names is None else names
    position_of = {label: j for j, label in enumerate(labels)}
    if (
        labels != wanted
        and len(position_of) == len(labels) == len(wanted)
        and position_of.keys() == set(wanted)
    ):
        return [position_of[name] for name in wanted]
    if names is None or labels == names or is_counting(labels):
        return list(range(len(labels)))
    raise InputError(
        f"The labels of {subject} do not match: {difference(labels, names)}. "
        "Correct them, or pass a plain array to go by position.",
        kind="mismatch",
    )


def difference(labels: Names, names: Names) -> str:
    """How `labels` depart from `names`, for a message."""
    present, wanted = set(labels), set(names)
    parts = []
    if absent := [name for name in names if name not in present]:
        parts.append(f"{listing(absent)} {'is' if len(absent) == 1 else 'are'} absent")
    if extra := [label for label in labels if label not in wanted]:
        parts.append(f"{listing(extra)} {'is' if len(extra) == 1 else 'are'} unknown")
    return " and ".join(parts) or "some are repeated"


def numbers_by_name(values: Data, names: Names | None, option: str) -> Array:
    """A vector of floats. A mapping or a labelled series is matched with `names`."""
    labels = labels_of(values)
    if isinstance(values, Mapping):
        # It has no order to fall back on.
        values, names = list(values.values()), names or default_names(len(values))
    vector = numbers(values, option)
    return vector if labels is None else vector[name_order(labels, names, option)]

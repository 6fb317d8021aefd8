"""The names of variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from ._errors import InputError, listing

Names: TypeAlias = tuple[str, ...]


def default_names(count: int) -> Names:
    return tuple(f"x{j}" for j in range(1, count + 1))


def as_names(names: Iterable[object], count: int) -> Names:
    """Distinct strings, one for each of `count` variables."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError("names must be a sequence with one name for each variable.")
    labels = tuple(map(str, names))
    if len(labels) != count:
        raise InputError(f"There are {len(labels)} names for {count} variables.")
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
                f"{option} has {variable!r}, which is {positional} one of the names {listing(names)}."
            )
    return positions

"""What every format is written from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

from .words import Words

File: TypeAlias = "str | PathLike[str]"


class Page(NamedTuple):
    words: Words
    # Empty for a table on its own.
    title: str
    overview: Sequence[str]
    problems: Sequence[str]
    # Each is a Table, which exports itself as a page.
    tables: Sequence[Any]
    # By a table's title, what draws its numbers on a matplotlib Axes.
    plots: Mapping[str, Callable[[Any], object]] | None = None

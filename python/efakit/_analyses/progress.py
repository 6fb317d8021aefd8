"""The progress bar of long work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .._input.checks import flag
from .._optional import require


@contextmanager
def progress_bar(shown: bool, unit: str, count: int = 0) -> Iterator[Callable[[int, int], None] | None]:
    """The callback with which the core moves a tqdm bar, or None. `count` replaces the core's total."""
    if not flag(shown, "progress"):
        yield None
        return
    with require("tqdm.auto", "progress").tqdm(unit=unit) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = count or total
            bar.update(bar.total * done // total - bar.n)

        yield advance

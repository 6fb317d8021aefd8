"""Optional dependencies, imported on use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from ._checks import flag


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra provides it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        hint = f'install efakit with its "{extra}" extra: pip install ".[{extra}]" in the efakit folder'
        raise ImportError(f"This needs {package}; {hint}.") from error


@contextmanager
def progress_bar(shown: bool, unit: str) -> Iterator[Callable[[int, int], None] | None]:
    """The callback with which the core moves a tqdm bar, or None if no bar is wanted."""
    if not flag(shown, "progress"):
        yield None
        return
    with require("tqdm.auto", "progress").tqdm(unit=unit) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance

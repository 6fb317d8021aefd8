"""The package's exception and warnings, and how they name variables."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from types import FrameType

_MOST_LISTED = 12


class InputError(ValueError):
    """The input or the options cannot be analysed. `columns` holds the positions of the columns at fault."""

    def __init__(self, message: str, columns: Sequence[int] = (), pattern: str = "") -> None:
        super().__init__(message)
        self.columns = tuple(columns)
        self._pattern = pattern

    def named(self, names: Sequence[str]) -> InputError:
        """The same error from the core, with its columns called by name."""
        if not self.columns or "{columns}" not in self._pattern:
            return self
        noun = "column" if len(self.columns) == 1 else "columns"
        columns = f"{noun} {listing([names[column] for column in self.columns])}"
        return InputError(self._pattern.replace("{columns}", columns), self.columns)


class HeywoodWarning(UserWarning):
    """A uniqueness is on its lower bound."""


class ConvergenceWarning(UserWarning):
    """A solver stopped before it converged."""


class DataWarning(UserWarning):
    """The data can be analysed, but probably not as intended."""


def listing(names: Sequence[str]) -> str:
    """Quoted names for a message, cut short if there are many."""
    shown = ", ".join(f"'{name}'" for name in names[:_MOST_LISTED])
    return shown if len(names) <= _MOST_LISTED else f"{shown} and {len(names) - _MOST_LISTED} more"


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the line that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__", "") in ("efakit", "efakit._report"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)

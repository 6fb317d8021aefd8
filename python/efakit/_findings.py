"""The core's findings with the variables' names: as values, as warnings and as errors."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import Any, NamedTuple, TypeAlias

from . import _core

# A finding as the core gives and takes it: see efakit/findings.hpp.
CoreFinding: TypeAlias = dict[str, Any]

_MOST_LISTED = 12


class Finding(NamedTuple):
    """Something that efakit has to say of a sample or a result. `str` gives the English."""

    code: str
    """A stable name, such as "heywood_case"."""
    kind: str
    """Its class. "data", "fallback", "heywood" and "convergence" are warned of, unlike "caution"."""
    variables: tuple[str, ...]
    """The names of the variables that it is about."""
    numbers: dict[str, float]
    """The numbers that its text gives, by name."""
    english: str
    chinese: str

    def __str__(self) -> str:
        return self.english

    def __hash__(self) -> int:
        return hash(self.english)


class InputError(ValueError):
    """The input or the options cannot be analysed.

    Attributes:
        kind: The class of the cause, such as "option", "missing_values" or "singular".
        code: A finer name where there is one, and otherwise the kind.
        columns: The positions of the columns at fault.
        numbers: Those that the message gives, by name, where it has a code of its own.
    """

    def __init__(self, message: str, columns: Sequence[int] = (), kind: str = "input") -> None:
        super().__init__(message)
        self.kind, self.code, self.columns = kind, kind, tuple(columns)
        self.numbers: dict[str, float] = {}
        self._finding = core_finding(kind, kind, message, message, columns)

    def named(self, names: Sequence[str]) -> InputError:
        """The same error from the core, with its columns called by name."""
        return self._of(self._finding, names)

    @classmethod
    def _of(cls, finding: CoreFinding, names: Sequence[str] = ()) -> InputError:
        error = cls(named(finding, names).english, finding["variables"], finding["kind"])
        error.code, error.numbers, error._finding = finding["code"], finding["numbers"], finding
        return error


class HeywoodWarning(UserWarning):
    """A uniqueness is on its lower bound."""


class ConvergenceWarning(UserWarning):
    """A solver stopped before it converged."""


class DataWarning(UserWarning):
    """The data can be analysed, but probably not as intended, or not by the default method."""


_CATEGORIES = {
    "data": DataWarning,
    "fallback": DataWarning,
    "heywood": HeywoodWarning,
    "convergence": ConvergenceWarning,
}


def core_finding(
    code: str, kind: str, english: str, chinese: str, variables: Sequence[int] = ()
) -> CoreFinding:
    """For what only names and labels show. The texts may have "{columns}" or "{names}" for the variables."""
    return {
        "code": code,
        "kind": kind,
        "variables": list(variables),
        "numbers": {},
        "patterns": [english, chinese],
    }


def _own_names(finding: CoreFinding, names: Sequence[str]) -> list[str]:
    """Without names for them, the variables are called by their positions."""
    variables = finding["variables"]
    return [names[j] for j in variables] if max(variables, default=0) < len(names) else []


def _text(finding: CoreFinding, language: str, own_names: Sequence[str]) -> str:
    return _core.text_of(finding, language, [_encodable(name) for name in own_names])


def named(finding: CoreFinding, names: Sequence[str]) -> Finding:
    own = _own_names(finding, names)
    texts = (_text(finding, language, own) for language in ("en", "zh"))
    return Finding(finding["code"], finding["kind"], tuple(own), finding["numbers"], *texts)


def all_named(findings: Iterable[CoreFinding], names: Sequence[str]) -> tuple[Finding, ...]:
    return tuple(named(finding, names) for finding in findings)


def _warn(kind: str, text: str) -> None:
    """At the line that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("efakit."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, _CATEGORIES[kind], stacklevel=level)


def warn(findings: Iterable[Finding]) -> None:
    """Of those that call for it."""
    for finding in findings:
        if finding.kind in _CATEGORIES:
            _warn(finding.kind, finding.english)


def warn_of_texts(texts: Iterable[tuple[str, str]]) -> None:
    """The same, from the kind and the English of each."""
    for kind, text in texts:
        if kind in _CATEGORIES:
            _warn(kind, text)


def listing(names: Sequence[str]) -> str:
    """Quoted names for a message, cut short if there are many."""
    shown = ", ".join(f"'{name}'" for name in names[:_MOST_LISTED])
    return shown if len(names) <= _MOST_LISTED else f"{shown} and {len(names) - _MOST_LISTED} more"


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()

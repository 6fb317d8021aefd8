"""Python's dictionaries and strings, as the core's stored format takes and gives them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from .._findings import InputError

_SURROGATES = range(0xD800, 0xE000)
_PRIVATE_USE = range(0x10F000, 0x10F800)


def as_plain(value: Any) -> Any:
    """What stands for a value that the core's documents cannot hold. Their whole numbers are counts."""
    if isinstance(value, str):
        return as_utf8([value])[0]
    if isinstance(value, int) and abs(value) <= sys.float_info.max:
        return float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    message = f"The stored data are damaged: JSON cannot hold this {type(value).__name__}."
    raise InputError(message, kind="damaged")


def as_utf8(texts: Iterable[str]) -> list[str]:
    """A name that was read from undecodable bytes has lone surrogates. Private characters replace them."""
    return _translated(texts, _SURROGATES, _PRIVATE_USE)


def from_utf8(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(_translated(texts, _PRIVATE_USE, _SURROGATES))


def _translated(texts: Iterable[str], old: range, new: range) -> list[str]:
    return [text if text.isascii() else text.translate(_table(old, new)) for text in texts]


@cache
def _table(old: range, new: range) -> dict[int, int]:
    return dict(zip(old, new, strict=True))

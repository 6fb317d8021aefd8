"""Python's dictionaries and strings, as the core's stored format takes and gives them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from .._findings import InputError

_SURROGATES = range(0xD800, 0xE000)
_PRIVATE_USE = range(0x10F000, 0x10F800)


def as_document(stored: Any) -> tuple[bytes, str]:
    """The bytes and the encoding of a dictionary."""
    try:
        text = json.dumps(stored, ensure_ascii=False, default=_listed)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The stored data are damaged: {error}.", kind="damaged") from None
    try:
        return text.encode(), "json"
    except UnicodeEncodeError:
        return as_utf8([text])[0].encode(), "json"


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


def _listed(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON cannot hold a {type(value).__name__}")
    return value.tolist()

"""The words of tables, reports and plots, in English or Chinese."""

from __future__ import annotations

from .._errors import InputError
from .headings import HEADINGS
from .sentences import CORE_NOTES, SENTENCES

_LANGUAGES = ("en", "zh")
_PHRASES = HEADINGS | SENTENCES


class Words:
    """With `components`, a phrase that has a form for principal components takes that form."""

    def __init__(self, language: str, components: bool = False) -> None:
        if language not in _LANGUAGES:
            raise InputError(f"language must be 'en' or 'zh', not {language!r}.")
        self.language = language
        self._components = components

    def __call__(self, key: str, /, **values: object) -> str:
        forms = _PHRASES.get(f"{key}:pc", _PHRASES[key]) if self._components else _PHRASES[key]
        return forms[_LANGUAGES.index(self.language)].format(**values)

    def from_core(self, note: str | None) -> str:
        """The core explains itself in English. Its common notes have a translation."""
        if note and self.language == "zh":
            return next((chinese for start, chinese in CORE_NOTES.items() if note.startswith(start)), note)
        return note or ""

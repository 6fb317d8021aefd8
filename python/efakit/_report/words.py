"""The words of tables, reports and plots, in English or Chinese."""

from __future__ import annotations

from collections.abc import Iterable

from .._findings import Finding, InputError
from .headings import HEADINGS
from .scale_words import SCALE_PHRASES
from .sentences import SENTENCES

_LANGUAGES = ("en", "zh")
_PHRASES = HEADINGS | SENTENCES | SCALE_PHRASES


class Words:
    """With `components`, a phrase that has a form for principal components takes that form."""

    def __init__(self, language: str, components: bool = False) -> None:
        if language not in _LANGUAGES:
            raise InputError(f"language must be 'en' or 'zh', not {language!r}.", kind="option")
        self.language = language
        self._components = components

    def __call__(self, key: str, /, **values: object) -> str:
        forms = _PHRASES.get(f"{key}:pc", _PHRASES[key]) if self._components else _PHRASES[key]
        return forms[_LANGUAGES.index(self.language)].format(**values)

    def joined(self, sentences: Iterable[str]) -> str:
        return (" " if self.language == "en" else "").join(sentences)

    def texts(self, findings: Iterable[Finding]) -> list[str]:
        return [finding.english if self.language == "en" else finding.chinese for finding in findings]

"""A fit's main loadings as a confirmatory model, in the syntax of lavaan and semopy."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Iterable

from .. import _core
from .._findings import DataWarning, InputError, listing
from .._input.checks import finite_number
from .._input.names import Names

# R reads other letters according to its locale, so only these names run everywhere.
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9._]*")
_RESERVED = {
    *["if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"],
    *["Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"],
}


class ModelSyntax(str):
    """The text of a model.

    Attributes:
        renamed: By the name of each variable that the syntax cannot spell, the one that it has there.
            `frame.rename(columns=syntax.renamed)` gives the data to go with it.
    """

    renamed: dict[str, str]


def syntax_of(fit: _core.Fit, names: Names, factor_names: Names, min_loading: float | None) -> ModelSyntax:
    keys = _core.scale_keys(fit, None if min_loading is None else finite_number(min_loading, "min_loading"))
    # One item cannot tell a factor from its own error.
    kept = [k for k, key in enumerate(keys) if len(key.items) > 1]
    if not kept:
        raise InputError("No factor has two items that load on it most. Lower min_loading.", kind="undefined")
    used = sorted({j for k in kept for j in keys[k].items})
    taken = set(names)
    items = {j: names[j] if _is_plain(names[j]) else _alias(names[j], f"x{j + 1}", taken) for j in used}
    factors = {k: _alias(factor_names[k], f"F{k + 1}", taken) for k in kept}

    lines = []
    for k, factor in factors.items():
        # The first loading is fixed to 1, so the strongest item sets the factor's scale.
        marker = keys[k].marker
        order = [marker, *(j for j in keys[k].items if j != marker)]
        lines.append(f"{factor} =~ {' + '.join(items[j] for j in order)}")
    if _core.has_general_factor(fit):
        free = fit.options.rotation.is_oblique
        lines += [
            f"{factors[k]} ~~ 0*{factors[j]}" for k in kept for j in kept if k < j and not (free and k > 0)
        ]

    renamed = {names[j]: alias for j, alias in items.items() if alias != names[j]}
    lines += [f"# {alias} is the variable {_quoted([name])}" for name, alias in renamed.items()]
    lines += [
        f"# {alias} is the factor {_quoted([factor_names[k]])}"
        for k, alias in factors.items()
        if alias != factor_names[k]
    ]
    if absent := [name for j, name in enumerate(names) if j not in items]:
        lines.append(f"# Variables without a main loading: {_quoted(absent)}")
    if absent := [name for k, name in enumerate(factor_names) if k not in factors]:
        lines.append(f"# Factors with fewer than two items: {_quoted(absent)}")
    if renamed:
        # A frame's headings may be numbers, which the keys would not match.
        frame = "frame.rename(columns=str)" if any(map(str.isdigit, renamed)) else "frame"
        warnings.warn(
            f"lavaan and semopy cannot read the names {listing(list(renamed))}, so the syntax has others. "
            f"Rename the data to match: {frame}.rename(columns=syntax.renamed).",
            DataWarning,
            stacklevel=3,
        )
    syntax = ModelSyntax("\n".join(lines) + "\n")
    syntax.renamed = renamed
    return syntax


def _is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None and name not in _RESERVED


def _alias(name: str, numbered: str, taken: set[str]) -> str:
    """A plain name that is not `taken`, and now is: as near to `name` as may be."""
    alias = re.sub(r"[^A-Za-z0-9._]+", "_", name).strip("_") if name.isascii() else ""
    if not _is_plain(alias):
        alias = f"x{alias}" if alias else numbered
    while alias in taken:
        alias += "_"
    taken.add(alias)
    return alias


def _quoted(names: Iterable[str]) -> str:
    """On one line, whatever they hold."""
    return ", ".join(json.dumps(name, ensure_ascii=not name.isprintable()) for name in names)

"""What a pickle or a stored fit holds of a sample."""

from __future__ import annotations

from typing import Any

from .. import _core
from .._types import Array
from .checks import configured
from .columns import Categories, MissingCodes
from .design import DESIGN
from .names import Names, default_names
from .sparse import Sparse, measured
from .stored import as_plain, as_utf8, from_utf8

OPTIONS = ("method", "missing", "smooth", "allow_constant", "keeps_weight_total", *DESIGN)


def as_labels(
    names: Names | None,
    categories: Categories | None,
    headings: Names | None,
    codes: MissingCodes,
    factors: Names | None,
) -> _core.Labels:
    return _core.Labels(
        as_utf8(names or ()),
        as_utf8(factors or ()),
        as_utf8(headings or ()),
        [] if categories is None else [as_utf8(categories.get(name, ())) for name in names or ()],
        codes and [as_utf8([code])[0] if isinstance(code, str) else code for code in codes],
    )


def from_labels(labels: _core.Labels) -> tuple[Names | None, Categories | None, Names | None, MissingCodes]:
    """The first four arguments of `as_labels`."""
    names, scales, codes = from_utf8(labels.variables), labels.categories, labels.missing_codes
    if any(scales):  # They are looked up by name.
        names = names or default_names(len(scales))
    categories = {name: from_utf8(scale) for name, scale in zip(names, scales, strict=False) if scale}
    return (
        names or None,
        categories if scales else None,
        from_utf8(labels.headings) or None,
        None if codes is None else tuple(from_utf8([c])[0] if isinstance(c, str) else c for c in codes),
    )


def load(stored: bytes | dict[str, Any]) -> tuple[_core.Sample, _core.Labels]:
    """Release 0.1.0 pickled a dictionary."""
    return _core.load_sample(stored, as_plain)


def measured_again(values: Array | Sparse | None, state: tuple[Any, ...]) -> _core.Sample:
    """A pickled sample that kept its rows, from its options and findings."""
    options, findings = state if len(state) == 2 else (_options_of_version_1(*state), None)
    core = measured(values, configured(_core.SampleOptions(), **options), None)
    return core if findings is None else core.with_findings(findings)


def _options_of_version_1(method: str, missing: str, weights: Array | None, smooth: bool) -> dict[str, Any]:
    """The weights summed to n. Whole ones were frequencies, and fractional ones a survey's."""
    kind = "weights" if weights is not None and (weights % 1).any() else "frequencies"
    return {"method": method, "missing": missing, "smooth": smooth, kind: weights, "keeps_weight_total": True}

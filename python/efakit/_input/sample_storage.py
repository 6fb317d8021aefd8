"""A sample's summary as plain values that JSON can hold."""

from __future__ import annotations

from itertools import zip_longest
from typing import Any

import numpy as np

from .. import _core
from .._findings import InputError
from .._types import Array
from .checks import configured
from .columns import Categories, MissingCodes
from .design import DESIGN
from .names import Names, as_names
from .stored import stored_field, stored_numbers
from .tables import as_codes

OPTIONS = ("method", "missing", "smooth", "allow_constant", "keeps_weight_total", *DESIGN)


def store(
    core: _core.Sample,
    names: Names | None,
    categories: Categories | None,
    headings: Names | None,
    codes: MissingCodes,
) -> dict[str, Any]:
    return {
        "names": None if names is None else list(names),
        "headings": None if headings is None else list(headings),
        "categories": None
        if categories is None
        else {name: list(labels) for name, labels in categories.items()},
        "missing_codes": None if codes is None else list(codes),
        "n_obs": core.n_obs,
        "n_rows": core.n_rows,
        "method": core.method,
        "missing": core.missing,
        "incomplete": core.incomplete,
        "smoothed": core.smoothed,
        "count": core.weight_summary.count,
        "mean_weight": core.weight_summary.weighted_mean,
        "sampling_weights": core.weight_summary.is_sampling,
        "design_effect": core.eigenvalue_design_effect(),
        "mean": core.mean.tolist(),
        "std": core.divisors.tolist(),
        "levels": [item.values.tolist() for item in core.categories],
        "thresholds": [item.thresholds.tolist() for item in core.categories],
        "ranked_values": [each.values.tolist() for each in core.ranks],
        "ranks": [each.scores.tolist() for each in core.ranks],
        "corr": None if core.is_matrix_free else core.corr().tolist(),
        "findings": core.findings(),
    }


def restore(stored: Any) -> tuple[_core.Sample, Names | None, Categories | None, Names | None, MissingCodes]:
    """Raises InputError for anything that `store` could not have written."""
    if not isinstance(stored, dict):
        raise InputError("The stored sample is damaged: it is not a dictionary.", kind="damaged")
    if is_version_1 := "fractional_weights" in stored:
        # It took just those for sampling weights, and kept no findings, thresholds or ranks.
        absent: dict[str, Any] = {key: [] for key in ("levels", "thresholds", "ranked_values", "ranks")}
        stored = stored | absent | {"sampling_weights": stored["fractional_weights"]}
        stored["count"] = _size(stored, "n_obs") or 0
    core = _core.sample_from_summary(
        stored_numbers(stored, "mean", 1),
        stored_numbers(stored, "std", 1),
        _size(stored, "n_obs"),
        _size(stored, "n_rows"),
        stored_field(stored, "method", str),
        stored_field(stored, "missing", str),
        stored_field(stored, "incomplete", bool),
        stored_field(stored, "smoothed", bool),
        float(stored_numbers(stored, "count", 0)),
        float(stored_numbers(stored, "mean_weight", 0)),
        stored_field(stored, "sampling_weights", bool),
        [_core.Categories(*pair) for pair in _pairs(stored, "levels", "thresholds")],
        [_core.Ranks(*pair) for pair in _pairs(stored, "ranked_values", "ranks")],
        None if is_version_1 else _size(stored, "design_effect"),
        np.empty((0, 0))
        if stored_field(stored, "corr", list, type(None)) is None
        else stored_numbers(stored, "corr", 2),
    )
    if not is_version_1:
        core = core.with_findings(stored_field(stored, "findings", list))
    names = stored_field(stored, "names", list, type(None))
    headings = stored_field(stored, "headings", list, type(None))
    categories = stored_field(stored, "categories", dict, type(None))
    if not all(
        isinstance(labels, list) and all(isinstance(label, str) for label in labels)
        for labels in (names or [], headings or [], *(categories or {}).values())
    ):
        raise InputError(
            "The stored sample is damaged: its names and categories must be lists of strings.", kind="damaged"
        )
    if headings is not None and len(headings) != core.n_variables:
        raise InputError(
            "The stored sample is damaged: it needs one heading for each variable.", kind="damaged"
        )
    return (
        core,
        None if names is None else as_names(names, core.n_variables),
        None if categories is None else {name: tuple(labels) for name, labels in categories.items()},
        None if headings is None else tuple(headings),
        None if is_version_1 else as_codes(stored_field(stored, "missing_codes", list, type(None))),
    )


def measured_again(values: Array, state: tuple[Any, ...]) -> _core.Sample:
    """A pickled sample that kept its rows, from its options and findings."""
    options, findings = state if len(state) == 2 else (_options_of_version_1(*state), None)
    core = _core.sample_from_data(values, configured(_core.SampleOptions(), **options), None)
    return core if findings is None else core.with_findings(findings)


def _options_of_version_1(method: str, missing: str, weights: Array | None, smooth: bool) -> dict[str, Any]:
    """The weights summed to n. Whole ones were frequencies, and fractional ones a survey's."""
    kind = "weights" if weights is not None and (weights % 1).any() else "frequencies"
    return {"method": method, "missing": missing, "smooth": smooth, kind: weights, "keeps_weight_total": True}


def _pairs(stored: dict[str, Any], *keys: str) -> list[list[Array]]:
    pairs = zip_longest(*(stored_field(stored, key, list) for key in keys))
    items = (dict(zip(keys, pair, strict=True)) for pair in pairs)
    return [[stored_numbers(item, key, 1) for key in keys] for item in items]


def _size(stored: dict[str, Any], key: str) -> float | None:
    is_known = stored_field(stored, key, int, float, type(None)) is not None
    return float(stored_numbers(stored, key, 0)) if is_known else None

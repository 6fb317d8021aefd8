"""A sample's summary as plain values that JSON can hold."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._findings import InputError
from .._types import Array
from .checks import configured
from .columns import Categories
from .names import Names, as_names
from .stored import stored_field, stored_numbers


def store(
    core: _core.Sample, names: Names | None, categories: Categories | None, headings: Names | None
) -> dict[str, Any]:
    return {
        "names": None if names is None else list(names),
        "headings": None if headings is None else list(headings),
        "categories": None
        if categories is None
        else {name: list(labels) for name, labels in categories.items()},
        "n_obs": core.n_obs,
        "n_rows": core.n_rows,
        "method": core.method,
        "missing": core.missing,
        "incomplete": core.incomplete,
        "smoothed": core.smoothed,
        "mean_weight": core.mean_weight,
        "fractional_weights": core.fractional_weights,
        "mean": core.mean.tolist(),
        "std": core.std_dev.tolist(),
        "corr": None if core.is_matrix_free else core.corr().tolist(),
        "findings": core.findings(),
    }


def restore(stored: Any) -> tuple[_core.Sample, Names | None, Categories | None, Names | None]:
    """Raises InputError for anything that `store` could not have written."""
    if not isinstance(stored, dict):
        raise InputError("The stored sample is damaged: it is not a dictionary.", kind="damaged")
    core = _core.sample_from_summary(
        stored_numbers(stored, "mean", 1),
        stored_numbers(stored, "std", 1),
        _size(stored, "n_obs"),
        _size(stored, "n_rows"),
        stored_field(stored, "method", str),
        stored_field(stored, "missing", str),
        stored_field(stored, "incomplete", bool),
        stored_field(stored, "smoothed", bool),
        float(stored_numbers(stored, "mean_weight", 0)),
        stored_field(stored, "fractional_weights", bool),
        np.empty((0, 0))
        if stored_field(stored, "corr", list, type(None)) is None
        else stored_numbers(stored, "corr", 2),
    )
    if "findings" in stored:  # Format 1 had none.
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
    )


def measured_again(values: Array, state: tuple[Any, ...]) -> _core.Sample:
    """A pickled sample that kept its rows, from its options and findings, or from format 1's four options."""
    options = (
        state[0]
        if len(state) == 2
        else dict(zip(("method", "missing", "weights", "smooth"), state, strict=True))
    )
    core = _core.sample_from_data(values, configured(_core.SampleOptions(), **options), None)
    return core.with_findings(state[1]) if len(state) == 2 else core


def _size(stored: dict[str, Any], key: str) -> float | None:
    is_known = stored_field(stored, key, int, float, type(None)) is not None
    return float(stored_numbers(stored, key, 0)) if is_known else None

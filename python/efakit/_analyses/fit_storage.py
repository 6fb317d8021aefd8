"""The parts of a batch's pickle that the core does not read whole."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._findings import core_finding
from .._input.stored import as_plain


def store_options(options: _core.FitOptions) -> dict[str, Any]:
    return _core.options_to_dict(options)


def restore_options(stored: dict[str, Any]) -> _core.FitOptions:
    return _core.load_options(stored, as_plain)


def batch_from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Its items shared a method and a number of factors, and a policy for gaps was their only option."""
    results, (items, missing, n_obs) = state["results"], state["source"]
    width, count = results["variance"].shape
    fields = results["fields"] | {"n_factors": np.full(count, width), "method": np.zeros(count, int)}
    errors = {
        item: core_finding("input", "input", text, text, columns)
        for item, (text, columns) in results["errors"].items()
    }
    return state | {
        "results": results | {"fields": fields, "errors": errors, "findings": {}},
        "methods": [state["options"]["method"]],
        "is_counted": False,
        "source": (items, missing and {"missing": missing}, n_obs),
    }

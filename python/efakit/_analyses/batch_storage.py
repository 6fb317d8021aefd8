"""What the pickle of a batch holds of its results and its input."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._findings import InputError
from .._input.names import Names
from .._input.source import Source
from . import fit_storage

_MEMBERS = (
    "loadings",
    "unrotated_loadings",
    "rotation_matrix",
    "factor_correlations",
    "uniquenesses",
    "variance",
    "moments",
    "target_columns",
    "is_rolling",
)
_ABSENT_FROM_RELEASE = {"moments": {}, "target_columns": np.empty((0, 0)), "is_rolling": False}


def store(
    core: _core.Fits, source: Source, names: Names | None, n_threads: int | None, *, whole: bool
) -> dict[str, Any]:
    """Unless it is to be `whole`, stored fits take the place of rows that are larger than they."""
    results = {name: getattr(core, name) for name in _MEMBERS}
    fields = {name: core.field(name) for name in core.field_names()}
    others = {
        "heywood": core.heywood(),
        "fields": fields,
        "errors": core.errors(),
        "findings": core.item_findings,
    }
    saved, positions = None, None
    if source.is_saved or not (whole or _is_small(source, core)):
        saved = _core.save_items(core, source.samples, n_threads)
        arguments: tuple[Any, ...] = source.without_rows(names), {}
    else:
        arguments, positions = source.state()
    return {
        "options": fit_storage.store_options(core.options),
        "results": results | others,
        "methods": core.method_names(),
        "source": arguments,
        "positions": positions,
        "saved": saved,
        "is_suited": source.is_suited,
    }


def restore(state: dict[str, Any]) -> tuple[_core.Fits, Source]:
    state = state if "methods" in state else fit_storage.batch_from_version_1(state)
    results, known = _ABSENT_FROM_RELEASE | state["results"], _core.Fits.method_names()
    methods = np.array([known.index(name) for name in state["methods"]])[results["fields"]["method"]]
    results = results | {"fields": results["fields"] | {"method": methods}}
    core = _core.Fits(fit_storage.restore_options(state["options"]), **results)
    suited = core.options if state.get("is_suited") else None
    items, options, n_obs, windows = (*state["source"], None, None)[:4]
    if isinstance(items, list):  # The release kept only the text of why an item could not be read.
        items = [InputError(item) if isinstance(item, str) else item for item in items]
    source = Source(items, options, n_obs, windows, core.n_variables, suited, state.get("saved"))
    return core, source if (positions := state.get("positions")) is None else source.select(positions)


def _is_small(source: Source, core: _core.Fits) -> bool:
    """Windows share their rows. A stored fit has its matrix, five sets of loadings and 2 kB more."""
    if source.options is None or source.windows:
        return True
    p = core.n_variables
    return source.n_values() <= len(source.samples) * (p * (p + 5 * core.n_factors) + 300)

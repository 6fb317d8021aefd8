"""The options that fit, the batches and the bootstrap share, checked and in the core's form."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from . import _core
from ._checks import finite_number, flag, known_options, seed_value, start_count, whole_number
from ._labels import labels_of, numbers_by_name
from ._names import Names
from ._rotation import Rotation, as_rotation
from ._types import Array, Data


def fit_options(
    names: Names | None,
    *,
    method: str = "ml",
    rotation: Rotation | str | None = "varimax",
    standardize: bool = True,
    n_starts: int | Literal["auto"] = "auto",
    start: Data = None,
    tol: float = _core.default_tol,
    max_iter: int = _core.default_max_iter,
    convention: str | None = None,
    seed: int = 0,
) -> _core.FitOptions:
    """`names` are the variables' own, with which a labelled target or start is matched."""
    return _core.FitOptions(
        method,
        as_rotation(rotation)._core_for(names),
        flag(standardize, "standardize"),
        start_count(n_starts),
        None if start is None else _uniquenesses(start, names),
        finite_number(tol, "tol", "a positive number"),
        whole_number(max_iter, "max_iter"),
        "efakit" if convention is None else convention,
        seed_value(seed),
    )


def check_option_names(function: Callable[..., object], options: dict[str, Any], *more: str) -> None:
    """For a function that passes `options` on to a fit. `more` are further ones that it takes."""
    valid = list(
        {**(function.__kwdefaults__ or {}), **(fit_options.__kwdefaults__ or {}), **dict.fromkeys(more)}
    )
    hint = ""
    if "n_obs" in options:
        hint = " Pass Sample.from_matrix(matrix, n_obs)."
    elif any(name in options and name not in valid for name in ("missing", "weights", "smooth")):
        hint = " The choices of missing, weights and smooth belong to Sample(data, ...)."
    known_options(options, valid, function.__name__, hint)


def _uniquenesses(start: Data, names: Names | None) -> Array:
    """Labelled ones may be those of more variables."""
    labels = labels_of(start)
    if labels is not None and names is not None and set(labels) > set(names):
        wanted = set(names)
        start = {name: value for name, value in start.items() if str(name) in wanted}
    return numbers_by_name(start, names, "start")

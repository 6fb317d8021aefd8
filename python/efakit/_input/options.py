"""The options that the analyses share, checked and in the core's form. Their defaults are the core's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, signature
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

import numpy as np

from .. import _core
from .._findings import InputError, listing, warn
from .._types import Data
from .checks import finite_number, flag, seed_value, start_count, whole_number
from .names import Names
from .reference import starting_uniquenesses
from .rotation import Rotation, as_rotation
from .sample import Sample

# A number, a share of the variance, or a rule's name.
Count: TypeAlias = int | float | str
_Function = TypeVar("_Function", bound=Callable[..., object])


class SampleOptions(TypedDict, total=False):
    """Those of `Sample`, for bare data. `correlation` is its `method`."""

    correlation: str
    missing: str
    missing_codes: Data
    weights: Data
    frequencies: Data
    clusters: Data
    strata: Data
    names: Iterable[str] | None
    smooth: bool


class FitOptions(TypedDict, total=False):
    """See `efakit.fit`."""

    method: str | None
    rotation: Rotation | str | None
    standardize: bool
    n_starts: int | Literal["auto"]
    start: Data
    min_uniqueness: float | None
    tol: float
    max_iter: int
    inference: str
    convention: str | None
    seed: int


class Options(SampleOptions, FitOptions, total=False):
    """Those of a sample and of a fit."""


# By option, what turns the user's value and the variables' names into the core's value.
_CHECKS: dict[str, Callable[[Any, Names | None], Any]] = {
    "method": lambda method, _: "auto" if method is None else method,
    "rotation": lambda rotation, names: as_rotation(rotation)._core_for(names),
    "standardize": lambda value, _: flag(value, "standardize"),
    "n_starts": lambda value, _: start_count(value),
    "min_uniqueness": lambda value, _: (
        None if value is None else finite_number(value, "min_uniqueness", "a share of the variance")
    ),
    "tol": lambda value, _: finite_number(value, "tol", "a positive number"),
    "max_iter": lambda value, _: whole_number(value, "max_iter"),
    "inference": lambda inference, _: inference,
    "convention": lambda convention, _: "efakit" if convention is None else convention,
    "seed": lambda value, _: seed_value(value),
}
_OF_FIT = FitOptions.__annotations__.keys()
_OF_SAMPLE = SampleOptions.__annotations__.keys()
_NOT_OF_SAMPLE = _OF_FIT - {"convention"}


def listing_options(function: _Function) -> _Function:
    """Spell out the `**options` in the signature, for help() and the completions of a notebook."""
    own = signature(function)
    *named, rest = own.parameters.values()
    names = globals()[rest.annotation.removeprefix("Unpack[").removesuffix("]")].__annotations__
    options = [Parameter(name, Parameter.KEYWORD_ONLY, default=...) for name in names]
    vars(function)["__signature__"] = own.replace(parameters=named + options)
    return function


def fit_options(names: Names | None, options: Mapping[str, Any]) -> _core.FitOptions:
    """The fit's among `options`. `names` are the variables' own, with which a target or start is matched."""
    core = _core.FitOptions()
    for name, value in options.items():
        if name in _CHECKS:
            setattr(core, name, _CHECKS[name](value, names))
    if (start := options.get("start")) is not None:
        core.start = starting_uniquenesses(start, names, core.standardize)
    return core


def sample_options(
    function: Callable[..., object], options: Mapping[str, Any], allowed: type
) -> dict[str, Any]:
    """The arguments for `Sample` among `options`, which must all be keys of the class `allowed`."""
    if unknown := [name for name in options if name not in allowed.__annotations__]:
        valid = ", ".join([*(function.__kwdefaults__ or ()), *allowed.__annotations__])
        hint = " Pass Sample.from_matrix(matrix, n_obs)." if "n_obs" in unknown else ""
        message = f"{function.__name__} has no option {listing(unknown)}.{hint} Its options are {valid}."
        raise InputError(message, kind="option")
    unsaid = {"missing": "listwise"} if has_spss_defaults(options) else {}
    return unsaid | {
        "method" if name == "correlation" else name: options[name] for name in options if name in _OF_SAMPLE
    }


def admits_constants(options: Mapping[str, Any]) -> bool:
    """Whether they ask for components of the covariance matrix, which scale no column."""
    if options.get("standardize", True) is not False:
        return False
    method = options.get("method")
    return method == "pc" or (method in (None, "auto") and has_spss_defaults(options))


def as_sample(
    function: Callable[..., object],
    data: Data,
    options: Mapping[str, Any],
    n_threads: int | None = None,
    allowed: type = SampleOptions,
    allow_constant: bool = False,
    counts_factors: bool = False,
) -> Sample:
    """The one reader of every analysis: bare data with the sample's options stand for Sample(data, ...).

    For an analysis that counts factors, the core chooses a correlation that was left unsaid.
    """
    is_plain = not options or (allowed is Options and options.keys() <= _NOT_OF_SAMPLE)
    given = {} if is_plain else sample_options(function, options, allowed)
    if not isinstance(data, Sample):
        if allow_constant or (options and admits_constants(options)):
            given["allow_constant"] = True
        sample = Sample(data, n_threads=n_threads, **given)
        if counts_factors and "method" not in given:
            known = sample.findings
            settings = fit_options(sample._names, options)
            sample._is_fresh = True
            sample._core = sample._call(_core.with_suitable_correlation, settings, n_threads)
            warn(each for each in sample.findings if each not in known)
        sample._is_fresh = True
        return sample
    if late := given and [name for name in options if name in _OF_SAMPLE]:
        raise InputError(
            f"This is a Sample already, so it is too late for {listing(late)}. Give that to "
            "Sample(data, ...), or pass the bare data here.",
            kind="option",
        )
    return data


def factor_count(count: object, name: str = "n_factors") -> Count:
    if isinstance(count, str):
        return count
    return float(count) if isinstance(count, (float, np.floating)) else whole_number(count, name)


def has_spss_defaults(options: Mapping[str, Any]) -> bool:
    convention = options.get("convention")
    return convention is not None and _core.ConventionRules(convention).has_spss_defaults

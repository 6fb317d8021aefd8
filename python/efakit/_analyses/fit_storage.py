"""The stored form of a fit, which to_dict and pickle share. docs/results.md describes it."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import InputError, core_finding
from .._input.options import fit_options
from .._input.rotation import Rotation
from .._input.sample import Sample
from .._input.stored import stored_count, stored_field, stored_numbers
from .._types import Array

if TYPE_CHECKING:
    from .fit_result import Fit

FORMAT_VERSION = 2
_PLAIN_OPTIONS = (
    "method",
    "standardize",
    "min_uniqueness",
    "tol",
    "max_iter",
    "inference",
    "convention",
    "seed",
)
# What version 1 did without being asked.
_OPTIONS_OF_VERSION_1 = {"min_uniqueness": 0.005, "inference": "normal"}
_MATRICES = ("loadings", "rotation_matrix", "factor_correlations", "structure")
_STATISTICS = ("chi2", "p_value", "rmsea", "tli", "cfi", "aic", "bic", "scaling")
_ERRORS = {"loadings": 2, "factor_correlations": 2, "uniquenesses": 1}


class Kept(NamedTuple):
    statistics: _core.Statistics
    errors: _core.StandardErrors | None


def store(fit: _core.Fit, sample: Sample) -> dict[str, Any]:
    extraction, rotated = fit.extraction, fit.rotated
    return {
        "format_version": FORMAT_VERSION,
        "sample": sample._to_dict(),
        "options": store_options(fit.options),
        "extraction": {
            "loadings": extraction.loadings.tolist(),
            "uniquenesses": extraction.uniquenesses.tolist(),
            "objective": _finite_or_none(extraction.objective),
            "converged": extraction.converged,
            "n_iterations": extraction.n_iterations,
            "gradient_norm": _finite_or_none(extraction.gradient_norm),
            "heywood": extraction.heywood,
            "n_optima": extraction.n_optima,
        },
        "rotated": {
            **{name: getattr(rotated, name).tolist() for name in (*_MATRICES, "variance")},
            "criterion": _finite_or_none(rotated.criterion),
            "converged": rotated.converged,
            "n_optima": rotated.n_optima,
        },
        "choices": fit.choices,
    }


def restore(stored: Any) -> tuple[_core.Fit, Sample, tuple[Array, float] | None]:
    """The fit, its sample, and for a wide one the eigenvalues and SRMR that its data gave."""
    if not isinstance(stored, dict) or "format_version" not in stored:
        raise InputError(
            "This is not a stored fit: it must be a dictionary from Fit.to_dict().", kind="damaged"
        )
    if (version := stored_field(stored, "format_version", int)) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"The fit was stored in format version {version}, but this efakit reads versions "
            f"1 to {FORMAT_VERSION}.",
            kind="damaged",
        )
    if version == 1:
        stored = _from_version_1(stored)
    sample = Sample._from_dict(stored_field(stored, "sample", dict))
    options, extraction, rotated = (
        stored_field(stored, key, dict) for key in ("options", "extraction", "rotated")
    )
    choices = stored_field(stored, "choices", list)
    fit = _core.Fit(
        sample._core, restore_options(options), _extraction(extraction), _rotated(rotated), choices
    )
    if stored["sample"]["corr"] is not None:
        return fit, sample, None
    wide = stored_field(stored, "wide", dict)
    eigenvalues = stored_numbers(wide, "eigenvalues", 1).astype(np.float64)
    srmr = float(stored_numbers(wide, "srmr", 0))
    if len(eigenvalues) != sample.n_variables or not np.isfinite([*eigenvalues, srmr]).all():
        raise InputError(
            "The stored data are damaged: 'wide' needs a finite SRMR and p finite eigenvalues.",
            kind="damaged",
        )
    eigenvalues.flags.writeable = False
    return fit, sample, (eigenvalues, srmr)


def store_robust(fit: Fit) -> dict[str, Any] | None:
    """What only the rows can give. The standard errors are kept if they are known already, or cheap."""
    found, errors = fit._statistics, None
    if found.inference != "robust":
        return None
    if fit._kept or "_errors" in vars(fit) or _core.errors_are_cheap(fit._core):
        with suppress(InputError):
            errors = {name: getattr(fit._errors, name).tolist() for name in _ERRORS}
    interval = found.rmsea_interval and list(found.rmsea_interval)
    numbers = {name: getattr(found, name) for name in _STATISTICS}
    return numbers | {"rmsea_interval": interval, "notes": found.notes, "errors": errors}


def restore_robust(stored: dict[str, Any], fit: _core.Fit) -> Kept | None:
    robust = stored_field(stored, "robust", dict, type(None)) if stored["format_version"] > 1 else None
    if robust is None:
        return None
    numbers = {name: _number_or_none(robust, name) for name in _STATISTICS}
    has_interval = stored_field(robust, "rmsea_interval", list, type(None)) is not None
    interval = stored_numbers(robust, "rmsea_interval", 1).tolist() if has_interval else []
    notes = stored_field(robust, "notes", list)
    errors = stored_field(robust, "errors", dict, type(None))
    if errors is not None:
        errors = _core.StandardErrors(fit, *(stored_numbers(errors, *each) for each in _ERRORS.items()))
    return Kept(_core.Statistics(fit, **numbers, rmsea_interval=interval, notes=notes), errors)


def rows_are_gone() -> InputError:
    return InputError(
        "This needs the rows, which a stored fit does not hold. It keeps only the standard errors that it "
        "had when it was stored, for the rotation that it had. Fit the data again.",
        kind="needs_rows",
    )


def store_options(options: _core.FitOptions) -> dict[str, Any]:
    return {
        **{name: getattr(options, name) for name in _PLAIN_OPTIONS},
        "rotation": Rotation._wrap(options.rotation)._to_dict(),
        "n_starts": options.n_starts or "auto",
        "start": options.start.tolist() or None,
    }


def restore_options(stored: dict[str, Any]) -> _core.FitOptions:
    given = {name: stored_field(stored, name, object) for name in (*_PLAIN_OPTIONS, "n_starts", "start")}
    return fit_options(
        None, given | {"rotation": Rotation._from_dict(stored_field(stored, "rotation", dict))}
    )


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
        "options": state["options"] | _OPTIONS_OF_VERSION_1,
        "is_counted": False,
        "source": (items, missing and {"missing": missing}, n_obs),
    }


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    return stored | {"choices": [], "options": stored_field(stored, "options", dict) | _OPTIONS_OF_VERSION_1}


def _extraction(stored: dict[str, Any]) -> _core.Extraction:
    return _core.Extraction(
        stored_numbers(stored, "loadings", 2),
        stored_numbers(stored, "uniquenesses", 1),
        float(stored_numbers(stored, "objective", 0)),
        stored_field(stored, "converged", bool),
        stored_count(stored_field(stored, "n_iterations", int)),
        float(stored_numbers(stored, "gradient_norm", 0)),
        [stored_count(variable) for variable in stored_field(stored, "heywood", list)],
        stored_count(stored_field(stored, "n_optima", int)),
    )


def _rotated(stored: dict[str, Any]) -> _core.Rotated:
    loadings, rotation_matrix, correlations, structure = (stored_numbers(stored, key, 2) for key in _MATRICES)
    return _core.Rotated(
        loadings,
        rotation_matrix,
        correlations,
        structure,
        stored_numbers(stored, "variance", 1),
        float(stored_numbers(stored, "criterion", 0)),
        stored_field(stored, "converged", bool),
        stored_count(stored_field(stored, "n_optima", int)),
    )


def _number_or_none(stored: dict[str, Any], key: str) -> float | None:
    return None if stored_field(stored, key, object) is None else float(stored_numbers(stored, key, 0))


def _finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None

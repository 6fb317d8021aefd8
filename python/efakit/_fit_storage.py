"""The stored form of a fit, which to_dict and pickle share. docs/results.md describes it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from . import _core
from ._errors import InputError
from ._fit_options import fit_options
from ._rotation import Rotation
from ._sample import Sample
from ._stored import stored_count, stored_field, stored_numbers
from ._types import Array

FORMAT_VERSION = 1
_PLAIN_OPTIONS = ("method", "standardize", "tol", "max_iter", "convention", "seed")
_MATRICES = ("loadings", "rotation_matrix", "factor_correlations", "structure")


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
    }


def restore(stored: Any) -> tuple[_core.Fit, Sample, tuple[Array, float] | None]:
    """The fit, its sample, and for a wide one the eigenvalues and SRMR that its data gave."""
    if not isinstance(stored, dict) or "format_version" not in stored:
        raise InputError("This is not a stored fit: it must be a dictionary from Fit.to_dict().")
    if (version := stored_field(stored, "format_version", int)) != FORMAT_VERSION:
        raise InputError(
            f"The fit was stored in format version {version}, but this efakit reads version {FORMAT_VERSION}."
        )
    sample = Sample._from_dict(stored_field(stored, "sample", dict))
    options, extraction, rotated = (
        stored_field(stored, key, dict) for key in ("options", "extraction", "rotated")
    )
    fit = _core.Fit(sample._core, restore_options(options), _extraction(extraction), _rotated(rotated))
    if stored["sample"]["corr"] is not None:
        return fit, sample, None
    wide = stored_field(stored, "wide", dict)
    eigenvalues = stored_numbers(wide, "eigenvalues", 1).astype(np.float64)
    srmr = float(stored_numbers(wide, "srmr", 0))
    if len(eigenvalues) != sample.n_variables or not np.isfinite([*eigenvalues, srmr]).all():
        raise InputError("The stored data are damaged: 'wide' needs a finite SRMR and p finite eigenvalues.")
    eigenvalues.flags.writeable = False
    return fit, sample, (eigenvalues, srmr)


def store_options(options: _core.FitOptions) -> dict[str, Any]:
    return {
        **{name: getattr(options, name) for name in _PLAIN_OPTIONS},
        "rotation": Rotation._wrap(options.rotation)._to_dict(),
        "n_starts": options.n_starts or "auto",
        "start": options.start.tolist() or None,
    }


def restore_options(stored: dict[str, Any]) -> _core.FitOptions:
    given = {name: stored_field(stored, name, object) for name in (*_PLAIN_OPTIONS, "n_starts", "start")}
    return fit_options(None, rotation=Rotation._from_dict(stored_field(stored, "rotation", dict)), **given)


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


def _finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None

"""Samples from a factor model."""

from __future__ import annotations

from collections.abc import Mapping, Sized

import numpy as np

from .. import _core
from .._findings import InputError
from .._input.arrays import floats_or_refuse
from .._input.checks import seed_value, whole_number
from .._input.names import Names, default_names, positions_of
from .._input.reference import is_fit, variables_of
from .._input.rotation import as_loadings
from .._types import Array, Data
from .progress import progress_bar

_BAD_THRESHOLDS = "thresholds must be a list of numbers, or such a list for each variable."


def simulate(
    loadings: Data,
    n_obs: int,
    *,
    factor_correlations: Data = None,
    thresholds: Data = None,
    n_samples: int | None = None,
    seed: int = 0,
    progress: bool = False,
    n_threads: int | None = None,
) -> Array:
    """Standard normal rows from a factor model: (n_obs, p), or with `n_samples` (n_samples, n_obs, p).

    Args:
        loadings: The pattern, p x m; each uniqueness is 1 less the communality. A `Fit` gives its
            standardised loadings and its factor correlations.
        n_obs: The number of rows in each sample.
        factor_correlations: m x m. None is uncorrelated factors.
        thresholds: Ascending cuts on the standard normal scale, which turn the values into the answers 1, 2,
            ... One list for all variables; a list for each, with None for a continuous one; or a mapping from
            the items' names, such as `Sample.thresholds`.
        n_samples: How many samples to draw. Sample i is the same however many there are.
        seed: The same seed gives the same rows on every platform, but for rounding.
        progress: Show a bar.
        n_threads: None uses the cores that the process may use. It never changes the result.
    """
    labels = variables_of(loadings)
    if is_fit(loadings):
        factor_correlations = (
            loadings.factor_correlations if factor_correlations is None else factor_correlations
        )
        loadings = _core.reference_of(loadings._core).loadings
    pattern = as_loadings(loadings, "The loadings")
    names = labels or default_names(len(pattern))
    sizes = whole_number(n_obs, "n_obs"), 1 if n_samples is None else whole_number(n_samples, "n_samples")
    model = pattern, _correlations(factor_correlations), _thresholds(thresholds, names)
    with progress_bar(progress, "sample", sizes[1]) as bar:
        try:
            rows = _core.simulate(*model, *sizes, seed_value(seed), n_threads, bar)
        except InputError as error:
            raise error.named(names) from None
    return rows[0] if n_samples is None else rows


def _correlations(given: Data) -> Array:
    if given is None:
        return np.empty((0, 0))
    matrix = floats_or_refuse(given, "factor_correlations must be a matrix of real numbers.")
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"factor_correlations must be an m x m matrix, not of shape {matrix.shape}.")
    return matrix


def _thresholds(given: Data, names: Names) -> list[Array]:
    """None, one list for all the variables, or one for each."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        by_position = dict(zip(positions_of(list(given), names, "thresholds"), given.values(), strict=True))
        return [_cuts(by_position.get(j)) for j in range(len(names))]
    if isinstance(given, list | tuple):
        is_nested = any(each is None or isinstance(each, Sized) for each in given)
    else:
        given = floats_or_refuse(given, _BAD_THRESHOLDS)
        is_nested = given.ndim > 1
    return [_cuts(each) for each in (given if is_nested else [given])]


def _cuts(given: Data) -> Array:
    cuts = floats_or_refuse([] if given is None else given, _BAD_THRESHOLDS)
    if cuts.ndim != 1:
        raise InputError(_BAD_THRESHOLDS, kind="option")
    return cuts

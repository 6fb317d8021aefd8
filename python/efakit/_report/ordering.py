"""The order of variables in tables and plots."""

from __future__ import annotations

import numpy as np

from .._analyses.fit_result import Fit
from .._analyses.scoring import groups_of
from .._types import Array, Integers


def has_general_factor(model: object) -> bool:
    """It is then the first. All variables load on it, so only the other factors group them."""
    return isinstance(model, Fit) and model.n_factors > 2 and model.rotation.has_general_factor


def by_main_factor(loadings: Array, least: Array | float = 0.0) -> Integers:
    """The rows grouped by their main factor, the largest loading first, as SPSS sorts them.

    A row with no loading of `least` or more is in no group, and comes last.
    """
    largest = np.abs(loadings).max(axis=1)
    return np.lexsort((-largest, np.where(largest < least, loadings.shape[1], groups_of(loadings))))


def markers_first(loadings: Array) -> Integers:
    """Each row's place, from 0, among those with the same main factor."""
    order = by_main_factor(loadings)
    groups = groups_of(loadings)[order]
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(groups, groups)
    return places

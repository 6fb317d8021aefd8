"""Another solution, as a reference, a target or a start, matched by the variables that it shares."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._findings import all_named, listing, warn
from .._types import Array, Data
from .checks import numbers
from .names import Names, as_names, is_counting, labels_of, numbers_by_name


def is_fit(source: Data) -> bool:
    return isinstance(getattr(source, "_core", None), _core.Fit)


def variables_of(source: Data) -> Names | None:
    """The names that a result's sample was given, or a frame's index unless it only counts."""
    if (labels := labels_of(source)) is not None:
        return None if is_counting(labels) else labels
    names: Names | None = getattr(getattr(getattr(source, "fit", source), "sample", None), "_names", None)
    return names


def shared_rows(values: Array, labels: Names, names: Names) -> Array:
    """The rows of `values` in the order of `names`, with NaN for those that `labels` lack."""
    position_of = {label: j for j, label in enumerate(as_names(labels, len(values)))}
    rows = [position_of.get(name, -1) for name in names]
    return np.concatenate([values, np.full_like(values[:1], np.nan)])[rows]


def warn_of_misspelling(labels: Names, names: Names) -> None:
    """For labels that were typed in. Those of a fit are its data's own."""
    absent, unknown = sorted({*names} - {*labels}), sorted({*labels} - {*names})
    if absent and unknown:
        warn(all_named([_core.unmatched_labels(listing(absent), listing(unknown))], ()))


def starting_uniquenesses(start: Data, names: Names | None, standardize: bool) -> Array:
    """From a Fit, or from numbers that may be labelled."""
    labels = variables_of(start)
    if is_fit(start):
        values: Array = start.uniquenesses * start.sample.std ** (2 * (start.standardize - standardize))
        if labels is None or names is None or set(labels).isdisjoint(names):
            return values
    elif labels is None or names is None or set(labels).isdisjoint(names):
        return numbers_by_name(start, names, "start")
    else:
        warn_of_misspelling(labels, names)
        values = numbers([value for _, value in start.items()], "start")
    return _core.completed_start(shared_rows(values, labels, names), standardize)

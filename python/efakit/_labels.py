"""Values that come with labels of their own, put in the order of the names that they belong to."""

from __future__ import annotations

from collections.abc import Mapping

from ._checks import numbers
from ._errors import InputError, listing
from ._names import Names, default_names
from ._types import Array, Data


def labels_of(values: Data) -> Names | None:
    """A mapping's keys, or the index of a pandas series or frame."""
    if isinstance(values, Mapping):
        return tuple(map(str, values))
    index = getattr(values, "index", None)
    return tuple(map(str, index)) if index is not None and hasattr(index, "equals") else None


def is_counting(labels: Names) -> bool:
    """Whether they are 0, 1, 2, ..., as in a default index."""
    return all(label == str(j) for j, label in enumerate(labels))


def name_order(labels: Names, names: Names | None, subject: str) -> list[int]:
    """Where each name is among `labels`. Labels that only count from 0 keep their order.

    So do any but x1, x2, ... where `names` is None, as it is for variables without names.
    """
    wanted = default_names(len(labels)) if names is None else names
    position_of = {label: j for j, label in enumerate(labels)}
    if (
        labels != wanted
        and len(position_of) == len(labels) == len(wanted)
        and position_of.keys() == set(wanted)
    ):
        return [position_of[name] for name in wanted]
    if names is None or labels == names or is_counting(labels):
        return list(range(len(labels)))
    raise InputError(
        f"The labels of {subject} do not match: {difference(labels, names)}. "
        "Correct them, or pass a plain array to go by position."
    )


def difference(labels: Names, names: Names) -> str:
    """How `labels` depart from `names`, for a message."""
    present, wanted = set(labels), set(names)
    parts = []
    if absent := [name for name in names if name not in present]:
        parts.append(f"{listing(absent)} {'is' if len(absent) == 1 else 'are'} absent")
    if extra := [label for label in labels if label not in wanted]:
        parts.append(f"{listing(extra)} {'is' if len(extra) == 1 else 'are'} unknown")
    return " and ".join(parts) or "some are repeated"


def numbers_by_name(values: Data, names: Names | None, option: str) -> Array:
    """A vector of floats. A mapping or a labelled series is matched with `names`."""
    labels = labels_of(values)
    if isinstance(values, Mapping):
        # It has no order to fall back on.
        values, names = list(values.values()), names or default_names(len(values))
    vector = numbers(values, option)
    return vector if labels is None else vector[name_order(labels, names, option)]

"""Warnings about samples that can be analysed, but probably not as intended."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._errors import DataWarning, listing, warn

if TYPE_CHECKING:
    from ._sample import Sample

_MOST_PAIRS = 5
_SAVED_INDEX = ("Unnamed: 0", "")


def warn_of_counters(sample: Sample) -> None:
    columns = sample._core.counting_columns()
    if sample._names and sample._names[0] in _SAVED_INDEX and 0 not in columns:
        warn(
            f"The first column, {sample._names[0]!r}, has no heading, like an index that was saved with the "
            "file. Unless it is a variable, drop it, or read the file with index_col=0.",
            DataWarning,
        )
    if columns:
        warn(
            f"The values of {listing([sample.names[j] for j in columns])} count the rows, as an ID does. "
            "Unless that is a variable, drop it or make it the frame's index.",
            DataWarning,
        )


def warn_of_perfect_pairs(sample: Sample) -> None:
    if not (pairs := sample._core.perfect_pairs()):
        return
    shown = "; ".join(f"'{sample.names[i]}' with '{sample.names[j]}'" for i, j in pairs[:_MOST_PAIRS])
    more = f"; and {len(pairs) - _MOST_PAIRS} more pairs" if len(pairs) > _MOST_PAIRS else ""
    warn(
        f"The correlation is estimated at 1 or -1 for {shown}{more}. No two rows contradict a perfect "
        "relation there, as when a 2 x 2 table has an empty cell. Such an estimate says little: drop one "
        "item of the pair, or merge its rare categories.",
        DataWarning,
    )


def warn_if_indefinite(sample: Sample) -> None:
    if sample._core.is_indefinite():
        warn(
            "The correlation matrix is indefinite: its smallest eigenvalue is "
            f"{sample.smallest_eigenvalue:.3g}. Methods that need its inverse refuse it. "
            "Sample(..., smooth=True) replaces it with the nearest correlation matrix.",
            DataWarning,
        )

"""Scores and rankings in the caller's kind of container, for fits and for principal components."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._findings import InputError, all_named, warn
from .._input.dask import is_lazy
from .._input.names import Names, numbers_by_name, positions_of
from .._input.rows import Rows, like_rows, map_rows, with_rows
from .._input.sample import Sample
from .._types import Array, Data, Integers

# A weighting's name, or a number for each factor.
Weights: TypeAlias = str | Iterable[float] | Mapping[str, float]


class Composite(NamedTuple):
    """A composite score and its ranking, as arrays or as the caller's kind of series."""

    score: Data
    # 1 is the highest score; ties share the best of their ranks. Integers, unless a row has no score.
    rank: Data
    # The weight of each factor's score, negative where the factor was turned round.
    weights: Array


def scores_of(score_rows: Callable[[Rows], Array], data: Data, sample: Sample, result_names: Names) -> Data:
    return map_rows(_rows_to_score(data, sample), score_rows, sample, result_names)


def composite_of(
    model: _core.Fit | _core.Pca,
    data: Data,
    sample: Sample,
    factor_names: Names,
    weights: Weights,
    less_is_better: Iterable[str | int],
    method: str,
) -> Composite:
    rows = _rows_to_score(data, sample)
    if _is_lazy(rows):
        raise InputError(
            "A ranking needs all the rows in memory. Pass data.compute(), or use scores().", kind="needs_rows"
        )
    options = _core.CompositeOptions(
        weights if isinstance(weights, str) else "variance",
        np.empty(0) if isinstance(weights, str) else numbers_by_name(weights, factor_names, "weights"),
        positions_of(less_is_better, sample.names, "less_is_better"),
        method,
    )

    def ranked(values: Rows) -> _core.Composite:
        if isinstance(values, _core.SparseView):
            raise InputError(
                "A ranking needs dense rows. Pass data.toarray(), or use scores().", kind="needs_rows"
            )
        return _core.composite(model, values, options)

    found = with_rows(rows, ranked, sample)
    rank = found.rank if np.isnan(found.rank).any() else _read_only(found.rank.astype(np.int64))
    return Composite(like_rows(rows, found.score, "score"), like_rows(rows, rank, "rank"), found.weights)


def groups_of(loadings: Array) -> Integers:
    return _read_only(np.array(_core.groups(loadings), dtype=np.int64))


def _read_only(values: Integers) -> Integers:
    values.flags.writeable = False
    return values


def _is_lazy(rows: Data) -> bool:
    return rows._lazy is not None if isinstance(rows, Sample) else is_lazy(rows)


def _rows_to_score(data: Data, sample: Sample) -> Data:
    if data is None:
        return sample
    if found := _core.scoring_findings(sample._core):
        if _is_lazy(data):
            raise InputError(
                "A sample made from a matrix has no means. Make it from the Dask data instead.",
                kind="needs_rows",
            )
        warn(all_named(found, ()))
    return data

"""Q mode: factors of the observations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import InputError, all_named, warn
from .._input.checks import seed_value, whole_number
from .._input.names import Names, default_names
from .._input.options import SampleOptions, as_sample, listing_options
from .._input.rotation import Rotation, as_rotation, with_target_rows
from .._input.rows import like_rows, row_labels
from .._input.sample import Sample
from .._input.tables import read_table
from .._types import Array, Data, Flags

if TYPE_CHECKING:
    from typing_extensions import Unpack


class QMode(NamedTuple):
    """The result of `efakit.q_mode`. The rows, scaled to unit length, are about loadings @ scores.T."""

    # n x m, with NaN for the rows that were left out.
    loadings: Array
    # Each observation's main factor k, from 0; m + k at its negative pole; -1 if left out. An array, or the
    # caller's kind of series.
    groups: Data
    # p x m: each factor's profile over the variables.
    scores: Array
    unrotated_loadings: Array
    factor_correlations: Array
    # The share of each observation that the factors reproduce.
    communalities: Array
    # The first m of the similarity matrix. All n of them sum to n.
    eigenvalues: Array
    variance: Array
    converged: bool
    names: Names

    def __repr__(self) -> str:
        n, m = self.loadings.shape
        return f"<QMode: {m} factors of {n} observations on {len(self.names)} variables>"


@listing_options
def q_mode(
    data: Data,
    n_factors: int,
    *,
    similarity: str = "cosine",
    rotation: Rotation | str | None = "varimax",
    seed: int = 0,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> QMode:
    """Factor the similarity between the rows of `data`: their "cosine", or their "correlation".

    The columns are used as they are, so put them on one scale first if their units differ. Wholly empty
    rows are left out, as are those that a `Sample` does not use, but the results keep every row. Bare
    data take the sample's `options`.
    """
    if options:
        data = as_sample(q_mode, data, options, n_threads)
    values, names, used = _sample_rows(data) if isinstance(data, Sample) else _bare_rows(data)
    names = names or default_names(values.shape[1])
    chosen = _rotation_of_rows(as_rotation(rotation), data, used)
    count = whole_number(n_factors, "n_factors")
    rows, numbers = (values, []) if used.all() else (values[used], np.flatnonzero(used).tolist())
    try:
        core = _core.q_mode(rows, count, similarity, chosen, seed_value(seed), numbers, False, n_threads)
    except InputError as error:
        raise error.named(names) from None
    rotated = core.rotated
    warn(all_named(rotated.findings(chosen), ()))
    groups = np.array(core.groups, dtype=np.int64)
    groups.flags.writeable = False
    return QMode(
        _spread(rotated.loadings, used, np.nan),
        like_rows(data, _spread(groups, used, -1), "group"),
        core.scores,
        _spread(core.unrotated_loadings, used, np.nan),
        rotated.factor_correlations,
        _spread(core.communalities, used, np.nan),
        core.eigenvalues,
        rotated.variance,
        rotated.converged,
        names,
    )


def _bare_rows(data: Data) -> tuple[Array, Names | None, Flags]:
    values, names = read_table(data)[:2]
    used = np.ones(len(values), dtype=bool)
    suspects = np.flatnonzero(np.isnan(values[:, :1]))
    used[suspects] = ~np.isnan(values[suspects]).all(axis=1)
    return values, names, used


def _sample_rows(sample: Sample) -> tuple[Array, Names | None, Flags]:
    values, used, mean = sample.data, sample.rows_used, sample.mean
    if values is None or used is None or mean is None:
        raise InputError("Q mode needs the rows, and this sample holds none.", kind="needs_rows")
    sample._core.check_rows()
    if sample.method != "pearson":
        raise InputError(
            f"Q mode compares the rows' own values, so it cannot use method={sample.method!r}. "
            "Pass the bare data, or a Pearson sample.",
            kind="option",
        )
    if not np.allclose(sample._core.row_weights()[used], 1):
        raise InputError(
            "Q mode takes only weights of 0 and 1. To count a row several times, repeat it.", kind="option"
        )
    if sample._core.incomplete:
        if sample.missing != "mean":
            raise InputError(
                f'Q mode needs complete rows: choose missing="listwise" or "mean", not {sample.missing!r}.',
                kind="missing_values",
            )
        values = np.where(np.isnan(values), mean, values)
    return values, sample._names, used


def _rotation_of_rows(rotation: Rotation, data: Data, used: Flags) -> _core.Rotation:
    """A target has a row for each row of the input."""
    index = None if rotation._target_labels is None else row_labels(data)
    core = rotation._core if index is None else rotation._core_for(tuple(map(str, index)))
    return with_target_rows(core, used) if not used.all() and len(core.target) == len(used) else core


def _spread(results: Any, used: Flags, filler: float) -> Any:
    """The results of the rows used, as one for each row of the input."""
    if len(results) == len(used):
        return results
    spread = np.full((len(used), *results.shape[1:]), filler, results.dtype)
    spread[used] = results
    spread.flags.writeable = False
    return spread

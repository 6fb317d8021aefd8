"""Q mode: factors of the observations."""

from __future__ import annotations

from typing import NamedTuple

from . import _core
from ._errors import InputError
from ._fit_options import whole_number
from ._inputs import read_table
from ._names import Names, default_names
from ._rotation import Rotation, as_rotation, seed_value, warn_if_unconverged
from ._rows import like_rows
from ._sample import Sample
from ._scoring import groups_of
from ._types import Array, Data


class QMode(NamedTuple):
    """The result of `efakit.q_mode`. The rows, scaled to unit length, are about loadings @ scores.T."""

    # n x m
    loadings: Array
    # Each observation's main factor, from 0: an array, or the caller's kind of series.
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


def q_mode(
    data: Data,
    n_factors: int,
    *,
    similarity: str = "cosine",
    rotation: Rotation | str | None = "varimax",
    seed: int = 0,
    n_threads: int | None = None,
) -> QMode:
    """Factor the similarity between the rows of `data`: their "cosine", or their "correlation".

    The columns are used as they are, so put them on one scale first if their units differ.
    """
    if isinstance(data, Sample):
        values, names = data.data, data._names
        if values is None:
            raise InputError("Q mode needs the rows, and this sample holds none.")
    else:
        values, names = read_table(data)[:2]
    names = names or default_names(values.shape[1])
    chosen = as_rotation(rotation)
    count = whole_number(n_factors, "n_factors")
    try:
        core = _core.q_mode(values, count, similarity, chosen._core, seed_value(seed), n_threads)
    except InputError as error:
        raise error.named(names) from None
    rotated = core.rotated
    warn_if_unconverged(rotated, chosen._core)
    return QMode(
        rotated.loadings,
        like_rows(data, groups_of(rotated.loadings), "group"),
        core.scores,
        core.unrotated_loadings,
        rotated.factor_correlations,
        core.communalities,
        core.eigenvalues,
        rotated.variance,
        rotated.converged,
        names,
    )

"""Q mode: factors of the observations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import Finding, InputError, all_named, warn
from .._input.checks import flag, seed_value
from .._input.labels import Labels, labels_for, without_labels
from .._input.names import Names, default_names, labels_of
from .._input.options import Count, SampleOptions, as_sample, factor_count, listing_options
from .._input.rotation import Rotation, as_rotation, with_target_rows
from .._input.rows import like_rows
from .._input.sample import Sample
from .._input.tables import read_table
from .._types import Array, Data, Flags, Integers
from .alignment import numbered_factors
from .results import Summarized

if TYPE_CHECKING:
    from typing_extensions import Unpack


class QSetup(NamedTuple):
    """What a summary tells of how the result was made."""

    similarity: str
    standardize: bool
    rotation: Rotation
    proportion: Array
    cumulative: Array
    findings: tuple[Finding, ...]


class _Members(NamedTuple):
    loadings: Array
    """n x m, with NaN for the rows that were left out."""
    groups: Data
    """Each row's main factor k, from 0; m + k at its negative pole; -1 if left out. An array or a series."""
    scores: Array
    """p x m: each factor's profile over the variables."""
    unrotated_loadings: Array
    """The loadings before rotation."""
    factor_correlations: Array
    """m x m: the identity after an orthogonal rotation."""
    communalities: Array
    """The share of each row that the factors reproduce."""
    eigenvalues: Array
    """The first m of the similarity matrix. All n of them sum to n."""
    variance: Array
    """Of each rotated factor."""
    converged: bool
    """Whether the rotation converged."""
    names: Names
    """The variables' names."""
    labels: Names | None = None
    """The rows' names, if they were given. Otherwise the index of `groups` names them."""
    setup: QSetup | None = None
    """The options and findings, for `summary`. None in a result that release 0.1.0 stored."""


class QMode(_Members, Summarized):
    """The result of `efakit.q_mode`. The rows, scaled to unit length, are about loadings @ scores.T.

    Its tables are "variance", "groups", "profiles", "loadings" and, if oblique, "factor_correlations".
    """

    __slots__ = ()

    @property
    def n_factors(self) -> int:
        """The number of factors, m, as it was given or as the rule chose it."""
        return len(self.variance)

    @property
    def factor_names(self) -> Names:
        """F1, F2, ..."""
        return numbered_factors(self.n_factors)

    @property
    def proportion(self) -> Array:
        """Each rotated factor's share of the rows' total variance."""
        return self._known_setup().proportion

    @property
    def cumulative(self) -> Array:
        """The running sum of `proportion`."""
        return self._known_setup().cumulative

    def __repr__(self) -> str:
        n, m = self.loadings.shape
        return f"<QMode: {m} factors of {n} observations on {len(self.names)} variables>"

    def _known_setup(self) -> QSetup:
        if self.setup is None:
            raise InputError(
                "Release 0.1.0 did not store what this needs. Run q_mode again.", kind="undefined"
            )
        return self.setup

    def _rows_used(self) -> tuple[list[str], Integers]:
        """Their names and their positions."""
        used = np.flatnonzero(~np.isnan(self.communalities))
        labels = self.labels or labels_of(self.groups)
        return [labels[i] if labels else str(i + 1) for i in used.tolist()], used


@listing_options
def q_mode(
    data: Data,
    n_factors: Count,
    *,
    similarity: str = "cosine",
    standardize: bool = False,
    rotation: Rotation | str | None = "varimax",
    labels: Labels = None,
    seed: int = 0,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> QMode:
    """Factor the similarity between the rows of `data`, to find types of rows.

    Args:
        data, options: A `Sample`, or bare data with the sample's options. Wholly empty rows are left out, as
            are those that a `Sample` does not use, but the results keep every row.
        n_factors: A number, a share of the variance, "parallel" (which "auto" means too) or "kaiser".
        similarity: The rows' "cosine", or their "correlation".
        standardize: True gives each column mean 0 and variance 1 first. Use it if their units differ.
        labels: The rows' names, or the name of the frame's column that holds them. By default its index.
        rotation, seed, n_threads: As in `fit`.
    """
    data, labels = without_labels(data, labels)
    if options:
        data = as_sample(q_mode, data, options, n_threads)
    values, names, used = _sample_rows(data) if isinstance(data, Sample) else _bare_rows(data)
    names = names or default_names(values.shape[1])
    turn, standardize = as_rotation(rotation), flag(standardize, "standardize")
    is_named = labels is not None or turn._target_labels is not None
    row_names = labels_for(data, labels, len(values)) if is_named else None
    chosen, count = _rotation_of_rows(turn, row_names, used), factor_count(n_factors)
    rows, numbers = (values, []) if used.all() else (values[used], np.flatnonzero(used).tolist())
    try:
        core = _core.q_mode(
            rows, count, similarity, chosen, seed_value(seed), numbers, standardize, n_threads
        )
    except InputError as error:
        raise error.named(names) from None
    rotated, shares = core.rotated, core.shares
    warn(findings := all_named(rotated.findings(chosen), ()))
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
        row_names,
        QSetup(similarity, standardize, turn, shares.proportion, shares.cumulative, findings),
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


def _rotation_of_rows(rotation: Rotation, labels: Names | None, used: Flags) -> _core.Rotation:
    """A target has a row for each row of the input."""
    is_matched = labels is not None and rotation._target_labels is not None
    core = rotation._core_for(labels) if is_matched else rotation._core
    return with_target_rows(core, used) if not used.all() and len(core.target) == len(used) else core


def _spread(results: Any, used: Flags, filler: float) -> Any:
    """The results of the rows used, as one for each row of the input."""
    if len(results) == len(used):
        return results
    spread = np.full((len(used), *results.shape[1:]), filler, results.dtype)
    spread[used] = results
    spread.flags.writeable = False
    return spread

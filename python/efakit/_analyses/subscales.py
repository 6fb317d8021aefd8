"""The scales that a fit suggests: their items, their reliability and their scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from .. import _core
from .._findings import InputError, all_named
from .._input.checks import finite_number, numbers
from .._input.names import Names
from .._input.rows import map_rows
from .._types import Array, Data
from .fit_result import Fit
from .tabulated import Tabulated


class Subscales(Tabulated):
    """The result of `reliability(fit)`. Arrays follow `factor_names`, with NaN for what is undefined.

    Attributes:
        items, reversed: By factor, its items, and those of them that count in reverse.
        unassigned: The variables that no factor has, other than a general one.
        n_items, alpha, omega: Of each factor's sum, as `reliability` defines them for a sample.
        alpha_interval, omega_interval: m x 2, the lower and upper limits at `level`.
        omega_general, omega_group: With a general factor, the shares of each sum's variance that it and the
            scale's own group factor explain. For the sum of all items, which comes first, they are omega
            hierarchical and the share of all the group factors. Otherwise None.
        item_total, alpha_if_dropped: By factor, a value for each of its items.
        findings: By factor, why a value is missing or suspect.
    """

    _layout = "subscales"

    def __init__(self, core: _core.Subscales, fit: Fit, factor_names: Names) -> None:
        scales = dict(zip(factor_names, core.factors, strict=True))

        def names(positions: Sequence[int]) -> Names:
            return tuple(fit.names[j] for j in positions)

        def values(member: str) -> Array:
            found = np.array([getattr(scale, member) for scale in scales.values()])
            found.flags.writeable = False
            return found

        self.fit, self.factor_names = fit, factor_names
        self.level, self.min_loading = core.level, core.min_loading
        self.items = {name: names(scale.key.items) for name, scale in scales.items()}
        self.reversed = {name: names(scale.key.reversed) for name, scale in scales.items()}
        self.unassigned = names(core.unassigned)
        self.n_items = np.array([len(items) for items in self.items.values()])
        self.alpha, self.alpha_interval = values("alpha"), values("alpha_interval")
        self.omega, self.omega_interval = values("omega"), values("omega_interval")
        self.omega_general = values("omega_general") if core.has_general_factor else None
        self.omega_group = values("omega_group") if core.has_general_factor else None
        self.item_total = {name: scale.item_total for name, scale in scales.items()}
        self.alpha_if_dropped = {name: scale.alpha_if_dropped for name, scale in scales.items()}
        self.findings = {name: all_named(scale.findings, fit.names) for name, scale in scales.items()}
        self._is_robust = core.is_robust
        self._keys = [(scale.key.items, scale.key.reversed) for scale in scales.values()]

    def scores(
        self,
        data: Data = None,
        *,
        kind: str = "mean",
        min_answered: float = _core.default_min_answered,
        answer_range: tuple[float, float] | None = None,
    ) -> Data:
        """Each row's score on each scale, for `data` or the sample's own, in the same kind of container.

        Args:
            data: Its columns are matched as in `Fit.scores`.
            kind: The "mean" of the keyed answers, or their "sum", in which a blank counts as that mean.
            min_answered: A row that answers a smaller share of a scale's items gets NaN.
            answer_range: The lowest and the highest possible answer, such as (1, 5): a reversed answer x
                counts as lowest + highest - x. By default, the extremes of the scale's items in the sample.
        """
        share = finite_number(min_answered, "min_answered", "a share from 0 to 1")
        ends = None if answer_range is None else numbers(answer_range, "answer_range")
        if ends is not None and ends.shape != (2,):
            raise InputError(
                "answer_range is the lowest answer and the highest, such as (1, 5).", kind="option"
            )
        sample = self.fit.sample
        options = (kind, share, None if ends is None else (float(ends[0]), float(ends[1])))
        return map_rows(
            sample if data is None else data, partial(self._score, options), sample, self.factor_names
        )

    @property
    def _is_implied(self) -> bool:
        """Whether the answers' covariances are gone, as they are from a stored fit of ordinal items."""
        return self.fit.sample.data is None and bool(self.fit.sample.thresholds)

    def _score(self, options: tuple[str, float, tuple[float, float] | None], rows: Array) -> Array:
        if not isinstance(rows, np.ndarray):
            raise InputError("Scale scores need dense rows: pass data.toarray().", kind="needs_rows")
        return _core.scale_scores(self.fit.sample._core, self._keys, rows, *options)


def subscales_of(
    fit: Fit,
    min_loading: float | None = None,
    level: float = _core.default_level,
    schmid_leiman: tuple[Array, list[int]] | None = None,
) -> Subscales:
    """`schmid_leiman` has the loadings of that solution of the fit, and the items that it reversed."""
    least = None if min_loading is None else finite_number(min_loading, "min_loading")
    core = fit.sample._call(
        lambda _: _core.subscales(fit._core, least, finite_number(level, "level"), schmid_leiman)
    )
    return Subscales(core, fit, fit.factor_names if schmid_leiman is None else with_general(fit.factor_names))


def with_general(group_names: Names) -> Names:
    general = "g"
    while general in group_names:
        general += "_"
    return (general, *group_names)

"""The reliability of a scale: alpha, omega, item statistics and the Schmid-Leiman solution."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from .. import _core
from .._findings import InputError, all_named, warn
from .._input.names import Names, positions_of
from .._input.options import Count, Options, SampleOptions, as_sample, has_spss_defaults, listing_options
from .._types import Array, Data
from .fit import as_fit
from .fit_result import Fit
from .results import Record
from .subscales import Subscales, subscales_of
from .tabulated import Tabulated

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Reliability(Record):
    """The result of `reliability`."""

    alpha: float
    """Cronbach's alpha, from the covariances: for ordinal items those of the answers, as they are summed."""
    alpha_standardized: float
    """The same from the sample's correlations. From polychoric ones, it is ordinal alpha."""
    omega_total: float | None
    """McDonald's omega from a one-factor fit, or for ordinal items Green and Yang's. None for two items."""
    mean_correlation: float
    """The mean correlation between different items."""
    item_total: Array
    """Each item's correlation with the sum of the others."""
    alpha_if_dropped: Array | None
    """Alpha without each item. None for two items."""
    names: Names
    reversed: Names
    """The items that were reversed."""
    opposed: Names
    """The items that still run against the rest."""

    def __repr__(self) -> str:
        omega = "" if self.omega_total is None else f", omega total {self.omega_total:.3f}"
        weakest = int(self.item_total.argmin())
        return (
            f"{len(self.names)} items: alpha {self.alpha:.3f}, standardised {self.alpha_standardized:.3f}"
            f"{omega}.\nThe lowest item-total correlation is {self.item_total[weakest]:.3f}, for "
            f"'{self.names[weakest]}'."
        )


class SchmidLeiman(Record, Tabulated):
    """The result of `schmid_leiman`, for the standardised items. `summary()` has each group's omega."""

    loadings: Array
    """p x (m + 1): the general factor, then the m group factors. All are uncorrelated."""
    general: Array
    """The first column of `loadings`."""
    group: Array
    """The other columns."""
    second_order: Array
    """The loading of each oblique factor on the general one."""
    uniquenesses: Array
    omega_hierarchical: float
    """The share of the variance of the items' sum that the general factor explains."""
    omega_total: float
    """The share that all factors explain."""
    explained_common_variance: float
    """The general factor's share of the common variance."""
    fit: Fit
    """The oblique fit, before any item was reversed."""
    names: Names
    reversed: Names
    """The items that were reversed."""
    opposed: Names
    """The items that still run against the rest."""

    _layout = "schmid_leiman"

    def __repr__(self) -> str:
        return (
            f"{len(self.names)} items, {self.group.shape[1]} group factors: omega hierarchical "
            f"{self.omega_hierarchical:.3f}, omega total {self.omega_total:.3f}.\nThe general factor has "
            f"{self.explained_common_variance:.1%} of the common variance."
        )


@listing_options
def reliability(
    sample: Data,
    *,
    reverse: Iterable[str | int] | None = None,
    min_loading: float | None = None,
    level: float = _core.default_level,
    **options: Unpack[SampleOptions],
) -> Any:
    """The `Reliability` of the sum of a sample's variables, or the `Subscales` of a fit's factors.

    Args:
        sample: A Sample, or data with the sample's `options`. Or a Fit or a Schmid-Leiman solution, each of
            whose factors is a scale of the items that load on it most, keyed by the signs of their loadings.
        reverse: For a sample, the reverse-keyed items, by name or position. A DataWarning names any that seem
            to be missing from it; none is reversed unasked.
        min_loading: For a fit, the least standardised loading of an item in a scale. None is 0.3, or 0.2 on
            a group factor.
        level: For a fit, that of the intervals.
    """
    if isinstance(sample, Fit | SchmidLeiman):
        if reverse is not None or options:
            raise InputError(
                "A fit has its sample's options already, and its loadings say which items to reverse.",
                kind="option",
            )
        scales = reliability_of(sample, min_loading, level)
        warn(each for own in scales.findings.values() for each in own)
        return scales
    if min_loading is not None or level != _core.default_level:
        raise InputError(
            "min_loading and level are for a fit's scales. For intervals of one scale, pass fit(sample, 1).",
            kind="option",
        )
    items = as_sample(reliability, sample, options)
    positions = _positions(reverse, items.names)
    core = items._call(_core.reliability, positions)
    dropped = core.alpha_if_dropped if items.n_variables > 2 else None
    return Reliability(core, alpha_if_dropped=dropped, **_keyed(core, items.names, positions))


@listing_options
def schmid_leiman(
    sample: Data,
    n_factors: Count | None = None,
    *,
    reverse: Iterable[str | int] | None = None,
    n_threads: int | None = None,
    **options: Unpack[Options],
) -> SchmidLeiman:
    """Split correlated factors into a general factor and group factors, and give omega hierarchical.

    `sample` is an oblique `Fit`, or a sample to fit with `n_factors` (3 by default) and the `options` of
    `fit`, whose rotation here defaults to oblimin. `reverse` is as in `reliability`.
    """
    count = 3 if n_factors is None and not isinstance(sample, Fit) else n_factors
    # SPSS has no such analysis, and its default, components, would inflate omega.
    method = "ml" if has_spss_defaults(options) else "auto"
    fit = as_fit(schmid_leiman, sample, count, options, n_threads, rotation="oblimin", method=method)
    positions = _positions(reverse, fit.names)
    core = _core.schmid_leiman(fit._core, positions)
    general, group = core.loadings[:, 0], core.loadings[:, 1:]
    return SchmidLeiman(core, general=general, group=group, fit=fit, **_keyed(core, fit.names, positions))


def reliability_of(
    solution: Fit | SchmidLeiman, min_loading: float | None = None, level: float = _core.default_level
) -> Subscales:
    if isinstance(solution, Fit):
        return subscales_of(solution, min_loading, level)
    keyed = (solution.loadings, [solution.names.index(name) for name in solution.reversed])
    return subscales_of(solution.fit, min_loading, level, keyed)


def _positions(reverse: Iterable[str | int] | None, names: Names) -> list[int]:
    return [] if reverse is None else sorted(set(positions_of(reverse, names, "reverse")))


def _keyed(
    core: _core.Reliability | _core.SchmidLeiman, names: Names, reversed_items: Sequence[int]
) -> dict[str, Names]:
    """The members that name items, after the result's warnings."""
    warn(all_named(core.findings, names))
    return {
        "names": names,
        "reversed": tuple(names[j] for j in reversed_items),
        "opposed": tuple(names[j] for j in core.opposed),
    }

"""The reliability of a scale: alpha, omega, item statistics and the Schmid-Leiman solution."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from . import _core
from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, InputError, listing, warn
from ._fit import fit as fit_model
from ._fit_options import check_option_names
from ._fit_result import Fit
from ._names import Names, positions_of
from ._sample import as_sample
from ._types import Array, Data


class Reliability:
    """The result of `reliability`.

    Attributes:
        alpha: Cronbach's alpha, from the covariances. From ordinal or rank correlations, it is the next.
        alpha_standardized: The same from the correlations.
        omega_total: McDonald's omega from a one-factor fit. None for two items.
        mean_correlation: The mean correlation between different items.
        item_total: Each item's correlation with the sum of the others.
        alpha_if_dropped: Alpha without each item. None for two items.
        names: The items' names.
        reversed: The items that were reversed.
        opposed: The items that still run against the rest.
    """

    def __init__(self, core: _core.Reliability, names: Names, reversed_items: Sequence[int]) -> None:
        self.alpha: float = core.alpha
        self.alpha_standardized: float = core.alpha_standardized
        self.omega_total: float | None = core.omega_total
        self.mean_correlation: float = core.mean_correlation
        self.item_total: Array = core.item_total
        self.alpha_if_dropped: Array | None = core.alpha_if_dropped if len(names) > 2 else None
        self.names = names
        self.reversed = _named(reversed_items, names)
        self.opposed = _named(core.opposed, names)

    def __repr__(self) -> str:
        omega = "" if self.omega_total is None else f", omega total {self.omega_total:.3f}"
        weakest = int(self.item_total.argmin())
        return (
            f"{len(self.names)} items: alpha {self.alpha:.3f}, standardised {self.alpha_standardized:.3f}"
            f"{omega}.\nThe lowest item-total correlation is {self.item_total[weakest]:.3f}, for "
            f"'{self.names[weakest]}'."
        )


class SchmidLeiman:
    """The result of `schmid_leiman`, for the standardised items.

    Attributes:
        loadings: p x (m + 1): the general factor, then the m group factors. All are uncorrelated.
        general: The first column of `loadings`.
        group: The other columns.
        second_order: The loading of each oblique factor on the general one.
        uniquenesses: One for each item.
        omega_hierarchical: The share of the variance of the items' sum that the general factor explains.
        omega_total: The share that all factors explain.
        explained_common_variance: The general factor's share of the common variance.
        fit: The oblique fit, before any item was reversed.
        names, reversed, opposed: As in `Reliability`.
    """

    def __init__(self, core: _core.SchmidLeiman, fit: Fit, reversed_items: Sequence[int]) -> None:
        self.loadings: Array = core.loadings
        self.general: Array = self.loadings[:, 0]
        self.group: Array = self.loadings[:, 1:]
        self.second_order: Array = core.second_order
        self.uniquenesses: Array = core.uniquenesses
        self.omega_hierarchical: float = core.omega_hierarchical
        self.omega_total: float = core.omega_total
        self.explained_common_variance: float = core.explained_common_variance
        self.fit = fit
        self.names = fit.names
        self.reversed = _named(reversed_items, fit.names)
        self.opposed = _named(core.opposed, fit.names)

    def __repr__(self) -> str:
        return (
            f"{len(self.names)} items, {self.group.shape[1]} group factors: omega hierarchical "
            f"{self.omega_hierarchical:.3f}, omega total {self.omega_total:.3f}.\nThe general factor has "
            f"{self.explained_common_variance:.1%} of the common variance."
        )


def reliability(sample: Data, *, reverse: Iterable[str | int] | None = None) -> Reliability:
    """The reliability of the sum of a sample's variables.

    `reverse` lists the reverse-keyed items, by name or position. A DataWarning names any that seem to be
    missing from it; none is reversed unasked.
    """
    items = as_sample(sample)
    positions = _positions(reverse, items.names)
    core = items._call(_core.reliability, positions)
    result = Reliability(core, items.names, positions)
    _warn_of_opposed(result.opposed)
    if core.heywood:
        named = listing(_named(core.heywood, items.names))
        warn(f"In omega's one-factor fit the uniqueness of {named} is on its lower bound.", HeywoodWarning)
    return result


def schmid_leiman(
    sample: Data,
    n_factors: int | float | str | None = None,
    *,
    reverse: Iterable[str | int] | None = None,
    **options: Any,
) -> SchmidLeiman:
    """Split correlated factors into a general factor and group factors, and give omega hierarchical.

    `sample` is an oblique `Fit`, or a sample to fit with `n_factors` (3 by default) and the `options` of
    `fit`, whose rotation here defaults to oblimin. `reverse` is as in `reliability`.
    """
    check_option_names(schmid_leiman, options, "n_threads")
    if not isinstance(sample, Fit):
        fit = fit_model(sample, 3 if n_factors is None else n_factors, **{"rotation": "oblimin", **options})
    elif n_factors is None and not options:
        fit = sample
    else:
        raise InputError(
            "A Fit has its number of factors and its options already: give only reverse with it."
        )
    positions = _positions(reverse, fit.names)
    core = _core.schmid_leiman(fit._core, positions)
    result = SchmidLeiman(core, fit, positions)
    _warn_of_opposed(result.opposed)
    if fit.n_factors == 2:
        warn("Two factors do not identify a general one: they are given equal loadings on it.", DataWarning)
    if core.absorbed:
        named = listing(_named(core.absorbed, fit.factor_names))
        warn(
            f"The general factor leaves nothing of {named}: a Heywood case of the second order.",
            HeywoodWarning,
        )
    if not core.converged:
        warn("The Schmid-Leiman solution rests on a fit that did not converge.", ConvergenceWarning)
    return result


def _positions(reverse: Iterable[str | int] | None, names: Names) -> list[int]:
    return [] if reverse is None else sorted(set(positions_of(reverse, names, "reverse")))


def _named(positions: Sequence[int], names: Names) -> Names:
    return tuple(names[position] for position in positions)


def _warn_of_opposed(opposed: Names) -> None:
    if opposed:
        warn(
            f"These items run against the rest, which lowers the reliability: {listing(opposed)}. "
            "Check whether they are keyed in reverse, and that `reverse` lists just the items that are.",
            DataWarning,
        )

"""Solutions of different numbers of factors, side by side."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from .. import _core
from .._findings import InputError, named
from .._input.checks import whole_number
from .._input.options import Options, as_sample, fit_options, listing_options
from .._input.sample import Sample
from .._types import Data
from .fit_result import Fit
from .tabulated import Tabulated

if TYPE_CHECKING:
    from typing_extensions import Unpack


class WeakestFactor(NamedTuple):
    """The factor with the fewest items, counting those whose largest loading is on it and reaches 0.3."""

    name: str
    n_items: int
    # The size of its largest standardised loading.
    largest_loading: float
    # Its share of the variables' variance.
    proportion: float


class Comparison(Tabulated):
    """The result of `compare`. It prints as a table, and `comparison[3]` is the fit of 3 factors.

    Attributes:
        counts: The numbers of factors, as they were given.
        fits: The Fit of each, or None where so many cannot be fitted.
        weakest: Each fit's weakest factor, or None likewise.
        reasons: By count, why there is no fit.
    """

    _layout = "comparison"

    def __init__(self, compared: list[_core.Compared], sample: Sample) -> None:
        self.sample = sample
        self.counts = tuple(each.n_factors for each in compared)
        self.fits = [None if each.fit is None else _fit(each.fit, each, sample) for each in compared]
        self.weakest = [
            None if fit is None else _weakest(each.weakest, fit)
            for each, fit in zip(compared, self.fits, strict=True)
        ]
        self._refusals = {
            each.n_factors: named(each.reason, sample.names) for each in compared if each.reason
        }
        self.reasons = {count: why.english for count, why in self._refusals.items()}

    def __getitem__(self, n_factors: int) -> Fit:
        if n_factors not in self.counts:
            raise KeyError(f"The numbers of factors are {list(self.counts)}, not {n_factors!r}.")
        if (fit := self.fits[self.counts.index(n_factors)]) is None:
            raise InputError(self.reasons[n_factors], kind=self._refusals[n_factors].kind)
        return fit

    # Iterating would ask for the fit of 0 factors: use `fits`.
    __iter__ = None


@listing_options
def compare(
    sample: Data, n_factors: Iterable[int], *, n_threads: int | None = None, **options: Unpack[Options]
) -> Comparison:
    """Fit each number of factors, such as range(1, 7), and set their fit and their faults side by side.

    The `options` are those of `fit`. A count that cannot be fitted has a reason in place of a fit. Nothing
    about a fit is given as a warning: the table has it, and so have the fit's `findings`.
    """
    if isinstance(n_factors, str) or not isinstance(n_factors, Iterable):
        raise InputError(
            f"n_factors lists the numbers to compare, such as range(1, 7), not {n_factors!r}.", kind="option"
        )
    counts = [0 if count == 0 else whole_number(count, "n_factors") for count in n_factors]
    chosen = as_sample(compare, sample, options, n_threads, Options)
    return Comparison(
        chosen._call(_core.compare, counts, fit_options(chosen._names, options), n_threads), chosen
    )


def _fit(core: _core.Fit, compared: _core.Compared, sample: Sample) -> Fit:
    fit = Fit(core, sample)
    vars(fit)["_statistics"] = compared.statistics
    return fit


def _weakest(core: _core.WeakestFactor, fit: Fit) -> WeakestFactor:
    return WeakestFactor(fit.factor_names[core.factor], core.n_items, core.largest_loading, core.proportion)

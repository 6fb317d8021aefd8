"""What to look at in each item before it is kept in a scale."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._findings import InputError
from .._input.names import Names
from .._input.options import SampleOptions, as_sample, listing_options
from .._types import Array, Data
from .fit_result import Fit
from .results import Record
from .tabulated import Tabulated

if TYPE_CHECKING:
    from typing_extensions import Unpack

_OF_ANSWERS = ("lowest", "highest", "blanks", "skewness", "rarest")
_OF_LOADINGS = ("main_loading", "second_loading", "complexity")


class Screening(Record, Tabulated):
    """The result of `screen_items`. An array is None where the rows, or a fit, are lacking."""

    names: Names
    lowest: Array | None
    highest: Array | None
    blanks: Array | None
    """The share of the rows that lack the item, among all that have any answer."""
    skewness: Array | None
    rarest: Array | None
    """The share of the answers in the rarest category that has any. NaN for a continuous variable."""
    main_loading: Array | None
    """The standardised loading of the largest size."""
    second_loading: Array | None
    """The next. A general factor is left out."""
    complexity: Array | None
    """Hofmann's: how many factors the item takes, besides a general one."""
    flags: dict[str, tuple[str, ...]]
    """For each item that has any: "range", "blanks", "skew", "rare_category", "weak_loading", "cross_loading"
    or "complexity"."""

    _layout = "screening"

    def flagged(self, *flags: str) -> list[str]:
        """The items that have any of these flags, or by default any flag: what `Sample.drop` takes."""
        for flag in flags:
            _core.check_item_flag(flag)
        return [name for name, own in self.flags.items() if not flags or set(own) & set(flags)]


@listing_options
def screen_items(source: Data, **options: Unpack[SampleOptions]) -> Screening:
    """Each item's range, blanks, skew and rarest category, and for a Fit its loadings, with flags.

    `source` is a Fit, a Sample or data. The flags are rules of thumb that say where to look.
    """
    fit = source if isinstance(source, Fit) else None
    if fit is not None and options:
        raise InputError("A Fit has its sample's options already.", kind="option")
    sample = as_sample(screen_items, source, options) if fit is None else fit.sample
    core = sample._call(_core.screen_items, None if fit is None else fit._core)
    arrays = {
        name: found if (found := getattr(core, name)).size else None for name in _OF_ANSWERS + _OF_LOADINGS
    }
    flags = {name: tuple(own) for name, own in zip(sample.names, core.flags, strict=True) if own}
    return Screening(core, names=sample.names, flags=flags, **arrays)

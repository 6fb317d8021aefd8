"""Whether a sample is worth factoring."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._input.names import Names
from .._input.options import SampleOptions, as_sample, listing_options
from .._types import Array, Data
from .results import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Adequacy(Record):
    """The result of `adequacy`."""

    kmo: float
    """The Kaiser-Meyer-Olkin measure, from 0 to 1. Under 0.5 the variables have too little in common."""
    msa: Array
    """The same measure for each variable."""
    anti_image: Array
    """Minus each pair's partial correlation given all others, with `msa` on the diagonal, as in SPSS."""
    log_determinant: float
    """ln|R|."""
    bartlett_chi2: float | None
    """Bartlett's test that all correlations are zero. It and its p-value are None where it does not hold."""
    bartlett_df: int
    bartlett_p: float | None
    note: str | None
    """Why there is no test, or how to read it. None if there is nothing to say."""
    names: Names

    def __repr__(self) -> str:
        least = int(self.msa.argmin())
        lines = [f"KMO {self.kmo:.3f}; the lowest MSA is {self.msa[least]:.3f}, for '{self.names[least]}'."]
        if self.bartlett_p is not None:
            p_value = "< 0.001" if self.bartlett_p < 0.001 else f"= {self.bartlett_p:.3f}"
            lines.append(
                f"Bartlett's chi-square is {self.bartlett_chi2:.1f} on {self.bartlett_df} df, p {p_value}."
            )
        return "\n".join([*lines, self.note] if self.note else lines)


def as_adequacy(core: _core.Adequacy, names: Names) -> Adequacy:
    return Adequacy(core, note=core.note or None, names=names)


@listing_options
def adequacy(sample: Data, **options: Unpack[SampleOptions]) -> Adequacy:
    """The Kaiser-Meyer-Olkin measures, anti-image correlations and Bartlett's test of a Sample or of data.

    Raises InputError if the correlation matrix is singular or indefinite.
    """
    chosen = as_sample(adequacy, sample, options)
    return as_adequacy(chosen._call(_core.adequacy), chosen.names)

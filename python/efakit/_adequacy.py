"""Whether a sample is worth factoring."""

from __future__ import annotations

from . import _core
from ._sample import as_sample
from ._types import Array, Data


class Adequacy:
    """The result of `adequacy`.

    Attributes:
        kmo: The Kaiser-Meyer-Olkin measure, from 0 to 1. Under 0.5 the variables have too little in common.
        msa: The same measure for each variable.
        anti_image: Minus each pair's partial correlation given all other variables, with `msa` on the
            diagonal, as SPSS prints it.
        log_determinant: ln|R|.
        bartlett_chi2, bartlett_df, bartlett_p: Bartlett's test that all correlations are zero. The
            statistic and its p-value are None where the test does not hold.
        note: Why there is no test, or how to read it. None if there is nothing to say.
        names: The variables' names.
    """

    def __init__(self, core: _core.Adequacy, names: tuple[str, ...]) -> None:
        self.kmo: float = core.kmo
        self.msa: Array = core.msa
        self.anti_image: Array = core.anti_image
        self.log_determinant: float = core.log_determinant
        self.bartlett_chi2: float | None = core.bartlett_chi2
        self.bartlett_df: int = core.bartlett_df
        self.bartlett_p: float | None = core.bartlett_p
        self.note: str | None = core.note or None
        self.names = names

    def __repr__(self) -> str:
        least = int(self.msa.argmin())
        lines = [f"KMO {self.kmo:.3f}; the lowest MSA is {self.msa[least]:.3f}, for '{self.names[least]}'."]
        if self.bartlett_p is not None:
            p_value = "< 0.001" if self.bartlett_p < 0.001 else f"= {self.bartlett_p:.3f}"
            lines.append(
                f"Bartlett's chi-square is {self.bartlett_chi2:.1f} on {self.bartlett_df} df, p {p_value}."
            )
        return "\n".join([*lines, self.note] if self.note else lines)


def adequacy(sample: Data) -> Adequacy:
    """The Kaiser-Meyer-Olkin measures, anti-image correlations and Bartlett's test of a Sample or of data.

    Raises InputError if the correlation matrix is singular or indefinite.
    """
    chosen = as_sample(sample)
    return Adequacy(chosen._call(_core.adequacy), chosen.names)

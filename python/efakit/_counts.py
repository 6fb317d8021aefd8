"""From what the user gives as n_factors or n_components to a number."""

from __future__ import annotations

import numpy as np

from . import _core
from ._checks import whole_number
from ._errors import InputError
from ._sample import Sample


def count_of(
    wanted: object, name: str, sample: Sample, *, standardize: bool, seed: int, n_threads: int | None
) -> int:
    """`standardize` is False where the covariance matrix is what is analysed."""
    if isinstance(wanted, str):
        if wanted == "kaiser" and not standardize:
            count = _core.kaiser(sample._call(_core.eigenvalues, False, n_threads))
        else:
            count = sample._call(_core.count_factors, wanted, seed, n_threads)
        if count == 0:
            raise InputError(
                f"The rule '{wanted}' finds no factors: the correlations are no larger than those of "
                f"unrelated variables. To go on anyway, give {name} as a number."
            )
        return count
    if isinstance(wanted, float | np.floating):
        if not 0 < wanted < 1:
            raise InputError(
                f"{name} must be an int, or a share of variance between 0 and 1, not {wanted!r}."
            )
        return _core.count_for_share(sample._call(_core.eigenvalues, standardize, n_threads), float(wanted))
    return whole_number(wanted, name)

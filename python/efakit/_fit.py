"""Fitting one factor model."""

from __future__ import annotations

from typing import Literal

from . import _core
from ._counts import count_of
from ._fit_options import fit_options
from ._fit_result import Fit
from ._rotation import Rotation
from ._sample import as_sample
from ._types import Data


def fit(
    sample: Data,
    n_factors: int | float | str,
    *,
    method: str = "ml",
    rotation: Rotation | str | None = "varimax",
    standardize: bool = True,
    n_starts: int | Literal["auto"] = "auto",
    start: Data = None,
    tol: float = _core.default_tol,
    max_iter: int = _core.default_max_iter,
    convention: str | None = None,
    seed: int = 0,
    n_threads: int | None = None,
) -> Fit:
    """Extract and rotate factors.

    Args:
        sample: A `Sample`, or an array or data frame with observations in rows.
        n_factors: A number; a share of variance between 0 and 1; or "kaiser", "parallel" or "map".
        method: "ml", "paf" (principal axis), "pc" (components), "uls", "gls", "alpha" or "image".
        rotation: None, a name such as "varimax", "promax" or "oblimin", or a `Rotation`.
        standardize: False gives the solution in the variables' own units.
        n_starts: "auto" searches for the best optimum when the first is suspect. 1 is the classical
            single start, for the rotation too.
        start: Starting uniquenesses. With method="paf" and max_iter=1: the one-step principal factors.
        tol: The largest element of the scaled gradient that counts as converged.
        max_iter: The most steps from one start.
        convention: "spss" follows SPSS's stopping rules, normalisation, promax and factor order.
        seed: Picks the random starts. The same input and seed give the same output.
        n_threads: None uses the cores that the process may use. It never changes the result.
    """
    analysed = as_sample(sample, n_threads)
    options = fit_options(
        analysed._names,
        method=method,
        rotation=rotation,
        standardize=standardize,
        n_starts=n_starts,
        start=start,
        tol=tol,
        max_iter=max_iter,
        convention=convention,
        seed=seed,
    )
    correlations = standardize or _core.is_scale_free(method)
    count = count_of(
        n_factors, "n_factors", analysed, standardize=correlations, seed=seed, n_threads=n_threads
    )
    return Fit(analysed._call(_core.fit, count, options, n_threads), analysed)._warned()

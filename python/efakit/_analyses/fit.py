"""Fitting one factor model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from .. import _core
from .._findings import InputError
from .._input.options import Count, FitOptions, Options, as_sample, factor_count, fit_options, listing_options
from .._types import Data
from .fit_result import Fit

if TYPE_CHECKING:
    from typing_extensions import Unpack


@listing_options
def fit(sample: Data, n_factors: Count, *, n_threads: int | None = None, **options: Unpack[Options]) -> Fit:
    """Extract and rotate factors.

    Args:
        sample: A `Sample`, or an array or data frame with observations in rows. Bare data take the options
            of `Sample` too, with `correlation` for its `method`.
        n_factors: A number; a share of variance between 0 and 1; or a rule: "auto", "parallel", "map",
            "kaiser", "empirical_kaiser", "bic", "nest", "hull" or "cv". Under a rule, bare items that are
            binary or very skewed get polychoric correlations, unless `correlation` is given.
        method: "auto", the default, is DWLS for ordinal rows and otherwise maximum likelihood, and warns if
            another takes its place. Or "ml", "dwls", "paf" (principal axis), "pc" (components), "uls", "gls",
            "alpha" or "image".
        rotation: "varimax" by default; None, another name such as "promax" or "oblimin", or a `Rotation`.
        standardize: False gives the solution in the variables' own units.
        n_starts: "auto", the default, searches for the best optimum when the first is suspect. 1 is the
            classical single start, for the rotation too.
        start: Starting uniquenesses, or a Fit that has some of the variables. With method="paf" and
            max_iter=1 the result is the one-step principal factors.
        min_uniqueness: One lower bound for all uniquenesses, as a share of the variance; 0.005 is factanal's.
            None, the default, is 0.005 too, but less for a variable that the others predict closely.
        tol: The largest element of the scaled gradient that counts as converged.
        max_iter: The most steps from one start.
        inference: "robust", the default, takes the test and the standard errors from the rows themselves.
            "normal" gives those of normal theory, as a sample without rows does.
        convention: "spss" follows SPSS's stopping rules, normalisation, promax, factor order and test. What
            is left unsaid is then SPSS's too: components, eigenvalues above 1 and listwise deletion.
            "mplus" gives WLSMV's and ULSMV's errors and test, and Mplus's delta for geomin.
        seed: Picks the random starts. The same input and seed give the same output.
        n_threads: None uses the cores that the process may use. It never changes the result.
    """
    analysed = as_sample(fit, sample, options, n_threads, Options, counts_factors=isinstance(n_factors, str))
    settings = fit_options(analysed._names, options)
    return Fit(analysed._call(_core.fit, factor_count(n_factors), settings, n_threads), analysed)._warned()


def as_fit(
    function: Callable[..., object],
    source: Data,
    n_factors: Count | None,
    options: Mapping[str, Any],
    n_threads: int | None,
    **defaults: Any,
) -> Fit:
    """For an analysis that takes a Fit, or else what `fit` takes. `defaults` are for what is left unsaid."""
    if not isinstance(source, Fit):
        sample = as_sample(
            function, source, options, n_threads, Options, counts_factors=isinstance(n_factors, str)
        )
        given = {name: value for name, value in options.items() if name in FitOptions.__annotations__}
        count = factor_count(n_factors)
        return fit(sample, count, n_threads=n_threads, **defaults | given)
    if n_factors is not None or options:
        raise InputError("A Fit has its number of factors and its options already.", kind="option")
    return source

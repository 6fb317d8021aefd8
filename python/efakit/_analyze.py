"""The whole study in one call."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._checks import whole_number
from ._errors import InputError, listing
from ._fit_options import check_option_names, fit_options
from ._sample import Sample
from ._types import Data

if TYPE_CHECKING:
    from ._report.report import Report
    from ._scoring import Weights

_CORRELATIONS = ("pearson", "spearman", "polychoric", "mixed")
_SAMPLE_OPTIONS = ("correlation", "missing", "weights", "names", "smooth")


def analyze(
    sample: Data,
    n_factors: int | float | str = "parallel",
    *,
    method: str | None = None,
    score_method: str = "regression",
    composite: bool | Weights = False,
    less_is_better: Iterable[str | int] | None = None,
    labels: Iterable[object] | None = None,
    language: str = "en",
    sort: bool = True,
    blank: float = 0.0,
    max_rows: int | None = 60,
    n_replications: int | None = None,
    seed: int = 0,
    n_threads: int | None = None,
    **options: Any,
) -> Report:
    """Describe, test, count, extract, rotate and score, and report it all in the order of SPSS.

    Args:
        sample: A `Sample`, or an array or data frame with observations in rows.
        n_factors: A number, a share of variance, or a rule: "parallel", "map", "kaiser",
            "empirical_kaiser" or "bic". If the rule finds no factors, the report says so and has no fit.
        method: The extraction, as in `fit`. None is maximum likelihood where the sample allows it; where
            it does not, the report says what took its place.
        score_method: "regression", "bartlett", "anderson_rubin" or "ten_berge".
        composite: True ranks the rows by their variance-weighted scores. "first", or a number for each
            factor, chooses other weights: see `Fit.composite`.
        less_is_better: The indicators that count against a row. Giving it asks for the ranking.
        labels: The rows' names in the ranking, in place of a frame's index or 1, 2, ...
        language: "en", or "zh" for Chinese.
        sort: Group the variables by their main factor in the tables of loadings.
        blank: Hide loadings of less than this size, such as 0.3.
        max_rows: A longer table is abbreviated when shown. None shows every row and column.
        n_replications: Of parallel analysis. None is 1000, or fewer for a large sample.
        options: Those of `fit`, such as `rotation` and `convention`. With bare data, also those of `Sample`:
            `missing`, `weights`, `names`, `smooth`, and `correlation` for its `method`.
    """
    from ._report.counting import RULES, advise
    from ._report.study import Ranking, Study
    from ._report.summaries import style_of

    if isinstance(method, str) and method in _CORRELATIONS and "correlation" not in options:
        method, options["correlation"] = None, method
    check_option_names(analyze, options, *_SAMPLE_OPTIONS)
    if isinstance(n_factors, str) and n_factors not in RULES:
        raise InputError(f"n_factors must be a number or one of {listing(RULES)}, not {n_factors!r}.")
    style = style_of("ml", language, sort, blank, max_rows)
    _core.check_score_method(score_method)
    analysed = _sample_of(
        sample, {name: options.pop(name) for name in _SAMPLE_OPTIONS if name in options}, n_threads
    )
    # A bad option is refused even if there turn out to be no factors to fit.
    fit_options(analysed._names, method="ml" if method is None else method, seed=seed, **options)
    replications = None if n_replications is None else whole_number(n_replications, "n_replications")

    ranking = None
    is_flag = isinstance(composite, bool | np.bool_)
    if not is_flag or composite or less_is_better is not None:
        if analysed.data is None:
            raise InputError("A ranking needs the rows in memory, and this sample does not hold them.")
        weights: Any = "variance" if is_flag else composite
        ranking = Ranking(weights, () if less_is_better is None else less_is_better, labels)
    with _core.ThreadLimit(n_threads):
        advice = advise(analysed, n_factors if isinstance(n_factors, str) else None, replications, seed)
        return Study(analysed, method, style).run(
            n_factors, advice, options | {"seed": seed}, score_method, ranking
        )


def _sample_of(data: Data, options: dict[str, Any], n_threads: int | None) -> Sample:
    if not isinstance(data, Sample):
        return Sample(data, method=options.pop("correlation", "pearson"), n_threads=n_threads, **options)
    if options:
        raise InputError(
            f"This is a Sample already, so it is too late for {listing(list(options))}. Give that to "
            "Sample(data, ...), or pass the bare data here."
        )
    return data

"""The steps of `efakit.analyze`, and the choices that it makes where one of them is undefined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._adequacy import Adequacy, adequacy
from .._counts import count_of
from .._errors import InputError, listing
from .._fit import fit
from .._fit_options import fit_options
from .._fit_result import Fit
from .._names import positions_of
from .._retention import ParallelAnalysis
from .._rotation import as_rotation
from .._rows import row_labels
from .._sample import Sample
from .._scoring import Composite, Weights
from .._types import Array
from . import sample_tables
from .counting import Advice
from .document import Page
from .model_tables import fit_tables
from .report import Report
from .summaries import fit_overview, fit_problems, sample_overview
from .table import Style, Table
from .variance import initial_variance, is_rotated, numbered
from .words import Words


class Ranking(NamedTuple):
    weights: Weights
    less_is_better: Iterable[str | int]
    labels: Iterable[object] | None


class Study:
    def __init__(self, sample: Sample, method: str | None, style: Style) -> None:
        self.sample = sample
        self.adequacy: Adequacy | None = None
        self.why_no_adequacy = ""
        try:
            self.adequacy = adequacy(sample)
        except InputError as error:
            self.why_no_adequacy = str(error)
        self.problems = list(_sample_problems(sample, self.adequacy, style.words))
        self.style, self.is_method_given = style, method is not None
        self._use(self._possible_method(style.words) if method is None else method)

    def run(
        self,
        wanted: object,
        advice: Advice,
        options: dict[str, Any],
        score_method: str,
        ranking: Ranking | None,
    ) -> Report:
        model, decision = self._fitted(wanted, advice, options)
        count = 0 if model is None else model.n_factors
        sample, style, say = self.sample, self.style, self.style.words
        standardize = options.get("standardize", True)
        eigenvalues = advice.eigenvalues if standardize else sample._call(_core.eigenvalues, False)
        parallel = advice.parallel if standardize else None
        overview, composite = [sample_overview(sample, say)], None
        if model is None:
            self.problems.append(say("no_factors"))
            solution = {"variance": initial_variance(eigenvalues, sample, standardize, style)}
        else:
            model.eigenvalues = eigenvalues
            overview += fit_overview(model, say)
            self.problems += fit_problems(model, say)
            solution = fit_tables(model, style, score_method)
            if not is_rotated(model):
                del solution["unrotated_loadings"]
            if ranking is not None:
                composite, solution["composite"] = _ranked(model, ranking, score_method, style)
        heywood = None if model is None else model.heywood
        candidates = {
            "descriptives": sample_tables.descriptives(sample, self.adequacy, heywood, style),
            "adequacy": sample_tables.adequacy_table(self.adequacy, self.why_no_adequacy, style),
            "retention": sample_tables.retention_table(advice, decision, style),
            "communalities": solution.pop("communalities", None),
            "variance": solution.pop("variance"),
            "scree": sample_tables.scree_table(eigenvalues, parallel, count, style),
            **solution,
        }
        tables = {key: table for key, table in candidates.items() if table is not None}
        plots = {say("scree"): partial(_draw_scree, eigenvalues, parallel, count, say)}
        page = Page(say, say("title"), overview, self.problems, list(tables.values()), plots)
        return Report(page, tables, sample, self.adequacy, advice.parallel, model, composite)

    def _use(self, method: str) -> None:
        self.method = method
        self.style = self.style._replace(words=Words(self.style.words.language, method == "pc"))

    def _fitted(self, wanted: object, advice: Advice, options: dict[str, Any]) -> tuple[Fit | None, str]:
        """The fit, if there are factors, and a sentence on where their number comes from."""
        earlier = list(self.problems)
        count, decision = self._count(wanted, advice, options)
        try:
            return fit(self.sample, count, method=self.method, **options) if count else None, decision
        except InputError as error:
            # Principal axis names columns when their units are too far apart for it.
            if self.is_method_given or self.method != "paf" or not error.columns:
                raise
            reason = f"{self.why_no_adequacy} {error}"
        # The last of the earlier problems says that principal axis stands in.
        self.problems = [*earlier[:-1], self.style.words("no_common_factors", reason=reason)]
        self._use("pc")
        return self._fitted(wanted, advice, options)

    def _possible_method(self, say: Words) -> str:
        if _core.max_factors(self.sample.n_variables) == 0:
            self.problems.append(say("too_few_variables"))
            return "pc"
        if self.adequacy is None and not self.sample._core.is_wide:
            self.problems.append(say("no_inverse", reason=self.why_no_adequacy))
            return "paf"
        return "ml"

    def _count(self, wanted: object, advice: Advice, options: dict[str, Any]) -> tuple[int, str]:
        """The number of factors, and a sentence on where it comes from."""
        say, sample = self.style.words, self.sample
        settings = fit_options(sample._names, method=self.method, **options)
        correlations = settings.standardize or _core.is_scale_free(self.method)
        most = _core.max_factors(sample._core, settings)
        if not isinstance(wanted, str):
            count = count_of(wanted, "n_factors", sample, standardize=correlations, seed=0, n_threads=None)
            if not isinstance(wanted, float | np.floating):
                return count, say("chosen_by_user", m=count)
            count = self._allowed(count, most)
            return count, say("chosen_by_share", m=count, share=wanted)
        if wanted in advice.reasons:
            reason = say.from_core(advice.reasons[wanted])
            self.problems.append(say("rule_replaced", rule=say(wanted), reason=reason))
            wanted = "kaiser"
        if wanted == "kaiser" and not correlations:
            count = self._allowed(_core.kaiser(sample._call(_core.eigenvalues, False)), most)
            return count, say("chosen_by_rule", m=count, rule=say("above_mean"))
        count = self._allowed(advice.answers[wanted], most)
        return count, say("chosen_by_rule", m=count, rule=say(wanted))

    def _allowed(self, suggested: int, most: int) -> int:
        if suggested <= most or most < 1:
            return suggested
        self.problems.append(self.style.words("too_many", suggested=suggested, m=most))
        return most


def _sample_problems(sample: Sample, found: Adequacy | None, say: Words) -> Iterator[str]:
    if counters := sample._core.counting_columns():
        yield say("counters", names=listing([sample.names[j] for j in counters]))
    if sample._core.is_wide:
        yield say("wide")
    if found is None:
        if sample._core.is_indefinite():
            yield say("indefinite")
        return
    if sample._core.smoothed:
        yield say("smoothed_kmo")
    # With two variables KMO is 0.5 whatever they are, give or take rounding.
    elif found.kmo < 0.4995:
        yield say("low_kmo", kmo=found.kmo)
    elif low := [sample.names[j] for j in np.argsort(found.msa) if found.msa[j] < 0.4995]:
        yield say("low_msa", names=listing(low))
    if found.bartlett_p is not None and found.bartlett_p > 0.05:
        yield say("spherical", p=found.bartlett_p)


def _ranked(model: Fit, ranking: Ranking, method: str, style: Style) -> tuple[Composite, Table]:
    reversed_names = [
        model.names[j] for j in positions_of(ranking.less_is_better, model.names, "less_is_better")
    ]
    if isinstance(ranking.weights, str) and ranking.weights == "first" and is_rotated(model):
        model = Fit(_core.rotate_fit(model._core, as_rotation(None)._core), model.sample)
    composite = model.composite(weights=ranking.weights, less_is_better=reversed_names, method=method)
    scores = np.asarray(model.scores(model.sample.data, method))
    given = row_labels(model.sample) if ranking.labels is None else ranking.labels
    labels = numbered(len(scores)) if given is None else list(map(str, given))
    if len(labels) != len(scores):
        raise InputError(f"There are {len(labels)} labels for {len(scores)} rows.")
    return composite, sample_tables.composite_table(model, composite, scores, labels, reversed_names, style)


def _draw_scree(
    eigenvalues: Array, parallel: ParallelAnalysis | None, count: int, say: Words, ax: Any
) -> None:
    from ..plot._scree import draw_scree

    draw_scree(ax, eigenvalues, parallel, count, say)

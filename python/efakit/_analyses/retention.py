"""How many factors to keep."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._findings import named
from .._input.checks import configured, finite_number, seed_value, whole_number
from .._input.options import SampleOptions, as_sample, listing_options
from .._types import Array, Data
from .progress import progress_bar
from .results import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULTS = _core.ParallelOptions()


def _factors(count: int) -> str:
    return "1 factor" if count == 1 else f"{count} factors"


def _of_correlations(kind: str) -> str:
    return "" if kind == "pearson" else f"\nThe correlations are {kind}."


class ParallelAnalysis(Record):
    """The result of `parallel_analysis`."""

    n_factors: int
    """How many eigenvalues, from the first on, exceed their thresholds. It can be 0."""
    observed: Array
    """The sample's eigenvalues, in descending order."""
    threshold: Array
    """The quantile of each eigenvalue when the variables are independent."""
    null_mean: Array
    """The mean of each, which was Horn's own threshold."""
    permuted: bool
    """Whether the null samples were permutations of the columns, not Wishart draws."""
    correlation: str = "pearson"
    """The kind of correlation whose eigenvalues these are."""
    kind: str
    n_replications: int
    quantile: float

    def __repr__(self) -> str:
        last = min(self.n_factors, len(self.observed) - 1)
        verdict = "" if self.n_factors else " The data show no more structure than noise would."
        source = "permutations" if self.permuted else "random samples"
        return (
            f"Parallel analysis of {self.kind} suggests {_factors(self.n_factors)}.{verdict}\n"
            f"Eigenvalue {last + 1} is {self.observed[last]:.3f}, against {self.threshold[last]:.3f} at the "
            f"{self.quantile:g} quantile of {self.n_replications} {source}."
        ) + _of_correlations(self.correlation)


class MinimumAveragePartial(Record):
    """The result of `minimum_average_partial`."""

    n_factors: int
    """Where `values` is least. It can be 0."""
    values: Array
    """Element k is the mean squared partial correlation after removing k components, from k = 0."""

    def __repr__(self) -> str:
        return (
            f"Velicer's MAP suggests {_factors(self.n_factors)}, where the mean squared partial correlation "
            f"is {self.values[self.n_factors]:.4f}."
        )


class Retention:
    """The result of `retention`: each rule's number of factors, or None where the sample has no answer.

    Attributes:
        parallel, map, kaiser, empirical_kaiser, bic: The answers.
        reasons: Why a rule has no answer, by its name.
        eigenvalues: Those of the correlation matrix, in descending order.
        parallel_analysis, minimum_average_partial: Those rules' whole results.
        bic_values: Element m is the BIC of the model of m factors, from m = 0.
    """

    def __init__(self, core: _core.Retention, names: tuple[str, ...]) -> None:
        parallel, partial, bic = core.parallel, core.map, core.bic
        self.parallel, self.map, self.kaiser, self.empirical_kaiser, self.bic = map(core.answer, RULES)
        self.reasons = {rule: named(why, names).english for rule in RULES if (why := core.reason(rule))}
        self.eigenvalues: Array = core.eigenvalues
        self.parallel_analysis = ParallelAnalysis(parallel) if parallel else None
        self.minimum_average_partial = MinimumAveragePartial(partial) if partial else None
        self.bic_values: Array | None = bic.values if bic else None

    @property
    def answers(self) -> dict[str, int | None]:
        """Each rule's answer, by its name."""
        return {rule: getattr(self, rule) for rule in RULES}

    def __repr__(self) -> str:
        rows = [("Rule", "Factors")]
        for rule, answer in self.answers.items():
            rows.append((RULES[rule], "-" if answer is None else str(answer)))
        lines = [f"{title:<24}{answer:>7}" for title, answer in rows]
        lines += [self.reasons[rule] for rule in RULES if rule in self.reasons]
        if self.parallel == 0:
            lines.append("By parallel analysis, the data show no more structure than noise would.")
        return "\n".join(lines) + _of_correlations(getattr(self.parallel_analysis, "correlation", "pearson"))


RULES = {
    "parallel": "Parallel analysis",
    "map": "Minimum average partial",
    "kaiser": "Eigenvalues above 1",
    "empirical_kaiser": "Empirical Kaiser",
    "bic": "Lowest BIC",
}


def _options(kind: str, n_replications: int, quantile: float, seed: int) -> _core.ParallelOptions:
    share = finite_number(quantile, "quantile", "a number between 0 and 1, such as 0.95")
    count = whole_number(n_replications, "n_replications")
    return configured(
        _core.ParallelOptions(), kind=str(kind), n_replications=count, quantile=share, seed=seed_value(seed)
    )


@listing_options
def parallel_analysis(
    sample: Data,
    *,
    kind: str = _DEFAULTS.kind,
    n_replications: int = _DEFAULTS.n_replications,
    quantile: float = _DEFAULTS.quantile,
    seed: int = 0,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> ParallelAnalysis:
    """Horn's parallel analysis: keep the eigenvalues that exceed those of independent variables.

    The null samples have the sample's size, kind of correlation, blanks and policy for them.

    Args:
        sample: A Sample with `n_obs`, or data, which take the sample's `options`.
        kind: "components" takes the eigenvalues of the correlation matrix. "factors" first puts squared
            multiple correlations on its diagonal, and tends to keep more.
        n_replications: The number of null samples.
        quantile: The share of null samples that an eigenvalue has to beat.
        seed: The same seed gives the same result, for any `n_threads`.
        progress: Show a bar.
        n_threads: None uses the cores that the process may use.
    """
    settings = _options(kind, n_replications, quantile, seed)
    chosen = as_sample(parallel_analysis, sample, options, n_threads, counts_factors=True)
    with progress_bar(progress, "replicate", n_replications) as bar:
        return ParallelAnalysis(chosen._call(_core.parallel_analysis, settings, n_threads, bar))


@listing_options
def minimum_average_partial(
    sample: Data, *, n_threads: int | None = None, **options: Unpack[SampleOptions]
) -> MinimumAveragePartial:
    """Velicer's MAP: the number of components whose removal leaves the weakest partial correlations."""
    chosen = as_sample(minimum_average_partial, sample, options, n_threads, counts_factors=True)
    return MinimumAveragePartial(chosen._call(_core.minimum_average_partial, n_threads))


@listing_options
def retention(
    sample: Data,
    *,
    max_factors: int | None = None,
    kind: str = _DEFAULTS.kind,
    n_replications: int = _DEFAULTS.n_replications,
    quantile: float = _DEFAULTS.quantile,
    seed: int = 0,
    progress: bool = False,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> Retention:
    """The number of factors by parallel analysis, MAP, Kaiser's rule, its empirical form, and BIC.

    BIC compares the models of 0 to `max_factors` factors; by default it stops once three more factors have
    not lowered it. The other options are those of `parallel_analysis`.
    """
    settings = _options(kind, n_replications, quantile, seed)
    most = None if max_factors is None else whole_number(max_factors, "max_factors")
    chosen = as_sample(retention, sample, options, n_threads, counts_factors=True)
    with progress_bar(progress, "replicate", n_replications) as bar:
        return Retention(chosen._call(_core.retention, settings, most, n_threads, bar), chosen.names)

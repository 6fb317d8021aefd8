"""How many factors to keep."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._findings import named
from .._input.checks import configured, finite_number, seed_value, whole_number
from .._input.names import Names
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


class Nest(Record):
    """The result of `nest`."""

    n_factors: int
    """The fewest factors whose model accounts for the next eigenvalue. It can be 0."""
    observed: Array
    """The sample's eigenvalues, in descending order."""
    threshold: Array
    """Element k is the quantile of eigenvalue k + 1 under the model of k factors, up to the first that is
    not exceeded. NaN where the eigenvalue is clearly above an earlier threshold, and so needed no test."""
    n_replications: list[int]
    """How many samples are behind each threshold."""
    resampled: bool
    """Whether their errors came from resampling the rows, not from the normal distribution."""

    def __repr__(self) -> str:
        last = len(self.threshold) - 1
        if last < self.n_factors:
            return f"NEST suggests {_factors(self.n_factors)}: no model that can be fitted is enough."
        return (
            f"NEST suggests {_factors(self.n_factors)}.\nEigenvalue {last + 1} is {self.observed[last]:.3f}, "
            f"against a threshold of {self.threshold[last]:.3f} under the model of {_factors(last)}."
        )


class Hull(Record):
    """The result of `hull`."""

    n_factors: int
    """Where `ratios` is largest. It is 0 if parallel analysis finds no factors."""
    goodness: Array
    """Element m is the share of the misfit of no factors that m factors take away, from m = 0."""
    ratios: Array
    """The hull's slope before each model over that after it. NaN at its ends, and for models under it."""
    is_cfi: bool
    """Whether `goodness` is the CFI, not capped at 1. Otherwise misfit is the sum of squared residuals."""

    def __repr__(self) -> str:
        return (
            f"The hull method suggests {_factors(self.n_factors)}, among the models of 0 to "
            f"{len(self.goodness) - 1}."
        )


class CrossValidation(Record):
    """The result of `cross_validate`."""

    n_factors: int
    """The fewest factors that predict within a standard error of the best count. It can be 0."""
    counts: list[int]
    """The numbers of factors that were tried, ascending from 0."""
    log_likelihoods: Array
    """For each, the mean log-density of the rows while they were held out."""
    standard_errors: Array
    """Of each one's difference from the highest, between the folds."""
    n_folds: int
    left_out: Names
    """The variables that were constant without one of the folds, and so took no part."""

    def __repr__(self) -> str:
        own, none = self.log_likelihoods[[self.counts.index(self.n_factors), 0]]
        return (
            f"Cross-validation in {self.n_folds} folds suggests {_factors(self.n_factors)}.\n"
            f"A held-out row has a log-likelihood of {own:.3f}, against {none:.3f} with no factors."
        )


class Retention:
    """The result of `retention`: each rule's number of factors, or None where the sample has no answer.

    Attributes:
        parallel, map, kaiser, empirical_kaiser, bic, nest, hull, cv: The answers.
        reasons: Why a rule has no answer, by its name.
        eigenvalues: Those of the correlation matrix, in descending order.
        parallel_analysis, minimum_average_partial, nest_result, hull_result, cross_validation: Those rules'
            whole results.
        bic_values: Element m is the BIC of the model of m factors, from m = 0.
    """

    # A result of release 0.1.0 was pickled without these.
    nest: int | None = None
    hull: int | None = None
    cv: int | None = None

    def __init__(self, core: _core.Retention, names: tuple[str, ...]) -> None:
        parallel, partial, bic = core.parallel, core.map, core.bic
        (
            self.parallel,
            self.map,
            self.kaiser,
            self.empirical_kaiser,
            self.bic,
            self.nest,
            self.hull,
            self.cv,
        ) = map(core.answer, RULES)
        self.reasons = {rule: named(why, names).english for rule in RULES if (why := core.reason(rule))}
        self.eigenvalues: Array = core.eigenvalues
        self.parallel_analysis = ParallelAnalysis(parallel) if parallel else None
        self.minimum_average_partial = MinimumAveragePartial(partial) if partial else None
        self.nest_result = Nest(core.nest) if core.nest else None
        self.hull_result = Hull(core.hull) if core.hull else None
        self.cross_validation = _validated(core.cv, names) if core.cv else None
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
    "nest": "Next eigenvalue (NEST)",
    "hull": "Hull",
    "cv": "Cross-validation",
}


def _validated(core: _core.CrossValidation, names: Names) -> CrossValidation:
    return CrossValidation(core, left_out=tuple(names[j] for j in core.left_out))


def _most(max_factors: int | None) -> int | None:
    return None if max_factors is None else whole_number(max_factors, "max_factors")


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
def nest(
    sample: Data,
    *,
    max_factors: int | None = None,
    n_replications: int = _DEFAULTS.n_replications,
    quantile: float = _DEFAULTS.quantile,
    seed: int = 0,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> Nest:
    """Achim's Next Eigenvalue Sufficiency Test: add factors until their model explains the next eigenvalue.

    The options are those of `parallel_analysis`, but an eigenvalue's replications stop short of
    `n_replications` once it is clearly on one side of its threshold. The answer is `max_factors` if so many
    pass. Without it, a test that passes 20 factors and has taken a second or two ends with an InputError.
    """
    settings = _options(_DEFAULTS.kind, n_replications, quantile, seed)
    chosen = as_sample(nest, sample, options, n_threads, counts_factors=True)
    return Nest(chosen._call(_core.nest, settings, _most(max_factors), n_threads))


@listing_options
def hull(
    sample: Data,
    *,
    max_factors: int | None = None,
    seed: int = 0,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> Hull:
    """The hull method: the number of factors at the sharpest elbow of fit against parameters.

    It compares 0 to `max_factors` factors: by default one more than parallel analysis, with `seed`, keeps.
    """
    chosen = as_sample(hull, sample, options, n_threads, counts_factors=True)
    return Hull(chosen._call(_core.hull, _most(max_factors), seed_value(seed), n_threads))


@listing_options
def cross_validate(
    sample: Data,
    *,
    n_folds: int = _core.default_folds,
    max_factors: int | None = None,
    seed: int = 0,
    n_threads: int | None = None,
    **options: Unpack[SampleOptions],
) -> CrossValidation:
    """The fewest factors, from 0, whose model predicts held-out rows as well as any.

    Args:
        sample: A Sample that holds its rows, or data, which take the sample's `options`.
        n_folds: Each is held out in turn. Clusters stay whole.
        max_factors: The most to try. The search stops anyway once two counts have not beaten the best.
        seed: Deals the folds. The same seed gives the same result, for any `n_threads`.
    """
    folds = whole_number(n_folds, "n_folds")
    chosen = as_sample(cross_validate, sample, options, n_threads, counts_factors=True)
    core = chosen._call(_core.cross_validate, folds, _most(max_factors), seed_value(seed), n_threads)
    return _validated(core, chosen.names)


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
    """The number of factors by every rule, side by side.

    BIC, the hull method and cross-validation compare the models of 0 to `max_factors` factors; by default
    each stops by its own rule. The other options are those of `parallel_analysis`.
    """
    settings = _options(kind, n_replications, quantile, seed)
    most = _most(max_factors)
    chosen = as_sample(retention, sample, options, n_threads, counts_factors=True)
    with progress_bar(progress, "replicate", n_replications) as bar:
        return Retention(chosen._call(_core.retention, settings, most, n_threads, bar), chosen.names)

"""A fitted factor model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._findings import all_named
from .._input.checks import finite_number, flag
from .._input.names import Names, positions_of
from .._input.rotation import Rotation, as_rotation
from .._input.rows import like_rows, with_rows
from .._input.sample import Sample
from .._input.stored import as_plain, from_utf8
from .._types import Array, Data, Flags, Integers
from .alignment import as_reference, matched_names, numbered_factors, renamed
from .model_syntax import ModelSyntax, syntax_of
from .results import Model, reports
from .rotated import RotatedFactors
from .scoring import groups_of, scores_of

if TYPE_CHECKING:
    from .. import Bootstrap, Table


class Statistics(NamedTuple):
    """The test and the fit indices. One that is undefined for the fit is None, and `note` says why.

    `inference` says whether `chi2` and the indices are "robust" or of "normal" theory. `scaling` is the
    robust test's divisor. `classical_chi2` and `classical_p_value` are the test that factanal and SPSS print.
    """

    chi2: float | None
    df: int | None
    p_value: float | None
    rmsea: float | None
    rmsea_interval: tuple[float, float] | None
    tli: float | None
    cfi: float | None
    srmr: float | None
    aic: float | None
    bic: float | None
    note: str
    scaling: float | None = None
    classical_chi2: float | None = None
    classical_p_value: float | None = None
    inference: str = "normal"


class Fit(Model[_core.Fit], RotatedFactors):
    """The result of `efakit.fit`. Its arrays are read-only, and the costly ones are computed when first read.

    With A the unrotated loadings, T the rotation matrix, L the loadings and Phi the factor correlations:
    A T = L, L Phi L' = A A' and structure = L Phi.
    """

    # The core without its rows, which costs more than writing it down, after what it was made with.
    _detached: tuple[tuple[bool, bool], _core.Fit] | None = None
    # None while the factors are F1, F2, ...
    _factor_names: Names | None = None

    @property
    def factor_names(self) -> Names:
        """The names of the factors, and of the columns of their scores: F1, F2, ... unless renamed."""
        return self._factor_names or numbered_factors(self.n_factors)

    @property
    def n_factors(self) -> int:
        """The number of factors, m, as it was given or as the rule chose it."""
        return self._core.n_factors

    @property
    def n_obs(self) -> float | None:
        """The number of rows used."""
        return self.sample.n_obs

    @property
    def method(self) -> str:
        """The extraction that was used, such as "ml". It is never "auto"."""
        return self._core.options.method

    @property
    def rotation(self) -> Rotation:
        """The rotation. Its name is "none" if there was none."""
        options = self._core.options
        return Rotation._wrap(options.rotation.under(options.convention, self.n_factors))

    @property
    def standardize(self) -> bool:
        """False if the solution is in the variables' own units."""
        return self._core.options.standardize

    @property
    def unrotated_loadings(self) -> Array:
        """The loadings A as they were extracted, p x m."""
        return self._core.extraction.loadings

    @cached_property
    def communalities(self) -> Array:
        """The variance of each variable that the factors explain, diag(L Phi L')."""
        return _core.communalities(self._core)

    @property
    def uniquenesses(self) -> Array:
        """The variances that the factors leave."""
        return self._core.extraction.uniquenesses

    @cached_property
    def eigenvalues(self) -> Array:
        """All p eigenvalues of the correlation matrix, or with standardize=False the covariance matrix."""
        return self.sample._call(lambda _: _core.fit_eigenvalues(self._core))

    @property
    def objective(self) -> float:
        """The minimised value; NaN for methods that minimise nothing.

        For ML it is ln|Sigma| - ln|R| + tr(R Sigma^-1) - p, without ln|R| if the sample is wide.
        """
        return self._core.extraction.objective

    @property
    def converged(self) -> bool:
        """Whether both the extraction and the rotation converged."""
        return self._core.converged

    @property
    def n_iterations(self) -> int:
        """The extraction's steps, from the start that won."""
        return self._core.extraction.n_iterations

    @property
    def gradient_norm(self) -> float:
        """What the extraction compared with `tol` when it stopped."""
        return self._core.extraction.gradient_norm

    @cached_property
    def heywood(self) -> Flags:
        """For each variable, whether its uniqueness is on its lower bound."""
        flags = np.zeros(self.sample.n_variables, dtype=bool)
        flags[self._core.extraction.heywood] = True
        flags.flags.writeable = False
        return flags

    @property
    def n_extraction_optima(self) -> int:
        """How many distinct optima the extraction's starts reached."""
        return self._core.extraction.n_optima

    @property
    def n_rotation_optima(self) -> int:
        """How many distinct optima the rotation's starts reached."""
        return self._core.rotated.n_optima

    @property
    def n_optima(self) -> int:
        """The larger of the two counts of optima. Above 1, other programs may report a worse one."""
        return max(self.n_extraction_optima, self.n_rotation_optima)

    @cached_property
    def reproduced(self) -> Array:
        """The matrix that the model implies, L Phi L' + Psi, p x p."""
        return _core.reproduced(self._core)

    @cached_property
    def residuals(self) -> Array:
        """The analysed matrix less `reproduced`."""
        return _core.residuals(self._core)

    @cached_property
    def precision(self) -> Array:
        """The inverse of `reproduced`, p x p."""
        return _core.precision(self._core)

    def log_likelihood(self, data: Data = None) -> Data:
        """The normal log-density of each row of `data`, by default the sample's own, in the variables' units.

        Columns are matched as in `scores`. An incomplete row gets the density of the values that it has.
        """
        rows = self.sample if data is None else data
        found = with_rows(rows, lambda values: _core.log_likelihoods(self._core, values, None), self.sample)
        return like_rows(rows, found, "log_likelihood")

    @cached_property
    def statistics(self) -> Statistics:
        """The chi-square test and the fit indices."""
        found = Statistics(*(getattr(self._statistics, name) for name in Statistics._fields))
        return found._replace(note=" ".join(map(str, all_named(self._statistics.notes, self.names))))

    @cached_property
    def groups(self) -> Integers:
        """For each variable, the column (from 0) of its largest absolute loading."""
        return groups_of(self.loadings)

    @cached_property
    def determinacy(self) -> Array:
        """Each factor's correlation with its regression score."""
        return _core.determinacy(self._core)

    def score_weights(self, method: str = "regression") -> Array:
        """p x m weights for the standardised variables (the centred ones, with standardize=False).

        `method` is "regression", "bartlett", "anderson_rubin" or "ten_berge". A Spearman sample's weights
        are for the ranks, and an ordinal item's for the mean of its latent variable in each category.
        """
        return self._scorer(method).weights()

    def scores(self, data: Data = None, method: str = "regression") -> Data:
        """Factor scores of each row of `data`, by default the sample's own, in the same kind of container.

        A frame's columns are matched by name. An incomplete row is scored from the values that it has.
        Ranks are taken in the analysed sample, and ordinal items are scored by their thresholds.
        """
        _core.check_score_method(method)
        return scores_of(partial(self._score_rows, method=method), data, self.sample, self.factor_names)

    def standard_errors(self) -> Array:
        """Standard errors of the loadings, p x m: robust ones, unless `statistics.inference` is "normal".

        Where they do not hold, an InputError says why; `bootstrap` has standard errors for every fit.
        """
        return self._errors.loadings

    def factor_correlation_standard_errors(self) -> Array:
        """The same for the factor correlations, m x m. All 0 after an orthogonal rotation."""
        return self._errors.factor_correlations

    def factor_correlation_interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """Lower and upper limits of the factor correlations, m x m. They allow for the rotation's bias."""
        chosen = finite_number(level, "level")
        return self.sample._call(lambda _: _core.factor_correlation_interval(self._core, chosen))

    def uniqueness_standard_errors(self) -> Array:
        """Standard errors of the uniquenesses, as `standard_errors` gives those of the loadings."""
        return self._errors.uniquenesses

    def model_syntax(self, min_loading: float | None = None) -> ModelSyntax:
        """The confirmatory model that the main loadings suggest, as a str for lavaan and semopy.

        Each factor has the items that `reliability(fit, min_loading=...)` gives it. Names that the syntax
        cannot spell are replaced, with a warning, and listed in the result's `renamed`.
        """
        return syntax_of(self._core, self.names, self.factor_names, min_loading)

    def journal_table(
        self,
        *,
        uncertainty: str | None = "auto",
        level: float = 0.95,
        bootstrap: Bootstrap | None = None,
        decimals: int = 2,
        language: str = "en",
        sort: bool = True,
        blank: float = 0.0,
    ) -> Table:
        """One table for a paper: loadings, communalities, factor correlations, variance and reliabilities.

        `uncertainty` is "errors", "intervals" at `level`, or None; "auto" gives errors where they hold
        and take at most a few seconds. They
        come from `bootstrap`, the result of `efakit.bootstrap(fit)`, if that is given. The other options are
        those of `analyze`.
        """
        options = language, sort, blank, decimals
        table: Table = reports("journal").journal_table(self, uncertainty, bootstrap, level, *options)
        return table

    def rotate(self, rotation: Rotation | str | None) -> Fit:
        """The same extraction under another rotation."""
        chosen = as_rotation(rotation)._core_for(self.sample._names)
        return self._with_factors(_core.rotate_fit(self._core, chosen))._warned()

    def align(self, reference: Data) -> Fit:
        """The same solution, with its factors reordered and flipped to match a Fit or p x r loadings.

        Variables are matched by name where the two share any, and otherwise by position; NaN leaves a
        loading out. Matched factors take the reference's order, and its names unless they were renamed. Any
        others follow. A bifactor's general factor stays first.
        """
        theirs, names = as_reference(reference, self.sample._names, self.sample.n_variables)
        arrangement = _core.alignment(self._core, theirs)
        if self._factor_names:
            return self._rearranged(
                arrangement, tuple(self.factor_names[each.factor] for each in arrangement)
            )
        matches = [each.match for each in arrangement]
        return self._rearranged(arrangement, matched_names(matches, names, theirs.loadings.shape[1]))

    def flip(self, factor: str | int | Iterable[str | int]) -> Fit:
        """The same solution with a factor turned round, or several, given by name or by position from 0."""
        flipped = positions_of(
            [factor] if isinstance(factor, str | int) else factor, self.factor_names, "factor"
        )
        arrangement = [_core.Placement(k, k in flipped) for k in range(self.n_factors)]
        return self._rearranged(arrangement, self.factor_names)

    def rename(self, names: Iterable[str] | Mapping[str | int, str]) -> Fit:
        """The same fit with other names for its factors: one for each, or a mapping from old names to new."""
        twin = self.__copy__()
        twin._factor_names = renamed(self.factor_names, names)
        return twin

    def to_dict(self, *, corr: bool = False) -> dict[str, Any]:
        """The fit as plain values that JSON can hold, with a format version and none of the rows.

        Of over 600 variables it keeps what scores and statistics need, and not the correlation matrix, unless
        `corr` asks for that too. As JSON, it is what `efakit::load` and `efakit_load` read in C++ and C.
        """
        return _core.fit_to_dict(*self._to_store(flag(corr, "corr")))

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Fit:
        """The fit that `to_dict` stored, or C++ or C saved as JSON. Raises InputError if it is damaged."""
        sample, labels, core = _core.load_fit(stored, as_plain)
        fit = cls(core, Sample._labelled(sample, labels))
        fit._factor_names = from_utf8(labels.factors) or None
        return fit

    def __reduce__(self) -> tuple[Any, ...]:
        # It reads MessagePack too.
        return Fit.from_dict, (_core.save_fit(*self._to_store()),)

    def _to_store(self, corr: bool = False) -> tuple[_core.Fit, _core.Labels]:
        known = vars(self)
        key = corr, "_errors" in known
        if self._detached is None or self._detached[0] != key:
            results = (known.get(name) for name in ("_statistics", "_errors", "eigenvalues"))
            self._detached = key, _core.detach(self._core, corr, *results)
        return self._detached[1], self.sample._labels(self._factor_names)

    def __repr__(self) -> str:
        size = f"{self.n_factors} factors of {self.sample.n_variables} variables"
        return f"<Fit: {size}, {self.method}, rotation {self.rotation.name}, converged={self.converged}>"

    def _with_factors(self, core: _core.Fit) -> Fit:
        """For a `core` of the same extraction."""
        other = Fit(core, self.sample)
        kept = vars(self).keys() & {"eigenvalues", "_statistics"}
        vars(other).update({name: vars(self)[name] for name in kept})
        return other

    def _rearranged(self, arrangement: list[_core.Placement], names: Names) -> Fit:
        other = self._with_factors(_core.rearrange(self._core, arrangement))
        other._factor_names = None if names == numbered_factors(len(names)) else names
        return other

    @property
    def _rotated(self) -> _core.Rotated:
        return self._core.rotated

    @property
    def _variance(self) -> Array:
        return self.variance

    @cached_property
    def _statistics(self) -> _core.Statistics:
        return _core.statistics(self._core)

    @cached_property
    def _errors(self) -> _core.StandardErrors:
        return self.sample._call(lambda _: _core.standard_errors(self._core))

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

"""A scikit-learn transformer."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import as_table
from ._counts import count_of
from ._errors import DataWarning, InputError, warn
from ._fit import fit
from ._fit_result import Fit
from ._optional import require
from ._quick_retention import quick_parallel_analysis
from ._rotation import Rotation
from ._sample import Sample
from ._types import Array, Data

__all__ = ["FactorAnalysis"]


_validation = require("sklearn.utils.validation", "sklearn")
_base = require("sklearn.base", "sklearn")

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_FIT_OPTIONS = ("rotation", "standardize", "n_starts", "tol", "max_iter", "n_threads")


class FactorAnalysis(_base.ClassNamePrefixFeaturesOutMixin, _base.TransformerMixin, _base.BaseEstimator):  # type: ignore[misc, name-defined]
    """Factor analysis as a transformer from rows to factor scores. It rotates only if asked.

    Args:
        n_components: A number, a share of variance, "kaiser", "parallel" or "map". None takes the answer
            of parallel analysis, but at least 1 and no more than the degrees of freedom allow.
        method: "auto" is maximum likelihood. Where that is undefined, it warns and takes principal axis
            (a singular matrix) or principal components (negative degrees of freedom, or a singular matrix in
            units too far apart). A method of `efakit.fit` is never replaced.
        standardize: False gives `components_` and `noise_variance_` in the features' own units.
        score_method: "regression", "bartlett", "anderson_rubin" or "ten_berge".
        correlation, missing: `method` and `missing` of `efakit.Sample`.
        random_state: The `seed` of `efakit.fit`. None is 0: a fit always repeats.
        rotation, n_starts, tol, max_iter, n_threads: As in `efakit.fit`.

    Attributes:
        components_: The loadings, transposed: n_components x n_features.
        noise_variance_: The uniquenesses.
        mean_, factor_correlations_, n_components_, n_iter_, n_features_in_, feature_names_in_: As named.
        method_: The extraction that was used.
        fit_: The whole `efakit.Fit`, with its statistics and `summary()`.
    """

    def __init__(
        self,
        n_components: int | float | str | None = None,
        *,
        method: str = "auto",
        rotation: Rotation | str | None = None,
        standardize: bool = False,
        score_method: str = "regression",
        correlation: str = "pearson",
        missing: str = "raise",
        n_starts: int | Literal["auto"] = "auto",
        tol: float = _core.default_tol,
        max_iter: int = _core.default_max_iter,
        random_state: int | np.random.RandomState | None = 0,
        n_threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.rotation = rotation
        self.standardize = standardize
        self.score_method = score_method
        self.correlation = correlation
        self.missing = missing
        self.n_starts = n_starts
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_threads = n_threads

    def fit(self, X: Data, y: Data = None) -> FactorAnalysis:
        """Fit the model to the rows of X. `y` is ignored."""
        _core.check_score_method(self.score_method)
        sample = self._sample(self._rows(X, reset=True))
        self.fit_ = model = self._fitted(sample)
        self.components_ = np.array(model.loadings.T)
        self.noise_variance_ = np.array(model.uniquenesses)
        self.factor_correlations_ = np.array(model.factor_correlations)
        self.mean_ = np.array(sample.mean)
        self.n_components_ = self._n_features_out = model.n_factors
        self.n_iter_ = max(model.n_iterations, 1)
        self.method_ = model.method
        return self

    def transform(self, X: Data) -> Data:
        """The factor scores of each row."""
        rows = self._rows(X)
        with _core.ThreadLimit(self.n_threads):
            return np.array(self.fit_.scores(rows, self.score_method), dtype=rows.dtype)

    def score_samples(self, X: Data) -> Array:
        """The normal log-likelihood of each row, in the features' own units."""
        rows = self._rows(X)
        return np.array(
            self.fit_.sample._call(lambda _: _core.log_likelihoods(self.fit_._core, rows, self.n_threads))
        )

    def score(self, X: Data, y: Data = None) -> float:
        """The mean log-likelihood of the rows: what GridSearchCV maximises."""
        return float(self.score_samples(X).mean())

    def get_covariance(self) -> Array:
        """The model's covariance matrix, in the units of `components_`."""
        _validation.check_is_fitted(self, "fit_")
        return np.array(self.fit_.reproduced)

    def get_precision(self) -> Array:
        """The inverse of `get_covariance()`."""
        _validation.check_is_fitted(self, "fit_")
        return np.array(_core.precision(self.fit_._core))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "raise"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _rows(self, X: Data, reset: bool = False) -> Array:
        """scikit-learn's checks take longer than a small fit, so they run only where they could object."""
        if not reset and not hasattr(self, "fit_"):
            _validation.check_is_fitted(self, "fit_")
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype in _FLOATS
        if is_plain and not hasattr(self, "feature_names_in_"):
            if reset and min(X.shape) >= 3:
                self.n_features_in_ = X.shape[1]
                return as_table(X)
            if not reset and len(X) and X.shape[1] == self.n_features_in_ and np.isfinite(X).all():
                return as_table(X)
        checks = {"ensure_min_samples": 3, "ensure_min_features": 2} if reset else {}
        finite = "allow-nan" if self.missing != "raise" else not reset
        return as_table(
            _validation.validate_data(self, X, reset=reset, dtype=_FLOATS, ensure_all_finite=finite, **checks)
        )

    def _sample(self, rows: Array) -> Sample:
        names = getattr(self, "feature_names_in_", None)
        try:
            return Sample(
                rows, method=self.correlation, missing=self.missing, names=names, n_threads=self.n_threads
            )
        except InputError as error:
            if self.missing != "raise" or not np.isnan(rows).any():
                raise
            reason = str(error).replace("Sample(data, ", "FactorAnalysis(")
            raise InputError(f"X contains NaN. {reason}", error.columns) from None

    def _fitted(self, sample: Sample) -> Fit:
        state = self.random_state
        seed = int(state.randint(2**31 - 1)) if isinstance(state, np.random.RandomState) else state or 0
        count = self._count(sample, seed)

        def by(method: str) -> Fit:
            options: dict[str, Any] = {name: getattr(self, name) for name in _FIT_OPTIONS}
            return fit(sample, count, method=method, seed=seed, **options)

        if self.method != "auto":
            return by(self.method)
        try:
            return by("ml")
        except InputError as error:
            reason = str(error)
        # A fault that is not the method's own is raised again here.
        try:
            model = by("pc" if count > _core.max_factors(sample.n_variables) else "paf")
        except InputError as error:
            # Principal axis names columns when their units are too far apart for it.
            if not error.columns:
                raise
            model, reason = by("pc"), f"{reason} {error}"
        warn(f"Used method={model.method!r} in place of maximum likelihood. {reason}", DataWarning)
        return model

    def _count(self, sample: Sample, seed: int) -> int:
        if self.n_components is not None:
            correlations = self.standardize or _core.is_scale_free(
                "ml" if self.method == "auto" else self.method
            )
            return count_of(
                self.n_components,
                "n_components",
                sample,
                standardize=correlations,
                seed=seed,
                n_threads=self.n_threads,
            )
        found = quick_parallel_analysis(sample, seed, self.n_threads)
        return max(1, min(found.n_factors, _core.max_factors(sample.n_variables)))

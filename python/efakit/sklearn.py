"""A scikit-learn transformer."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._analyses.fit_result import Fit
from ._findings import InputError
from ._input.frames import as_frame
from ._input.matching import Matching
from ._input.options import Count, admits_constants, factor_count, fit_options
from ._input.rotation import Rotation
from ._input.sample import Sample
from ._input.sparse import Sparse
from ._optional import require
from ._types import Array, Data

__all__ = ["FactorAnalysis"]


_validation = require("sklearn.utils.validation", "sklearn")
_base = require("sklearn.base", "sklearn")

_DEFAULTS, _SAMPLE_DEFAULTS = _core.FitOptions(), _core.SampleOptions()


class FactorAnalysis(_base.ClassNamePrefixFeaturesOutMixin, _base.TransformerMixin, _base.BaseEstimator):  # type: ignore[misc, name-defined]
    """Factor analysis as a transformer from rows to factor scores. It rotates only if asked.

    Args:
        n_components: A number, a share of variance or a rule, as in `efakit.fit`. None is "cv", the number
            that predicts held-out rows best, or "auto" for components and sparse data.
        method: As in `efakit.fit`. A transformer must give an answer, so with a warning it fits one factor
            where a rule finds none, and under "auto" components where the factors are too many to identify.
        standardize: False gives `components_` and `noise_variance_` in the features' own units.
        score_method: "regression", "bartlett", "anderson_rubin" or "ten_berge".
        correlation, missing, missing_codes, smooth: Those of `efakit.Sample`, whose `method` is the first.
        random_state: The `seed` of `efakit.fit`. None is 0: a fit always repeats.
        rotation, n_starts, min_uniqueness, tol, max_iter, n_threads: As in `efakit.fit`.

    Attributes:
        components_: The loadings, transposed: n_components x n_features.
        noise_variance_: The uniquenesses.
        mean_, factor_correlations_, n_components_, n_iter_, n_features_in_, feature_names_in_: As named.
        method_: The extraction that was used.
        fit_: The whole `efakit.Fit`, with its statistics and `summary()`.
    """

    # An estimator of release 0.1.0 was pickled without these, and had factanal's bound.
    smooth = False
    min_uniqueness: float | None = 0.005
    missing_codes: Data = None

    def __init__(
        self,
        n_components: Count | None = None,
        *,
        method: str = _DEFAULTS.method,
        rotation: Rotation | str | None = None,
        standardize: bool = False,
        score_method: str = "regression",
        correlation: str = _SAMPLE_DEFAULTS.method,
        missing: str = _SAMPLE_DEFAULTS.missing,
        missing_codes: Data = None,
        smooth: bool = False,
        n_starts: int | Literal["auto"] = "auto",
        min_uniqueness: float | None = _DEFAULTS.min_uniqueness,
        tol: float = _DEFAULTS.tol,
        max_iter: int = _DEFAULTS.max_iter,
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
        self.missing_codes = missing_codes
        self.smooth = smooth
        self.n_starts = n_starts
        self.min_uniqueness = min_uniqueness
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_threads = n_threads

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> FactorAnalysis:
        """Fit the model to the rows of X. `y` is ignored.

        Whole numbers in `sample_weight` count as repeated rows. Others are relative weights.
        """
        _core.check_score_method(self.score_method)
        sample, state = self._sample(X, sample_weight), self.random_state
        seed = int(state.randint(2**31 - 1)) if isinstance(state, np.random.RandomState) else state or 0
        options = fit_options(sample._names, vars(self) | {"seed": seed})
        options.always_fit = True
        rule = "auto" if self.method == "pc" or sample.data is None or sample.n_variables < 3 else "cv"
        count = rule if self.n_components is None else factor_count(self.n_components, "n_components")
        self.fit_ = model = Fit(sample._call(_core.fit, count, options, self.n_threads), sample)._warned()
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

    def inverse_transform(self, X: Data) -> Array:
        """The rows that the factor scores X predict: the means, plus the scores times the loadings."""
        _validation.check_is_fitted(self, "fit_")
        scores = _validation.check_array(X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan")
        return np.array(_core.expected_rows(self.fit_._core, scores, self.n_threads), dtype=scores.dtype)

    def score_samples(self, X: Data) -> Array:
        """The normal log-likelihood of each row, in the features' own units."""
        rows = self._rows(X)
        with _core.ThreadLimit(self.n_threads):
            return np.array(self.fit_.log_likelihood(rows))

    def score(self, X: Data, y: Data = None, sample_weight: Data = None) -> float:
        """The mean log-likelihood of the rows: what GridSearchCV maximises."""
        values = self.score_samples(X)
        return float(
            np.average(values, weights=None if sample_weight is None else _weights(sample_weight, values))
        )

    def get_covariance(self) -> Array:
        """The model's covariance matrix, in the units of `components_`."""
        _validation.check_is_fitted(self, "fit_")
        return np.array(self.fit_.reproduced)

    def get_precision(self) -> Array:
        """The inverse of `get_covariance()`."""
        _validation.check_is_fitted(self, "fit_")
        return np.array(self.fit_.precision)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "raise"
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _sample(self, X: Data, sample_weight: Data) -> Sample:
        options: dict[str, Any] = {"method": self.correlation, "missing": self.missing, "smooth": self.smooth}
        options |= {"missing_codes": self.missing_codes, "allow_constant": admits_constants(vars(self))}
        if sample_weight is not None:
            weights = _weights(sample_weight, X)
            options["frequencies" if (weights == weights.round()).all() else "weights"] = weights
        try:
            sample = Sample(X, n_threads=self.n_threads, **options)
        except InputError as error:
            raise self._refusal(error, X, ensure_min_samples=3) from None
        if sample.n_variables == 1:
            _validation.check_array(np.empty((1, 1)), ensure_all_finite=False, ensure_min_features=2)
        self._note_features(X, sample.n_variables, reset=True)
        sample._is_fresh = True
        return sample

    def _rows(self, X: Data) -> Array | Sparse:
        if not hasattr(self, "fit_"):
            _validation.check_is_fitted(self, "fit_")
        try:
            if as_frame(X) is not None:
                self._note_features(X, self.n_features_in_, reset=False)
            rows, form = Matching.of(self.fit_.sample)._replace(by_position=True).read(X)
        except InputError as error:
            raise self._refusal(error, X) from None
        if form is None:
            self._note_features(rows, rows.shape[1], reset=False)
        values = rows.values if isinstance(rows, Sparse) else rows
        if not rows.shape[0] or (self.missing == "raise" and not np.isfinite(values).all()):
            _validation.check_array(
                X if isinstance(rows, Sparse) else rows, accept_sparse=True, input_name="X"
            )
        return rows

    def _note_features(self, X: Data, count: int, reset: bool) -> None:
        """scikit-learn's check takes longer than a small fit, so it runs only where there are names."""
        if type(X) is not np.ndarray or hasattr(self, "feature_names_in_"):
            _validation.validate_data(self, X, reset=reset, skip_check_array=True)
        elif reset:
            self.n_features_in_ = count

    def _refusal(self, error: InputError, X: Data, **least: int) -> InputError:
        """Pipelines expect scikit-learn's own words for an array of the wrong type or shape."""
        if error.kind == "missing_values" and self.missing == "raise":
            reason = str(error).replace("Sample(data, ", "FactorAnalysis(")
            return InputError(f"X contains NaN. {reason}", error.columns, error.kind)
        if as_frame(X) is None and error.kind in ("input", "mismatch", "too_few_rows"):
            _validation.validate_data(
                self, X, reset=bool(least), accept_sparse=True, ensure_all_finite="allow-nan", **least
            )
        return error


def _weights(given: Data, rows: Data) -> Array:
    """With scikit-learn's own checks and words."""
    weights: Array = _validation._check_sample_weight(given, rows, dtype=np.float64, ensure_non_negative=True)
    return weights

"""The input of every analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .. import _core
from .._findings import Finding, InputError, all_named, warn
from .._types import Array, Data, Flags
from . import sample_storage
from .checks import flag
from .columns import Categories, MissingCodes
from .dask import is_lazy, lazy_moments
from .frames import Form
from .headings import with_headings
from .matrices import read_matrix
from .moments import Moments, stream_moments
from .names import Names, default_names
from .selection import selected
from .sparse import Sparse, as_sparse, is_sparse, measured
from .tables import Table, describe_sparse, read_table

if TYPE_CHECKING:
    from .._core import Labels, Sample as CoreSample

_DEFAULTS = _core.SampleOptions()

_Result = TypeVar("_Result")


class Sample:
    """Observations, or their correlation or covariance matrix: the input of every analysis.

    Args:
        data: Observations in rows and variables in columns: an array, a memory map, nested lists, a
            pandas, polars or Arrow frame, a Dask array or frame, or a SciPy sparse matrix. NaN, null and
            masked values are missing. Floats are not copied. Later edits of a frame do not reach the sample;
            after edits of an array, whatever needs the rows again raises InputError.
        method: The kind of correlation: "pearson", "spearman", "polychoric" or "mixed".
        missing: "raise" refuses missing values. "listwise" drops incomplete rows, "pairwise" uses each
            pair's common rows, "mean" fills in column means, and "fiml" maximises the normal likelihood.
            Where that cannot give every correlation, maximum likelihood factors are fitted to the rows.
        missing_codes: The numbers and labels that mean "no answer" in any column, here and in rows that are
            scored later. () says that there are none, and ends the warning about values that look like them.
        weights: Sampling or importance weights. Their scale means nothing, and n counts the rows.
        frequencies: How many identical observations each row stands for, as in SPSS's WEIGHT BY.
            n is their sum.
        clusters, strata: Each row's labels in a survey's design, which errors and tests then respect.
            These four take one value for each row, or the name of the frame's column that holds them.
        names: The variables' names, in place of a frame's own or x1, x2, ...
        smooth: Replace an indefinite matrix with the nearest correlation matrix.
        allow_constant: Accept constant columns, which components of the covariance matrix can have.
        n_threads: None uses the cores that the process may use. It never changes the result.
    """

    _core: CoreSample
    # None while the variables have default names.
    _names: Names | None = None
    _default_names: Names | None = None
    # None unless the data were a frame.
    _categories: Categories | None = None
    _form: Form | None = None
    _headings: Names | None = None
    missing_codes: MissingCodes = None
    """The numbers and labels that were declared to mean "no answer", or None."""
    # The rows, in memory or as a Dask collection, if the sample has them. The core only views `_values`, so
    # whatever holds a core object that was made from this sample must hold this sample too.
    _values: Array | None = None
    _sparse: Sparse | None = None
    _lazy: Data = None
    # Whether the means and deviations are a fit's estimates, as they are where there are no correlations.
    _is_fitted = False
    # Whether an analysis has just made this from bare data, which nobody can have edited since.
    _is_fresh = False

    def __init__(
        self,
        data: Data,
        *,
        method: str = _DEFAULTS.method,
        missing: str = _DEFAULTS.missing,
        missing_codes: Data = None,
        weights: Data = None,
        frequencies: Data = None,
        clusters: Data = None,
        strata: Data = None,
        names: Iterable[str] | None = None,
        smooth: bool = False,
        allow_constant: bool = False,
        n_threads: int | None = None,
    ) -> None:
        options = {"method": method, "missing": missing, "smooth": flag(smooth, "smooth")}
        if allow_constant is not False:
            options["allow_constant"] = flag(allow_constant, "allow_constant")
        if is_lazy(data):
            if method != "pearson" or missing not in ("raise", "listwise"):
                raise InputError(
                    f'Dask data take method="pearson" with missing="raise" or "listwise", not {method!r} '
                    f"with {missing!r}. The other choices need the rows in memory: pass data.compute().",
                    kind="option",
                )
            if clusters is not None or strata is not None:
                raise InputError(
                    "Clusters and strata need the rows in memory: pass data.compute().", kind="needs_rows"
                )
            self._adopt(
                lazy_moments(
                    data, {"weights": weights, "frequencies": frequencies}, names, missing_codes, n_threads
                ),
                missing,
            )
            self._lazy = data
            return
        if isinstance(data, Sample):
            raise InputError(
                "This is a Sample already. To choose other options, pass its data and names.", kind="option"
            )
        if type(data) is not np.ndarray and is_sparse(data):
            self._sparse = as_sparse(data)
        table = (read_table if self._sparse is None else describe_sparse)(
            data if self._sparse is None else self._sparse.shape[1],
            names=names,
            missing_codes=missing_codes,
            weights=weights,
            frequencies=frequencies,
            clusters=clusters,
            strata=strata,
        )
        self._measure(table, options, n_threads)

    @classmethod
    def from_matrix(
        cls,
        matrix: Data,
        n_obs: float | None = None,
        *,
        names: Iterable[str] | None = None,
        smooth: bool = False,
    ) -> Sample:
        """A correlation or covariance matrix, as an array or a labelled frame. One triangle may be empty.

        Tests, fit indices and parallel analysis need `n_obs`, the number of observations behind it.
        """
        sample = cls.__new__(cls)
        values, sample._names = read_matrix(matrix, names)
        try:
            sample._core = _core.sample_from_matrix(values, n_obs, flag(smooth, "smooth"))
        except InputError as error:
            raise error.named(sample._names or default_names(values.shape[1])) from None
        except TypeError:
            raise InputError(f"n_obs must be a number or None, not {n_obs!r}.", kind="option") from None
        if found := sample._core.findings():
            warn(all_named(found, sample.names))
        return sample

    @classmethod
    def from_chunks(
        cls,
        chunks: Iterable[Data],
        *,
        missing: str = _DEFAULTS.missing,
        missing_codes: Data = None,
        weights: str | None = None,
        frequencies: str | None = None,
        names: Iterable[str] | None = None,
        progress: bool = False,
        n_threads: int | None = None,
    ) -> Sample:
        """The Pearson sample of blocks of rows, arrays or frames, which are read once and not kept.

        `missing` is "raise" or "listwise", `weights` and `frequencies` name columns, and
        `progress` shows a bar.
        """
        if missing not in ("raise", "listwise"):
            # Refuse before the blocks are used up.
            cls.from_moments(Moments(), missing=missing)
        columns = {"weights": weights, "frequencies": frequencies}
        return cls.from_moments(
            stream_moments(chunks, columns, names, missing_codes, progress, n_threads), missing=missing
        )

    @classmethod
    def from_moments(cls, moments: Moments, *, missing: str = _DEFAULTS.missing) -> Sample:
        """The Pearson sample of the rows behind merged `Moments`. `missing` is "raise" or "listwise"."""
        if not isinstance(moments, Moments):
            raise InputError(f"from_moments takes Moments, not {type(moments).__name__}.")
        sample = cls.__new__(cls)
        sample._adopt(moments, missing)
        return sample

    def select(self, names: Iterable[str | int]) -> Sample:
        """The sample of these variables, by name or position, with the same options, weights and design.

        Rows are measured again, so listwise deletion brings back those whose gaps were in other variables.
        """
        return selected(self, names, drops=False)

    def drop(self, names: Iterable[str | int]) -> Sample:
        """The sample of all the other variables, as `select` gives it."""
        return selected(self, names, drops=True)

    @property
    def names(self) -> Names:
        """The variables' names."""
        if self._names is not None:
            return self._names
        if self._default_names is None:
            self._default_names = default_names(self._core.n_variables)
        return self._default_names

    @property
    def n_variables(self) -> int:
        """The number of variables, p: the columns of the data, less any that hold weights."""
        return self._core.n_variables

    @property
    def n_obs(self) -> float | None:
        """The number of rows used, or the sum of their frequencies; if pairwise, the smallest pair's."""
        n_obs = self._core.n_obs
        return int(n_obs) if n_obs is not None and n_obs.is_integer() else n_obs

    @property
    def corr(self) -> Array:
        """The correlation matrix. For wide data, or over 600 variables, it is formed when first read."""
        return self._core.corr()

    @property
    def cov(self) -> Array:
        """The covariance matrix (ddof = 1): the correlations scaled by the standard deviations."""
        return self._core.cov()

    @property
    def mean(self) -> Array | None:
        """The means, or None for a sample made from a matrix."""
        mean = self._core.mean
        return mean if mean.size else None

    @property
    def std(self) -> Array:
        """The standard deviations (ddof = 1)."""
        return self._core.std_dev

    @property
    def thresholds(self) -> dict[str, Array] | None:
        """By ordinal item, where its categories cut the standard normal variable behind it, or None."""
        items = zip(self.names, self._core.categories, strict=False)
        return {name: item.thresholds for name, item in items if item.thresholds.size} or None

    @property
    def data(self) -> Array | None:
        """Every input row as read-only floats, with NaN if missing. None unless dense and in memory."""
        if self._values is None:
            return None
        view = self._values.view()
        view.flags.writeable = False
        return view

    @property
    def rows_used(self) -> Flags | None:
        """Which rows of `data` count: not those that are empty, were deleted listwise or have no weight."""
        return self._core.row_weights() > 0 if self._holds_rows else None

    @cached_property
    def weights(self) -> Array | None:
        """The rows' sampling weights as they were given, or None."""
        weights = self._core.options.weights
        return weights if weights.size else None

    @property
    def frequencies(self) -> Array | None:
        """How many observations each row stands for, or None if each is one."""
        frequencies = self._core.options.frequencies
        return frequencies if frequencies.size else None

    @property
    def method(self) -> str:
        """The kind of correlation: "pearson", "spearman", "polychoric" or "mixed"."""
        return self._core.method

    @property
    def missing(self) -> str:
        """The policy for missing values."""
        return self._core.missing

    @property
    def smoothed(self) -> bool:
        """Whether smoothing changed the matrix."""
        return self._core.smoothed

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What is suspect in the sample. Each was given as a warning when it was made."""
        return all_named(self._core.findings(), self.names)

    @property
    def smallest_eigenvalue(self) -> float:
        """The correlation matrix's smallest eigenvalue, which is negative if the matrix is indefinite."""
        return self._core.smallest_eigenvalue()

    def __repr__(self) -> str:
        size = f"{self.n_variables} variables"
        if self.n_obs is not None:
            size = f"{self.n_obs:.15g} observations of {size}"
        method = [] if self.method == "pearson" else [f"method={self.method!r}"]
        missing = [] if self.missing == "raise" else [f"missing={self.missing!r}"]
        return f"Sample({', '.join([size, *method, *missing, *['smoothed'] * self.smoothed])})"

    def __getstate__(self) -> dict[str, Any]:
        """A sample that holds rows keeps them, and is measured again when it is loaded."""
        if not self._holds_rows:
            return vars(self) | {"_core": self._saved()}
        self._core.check_rows()
        options = {name: getattr(self._core.options, name) for name in sample_storage.OPTIONS}
        moments = {"_moments": (self._core.mean, self._core.std_dev)} if self._is_fitted else {}
        return vars(self) | {"_core": (options, self._core.findings())} | moments

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not self._holds_rows:
            self._core = sample_storage.load(state["_core"])[0]
        else:
            self._core = sample_storage.measured_again(self._sparse or self._values, state["_core"])
            if self._is_fitted:
                self._core = self._core.with_moments(*vars(self).pop("_moments"))
            if len(state["_core"]) > 2:  # Release 0.1.0 called frequencies weights too.
                self.weights = state["_core"][2]

    @classmethod
    def _from_table(cls, table: Table, options: dict[str, Any]) -> Sample:
        sample = cls.__new__(cls)
        sample._measure(table, options, None)
        return sample

    def _labels(self, factors: Names | None = None) -> Labels:
        return sample_storage.as_labels(
            self._names, self._categories, self._headings, self.missing_codes, factors
        )

    def _saved(self) -> bytes:
        """Without the rows. Wide data leave out the correlation matrix too."""
        return _core.save_sample(self._core, self._labels())

    @classmethod
    def _labelled(cls, core: CoreSample, labels: Labels) -> Sample:
        sample = cls.__new__(cls)
        sample._core = core
        sample._names, sample._categories, sample._headings, sample.missing_codes = (
            sample_storage.from_labels(labels)
        )
        return sample

    @property
    def _holds_rows(self) -> bool:
        return self._values is not None or self._sparse is not None

    def _fitted(self, core: CoreSample) -> Sample:
        """The same rows, as a fit that estimated their means and deviations holds them."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _core=core, _is_fitted=True)
        return twin

    def _call(self, function: Callable[..., _Result], *args: Any) -> _Result:
        """Call a function of the core on this sample, naming the columns in any InputError."""
        try:
            if self._values is None and self._sparse is None:
                return function(self._core, *args)
            result: _Result = self._core.calling(
                vars(self).pop("_is_fresh", False), function, (self._core, *args)
            )
            return result
        except InputError as error:
            raise error.named(self.names) from None

    def _measure(self, table: Table, options: dict[str, Any], n_threads: int | None) -> None:
        values, self._names, _, self._categories, self._form, self._headings, self.missing_codes = table
        self._values = None if self._sparse else values
        try:
            self._core = measured(self._sparse or values, table.core_options(options), n_threads)
        except InputError as error:
            raise error.named(self._names or default_names(values.shape[1])) from None
        self._warn()

    def _adopt(self, moments: Moments, missing: str) -> None:
        self._names, self._categories, self._headings = moments._names, moments._categories, moments._headings
        self.missing_codes = moments._codes
        try:
            self._core = _core.sample_from_moments(moments._core, missing)
        except InputError as error:
            raise error.named(moments.names) from None
        self._warn()

    def _warn(self) -> None:
        found = self._core.findings()
        if self._names:
            index = None if self._form is None else self._form.row_index
            if (more := with_headings(found, self._headings or self.names, index, self._core)) != found:
                found, self._core = more, self._core.with_findings(more)
        if found:
            warn(all_named(found, self.names))

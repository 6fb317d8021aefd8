"""The input of every analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from . import _core
from ._arrays import as_table, as_weights
from ._errors import InputError
from ._names import Names, as_names, default_names
from ._types import Array, Data

_Result = TypeVar("_Result")


class Sample:
    """Observations, or their correlation or covariance matrix."""

    _core: _core.Sample
    _names: Names | None = None
    _values: Array | None = None

    def __init__(self, data: Data, *, method: str = "pearson", missing: str = "raise", weights: Data = None,
                 names: Iterable[str] | None = None, smooth: bool = False, n_threads: int | None = None) -> None:
        self._values = values = as_table(data)
        if names is not None:
            self._names = as_names(names, values.shape[1])
        weights = None if weights is None else as_weights(weights)
        try:
            self._core = _core.sample_from_data(values, method, missing, weights, smooth, n_threads)
        except InputError as error:
            raise error.named(self._names or default_names(values.shape[1])) from None

    @classmethod
    def from_matrix(cls, matrix: Data, n_obs: float | None = None, *, names: Iterable[str] | None = None,
                    smooth: bool = False) -> Sample:
        values = as_table(matrix)
        sample = cls.__new__(cls)
        if names is not None:
            sample._names = as_names(names, values.shape[1])
        try:
            sample._core = _core.sample_from_matrix(values, n_obs, smooth)
        except InputError as error:
            raise error.named(sample._names or default_names(values.shape[1])) from None
        return sample

    @classmethod
    def _wrap(cls, core: _core.Sample, names: Names | None = None) -> Sample:
        sample = cls.__new__(cls)
        sample._core, sample._names = core, names
        return sample

    @property
    def names(self) -> Names:
        return self._names or default_names(self._core.n_variables)

    @property
    def n_variables(self) -> int:
        return self._core.n_variables

    @property
    def n_obs(self) -> float | None:
        n_obs = self._core.n_obs
        return int(n_obs) if n_obs is not None and n_obs.is_integer() else n_obs

    @property
    def corr(self) -> Array:
        return self._core.corr()

    @property
    def cov(self) -> Array:
        return self._core.cov()

    @property
    def mean(self) -> Array | None:
        mean = self._core.mean
        return mean if mean.size else None

    @property
    def std(self) -> Array:
        return self._core.std_dev

    @property
    def data(self) -> Array | None:
        return self._values

    @property
    def method(self) -> str:
        return self._core.method

    @property
    def missing(self) -> str:
        return self._core.missing

    def _call(self, function: Callable[..., _Result], *args: Any, **kwargs: Any) -> _Result:
        try:
            return function(self._core, *args, **kwargs)
        except InputError as error:
            raise error.named(self.names) from None


def as_sample(data: Data, n_threads: int | None = None) -> Sample:
    """A bare array or data frame stands for Sample(data)."""
    return data if isinstance(data, Sample) else Sample(data, n_threads=n_threads)

"""The choice of a rotation, and rotation of loadings that come from elsewhere."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import as_floats
from ._errors import ConvergenceWarning, InputError, warn
from ._types import Array, Data

_WHOLE = (int, np.integer)
_PARAMETER = {
    "promax": "power",
    "oblimin": "gamma",
    "geomin": "delta",
    "geomin_orthogonal": "delta",
    "crawford_ferguson": "kappa",
    "target": "target",
    "target_orthogonal": "target",
}


class Rotation:
    """A rotation with its options. A bare name stands for `Rotation(name)`.

    Orthogonal: varimax, quartimax, equamax, parsimax, geomin_orthogonal (delta=0.01), bifactor and
    target_orthogonal (target). Oblique: promax (power=4), oblimin (gamma=0), geomin (delta=0.01),
    crawford_ferguson (kappa=0) and target (target). A target is p x m, with NaN for the free loadings.

    `normalize` is Kaiser's row normalisation. None turns it on for varimax, quartimax, equamax, parsimax
    and promax. `n_starts="auto"` searches for the best optimum; a number makes exactly that many starts.
    """

    __slots__ = ("_core",)

    def __init__(
        self,
        name: str,
        *,
        normalize: bool | None = None,
        n_starts: int | Literal["auto"] = "auto",
        **parameters: Any,
    ) -> None:
        if not (normalize is None or isinstance(normalize, (bool, np.bool_))):
            raise InputError(f"normalize must be True, False or None, not {normalize!r}.")
        self._core = (
            _plain(str(name), normalize, start_count(n_starts))
            if not parameters
            else _with_parameters(str(name), normalize, start_count(n_starts), parameters)
        )

    @property
    def name(self) -> str:
        """The method, such as "varimax". It is "none" for no rotation."""
        return self._core.method

    @property
    def is_oblique(self) -> bool:
        """Whether the factors may correlate."""
        return self._core.is_oblique

    @property
    def normalize(self) -> bool | None:
        """Kaiser's normalisation as it was asked for: None is the method's default."""
        return self._core.normalize

    @property
    def n_starts(self) -> int | Literal["auto"]:
        """The number of starts."""
        return self._core.n_starts or "auto"

    @property
    def parameters(self) -> dict[str, Any]:
        """The method's own parameter by name, if it has one."""
        own = _PARAMETER.get(self.name)
        return {own: getattr(self._core, own)} if own else {}

    @classmethod
    def _wrap(cls, core: _core.Rotation) -> Rotation:
        rotation = cls.__new__(cls)
        rotation._core = core
        return rotation

    def _to_dict(self) -> dict[str, Any]:
        stored = {
            "name": self.name,
            "normalize": self.normalize,
            "n_starts": self.n_starts,
            **self.parameters,
        }
        if "target" in stored:
            target = self._core.target
            stored["target"] = np.where(np.isnan(target), np.array(None), target).tolist()
        return stored

    @staticmethod
    def _from_dict(stored: Any) -> Rotation:
        is_mapping = isinstance(stored, Mapping) and all(isinstance(key, str) for key in stored)
        if not is_mapping or "self" in stored or not isinstance(stored.get("name"), str):
            raise InputError("The stored rotation is damaged: it must be a dictionary with a name.")
        return Rotation(**stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rotation._from_dict, (self._to_dict(),)

    def __eq__(self, other: object) -> bool:
        return self._to_dict() == other._to_dict() if isinstance(other, Rotation) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.name, self.normalize, self.n_starts))

    def __repr__(self) -> str:
        parts = [repr(self.name)]
        if self.normalize is not None:
            parts.append(f"normalize={self.normalize}")
        if self.n_starts != "auto":
            parts.append(f"n_starts={self.n_starts}")
        for key, value in self.parameters.items():
            parts.append("target=<{} x {}>".format(*value.shape) if key == "target" else f"{key}={value:g}")
        return f"Rotation({', '.join(parts)})"


@lru_cache(maxsize=256)
def _plain(name: str, normalize: bool | None, n_starts: int) -> _core.Rotation:
    return _core.Rotation(name, normalize, n_starts)


def _with_parameters(
    name: str, normalize: bool | None, n_starts: int, parameters: dict[str, Any]
) -> _core.Rotation:
    own = _PARAMETER.get(name)
    if own is None:
        _plain(name, normalize, n_starts)  # An unknown name is the first thing to report.
    for key in parameters:
        if key != own:
            hint = f"Its parameter is {own}." if own else "It has none."
            raise InputError(f"The rotation {name} has no parameter '{key}'. {hint}")
    return _core.Rotation(
        name, normalize, n_starts, **{key: _parameter(key, value) for key, value in parameters.items()}
    )


def as_rotation(rotation: Rotation | str | None) -> Rotation:
    """The Rotation that a name, or None, stands for."""
    if isinstance(rotation, Rotation):
        return rotation
    if rotation is None or isinstance(rotation, str):
        return _named(rotation)
    raise InputError(f"rotation must be None, a name or an efakit.Rotation, not {type(rotation).__name__}.")


@cache
def _named(name: str | None) -> Rotation:
    return Rotation("none" if name is None else name)


def start_count(n_starts: object) -> int:
    """`n_starts` as the core takes it, with 0 for "auto"."""
    if isinstance(n_starts, str) and n_starts == "auto":
        return 0
    if isinstance(n_starts, _WHOLE) and not isinstance(n_starts, bool) and 1 <= int(n_starts) < 2**31:
        return int(n_starts)
    raise InputError(f'n_starts must be "auto" or a whole number from 1, not {n_starts!r}.')


def seed_value(seed: object) -> int:
    """`seed` as the core takes it."""
    if isinstance(seed, _WHOLE) and 0 <= int(seed) < 2**64:
        return int(seed)
    raise InputError(f"seed must be a whole number from 0 to 2**64 - 1, not {seed!r}.")


def _parameter(key: str, value: Any) -> Any:
    if key == "target":
        return _matrix(value, "The target")
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float | np.integer | np.floating)
        or not _is_finite(value)
    ):
        raise InputError(f"{key} must be a finite number, not {value!r}.")
    return float(value)


def _is_finite(value: Any) -> bool:
    return abs(value) < 10**308 if isinstance(value, int) else bool(np.isfinite(value))


def _matrix(values: Data, what: str) -> Array:
    """A variables x factors matrix, with NaN for masked and None entries. A vector is one factor."""
    if type(values) is np.ndarray and values.ndim == 2 and values.dtype.kind == "f":
        return values
    try:
        matrix = as_floats(np.asanyarray(values))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be a matrix of real numbers.") from None
    if matrix.ndim not in (1, 2):
        raise InputError(f"{what} must be a matrix of variables by factors, not of shape {matrix.shape}.")
    return matrix if matrix.ndim == 2 else matrix[:, None]


class Rotated:
    """Rotated loadings. With A the unrotated ones: A T = L, L Phi L' = A A' and structure = L Phi."""

    def __init__(self, core: _core.Rotated, rotation: Rotation) -> None:
        self._core = core
        self.rotation = rotation

    @property
    def loadings(self) -> Array:
        """The pattern L, p x m."""
        return self._core.loadings

    @property
    def rotation_matrix(self) -> Array:
        """T, m x m."""
        return self._core.rotation_matrix

    @property
    def factor_correlations(self) -> Array:
        """Phi, m x m: the identity after an orthogonal rotation."""
        return self._core.factor_correlations

    @property
    def structure(self) -> Array:
        """The covariances of the variables with the factors, p x m."""
        return self._core.structure

    @property
    def variance(self) -> Array:
        """The variance that each factor explains, diag(Phi L'L)."""
        return self._core.variance

    @property
    def criterion(self) -> float:
        """The minimised value, on the normalised loadings if they were. For promax, that of its varimax."""
        return self._core.criterion

    @property
    def converged(self) -> bool:
        """Whether the solver reached a minimum."""
        return self._core.converged

    @property
    def n_optima(self) -> int:
        """How many distinct optima the starts reached."""
        return self._core.n_optima

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = self.loadings, self.rotation_matrix, self.factor_correlations, self.structure, self.variance
        return _restore, (self.rotation, *arrays, self.criterion, self.converged, self.n_optima)

    def __repr__(self) -> str:
        p, m = self.loadings.shape
        state = f"criterion={self.criterion:.6g}, converged={self.converged}, n_optima={self.n_optima}"
        return f"<Rotated: {self.rotation.name}, {p} variables, {m} factors, {state}>"


def _restore(rotation: Rotation, *members: Any) -> Rotated:
    return Rotated(_core.Rotated(*members), rotation)


def rotate(
    loadings: Data,
    rotation: Rotation | str | None = "varimax",
    *,
    convention: str | None = None,
    seed: int = 0,
) -> Rotated:
    """Rotate the p x m loadings of uncorrelated factors.

    Factors descend by variance and each column sums to 0 or more, except that a bifactor's general factor
    stays first and a target fixes the order and its own signs. `convention="spss"` follows SPSS's
    normalisation, stopping rule and promax. `seed` picks the random starts.
    """
    chosen = as_rotation(rotation)
    matrix = _matrix(loadings, "The loadings")
    style = "efakit" if convention is None else convention
    core = _core.rotate_loadings(matrix, chosen._core, style, seed_value(seed))
    warn_if_unconverged(core, chosen._core)
    return Rotated(core, chosen)


def unconverged_message(rotation: _core.Rotation) -> str:
    cause = " Its factors may be collapsing into one another." if rotation.is_oblique else ""
    return f"The {rotation.method} rotation did not converge.{cause}"


def warn_if_unconverged(rotated: _core.Rotated, rotation: _core.Rotation) -> None:
    if not rotated.converged:
        warn(unconverged_message(rotation), ConvergenceWarning)


def congruence(first: Data, second: Data) -> Array:
    """Tucker's congruence of each factor of `first` (rows) with each factor of `second` (columns).

    Each is a matrix of loadings, or a result that has `.loadings`, with the same variables in the same
    order. The congruence is the cosine between two columns; from about 0.95 they count as one factor.
    """
    left, right = (_matrix(getattr(each, "loadings", each), "The loadings") for each in (first, second))
    return _core.congruence(left, right)

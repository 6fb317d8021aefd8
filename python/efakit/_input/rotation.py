"""The choice of a rotation."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np

from .. import _core
from .._findings import InputError, all_named, warn
from .._types import Array, Data
from .arrays import floats_or_refuse
from .checks import finite_number, flag, start_count
from .names import Names, is_counting, labels_of, name_order
from .reference import is_fit, shared_rows, variables_of, warn_of_misspelling


class Rotation:
    """A rotation with its options. A bare name stands for `Rotation(name)`.

    Orthogonal: varimax, quartimax, equamax, parsimax, geomin_orthogonal (delta=0.01), bifactor,
    bigeomin_orthogonal (delta=0.01) and target_orthogonal (target). Oblique: promax (power=4), oblimin
    (gamma=0), geomin (delta=0.01), crawford_ferguson (kappa=0), bifactor_oblique, bigeomin (delta=0.01)
    and target (target). A target is p x m, with NaN for the free loadings. It may be a Fit or a pandas frame,
    which is matched with the variables by name. Any that it lacks are free.

    `normalize` is Kaiser's row normalisation. None turns it on for varimax, quartimax, equamax, parsimax
    and promax. `n_starts="auto"` searches for the best optimum; a number makes exactly that many starts.
    """

    __slots__ = ("_core", "_is_of_fit", "_target_labels")

    def __init__(
        self,
        name: str,
        *,
        normalize: bool | None = None,
        n_starts: int | Literal["auto"] = "auto",
        **parameters: Any,
    ) -> None:
        normalize = None if normalize is None else flag(normalize, "normalize")
        self._is_of_fit = False
        self._target_labels: Names | None = None
        if not parameters:
            self._core = _plain(str(name), normalize, start_count(n_starts))
            return
        target = parameters.get("target")
        self._is_of_fit = is_fit(target)
        self._target_labels = variables_of(target) if self._is_of_fit else labels_of(target)
        self._core = _with_parameters(str(name), normalize, start_count(n_starts), parameters)

    @property
    def name(self) -> str:
        """The method, such as "varimax". It is "none" for no rotation."""
        return self._core.method

    @property
    def is_oblique(self) -> bool:
        """Whether the factors may correlate."""
        return self._core.is_oblique

    @property
    def has_general_factor(self) -> bool:
        """Whether it is a bifactor rotation: of three or more factors, the first is then the general one."""
        return self._core.has_general_factor

    @property
    def normalize(self) -> bool | None:
        """Kaiser's normalisation as it was asked for: None is the method's default."""
        return self._core.normalize

    @property
    def n_starts(self) -> int | Literal["auto"]:
        """How many starts are made, or "auto" for as many as the problem needs."""
        return self._core.n_starts or "auto"

    @property
    def parameters(self) -> dict[str, Any]:
        """The method's own parameter by name, if it has one."""
        own = _core.parameter_of(self.name)
        return {own: getattr(self._core, own)} if own else {}

    @classmethod
    def _wrap(cls, core: _core.Rotation) -> Rotation:
        rotation = cls.__new__(cls)
        rotation._core, rotation._target_labels, rotation._is_of_fit = core, None, False
        return rotation

    def _core_for(self, names: Names | None) -> _core.Rotation:
        """With the rows of a labelled target in the order of `names`."""
        if (labels := self._target_labels) is None:
            return self._core
        is_shared = names is not None and not set(labels).isdisjoint(names)
        if self._is_of_fit and not is_shared:
            return self._core
        if not self._is_of_fit:
            if names is None or not is_shared or is_counting(labels):
                return with_target_rows(self._core, name_order(labels, names, "the target"))
            warn_of_misspelling(labels, names)
        return _with_target(self._core, shared_rows(self._core.target, labels, names or ()))

    def _to_dict(self) -> dict[str, Any]:
        stored = {
            "name": self.name,
            "normalize": self.normalize,
            "n_starts": self.n_starts,
            **self.parameters,
        }
        if not self._core.names_delta:
            stored.pop("delta", None)
        if "target" in stored:
            target = self._core.target
            stored["target"] = np.where(np.isnan(target), np.array(None), target).tolist()
        return stored

    @classmethod
    def _from_dict(cls, stored: Any) -> Rotation:
        is_mapping = isinstance(stored, Mapping) and all(isinstance(key, str) for key in stored)
        if not is_mapping or "self" in stored or not isinstance(stored.get("name"), str):
            raise InputError(
                "The stored rotation is damaged: it must be a dictionary with a name.", kind="damaged"
            )
        return cls(**stored)

    def __reduce__(self) -> tuple[Any, ...]:
        labels = {"_target_labels": self._target_labels, "_is_of_fit": self._is_of_fit}
        return Rotation._from_dict, (self._to_dict(),), (None, labels)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rotation):
            return NotImplemented
        return self._to_dict() == other._to_dict() and self._target_labels == other._target_labels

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
    own = _core.parameter_of(name)
    for key in parameters:
        if key != own:
            hint = f"Its parameter is {own}." if own else "It has none."
            raise InputError(f"The rotation {name} has no parameter '{key}'. {hint}", kind="option")
    rotation = _core.Rotation(
        name, normalize, n_starts, **{key: _parameter(key, value) for key, value in parameters.items()}
    )
    warn(all_named(rotation.findings(), ()))
    return rotation


def with_target_rows(rotation: _core.Rotation, rows: Any) -> _core.Rotation:
    return _with_target(rotation, rotation.target[rows])


def _with_target(rotation: _core.Rotation, target: Array) -> _core.Rotation:
    return _core.Rotation(rotation.method, rotation.normalize, rotation.n_starts, target=target)


def as_rotation(rotation: Rotation | str | None) -> Rotation:
    """The Rotation that a name, or None, stands for."""
    if isinstance(rotation, Rotation):
        return rotation
    if rotation is None or isinstance(rotation, str):
        return _named(rotation)
    raise InputError(
        f"rotation must be None, a name or an efakit.Rotation, not {type(rotation).__name__}.", kind="option"
    )


@cache
def _named(name: str | None) -> Rotation:
    return Rotation("none" if name is None else name)


def _parameter(key: str, value: Any) -> Any:
    if key != "target":
        return finite_number(value, key)
    return as_loadings(value.loadings if is_fit(value) else value, "The target")


def as_loadings(values: Data, what: str) -> Array:
    """A variables x factors matrix, with NaN for masked and None entries. A vector is one factor."""
    if type(values) is np.ndarray and values.ndim == 2 and values.dtype.kind == "f":
        return values
    matrix = floats_or_refuse(values, f"{what} must be a matrix of real numbers.")
    if matrix.ndim not in (1, 2):
        raise InputError(f"{what} must be a matrix of variables by factors, not of shape {matrix.shape}.")
    return matrix if matrix.ndim == 2 else matrix[:, None]

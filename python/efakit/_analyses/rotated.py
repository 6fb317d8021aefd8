"""Rotating and comparing loadings that come from elsewhere."""

from __future__ import annotations

from typing import Any

from .. import _core
from .._findings import all_named, warn
from .._input.checks import seed_value
from .._input.reference import shared_rows, variables_of
from .._input.rotation import Rotation, as_loadings, as_rotation
from .._types import Array, Data


class RotatedFactors:
    """The members that a fit shares with rotated loadings."""

    @property
    def _rotated(self) -> _core.Rotated:
        raise NotImplementedError

    @property
    def loadings(self) -> Array:
        """The pattern L, p x m: the weight of each factor in each variable."""
        return self._rotated.loadings

    @property
    def rotation_matrix(self) -> Array:
        """The matrix T that turns the unrotated loadings into the rotated ones, m x m."""
        return self._rotated.rotation_matrix

    @property
    def factor_correlations(self) -> Array:
        """The correlations Phi between the factors, m x m: the identity after an orthogonal rotation."""
        return self._rotated.factor_correlations

    @property
    def structure(self) -> Array:
        """The covariances of the variables with the factors, p x m."""
        return self._rotated.structure

    @property
    def variance(self) -> Array:
        """The variance that each factor explains, diag(Phi L'L)."""
        return self._rotated.variance


class Rotated(RotatedFactors):
    """Rotated loadings. With A the unrotated ones: A T = L, L Phi L' = A A' and structure = L Phi."""

    def __init__(self, core: _core.Rotated, rotation: Rotation) -> None:
        self._core, self.rotation = core, rotation

    @property
    def _rotated(self) -> _core.Rotated:
        return self._core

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
    matrix = as_loadings(loadings, "The loadings")
    style = "efakit" if convention is None else convention
    names = None if chosen._target_labels is None else variables_of(loadings)
    settings = chosen._core if names is None else chosen._core_for(names)
    core = _core.rotate_loadings(matrix, settings, style, seed_value(seed))
    if not core.converged:
        warn(all_named(core.findings(settings), ()))
    return Rotated(core, chosen)


def congruence(first: Data, second: Data) -> Array:
    """Tucker's congruence of each factor of `first` (rows) with each factor of `second` (columns).

    Each is a matrix of loadings, or a result that has `.loadings`. They are compared on the variables whose
    names they share, or by position if they share none. The congruence is the cosine between two columns;
    from about 0.95 they count as one factor.
    """
    left, right = (as_loadings(getattr(each, "loadings", each), "The loadings") for each in (first, second))
    names, labels = variables_of(first), variables_of(second)
    if names and labels and not set(names).isdisjoint(labels):
        shared = tuple(filter(set(labels).__contains__, names))
        left = shared_rows(left, names, shared)
        right = shared_rows(right, labels, shared)
    return _core.congruence(left, right)

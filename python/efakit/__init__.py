"""Exploratory factor analysis and principal components."""

from . import datasets
from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, InputError
from ._moments import Moments
from ._rotation import Rotated, Rotation, congruence, rotate
from ._sample import Sample

__version__ = "0.1.0"

__all__ = [
    "ConvergenceWarning",
    "DataWarning",
    "HeywoodWarning",
    "InputError",
    "Moments",
    "Rotated",
    "Rotation",
    "Sample",
    "congruence",
    "datasets",
    "rotate",
]

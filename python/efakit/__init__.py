"""Exploratory factor analysis and principal components."""

from . import datasets
from ._adequacy import Adequacy, adequacy
from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, InputError
from ._moments import Moments
from ._retention import (
    MinimumAveragePartial,
    ParallelAnalysis,
    Retention,
    minimum_average_partial,
    parallel_analysis,
    retention,
)
from ._rotation import Rotated, Rotation, congruence, rotate
from ._sample import Sample

__version__ = "0.1.0"

__all__ = [
    "Adequacy",
    "ConvergenceWarning",
    "DataWarning",
    "HeywoodWarning",
    "InputError",
    "MinimumAveragePartial",
    "Moments",
    "ParallelAnalysis",
    "Retention",
    "Rotated",
    "Rotation",
    "Sample",
    "adequacy",
    "congruence",
    "datasets",
    "minimum_average_partial",
    "parallel_analysis",
    "retention",
    "rotate",
]

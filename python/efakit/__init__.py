"""Exploratory factor analysis and principal components."""

from . import datasets
from ._adequacy import Adequacy, adequacy
from ._batch import fit_many, fit_matrices
from ._bootstrap import Bootstrap, bootstrap
from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, InputError
from ._fit import fit
from ._fit_result import Fit, Statistics
from ._fits import Fits, Status
from ._moments import Moments
from ._pca import Pca, pca
from ._q_mode import QMode, q_mode
from ._reliability import Reliability, SchmidLeiman, reliability, schmid_leiman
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
from ._scoring import Composite

__version__ = "0.1.0"

__all__ = [
    "Adequacy",
    "Bootstrap",
    "Composite",
    "ConvergenceWarning",
    "DataWarning",
    "Fit",
    "Fits",
    "HeywoodWarning",
    "InputError",
    "MinimumAveragePartial",
    "Moments",
    "ParallelAnalysis",
    "Pca",
    "QMode",
    "Reliability",
    "Retention",
    "Rotated",
    "Rotation",
    "Sample",
    "SchmidLeiman",
    "Statistics",
    "Status",
    "adequacy",
    "bootstrap",
    "congruence",
    "datasets",
    "fit",
    "fit_many",
    "fit_matrices",
    "minimum_average_partial",
    "parallel_analysis",
    "pca",
    "q_mode",
    "reliability",
    "retention",
    "rotate",
    "schmid_leiman",
]

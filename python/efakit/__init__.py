"""Exploratory factor analysis and principal components."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import datasets
from ._adequacy import Adequacy, adequacy
from ._analyze import analyze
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
from ._rotated import Rotated, congruence, rotate
from ._rotation import Rotation
from ._sample import Sample
from ._scoring import Composite

if _TYPE_CHECKING:
    from . import plot as plot
    from . import sklearn as sklearn
    from ._report.document import Summary as Summary
    from ._report.report import Report as Report
    from ._report.table import Table as Table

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
    "analyze",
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

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The parts that are imported on first use."""
        if name in ("plot", "sklearn"):
            return _import_module(f"{__name__}.{name}")
        if module := {"Report": "report", "Summary": "document", "Table": "table"}.get(name):
            return getattr(_import_module(f"{__name__}._report.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# Pickles and tracebacks name a class by where users find it, so that private modules can move.
for _public in (
    ConvergenceWarning,
    DataWarning,
    Fit,
    Fits,
    HeywoodWarning,
    InputError,
    Moments,
    Pca,
    Rotation,
    Sample,
):
    _public.__module__ = __name__

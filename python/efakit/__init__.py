"""Exploratory factor analysis and principal components."""

import sys as _sys
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import datasets
from ._analyses.adequacy import Adequacy, adequacy
from ._analyses.batch import fit_many, fit_matrices, fit_rolling
from ._analyses.batch_inference import BatchStatistics
from ._analyses.bootstrap import Bootstrap, bootstrap
from ._analyses.comparison import Comparison, compare
from ._analyses.fit import fit
from ._analyses.fit_result import Fit, Statistics
from ._analyses.fits import Fits, Status
from ._analyses.model_syntax import ModelSyntax
from ._analyses.pca import Pca, pca
from ._analyses.q_mode import QMode, q_mode
from ._analyses.reliability import Reliability, SchmidLeiman, reliability, schmid_leiman
from ._analyses.retention import (
    CrossValidation,
    Hull,
    MinimumAveragePartial,
    Nest,
    ParallelAnalysis,
    Retention,
    cross_validate,
    hull,
    minimum_average_partial,
    nest,
    parallel_analysis,
    retention,
)
from ._analyses.rotated import Rotated, congruence, rotate
from ._analyses.scoring import Composite
from ._analyses.screening import Screening, screen_items
from ._analyses.simulation import simulate
from ._analyses.subscales import Subscales
from ._findings import ConvergenceWarning, DataWarning, Finding, HeywoodWarning, InputError
from ._input.moments import Moments
from ._input.rotation import Rotation
from ._input.sample import Sample

__version__ = "0.1.0"
__all__ = [
    "Adequacy",
    "BatchStatistics",
    "Bootstrap",
    "Comparison",
    "Composite",
    "ConvergenceWarning",
    "CrossValidation",
    "DataWarning",
    "Finding",
    "Fit",
    "Fits",
    "HeywoodWarning",
    "Hull",
    "InputError",
    "MinimumAveragePartial",
    "ModelSyntax",
    "Moments",
    "Nest",
    "ParallelAnalysis",
    "Pca",
    "QMode",
    "Reliability",
    "Retention",
    "Rotated",
    "Rotation",
    "Sample",
    "SchmidLeiman",
    "Screening",
    "Statistics",
    "Status",
    "Subscales",
    "adequacy",
    "analyze",
    "bootstrap",
    "compare",
    "congruence",
    "cross_validate",
    "datasets",
    "fit",
    "fit_many",
    "fit_matrices",
    "fit_rolling",
    "hull",
    "minimum_average_partial",
    "nest",
    "parallel_analysis",
    "pca",
    "q_mode",
    "reliability",
    "retention",
    "rotate",
    "schmid_leiman",
    "screen_items",
    "simulate",
]

# Pickles and tracebacks name a class by where users find it, so that private modules can move.
for _public in map(globals().get, __all__):
    if isinstance(_public, type):
        _public.__module__ = __name__

# Pickles of release 0.1.0 name these modules instead.
for _package, _modules in {
    "_analyses": "adequacy bootstrap fit_result fits q_mode reliability retention rotated scoring",
    "_input": "frames rotation",
}.items():
    _sys.modules |= {
        f"efakit._{_old}": _sys.modules[f"efakit.{_package}.{_old}"] for _old in _modules.split()
    }
_sys.modules["efakit._inputs"] = _sys.modules["efakit._input.tables"]

# What is imported on first use, and from where.
_REPORTS = {"Report": "report", "Summary": "document", "Table": "table", "analyze": "study"}

if _TYPE_CHECKING:
    from . import plot as plot, sklearn as sklearn
    from ._report.document import Summary as Summary
    from ._report.report import Report as Report
    from ._report.study import analyze
    from ._report.table import Table as Table
else:

    def __getattr__(name: str) -> object:
        if name in ("plot", "sklearn"):
            return _import_module(f"{__name__}.{name}")
        if name in _REPORTS:
            return getattr(_import_module(f"{__name__}._report.{_REPORTS[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *_REPORTS]

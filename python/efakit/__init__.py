"""Exploratory factor analysis and principal components."""

from ._errors import ConvergenceWarning, DataWarning, HeywoodWarning, InputError

__version__ = "0.1.0"

__all__ = [
    "ConvergenceWarning",
    "DataWarning",
    "HeywoodWarning",
    "InputError",
]

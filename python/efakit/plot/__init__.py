"""Plots for matplotlib. Each draws on the Axes `ax`, or on a new figure, and returns the Axes."""

from ._diagram import diagram
from ._heat_map import loadings
from ._planes import biplot, factor_plane
from ._profiles import profiles
from ._scree import scree

__all__ = ["biplot", "diagram", "factor_plane", "loadings", "profiles", "scree"]

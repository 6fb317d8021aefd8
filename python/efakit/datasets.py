"""Classic data sets to try things on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._input.sample import Sample

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["harman74", "holzinger_swineford", "us_state_names", "us_states"]


def holzinger_swineford() -> Sample:
    """Nine mental tests taken by 301 pupils: three visual, three verbal and three of speed.

    Holzinger and Swineford (1939), as x1 to x9 of HolzingerSwineford1939 in the R package lavaan.
    """
    names, cells = _table("holzinger_swineford")
    return Sample(cells.astype(float), names=names)


def harman74() -> Sample:
    """The correlations of 24 psychological tests taken by 145 pupils, usually given four factors.

    Holzinger and Swineford's data in Harman (1976), Modern Factor Analysis, as Harman74.cor in R.
    """
    names, cells = _table("harman74")
    return Sample.from_matrix(cells.astype(float), n_obs=145, names=names)


def us_states() -> Sample:
    """Eight indicators of the 50 US states in the 1970s. `us_state_names()` labels the rows.

    Population (thousands), income (dollars a head), illiteracy (%), life expectancy (years), murders
    (per 100,000), high-school graduates (%), days of frost a year and area (square miles).
    US Bureau of the Census (1977), as state.x77 in R.
    """
    names, cells = _table("us_states")
    return Sample(cells[:, 1:].astype(float), names=names[1:])


def us_state_names() -> list[str]:
    """The states, in the order of the rows of `us_states()`."""
    _, cells = _table("us_states")
    return [str(name) for name in cells[:, 0]]


def _table(name: str) -> tuple[list[str], NDArray[np.str_]]:
    from importlib.resources import files  # slow to import, and most programs never need it

    text = (files("efakit") / "data" / f"{name}.csv").read_text(encoding="ascii")
    header, *rows = (line.split(",") for line in text.splitlines())
    return header, np.array(rows)

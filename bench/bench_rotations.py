"""Rotation alone, from one start."""

import objectives
import pytest
from calls import read
from peers import in_r
from results import TARGETS
from workloads import HUGE, MEDIUM, SMALL, by_width

import efakit as ek

SECTION = TARGETS
PEERS = {
    "varimax": ("stats::varimax", "stats::varimax(unrotated)"),
    "oblimin": ("GPArotation", "oblimin(unrotated)"),
    "geomin": ("GPArotation", "geominQ(unrotated)"),
}


def compare_rotation(compare, name, size, row, target):
    unrotated = size.unrotated()
    compare(
        f"{name} of {size.p:,} x {size.m} loadings",
        read("loadings", lambda: ek.rotate(unrotated, ek.Rotation(name, n_starts=1))),
        in_r(*PEERS[name], {"loadings": "result$loadings"}, unrotated=unrotated),
        row=row,
        target=target,
        objective=getattr(objectives, name),
    )


@pytest.mark.parametrize("size", [SMALL, MEDIUM, HUGE], ids=by_width)
def test_row11_varimax(compare, size):
    compare_rotation(compare, "varimax", size, 11, 15)


@pytest.mark.parametrize(("size", "target"), [(SMALL, 60), (MEDIUM, 25), (HUGE, 10)], ids=by_width)
@pytest.mark.parametrize("name", ["oblimin", "geomin"])
def test_row12_oblique(compare, name, size, target):
    compare_rotation(compare, name, size, 12, target)

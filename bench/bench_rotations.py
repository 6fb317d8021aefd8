"""Rotation alone. The peers make one start."""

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


def compare_rotation(compare, name, size, row, target, n_starts=1):
    unrotated = size.unrotated()
    compare(
        f"{name} of {size.p:,} x {size.m} loadings" + (", defaults" if n_starts == "auto" else ""),
        read("loadings", lambda: ek.rotate(unrotated, ek.Rotation(name, n_starts=n_starts))),
        in_r(*PEERS[name], {"loadings": "result$loadings"}, unrotated=unrotated),
        row=row,
        target=target,
        objective=getattr(objectives, name),
    )


@pytest.mark.parametrize(("size", "target"), [(SMALL, 45), (MEDIUM, 30), (HUGE, 30)], ids=by_width)
def test_row11_varimax(compare, size, target):
    compare_rotation(compare, "varimax", size, 11, target)


@pytest.mark.parametrize(("size", "target"), [(SMALL, 60), (MEDIUM, 25), (HUGE, 10)], ids=by_width)
@pytest.mark.parametrize("name", ["oblimin", "geomin"])
def test_row12_oblique(compare, name, size, target):
    compare_rotation(compare, name, size, 12, target)


@pytest.mark.parametrize(("size", "target"), [(SMALL, 20), (MEDIUM, 6)], ids=by_width)
def test_row25_geomin_with_defaults(compare, size, target):
    compare_rotation(compare, "geomin", size, 25, target, n_starts="auto")

"""One fit through each interface, beside the bare array call. A ratio of 1 means that it costs nothing."""

import os
import subprocess

import numpy as np
import pytest
from calls import fit_data, fit_matrix
from peers import Peer, UnavailableError, in_python
from results import INTERFACES
from workloads import LARGE, MEDIUM, SMALL, TINY, Size, by_width

import efakit as ek

SECTION = INTERFACES
LONG = Size(200_000, 50, 5)


def bare(data, size):
    return in_python("a float64 array", fit_data(data, size))


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("size", [SMALL, LONG], ids=by_width)
def test_frame(compare, library, size):
    data = size.data()
    frame = pytest.importorskip(library).DataFrame(
        {f"item{i}": column for i, column in enumerate(data.T.copy())}
    )
    compare(f"a {library} frame, {size}", fit_data(frame, size), bare(data, size))


@pytest.mark.parametrize("size", [SMALL, LONG], ids=by_width)
def test_estimator(compare, size):
    estimator = pytest.importorskip("efakit.sklearn", exc_type=ImportError).FactorAnalysis
    data = size.data()
    peer = in_python("a float64 array", lambda: ek.fit(data, size.m, rotation="varimax").loadings)
    compare(f"the estimator, {size}", lambda: estimator(size.m, rotation="varimax").fit(data), peer)


@pytest.mark.parametrize(("dtype", "order"), [("float64", "F"), ("float32", "C")])
def test_layout(compare, dtype, order):
    data = LONG.data()
    compare(f"{dtype} in {order} order, {LONG}", fit_data(data.astype(dtype, order), LONG), bare(data, LONG))


def test_chunks(compare):
    data = LONG.data()
    chunks = np.split(data, 20)
    compare(
        f"20 chunks, {LONG}",
        lambda: ek.fit(ek.Sample.from_chunks(chunks), LONG.m, n_starts=1),
        bare(data, LONG),
    )


def in_cpp(job, size, values, *more):
    """The times that fits.cpp prints."""
    program = os.environ.get("EFAKIT_BENCH_PROGRAM")
    if not program:
        raise UnavailableError("EFAKIT_BENCH_PROGRAM does not name the program built from fits.cpp")
    command = [program, job, *map(str, (size.n, size.p, size.m, *more))]
    printed = subprocess.run(command, input=values.tobytes(), capture_output=True, check=True).stdout
    return [float(each) for each in printed.split()]


@pytest.mark.parametrize("size", [TINY, SMALL, MEDIUM, LARGE], ids=by_width)
def test_cpp(compare, size):
    corr = size.corr()
    peer = Peer("C++", lambda: (*in_cpp("fit", size, corr), None))
    compare(f"Python, ML from a matrix, {size}", fit_matrix(corr, size), peer)


@pytest.mark.parametrize(("rows", "order"), [(1, "C"), (256, "C"), (20_000, "C"), (20_000, "F")])
@pytest.mark.parametrize("size", [Size(20_000, 25, 5), Size(20_000, 500, 10)], ids=by_width)
def test_scorer(measure, size, rows, order):
    try:
        ours, bare = in_cpp("score", size, size.data(), rows, order)
    except UnavailableError as error:
        pytest.skip(str(error))
    work = f"{rows:,} x {size.p}, {size.m} in {order} order ({ours / rows * 1e9:.0f} ns a row)"
    measure(f"the C++ scorer over Eigen's bare product, {work}", ours / bare, "times", 1.5)

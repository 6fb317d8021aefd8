"""Memory, growth with size and import time, each in a fresh process."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from irregular import LISTED, SPARSE, term_counts, with_listings
from scipy import sparse
from workloads import TALL, TINY, WIDE, Size

import efakit as ek

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")

PROBE = Path(__file__).with_name("probe.py")
IMPORT = "import numpy, time; start = time.perf_counter(); import efakit; print(time.perf_counter() - start)"
# Ten times the work, and a fifth more because the smaller input may fit in the cache.
TENFOLD = 12
SIMPLE = np.kron(np.eye(3), [[0.8], [0.7], [0.6], [0.5]])


@pytest.fixture
def probe(tmp_path):
    """probe(call, array): the seconds that the call takes, and its peak megabytes beyond the input."""

    def run(call, array):
        path = tmp_path / ("input.npz" if sparse.issparse(array) else "input.npy")
        (partial(sparse.save_npz, compressed=False) if sparse.issparse(array) else np.save)(path, array)
        printed = subprocess.check_output([sys.executable, PROBE, path, call])
        path.unlink()
        return json.loads(printed)

    return run


def fit(size):
    return f"ek.fit(array, {size.m}, n_starts=1).loadings"


def batch(size):
    return f"ek.fit_matrices(array, {size.m}, {size.n}, n_starts=1).loadings"


@pytest.mark.parametrize(("dtype", "order"), [("float64", "C"), ("float32", "F")])
@pytest.mark.parametrize(("size", "limit"), [(TALL, 20), (WIDE, 32)], ids=["tall", "wide"])
def test_memory(measure, probe, size, limit, dtype, order):
    _, megabytes = probe(fit(size), size.data().astype(dtype, order))
    measure(f"extra memory, ML from {dtype} in {order} order, {size}", megabytes, "MB", limit)


def measure_growth(measure, work, small, large):
    measure(f"time at ten times the {work}", large[0] / small[0], "times", TENFOLD)
    measure(f"extra memory at ten times the {work}", large[1] / small[1], "times", TENFOLD)


def test_scaling_in_rows(measure, probe):
    data = TALL.data()
    small, large = (probe(fit(TALL), rows) for rows in (data[: TALL.n // 10], data))
    measure_growth(measure, "rows (100,000 to 1,000,000 x 50)", small, large)


def test_scaling_in_columns(measure, probe):
    small, large = (probe(fit(size), size.data()) for size in (WIDE, WIDE.times(p=10)))
    measure_growth(measure, "columns (200 x 20,000 to 200,000)", small, large)


def test_scaling_of_sparse_data(measure, probe):
    small, large = (probe(fit(size), term_counts(size)) for size in (SPARSE, SPARSE.times(n=10)))
    measure_growth(measure, "sparse rows (20,000 to 200,000 x 5,000, 5% filled)", small, large)
    measure("extra memory, ML from those 200,000 sparse rows", large[1], "MB")


def test_scaling_of_incomplete_rows(measure, probe):
    call = f"ek.fit(array, {LISTED.m}, missing='fiml', n_starts=1).loadings"
    small, large = (probe(call, with_listings(LISTED.times(p=times))) for times in (10, 100))
    measure_growth(measure, "columns with gaps (252 x 4,710 to 47,100)", small, large)
    measure("extra memory, ML from those 47,100 columns with gaps", large[1], "MB")


def test_scaling_in_batch(measure, probe):
    matrices = TINY.matrices(10_000)
    small, large = (probe(batch(TINY), np.tile(matrices, (copies, 1, 1))) for copies in (10, 100))
    measure_growth(measure, "batch (100,000 to 1,000,000 fits)", small, large)
    measure("one million ML fits of 12 x 12 matrices in one call", large[0], "s")
    measure("their extra memory, results included", large[1], "MB")


def test_scaling_in_simulation(measure, probe):
    call = "ek.simulate(array, 300, thresholds=[-1, 0, 1], n_samples={})"
    small, large = (probe(call.format(count), SIMPLE) for count in (2_000, 20_000))
    measure_growth(measure, "simulation (2,000 to 20,000 samples of 300 x 12)", small, large)


def test_scaling_in_replications(measure, probe):
    call = (
        "ek.fit_many(array, 3, correlation='polychoric', rotation='oblimin')"
        f".align({SIMPLE.tolist()}).standard_errors()"
    )
    samples = ek.simulate(SIMPLE, 300, thresholds=[-1, 0, 1], n_samples=10_000)
    small, large = (probe(call, samples[:count]) for count in (1_000, 10_000))
    measure_growth(measure, "ordinal batch with errors and tests (1,000 to 10,000 of 300 x 12)", small, large)


def test_scaling_in_windows(measure, probe):
    data = Size(10_249, 100, 5).data()
    data[:100, ::10] = np.nan
    call = "ek.fit_rolling(array, 5, 250, halflife=100)"
    small, large = (probe(call, data[: 249 + count]) for count in (1_000, 10_000))
    measure_growth(measure, "rolling windows (1,000 to 10,000 of 250 x 100)", small, large)


def test_import_time(measure, monkeypatch, tmp_path):
    # The first import compiles the bytecode, as pip does when it installs.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path))
    seconds = min(float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(5))
    measure("import efakit, after NumPy", 1000 * seconds, "ms", 30)

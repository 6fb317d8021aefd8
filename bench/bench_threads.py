"""The same call on two threads and on one."""

from functools import partial

import calls
import pytest
from peers import in_python
from results import THREADS
from workloads import LARGE, SMALL, SURVEY, TALL, TINY, by_width

SECTION = THREADS


@pytest.fixture
def compare_threads(compare):
    def run(row, work, call):
        compare(work, call(n_threads=2), in_python("one thread", call(n_threads=1)), row=row, target=1.7)

    return run


def test_batch(compare_threads):
    compare_threads(13, f"10,000 ML fits of {TINY}", partial(calls.fit_batch, TINY.matrices(10_000), TINY))


@pytest.mark.parametrize(("row", "size"), [(16, TALL), (17, LARGE)], ids=by_width)
def test_ml_from_data(compare_threads, row, size):
    compare_threads(row, f"ML from data, {size}", partial(calls.fit_data, size.data(), size))


@pytest.mark.parametrize("size", [SMALL, SURVEY], ids=by_width)
def test_polychoric(compare_threads, size):
    call = partial(calls.correlate, size.likert(), method="polychoric")
    compare_threads(20, f"polychoric, {size.n:,} x {size.p}", call)


@pytest.mark.parametrize("size", [SMALL, SURVEY], ids=by_width)
def test_parallel_analysis(compare_threads, size):
    compare_threads(
        21, f"parallel analysis, {size.n:,} x {size.p}", partial(calls.parallel_analysis, size.data())
    )


def test_bootstrap(compare_threads):
    compare_threads(22, f"bootstrap of {SMALL}", partial(calls.bootstrap, SMALL.data(), SMALL))

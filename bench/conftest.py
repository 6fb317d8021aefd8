"""Times efakit with pytest-benchmark and each peer straight after it, then prints the ratios."""

import os

# One thread on every side. The libraries read these when they load, and R inherits them.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", POLARS_MAX_THREADS="1")
# These would keep the peers' OpenBLAS from its best code for this processor.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import pytest
from peers import UnavailableError
from results import FOLDER, Comparison, Measurement, Results, describe_machine, scaled_target

from efakit import _core

results = Results()


@pytest.fixture
def compare(benchmark, request):
    """compare(work, ours, peer): time both calls, and score both answers by `objective`."""

    def run(work, ours, peer=None, *, row=None, target=None, objective=None):
        answer = benchmark(ours)
        found = Comparison(
            request.module.SECTION, row, work, benchmark.stats["min"], target=scaled_target(target)
        )
        results.comparisons.append(found)
        if objective:
            found.objective = float(objective(answer))
        if peer is None:
            return
        found.peer = peer.name
        try:
            found.peer_seconds, peer_answer = peer.run()
        except UnavailableError as error:
            pytest.skip(f"no time for {peer.name}: {error}")
        if objective and peer_answer is not None:
            found.peer_objective = float(objective(peer_answer))

    return run


@pytest.fixture
def record():
    """record(comparison): keep one that a benchmark has timed by itself."""
    return results.comparisons.append


@pytest.fixture
def measure():
    """measure(what, value, unit, limit): record a figure that should stay under its limit."""
    return lambda *fields: results.measurements.append(Measurement(*fields))


def pytest_terminal_summary(terminalreporter):
    if not results.comparisons and not results.measurements:
        return
    results.machine = describe_machine()
    results.save(_core.instruction_set())
    terminalreporter.write_line(f"\n{results.to_markdown()}\nSaved in {FOLDER}")

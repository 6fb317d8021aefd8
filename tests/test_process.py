"""efakit as a guest in a process that shares it between threads, exits under it, or can start no threads."""

import os
import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_equal

import efakit as ek

TESTS = ek.datasets.holzinger_swineford().data
USES = [
    lambda fit: fit.scores(TESTS),
    lambda fit: fit.statistics.chi2,
    lambda fit: fit.standard_errors(),
    lambda fit: fit.summary(),
    lambda fit: pickle.loads(pickle.dumps(fit)).loadings,
    lambda fit: ek.fit(fit.sample, 3, rotation="oblimin").loadings,
]


def test_threads_share_a_fit_whose_results_are_still_to_be_computed():
    expected = [use(ek.fit(TESTS, 3)) for use in USES]
    with ThreadPoolExecutor(8) as pool:
        for _ in range(20):
            fit = ek.fit(TESTS, 3)
            futures = [pool.submit(use, fit) for use in 3 * USES]
            assert_equal([future.result() for future in futures], 3 * expected)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python needs its GIL")
def test_the_gil_stays_off():
    subprocess.run([sys.executable, "-c", "import sys, efakit; assert not sys._is_gil_enabled()"], check=True)


DAEMONS = """
import contextlib, threading, time
import numpy as np
import efakit as ek

data = ek.datasets.holzinger_swineford().data
fit = ek.fit(data, 3)
tall = np.random.default_rng(0).standard_normal((20_000, 4))
# Free-threaded Python itself can deadlock if it exits while a daemon thread imports, and so defines classes.
with contextlib.suppress(ImportError):
    ek.bootstrap(data, 3, n_replications=2, progress=True)

def work(started):
    started.set()
    while True:
        with contextlib.suppress(ek.InputError):
            {call}

class Lingering:
    # Keeps the interpreter in its shutdown for long enough that every thread asks for the GIL.
    def __del__(self, sleep=time.sleep, refusal=OSError):
        try:
            sleep(0.15)
        except refusal:  # Windows cannot sleep by now.
            pass

import sys
sys.modules["lingering"] = Lingering()
for _ in range(3):
    started = threading.Event()
    threading.Thread(target=work, args=[started], daemon=True).start()
    started.wait()
time.sleep(0.1)
"""


@pytest.mark.parametrize(
    "call",
    [
        "ek.fit(data, 3)",
        "ek.fit(fit.sample, 8)",
        "ek.congruence(tall, tall)",
        "ek.bootstrap(data, 3, n_replications=200_000, n_threads=2)",
        "ek.bootstrap(data, 3, n_replications=200_000, n_threads=2, progress=True)",
    ],
    ids=["short", "refused", "copying", "long", "progress"],
)
def test_python_exits_while_daemon_threads_are_at_work(call):
    if "progress" in call:
        pytest.importorskip("tqdm")
    # Unbuffered, since Python itself aborts if a daemon thread holds the lock of stderr's buffer.
    command = [sys.executable, "-u", "-c", DAEMONS.format(call=call)]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr


NO_THREADS = """
import threading
import numpy as np
import efakit as ek

try:
    threading.Thread().start()
    raise SystemExit(77)
except RuntimeError:
    pass
data = np.random.default_rng(0).standard_normal((20_000, 100))
assert np.array_equal(ek.Sample(data, n_threads=4).corr, ek.Sample(data, n_threads=1).corr)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_work_goes_on_when_no_thread_can_start():
    # A new thread's stack takes the size of the stack limit, which here exceeds the address space.
    limited = 'ulimit -s 16000000 && ulimit -v 8000000 || exit 77; exec "$0" -c "$1"'
    run = subprocess.run(
        ["sh", "-c", limited, sys.executable, NO_THREADS],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    if run.returncode == 77:
        pytest.skip("these limits do not stop threads here")
    assert run.returncode == 0, run.stderr

"""efakit as a guest in a process that exits under it, or that can start no threads."""

import os
import subprocess
import sys

import pytest

DAEMONS = """
import contextlib, threading, time
import numpy as np
import efakit as ek

data = ek.datasets.holzinger_swineford().data
fit = ek.fit(data, 3)
tall = np.random.default_rng(0).standard_normal((20_000, 4))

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

"""The tools that efakit is timed against."""

import json
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from types import SimpleNamespace

import numpy as np

BUDGET = 0.5  # seconds spent repeating a quick call
PATIENCE = 4.0  # a slow call runs three times, or until this many seconds have passed


class UnavailableError(Exception):
    """The peer is not installed, or could not solve the problem."""


@dataclass(frozen=True)
class Peer:
    name: str
    # Returns the best time in seconds, and the answer under efakit's attribute names.
    run: Callable[[], tuple[float, object]]

    def scaled(self, timed, wanted):
        """A peer that was given `timed` replicates, with its time scaled up to `wanted`."""

        def run():
            seconds, answer = self.run()
            return seconds * wanted / timed, answer

        return Peer(f"{self.name} (scaled from {timed})", run)


def best_time(call, budget=BUDGET):
    times = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < PATIENCE):
        start = perf_counter()
        result = call()
        times.append(perf_counter() - start)
    return min(times), result


def in_python(name, call, keep=lambda result: result, needs="numpy"):
    """`call` is timed; `keep` then puts its result in efakit's terms."""

    def run():
        if not find_spec(needs):
            raise UnavailableError(f"{needs} is not installed")
        seconds, result = best_time(call)
        return seconds, keep(result)

    return Peer(name, run)


def in_r(name, call, keep=None, budget=BUDGET, **inputs):
    """`call` is timed with `inputs` as R arrays; `keep` maps attribute names to R code on `result`."""

    def run():
        session = r_session()
        if session is None:
            raise UnavailableError(
                "R with psych, GPArotation, lavaan and jsonlite was not found; set RSCRIPT"
            )
        return session.time(call, keep or {}, inputs, budget)

    return Peer(name, run)


def factanal(size, budget=BUDGET, **matrix_or_data):
    """R's ML fit with varimax, from `covmat=` or `x=`."""
    [argument] = matrix_or_data
    call = f"factanal({argument} = {argument}, factors = {size.m}, n.obs = {size.n})"
    keep = {"loadings": "result$loadings", "uniquenesses": "result$uniquenesses"}
    return in_r("factanal", call, keep, budget, **matrix_or_data)


def psych_fa(size, corr, method):
    call = f"fa(corr, {size.m}, n.obs = {size.n}, fm = '{method}', rotate = 'varimax')"
    return in_r("psych", call, {"loadings": "result$loadings"}, corr=corr)


class RSession:
    def __init__(self):
        command = [os.environ.get("RSCRIPT") or "Rscript", str(Path(__file__).with_suffix(".R"))]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.versions = self._reply()

    def time(self, call, keep, inputs, budget):
        with TemporaryDirectory() as folder:
            files = {
                name: {"path": f"{folder}/{name}", "shape": array.shape} for name, array in inputs.items()
            }
            for name, array in inputs.items():
                array.T.tofile(files[name]["path"])
            request = {"call": call, "keep": keep, "inputs": files, "budget": budget, "patience": PATIENCE}
            print(json.dumps(request), file=self._process.stdin, flush=True)
            reply = self._reply()
        if "error" in reply:
            raise UnavailableError(f"R failed: {reply['error']}")
        return reply["seconds"], SimpleNamespace(**{name: np.array(reply["kept"][name]) for name in keep})

    def _reply(self):
        line = self._process.stdout.readline()
        if not line:
            raise UnavailableError("R has stopped")
        return json.loads(line)


@cache
def r_session():
    """The one R process of a run, or None. It ends when its input closes."""
    with suppress(OSError, UnavailableError):
        return RSession()
    return None

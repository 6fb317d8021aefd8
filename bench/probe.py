"""probe.py FILE CALL: evaluates CALL on the `array` in FILE, and prints [seconds, peak extra megabytes]."""

import re
import sys
from pathlib import Path

import numpy as np
from peers import best_time
from scipy import sparse

import efakit as ek


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def main(path, call):
    scope = {"ek": ek, "array": sparse.load_npz(path) if path.endswith(".npz") else np.load(path)}
    before = megabytes("VmRSS")
    # A virtual machine takes far longer to touch a page for the first time than to reuse one. A short call
    # is repeated, and its best time reuses pages, so a long one must have that chance too.
    eval(call, scope)
    # The result is dropped at once, so that two of them are never alive together.
    seconds, _ = best_time(lambda: eval(call, scope) is None)
    print([seconds, megabytes("VmHWM") - before])


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Writes python/efakit/_core.pyi from the compiled core. `make stubs` runs it."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from efakit import _core

STUBS = Path(__file__).parents[1] / "efakit/_core.pyi"
HEADER = '"""The compiled core. `make stubs` writes this file from the bindings."""\n\n'


def run(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


with TemporaryDirectory() as folder:
    run("pybind11_stubgen", "--exit-code", "--output-dir", folder, _core.__name__)
    [generated] = Path(folder).rglob("*.pyi")
    STUBS.write_text(HEADER + generated.read_text())
run("ruff", "format", STUBS)
run("ruff", "check", "--fix", "--unsafe-fixes", STUBS)
run("ruff", "format", STUBS)

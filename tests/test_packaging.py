"""What the installed package promises: a cheap import, its instruction set, types, and one version."""

import os
import re
import subprocess
import sys
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

import pytest

import efakit as ek

CHECKOUT = Path(__file__).parents[1]


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_a_fit_imports_no_third_party_package_but_numpy():
    result = run_python(
        "import sys, numpy; before = set(sys.modules); import efakit as ek;"
        "ek.fit(ek.datasets.holzinger_swineford(), 3).summary();"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert set(result.stdout.split()) - {"numpy"} == {"efakit"}, result.stderr


def test_the_requested_instruction_set_is_the_one_used():
    assert ek._core.instruction_set() == (
        os.environ.get("EFAKIT_ISA") or ek._core.usable_instruction_sets()[-1]
    )


def test_an_unknown_instruction_set_is_refused():
    assert "EFAKIT_ISA=avx9 cannot run here" in run_python("import efakit", EFAKIT_ISA="avx9").stderr


@pytest.mark.parametrize("name", ["py.typed", "_core.pyi"])
def test_types_are_shipped(name):
    assert (files("efakit") / name).is_file()


def test_every_public_name_exists():
    assert [name for name in ek.__all__ if not hasattr(ek, name)] == []


def test_the_versions_agree():
    assert f'\nversion = "{ek.__version__}"\n' in (CHECKOUT / "pyproject.toml").read_text(encoding="utf-8")
    assert f"project(efakit VERSION {ek.__version__} " in (CHECKOUT / "CMakeLists.txt").read_text(
        encoding="utf-8"
    )


def test_each_extra_installs_what_the_messages_promise():
    source = "".join(path.read_text(encoding="utf-8") for path in (CHECKOUT / "python").rglob("*.py"))
    project = (CHECKOUT / "pyproject.toml").read_text(encoding="utf-8")
    promises = set(re.findall(r'require\("(\w+)[\w.]*", "(\w+)"\)', source))
    assert ("pandas", "frames") in promises
    for package, extra in promises:
        names = re.findall(r'"([\w-]+)', re.search(rf"\n{extra} = .*", project)[0])
        assert package in {path.parts[0] for name in names for path in distribution(name).files}


def test_the_umbrella_header_includes_every_public_header():
    folder = CHECKOUT / "cpp/include/efakit"
    included = re.findall(r'#include "efakit/(.+)"', (folder / "efakit.hpp").read_text(encoding="utf-8"))
    assert {*included, "efakit.hpp"} == {header.name for header in folder.glob("*.hpp")}


def test_the_shared_library_exports_every_public_function():
    text = "".join(
        path.read_text(encoding="utf-8") for path in (CHECKOUT / "cpp/include/efakit").glob("*.hpp")
    )
    declarations = re.findall(
        r"^(?:\[\[nodiscard\]\]|void|EFAKIT_API) (?:[^;{]|\{\})*\);", text, re.MULTILINE
    )
    assert any(" fit(" in each for each in declarations)
    assert [each for each in declarations if "EFAKIT_API" not in each] == []

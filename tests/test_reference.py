"""The API reference is that of today's docstrings."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("sklearn")

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "write_reference.py"))


def test_every_public_name_has_a_docstring():
    sections = SCRIPT["reference"]().split("\n## ")
    lines = [(section.split()[0], line) for section in sections for line in section.splitlines()]
    assert [each for each in lines if SCRIPT["MISSING"] in each[1]] == []
    assert ("Fit", "- `n_obs`: The number of rows used.") in lines


def test_the_reference_is_current():
    assert SCRIPT["PAGE"].read_text(encoding="utf-8") == SCRIPT["reference"](), "Run docs/write_reference.py."

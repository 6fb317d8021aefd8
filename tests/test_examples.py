"""The examples and the code in the manual run as they are written."""

import ast
import builtins
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import efakit as ek

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    yield
    pytest.importorskip("matplotlib.pyplot").close("all")


def run(example):
    return runpy.run_path(str(ROOT / "examples" / f"{example}.py"))


def test_demo(capsys):
    run("demo")
    assert "Rotated factor matrix" in capsys.readouterr().out


def test_questionnaire_recovers_its_scales():
    groups = run("questionnaire")["boot"].fit.groups.reshape(3, 5)
    assert (groups == groups[:, :1]).all()
    assert set(groups[:, 0]) == {0, 1, 2}
    assert "Pattern matrix" in Path("questionnaire.html").read_text(encoding="utf-8")


def test_regions_rank_murder_against_a_state():
    found = run("regions")
    assert found["report"].composite.score.corr(found["frame"]["murder"]) < -0.5
    assert "综合得分" in Path("regions_zh.html").read_text(encoding="utf-8")


def test_simulation_recovers_strong_factors(capsys):
    assert run("simulation")["recovered"].all()
    assert len(capsys.readouterr().out.splitlines()) == 10


def undefined_names(code, namespace):
    used, bound = set(), set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg | ast.FunctionDef | ast.ExceptHandler):
            bound.add(node.arg if isinstance(node, ast.arg) else node.name)
    return used - bound - namespace.keys() - vars(builtins).keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual(page):
    """A page's blocks run in order. Those that need the reader's own variables or files are only parsed."""
    namespace = {"ek": ek, "np": np}
    for code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if undefined_names(code, namespace) and "import efakit" not in code:
            continue
        try:
            exec(compile(code, page.name, "exec"), namespace)
        except FileNotFoundError as error:
            if f'"{Path(error.filename).name}"' not in code:
                raise

"""The examples and the code in the manual run as they are written."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from support import factor_data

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


@pytest.fixture
def _without_chinese_fonts(monkeypatch):
    from matplotlib.font_manager import fontManager

    from efakit._report.canvas import _cjk_font

    monkeypatch.setattr(
        fontManager, "ttflist", [font for font in fontManager.ttflist if "DejaVu" in font.name]
    )
    _cjk_font.cache_clear()
    yield
    _cjk_font.cache_clear()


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


@pytest.mark.usefixtures("_without_chinese_fonts")
def test_plots_are_labelled_in_english_if_no_font_has_chinese():
    # A missing glyph is a warning, and so an error here.
    run("regions")
    assert "data:image/png" in Path("regions_zh.html").read_text(encoding="utf-8")
    report = ek.analyze(ek.datasets.holzinger_swineford(), language="zh")
    for plot in ek.plot.scree, ek.plot.loadings, ek.plot.factor_plane, ek.plot.biplot, ek.plot.diagram:
        plot(report).figure.draw_without_rendering()
    assert ek.plot.scree(report).get_ylabel() == "Eigenvalue"


def test_simulation_shows_that_only_polychoric_intervals_cover(capsys):
    run("simulation")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    coverage = {tuple(row[:3]): float(row[5].rstrip("%")) for row in rows}
    assert all(93 < value < 96 for key, value in coverage.items() if key[2] == "polychoric")
    assert coverage["skewed", "1000", "pearson"] < 75


def test_the_risk_model_forecasts_volatility():
    names = run("risk_model")
    assert 0.9 < (names["realised"] / names["forecast"]).std() < 1.2


def readers_own(page):
    """The variables and files that a page leaves to its reader."""
    if page.name == "correlations.md":
        return {"items": np.digitize(factor_data(500, 12, 3), [-1, -0.3, 0.3, 1])}
    if page.name == "questionnaires.md":
        answers = np.digitize(factor_data(500, 15, 3), [-1, -0.3, 0.3, 1])
        return {"frame": pytest.importorskip("pandas").DataFrame(answers).add_prefix("q")}
    if page.name == "scale.md":
        pd, dd = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
        answers = pd.DataFrame(factor_data(1000, 25, 5)).add_prefix("item")
        np.save("answers.npy", answers)
        answers.to_csv("answers.csv", index=False)
        dd.from_pandas(answers, npartitions=2).to_parquet("answers")
        return {"pd": pd, "dd": dd}
    return {}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual(page):
    """Every block of a page runs, in order."""
    namespace = {"ek": ek, "np": np, **readers_own(page)}
    for code in BLOCK.findall(page.read_text(encoding="utf-8")):
        exec(compile(code, page.name, "exec"), namespace)

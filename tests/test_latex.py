"""The LaTeX export compiles, and the PDF has all of it on its pages. These run only where TeX is."""

import re
import shutil
import subprocess
from collections import Counter
from unicodedata import normalize

import pytest
from support import factor_data
from test_formats import DATA, NAMES

import efakit as ek

ENGINES = ["pdflatex", "xelatex", "lualatex"]
QUESTION = "How often in the last two weeks have you been bothered by trouble falling or staying asleep? "


def output(*command, **options):
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", **options
    )


def typeset(source, folder, engine="pdflatex", needs=()):
    """The text of the PDF. Nothing may stick out of a page or be missing from a font."""
    if not all(map(shutil.which, [engine, "kpsewhich", "pdftotext"])):
        pytest.skip(f"needs {engine} and pdftotext")
    fonts = [] if engine == "pdflatex" else ["fontspec.sty", "luaotfload-main.lua", "lmroman10-regular.otf"]
    if output("kpsewhich", "booktabs.sty", "geometry.sty", *fonts, *needs).returncode:
        pytest.skip("needs more of TeX's packages")
    (folder / "report.tex").write_text(source, encoding="utf-8")
    run = output(engine, "-halt-on-error", "report.tex", cwd=folder)
    assert run.returncode == 0, run.stdout[-2000:]
    log = (folder / "report.log").read_text(encoding="utf-8", errors="replace")
    assert re.findall("(?:Overfull|Missing character|Float too large).*", log) == []
    return normalize("NFKC", output("pdftotext", "-layout", "report.pdf", "-", cwd=folder).stdout)


def assert_has_every_number(text, table):
    wanted = Counter(f"{abs(value):.3f}" for value in table.values.ravel())
    assert not wanted - Counter(re.findall(r"\d\.\d{3}", text))


@pytest.mark.parametrize("engine", ENGINES)
def test_markup_in_names_compiles(engine, tmp_path):
    report = ek.analyze(DATA, 3, names=NAMES, less_is_better=NAMES, labels=NAMES * 33 + NAMES[:4])
    assert "<script>&amp;" in typeset(report.to_latex(), tmp_path, engine)


@pytest.mark.parametrize(
    ("p", "m", "label"),
    [
        (30, 3, QUESTION * 2),
        (36, 12, QUESTION),
        (90, 30, "x"),
        (9, 3, "WWW_mmm_" * 12),
        (9, 3, QUESTION * 60),
    ],
    ids=["tall", "wide", "many factors", "one word", "longer than a page"],
)
def test_no_row_or_column_leaves_the_page(p, m, label, tmp_path):
    sample = ek.Sample(factor_data(2000, p, m), names=[f"{j} {label}" for j in range(p)])
    report = ek.analyze(sample, m, method="pc", rotation="promax", max_rows=None, n_replications=20)
    assert_has_every_number(typeset(report.to_latex(), tmp_path), report["loadings"])
    tables = "".join(report[key].to_latex() for key in ("loadings", "variance"))
    article = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    assert_has_every_number(typeset(article + tables + r"\end{document}", tmp_path), report["loadings"])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("cyrillic", [False, True])
def test_european_letters_are_printed(engine, cyrillic, tmp_path):
    names = [
        "Größe",
        "cafe\u0301",
        "“don’t” – «no»",
        "Þórður ząb Łódź",
        "Ελλάδα",
        "α ≤ 5 €",
        "🙂" * 12,
        "ışık",
    ]
    report = ek.analyze(DATA, 3, names=[*names, "Тревога їжак" if cyrillic else "Čeština"])
    # Without cm-super pdfTeX draws Cyrillic from bitmaps, whose text cannot be read back.
    text = typeset(
        report.to_latex(), tmp_path, engine, ["textalpha.sty", "t2aenc.def", "lmodern.sty", "sfrm0900.pfb"]
    )
    for word in (
        "Größe",
        "café",
        "“don’t”",
        "Þórður",
        "Ελλάδα",
        "≤",
        "[U+1F642]",
        "Тревога" if cyrillic else "Čeština",
    ):
        assert word in text


def test_chinese_with_other_scripts(tmp_path):
    names = ["人均生产总值" * 12, "失业率（%）", "“满意”", "α ≥ 1", "Тревога", "café", *"abc"]
    report = ek.analyze(DATA, 3, names=names, language="zh", composite=True)
    text = typeset(report.to_latex(), tmp_path, "xelatex", ["ctex.sty", "FandolSong-Regular.otf"])
    assert "Тревога" in text
    assert_has_every_number(text, report["loadings"])

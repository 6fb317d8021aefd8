"""Names stay inert text in every format."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from unicodedata import east_asian_width

import pytest

import efakit as ek

NAMES = [
    "<script>&amp;",
    "a_b_ *c* `d`",
    "x|y\\",
    "two\nlines",
    "=1+1",
    "$\\frac{$ 5%",
    "[a](b) #~^",
    "#N/A",
    "é\x1b",
]
SHOWN = [name.replace("\n", " ").replace("\x1b", " ") for name in NAMES]
DATA = ek.datasets.holzinger_swineford().data


@pytest.fixture(scope="module")
def report():
    return ek.analyze(DATA, 3, names=NAMES, sort=False, less_is_better=NAMES, labels=NAMES * 33 + NAMES[:4])


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.links = set(), set(), []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.add(data)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_text_aligns_chinese_names(language):
    names = ["人均生产总值", "x2", "失业率（%）", "e\u0301", *"abcde"]
    for table in ek.analyze(DATA, 3, names=names, method="pc", language=language).tables().values():
        lines = str(table).replace("\u0301", "").splitlines()
        rules = [i for i, line in enumerate(lines) if set(line) == {"-"}]
        widths = {
            sum(1 + (east_asian_width(c) in "WF") for c in line)
            for line in lines[rules[1] - 1 : rules[2]][:5]
        }
        assert len(widths) == 1


def test_text_has_no_control_characters(report):
    assert "two lines" in str(report)
    assert "\x1b" not in str(report)


def test_html_is_inert_and_self_contained(report, tmp_path):
    pytest.importorskip("matplotlib")
    page = report.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page
    parsed = Parsed(page)
    assert "script" not in parsed.tags
    assert parsed.texts >= set(SHOWN)
    assert [link[:15] for link in parsed.links] == ["data:image/png;"]


def test_markdown_keeps_its_columns(report):
    rows = [line for line in report["loadings"].to_markdown().splitlines() if line.startswith("|")]
    labels = []
    for row in rows[2:]:
        label, *numbers = re.findall(r"\|((?:\\.|[^|\\])+)(?=\|)", row)
        assert len(numbers) == 3
        assert not set(re.sub(r"\\.", "", label)) & set("<*_`[$")
        labels.append(Parsed(re.sub(r"\\(.)", r"\1", label.strip())).texts.pop())
    assert labels == [name.strip() for name in SHOWN]


def test_latex_escapes(report):
    table = report["loadings"].to_latex()
    assert "documentclass" not in table
    assert r"\$\textbackslash{}frac\{\$ 5\% & " in table
    assert r"\textless{}script\textgreater{}\&amp; & " in table


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(report, tmp_path):
    report.to_latex(tmp_path / "report.tex")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "report.tex"]
    subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def test_excel_holds_text_and_whole_numbers(report, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    report.to_excel(tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    rows = list(book["Rotated factor matrix"].values)[3:12]
    assert [row[0] for row in rows] == SHOWN
    assert [row[1] for row in rows] == pytest.approx(report.fit.loadings[:, 0], abs=1e-14)
    assert book["Composite score and ranking"].max_row > 301

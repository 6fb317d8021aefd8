"""Names stay inert text in every format."""

import re
from html.parser import HTMLParser
from unicodedata import east_asian_width

import pytest
from support import factor_data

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


def test_excel_holds_text_and_whole_numbers(report, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    report.to_excel(tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    rows = list(book["Rotated factor matrix"].values)[3:12]
    assert [row[0] for row in rows] == SHOWN
    assert [row[1] for row in rows] == pytest.approx(report.fit.loadings[:, 0], abs=1e-14)
    assert book["Composite score and ranking"].max_row > 301


def test_a_title_of_the_users_own_stays_text(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    table = ek.fit(DATA, 3).journal_table()
    table.title = "=Study 1: <a>/[b]?"
    table.to_excel(tmp_path / "table.xlsx")
    assert openpyxl.load_workbook(tmp_path / "table.xlsx").active["A1"].value == table.title
    assert table.title in Parsed(table.to_html()).texts


def test_a_wide_table_is_printed_in_panels():
    report = ek.analyze(ek.datasets.harman74(), 4)
    lines = str(report["correlation_matrix"]).splitlines()
    assert max(map(len, lines)) <= 100
    cells = [cell for line in lines if line.startswith("2. cubes") for cell in line.split()[2:]]
    assert cells == [f"{value:.3f}" for value in report.sample.corr[1]]


def ranked_rows(path, title="Composite"):
    sheets = [sheet for sheet in pytest.importorskip("openpyxl").load_workbook(path) if title in sheet.title]
    return [[row[0] for row in sheet.values if isinstance(row[-1], int | float)] for sheet in sheets]


def test_excel_holds_a_long_ranking_whole(tmp_path):
    pytest.importorskip("openpyxl")
    table = ek.analyze(factor_data(5500, 4, 1), 1, composite=True)["composite"]
    table.to_excel(tmp_path / "ranking.xlsx")
    assert ranked_rows(tmp_path / "ranking.xlsx") == [list(table.index)]


def test_a_table_too_long_for_a_sheet_runs_on_in_others(report, tmp_path, monkeypatch):
    openpyxl = pytest.importorskip("openpyxl")
    monkeypatch.setattr("efakit._report.excel._ROWS_IN_A_SHEET", 120)
    report.to_excel(tmp_path / "report.xlsx")
    parts = ranked_rows(tmp_path / "report.xlsx")
    assert len(parts) == 3
    labels = [SHOWN[NAMES.index(label)] for label in report["composite"].index]
    assert [label for part in parts for label in part] == labels
    assert max(sheet.max_row for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx")) <= 120

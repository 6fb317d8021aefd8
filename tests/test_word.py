"""Word documents."""

import io
import zipfile

import numpy as np
import pytest
from support import factor_data
from test_formats import DATA, NAMES, SHOWN

import efakit as ek

docx = pytest.importorskip("docx")


def opened(source, **options):
    file = io.BytesIO()
    source.to_docx(file, **options)
    return docx.Document(file)


def cells(table):
    return [["".join(cell.xpath(".//w:t/text()")) for cell in row.tc_lst] for row in table._element.tr_lst]


def test_names_stay_text_and_numbers_are_the_fits():
    factors = ["<w:b/>&", "a\x00b", "\ud800"]
    fit = ek.fit(DATA, 3, names=NAMES).rename(factors)
    heading, *rows = cells(opened(fit.summary(decimals=4)).tables[0])
    assert heading == ["Variable", "<w:b/>&", "a b", " "]
    assert [row[0] for row in rows] == SHOWN
    numbers = [[float(cell.replace("−", "-")) for cell in row[1:]] for row in rows]
    np.testing.assert_allclose(numbers, fit.loadings, atol=5e-5)


def test_tables_have_three_lines_and_repeat_their_headings():
    table = opened(ek.fit(DATA, 3).tables()["variance"]).tables[0]._element
    assert [rule.tag.split("}")[1] for rule in table.xpath("w:tblPr/w:tblBorders/*")] == ["top", "bottom"]
    assert [bool(row.xpath(".//w:tcBorders")) for row in table.tr_lst] == [False, True] + [False] * 9
    assert [bool(row.xpath(".//w:tblHeader")) for row in table.tr_lst] == [True, True] + [False] * 9


def test_a_chinese_report_has_its_fonts_and_figures(tmp_path):
    pytest.importorskip("matplotlib").use("agg")
    report = ek.analyze(DATA, language="zh")
    ax = pytest.importorskip("matplotlib.figure").Figure((20, 3)).subplots()
    report.to_docx(tmp_path / "报告.docx", figures=[ax])
    document = docx.Document(str(tmp_path / "报告.docx"))
    assert len(document.tables) == len(report.tables())
    assert [shape.width.pt < 472 for shape in document.inline_shapes] == [True, True]
    for style in {paragraph.style.name for paragraph in document.paragraphs} | {"Table Text"}:
        assert document.styles[style].element.xpath("w:rPr/w:rFonts/@w:eastAsia")[0] in ("SimSun", "SimHei")
    assert not [name for name in zipfile.ZipFile(tmp_path / "报告.docx").namelist() if "media" in name][2:]
    with pytest.raises(ek.InputError, match="matplotlib Axes"):
        opened(report, figures=["plot.png"])


@pytest.mark.parametrize(("p", "is_sideways", "n_panels"), [(8, False, 1), (18, True, 1), (40, True, 2)])
def test_a_wide_table_fits_the_page_and_loses_no_column(p, is_sideways, n_panels):
    table = ek.analyze(factor_data(300, p, 2), 2, n_replications=2)["correlation_matrix"]
    document = opened(table)
    page = document.sections[-1]
    assert (page.page_width > page.page_height, len(document.tables)) == (is_sideways, n_panels)
    for panel in document.tables:
        assert sum(column.width for column in panel.columns) <= page.page_width - 2 * page.left_margin
    assert [heading for panel in document.tables for heading in cells(panel)[0][1:]] == list(table.columns)


def test_a_ranking_is_whole_up_to_500_rows_or_on_request():
    def n_rows(n, **options):
        table = ek.analyze(factor_data(n, 4, 1), 1, composite=True, **options)["composite"]
        return len(opened(table).tables[0].rows) - 1

    assert (n_rows(500), n_rows(600), n_rows(600, max_rows=None)) == (500, 250, 600)

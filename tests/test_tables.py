"""The numbers in the tables of a fit, and its summary."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import exact_data, factor_data

import efakit as ek

SAMPLE = ek.datasets.holzinger_swineford()


def heywood_fit():
    corr = np.array([[1, 0.8, 0.7], [0.8, 1, 0.4], [0.7, 0.4, 1]])
    with pytest.warns(ek.HeywoodWarning):
        return ek.fit(exact_data(corr), 1)


def test_summary_is_the_str_that_it_prints():
    fit = ek.fit(factor_data(300, 9, 3), 3)
    summary = fit.summary()
    assert isinstance(summary, str)
    assert repr(summary) == str(summary) == summary == pickle.loads(pickle.dumps(summary))
    row = next(line for line in summary.splitlines() if line.startswith("x1 "))
    assert_allclose([float(cell) for cell in row.split()[1:]], fit.loadings[0], atol=5e-4)
    assert "<table>" in fit._repr_html_()


@pytest.mark.parametrize("standardize", [True, False])
def test_initial_communalities_are_what_regression_explains(standardize):
    table = ek.fit(SAMPLE, 3, standardize=standardize).tables()["communalities"]
    centred = SAMPLE.data - SAMPLE.mean
    residual = np.linalg.lstsq(centred[:, 1:], centred[:, 0], rcond=None)[1][0] / 300
    variance = SAMPLE.cov[0, 0]
    assert table["Initial"][0] == pytest.approx((variance - residual) / (variance if standardize else 1))


def test_components_extract_their_eigenvalues():
    tables = ek.fit(SAMPLE, 3, method="pc").tables()
    variance = tables["variance"]
    assert_array_equal(tables["communalities"]["Initial"], 1)
    assert_allclose(variance["Initial eigenvalues: Total"], np.linalg.eigvalsh(SAMPLE.corr)[::-1])
    assert_allclose(variance.values[:3, 3:6], variance.values[:3, :3])
    assert variance["3", "Rotation: Cum. %"] == pytest.approx(variance["3", "Extraction: Cum. %"])
    assert variance["9", "Initial eigenvalues: Cum. %"] == pytest.approx(100)
    assert np.isnan(variance.values[3:, 3:]).all()


def test_spss_gives_oblique_sums_of_squares_without_a_total():
    fit = ek.fit(SAMPLE, 3, method="paf", rotation="promax", convention="spss")
    variance = fit.tables()["variance"]
    assert variance.columns[6:] == ("Rotation: Total",)
    assert_allclose(variance["Rotation: Total"][:3], (fit.structure**2).sum(0))


def test_sorting_and_blanking_lose_no_number():
    fit = ek.fit(SAMPLE, 3, rotation="oblimin")
    table = fit.tables(sort=True, blank=0.3)["loadings"]
    assert_array_equal(table, fit.loadings[[fit.names.index(name) for name in table.index]])
    keys = [(np.abs(row).argmax(), -np.abs(row).max()) for row in table.values]
    assert keys == sorted(keys)
    cells = [line.split()[1:] for line in str(table).splitlines() if line.startswith(fit.names)]
    assert sum(map(len, cells)) == (np.abs(fit.loadings) >= 0.3).sum()


def test_tables_convert():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    fit = heywood_fit()
    table = fit.tables()["loadings"]
    assert table.to_pandas().loc["x2", "F1"] == fit.loadings[1, 0]
    assert table.to_pandas()["Heywood"].tolist() == [True, False, False]
    assert polars.DataFrame(table.to_dict()).shape == pandas.DataFrame(table.to_dict()).shape == (3, 3)
    with pytest.raises(KeyError):
        table["F2"]


def test_heywood_variables_are_flagged_in_every_table():
    tables = [table for table in heywood_fit().tables().values() if "x1" in table.index]
    assert len(tables) == 4
    for table in tables:
        for text in table.to_text(), table.to_markdown(), table.to_latex(), table.to_html():
            (line,) = (line for line in text.splitlines() if "Heywood" in line)
            assert "x1" in line


def test_undefined_statistics_are_explained():
    for fit in (
        heywood_fit(),
        ek.fit(SAMPLE, 3, method="alpha"),
        ek.fit(ek.Sample.from_matrix(SAMPLE.corr), 3),
    ):
        table = fit.tables()["fit"]
        assert "Chi-square" not in table.index
        assert fit.statistics.note
        assert fit.statistics.note in " ".join(table.notes)
        assert not {"nan", "None"} & set(fit.summary().split())


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_summary_tells_of_several_optima():
    assert "optima" not in ek.fit(factor_data(2000, 12, 3), 3).summary()
    fit = ek.fit(ek.datasets.us_states(), 3)
    assert fit.n_extraction_optima > 1
    assert f"several optima: {fit.n_extraction_optima}" in fit.summary()


def test_large_models_are_abbreviated_to_their_markers():
    fit = ek.fit(factor_data(400, 300, 15), 15)
    summary = fit.summary()
    assert len(summary.splitlines()) < 150
    assert "30 of 300 rows" in summary
    assert "12 of 15 columns" in summary
    for marker in np.abs(fit.loadings).argmax(axis=0):
        assert f"\n{fit.names[marker]} " in str(fit.tables()["loadings"])
    assert fit.tables()["loadings"].values.shape == (300, 15)
    assert "are shown" not in fit.summary(max_rows=None)


def test_stored_fits_have_the_same_summary():
    for fit in ek.fit(SAMPLE, 3), ek.fit(factor_data(50, 120, 3), 3):
        stored = pickle.loads(pickle.dumps(fit))
        assert stored.summary() == fit.summary()
        assert stored.tables().keys() == fit.tables().keys()


def test_pca():
    pca = ek.pca(SAMPLE, 2, standardize=False)
    assert_allclose(pca.tables()["variance"]["Total"], np.linalg.eigvalsh(SAMPLE.cov)[:-3:-1])
    assert_array_equal(pca.tables()["eigenvectors"], pca.eigenvectors)
    assert "PC2" in pca.summary()


def test_a_long_name_runs_on_below_its_numbers():
    question = "How often in the last two weeks have you been bothered by this problem? " * 3
    sample = ek.Sample(ek.datasets.holzinger_swineford().data, names=[question, *"bcdefghi"])
    text = str(ek.fit(sample, 3).tables()["loadings"])
    assert max(map(len, text.splitlines())) <= 100
    assert text.count("bothered") == 3

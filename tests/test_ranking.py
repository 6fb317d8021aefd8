"""A ranking of regions, and what convention="spss" leaves unsaid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import efakit as ek

pd = pytest.importorskip("pandas")

STATES = ek.datasets.us_states()
FRAME = pd.DataFrame(STATES.data, columns=STATES.names)
NAMED = FRAME.assign(state=ek.datasets.us_state_names())
WORSE = ["illiteracy", "murder"]


def test_spss_defaults_hold_on_every_route():
    gaps = FRAME.mask(np.arange(400).reshape(50, 8) == 19)
    kept = int((np.linalg.eigvalsh(gaps.dropna().corr()) > 1).sum())
    assert kept != ek.parallel_analysis(gaps.dropna()).n_factors
    expected = ek.fit(gaps.dropna(), kept, method="pc", convention="spss")
    for found in (
        ek.fit(gaps, "auto", convention="spss"),
        ek.analyze(gaps, convention="spss").fit,
        ek.fit_many([gaps], "auto", convention="spss")[0],
        ek.fit_many(gaps.to_numpy()[None], "auto", convention="spss")[0],
        ek.fit_matrices([gaps.dropna().corr()], "auto", 49, convention="spss")[0],
        ek.bootstrap(gaps, "auto", convention="spss", n_replications=5).fit,
    ):
        assert found.method == "pc"
        assert_allclose(found.loadings, expected.loadings, atol=1e-9)


def test_what_is_said_overrules_spss():
    fit = ek.fit(FRAME, "parallel", method="image", missing="pairwise", convention="spss")
    assert (fit.method, fit.n_factors, fit.sample.missing) == ("image", 2, "pairwise")


def test_omega_never_comes_from_components_unasked():
    assert ek.schmid_leiman(ek.datasets.holzinger_swineford(), convention="spss").fit.method == "ml"


def test_spss_keeps_its_order_and_its_decimals():
    report = ek.analyze(FRAME, rotation="oblimin", convention="spss")
    expected = (
        "descriptives correlation_matrix adequacy retention communalities variance scree unrotated_loadings "
        "loadings structure factor_correlations fit score_coefficients"
    )
    assert list(report.tables())[:13] == expected.split()
    share = 100 * np.linalg.eigvalsh(STATES.corr)[-1] / 8
    assert f" {share:.3f} " in str(report["variance"])
    assert f" {share:.3f} " in str(report.fit.tables()["variance"])
    assert f" {share:.1f} " in str(report.fit.tables(decimals=2)["variance"])


@pytest.mark.parametrize("standardize", [True, False])
def test_regions_rank_by_spss_saved_scores_and_rotated_shares(standardize):
    data = FRAME / FRAME.std() * np.linspace(3, 1, 8)
    report = ek.analyze(data, convention="spss", standardize=standardize, composite=True)
    loadings, centred = report.fit.loadings, (data - data.mean()).to_numpy()
    saved = (centred / (data.std().to_numpy() if standardize else 1)) @ np.linalg.pinv(loadings).T
    total = saved @ (loadings**2).sum(0) / (loadings**2).sum()
    assert_allclose(report.composite.score, total, atol=1e-10)
    assert_array_equal(report.composite.rank, pd.Series(total).rank(ascending=False))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_each_factor_has_its_rank_and_a_column_names_the_rows(library):
    data = pytest.importorskip(library).DataFrame(NAMED.to_dict("list"))
    names = ["Health", "Rank", "Size"]
    report = ek.analyze(data, convention="spss", labels="state", less_is_better=WORSE, factor_names=names)
    table = report["composite"].to_pandas()
    assert report.fit.names == STATES.names
    assert table.index[0] == NAMED["state"][np.argmin(np.asarray(report.composite.rank))]
    assert (report.composite.weights < 0).any()
    for k, weight in enumerate(report.composite.weights):
        score, rank = table.iloc[:, 2 + 2 * k], table.iloc[:, 3 + 2 * k]
        assert rank.name == f"{names[k]} rank"
        assert_array_equal(rank, score.rank(ascending=bool(weight < 0)))
    assert len(report["composite"].to_dict()) == 9


def test_a_deleted_row_has_no_rank_on_any_factor():
    gaps = FRAME.mask(np.arange(400).reshape(50, 8) == 19)
    table = ek.analyze(gaps, convention="spss", composite=True)["composite"]
    assert np.isnan(table["2", "F1 rank"])
    assert np.nanmax(table["F1 rank"]) == 49


@pytest.mark.parametrize(
    ("data", "labels", "cause"),
    [
        (NAMED, "State", "no column 'State'"),
        (STATES, "state", "not a data frame"),
        (FRAME, 3, "for each row"),
    ],
)
def test_bad_labels(data, labels, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.analyze(data, convention="spss", labels=labels, composite=True)


def test_a_row_that_was_left_out_has_no_scores_and_is_named():
    gaps = NAMED.assign(income=NAMED["income"].mask(NAMED["state"] == "Ohio"))
    report = ek.analyze(gaps, convention="spss", labels="state", composite=True)
    table = report["composite"].to_pandas()
    assert table.loc["Ohio"].isna().all()
    assert table.drop("Ohio").notna().all(axis=None)
    assert "ranking: 'Ohio'" in report["composite"].notes[-1]
    assert not any("alpha" in label for label in report["journal"].index)


def test_a_panel_is_labelled_by_several_columns():
    panel = pd.concat([NAMED.assign(year=2020), NAMED.assign(year=2021, income=1.1 * NAMED["income"])])
    by_name = ek.analyze(panel, convention="spss", labels=["state", "year"], composite=True)
    by_index = ek.analyze(panel.set_index(["state", "year"]), convention="spss", composite=True)
    assert by_name.labels[50] == "Alabama, 2021"
    assert str(by_name) == str(by_index)


@pytest.mark.parametrize(
    ("column", "advice"),
    [
        (NAMED["state"], "take its name as labels"),
        (FRAME["murder"].astype(str) + "%", "Remove the percent signs"),
        (pd.date_range("2020", periods=50), r"or drop it\.$"),
    ],
)
def test_a_column_of_no_numbers_gets_advice_that_suits_it(column, advice):
    with pytest.raises(ek.InputError, match=advice):
        ek.analyze(FRAME.assign(other=column), convention="spss")

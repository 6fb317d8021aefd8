"""The table for a paper."""

import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import efakit as ek

SAMPLE = ek.datasets.holzinger_swineford()
FACTORS = ["Verbal", "Visual", "Speed"]
FIT = ek.fit(SAMPLE, 3, rotation="oblimin").rename(FACTORS)


def of_variables(table, heading):
    return [[table[name, f"{factor}: {heading}"] for factor in FACTORS] for name in FIT.names]


def test_each_number_is_in_its_place():
    table = FIT.journal_table()
    assert_array_equal(of_variables(table, "Est."), FIT.loadings)
    assert_array_equal(of_variables(table, "SE"), FIT.standard_errors())
    assert_array_equal([table[name, "h²"] for name in FIT.names], FIT.communalities)
    assert table["Correlation with Speed", "Visual: Est."] == FIT.factor_correlations[2, 1]
    assert table["Correlation with Speed", "Visual: SE"] == FIT.factor_correlation_standard_errors()[2, 1]
    assert np.isnan(table["Correlation with Visual", "Speed: Est."])
    assert table["% of variance", "Speed: Est."] == 100 * FIT.proportion[2]
    verbal = SAMPLE.cov[3:6, 3:6]
    assert table["Cronbach's alpha", "Verbal: Est."] == pytest.approx(
        1.5 * (1 - verbal.trace() / verbal.sum())
    )
    assert table["McDonald's omega", "Speed: Est."] == ek.reliability(FIT).omega[2]
    assert len(table.notes) == 1
    assert_array_equal(ek.analyze(SAMPLE, rotation="oblimin")["journal"], table)


def test_intervals():
    table = FIT.journal_table(uncertainty="intervals", level=0.9)
    assert_allclose(of_variables(table, "UL"), FIT.loadings + 1.6448536270 * FIT.standard_errors())
    assert table["Correlation with Speed", "Verbal: LL"] == FIT.factor_correlation_interval(0.9)[0][2, 0]
    assert table["McDonald's omega", "Speed: UL"] == ek.reliability(FIT, level=0.9).omega_interval[2, 1]
    assert "90% robust confidence interval" in table.notes[0]


def test_components_have_errors_only_from_a_bootstrap():
    fit = ek.fit(SAMPLE, 3, method="pc").rename(FACTORS)
    assert fit.journal_table().columns == (*FACTORS, "h²")
    with pytest.raises(ek.InputError, match="bootstrap"):
        fit.journal_table(uncertainty="errors")
    boot = ek.bootstrap(fit, n_replications=50)
    assert_array_equal(of_variables(fit.journal_table(bootstrap=boot), "SE"), boot.standard_errors)
    table = fit.journal_table(bootstrap=boot, uncertainty="intervals")
    assert_array_equal(of_variables(table, "LL"), boot.interval()[0])
    with pytest.raises(ek.InputError, match="for this fit"):
        fit.flip(0).journal_table(bootstrap=boot)


def test_only_loadings_and_their_errors_are_blanked_or_bold():
    text = FIT.journal_table(blank=0.4, decimals=4).to_markdown()
    rows = {
        line.split("|")[1].strip(): re.findall(r"\**\d\.\d{4}\b", line)
        for line in text.splitlines()
        if "|" in line
    }
    assert rows["cubes"] == [
        f"**{FIT.loadings[1, 1]:.4f}",
        f"{FIT.standard_errors()[1, 1]:.4f}",
        f"{FIT.communalities[1]:.4f}",
    ]
    assert rows["Correlation with Speed"][::2] == [f"{value:.4f}" for value in FIT.factor_correlations[2, :2]]


def test_a_general_factor_neither_sorts_nor_is_blanked():
    fit = ek.fit(ek.datasets.harman74(), 4, rotation="bifactor")
    for table in fit.journal_table(uncertainty=None, blank=0.9), fit.tables(sort=True, blank=0.9)["loadings"]:
        sizes = np.abs(table.values[:24, 1:4])
        assert (np.diff(sizes[:22].argmax(1)) >= 0).all()
        assert (sizes.max(1) < 0.2).tolist() == [False] * 22 + [True] * 2
        assert len(re.findall(r"^[a-z_]+ +0\.\d+", str(table), re.MULTILINE)) == 24


def test_factor_names_are_in_every_table_but_those_of_the_extraction():
    names = ["<b>&", "a|b_c", "A name that is too long for one line"]
    tables = ek.fit(SAMPLE, 3).rename(names).tables()
    assert tables["unrotated_loadings"].columns == tables["rotation_matrix"].index == ("F1", "F2", "F3")
    for key in "loadings", "rotation_matrix", "score_coefficients":
        assert list(tables[key].columns) == names
    table = FIT.rename(names).journal_table()
    assert "<b>&" not in table.to_html()
    assert r"a\|b\_c: SE" in table.to_markdown()
    assert r"\shortstack[c]{A name that is too\\long for one line}" in table.to_latex()


@pytest.mark.parametrize(
    "options",
    [{"uncertainty": "se"}, {"decimals": 0}, {"decimals": 99}, {"level": 95, "uncertainty": "intervals"}],
)
def test_bad_options_are_named(options):
    with pytest.raises(ek.InputError, match=next(iter(options))):
        FIT.journal_table(**options)


def test_a_report_makes_its_table_on_first_use():
    rows = np.array(SAMPLE.data)
    kept, edited = ek.analyze(rows, 3), ek.analyze(rows, 3)
    assert "journal" in kept
    assert "_errors" not in vars(kept.fit)
    assert_array_equal(pickle.loads(pickle.dumps(kept))["journal"], kept.fit.journal_table())
    rows *= 2
    assert_array_equal(edited["journal"]["F1"], kept["journal"]["F1: Est."])


def test_errors_that_would_take_long_are_left_out_or_refused():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(420, 26)) @ rng.normal(size=(26, 400)) + 3 * rng.normal(size=(420, 400))
    fit = ek.fit(rows, 26, method="uls", rotation=None, n_starts=1)
    assert fit.journal_table().columns == (*fit.factor_names, "h²")
    with pytest.raises(ek.InputError, match="over 10000 loadings"):
        fit.standard_errors()


def test_the_note_says_how_a_survey_was_measured():
    rng = np.random.default_rng(0)
    data = np.where(rng.random(SAMPLE.data.shape) < 0.05, np.nan, SAMPLE.data)
    design = {"weights": rng.uniform(0.5, 2, len(data)), "clusters": np.arange(len(data)) // 5}
    report = ek.analyze(data, 3, missing="pairwise", **design)
    for text in (report["journal"].notes[0], " ".join(str(report).split())[:300]):
        assert all(words in text for words in ("sampling weights", "clustered", "pairwise"))
        assert "stratified" not in text
    assert "weights" not in FIT.journal_table().notes[0]


def test_a_loading_that_marks_no_factor_is_not_bold():
    table = ek.fit(ek.datasets.harman74(), 4, rotation="bifactor").journal_table()
    rows = table.to_markdown().splitlines()
    assert [
        "**" in next(row for row in rows if row.replace("\\", "").startswith(f"| {name} "))
        for name in table.index[:24]
    ] == [True] * 22 + [False] * 2


def test_a_general_factor_has_no_correlations_to_print():
    fit = ek.fit(ek.datasets.harman74(), 4, rotation="bifactor_oblique")
    correlations = fit.journal_table().to_pandas().filter(like="Correlation", axis=0)
    assert correlations.filter(like="Est.").count().tolist() == [0, 2, 1, 0]


def test_a_stored_fit_of_items_says_that_its_alpha_is_implied():
    fit = ek.fit(np.digitize(SAMPLE.data, [3, 4, 5]), 3, correlation="polychoric")
    stored = ek.Fit.from_dict(fit.to_dict())
    assert "imply" not in fit.journal_table().notes[0]
    assert "imply" in stored.journal_table().notes[0]
    notes = " ".join(ek.reliability(stored).table.notes)
    assert "imply" in notes
    assert "assume normal" not in notes
    assert notes.count("They need the rows") == 1


def test_a_fit_is_reported_as_it_is():
    fit = FIT.flip("Visual").align(FIT.loadings[:, ::-1] * [1, -1, 1])
    for given in (fit, ek.Fit.from_dict(fit.to_dict())):
        report = ek.analyze(given, sort=False)
        assert report["loadings"].columns == ("Speed", "Visual", "Verbal")
        assert_array_equal(report["loadings"].values, fit.loadings)
    assert (fit.loadings[:, 1] == -FIT.loadings[:, 1]).all()
    assert str(ek.analyze(FIT)) == str(ek.analyze(SAMPLE, 3, rotation="oblimin", factor_names=FACTORS))
    spss = {"convention": "spss"}
    assert str(ek.analyze(ek.fit(SAMPLE, 3, **spss))) == str(ek.analyze(SAMPLE, 3, **spss))
    for late in ({"n_factors": 2}, {"rotation": "promax"}):
        with pytest.raises(ek.InputError, match="already"):
            ek.analyze(FIT, **late)


def test_sampling_weights_change_no_count_of_values():
    rng = np.random.default_rng(0)
    data = np.where(rng.random(SAMPLE.data.shape) < 0.1, np.nan, SAMPLE.data)
    weights, counts = (
        rng.uniform(0.5, 2, len(data)) * (rng.random(len(data)) < 0.9),
        rng.integers(1, 4, len(data)),
    )
    report = ek.analyze(data, 3, missing="pairwise", weights=weights, frequencies=counts)
    assert_array_equal(report["descriptives"]["N"], (counts * (weights > 0)) @ ~np.isnan(data))

"""The whole study, above all where a step of it is undefined."""

import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek

pd = pytest.importorskip("pandas")

SAMPLE = ek.datasets.holzinger_swineford()


def said(report):
    text = str(report)
    assert not {"nan", "None", "inf"} & set(text.split())
    return " ".join(text.split())


def test_a_report_opens_with_what_was_found():
    report = ek.analyze(SAMPLE, rotation="oblimin", composite=True)
    assert list(report.tables())[:5] == ["loadings", "factor_correlations", "composite", "variance", "fit"]
    opening, found = said(report).partition("Pattern matrix")[0], report.fit.statistics
    for fact in (
        "Kept: 3. Rule: Parallel",
        f"{found.chi2:.3f} on 12 df",
        f"RMSEA {found.rmsea:.3f}",
        "KMO is 0.752",
    ):
        assert fact in opening
    assert_array_equal(report["correlation_matrix"], SAMPLE.corr)
    assert all(table.notes for table in report.tables().values())
    assert_array_equal(report.fit.loadings, ek.fit(SAMPLE, 3, rotation="oblimin").loadings)
    assert report.problems == ()
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("method", ["ml", "paf", "pc", "uls", "gls", "alpha", "image"])
def test_every_method_in_chinese(method, standardize):
    options = {"method": method, "standardize": standardize}
    report = ek.analyze(SAMPLE, "kaiser", language="zh", n_replications=20, **options)
    assert_array_equal(report.fit.loadings, ek.fit(SAMPLE, "kaiser", **options).loadings)
    assert "the" not in said(report).split()


def test_chinese_headings():
    text = said(ek.analyze(SAMPLE, method="pc", composite=True, language="zh"))
    for heading in "总方差解释", "旋转后的成分矩阵", "成分得分系数矩阵", "综合得分":
        assert heading in text


def test_noise_has_no_factors():
    report = ek.analyze(np.random.default_rng(0).standard_normal((300, 10)), composite=True)
    assert (report.n_factors, report.fit, report.composite) == (0, None, None)
    assert "No factors were found" in said(report)
    assert "variance" in report


def test_without_n_obs_kaiser_decides():
    report = ek.analyze(ek.Sample.from_matrix(SAMPLE.corr))
    assert report.n_factors == 3
    assert "eigenvalues above 1 set the number" in said(report)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_singular_samples_get_principal_axes_unless_a_method_is_named():
    data = np.column_stack([SAMPLE.data, SAMPLE.data[:, :3].sum(1)])
    report = ek.analyze(data)
    assert (report.fit.method, report.adequacy) == ("paf", None)
    assert "'x1', 'x2', 'x3', 'x10' are linearly dependent" in said(report)
    with pytest.raises(ek.InputError, match="singular"):
        ek.analyze(data, method="ml")


def test_wide_data_give_a_short_report():
    report = ek.analyze(factor_data(60, 3000, 3), n_replications=20)
    assert report.n_factors == 3
    assert len(str(report).splitlines()) < 350
    assert "no more observations than variables" in said(report)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_more_factors_than_the_degrees_of_freedom_allow():
    pairs = ek.Sample.from_matrix(np.kron([[1, 0.2], [0.2, 1]], [[1, 0.7], [0.7, 1]]), 500)
    report = ek.analyze(pairs)
    assert report.n_factors == 1
    assert "suggests 2 factors, but the degrees of freedom allow only 1" in said(report)
    assert ek.analyze(pairs, method="pc").n_factors == 2
    with pytest.raises(ek.InputError, match="largest possible is 1"):
        ek.analyze(pairs, 2)


def test_two_variables_get_a_component():
    assert ek.analyze(SAMPLE.data[:, 3:5]).fit.method == "pc"


def test_sample_options_apply_to_bare_data():
    items = np.digitize(factor_data(400, 9, 3), [-1, 0, 1]).astype(float)
    items[::9, 2] = np.nan
    weights = np.arange(400) % 3
    options = {"missing": "pairwise", "frequencies": weights, "n_replications": 20}
    report = ek.analyze(items, correlation="polychoric", **options)
    sample = ek.Sample(items, method="polychoric", missing="pairwise", frequencies=weights)
    assert said(report) == said(ek.analyze(sample, n_replications=20))
    assert said(report) == said(ek.analyze(items, method="polychoric", **options))
    assert_array_equal(report["descriptives"]["N"], weights @ ~np.isnan(items))
    assert "Bartlett's test is left out" in said(report)
    with pytest.raises(ek.InputError, match=r"Sample already.*'missing'"):
        ek.analyze(sample, missing="listwise")


@pytest.mark.parametrize("composite", [True, "first", [2, 1]])
def test_the_ranking_is_its_own_formula(composite):
    states = ek.datasets.us_states()
    frame = pd.DataFrame(states.data[:, 1:6], ek.datasets.us_state_names(), states.names[1:6])
    frame.loc["Nowhere"] = np.nan
    report = ek.analyze(frame, 2, method="pc", composite=composite, less_is_better=["illiteracy", "murder"])
    table = report["composite"]
    assert_array_equal(table["Rank"], [*range(1, 51), np.nan])
    assert table.index[0] == report.composite.score.idxmax()
    assert_allclose(table.values[:, 2::2] @ report.composite.weights, table["Composite"])


def test_a_long_ranking_shows_both_ends():
    table = ek.analyze(SAMPLE, composite=True, max_rows=8)["composite"]
    assert re.findall(r"^\d+ +(\d+) ", str(table), re.MULTILINE) == ["1", "2", "300", "301"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "fr"}, "'en' or 'zh'"),
        ({"n_factors": "scree"}, "kaiser, parallel, map, empirical_kaiser, bic"),
        ({"rotation": "varymax"}, "varimax"),
        ({"method": "minrez"}, "uls"),
        ({"blank": -1}, "such as 0.3"),
        ({"rotate": "promax"}, "no option 'rotate'.*rotation"),
        ({"n_factors": 2, "composite": True, "labels": ["a", "b"]}, "2 labels for 300 rows"),
    ],
)
def test_bad_options_are_refused_even_without_factors(options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.analyze(np.random.default_rng(0).standard_normal((300, 10)), **{"method": "pc", **options})


def test_numpy_alone_is_enough():
    program = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "matplotlib", "openpyxl", "sklearn"]))
import efakit as ek
assert "efakit._report" not in sys.modules
report = ek.analyze(ek.datasets.holzinger_swineford())
assert "Scree plot" in report.to_html() and "<img" not in report.to_html()
for call in ("report.to_excel('a')", "report['fit'].to_pandas()", "ek.plot.scree(report)", "ek.sklearn"):
    try:
        eval(call)
    except ImportError as error:
        print(error)
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert re.findall(r'"(\w+)" extra', printed.stdout) == ["excel", "frames", "plot", "sklearn"]


def test_a_singular_matrix_in_distant_units_falls_back_on_components():
    data = factor_data(200, 8, 2) * np.logspace(0, 5, 8)
    data[:, 1] = data[:, 0]
    report = ek.analyze(data, 2, standardize=False)
    assert report.fit.method == "pc"
    assert "Principal axis factoring cannot be used either" in report.to_markdown()
    assert "took its place" not in report.to_markdown()
    with pytest.raises(ek.InputError, match="1000"):
        ek.analyze(data, 2, method="paf", standardize=False)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning", "ignore::efakit.DataWarning")
def test_the_kmo_of_a_smoothed_matrix_is_no_finding():
    sample = ek.Sample(factor_data(120, 24, 3) > 0.5, method="polychoric", smooth=True)
    assert "KMO and MSA say little" in ek.adequacy(sample).note
    problems = " ".join(ek.analyze(sample, 3, method="uls", n_replications=20).problems)
    assert "smoothed" in problems
    assert "too little in common" not in problems


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
def test_a_share_gives_the_count_that_fit_gives():
    options = {"method": "paf", "convention": "spss"}
    assert ek.analyze(SAMPLE, 0.95, **options).fit.n_factors == ek.fit(SAMPLE, 0.95, **options).n_factors > 5


def test_blanking_does_not_depend_on_units():
    def shown(data, standardize):
        table = ek.analyze(data, 1, standardize=standardize, blank=0.4, sort=False).tables()["loadings"]
        return [bool(re.search(r"\d\.\d", line)) for line in str(table).splitlines() if line.startswith("x")]

    expected = shown(SAMPLE.data, True)
    assert 0 < sum(expected) < 9
    assert shown(SAMPLE.data / 100, False) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="threads are counted in /proc")
def test_one_thread_means_one_in_every_step():
    data = factor_data(1500, 500, 3)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        before = most = len(os.listdir("/proc/self/task"))
        study = pool.submit(ek.analyze, data, 3, n_threads=1)
        while not study.done():
            most = max(most, len(os.listdir("/proc/self/task")))
    assert study.result().fit.converged
    assert most == before

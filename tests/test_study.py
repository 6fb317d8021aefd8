"""Every route takes the same decisions, and says the same of them."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import exact_data, factor_data, implied

import efakit as ek
from efakit.sklearn import FactorAnalysis

DATA = factor_data(300, 9, 3)
TWO_PAIRS = exact_data(implied(0.8 * np.eye(2).repeat(2, 0), np.array([[1, 0.1], [0.1, 1]])))
SINGULAR = np.column_stack([DATA, DATA[:, :3].sum(1)])
RULES = ["parallel", "map", "kaiser", "empirical_kaiser", "bic", 0.6]

ROUTES = {
    "analyze": lambda data, count, **options: ek.analyze(data, count, **options).fit,
    "estimator": lambda data, count, **options: (
        FactorAnalysis(count, **{"rotation": "varimax", "standardize": True} | options).fit(data).fit_
    ),
    "stack": lambda data, count, **options: ek.fit_many(np.stack([data, data]), count, **options)[1],
    "sequence": lambda data, count, **options: ek.fit_many([data], count, **options)[0],
    "pickled batch": lambda data, count, **options: pickle.loads(
        pickle.dumps(ek.fit_many([data], count, **options))
    )[0],
    "stored fit": lambda data, count, **options: pickle.loads(pickle.dumps(ek.fit(data, count, **options))),
}


def told(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return call(), [str(warning.message) for warning in caught]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("data", "count", "options", "method", "n_factors", "codes"),
    [
        *((DATA, rule, {}, "ml", 3, []) for rule in ("parallel", "kaiser", "empirical_kaiser", "bic")),
        (TWO_PAIRS, "parallel", {}, "ml", 1, ["count_lowered"]),
        (DATA[:, ::3][:, :2], "kaiser", {}, "pc", 1, ["method_replaced"]),
        (SINGULAR, 3, {}, "paf", 3, ["method_replaced"]),
        (SINGULAR * np.logspace(0, 5, 10), 3, {"standardize": False}, "pc", 3, ["method_replaced"] * 2),
        (SINGULAR, "bic", {"method": "pc"}, "pc", 3, ["rule_replaced"]),
    ],
)
def test_routes_agree(route, data, count, options, method, n_factors, codes):
    fit, other = ek.fit(data, count, **options), ROUTES[route](data, count, **options)
    assert (fit.method, fit.n_factors) == (other.method, other.n_factors) == (method, n_factors)
    assert [finding.code for finding in fit.findings if finding.kind == "fallback"] == codes
    assert other.findings == fit.findings
    assert_allclose(other.loadings, fit.loadings, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_works_on_every_route(rule):
    data = factor_data(600, 18, 3)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(data.T))[::-1]
    expected = 3 if isinstance(rule, str) else np.searchsorted(eigenvalues.cumsum(), rule * 18) + 1
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ek.HeywoodWarning)
        assert ek.fit(data, rule).n_factors == ek.pca(data, rule).n_components == expected
        assert ek.fit_matrices([np.corrcoef(data.T)], rule, 600).n_factors.tolist() == [expected]
        assert FactorAnalysis(rule).fit(data).n_components_ == ek.analyze(data, rule).n_factors == expected


def test_a_batch_under_a_rule_pads_each_item_with_nan():
    items = [factor_data(500, 12, 1), factor_data(500, 12, 3), exact_data(np.eye(12))]
    with pytest.warns(ek.DataWarning, match="1 of 3 items could not be fitted.*finds no factors"):
        fits = ek.fit_many(items, "parallel")
    assert fits.n_factors.tolist() == [1, 3, 0]
    assert np.isnan(fits.loadings[0, :, 1:]).all()
    for item, count in enumerate([1, 3]):
        fit = ek.fit(items[item], count)
        assert_allclose(fits.loadings[item, :, :count], fit.loadings, atol=1e-7)
        assert_allclose(fits.communalities[item], fit.communalities, atol=1e-7)
        assert_allclose(fits.factor_correlations[item, :count, :count], np.eye(count))
        assert fits.p_value[item] == pytest.approx(fit.statistics.p_value, rel=1e-4)


def test_only_the_estimator_must_give_some_fit():
    noise = exact_data(implied(np.full((6, 1), 0.05)))
    for data, count, kind, code in (
        (noise, "parallel", "no_factors", "count_raised"),
        (TWO_PAIRS, 2, "too_many_factors", "method_replaced"),
    ):
        with pytest.raises(ek.InputError) as caught:
            ek.fit(data, count)
        assert caught.value.kind == kind
        model, _ = told(lambda data=data, count=count: FactorAnalysis(count).fit(data))
        assert model.fit_.findings[0].code == code


def awkward_samples():
    gaps = DATA.copy()
    gaps[:100, 0] = gaps[100:200, 1] = gaps[200:, 2] = np.nan
    gaps[:100, 2], gaps[100:200, 2], gaps[200:, 1] = gaps[:100, 1], gaps[100:200, 0], -gaps[200:, 0]
    indefinite = implied(np.full((6, 1), 0.8))
    indefinite[0, 1] = indefinite[1, 0] = -0.5
    return {
        "counter": (np.column_stack([np.arange(300), DATA]), {}),
        "saved index": (pd.DataFrame(DATA).rename(columns={0: "Unnamed: 0"}), {}),
        "singular": (SINGULAR, {}),
        "distant units": (SINGULAR * np.logspace(0, 5, 10), {"standardize": False}),
        "indefinite pairs": (gaps, {"missing": "pairwise"}),
        "duplicate items": (
            np.column_stack([DATA, DATA[:, 0]]).round().clip(-1, 1),
            {"correlation": "polychoric"},
        ),
        "indefinite matrix": (ek.Sample.from_matrix(indefinite), {}),
        "smoothed": (ek.Sample.from_matrix(indefinite, 200, smooth=True), {}),
        "wide": (factor_data(20, 30, 2), {}),
        "too many factors": (DATA, {"n_factors": 5, "rotation": "geomin"}),
        "stopped early": (DATA, {"max_iter": 2}),
        "counts as weights": (DATA, {"weights": np.arange(300) % 3}),
        "two variables": (DATA[:, [0, 3]], {}),
        "noise": (exact_data(np.eye(6)), {}),
    }


@pytest.mark.parametrize("name", awkward_samples())
def test_what_is_warned_of_stands_in_the_report_and_chinese_is_wholly_chinese(name):
    data, options = awkward_samples()[name]
    report, warned = told(lambda: ek.analyze(data, n_replications=20, **options))
    assert report.problems == tuple(map(str, report.findings))
    assert report.problems
    assert set(warned) <= set(report.problems)
    if report.fit is not None:
        assert set(report.fit.findings) <= set(report.findings)
    chinese, _ = told(lambda: ek.analyze(data, n_replications=20, language="zh", **options))
    assert chinese.problems == tuple(finding.chinese for finding in report.findings)
    assert not re.findall(r"[A-Za-z]+ [a-z]+ [a-z]+|[{}]", chinese.to_text())


@pytest.mark.parametrize(
    ("call", "kind", "columns"),
    [
        (lambda: ek.fit(DATA, 2, tol=-1), "option", ()),
        (lambda: ek.fit(DATA, 2, rotation="best"), "option", ()),
        (lambda: ek.fit(DATA, 2, rotate="varimax"), "option", ()),
        (lambda: ek.fit(DATA[0], 2), "input", ()),
        (lambda: ek.fit(np.where(np.eye(300, 9, 8), np.nan, DATA), 2), "missing_values", (8,)),
        (lambda: ek.fit(DATA * (np.arange(9) != 4), 2), "constant", (4,)),
        (lambda: ek.fit(DATA[:2], 1), "too_few_rows", ()),
        (lambda: ek.fit(SINGULAR, 2, method="ml"), "singular", (0, 1, 2, 9)),
        (lambda: ek.fit(DATA * np.logspace(0, 5, 9), 2, method="uls", standardize=False), "scale", (8, 0)),
        (lambda: ek.fit(DATA, 6), "too_many_factors", ()),
        (lambda: ek.parallel_analysis(ek.Sample.from_matrix(np.corrcoef(DATA.T))), "needs_n_obs", ()),
        (lambda: ek.fit(ek.datasets.harman74(), 4).scores(), "needs_rows", ()),
        (lambda: ek.fit(DATA, 3).scores(DATA[:, :5]), "mismatch", ()),
        (lambda: ek.Fit.from_dict({"format_version": 1}), "damaged", ()),
    ],
)
def test_refusals_have_kinds(call, kind, columns):
    with pytest.raises(ek.InputError) as caught:
        call()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.columns, str(error)) == (kind, columns, str(caught.value))


def test_a_finding_has_its_variables_and_numbers():
    corr = np.array([[1, 0.9, 0.8], [0.9, 1, 0.6], [0.8, 0.6, 1]])
    fit, warned = told(lambda: ek.fit(ek.Sample.from_matrix(corr, names=["a", "b", "c"]), 1))
    (finding,) = [finding for finding in fit.findings if finding.kind == "heywood"]
    assert (finding.code, finding.variables) == ("heywood_case", ("a",))
    assert fit.uniquenesses[0] in finding.numbers.values()
    assert str(finding) in warned


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "analyse",
    [
        lambda data, **options: ek.fit(data, 2, **options).loadings,
        lambda data, **options: ek.pca(data, 2, **options).loadings,
        lambda data, **options: ek.adequacy(data, **options).msa,
        lambda data, **options: ek.parallel_analysis(data, n_replications=5, **options).threshold,
        lambda data, **options: ek.minimum_average_partial(data, **options).values,
        lambda data, **options: ek.retention(data, n_replications=5, **options).eigenvalues,
        lambda data, **options: ek.reliability(data, **options).item_total,
        lambda data, **options: ek.schmid_leiman(data, **options).loadings,
        lambda data, **options: ek.bootstrap(data, 2, n_replications=5, **options).standard_errors,
        lambda data, **options: ek.fit_many([data], 2, **options).loadings,
    ],
)
def test_every_analysis_takes_the_samples_options(analyse):
    frame = pd.DataFrame(np.where(DATA > 2, np.nan, DATA)).assign(w=np.linspace(1, 2, 300))
    options = {"missing": "pairwise", "weights": "w"}
    assert_array_equal(
        analyse(frame, correlation="spearman", **options),
        analyse(ek.Sample(frame, method="spearman", **options)),
    )


def test_the_estimator_keeps_masks_and_the_order_of_categories():
    masked = np.ma.masked_greater(DATA, 2.5)
    model = FactorAnalysis(3, missing="listwise").fit(masked)
    assert_allclose(model.mean_, DATA[~masked.mask.any(1)].mean(0))
    assert_array_equal(model.transform(masked), model.transform(masked.filled(np.nan)))
    codes = np.digitize(DATA, [-0.8, 0, 0.8])
    frame = pd.DataFrame(
        {
            f"q{j}": pd.Categorical.from_codes(codes[:, j], ["never", "rarely", "often", "always"], True)
            for j in range(9)
        }
    )
    assert_allclose(FactorAnalysis(3).fit_transform(frame), FactorAnalysis(3).fit_transform(codes), atol=1e-9)


def test_other_programs_names_are_accepted():
    fit = ek.fit(DATA > 0, 3, method="minres", rotation="quartimin", correlation="tetrachoric")
    assert (fit.method, fit.rotation.name, fit.sample.method) == ("uls", "oblimin", "polychoric")

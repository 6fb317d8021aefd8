"""NEST, the hull method and cross-validation, against their definitions in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal, norm
from support import draw, exact_data, factor_data, implied

import efakit as ek

pytestmark = pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")

RULES = {"nest": ek.nest, "hull": ek.hull, "cv": ek.cross_validate}
PATTERN = np.repeat(np.diag([0.8, 0.7, 0.7]), 5, axis=0)
DATA = draw(PATTERN, 400, np.random.default_rng(0))
ITEMS = np.digitize(DATA, [-1, -0.3, 0.3, 1]).astype(float)
GAPS = np.where(np.random.default_rng(1).random(DATA.shape) < 0.04, np.nan, DATA)
KINDS = {
    "pearson": (DATA, {}),
    "spearman": (np.exp(DATA), {"method": "spearman"}),
    "polychoric": (ITEMS, {"method": "polychoric"}),
    "mixed": (np.where(np.arange(15) % 2, DATA, ITEMS), {"method": "mixed"}),
    **{missing: (GAPS, {"missing": missing}) for missing in ("listwise", "pairwise", "mean", "fiml")},
    "weights": (DATA, {"weights": np.linspace(1, 3, 400)}),
    "frequencies": (DATA, {"frequencies": 1 + (np.arange(400) % 40 == 0)}),
    "clusters": (DATA, {"clusters": np.arange(400) // 8, "strata": np.arange(400) // 200}),
    "wide": (draw(np.tile(PATTERN, (6, 1)), 50, np.random.default_rng(2)), {}),
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_sample(rule, kind):
    data, options = KINDS[kind]
    assert ek.fit(ek.Sample(data, **options), rule).n_factors == 3


@pytest.mark.parametrize("rule", RULES)
def test_every_route_and_any_threads(rule):
    report = ek.analyze(DATA, rule, language="zh")
    assert report.fit.n_factors == ek.pca(DATA, rule).n_components == ek.retention(DATA).answers[rule] == 3
    assert len(report.tables()["retention"]) == 6
    batch = ek.fit_many([DATA, draw(np.full((15, 1), 0.7), 400, np.random.default_rng(1))], rule)
    assert [fit.n_factors for fit in batch] == [3, 1]
    data = factor_data(150, 120, 4)
    one, two = (vars(RULES[rule](data, n_threads=count)) for count in (1, 2))
    for name in one:
        assert_array_equal(one[name], two[name])


@pytest.mark.parametrize("rule", RULES)
def test_noise_has_no_factors(rule):
    rng = np.random.default_rng(0)
    counts = [RULES[rule](rng.standard_normal((200, 12))).n_factors for _ in range(40)]
    assert np.count_nonzero(counts) <= 5


def test_a_rule_says_what_it_lacks():
    matrix = np.corrcoef(DATA.T)
    reasons = ek.retention(ek.Sample.from_matrix(matrix)).reasons
    assert "n_obs" in reasons["nest"]
    assert "n_obs" in reasons["hull"]
    found = ek.retention(ek.Sample.from_matrix(matrix, 400))
    assert (found.nest, found.hull, found.cv) == (3, 3, None)
    assert "holds rows out" in found.reasons["cv"]
    with pytest.raises(ek.InputError, match="more rows than variables"):
        ek.nest(KINDS["wide"][0], correlation="spearman")
    with pytest.raises(ek.InputError, match="3 variables"):
        ek.cross_validate(DATA[:, :2])
    with pytest.raises(ek.InputError, match="n_folds"):
        ek.cross_validate(DATA, n_folds=1)
    with pytest.raises(ek.InputError, match="max_factors"):
        ek.hull(DATA, max_factors=0)


def test_nest_and_cv_see_strongly_correlated_factors():
    data = exact_data(implied(PATTERN, 0.75 + 0.25 * np.eye(3)), 600)
    found = ek.retention(data)
    assert (found.parallel, found.nest, found.cv) == (1, 3, 3)


@pytest.mark.parametrize("correlation", ["pearson", "spearman"])
def test_nest_thresholds_are_those_of_the_model(correlation):
    """The first eigenvalue that fails is the one with enough replications to check."""
    data = draw(PATTERN, 2000, np.random.default_rng(3))
    found = ek.nest(data, correlation=correlation, quantile=0.9)
    assert found.resampled == (correlation == "spearman")
    loadings, rng = ek.fit(data, 3).loadings, np.random.default_rng(4)
    drawn = [ek.Sample(draw(loadings, 2000, rng), method=correlation).corr for _ in range(100)]
    fourth = np.linalg.eigvalsh(drawn)[:, -4]
    shift = 0.017 if found.resampled else 0  # Ranks of normal variables correlate that much less.
    assert found.threshold[3] == pytest.approx(np.quantile(fourth, 0.9), abs=fourth.std() + shift)


def test_nest_answers_its_limit_if_so_many_pass():
    assert [ek.nest(DATA, max_factors=most).n_factors for most in (2, 3, 5)] == [2, 3, 3]


def test_parallel_analysis_stands_in_for_a_rule_without_an_answer():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 200)) + 2 * rng.normal(size=(40, 200))
    with pytest.warns(ek.DataWarning, match="so parallel analysis set the number"):
        assert ek.fit(data, "bic").n_factors == 2


def test_cv_looks_no_further_than_a_count_that_is_far_worse():
    rng = np.random.default_rng(0)
    found = ek.cross_validate(
        rng.normal(size=(60, 2)) @ rng.normal(size=(2, 900)) + rng.normal(size=(60, 900))
    )
    assert (found.n_factors, list(found.counts)) == (2, [0, 1, 2, 3])


def test_nest_stops_among_many_variables():
    rng = np.random.default_rng(0)
    data = 0.4 * rng.normal(size=(40, 6)) @ rng.normal(size=(6, 300)) + rng.normal(size=(40, 300))
    assert ek.nest(data, n_replications=64).n_factors == 6


def test_hull_by_its_definition():
    sample = ek.datasets.holzinger_swineford()
    found, m = ek.hull(sample, max_factors=4), np.arange(5)
    df = ((9 - m) ** 2 - 9 - m) / 2
    discrepancies = [-np.linalg.slogdet(sample.corr)[1], *(ek.fit(sample, k).objective for k in m[1:])]
    misfits = 300 * np.array(discrepancies) - df
    assert_allclose(found.goodness, 1 - misfits / misfits[0], atol=1e-6)
    slopes = np.diff(found.goodness) / -np.diff(df)
    assert_allclose(found.ratios[1:4], slopes[:-1] / slopes[1:])
    assert found.n_factors == 3


def test_hull_without_an_inverse_takes_squared_residuals():
    sample = ek.Sample(KINDS["wide"][0])
    found = ek.hull(sample)
    left = (ek.fit(sample, 2, method="uls").residuals ** 2).sum() / ((sample.corr**2).sum() - 90)
    assert not found.is_cfi
    assert found.goodness[2] == pytest.approx(1 - left, abs=1e-6)


@pytest.mark.parametrize(("n_variables", "n_factors"), [(3, 1), (4, 1), (5, 2), (6, 2)])
def test_hull_reaches_the_last_model_that_can_be_fitted(n_variables, n_factors):
    loadings = 0.8 * np.eye(n_factors)[np.arange(n_variables) % n_factors]
    assert ek.hull(draw(loadings, 500, np.random.default_rng(0))).n_factors == n_factors


@pytest.mark.parametrize("n_rows", [60, 400])
def test_held_out_likelihood_by_its_definition(n_rows):
    """Four clusters are the four folds, whatever the seed. Many rows are held out as their moments."""
    data, folds = DATA[:n_rows] * np.arange(1, 16) + 5, np.arange(n_rows) % 4
    weights = np.linspace(1, 2, n_rows)
    found = ek.cross_validate(data, clusters=folds, weights=weights, max_factors=3)
    densities = np.empty((2, n_rows))
    for fold in range(4):
        held = folds == fold
        fit = ek.fit(data[~held], 3, weights=weights[~held], standardize=False)
        densities[0, held] = norm(fit.sample.mean, fit.sample.std).logpdf(data[held]).sum(1)
        densities[1, held] = multivariate_normal(fit.sample.mean, fit.reproduced).logpdf(data[held])
    assert (found.n_folds, found.counts) == (4, [0, 1, 2, 3])
    assert_allclose(found.log_likelihoods[[0, 3]], np.average(densities, 1, weights), atol=1e-3)


def test_folds_ignore_order_and_units_and_keep_copies_together():
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 6, 400)
    weighted = ek.cross_validate(DATA, frequencies=counts)
    repeated = ek.cross_validate(10 * rng.permutation(np.repeat(DATA, counts, axis=0)))
    assert weighted.n_factors == repeated.n_factors == 3
    assert_allclose(weighted.log_likelihoods[:4] - 15 * np.log(10), repeated.log_likelihoods[:4], atol=1e-6)


def test_a_table_of_answer_patterns_is_split_by_observation():
    rows = draw(np.repeat(0.8 * np.eye(2), 3, axis=0), 20_000, np.random.default_rng(0)) > 0
    patterns, counts = np.unique(rows, axis=0, return_counts=True)
    found = ek.cross_validate(patterns, frequencies=counts, correlation="pearson")
    assert found.n_factors == 2
    assert found.log_likelihoods[2] == pytest.approx(ek.fit(rows, 2).log_likelihood().mean(), abs=0.003)


def test_a_variable_that_one_row_varies_is_left_out():
    found = ek.cross_validate(np.column_stack([np.arange(400) == 7, DATA]), correlation="pearson")
    assert (found.n_factors, found.left_out) == (3, ("x1",))


def test_many_factors_are_found_without_trying_each():
    found = ek.cross_validate(draw(np.repeat(0.8 * np.eye(17), 6, axis=0), 500, np.random.default_rng(0)))
    assert found.n_factors == 17
    assert {16, 17, 18} <= set(found.counts)
    assert 13 not in found.counts


def test_cv_needs_no_correlations():
    """The first two variables are never seen together."""
    rows = np.where(np.arange(15) == np.arange(400)[:, None] % 2, np.nan, DATA)
    assert ek.cross_validate(rows, missing="fiml").n_factors == 3

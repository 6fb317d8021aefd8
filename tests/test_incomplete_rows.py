"""Maximum likelihood from incomplete rows whose correlation matrix cannot be estimated."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from support import factor_data

import efakit as ek

FIXTURES = Path(__file__).with_name("fixtures")
IGNORE_HEYWOOD = pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")


def scattered(n=40, p=60, m=3, share=0.15, seed=0):
    rng = np.random.default_rng(seed)
    data = factor_data(n, p, m, seed) * rng.uniform(0.5, 20, p) + rng.normal(0, 10, p)
    return np.where(rng.random((n, p)) < share, np.nan, data)


def chained(n=400, p=20, m=2, seed=0, n_blocks=5):
    """Each row has two neighbouring blocks of the variables."""
    step = (np.arange(p) * n_blocks // p) - (np.arange(n) % (n_blocks - 1))[:, None]
    return np.where((step == 0) | (step == 1), factor_data(n, p, m, seed), np.nan)


def listed(n=150, p=50, m=3):
    """More rows than variables, but ten variables have only the last 30 to 48 rows."""
    data = factor_data(n, p, m)
    for j in range(10):
        data[: n - 30 - 2 * j, j] = np.nan
    return data


def fit(data, m, **options):
    return ek.fit(data, m, missing="fiml", **options)


def estimates(model):
    """The means, loadings and uniquenesses in the data's units, with the divisor n."""
    scale = model.sample.std * np.sqrt(1 - 1 / model.n_obs)
    return model.sample.mean, scale[:, None] * model.unrotated_loadings, scale**2 * model.uniquenesses


def likelihood_and_gradient(data, weights, mean, loadings, psi):
    """The mean log-likelihood, and its derivatives in the means and in Sigma, row by row."""
    sigma = loadings @ loadings.T + np.diag(psi)
    value, of_mean, of_sigma = 0, np.zeros_like(mean), np.zeros_like(sigma)
    for row, weight in zip(data, weights / weights.sum(), strict=True):
        seen = ~np.isnan(row)
        block = np.ix_(seen, seen)
        inverse = np.linalg.inv(sigma[block])
        pull = inverse @ (row - mean)[seen]
        value -= weight * (np.linalg.slogdet(2 * np.pi * sigma[block])[1] + pull @ (row - mean)[seen]) / 2
        of_mean[seen] += weight * pull
        of_sigma[block] += weight * (np.outer(pull, pull) - inverse) / 2
    return value, of_mean, of_sigma


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("data", "m"),
    [(scattered(), 3), (scattered(100, 120, 2, 0.6), 2), (chained(), 2), (listed(), 3)],
    ids=["wide", "mostly empty", "planned", "listings"],
)
def test_the_gradient_of_the_likelihood_vanishes(data, m, weighted):
    weights = np.random.default_rng(1).uniform(0.7, 1.3, len(data)) if weighted else np.ones(len(data))
    model = fit(data, m, weights=weights if weighted else None)
    mean, loadings, psi = estimates(model)
    value, of_mean, of_sigma = likelihood_and_gradient(data, weights, mean, loadings, psi)
    scale = model.sample.std
    assert model.converged
    assert abs(of_mean * scale).max() < 1e-7
    assert abs(of_sigma @ loadings * scale[:, None]).max() < 1e-7
    assert abs(np.diag(of_sigma) * scale**2).max() < 1e-7
    np.testing.assert_allclose(model.communalities + model.uniquenesses, 1, atol=1e-12)
    # The objective is in units of the deviations of each variable's own values.
    present = np.ma.masked_invalid(data)
    variances = np.ma.average((present - np.ma.average(present, 0, weights)) ** 2, 0, weights)
    constant = np.average(~present.mask, 0, weights) @ (np.log(2 * np.pi * variances) + 1)
    assert model.objective == pytest.approx(-2 * value - constant, abs=1e-9)


@pytest.mark.parametrize(("case", "m"), [("two", 2), ("three", 3)])
def test_a_planned_design_against_lavaan(case, m):
    expected = json.loads((FIXTURES / "incomplete.json").read_text())[case]
    data = np.genfromtxt(FIXTURES / "bfi.csv", delimiter=",", skip_header=1)[:900, 5:20]
    data[::2, 3::5] = data[1::2, 4::5] = np.nan
    mean, loadings, psi = estimates(fit(data, m))
    theirs = np.array(expected["loadings"])
    np.testing.assert_allclose(mean, expected["mean"], atol=1e-4)
    np.testing.assert_allclose(loadings @ loadings.T, theirs @ theirs.T, atol=1e-4)
    np.testing.assert_allclose(psi, expected["uniquenesses"], atol=1e-4)
    value = 900 * likelihood_and_gradient(data, np.ones(900), mean, loadings, psi)[0]
    assert value == pytest.approx(expected["log_likelihood"], abs=1e-5)


@IGNORE_HEYWOOD
@pytest.mark.parametrize("options", [{}, {"min_uniqueness": 0.45}, {"standardize": False}], ids=str)
def test_complete_rows_give_ordinary_maximum_likelihood(options):
    data = scattered(share=0)
    # One incomplete row, of next to no weight, takes the others down this route.
    padded = np.vstack([data, np.where(np.arange(60) < 5, np.nan, data[0])])
    direct = fit(padded, 3, frequencies=[1] * 40 + [1e-13], **options)
    ordinary = ek.fit(data, 3, **options)
    with pytest.raises(ek.InputError, match="FIML cannot estimate"):
        direct.sample.corr  # noqa: B018
    np.testing.assert_allclose(direct.loadings, ordinary.loadings, atol=2e-5)
    np.testing.assert_allclose(direct.uniquenesses, ordinary.uniquenesses, rtol=1e-6)
    np.testing.assert_allclose(direct.sample.std, ordinary.sample.std, rtol=1e-7)
    assert direct.objective == pytest.approx(ordinary.objective, abs=1e-6)
    assert (direct.heywood == ordinary.heywood).all()
    assert direct.heywood.any() == ("min_uniqueness" in options)


def test_frequencies_repeat_rows():
    data = chained(120, 12, 1, n_blocks=3)
    counts = np.random.default_rng(0).integers(0, 4, 120)
    weighted, repeated = fit(data, 1, frequencies=counts), fit(np.repeat(data, counts, 0), 1)
    for got, expected in zip(estimates(weighted), estimates(repeated), strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-7)


def test_means_allow_for_gaps_that_depend_on_other_answers():
    data = factor_data(4000, 12, 1)
    is_high = data[:, :6].sum(1) > 0
    data[is_high, 6:9] = data[~is_high, 9:] = np.nan
    sample = ek.Sample(data, missing="fiml")
    assert abs(sample.mean[6:]).min() > 0.25
    model = ek.fit(sample, 1)
    assert abs(model.sample.mean).max() < 0.08
    assert abs(model.sample.std - 1).max() < 0.06
    np.testing.assert_allclose(ek.fit(model.sample, 1).loadings, model.loadings, atol=1e-12)


def test_precise_data_keep_their_small_uniquenesses():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(60, 2)) @ rng.uniform(0.5, 1, (2, 80)) + rng.normal(0, 0.002, (60, 80))
    model = fit(np.where(rng.random(data.shape) < 0.1, np.nan, data), 2)
    assert model.converged
    assert np.median(estimates(model)[2]) == pytest.approx(0.002**2, rel=0.2)


def test_a_copy_of_a_variable_is_a_heywood_case():
    data = scattered()
    data[:, 1] = 2 * data[:, 0]
    with pytest.warns(ek.HeywoodWarning, match="'x1', 'x2' is on its lower bound, 0.005"):
        assert fit(data, 4).converged


@IGNORE_HEYWOOD
def test_further_starts_leave_a_poor_optimum():
    samples = [ek.Sample(chained(200, 20, 3, seed), missing="fiml") for seed in range(6)]
    first, usual, most = (
        np.array([ek.fit(each, 3, n_starts=n_starts, rotation=None).objective for each in samples])
        for n_starts in (1, "auto", 30)
    )
    assert (usual < first - 1e-3).any()
    assert (usual < most + 1e-8).all()


def test_a_start_and_a_limit_on_the_steps():
    data = scattered()
    model = fit(data, 3)
    np.testing.assert_allclose(fit(data, 3, start=np.full(60, 0.9)).loadings, model.loadings, atol=1e-6)
    with pytest.warns(ek.ConvergenceWarning, match="after 2 iterations"):
        assert not fit(data, 3, max_iter=2).converged


def test_new_listings_do_not_draw_the_portfolio():
    data = factor_data(100, 150, 5)
    data[:-8, :15] = np.nan

    def share_of_newest(model):
        weights = abs(model.precision @ (1 / model.sample.std) / model.sample.std)
        return weights[:15].sum() / weights.sum()

    with pytest.warns(ek.DataWarning, match=r"Few rows have a value in 'x1'.*as few as 8"):
        held = fit(data, 5)
    with pytest.warns((ek.DataWarning, ek.HeywoodWarning)) as caught:
        free = fit(data, 5, min_uniqueness=0.005)
    assert "probably far too small" in " ".join(str(each.message) for each in caught)
    assert held.converged
    assert not held.heywood.any()
    assert share_of_newest(held) < 0.3 < 0.6 < share_of_newest(free)


def test_variables_with_too_few_values_are_named():
    data = scattered(share=0)
    data[4:, [2, 7]] = np.nan
    with pytest.raises(ek.InputError, match=r"Too few rows have a value in columns 'x3', 'x8'.*at least 5"):
        fit(data, 3)


@pytest.mark.parametrize(
    ("shared", "m", "message"),
    [(0, 1, "No row links columns 'x9'"), (2, 3, "together with 3 of them, and none is with more than 2")],
)
def test_blocks_must_be_linked(shared, m, message):
    data = factor_data(200, 14, 2)
    data[:100, 8:] = data[100:, : 8 - shared] = np.nan
    with pytest.raises(ek.InputError, match=message):
        fit(data, m)


def test_too_few_pairs():
    data = chained(300, 4, 1, n_blocks=4)
    with pytest.raises(ek.InputError, match=r"only 3 pairs .* 4 free loadings"):
        fit(data, 1)


@pytest.mark.parametrize(
    "work",
    [
        lambda sample: sample.corr,
        lambda sample: sample.smallest_eigenvalue,
        lambda sample: ek.pca(sample, 2),
        lambda sample: ek.fit(sample, 2, method="paf"),
        lambda sample: ek.fit(sample, 0.5),
        lambda sample: ek.fit(sample, 2).residuals,
        ek.adequacy,
        ek.parallel_analysis,
    ],
)
@pytest.mark.parametrize("data", [scattered(), chained()], ids=["wide", "planned"])
def test_what_needs_the_matrix_says_so(data, work):
    with pytest.raises(ek.InputError, match="FIML cannot estimate"):
        work(ek.Sample(data, missing="fiml"))


def test_scores_and_densities_of_incomplete_rows():
    data = chained()
    model = fit(data, 2, rotation="oblimin", standardize=False)
    scores, densities = model.scores(), model.log_likelihood()
    for i in range(4):
        seen = ~np.isnan(data[i])
        sigma, mean = model.reproduced[np.ix_(seen, seen)], model.sample.mean[seen]
        expected = model.structure[seen].T @ np.linalg.solve(sigma, data[i, seen] - mean)
        np.testing.assert_allclose(scores[i], expected, atol=1e-10)
        assert densities[i] == pytest.approx(multivariate_normal(mean, sigma).logpdf(data[i, seen]))


@pytest.mark.parametrize(
    "twin",
    [
        lambda model: pickle.loads(pickle.dumps(model)),
        lambda model: ek.Fit.from_dict(model.to_dict()),
        copy.deepcopy,
    ],
    ids=["pickle", "dict", "deepcopy"],
)
def test_storage_keeps_the_estimated_means(twin):
    data = scattered()
    model = fit(data, 3)
    stored = twin(model)
    np.testing.assert_array_equal(stored.sample.mean, model.sample.mean)
    np.testing.assert_array_equal(stored.scores(data), model.scores())
    assert str(stored.summary()) == str(model.summary())


def test_tests_and_errors_are_declined_and_the_bootstrap_works():
    model = fit(chained(), 2)
    assert model.statistics.chi2 is model.statistics.srmr is None
    assert "cannot be estimated" in model.statistics.note
    with pytest.raises(ek.InputError, match="bootstrap"):
        model.standard_errors()
    assert 0.03 < np.median(ek.bootstrap(model, n_replications=40).standard_errors) < 0.2


def test_any_number_of_threads_gives_the_same_bits():
    data = scattered(400, 900, 6)
    one, three = (fit(data, 6, n_starts=1, n_threads=count) for count in (1, 3))
    np.testing.assert_array_equal(one.loadings, three.loadings)


@pytest.mark.parametrize("data", [scattered(80, 100, 3), chained(1500, 30, 3)], ids=["wide", "planned"])
def test_the_report_counts_factors_by_the_likelihood(data):
    report = ek.analyze(data, missing="fiml")
    assert report.fit.n_factors == 3
    assert "BIC" in str(report)
    assert "BIC" in ek.analyze(data, missing="fiml", language="zh").to_html()
    with pytest.warns(ek.DataWarning, match="BIC"):
        assert fit(data, "parallel").n_factors == 3


@IGNORE_HEYWOOD
def test_a_pair_of_near_copies_gets_its_factor_as_in_complete_rows():
    rng = np.random.default_rng(0)
    data = factor_data(200, 300, 2)
    data[:, [10, 250]] = rng.normal(size=(200, 1)) + rng.normal(0, 0.1, (200, 2))
    # A larger eigenvalue than the pair's, but a smaller gain.
    data[:, 20:30] = 0.7 * rng.normal(size=(200, 1)) + rng.normal(0, 0.9, (200, 10))
    assert ek.fit(data, 3).uniquenesses[10] < 0.05
    data[rng.random(data.shape) < 0.05] = np.nan
    first, best = fit(data, 3, n_starts=1), fit(data, 3)
    assert best.uniquenesses[10] < 0.05 < 0.9 < first.uniquenesses[10]
    assert best.objective < first.objective - 0.1

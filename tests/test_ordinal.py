"""Spearman, polychoric and mixed correlations against their definitions in SciPy."""

import json

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import log_ndtr, ndtr, ndtri, roots_legendre
from support import factor_data

import efakit as ek

pytestmark = pytest.mark.filterwarnings("ignore::efakit.DataWarning")
NODES, WEIGHTS = roots_legendre(1000)


def latent_pair(rho, n, seed=0):
    x, noise = np.random.default_rng(seed).standard_normal((2, n))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def corr_of(x, y, method="polychoric", **options):
    return ek.Sample(np.column_stack([x, y]).astype(float), method=method, **options).corr[0, 1]


def corr_of_table(table, **options):
    table = np.asarray(table, float)
    rows, columns = np.indices(table.shape).reshape(2, -1)
    return corr_of(rows, columns, frequencies=table.ravel(), **options)


def thresholds(counts):
    return np.r_[-np.inf, ndtri(np.cumsum(counts)[:-1] / np.sum(counts)), np.inf]


def log_interval(lower, upper):
    lower, upper = np.where(lower > -upper, [-upper, -lower], [lower, upper])
    return log_ndtr(upper) + np.log(-np.expm1(log_ndtr(lower) - log_ndtr(upper)))


def log_cell(x_limits, y_limits, rho):
    """Integrates P(y in its interval | x) over x, on the log scale."""
    lower, upper = np.clip(x_limits, -9, 9)
    x = lower + (upper - lower) * (NODES + 1) / 2
    logs = log_interval(*(y_limits[:, None] - rho * x) / np.sqrt(1 - rho**2)) - x**2 / 2
    return logs.max() + np.log(np.exp(logs - logs.max()) @ WEIGHTS * (upper - lower))


def distance_from_maximum(log_likelihood, rho):
    """The length of a Newton step from rho, by finite differences."""
    step = 1e-4 * (1 - rho**2)
    below, at, above = (log_likelihood(rho + k * step) for k in (-1, 0, 1))
    assert below + above < 2 * at
    return abs(step * (above - below) / (2 * (below - 2 * at + above)))


def table_likelihood(table, x_counts=None, y_counts=None):
    x = thresholds(table.sum(1) if x_counts is None else x_counts)
    y = thresholds(table.sum(0) if y_counts is None else y_counts)
    return lambda rho: sum(
        table[a, b] * log_cell(x[a : a + 2], y[b : b + 2], rho) for a, b in np.argwhere(table)
    )


def likert(n=400, p=6, blanks=0.0, seed=0):
    items = np.digitize(factor_data(n, p, 2, seed), [-1.2, -0.3, 0.4, 1.5]).astype(float)
    items[np.random.default_rng(seed).random(items.shape) < blanks] = np.nan
    return items


@pytest.mark.parametrize("rho", [-0.97, -0.6, 0.0, 0.3, 0.74, 0.8, 0.99])
@pytest.mark.parametrize("shape", [(2, 5), (5, 3), (7, 11), (14, 4)])
def test_polychoric_maximises_the_likelihood(rho, shape):
    rng = np.random.default_rng(shape)
    pair = zip(latent_pair(rho, 2000), shape, strict=True)
    x, y = (np.digitize(z, np.linspace(-2, 2, k + 1)[1:-1] + rng.uniform(-0.3, 0.3)) for z, k in pair)
    estimate = corr_of(x, y)
    assert distance_from_maximum(table_likelihood(stats.contingency.crosstab(x, y).count), estimate) < 1e-7
    assert estimate == pytest.approx(rho, abs=0.08)


@pytest.mark.parametrize("share", [1e-4, 0.02, 0.2, 0.25, 0.4, 0.4999])
def test_tetrachoric_of_median_splits_has_a_closed_form(share):
    table = 1e6 * np.array([[share, 0.5 - share], [0.5 - share, share]])
    assert corr_of_table(table) == pytest.approx(-np.cos(2 * np.pi * share), abs=1e-11)


@pytest.mark.parametrize("agreeing", [1e2, 1e4, 1e5])
def test_a_lone_answer_in_the_far_corner(agreeing):
    table = agreeing * np.eye(5)
    table[0, 4] = 1
    assert distance_from_maximum(table_likelihood(table), corr_of_table(table)) < 1e-7


def test_rare_categories():
    table = np.array([[1e6, 3, 0], [2, 1, 0], [1, 0, 1]])
    assert distance_from_maximum(table_likelihood(table), corr_of_table(table)) < 1e-5


@pytest.mark.parametrize("table", [[[40, 0], [0, 50]], np.eye(4) * 9, [[5, 3, 0, 0], [0, 0, 4, 7]]])
def test_a_copied_or_recoded_item_is_on_the_boundary(table):
    assert corr_of_table(table) == corr_of_table(np.transpose(table)) == 1
    assert corr_of_table(np.fliplr(table)) == -1


@pytest.mark.parametrize("method", ["polychoric", "mixed"])
@pytest.mark.parametrize("table", [[[950, 20], [30, 0]], [[1, 40], [0, 7]], [[0, 3], [2, 1]]])
def test_half_an_observation_moves_into_the_empty_cell_of_a_2_by_2_table(table, method):
    table, swap = np.array(table), np.array([[0.5, -0.5], [-0.5, 0.5]])
    corrected = table + np.sign(swap[table == 0]) * swap
    assert distance_from_maximum(table_likelihood(corrected), corr_of_table(table, method=method)) < 1e-7


def test_the_correction_keeps_the_margins_of_the_rows_that_have_both_items():
    answers = np.repeat([[0, 0], [0, 1], [1, 0], [1, np.nan], [np.nan, 0]], [200, 9, 12, 4, 30], axis=0)
    likelihood = table_likelihood(np.array([[200.5, 8.5], [11.5, 0.5]]), [209, 16], [242, 9])
    assert distance_from_maximum(likelihood, corr_of(*answers.T, missing="pairwise")) < 1e-7


@pytest.mark.parametrize("table", [[[800, 120, 50, 20], [6, 0, 0, 0]], [[5, 3, 0], [0, 4, 0], [0, 2, 7]]])
def test_the_empty_cells_of_a_larger_table_share_the_half_observation(table):
    table = np.array(table)
    expected = stats.contingency.expected_freq(table)
    corrected = table + (expected - table) / (2 * expected[table == 0].sum())
    assert distance_from_maximum(table_likelihood(corrected), corr_of_table(table)) < 1e-7
    assert corr_of_table(np.fliplr(table).T) == pytest.approx(-corr_of_table(table), abs=1e-10)


def test_items_too_rare_to_meet_get_only_four_times_their_expected_count():
    table = np.array([[994, 3], [3, 0]])
    corrected = table + 4 * 0.009 * np.array([[1, -1], [-1, 1]])
    assert distance_from_maximum(table_likelihood(corrected), corr_of_table(table)) < 1e-6
    assert abs(corr_of_table(table)) < 0.2


def test_items_too_rare_to_meet_are_named():
    items = np.random.default_rng(0).random((1000, 4)) < [0.004, 0.3, 0.996, 0.03]
    found = {each.code: each.variables for each in ek.Sample(items, method="polychoric").findings}
    assert found["rare_items"] == ("x1", "x3")
    assert "rare_items" not in [each.code for each in ek.Sample(items[:, 1:], method="polychoric").findings]


def test_a_light_row_gives_up_only_half_of_its_weight():
    table = np.array([[30, 0.25], [19.75, 0]])
    corrected = table + 0.125 * np.array([[1, -1], [-1, 1]])
    assert distance_from_maximum(table_likelihood(corrected), corr_of_table(table)) < 1e-7


@pytest.mark.parametrize("cuts", [[1.9], [1.9, 2.4]])
def test_rare_items_have_no_perfect_correlations(cuts):
    rng = np.random.default_rng(0)
    latent = 0.4 * rng.standard_normal((1000, 1)) + np.sqrt(0.84) * rng.standard_normal((1000, 16))
    corr = ek.Sample(np.digitize(latent, cuts), method="polychoric").corr[np.triu_indices(16, 1)]
    assert np.sqrt(np.mean((corr - 0.16) ** 2)) < 0.16


@pytest.mark.parametrize("method", ["polychoric", "spearman"])
def test_only_the_order_of_the_codes_matters(method):
    items = likert()
    recoded = np.array([-7.5, -0.0, 1e-9, 4, 1e12])[items.astype(int)]
    recoded[::2][items[::2] == 1] = 0.0
    expected = ek.Sample(items, method=method).corr
    np.testing.assert_array_equal(ek.Sample(recoded, method=method).corr, expected)
    np.testing.assert_array_equal(ek.Sample(np.asfortranarray(items, "f4"), method=method).corr, expected)


@pytest.mark.parametrize("gaps", [(0.2, 0.2), (0.2, 0), (0, 0.2)])
def test_pairwise_polychoric_takes_thresholds_from_all_answers(gaps):
    items = likert(p=3, blanks=np.array([gaps[0], 0, gaps[1]]))
    x, y = items[:, 0], items[:, 2]
    both = ~np.isnan(x + y)
    margins = [np.unique(item[~np.isnan(item)], return_counts=True)[1] for item in (x, y)]
    likelihood = table_likelihood(stats.contingency.crosstab(x[both], y[both]).count, *margins)
    assert distance_from_maximum(likelihood, corr_of(x, y, missing="pairwise")) < 1e-7


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_spearman_averages_ties_and_ranks_each_pair_anew(blanks):
    data = factor_data(300, 6, 2)
    data[:, :2] = data[:, :2].round()
    data[:, 2] = data[:, 2].round(1)
    data[:, 1:5][np.random.default_rng(1).random((300, 4)) < blanks] = np.nan
    expected = stats.spearmanr(data, nan_policy="omit").statistic
    np.testing.assert_allclose(
        ek.Sample(data, method="spearman", missing="pairwise").corr, expected, atol=1e-13
    )


@pytest.mark.parametrize("rho", [-0.9, 0.05, 0.5, 0.72, 0.995])
@pytest.mark.parametrize("outlier", [0, 12])
def test_polyserial_maximises_the_likelihood(rho, outlier):
    x, latent = latent_pair(rho, 800)
    y = np.digitize(latent, [-1, 0.2, 0.5, 2])
    x[y.argmin()] += outlier
    limits, z = thresholds(np.bincount(y)), stats.zscore(x)

    def deviance(r):
        return -log_interval(*(np.array([limits[y], limits[y + 1]]) - r * z) / np.sqrt(1 - r**2)).sum()

    expected = optimize.minimize_scalar(deviance, bounds=(-0.9999, 0.9999), options={"xatol": 1e-10}).x
    assert corr_of(1e9 + 1e3 * x, y, "mixed") == pytest.approx(expected, abs=2e-7)


def test_mixed_chooses_by_the_number_of_distinct_values():
    data = factor_data(600, 4, 1)
    data[:, 0] = data[:, 0] > 0
    data[:, 1] = np.digitize(data[:, 1], np.linspace(-1.5, 1.5, 10))
    data[:, 2] = np.digitize(data[:, 2], np.linspace(-1.5, 1.5, 11))
    data[::7, 3] = np.nan
    corr = ek.Sample(data, method="mixed", missing="pairwise").corr
    assert corr[0, 1] == pytest.approx(corr_of(data[:, 0], data[:, 1]), abs=1e-12)
    assert corr[2, 3] == pytest.approx(
        corr_of(data[:, 2], data[:, 3], "pearson", missing="listwise"), abs=1e-12
    )


@pytest.mark.parametrize("scale", [1e-170, 1, 1e170])
def test_mixed_is_pearson_for_continuous_columns_in_any_units(scale):
    data = factor_data(300, 5, 2)
    np.testing.assert_allclose(ek.Sample(scale * data, method="mixed").corr, np.corrcoef(data.T), atol=1e-13)


@pytest.mark.parametrize("method", ["spearman", "polychoric", "mixed"])
@pytest.mark.parametrize("largest", [2, 9])
@pytest.mark.parametrize("blanks", [0, 0.05])
def test_weights_equal_repeated_rows(method, largest, blanks):
    data = likert(blanks=blanks)
    if method != "polychoric":
        data[:, 3:] += np.random.default_rng(2).normal(0, 0.5, (400, 3))
    weights = np.random.default_rng(3).integers(0, largest + 1, 400)
    weighted = ek.Sample(data, method=method, missing="pairwise", frequencies=weights)
    repeated = ek.Sample(np.repeat(data, weights, axis=0), method=method, missing="pairwise")
    np.testing.assert_allclose(weighted.corr, repeated.corr, atol=1e-11)


@pytest.mark.parametrize("method", ["spearman", "polychoric"])
def test_threads_change_no_bit(method):
    items = likert(3000, 40, blanks=0.02)
    one, two = (ek.Sample(items, method=method, missing="pairwise", n_threads=k).corr for k in (1, 2))
    np.testing.assert_array_equal(one, two)


@pytest.mark.parametrize("n", [30, 400])
def test_polychoric_refuses_continuous_columns(n):
    data = likert(n)
    data[:, [1, 4]] = factor_data(n, 2, 1)
    with pytest.raises(ek.InputError, match=r"'x2', 'x5'.*continuous.*mixed"):
        ek.Sample(data, method="polychoric")


@pytest.mark.parametrize("method", ["spearman", "polychoric", "mixed"])
def test_a_pair_without_variation_is_named(method):
    items = likert()
    items[items[:, 0] != 2, 3] = np.nan
    with pytest.raises(ek.InputError, match="'x1', 'x4'"):
        ek.Sample(items, method=method, missing="pairwise")


def test_recovers_the_latent_correlation_from_expected_counts():
    cuts = np.array([-np.inf, -1, 0.3, 1.1, np.inf])
    table = np.exp(
        [[log_cell(cuts[a : a + 2], -cuts[::-1][b : b + 2], 0.55) for b in range(4)] for a in range(4)]
    )
    np.testing.assert_allclose(table.sum(1) / table.sum(), np.diff(ndtr(cuts)))
    assert corr_of_table(1000 * table) == pytest.approx(0.55, abs=1e-10)


def test_thresholds_are_the_normal_quantiles_of_each_items_own_answers():
    data, weights = likert(blanks=0.1), np.random.default_rng(1).uniform(0.5, 2, 400)
    data[:, 1] = factor_data(400, 6, 2)[:, 1]
    found = ek.Sample(data, method="mixed", missing="pairwise", weights=weights).thresholds
    assert list(found) == ["x1", "x3", "x4", "x5", "x6"]
    counts = [weights[data[:, 2] == answer].sum() for answer in range(5)]
    np.testing.assert_allclose(found["x3"], thresholds(counts)[1:-1], atol=1e-12)
    assert ek.Sample(likert()).thresholds is None
    assert ek.Sample(likert(), method="spearman").thresholds is None


def test_a_stored_fit_keeps_its_thresholds():
    data = likert()
    data[:, 1] = factor_data(400, 6, 2)[:, 1]
    fit = ek.fit(ek.Sample(data, method="mixed"), 2)
    stored = json.loads(json.dumps(fit.to_dict()))
    np.testing.assert_equal(type(fit).from_dict(stored).sample.thresholds, fit.sample.thresholds)
    good = stored["sample"]["thresholds"]
    for damaged in (good[1:], [each[::-1] for each in good], [each[1:] for each in good]):
        stored["sample"]["thresholds"] = damaged
        with pytest.raises(ek.InputError, match="damaged"):
            type(fit).from_dict(stored)

"""The robust test and its indices: against their definitions in full matrices, and on true models."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import draw, exact_data, factor_data, implied

import efakit as ek

RNG = np.random.default_rng(0)
DATA = factor_data(150, 10, 3) * RNG.uniform(0.5, 1.5, (150, 1)) * np.geomspace(1, 2, 10)
ITEMS = np.digitize(factor_data(400, 10, 2), [-1, 0, 0.6])


def by_definition(fit, clusters):
    """(chi2, scaling) for complete Pearson rows, from the q x pm Jacobian of the correlations."""
    data, (n, p), m, df = fit.sample.data, fit.sample.data.shape, fit.n_factors, fit.statistics.df
    units = np.ones(p) if fit.standardize else fit.sample.std
    loadings, psi = fit.unrotated_loadings / units[:, None], fit.uniquenesses / units**2
    j, k = np.triu_indices(p, 1)
    z, r = stats.zscore(data), fit.sample.corr[j, k]
    e, halves = r - (loadings @ loadings.T)[j, k], (z[:, j] ** 2 + z[:, k] ** 2) / 2
    rows = (z[:, j] * z[:, k] - r * halves) / n
    factors = 1 / psi if fit.method == "ml" else (units / units.max()) ** 2
    roots = (n * (rows**2).sum(0)) ** -0.5 if fit.method == "dwls" else np.sqrt(factors[j] * factors[k])
    jacobian = np.eye(p)[j, :, None] * loadings[k, None] + np.eye(p)[k, :, None] * loadings[j, None]
    basis = np.linalg.svd(roots[:, None] * jacobian.reshape(len(j), -1))[0][:, -df:]
    y = (rows + e * (halves - 1) / n) * roots @ basis
    misfits = (y**2).sum(1)
    statistic, unevenness = ((roots * e) ** 2).sum(), (misfits**2).sum() / misfits.sum() ** 2
    if clusters is None:
        return df * statistic * (1 - 1 / n - (m + 1) * unevenness) / misfits.sum(), n * misfits.sum() / df
    count = clusters.max() + 1
    totals = np.eye(count)[clusters].T @ y
    products = (totals - totals.mean(0)) @ (totals - totals.mean(0)).T * count / (count - 1)
    mean, between = products.trace(), products[~np.eye(count, dtype=bool)]
    share = max(1 - misfits.sum() / mean, 0)
    statistic *= 1 - 1 / n - (m + 1) * ((1 - share) * unevenness + share**2 / count)
    half_variance = max(count**2 * (between**2).mean(), mean**2 / df)
    return df + (statistic - mean) * np.sqrt(df / half_variance), n * mean / df


@pytest.mark.parametrize(
    "clusters", [None, np.arange(150) // 10, np.arange(150) % 149], ids=["rows", "15", "149"]
)
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("method", ["ml", "uls", "dwls"])
def test_agrees_with_its_definition(method, standardize, clusters):
    fit = ek.fit(DATA, 2, method=method, standardize=standardize, clusters=clusters)
    assert_allclose((fit.statistics.chi2, fit.statistics.scaling), by_definition(fit, clusters), rtol=1e-6)


def test_principal_axis_and_gls_have_the_tests_of_uls_and_ml():
    chi2 = {method: ek.fit(DATA, 2, method=method).statistics.chi2 for method in ("paf", "uls", "gls", "ml")}
    assert (chi2["paf"], chi2["gls"]) == pytest.approx((chi2["uls"], chi2["ml"]), rel=1e-6)


@pytest.mark.parametrize("noise", ["normal", "skewed", "heavy"])
def test_holds_as_p_nears_n(noise):
    """The classical test rejects most of these true models."""
    rng, loadings = np.random.default_rng(1), np.eye(3)[np.arange(60) % 3] * 0.7
    sources = rng.exponential(size=(200, 70, 63)) if noise == "skewed" else rng.standard_normal((200, 70, 63))
    sources *= np.sqrt(8 / rng.chisquare(10, (200, 70, 1))) if noise == "heavy" else 1
    data = sources @ np.c_[loadings, np.sqrt(0.51) * np.eye(60)].T
    assert (ek.fit_many(data, 3).p_value < 0.05).mean() < 0.08
    assert (ek.fit_many(data, 3, inference="normal").p_value < 0.05).mean() > 0.8
    assert (ek.fit_many(data, 2).p_value < 0.05).mean() > 0.95


@pytest.mark.parametrize(
    ("n", "p", "design"),
    [
        (60, 50, {}),
        (600, 8, {"weights": RNG.lognormal(0, 0.7, 600)}),
        (600, 8, {"clusters": np.arange(600) // 6}),
    ],
)
def test_bartletts_test_holds(n, p, design):
    own, shared = np.random.default_rng(0).standard_normal((2, 300, n, p))
    p_values = [
        ek.adequacy(data, **design).bartlett_p
        for data in own + shared[:, design.get("clusters", slice(None))]
    ]
    assert 0.02 < np.mean(np.array(p_values) < 0.05) < 0.1


@pytest.mark.parametrize(("size", "per_stratum"), [(40, 10), (16, 25), (10, 2)])
def test_holds_with_few_clusters(size, per_stratum):
    clusters, loadings = np.arange(400) // size, np.eye(3)[np.arange(18) % 3] * 0.7
    own, shared = np.random.default_rng(0).standard_normal((2, 200, 400, 21))
    data = (own + 0.6 * shared[:, clusters]) @ np.c_[loadings, np.sqrt(0.51) * np.eye(18)].T
    assert (
        ek.fit_many(data, 3, clusters=clusters, strata=clusters // per_stratum).p_value < 0.05
    ).mean() < 0.09
    assert (ek.fit_many(data, 3).p_value < 0.05).mean() > 0.5


def test_copies_within_clusters_add_nothing_to_bic():
    copied = ek.Sample(DATA.repeat(4, 0), clusters=np.arange(150).repeat(4))
    for sample in (DATA, copied):
        assert ek.fit(sample, "bic").statistics.bic == pytest.approx(
            ek.fit(DATA, "bic").statistics.bic, abs=0.5
        )
    assert ek.adequacy(copied).bartlett_chi2 == pytest.approx(ek.adequacy(DATA).bartlett_chi2, rel=0.01)


@pytest.mark.parametrize("correlation", ["pearson", "polychoric"])
def test_the_indices_estimate_those_of_the_continuous_population(correlation):
    loadings = np.c_[np.eye(2)[np.arange(10) % 2] * 0.7, np.linspace(-0.35, 0.35, 10)]
    truth = ek.fit(ek.Sample.from_matrix(implied(loadings), 10**9), 2).statistics
    rng, found = np.random.default_rng(0), []
    for _ in range(60):
        items = draw(loadings, 800, rng)
        items = np.digitize(items, [-1, -0.3, 0.3, 1]) if correlation == "polychoric" else items
        each = ek.fit(items, 2, correlation=correlation).statistics
        found.append(
            (each.rmsea, each.cfi, each.tli, each.rmsea_interval[0] < truth.rmsea < each.rmsea_interval[1])
        )
    *means, covered = np.mean(found, 0)
    assert_allclose(means, (truth.rmsea, truth.cfi, truth.tli), rtol=0.02)
    assert covered > 0.8


def test_an_exact_fit_and_idle_factors_have_a_statistic_of_0():
    data = exact_data(implied(np.full((9, 1), 0.7)))
    with pytest.warns(ek.DataWarning):
        fits = [ek.fit(data, 3, method=method) for method in ("ml", "dwls")]
    for found in (fit.statistics for fit in fits):
        assert (found.chi2, *found.rmsea_interval, found.cfi) == pytest.approx((0, 0, 0, 1), abs=1e-8)


def test_an_outlier_is_pointed_out_and_does_not_hide_a_missing_factor():
    data = factor_data(2000, 12, 3)
    data[0] *= 10
    found = ek.fit(data, 2).statistics
    assert found.p_value < 1e-6
    assert "outliers" in found.note


def test_the_classical_test_stands_beside_it():
    fit, normal = ek.fit(DATA, 2), ek.fit(DATA, 2, inference="normal").statistics
    assert (fit.statistics.classical_chi2, fit.statistics.classical_p_value) == (normal.chi2, normal.p_value)
    assert (fit.statistics.inference, normal.inference, normal.scaling) == ("robust", "normal", 1)
    assert {"Robust chi-square", "Classical chi-square"} <= set(fit.tables()["fit"].index)
    matrix = ek.Sample.from_matrix(fit.sample.corr, 150)
    for other in ek.fit(matrix, 2), ek.fit(DATA, 2, method="ml", convention="spss"):
        assert other.statistics.chi2 == pytest.approx(normal.chi2)
        assert "Normal theory" in other.statistics.note


def test_an_indefinite_matrix_has_a_test_and_a_smoothed_one_has_errors():
    items = factor_data(120, 24, 2) > 0.5
    with pytest.warns(ek.DataWarning):
        raw, smoothed = (ek.fit(items, 2, correlation="polychoric", smooth=each) for each in (False, True))
    assert raw.statistics.p_value > 0.01
    assert (raw.statistics.rmsea, smoothed.statistics.chi2) == (None, None)
    assert "not positive definite" in raw.statistics.note
    assert_allclose(smoothed.standard_errors(), raw.standard_errors(), rtol=0.15)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"correlation": "polychoric"},
        {"clusters": np.arange(200) // 4},
        {"missing_codes": [3], "missing": "pairwise"},
    ],
)
def test_a_batch_has_each_items_test(options):
    stack = np.stack([ITEMS[:200], ITEMS[200:], np.ones((200, 10))])
    for datasets in stack, list(stack):
        with pytest.warns(ek.DataWarning):
            fits = ek.fit_many(datasets, 2, **options)
        expected = [(fits[i].statistics.chi2, fits[i].statistics.p_value) for i in (0, 1)]
        assert_array_equal(np.c_[fits.chi2, fits.p_value], [*expected, (np.nan, np.nan)])

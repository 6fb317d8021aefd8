"""Robust standard errors against the infinitesimal jackknife done by brute force, and the bootstrap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import alignment, draw, factor_data, implied

import efakit as ek

N, P = 48, 7
RNG = np.random.default_rng(5)
LOADINGS = np.eye(2)[np.arange(P) % 2] * 0.75 + 0.1
# Heavy tails, unequal units, and misfit from a third factor.
DATA = draw(np.c_[LOADINGS, np.linspace(-0.35, 0.35, P)], N, RNG) * RNG.uniform(0.5, 1.5, (N, 1))
DATA *= np.geomspace(0.8, 1.2, P)
WEIGHTS = RNG.uniform(0.5, 2, N)
TARGET = ek.Rotation("target", target=np.where(LOADINGS > 0.5, np.nan, 0.1))


def flat(*arrays):
    return np.concatenate([each.ravel() for each in arrays])


def errors_of(fit):
    return flat(
        fit.standard_errors(), fit.factor_correlation_standard_errors(), fit.uniqueness_standard_errors()
    )


def influences(data, **options):
    """Each row's weight times the derivative of the estimates by it."""

    def estimates(row, step):
        weights = WEIGHTS * (1 + step * (np.arange(N) == row))
        fit = ek.fit(data, 2, weights=weights, tol=1e-11, n_starts=1, **options)
        return flat(fit.loadings, fit.factor_correlations, fit.uniquenesses)

    return np.array([(estimates(row, 3e-3) - estimates(row, -3e-3)) / 6e-3 for row in range(N)])


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("rotation", [None, "varimax", "promax", "geomin", TARGET], ids=str)
@pytest.mark.parametrize("method", ["ml", "uls", "gls"])
def test_are_the_infinitesimal_jackknife(method, rotation, standardize):
    options = {"method": method, "rotation": rotation, "standardize": standardize}
    fit = ek.fit(DATA, 2, weights=WEIGHTS, n_starts=1, **options)
    assert_allclose(errors_of(fit), np.linalg.norm(influences(DATA, **options), axis=0), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("clusters", "strata"),
    [(np.arange(N) // 3, None), (None, np.arange(N) % 5), (np.arange(N) % 4, np.arange(N) % 3)],
)
def test_follow_the_design(clusters, strata):
    """Units are centred within their strata, and a label in two strata is two clusters."""
    rows = influences(DATA, rotation="oblimin")
    units = np.arange(N) if clusters is None else clusters
    variances = 0
    for inside in [np.ones(N, bool)] if strata is None else [strata == each for each in set(strata)]:
        totals = np.array([rows[inside & (units == unit)].sum(0) for unit in set(units[inside])])
        variances += len(totals) * totals.var(0, ddof=1)
    sample = ek.Sample(DATA, weights=WEIGHTS, clusters=clusters, strata=strata)
    assert_allclose(
        errors_of(ek.fit(sample, 2, rotation="oblimin")), np.sqrt(variances), rtol=1e-3, atol=1e-6
    )


@pytest.mark.parametrize("correlation", ["pearson", "polychoric"])
@pytest.mark.parametrize("design", [(), ("weights",), ("strata",), ("weights", "clusters", "strata")])
def test_a_frequency_is_that_many_rows(correlation, design):
    rng = np.random.default_rng(1)
    items, counts = np.digitize(factor_data(200, 9, 2), [-0.8, 0, 0.8]), rng.integers(0, 4, 200)
    columns = {
        "weights": rng.uniform(1, 3, 200),
        "clusters": np.arange(200) // 5,
        "strata": np.arange(200) // 50,
    }
    given = {name: columns[name] for name in design}
    counted = ek.fit(ek.Sample(items, method=correlation, frequencies=counts, **given), 2)
    given = {name: values.repeat(counts) for name, values in given.items()}
    repeated = ek.fit(ek.Sample(items.repeat(counts, 0), method=correlation, **given), 2)
    assert_allclose(errors_of(counted), errors_of(repeated), rtol=1e-4)
    for name in ("chi2", "rmsea", "cfi", "bic"):
        assert getattr(counted.statistics, name) == pytest.approx(
            getattr(repeated.statistics, name), rel=1e-6
        )


@pytest.mark.parametrize(
    ("method", "missing"),
    [
        ("polychoric", "raise"),
        ("mixed", "raise"),
        ("spearman", "raise"),
        ("pearson", "pairwise"),
        ("pearson", "fiml"),
    ],
)
def test_agree_with_the_bootstrap(method, missing):
    rng = np.random.default_rng(2)
    data = draw(LOADINGS, 800, rng) * np.sqrt(8 / rng.chisquare(10, (800, 1)))
    n_items = {"polychoric": P, "mixed": 4}.get(method, 0)
    data[:, :n_items] = np.digitize(data[:, :n_items], [-1, 0, 0.7])
    data[(rng.random(data.shape) < 0.1) & (missing != "raise")] = np.nan
    result = ek.bootstrap(
        ek.Sample(data, method=method, missing=missing), 2, rotation="oblimin", n_replications=400
    )
    ratios = result.fit.standard_errors() / result.standard_errors
    assert_allclose(ratios, 1, atol=0.15)
    assert ratios.mean() == pytest.approx(1, abs=0.05)


def test_near_those_of_normal_theory_for_normal_data():
    data = draw(LOADINGS, 40_000, np.random.default_rng(0))
    robust, normal = (ek.fit(data, 2, rotation="promax", inference=each) for each in ("robust", "normal"))
    assert_allclose(errors_of(robust), errors_of(normal), rtol=0.03)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_the_interval_of_a_factor_correlation_makes_up_for_its_bias():
    rng, loadings = (
        np.random.default_rng(0),
        np.eye(3)[np.arange(12) % 3] * np.linspace(0.5, 0.8, 12)[:, None],
    )
    root, pairs, plain, corrected = (
        np.linalg.cholesky(implied(loadings, 0.6 + 0.4 * np.eye(3))),
        ~np.eye(3, dtype=bool),
        [],
        [],
    )
    for data in rng.standard_normal((100, 200, 12)) @ root.T:
        fit = ek.fit(data, 3, rotation="oblimin")
        if not fit.heywood.any():
            order = alignment(loadings, fit.loadings)
            truth = order.T @ (0.6 + 0.4 * np.eye(3)) @ order
            lower, upper = fit.factor_correlation_interval()
            corrected.append(((lower <= truth) & (truth <= upper))[pairs])
            plain.append(
                (abs(fit.factor_correlations - truth) <= 1.96 * fit.factor_correlation_standard_errors())[
                    pairs
                ]
            )
    assert np.mean(plain) < 0.9 < np.mean(corrected) < 0.99


def test_orthogonal_factors_have_no_interval_to_speak_of():
    fit = ek.fit(DATA, 2)
    assert_array_equal(fit.factor_correlation_interval(), [np.eye(2)] * 2)
    with pytest.raises(ek.InputError, match="level"):
        fit.factor_correlation_interval(95)


def test_refuse_rows_that_have_changed():
    data = DATA.copy()
    fit = ek.fit(data, 2)
    data[3, 1] += 1
    with pytest.raises(ek.InputError, match="changed"):
        fit.standard_errors()
    assert fit.statistics.chi2 is None
    assert "changed" in fit.statistics.note


def test_a_stored_fit_keeps_its_own_and_invents_no_others():
    fit = ek.fit(DATA, 2, rotation="oblimin")
    stored = ek.Fit.from_dict(fit.to_dict())
    assert stored.statistics == stored.rotate("promax").statistics == fit.statistics
    assert_array_equal(errors_of(stored), errors_of(fit))
    for lost in stored.rotate("promax").standard_errors, stored.factor_correlation_interval:
        with pytest.raises(ek.InputError, match="needs the rows"):
            lost()

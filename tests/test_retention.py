"""The number of factors, against plain simulations and definitions in NumPy."""

import pickle

import numpy as np
import pytest
from support import draw, factor_data

import efakit as ek


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def spectrum(corr, kind="components"):
    if kind == "factors":
        corr = corr - np.diag(1 / np.diag(np.linalg.inv(corr)))
    return np.linalg.eigvalsh(corr)[::-1]


def assert_same_null(result, simulated):
    """Means and quantiles agree within five standard errors of the simulation."""
    simulated = np.array(simulated)
    rank = simulated.shape[1]
    error = simulated.std(0) * np.sqrt(1 / len(simulated) + 1 / result.n_replications) + 1e-12
    assert (np.abs(result.null_mean[:rank] - simulated.mean(0)) < 5 * error).all()
    assert (np.abs(result.threshold[:rank] - np.quantile(simulated, 0.95, axis=0)) < 5 * 2.5 * error).all()


def likert(n=300, p=6, m=2, blanks=0.0):
    items = np.digitize(factor_data(n, p, m), [-0.3, 0.6, 1.3]).astype(float)
    items[np.random.default_rng(1).random(items.shape) < blanks] = np.nan
    return items


@pytest.mark.parametrize(
    ("n", "p", "kind"),
    [
        (40, 2, "components"),
        (60, 9, "components"),
        (60, 9, "factors"),
        (8, 7, "components"),
        (8, 20, "components"),
    ],
)
def test_wishart_draws_match_simulated_rows(n, p, kind):
    data = noise(n, p)
    result = ek.parallel_analysis(data, kind=kind, n_replications=20_001)
    assert not result.permuted
    np.testing.assert_allclose(result.observed, spectrum(np.corrcoef(data.T), kind), atol=1e-10)
    assert_same_null(result, [spectrum(np.corrcoef(rows.T), kind) for rows in noise(3000, n, p, seed=1)])


def test_very_wide_draws_match_simulated_rows():
    n, p = 21, 10_000
    simulated = []
    for seed in range(150):
        z = noise(n - 1, p, seed=seed)
        z /= np.sqrt(np.einsum("ij,ij->j", z, z))
        simulated.append(spectrum(z @ z.T))
    result = ek.parallel_analysis(factor_data(n, p, 3))
    assert_same_null(result, simulated)
    assert result.n_factors == 3
    assert result.threshold.shape == (p,)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "polychoric", "missing": "pairwise"},
        {"method": "polychoric", "missing": "listwise"},
        {"method": "spearman", "missing": "pairwise"},
        {"method": "mixed", "missing": "pairwise"},
        {"missing": "pairwise"},
        {"missing": "mean"},
        {"missing": "fiml"},
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_permutations_keep_the_kind_of_sample(options):
    items = likert(blanks=0.12)
    if options.get("method") == "mixed":
        items[:, :2] += noise(300, 2)
    sample = ek.Sample(items, **options)
    result = ek.parallel_analysis(sample, n_replications=400)
    rng, rows, simulated = np.random.default_rng(2), items[sample.rows_used], []
    for _ in range(400):
        for column in rows.T:
            column[~np.isnan(column)] = rng.permutation(column[~np.isnan(column)])
        simulated.append(spectrum(ek.Sample(rows, **options).corr))
    assert result.permuted
    assert result.n_factors == 2
    assert_same_null(result, simulated)


@pytest.mark.parametrize("method", ["pearson", "polychoric"])
def test_weights_equal_repeated_rows(method):
    items, weights = likert(), np.random.default_rng(0).integers(0, 7, 300)
    weighted, repeated = (
        ek.parallel_analysis(sample, n_replications=50).threshold
        for sample in (
            ek.Sample(items, method=method, frequencies=weights),
            ek.Sample(np.repeat(items, weights, axis=0), method=method),
        )
    )
    np.testing.assert_allclose(weighted, repeated, atol=1e-10)


def test_huge_weights_shrink_the_null():
    ranks = ek.parallel_analysis(
        ek.Sample(likert(), method="spearman", frequencies=np.full(300, 1e7)), n_replications=200
    )
    normal = ek.parallel_analysis(ek.Sample.from_matrix(np.eye(6), n_obs=3e9))
    assert ranks.null_mean[0] - 1 == pytest.approx(normal.null_mean[0] - 1, rel=0.08)


@pytest.mark.parametrize("method", ["pearson", "polychoric"])
def test_the_seed_decides_and_the_threads_do_not(method):
    sample = ek.Sample(likert(p=20), method=method)
    first, threaded, other = (
        ek.parallel_analysis(sample, n_replications=203, seed=seed, n_threads=n_threads).threshold
        for seed, n_threads in [(5, 1), (5, 2), (6, 1)]
    )
    np.testing.assert_array_equal(first, threaded)
    assert (first != other).all()


def test_noise_has_no_factors_and_says_so():
    result = ek.parallel_analysis(noise(300, 10))
    assert result.n_factors == 0
    assert "0 factors" in repr(result)
    assert "noise" in repr(result)
    assert (
        np.mean([ek.parallel_analysis(rows, n_replications=200).n_factors > 0 for rows in noise(200, 100, 5)])
        < 0.1
    )


def test_the_progress_bar_counts_replicates(capsys):
    pytest.importorskip("tqdm")
    ek.parallel_analysis(noise(50, 5), n_replications=123, progress=True)
    assert "123/123" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "pc"}, "components, factors"),
        ({"quantile": 95}, "quantile"),
        ({"quantile": np.nan}, "quantile"),
        ({"n_replications": 0}, "n_replications"),
        ({"n_replications": 2.5}, "n_replications"),
        ({"seed": -1}, "seed"),
    ],
)
@pytest.mark.parametrize("analysis", [ek.parallel_analysis, ek.retention])
def test_bad_options(analysis, options, cause):
    with pytest.raises(ek.InputError, match=cause):
        analysis(noise(50, 5), **options)


def test_too_many_replicates_are_refused_at_once():
    with pytest.raises(ek.InputError, match="memory"):
        ek.parallel_analysis(noise(600, 500), n_replications=2 * 10**9)


def average_partials(corr, count):
    values, vectors = np.linalg.eigh(corr)
    for k in range(count):
        removed = vectors[:, ::-1][:, :k] * np.sqrt(values[::-1][:k])
        left = corr - removed @ removed.T
        partial = left / np.sqrt(np.outer(np.diag(left), np.diag(left)))
        yield (partial[np.triu_indices(len(corr), 1)] ** 2).mean()


@pytest.mark.parametrize(("n", "p", "length"), [(300, 19, 19), (30, 60, 29), (40, 520, 14)])
def test_map_follows_its_definition(n, p, length):
    data = factor_data(n, p, 3)
    result = ek.minimum_average_partial(data)
    np.testing.assert_allclose(result.values, list(average_partials(np.corrcoef(data.T), length)), rtol=1e-8)
    assert result.n_factors == 3


def test_map_of_matrices_whose_variables_get_wholly_explained():
    assert ek.minimum_average_partial(ek.Sample.from_matrix(np.eye(5))).n_factors == 0
    corr = np.eye(13)
    corr[:6, :6] += 0.6 * (1 - np.eye(6))
    corr[6:12, 6:12] += 0.5 * (1 - np.eye(6))
    result = ek.minimum_average_partial(ek.Sample.from_matrix(corr))
    assert result.n_factors == 2
    assert np.isfinite(result.values).all()


def test_every_rule_finds_clear_factors():
    data = factor_data(1000, 20, 4)
    result = ek.retention(data)
    assert result.answers == dict.fromkeys(
        ["parallel", "map", "kaiser", "empirical_kaiser", "bic", "nest", "hull", "cv"], 4
    )
    assert result.reasons == {}
    bartlett = ek.adequacy(data)
    expected = [ek.fit(data, m).statistics.bic for m in range(1, 5)]
    np.testing.assert_allclose(
        result.bic_values[:5], [bartlett.bartlett_chi2 - 190 * np.log(1000), *expected]
    )
    assert len(result.bic_values) == 8
    assert len(ek.retention(data, max_factors=2).bic_values) == 3
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_only_kaisers_rule_finds_factors_in_noise():
    result = ek.retention(noise(300, 10))
    assert result.kaiser == (np.linalg.eigvalsh(np.corrcoef(noise(300, 10).T)) > 1).sum() > 0
    assert (result.parallel, result.map, result.empirical_kaiser, result.bic) == (0, 0, 0, 0)


@pytest.mark.parametrize(("n_obs", "expected"), [(27, 0), (28, 1), (100, 1), (101, 2)])
def test_empirical_kaiser_limits(n_obs, expected):
    # Eigenvalues 1.9 and 1.007 face the limits (1 + sqrt(4 / n))^2, and that times (4 - 1.9) / 3.
    corr = np.eye(4)
    corr[0, 1] = corr[1, 0] = 0.9
    corr[2, 3] = corr[3, 2] = 0.007
    assert ek.retention(ek.Sample.from_matrix(corr, n_obs=n_obs)).empirical_kaiser == expected


def test_undefined_rules_give_their_reasons():
    result = ek.retention(ek.Sample.from_matrix(np.corrcoef(factor_data(500, 12, 2).T)))
    assert {rule: answer for rule, answer in result.answers.items() if answer} == {"map": 2, "kaiser": 2}
    assert all("n_obs" in reason for rule, reason in result.reasons.items() if rule != "cv")
    assert "n_obs" in repr(result)

    data = factor_data(200, 8, 2)
    data[:, 7] = data[:, 1]
    assert "'x2', 'x8'" in ek.retention(data).reasons["bic"]
    assert set(ek.retention(ek.Sample(likert(), method="polychoric")).reasons) == {"empirical_kaiser"}
    assert set(ek.retention(factor_data(30, 80, 2)).reasons) == {"bic"}


def test_bic_of_three_variables_reaches_the_saturated_model():
    result = ek.retention(factor_data(300, 3, 1))
    assert result.bic == 1
    assert result.bic_values[1] == 0


def test_a_smoothed_matrix_has_no_reduced_eigenvalues():
    sample = ek.Sample.from_matrix(1.5 * np.eye(6) - 0.5, n_obs=200, smooth=True)
    with pytest.raises(ek.InputError, match="smoothed"):
        ek.parallel_analysis(sample, kind="factors")


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng: ek.Sample(rng.standard_normal((300, 10)), weights=rng.lognormal(-0.18, 0.6, 300)),
        lambda rng: ek.Sample(rng.lognormal(0, 2, (100, 20))),
    ],
    ids=["survey weights", "heavy tails"],
)
def test_parallel_analysis_keeps_its_level(noise):
    samples = (noise(np.random.default_rng(seed)) for seed in range(300))
    alarms = [ek.parallel_analysis(sample, n_replications=100).n_factors > 0 for sample in samples]
    assert 0.02 < np.mean(alarms) < 0.1


def test_empty_cells_in_the_null_do_not_hide_the_factors_of_rare_items():
    loadings = np.repeat(0.7 * np.linalg.cholesky(0.3 + 0.7 * np.eye(3)), 4, axis=0)
    sample = ek.Sample(draw(loadings, 1500, np.random.default_rng(0)) > 1.7, method="polychoric")
    assert ek.parallel_analysis(sample, n_replications=200).n_factors == 3


def test_empirical_kaiser_is_withheld_under_fiml():
    data = factor_data(100, 6, 1)
    data[::3, 0] = np.nan
    found = ek.retention(ek.Sample(data, missing="fiml"), n_replications=20)
    assert found.empirical_kaiser is None
    assert "FIML" in found.reasons["empirical_kaiser"]

import pickle

import numpy as np
import pandas as pd
import pytest
from support import aligned, factor_data

import efakit as ek


@pytest.mark.parametrize("standardize", [True, False])
def test_the_classical_identities(standardize):
    sample = ek.datasets.us_states()
    result = ek.pca(sample, standardize=standardize)
    variances = np.ones(8) if standardize else sample.std**2
    scores = np.asarray(result.scores())
    np.testing.assert_allclose(np.corrcoef(scores.T), np.eye(8), atol=1e-8)
    np.testing.assert_allclose(scores.var(0, ddof=1), result.eigenvalues)
    assert result.eigenvalues.sum() == pytest.approx(variances.sum())
    np.testing.assert_allclose((result.correlations**2).sum(1), 1)
    np.testing.assert_allclose(variances @ result.correlations**2, result.eigenvalues)
    assert result.cumulative[-1] == pytest.approx(1)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    ("n", "p", "true", "k"),
    [
        (300, 150, 4, 4),
        (40, 3000, 3, 6),
        (1200, 700, 3, 3),
        (700, 1000, 2, 2),
        (1000, 650, 1, 5),
        (30, 60, 2, None),
    ],
)
def test_every_route_agrees_with_the_singular_value_decomposition(n, p, true, k, standardize):
    data = factor_data(n, p, true) * np.linspace(1, 3, p)
    result = ek.pca(data, k, standardize=standardize)
    rows = (data - data.mean(0)) / (data.std(0, ddof=1) if standardize else 1)
    _, singular, vectors = np.linalg.svd(rows, full_matrices=False)
    k = k or n - 1
    np.testing.assert_allclose(result.eigenvalues, singular[:k] ** 2 / (n - 1), rtol=1e-11)
    np.testing.assert_allclose(result.eigenvectors, aligned(vectors[:k].T, result.eigenvectors), atol=1e-8)
    np.testing.assert_allclose(result.eigenvectors.T @ result.eigenvectors, np.eye(k), atol=1e-11)
    np.testing.assert_allclose(result.proportion, singular[:k] ** 2 / (singular**2).sum())


def test_the_number_of_components_for_a_share():
    sample = ek.datasets.us_states()
    cumulative = ek.pca(sample).cumulative
    assert (
        ek.pca(sample, 0.85).n_components
        == ek.pca(sample, 1).n_components_for(0.85)
        == (cumulative < 0.85).sum() + 1
    )
    covariance = ek.pca(sample, standardize=False).eigenvalues
    assert ek.pca(sample, "kaiser", standardize=False).n_components == (covariance > covariance.mean()).sum()
    with pytest.raises(ek.InputError, match="from 1 to 8"):
        ek.pca(sample, 9)


@pytest.mark.parametrize("p", [8, 90])
def test_a_pickled_result_scores_alike(p):
    data = factor_data(50, p, 2)
    result = ek.pca(data, 2)
    restored = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(restored.scores(data), result.scores())
    assert restored.n_components_for(0.9) == result.n_components_for(0.9)


@pytest.mark.parametrize("similarity", ["cosine", "correlation"])
@pytest.mark.parametrize("shape", [(600, 7), (9, 700)])
def test_q_mode_factors_the_similarity_matrix(shape, similarity):
    data = factor_data(*shape, 3) + 1
    rows = data - data.mean(1, keepdims=True) * (similarity == "correlation")
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(rows @ rows.T)
    result = ek.q_mode(data, 3, similarity=similarity, rotation="promax")
    expected = (vectors[:, -3:] * values[-3:]) @ vectors[:, -3:].T
    np.testing.assert_allclose(
        result.loadings @ result.factor_correlations @ result.loadings.T, expected, atol=1e-10
    )
    np.testing.assert_allclose(result.scores.T, np.linalg.lstsq(result.loadings, rows)[0], atol=1e-10)
    np.testing.assert_allclose(result.communalities, np.diag(expected))


def test_q_mode_groups_many_observations_by_their_profile():
    rng = np.random.default_rng(0)
    kinds = rng.integers(3, size=100_000)
    data = np.kron(np.eye(3), [1, 2])[kinds] * rng.uniform(1, 9, (100_000, 1)) + rng.uniform(
        0, 0.2, (100_000, 6)
    )
    groups = ek.q_mode(pd.DataFrame(data), 3).groups
    assert len(set(zip(groups, kinds, strict=True))) == groups.nunique() == 3


@pytest.mark.parametrize(
    ("row", "cause"), [([0, 0, 0], "Row 4 is all zeros"), ([1, np.nan, 2], "row 4.*'x2'")]
)
def test_q_mode_names_a_row_without_a_profile(row, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.q_mode(np.vstack([factor_data(4, 3, 1), row]), 2)


@pytest.mark.parametrize("weight", [0.25, 50])
def test_equal_weights_leave_the_rank_of_wide_data(weight):
    data = factor_data(40, 300, 3)
    weighted = ek.Sample(data, frequencies=np.full(40, weight))
    np.testing.assert_allclose(ek.pca(weighted).eigenvalues, ek.pca(data).eigenvalues)
    assert ek.pca(weighted, 0.9).n_components == ek.pca(data, 0.9).n_components
    with pytest.raises(ek.InputError, match="largest possible is 38"):
        ek.fit(weighted, 45)


@pytest.mark.parametrize(("n", "p", "step"), [(300, 10, 2), (500, 90, 3), (30, 80, 8)])
@pytest.mark.parametrize("ratio", [1e7, 1e12, 1e40])
def test_small_variances_survive_a_jump_in_scale(n, p, step, ratio):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((n, 1)) + rng.standard_normal((n, p))
    data -= data.mean(0)
    is_large = np.arange(p) % step == 0
    large, small = data[:, is_large], data[:, ~is_large]
    # To 1 / ratio^2, the components are those of the large variables and of what they leave of the small.
    left = small - large @ np.linalg.lstsq(large, small, rcond=None)[0]
    singular = np.r_[ratio * np.linalg.svd(large, compute_uv=False), np.linalg.svd(left, compute_uv=False)]
    expected = singular[: min(n - 1, p)] ** 2 / (n - 1)
    data[:, is_large] *= ratio
    for count in (3, len(expected)):
        result = ek.pca(data, count, standardize=False)
        np.testing.assert_allclose(result.eigenvalues, expected[:count], rtol=1e-9)
        np.testing.assert_allclose(result.all_eigenvalues[: len(expected)], expected, rtol=1e-9)
        scored = np.corrcoef(data.T, result.scores(data).T)[:p, p:]
        np.testing.assert_allclose(result.correlations, scored, atol=1e-7)


def test_a_total_in_large_units_has_a_variance_of_zero():
    data = np.random.default_rng(0).standard_normal((200, 5)) * [1e9, 1e9, 1, 1, 1]
    values = ek.pca(np.c_[data, data[:, 0] + data[:, 1]], standardize=False).eigenvalues
    np.testing.assert_allclose(values[2:5], ek.pca(data, standardize=False).eigenvalues[2:], rtol=1e-6)
    assert values[5] == 0


@pytest.mark.parametrize("similarity", ["cosine", "correlation"])
def test_q_mode_puts_opposite_rows_in_different_groups(similarity):
    rng = np.random.default_rng(1)
    first, second = rng.standard_normal((2, 20))
    data = np.repeat([first, -first, second], [12, 5, 9], axis=0) + rng.normal(0, 0.2, (26, 20))
    groups = ek.q_mode(data, 2, similarity=similarity).groups
    np.testing.assert_array_equal(groups, np.repeat([0, 2, 1], [12, 5, 9]))

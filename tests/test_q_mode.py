"""Q mode's units, count and tables."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import efakit as ek


def types(n_types, n_rows, p=30, level=0.0, seed=0):
    rng = np.random.default_rng(seed)
    profiles = level + rng.normal(size=(n_types, p))
    return profiles[np.arange(n_rows) % n_types] + rng.normal(0, 0.7, (n_rows, p))


def test_standardize_removes_the_units():
    data = types(3, 40)
    standard = (data - data.mean(0)) / data.std(0, ddof=1)
    found = ek.q_mode(data * np.logspace(-150, 150, 30), 2, standardize=True)
    assert_allclose(found.loadings, ek.q_mode(standard, 2).loadings, atol=1e-9)


@pytest.mark.parametrize("similarity", ["cosine", "correlation"])
@pytest.mark.parametrize("level", [0, 10])
@pytest.mark.parametrize(("n_types", "n_rows", "p"), [(1, 24, 30), (1, 100, 8), (3, 36, 40)])
def test_parallel_analysis_counts_the_types(n_types, n_rows, p, level, similarity):
    # A factor too many is due in one sample of twenty.
    samples = (types(n_types, n_rows, p, level, seed) for seed in range(10))
    assert sum(ek.q_mode(data, "auto", similarity=similarity).n_factors == n_types for data in samples) >= 8


def test_shares_and_kaiser_go_by_the_similarity_matrix():
    data = types(3, 20)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(data))[::-1]
    assert ek.q_mode(data, "kaiser", similarity="correlation").n_factors == (eigenvalues > 1).sum()
    found = ek.q_mode(data, 0.9, similarity="correlation")
    assert found.n_factors == 1 + (eigenvalues.cumsum() < 18).sum()
    assert found.cumulative[-1] == pytest.approx(eigenvalues[: found.n_factors].sum() / 20)


def test_tables_name_the_rows_that_were_used():
    frame = pytest.importorskip("pandas").DataFrame(types(2, 12, 8))
    frame.loc[3] = np.nan
    found = ek.q_mode(frame.assign(who=list("abcdefghijkl")), 2, labels="who", rotation="oblimin")
    tables = found.tables(sort=False)
    assert "".join(tables["loadings"].index) == "abcefghijkl"
    assert_array_equal(tables["loadings"].values[:, :2], np.delete(found.loadings, 3, 0))
    assert sorted(tables["groups"].values[:, 0]) == [5, 6]
    assert_array_equal(tables["factor_correlations"], found.factor_correlations)
    assert "11 个样品，8 个变量" in found.summary(language="zh")
    assert pickle.loads(pickle.dumps(found)).summary() == found.summary()


@pytest.mark.parametrize(
    ("data", "count", "cause"),
    [
        (types(2, 9), "map", "'parallel' and 'kaiser', not 'map'"),
        (types(2, 9), 1.5, "between 0 and 1"),
        (np.c_[types(2, 9, 3), np.ones(9)], 2, "constant column.*'x4'"),
        (np.r_[types(2, 9, 3), [[1, np.inf, 0]]], 2, "row 9.*'x2'"),
    ],
)
def test_refusals(data, count, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.q_mode(data, count, standardize=True)

"""Sample.from_matrix."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek


def correlations(p=5):
    return ek.Sample(factor_data(400, p, 2)).corr.copy()


@pytest.mark.parametrize("p", [2, 5, 131])
@pytest.mark.parametrize("blank", [0, np.nan])
def test_one_triangle_may_be_empty(p, blank):
    corr = correlations(p)
    lower = np.where(np.tri(p), corr, blank)
    for matrix in (corr, lower, lower.T, lower.T.copy()):
        assert_array_equal(ek.Sample.from_matrix(matrix).corr, corr)


def test_the_diagonal_may_be_empty():
    corr = correlations()
    assert_array_equal(ek.Sample.from_matrix(np.where(np.tri(5, k=-1), corr, np.nan)).corr, corr)


def test_a_covariance_matrix_is_scaled():
    corr, std = correlations(), np.array([2, 1e-150, 1e150, 3, 1])
    sample = ek.Sample.from_matrix(corr * np.outer(std, std), 200)
    assert_allclose(sample.corr, corr, atol=1e-15)
    assert_allclose(sample.std, std)
    assert (sample.n_obs, sample.mean, sample.data) == (200, None, None)


def test_rounding_is_not_asymmetry():
    corr = np.corrcoef(factor_data(50, 30, 2).T, dtype=np.float32)
    corr[0, 1], corr[1, 0] = 1.0000001, 1
    got = ek.Sample.from_matrix(corr).corr
    assert_array_equal(got, got.T)
    assert_allclose(got, corr, atol=1e-6)
    assert got.max() == 1


def test_labelled_frames():
    corr, names = correlations(), list("abcde")
    frame = pd.DataFrame(corr, names, names)
    columns = {"": names} | dict(zip(names, corr, strict=True))
    with_blank_row = frame.reset_index().reindex([0, 1, 9, 2, 3, 4])
    for given in (frame, frame.iloc[::-1], frame.reset_index(), with_blank_row, pl.DataFrame(columns)):
        sample = ek.Sample.from_matrix(given)
        assert sample.names == tuple(names)
        assert_array_equal(sample.corr, corr)


@pytest.mark.parametrize(
    ("cells", "value", "message"),
    [
        (([1], [3]), 0.99, "not symmetric.*'x2', 'x4'"),
        (([1, 3], [3, 1]), -1.2, "'x2', 'x4' a correlation of -1.2"),
        (([1, 3], [3, 1]), np.nan, "missing or infinite value for columns 'x2', 'x4'"),
        (([3], [1]), np.inf, "missing or infinite value for columns 'x2', 'x4'"),
        (([2], [2]), 0, "diagonal.*'x3'"),
        (([2], [2]), np.nan, "diagonal.*'x3'"),
    ],
)
def test_faulty_cells_are_named(cells, value, message):
    corr = correlations()
    corr[cells] = value
    with pytest.raises(ek.InputError, match=message):
        ek.Sample.from_matrix(corr)


def test_data_are_not_a_matrix():
    with pytest.raises(ek.InputError, match=r"square.*Sample\(data\)"):
        ek.Sample.from_matrix(factor_data(9, 4, 1))


@pytest.mark.parametrize("n_obs", [2, -5, np.nan, np.inf, "many"])
def test_n_obs_is_a_count(n_obs):
    with pytest.raises(ek.InputError, match="n_obs"):
        ek.Sample.from_matrix(correlations(), n_obs)


def test_an_indefinite_matrix_is_smoothed_on_request():
    corr = np.array([[1, 0.9, 0.9], [0.9, 1, -0.5], [0.9, -0.5, 1]])
    assert ek.Sample.from_matrix(corr).smallest_eigenvalue == pytest.approx(np.linalg.eigvalsh(corr)[0])
    smoothed = ek.Sample.from_matrix(corr, smooth=True)
    assert smoothed.smoothed
    assert smoothed.smallest_eigenvalue > 0
    assert not ek.Sample.from_matrix(correlations(), smooth=True).smoothed

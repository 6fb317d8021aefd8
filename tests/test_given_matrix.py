"""Sample.from_matrix."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data, pl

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


@pytest.mark.parametrize("is_upper", [False, True])
@pytest.mark.parametrize(
    ("rows", "columns", "diagonal"), [(0, 4, np.nan), (0, 4, 1), (1, 5, np.nan), (1, 4, np.nan)]
)
def test_a_triangle_without_its_empty_line(rows, columns, diagonal, is_upper):
    corr, names = correlations(), list("abcde")
    lower = np.where(np.tri(5, k=-1), corr, np.where(np.eye(5), diagonal, np.nan))
    table = pd.DataFrame(lower, names, names).iloc[rows:, :columns]
    sample = ek.Sample.from_matrix(table.T if is_upper else table)
    assert sample.names == tuple(names)
    assert_array_equal(sample.corr, corr)


@pytest.mark.parametrize("n_columns", [4, 5])
def test_numbered_columns_take_the_names_of_the_rows(n_columns):
    corr = correlations()
    table = pd.DataFrame(
        np.where(np.tri(5, k=-1), corr, np.where(np.eye(5), "—", "")), list("abcde"), range(1, 6)
    )
    sample = ek.Sample.from_matrix(table.iloc[:, :n_columns])
    assert sample.names == tuple("abcde")
    assert_array_equal(sample.corr, corr)


def test_rows_that_grow_or_shrink():
    corr = correlations()
    for part in (lambda i: slice(i + 1), slice, lambda i: slice(i, None), lambda i: slice(i + 1, None)):
        assert_array_equal(ek.Sample.from_matrix([row[part(i)] for i, row in enumerate(corr)]).corr, corr)


def test_reliabilities_on_the_diagonal():
    table = np.tril(correlations().round(2))
    np.fill_diagonal(table, [0.81, 0.78, 1, 0.74, 0.88])
    with pytest.warns(ek.DataWarning, match="diagonal runs from 0.74 to 1"):
        ek.Sample.from_matrix(table)
    assert ek.Sample.from_matrix(np.cov(0.9 * factor_data(400, 5, 2).T)).findings == ()


@pytest.mark.parametrize("n_beside", [0, 2])
def test_a_printed_matrix_is_not_data(n_beside):
    misprinted = correlations(9).round(2)
    misprinted[0, 1] += 0.01
    lower = np.where(np.tri(9, k=-1), misprinted, np.nan)
    for matrix in (misprinted, misprinted - 0.2 * np.eye(9), lower, lower[:, :-1], lower.T):
        table = np.c_[np.random.default_rng(0).uniform(1, 5, (9, n_beside)), matrix]
        for data in (table, table.T):
            with pytest.raises(ek.InputError, match="from_matrix"):
                ek.Sample(data, missing="pairwise")


def test_an_spss_matrix_file():
    frame = pd.DataFrame(np.r_[np.full((1, 5), 400), correlations()], columns=list("abcde"))
    frame.insert(0, "VARNAME_", ["", *"abcde"])
    frame.insert(0, "ROWTYPE_", ["N", *["CORR"] * 5])
    with pytest.raises(ek.InputError, match="SPSS matrix file"):
        ek.Sample.from_matrix(frame)
    advised = frame[frame.ROWTYPE_ == "CORR"].drop(columns="ROWTYPE_")
    assert_array_equal(ek.Sample.from_matrix(advised, 400).corr, correlations())

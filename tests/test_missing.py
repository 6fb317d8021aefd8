"""The policies for missing values, against pandas, closed forms and the likelihood's own equations."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek

POLICIES = ["listwise", "pairwise", "mean", "fiml"]


def with_gaps(n, p, share=0.1, seed=0):
    data = factor_data(n, p, 2, seed) * np.arange(1, p + 1) + 3
    data[np.random.default_rng(seed).random((n, p)) < share] = np.nan
    return data[~np.isnan(data).all(1)]


def assert_same(got, expected, tolerance=1e-9):
    assert got.n_obs == expected.n_obs
    for member in ("corr", "mean", "std"):
        assert_allclose(getattr(got, member), getattr(expected, member), rtol=tolerance, atol=tolerance)


def test_listwise_keeps_the_complete_rows():
    data = with_gaps(300, 6)
    complete = ~np.isnan(data).any(1)
    sample = ek.Sample(data, missing="listwise")
    assert_same(sample, ek.Sample(data[complete]), 1e-13)
    assert_array_equal(sample.rows_used, complete)


def test_listwise_says_when_too_little_is_left():
    with pytest.raises(ek.InputError, match="after listwise deletion"):
        ek.Sample(with_gaps(20, 30, 0.3), missing="listwise")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(300, 6), (15, 50)])
def test_mean_fills_the_gaps(shape, order):
    data = np.array(with_gaps(*shape), order=order)
    filled = np.where(np.isnan(data), np.nanmean(data, 0), data)
    assert_same(ek.Sample(data, missing="mean"), ek.Sample(filled), 1e-12)


@pytest.mark.filterwarnings("ignore:The correlation matrix is indefinite")
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("n", "p", "share"), [(1000, 25, 0.05), (400, 9, 0.7), (30, 41, 0.1)])
def test_pairwise_matches_pandas(n, p, share, order):
    data = np.array(with_gaps(n, p, share), order=order)
    sample, frame, present = ek.Sample(data, missing="pairwise"), pd.DataFrame(data), ~np.isnan(data) * 1
    assert_allclose(sample.corr, frame.corr(), rtol=0, atol=1e-12)
    assert_allclose(sample.mean, frame.mean())
    assert_allclose(sample.std, frame.std())
    assert sample.n_obs == (present.T @ present).min()


def test_pairwise_is_accurate_where_the_dropped_rows_dominate():
    data = factor_data(100, 2, 1)
    data[:5] = [1e9, np.nan]
    assert ek.Sample(data, missing="pairwise").corr[0, 1] == pytest.approx(
        np.corrcoef(data[5:].T)[0, 1], abs=1e-13
    )


def test_a_pair_that_is_never_seen_together():
    data = factor_data(60, 4, 1)
    data[:30, 1] = data[30:, 3] = np.nan
    with pytest.raises(ek.InputError, match="Only 0 rows have values in both of columns 'x2', 'x4'"):
        ek.Sample(data, missing="pairwise")


def test_a_pair_with_a_constant():
    data = factor_data(60, 3, 1)
    data[:30, 0], data[30:, 2] = 0.1, np.nan
    with pytest.raises(ek.InputError, match="'x1', 'x3' is constant"):
        ek.Sample(data, missing="pairwise")


def test_an_indefinite_matrix_is_reported_or_smoothed():
    data = with_gaps(40, 12, 0.4)
    smallest = np.linalg.eigvalsh(pd.DataFrame(data).corr())[0]
    with pytest.warns(ek.DataWarning, match=f"smallest eigenvalue is {smallest:.3g}.*smooth=True"):
        assert ek.Sample(data, missing="pairwise").smallest_eigenvalue == pytest.approx(smallest)
    assert ek.Sample(data, missing="pairwise", smooth=True).smallest_eigenvalue > 0


def test_fiml_has_andersons_closed_form_for_one_incomplete_variable():
    x, y = factor_data(400, 2, 1).T
    seen = x < 0.3
    slope, intercept = np.polyfit(x[seen], y[seen], 1)
    variance = np.var(y[seen] - slope * x[seen]) + slope**2 * x.var()
    sample = ek.Sample(np.column_stack([x, np.where(seen, y, np.nan)]), missing="fiml")
    assert_allclose(sample.mean, [x.mean(), intercept + slope * x.mean()], atol=1e-8)
    assert_allclose(
        sample.cov * 399 / 400, [[x.var(), slope * x.var()], [slope * x.var(), variance]], atol=1e-8
    )


@pytest.mark.parametrize(("n", "p", "share"), [(1500, 4, 0.2), (300, 12, 0.1), (600, 8, 0.6)])
def test_fiml_zeroes_the_gradient_of_the_likelihood(n, p, share):
    data = with_gaps(n, p, share)
    sample = ek.Sample(data, missing="fiml")
    cov, by_mean, by_cov = sample.cov * (1 - 1 / len(data)), np.zeros(p), np.zeros((p, p))
    for row in data - sample.mean:
        seen = ~np.isnan(row)
        precision = np.linalg.inv(cov[np.ix_(seen, seen)])
        pull = precision @ row[seen]
        by_mean[seen] += pull
        by_cov[np.ix_(seen, seen)] += np.outer(pull, pull) - precision
    assert max(np.abs(by_mean).max(), np.abs(by_cov).max()) < 1e-8 * n


def test_fiml_names_columns_that_depend_on_one_another():
    data = with_gaps(200, 5)
    data[:, 4] = data[:, 0] + data[:, 1]
    with pytest.raises(ek.InputError, match="columns 'x1', 'x2', 'x5' predict"):
        ek.Sample(data, missing="fiml")


@pytest.mark.parametrize("missing", POLICIES)
def test_integer_weights_repeat_rows(missing):
    data = with_gaps(500, 5)
    weights = np.random.default_rng(2).integers(0, 4, len(data))
    repeated = ek.Sample(np.repeat(data, weights, axis=0), missing=missing)
    assert_same(ek.Sample(data, missing=missing, frequencies=weights), repeated)


@pytest.mark.parametrize("missing", POLICIES)
def test_units_and_offsets_do_not_matter(missing):
    data = np.round(with_gaps(300, 4) * 1024) / 1024
    moved = data * [1e-170, 1e170, 1, 1] + [0, 0, 1e9, 0]
    assert_allclose(ek.Sample(moved, missing=missing).corr, ek.Sample(data, missing=missing).corr, atol=1e-8)


@pytest.mark.parametrize("missing", ["raise", *POLICIES])
@pytest.mark.parametrize("shape", [(100, 4), (10, 30)])
def test_wholly_empty_rows_are_left_out(missing, shape):
    data = factor_data(*shape, 1)
    assert_same(
        ek.Sample(np.insert(data, [0, 5, len(data)], np.nan, axis=0), missing=missing), ek.Sample(data)
    )


def test_masks_and_none_are_missing():
    data = with_gaps(100, 4)
    masked = np.ma.array(np.nan_to_num(data, nan=99), mask=np.isnan(data))
    for given in (masked, masked.tolist()):
        assert_same(ek.Sample(given, missing="pairwise"), ek.Sample(data, missing="pairwise"))


@pytest.mark.parametrize("missing", POLICIES)
def test_threads_do_not_change_a_bit(missing):
    data = with_gaps(12_000, 30, 0.05)
    one, three = (ek.Sample(data, missing=missing, n_threads=count) for count in (1, 3))
    assert_array_equal(one.cov, three.cov)


@pytest.mark.parametrize("missing", ["listwise", "pairwise"])
def test_ranks_follow_the_policy(missing):
    frame = pd.DataFrame(with_gaps(200, 4))
    used = frame.dropna() if missing == "listwise" else frame
    sample = ek.Sample(frame, method="spearman", missing=missing)
    assert_allclose(sample.corr, used.corr("spearman"), atol=1e-12)
    assert_allclose(sample.std, used.std())

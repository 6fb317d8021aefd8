"""Pearson moments of complete data, against NumPy."""

import copy
import pickle
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek

# Tall, on either side of a block and of a vector, wide, and with a deferred matrix.
SHAPES = [
    (3, 2),
    (40, 1),
    (65, 7),
    (1003, 25),
    (300, 70),
    (331, 228),
    (301, 237),
    (20, 45),
    (9, 1101),
    (700, 610),
]


def layouts(data):
    padded = np.zeros((2 * len(data), 3 * data.shape[1]), data.dtype)
    padded[::2, ::3] = data
    return [
        np.ascontiguousarray(data),
        np.asfortranarray(data),
        padded[::2, ::3],
        np.asfortranarray(padded)[::2, ::3],
        data[::-1, ::-1].copy()[::-1, ::-1],
    ]


def assert_moments(sample, data, atol=1e-12):
    data = np.asarray(data, np.float64)
    assert sample.n_obs == len(data)
    assert_allclose(sample.mean, data.mean(0), atol=atol)
    assert_allclose(sample.std, data.std(0, ddof=1), rtol=atol)
    assert_allclose(sample.corr, np.corrcoef(data, rowvar=False), rtol=0, atol=atol)
    assert_array_equal(sample.corr, sample.corr.T)
    assert_array_equal(np.diag(sample.corr), 1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_layout_is_read_in_place(shape, dtype):
    for data in layouts(factor_data(*shape, 1).astype(dtype)):
        sample = ek.Sample(data)
        assert_moments(sample, data)
        assert np.shares_memory(sample.data, data)


def test_covariance():
    data = factor_data(100, 6, 2) * np.arange(1, 7)
    assert_allclose(ek.Sample(data).cov, np.cov(data, rowvar=False), rtol=1e-11)


@pytest.mark.parametrize("shape", [(500, 6), (12, 30)])
@pytest.mark.parametrize("unit", [1e3, 1e-170, 1e170, 1e-290, 1e290])
def test_units_do_not_matter(shape, unit):
    data = factor_data(*shape, 2)
    units = np.where(np.arange(shape[1]) % 2, unit, 1)
    plain, scaled = ek.Sample(data), ek.Sample(data * units)
    assert_allclose(scaled.corr, plain.corr, rtol=0, atol=1e-13)
    assert_allclose(scaled.std / units, plain.std, rtol=1e-13)
    assert_allclose(scaled.mean / units, plain.mean, atol=1e-13)


@pytest.mark.parametrize("shape", [(5000, 6), (12, 30)])
def test_an_offset_loses_no_digits(shape):
    shifted = factor_data(*shape, 2) + 1e9
    assert_allclose(ek.Sample(shifted).corr, np.corrcoef(shifted - 1e9, rowvar=False), rtol=0, atol=1e-12)


def test_a_centre_guessed_from_outliers_is_corrected():
    data = factor_data(200, 4, 1)
    data[[0, 100, -1]] += 1e7
    weights = np.ones(200)
    weights[[0, 100, -1]] = 1e-16
    assert_allclose(
        ek.Sample(data, frequencies=weights).cov, np.cov(data.T, aweights=weights, ddof=0) * 197 / 196
    )


@pytest.mark.parametrize(
    "dtype", [int, bool, np.uint8, np.int16, np.float16, ">f8", ">f4", np.longdouble, object]
)
def test_other_types_are_read_as_floats(dtype):
    data = np.random.default_rng(0).integers(0, 2 if dtype is bool else 100, (30, 4))
    assert_moments(ek.Sample(data.astype(dtype)), data)


def test_lists_record_fields_and_memory_maps(tmp_path):
    data = factor_data(50, 4, 1)
    records = np.zeros(data.shape, [("flag", "u1"), ("value", "f8")])
    records["value"] = data
    np.save(tmp_path / "data.npy", data)
    mapped = np.load(tmp_path / "data.npy", mmap_mode="r")
    for given in (data.tolist(), records["value"], mapped):
        assert_moments(ek.Sample(given), data)
    assert np.shares_memory(ek.Sample(mapped).data, mapped)


@pytest.mark.parametrize("shape", [(600, 9), (14, 40)])
def test_integer_weights_repeat_rows(shape):
    weights = np.random.default_rng(1).integers(0, 4, shape[0])
    for data in layouts(factor_data(*shape, 2)):
        sample = ek.Sample(data, frequencies=weights)
        assert_moments(sample, np.repeat(data, weights, axis=0))
        assert_array_equal(sample.rows_used, weights > 0)


def test_rows_without_weight_are_not_read():
    data = factor_data(30, 4, 1)
    data[0, 0], data[1, 1] = np.nan, np.inf
    assert_moments(ek.Sample(data, weights=np.arange(30) > 1), data[2:])


@pytest.mark.parametrize("shape", [(60_000, 30), (1500, 300), (40, 30_000)])
def test_threads_do_not_change_a_bit(shape):
    data = factor_data(*shape, 2)
    one, three = (ek.Sample(data, n_threads=count) for count in (1, 3))
    assert_array_equal(one.std, three.std)
    assert_allclose(three.std, data.std(0, ddof=1), rtol=1e-12)
    if shape[0] > shape[1]:
        assert_array_equal(one.corr, three.corr)
        assert_moments(three, data)


def test_threads_share_one_deferred_matrix():
    sample, found = ek.Sample(factor_data(100, 700, 2)), []
    threads = [threading.Thread(target=lambda: found.append(sample.corr)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len({corr.ctypes.data for corr in found}) == 1


def test_results_are_read_only_and_outlive_the_sample():
    data = factor_data(10, 30, 1)
    sample = ek.Sample(data.copy())
    arrays = [sample.corr, sample.cov, sample.mean, sample.std, sample.data]
    del sample
    assert not any(array.flags.writeable for array in arrays)
    assert_allclose(arrays[0], np.corrcoef(data.T), atol=1e-12)


def test_names():
    data = factor_data(10, 3, 1)
    assert ek.Sample(data).names == ("x1", "x2", "x3")
    assert ek.Sample(data, names=["身高", "a<b", 3]).names == ("身高", "a<b", "3")
    assert repr(ek.Sample(data, missing="mean")) == "Sample(10 observations of 3 variables, missing='mean')"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda sample: pickle.loads(pickle.dumps(sample))]
)
def test_pickling_keeps_rows_and_options(clone):
    data = factor_data(40, 3, 1)
    data[3, 1] = np.nan
    sample = ek.Sample(data, missing="pairwise", frequencies=np.arange(40) % 3, names=list("abc"))
    for original in (sample, ek.Sample.from_matrix(sample.cov, 50)):
        copied = clone(original)
        assert (repr(copied), copied.names) == (repr(original), original.names)
        assert_array_equal(copied.cov, original.cov)
        assert_array_equal(copied.data, original.data)


@pytest.mark.parametrize(
    "counter",
    [
        np.arange(50),
        1050 - np.arange(50),
        np.delete(np.arange(53), [4, 9, 30]),
        np.random.default_rng(0).permutation(50),
    ],
)
def test_a_column_that_counts_the_rows_is_pointed_out(counter):
    with pytest.warns(ek.DataWarning, match="'id' count the rows"):
        ek.Sample(np.column_stack([factor_data(50, 2, 1), counter]), names=["a", "b", "id"])


def test_sorted_values_and_ranks_are_not_counters():
    data = factor_data(50, 3, 1)
    data = data[data[:, 0].argsort()]
    for given in (data, np.round(1e4 * data), data.argsort(0).argsort(0)):
        assert ek.Sample(given).n_obs == 50


def test_a_perfect_ordinal_correlation_is_pointed_out():
    answers = np.repeat([[0, 0], [0, 1], [1, 2]], 20, axis=0)
    with pytest.warns(ek.DataWarning, match="1 or -1 for 'x1' with 'x2'"):
        ek.Sample(answers, method="polychoric")

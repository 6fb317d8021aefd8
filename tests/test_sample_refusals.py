"""Data that cannot be analysed are refused, with the cause and the columns."""

import numpy as np
import pytest
from support import factor_data

import efakit as ek

TALL_AND_WIDE = pytest.mark.parametrize("shape", [(300, 5), (8, 20)])


def refusal(data, **options):
    with pytest.raises(ek.InputError) as caught:
        ek.Sample(data, **options)
    return caught.value


@TALL_AND_WIDE
@pytest.mark.parametrize("order", "CF")
def test_missing_values_list_the_choices(shape, order):
    data = np.array(factor_data(*shape, 1), order=order)
    data[1, 2] = data[5, 4] = np.nan
    error = refusal(data)
    assert error.columns == (2, 4)
    for part in ("'x3', 'x5'", f"keeps {shape[0] - 2} of {shape[0]}", "listwise", "pairwise", "mean", "fiml"):
        assert part in str(error)


@TALL_AND_WIDE
@pytest.mark.parametrize("missing", ["raise", "listwise", "pairwise", "mean", "fiml"])
@pytest.mark.parametrize("rows", [[0], [3], slice(None)])
def test_infinity(shape, missing, rows):
    data = factor_data(*shape, 1)
    data[rows, 1] = -np.inf
    assert "infinite values in column 'x2'" in str(refusal(data, missing=missing))


@TALL_AND_WIDE
@pytest.mark.parametrize("value", [0, 0.1, 1e9 + 0.1, 1e-200, 1e200])
def test_constant_columns(shape, value):
    data = factor_data(*shape, 1)
    data[:, 3] = value
    assert "'x4' are constant" in str(refusal(data))
    data[2, 3] = np.nextafter(value, np.inf) if value else 1e-200
    assert np.isfinite(ek.Sample(data).corr).all()


def test_a_broadcast_row_is_constant():
    assert refusal(np.broadcast_to(np.arange(3.0), (10, 3))).columns == (0, 1, 2)


@pytest.mark.parametrize("missing", ["raise", "listwise", "pairwise", "mean", "fiml"])
def test_an_empty_column(missing):
    data = factor_data(30, 4, 1)
    data[:, 1] = np.nan
    assert "Every value is missing in column 'x2'" in str(refusal(data, missing=missing))


@pytest.mark.parametrize("unit", [1e-320, 1.7e308])
def test_values_at_the_ends_of_the_doubles(unit):
    data = factor_data(30, 3, 1)
    data[:, 0] = np.sign(data[:, 0]) * unit
    assert "'x1' are too large or too small" in str(refusal(data))


def test_a_matrix_passed_as_data():
    data = factor_data(100, 5, 1)
    corr = np.corrcoef(data.T)
    for matrix in (corr, np.cov(data.T), np.tril(corr), np.where(np.tri(5), corr, np.nan)):
        assert "Sample.from_matrix" in str(refusal(matrix))
    assert ek.Sample(data[:5]).n_obs == 5


def test_an_impossible_size_is_refused_before_allocating():
    sample = ek.Sample(np.lib.stride_tricks.sliding_window_view(np.sin(np.arange(1e6)), 4).T)
    with pytest.raises(ek.InputError, match="Not enough memory"):
        _ = sample.corr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [3, 5]], "At least 3 rows"),
        (np.empty((0, 3)), "At least 3 rows"),
        (np.full((5, 3), np.nan), "At least 3 rows"),
        (np.empty((5, 0)), "no columns"),
        ([1, 2, 3], "two dimensions"),
        (np.ones((3, 3, 3)), "two dimensions"),
        (None, "not NoneType"),
        ([[1, 2], [3]], "different lengths"),
        ([["a", 1], ["b", 2], ["c", 4]], "text .* in 'x1'\\."),
        (np.array([["a", 1], ["b", 2], ["c", 4]], object), "text .* in 'x1'\\."),
        (np.ones((4, 2), complex), "complex"),
        ("data.csv", "Read a file first"),
    ],
)
def test_what_is_not_a_table_of_numbers(data, message):
    with pytest.raises(ek.InputError, match=message):
        ek.Sample(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "kendall"}, "pearson, spearman, polychoric, mixed"),
        ({"missing": "drop"}, "raise, listwise, pairwise, mean, fiml"),
        ({"method": "polychoric", "missing": "fiml"}, "Pearson correlations only"),
        ({"weights": np.ones(9)}, "9 weights for 10 rows"),
        ({"weights": []}, "one number for each row"),
        ({"weights": np.arange(10) - 1}, "negative"),
        ({"weights": np.full(10, np.nan)}, "missing"),
        ({"frequencies": np.full(10, 0.1)}, "pass them as weights="),
        ({"weights": "w"}, "not a data frame"),
        ({"names": ["a", "b"]}, "2 names for 3 variables"),
        ({"names": ["a", "b", "a"]}, "several are called 'a'"),
        ({"names": "abc"}, "sequence"),
        ({"n_threads": 0}, "n_threads"),
    ],
)
def test_options(options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.Sample(factor_data(10, 3, 1), **options)

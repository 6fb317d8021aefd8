"""pandas, polars and Arrow frames, going in and coming back."""

import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data, pl

import efakit as ek
from efakit._input.rows import like_rows, map_rows, row_labels

NAMES = ["身高", "a<b", "=c"]
DATA = factor_data(40, 3, 1)
LEVELS = ["never", "sometimes", "often", "always"]
LIBRARIES = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])


def columns(**more):
    return dict(zip(NAMES, DATA.T.copy(), strict=True)) | more


def read_back(data, sample):
    """The values that scoring would see."""
    return map_rows(data, np.array, sample, sample.names)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch])
def test_names_and_values(make):
    sample = ek.Sample(make(columns()))
    assert sample.names == tuple(NAMES)
    assert_array_equal(sample.data, DATA)


@pytest.mark.skipif(
    pd.__version__ < "3", reason="without copy on write, only a copy is safe from later edits"
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_block_of_floats_is_not_copied(dtype):
    frame = pd.DataFrame(np.abs(DATA).astype(dtype), columns=NAMES)
    assert np.shares_memory(ek.Sample(frame).data, frame.to_numpy())
    assert np.shares_memory(ek.Sample(frame, weights="=c").data, frame.to_numpy())


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "boolean", "category", object, "int64[pyarrow]"])
def test_pandas_types_with_gaps(dtype):
    frame = pd.DataFrame(columns(answer=pd.Series([1, 0, None, 1] * 10, dtype=object).astype(dtype)))
    assert_array_equal(ek.Sample(frame, missing="listwise").data[:, 3], [1, 0, np.nan, 1] * 10)


@LIBRARIES
@pytest.mark.parametrize("kind", [int, bool, float, Decimal])
def test_nulls_are_missing(make, kind):
    frame = make(columns(answer=[kind(1), kind(0), None, kind(1)] * 10))
    assert_array_equal(ek.Sample(frame, missing="listwise").data[:, 3], [1, 0, np.nan, 1] * 10)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        pa.Table.from_pandas,
        lambda frame: pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype),
        lambda frame: pl.from_pandas(frame).cast({"answer": pl.Enum(LEVELS)}),
    ],
)
def test_ordered_categories_count_from_one(convert):
    answers = pd.Categorical(["always", "never", None, "often"] * 10, LEVELS, ordered=True)
    sample = ek.Sample(convert(pd.DataFrame(columns(answer=answers))), missing="listwise")
    assert_array_equal(sample.data[:, 3], [4, 1, np.nan, 3] * 10)


@pytest.mark.parametrize(("levels", "expected"), [([0, 5, 20], [0, 5, 20, 5]), ([20, 5, 0], [3, 2, 1, 2])])
def test_numbered_categories_keep_their_values_unless_reordered(levels, expected):
    plain = pd.DataFrame(columns(answer=[0, 5, 20, 5] * 10))
    sample = ek.Sample(plain.astype({"answer": pd.CategoricalDtype(levels, ordered=True)}))
    assert_array_equal(sample.data[:4, 3], expected)
    assert_array_equal(read_back(plain, sample), sample.data)


def test_new_rows_are_coded_as_the_fitted_ones_were():
    frame = pd.DataFrame(columns(answer=pd.Categorical(LEVELS * 10, LEVELS, ordered=True)))
    sample = pickle.loads(pickle.dumps(ek.Sample.from_chunks([frame])))
    new = frame.iloc[2:4]
    for answers in (["often", "always"], pd.Categorical(["often", "always"], ordered=True)):
        assert read_back(new.assign(answer=answers), sample)["answer"].tolist() == [3, 4]
    with pytest.raises(ek.InputError, match="'answer' holds 'rarely'"):
        read_back(new.assign(answer=["rarely", "often"]), sample)


@LIBRARIES
def test_text_is_refused_with_advice(make):
    with pytest.raises(
        ek.InputError, match=r"column 'city' holds text, such as 'n/a'.*set_index\('city'\)"
    ) as caught:
        ek.Sample(make(columns(city=["1.5", "n/a"] * 20)))
    assert caught.value.columns == (3,)


@pytest.mark.parametrize(
    "column",
    [
        pd.date_range("2020", periods=40),
        pd.to_timedelta(range(40)),
        pd.Categorical(LEVELS * 10),
        np.arange(40) * 1j,
        [[1]] * 40,
    ],
)
def test_other_types_are_refused(column):
    with pytest.raises(ek.InputError, match="must be numbers, but column 'odd'"):
        ek.Sample(pd.DataFrame(columns(odd=column)))


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pyarrow.csv.read_csv])
def test_the_empty_rows_and_columns_of_a_spreadsheet(read):
    lines = [",".join(map(str, row)) + ",," for row in [NAMES, *DATA.tolist()]]
    frame = read(io.BytesIO("\n".join([*lines[:5], ",,,,", *lines[5:], ",,,,"]).encode()))
    sample = ek.Sample(frame)
    assert (sample.names, sample.n_obs) == (tuple(NAMES), 40)
    assert_allclose(sample.corr, np.corrcoef(DATA.T), atol=1e-12)
    assert len(read_back(frame, sample)) == len(read_back(sample, sample)) == 42


@LIBRARIES
def test_weights_by_name(make):
    weights = np.arange(40) % 3
    sample = ek.Sample(make(columns(w=weights)), frequencies="w")
    assert sample.names == tuple(NAMES)
    assert_allclose(sample.cov, np.cov(DATA.T, fweights=weights))
    with pytest.raises(ek.InputError, match="no column 'v'"):
        ek.Sample(make(columns(w=weights)), weights="v")


def test_weights_in_another_order_are_refused():
    with pytest.raises(ek.InputError, match="another order"):
        ek.Sample(pd.DataFrame(DATA), weights=pd.Series(np.arange(40))[::-1])


def test_repeated_names_are_refused():
    with pytest.raises(ek.InputError, match="several are called 'a'"):
        ek.Sample(pd.DataFrame(DATA, columns=list("aba")))


@LIBRARIES
def test_new_columns_are_matched_by_name(make):
    sample = ek.Sample(make(columns()))
    shuffled = make(dict(reversed(columns(note=["text"] * 40).items())))
    for data in (shuffled, sample, ek.Sample(make(dict(reversed(columns().items()))))):
        result = read_back(data, sample)
        assert type(result) is type(shuffled)
        assert_array_equal(np.column_stack([result[name] for name in NAMES]), DATA)
    assert_array_equal(like_rows(shuffled, np.arange(40), "rank"), np.arange(40))
    with pytest.raises(ek.InputError, match="no column '=c'"):
        read_back(make({name: columns()[name] for name in NAMES[:2]}), sample)


def test_results_keep_the_index():
    frame = pd.DataFrame(columns(), index=[f"row {i}" for i in range(40)])
    sample = ek.Sample(frame, names=list("abc"))
    for data in (frame, sample, frame.set_axis(list("abc"), axis=1)):
        assert read_back(data, sample).index.equals(frame.index)
        assert like_rows(data, DATA[:, 0], "score").index.equals(frame.index)
        assert row_labels(data) == list(frame.index)


def test_arrays_are_matched_by_position():
    sample = ek.Sample(pd.DataFrame(columns()))
    assert_array_equal(read_back(DATA.tolist(), sample), DATA)
    assert row_labels(DATA) is None
    with pytest.raises(ek.InputError, match="2 columns, but 3 variables"):
        read_back(DATA[:, :2], sample)
    with pytest.raises(ek.InputError, match="holds no rows"):
        read_back(ek.Sample.from_matrix(sample.corr), sample)


def test_a_file_read_with_the_wrong_separator():
    # pandas splits this at the decimal commas, and hands over one column of integers.
    text = pd.DataFrame(columns()).round(3).to_csv(sep=";", decimal=",", index=False)
    with pytest.raises(ek.InputError, match="wrong separator"):
        ek.Sample(pd.read_csv(io.StringIO(text)))


def test_an_index_that_arrow_keeps_as_a_column_is_no_variable():
    frame = pd.DataFrame(DATA, columns=NAMES).sample(20, random_state=0)
    assert ek.Sample(pa.Table.from_pandas(frame)).names == tuple(NAMES)


def test_the_saved_index_of_some_shuffled_rows_is_pointed_out():
    text = pd.DataFrame(DATA, columns=NAMES).sample(20, random_state=0).to_csv()
    with pytest.warns(ek.DataWarning, match="index_col=0"):
        ek.Sample(pd.read_csv(io.StringIO(text)))

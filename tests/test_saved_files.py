"""Tables as people save them give the clean result, or a message that names the cause."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data, pl

import efakit as ek
from efakit.sklearn import FactorAnalysis

NORMAL = pd.DataFrame(factor_data(400, 8, 1)).add_prefix("q")
ANSWERS = NORMAL.apply(np.digitize, bins=[-0.8, 0, 0.8]) + 1
SCALE = {1: "None", 2: "Little", 3: "Some", 4: "Much"}


def from_stata(frame, labels):
    file = io.BytesIO()
    frame.astype("int16").to_stata(
        file, write_index=False, version=118, value_labels=dict.fromkeys(frame, labels)
    )
    return pd.read_stata(io.BytesIO(file.getvalue()))


def in_order(labels):
    return ANSWERS.apply(lambda column: pd.Categorical.from_codes(column - 1, labels, ordered=True))


@pytest.mark.parametrize(
    "more", [{9: "Don't know"}, {5: "不知道"}, {-1: "Refused"}, {8: "Weiß nicht", 9: "k. A."}]
)
def test_a_labelled_non_answer(more):
    rng = np.random.default_rng(0)
    blank = rng.random(ANSWERS.shape) < 0.08
    frame = from_stata(ANSWERS.mask(blank, rng.choice(list(more), blank.shape)), SCALE | more)
    with pytest.warns(ek.DataWarning, match="missing_codes"):
        (finding,) = ek.Sample(frame).findings
    assert all(label in finding.english and label in finding.chinese for label in more.values())
    fit = ek.fit(frame, 1, missing_codes=list(more.values()), missing="listwise")
    assert_allclose(fit.sample.corr, ANSWERS.mask(blank).dropna().corr())
    assert_allclose(pickle.loads(pickle.dumps(fit)).scores(frame), fit.scores(ANSWERS.mask(blank)))
    assert ek.Sample(frame, missing_codes=()).findings == ()


def test_the_report_shows_how_labels_were_coded():
    report = ek.analyze(from_stata(ANSWERS, SCALE), 1)
    assert not report.problems
    assert "1 = None, 2 = Little, 3 = Some, 4 = Much" in " ".join(str(report).split())


@pytest.mark.parametrize("labels", [["never", "seldom", "often", "always"], ["从不", "很少", "有时", "总是"]])
def test_answers_in_alphabetical_order(labels):
    frame = ANSWERS.apply(lambda column: pd.Categorical(np.array(labels)[column - 1]))
    for unordered in (frame, pl.from_pandas(frame)):
        with pytest.raises(ek.InputError, match="convert_categoricals=False"):
            ek.Sample(unordered)
    with pytest.warns(ek.DataWarning, match=f"alphabetical order.* as '{min(labels)}'"):
        ek.Sample(frame.apply(lambda column: column.cat.as_ordered()))
    assert_array_equal(ek.Sample(in_order(labels)).data, ANSWERS)


@pytest.mark.parametrize(
    "labels", [list("ABCD"), ["1 no", "2 hardly", "3 mostly", "4 yes"], [f"level {k}" for k in range(4)]]
)
def test_labels_that_were_written_to_be_sorted(labels):
    assert ek.Sample(in_order(labels)).findings == ()


def test_a_scale_with_only_its_ends_labelled():
    ends = {1: "none", 4: "all"}
    assert_array_equal(ek.Sample(from_stata(ANSWERS, ends)).data, ANSWERS)
    with pytest.warns(ek.DataWarning, match="Only some answers"):
        ek.Sample(from_stata(ANSWERS.replace({2: 5, 3: 6, 4: 7}), {1: "none", 7: "all"}))
    # In so few rows, 0 with no 1 cannot be told from a scale that starts at 1.
    with pytest.warns(ek.DataWarning, match="Only some answers"):
        ek.Sample(from_stata(ANSWERS[:40].replace(1, 0), {0: "none", 4: "all"}))


def test_a_typeset_minus_sign():
    printed = NORMAL.map(lambda value: f"{value:.2f}".replace("-", "−"))
    assert_allclose(ek.Sample(printed).data, NORMAL, atol=0.005)


@pytest.mark.parametrize("n_rates", [0, 5])
@pytest.mark.parametrize("is_first", [False, True])
def test_a_totals_row(is_first, n_rates):
    parts = np.exp(NORMAL[:31] / 2).round(2).rename(index="province {}".format)
    total = parts.sum().where(np.arange(8) >= n_rates, parts.mean()).to_frame("全国").T
    table = pd.concat([total, parts] if is_first else [parts, total])
    with pytest.warns(ek.DataWarning, match="Row '全国' holds the sums"):
        ek.Sample(table)
    with pytest.warns(ek.DataWarning, match=f"Row {0 if is_first else 31} holds the sums"):
        ek.Sample(table.to_numpy())
    parts.iloc[-1] *= 8
    assert ek.Sample(parts).findings == ()


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("frame", [NORMAL.round(3), ANSWERS, ANSWERS[ANSWERS.sum(axis=1).argmax() :]])
def test_no_heading_row(frame, read):
    with pytest.warns(ek.DataWarning, match="header=None"):
        ek.Sample(read(io.BytesIO(frame.to_csv(index=False, header=False).encode())))


@pytest.mark.parametrize(
    "names", [range(2015, 2023), [3, 1, 2, 4, 6, 5, 8, 7], np.arange(8) // 4 + np.arange(8) % 4 / 10 + 1.1]
)
def test_headings_may_be_numbers(names):
    assert ek.Sample(ANSWERS.set_axis([f"{name:g}" for name in names], axis=1)).findings == ()


@pytest.mark.parametrize("index_col", [0, None])
@pytest.mark.parametrize("separator", ";\t| :")
def test_a_wrong_separator(separator, index_col):
    with pytest.raises(ek.InputError, match="separator"):
        ek.Sample(pd.read_csv(io.StringIO(NORMAL[:30].to_csv(sep=separator)), index_col=index_col))


@pytest.mark.parametrize("blank", [" ", ".", "n/a"])
def test_numerals_held_as_text(blank):
    text = ANSWERS.astype(str)
    text.iloc[::20, 1] = blank
    sample = ek.Sample(text, missing="listwise", missing_codes=["n/a"])
    assert_array_equal(sample.data, ANSWERS.mask(text == blank))


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        (["1", "n/a"] * 200, "missing_codes"),
        (["1,5", "2,25"] * 200, "decimal="),
        ([".31**", ".12"] * 200, "Remove the stars"),
        (["(0.59)", "0.12"] * 200, "minus sign"),
        ([f"{7 * k:05}" for k in range(400)], "to_numeric"),
    ],
)
def test_text_that_is_not_plainly_numbers(cells, advice):
    with pytest.raises(ek.InputError, match=advice):
        ek.Sample(NORMAL.assign(odd=cells))


def test_masks_and_nulls_in_any_container():
    masked = np.ma.masked_greater(NORMAL.to_numpy(), 2.5)
    for data in (list(masked), pd.DataFrame(masked).astype("Float64").to_numpy()):
        assert_array_equal(ek.Sample(data, missing="listwise").data, masked.filled(np.nan))


def test_xarray_keeps_its_labels():
    xarray = pytest.importorskip("xarray")
    for data in (xarray.DataArray(NORMAL), NORMAL.to_xarray()):
        assert ek.Sample(data).names == tuple(NORMAL)


def test_a_column_that_is_constant_only_in_the_rows_used():
    data = NORMAL.assign(employed=np.arange(400) >= 10)
    data.iloc[:10, 0] = np.nan
    for make in (ek.Sample, lambda frame, **options: ek.Sample.from_chunks([frame], **options)):
        with pytest.raises(ek.InputError, match="'employed' are constant in the rows used"):
            make(data, missing="listwise")


@pytest.mark.parametrize("shape", [(100, 6), (20, 60), (300, 700)])
def test_covariance_components_need_not_scale_a_constant(shape):
    data = factor_data(*shape, 2)
    wider = np.insert(data, 2, 0.1, axis=1)
    moved = wider + np.eye(1, shape[1] + 1, 2)
    for analyse in (ek.pca, lambda *given, **options: ek.fit(*given, method="pc", rotation=None, **options)):
        found, right = (analyse(each, 2, standardize=False) for each in (wider, data))
        assert_allclose(found.loadings, np.insert(right.loadings, 2, 0, axis=0), atol=1e-7)
        assert_allclose(found.proportion, right.proportion)
        assert_allclose(pickle.loads(pickle.dumps(found)).scores(moved), right.scores(), atol=1e-6)
        assert found.sample.std[2] == 0
        assert "nan" not in str(found.summary())
        with pytest.raises(ek.InputError, match="'x3' are constant"):
            analyse(found.sample, 2)
    assert_allclose(FactorAnalysis(2, method="pc").fit(wider).components_[:, 2], 0)
    assert_allclose(
        ek.fit_many(wider[None], 2, method="pc", rotation=None, standardize=False)[0].loadings, found.loadings
    )

"""Codes for no answer: noticed if they are not declared, and missing on every route if they are."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek
from efakit.sklearn import FactorAnalysis


def answers(n=600, p=8, top=5):
    return np.digitize(factor_data(n, p, 1), np.linspace(-1.4, 1.4, top - 1)) + 1.0


def coded(data, codes, share=0.02):
    rng = np.random.default_rng(1)
    return np.where(rng.random(data.shape) < share, rng.choice(codes, data.shape), data)


def warned_codes(data, make=ek.Sample, **options):
    with pytest.warns(ek.DataWarning, match="missing_codes") as caught:
        make(data, **options)
    return str(caught[0].message).split("missing_codes=[")[1].split("]")[0]


CODED = coded(answers(), [-99])
BLANK = np.where(CODED == -99, np.nan, CODED)
DECLARED = {"missing_codes": [-99], "missing": "listwise"}
RIGHT = ek.fit(BLANK, 1, missing="listwise")


@pytest.mark.parametrize(
    "layout", [np.ascontiguousarray, np.asfortranarray, np.float32, lambda x: x[::-1, ::2]]
)
@pytest.mark.parametrize("codes", [[9], [99], [999], [-1], [-9], [7, 8, 9], [98, 99], [-2, -1], [-99, 99]])
def test_codes_beside_a_scale(codes, layout):
    assert warned_codes(layout(coded(answers(), codes))) == ", ".join(map(str, codes))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (answers(top=7), 9),
        (answers(top=2) - 1, 9),
        (answers() - 1, -1),
        (answers() - 3, -9),
        (answers(top=11) - 1, 88),
        (factor_data(600, 8, 1), -999),
        (factor_data(600, 8, 1), 99.9),
        (factor_data(30, 200, 1), 9999),
    ],
)
def test_codes_beside_other_values(data, code):
    assert warned_codes(coded(data, [code])) == str(code)


@pytest.mark.parametrize("n", [200, 70_000])
def test_one_code_that_matters_is_found_among_any_number_of_rows(n):
    data = answers(n, 4)
    data[150, 2] = -99
    assert warned_codes(data) == "-99"


def test_ordinary_values_are_no_codes():
    normal, rng = factor_data(500, 10, 1), np.random.default_rng(0)
    without_zero = answers(top=6) - 3 - (answers(top=6) <= 3)
    percentages = (normal * 25 + 70).round().clip(0, 100)
    counts = [rng.poisson(mean * np.exp(normal / 2)) for mean in (0.3, 1, 3, 30)]
    for data in (answers(top=7), answers(top=9), answers(top=7) - 4, without_zero, percentages, *counts):
        assert ek.Sample(data).findings == ()


def test_the_alarm_on_other_routes_and_its_end():
    assert warned_codes(np.array_split(CODED, 3), ek.Sample.from_chunks) == "-99"
    assert warned_codes(pickle.loads(pickle.dumps(ek.Moments(CODED))), ek.Sample.from_moments) == "-99"
    assert warned_codes(CODED[None], ek.fit_many, n_factors=1) == "-99"
    assert warned_codes(coded(answers(), [-99, 9]), **DECLARED) == "9"
    assert_array_equal(ek.Sample(CODED, missing_codes=()).data, CODED)
    assert ek.Sample.from_chunks([CODED], missing_codes=()).findings == ()


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: ek.fit(data, 1, **DECLARED),
        lambda data: ek.analyze(pd.DataFrame(data), 1, **DECLARED).fit,
        lambda data: ek.fit(ek.Sample.from_chunks(np.array_split(data, 3), **DECLARED), 1),
        lambda data: ek.fit(da.from_array(data, (200, 8)), 1, **DECLARED),
        lambda data: ek.fit_many(data[None], 1, **DECLARED)[0],
        lambda data: ek.fit_many([data], 1, **DECLARED)[0],
        lambda data: FactorAnalysis(1, standardize=True, **DECLARED).fit(data).fit_,
        lambda data: ek.Fit.from_dict(ek.fit(data, 1, **DECLARED).to_dict()),
        lambda data: ek.fit(pickle.loads(pickle.dumps(ek.Sample(data, **DECLARED))), 1),
    ],
)
def test_declared_codes_are_missing_in_the_fit_and_in_new_rows(fit):
    data = CODED.copy()
    found = fit(data)
    assert_allclose(found.loadings, RIGHT.loadings, atol=1e-7)
    assert_allclose(found.scores(data), RIGHT.scores(BLANK), atol=1e-6)
    assert_array_equal(data, CODED)


def test_a_code_is_compared_in_the_precision_of_the_data():
    data = coded(answers(), [99.9]).astype(np.float32)
    assert_array_equal(ek.Sample(data, missing_codes=99.9, missing="listwise").data, BLANK)


def test_a_number_among_the_codes_is_not_a_scored_label():
    levels = ["low", "middle", "high"]
    frame = pd.DataFrame({"a": pd.Categorical(levels * 10, levels, ordered=True), "b": [0, 1, 1, 0, 3] * 6})
    sample = ek.Sample(frame, missing_codes=[3], missing="pairwise")
    assert_array_equal(sample.data[:5], [[1, 0], [2, 1], [3, 1], [1, 0], [2, np.nan]])


@pytest.mark.parametrize("codes", [{"x1": 9}, [[9]], iter([9]), [None]])
def test_codes_are_numbers_or_labels(codes):
    with pytest.raises(ek.InputError, match="missing_codes must be"):
        ek.Sample(CODED, missing_codes=codes)

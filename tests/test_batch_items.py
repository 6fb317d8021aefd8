"""Batches of frames, whose variables may not agree."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import factor_data

import efakit as ek

FRAME = pd.DataFrame(factor_data(300, 8, 2), columns=list("abcdefgh"), index=range(1000, 1300))
ODD = FRAME.rename(columns={"a": "z"})
LEVELS = ["low", "middle", "high"]


def with_categories(levels):
    return FRAME.assign(a=pd.qcut(FRAME.a, 3, labels=LEVELS).cat.reorder_categories(levels))


@pytest.mark.parametrize(
    ("fit", "make"),
    [(ek.fit_many, pd.DataFrame), (ek.fit_many, ek.Sample), (ek.fit_matrices, pd.DataFrame.corr)],
)
def test_names_that_only_overlap_make_an_item_invalid(fit, make):
    with pytest.warns(ek.DataWarning, match="1 of 4"):
        fits = fit([make(frame) for frame in (ODD, FRAME, FRAME, FRAME.rename(columns=str.upper))], 2)
    assert fits.names == tuple(FRAME.columns)
    assert "'a' is absent and 'z' is unknown" in fits.errors[0]
    assert_allclose(fits.loadings[3], fits.loadings[1])
    assert fits[3].names == tuple("ABCDEFGH")


@pytest.mark.parametrize(("fit", "make"), [(ek.fit_many, pd.DataFrame), (ek.fit_matrices, pd.DataFrame.corr)])
def test_each_wave_is_matched_within_itself(fit, make):
    wave = FRAME.rename(columns=str.upper)
    fits = fit([make(frame) for frame in (FRAME, FRAME.iloc[:, ::-1], wave, wave.iloc[:, ::-1])], 2)
    assert_allclose(fits.loadings, [fits.loadings[0]] * 4, atol=1e-9)


@pytest.mark.parametrize("make", [pd.DataFrame, np.array])
def test_one_bad_matrix_does_not_stop_the_batch(make):
    corr = FRAME.corr()
    text = corr.astype(object)
    text.iloc[2, 3] = "n/a"
    with pytest.warns(ek.DataWarning, match="2 of 4"):
        fits = ek.fit_matrices(
            [make(m) for m in (text, corr, corr.iloc[1:, 1:], corr)], 2, [50, 100, 150, 200]
        )
    assert fits.status.tolist() == [ek.Status.INVALID, 0, ek.Status.INVALID, 0]
    assert "text" in fits.errors[0]
    assert pickle.loads(pickle.dumps(fits))[3].n_obs == 200


@pytest.mark.parametrize("names", [None, list("stuvwxyz")])
def test_an_item_keeps_its_index_and_categories(names):
    frame = with_categories(LEVELS)
    fits = ek.fit_many([frame, frame.iloc[:, ::-1]], 2, names=names)
    expected = ek.fit(frame, 2).scores()
    for fit in (*fits, *copy.deepcopy(fits)):
        pd.testing.assert_frame_equal(fit.scores(), expected)
    for fit in (*fits, *pickle.loads(pickle.dumps(fits))):
        pd.testing.assert_frame_equal(fit.scores(with_categories(LEVELS[::-1])), expected)


@pytest.mark.parametrize("make", [pd.DataFrame, ek.Sample])
def test_other_categories_make_an_item_invalid(make):
    with pytest.warns(ek.DataWarning, match="Item 1: The categories of 'a'"):
        ek.fit_many([with_categories(LEVELS), make(with_categories(LEVELS[::-1]))], 2)
    with pytest.warns(ek.DataWarning, match="1 of 3 .* Item 0: The categories of 'a'"):
        ek.fit_many([make(with_categories(LEVELS[::-1])), *[with_categories(LEVELS)] * 2], 2)

"""Which rows Q mode uses."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek

DATA = factor_data(40, 6, 2)
USED = np.arange(40) != 3
EMPTY = np.where(USED[:, None], DATA, np.nan)
GAP = np.where(USED[:, None] | (np.arange(6) != 2), DATA, np.nan)


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(EMPTY),
        ek.Sample(EMPTY),
        ek.Sample(GAP, missing="listwise"),
        ek.Sample(DATA, weights=USED),
    ],
)
def test_unused_rows_are_left_out_and_keep_their_place(data):
    found, expected = ek.q_mode(data, 2), ek.q_mode(DATA[USED], 2)
    assert_allclose(found.scores, expected.scores)
    for name in ("loadings", "unrotated_loadings", "communalities"):
        assert_allclose(getattr(found, name), np.insert(getattr(expected, name), 3, np.nan, axis=0))
    assert_array_equal(found.groups, np.insert(expected.groups, 3, -1))


def test_a_target_has_the_rows_of_the_input():
    target = np.sign(DATA[:, :2])
    found = ek.q_mode(EMPTY, 2, rotation=ek.Rotation("target", target=target))
    expected = ek.q_mode(DATA[USED], 2, rotation=ek.Rotation("target", target=target[USED]))
    assert_allclose(found.loadings[USED], expected.loadings)


def test_means_fill_the_gaps_if_the_sample_says_so():
    filled = np.where(np.isnan(GAP), np.nanmean(GAP, axis=0), GAP)
    assert_allclose(ek.q_mode(ek.Sample(GAP, missing="mean"), 2).loadings, ek.q_mode(filled, 2).loadings)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ek.Sample(DATA, frequencies=1 + USED), "weights of 0 and 1"),
        (ek.Sample(GAP, missing="pairwise"), "listwise"),
        (ek.Sample(DATA, method="spearman"), "spearman"),
        (np.vstack([EMPTY, np.zeros(6)]), "Row 40 is all zeros"),
        (np.vstack([EMPTY, GAP[3]]), "row 40 is missing.*'x3'"),
    ],
)
def test_what_it_cannot_honour_is_refused(data, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.q_mode(data, 2)

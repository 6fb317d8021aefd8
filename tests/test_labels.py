"""Labelled inputs are matched by name or refused, never read by position in silence."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek

FRAME = pd.DataFrame(factor_data(300, 8, 2), columns=list("abcdefgh"))
SHUFFLED = list("bacdfehg")
PATTERN = np.tile([[np.nan, 0], [0, np.nan]], (4, 1))
TARGET = pd.DataFrame(PATTERN, index=FRAME.columns).loc[SHUFFLED]
FIT = ek.fit(FRAME, 2)
LOADINGS = pd.DataFrame(FIT.unrotated_loadings, index=FIT.names)


@pytest.mark.parametrize(
    "rotated",
    [
        lambda rotation: ek.fit(FRAME, 2, rotation=rotation),
        lambda rotation: ek.fit(FRAME, 2, rotation=pickle.loads(pickle.dumps(rotation))),
        lambda rotation: FIT.rotate(rotation),
        lambda rotation: ek.rotate(LOADINGS, rotation),
        lambda rotation: ek.fit_many([FRAME], 2, rotation=rotation),
        lambda rotation: ek.fit_matrices([FRAME.corr()], 2, rotation=rotation),
        lambda rotation: ek.q_mode(FRAME.T, 2, rotation=rotation),
    ],
)
def test_a_target_follows_its_index(rotated):
    expected = rotated(ek.Rotation("target", target=PATTERN)).loadings
    for target in (TARGET, pd.DataFrame(PATTERN)):
        assert_array_equal(rotated(ek.Rotation("target", target=target)).loadings, expected)
    with pytest.warns(ek.DataWarning, match="lack 'a', and have 'z'"):
        rotated(ek.Rotation("target", target=TARGET.rename({"a": "z"})))
    with pytest.raises(ek.InputError, match="do not match"):
        rotated(ek.Rotation("target", target=TARGET.rename(str.upper)))


def test_congruence_matches_variables():
    expected = ek.congruence(FIT.loadings, FIT.loadings)
    frame = pd.DataFrame(FIT.loadings, index=FIT.names)
    assert_allclose(ek.congruence(FIT, ek.fit(FRAME[SHUFFLED], 2)), expected, atol=1e-5)
    assert_allclose(ek.congruence(frame.loc[SHUFFLED], FIT), expected)
    assert_allclose(ek.congruence(FIT, frame.rename(str.upper)), expected)
    shared = FIT.loadings[1:]
    assert_allclose(ek.congruence(FIT, frame.rename({"a": "z"})), ek.congruence(shared, shared))


@pytest.mark.parametrize("model", [FIT, ek.pca(FRAME, 2)])
@pytest.mark.parametrize("make", [dict, pd.Series])
def test_composite_weights_follow_the_factors_names(model, make):
    first, second = model.factor_names
    found = model.composite(weights=make({second: 1, first: 3}))
    assert_array_equal(found.score, model.composite(weights=[3, 1]).score)
    with pytest.raises(ek.InputError, match="'verbal', 'speed' are unknown"):
        model.composite(weights=make({"verbal": 3, "speed": 1}))


@pytest.mark.filterwarnings("ignore::efakit.ConvergenceWarning")
def test_a_start_follows_its_labels():
    start = pd.Series(np.linspace(0.3, 0.7, 8), index=FRAME.columns)
    options = {"method": "paf", "max_iter": 1}
    expected = ek.fit(FRAME, 2, start=start.to_numpy(), **options).loadings
    assert_array_equal(ek.fit(FRAME, 2, start={"z": 1, **start[SHUFFLED]}, **options).loadings, expected)
    assert_array_equal(ek.fit_many([FRAME], 2, start=start[SHUFFLED], **options).loadings[0], expected)
    with pytest.warns(ek.DataWarning, match="lack 'a'"):
        ek.fit(FRAME, 2, start=start.rename({"a": "z"}))

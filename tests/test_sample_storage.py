"""The summary of a sample that a stored fit keeps."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import factor_data

import efakit as ek


def round_trip(sample):
    return pickle.loads(pickle.dumps(ek.Fit.from_dict(ek.fit(sample, 1).to_dict()).sample))


def test_everything_but_the_rows_is_kept():
    data = factor_data(50, 4, 1)
    data[0, 0] = np.nan
    for sample in (
        ek.Sample(data, missing="fiml", names=list("abcd")),
        ek.Sample.from_matrix(np.cov(data[1:].T)),
    ):
        restored = round_trip(sample)
        assert restored._saved() == sample._saved()
        assert (restored.names, restored.n_obs, repr(restored)) == (sample.names, sample.n_obs, repr(sample))
        assert_array_equal(restored.cov, sample.cov)
        assert restored.data is None


def test_wide_data_keep_no_matrix():
    restored = round_trip(ek.Sample(factor_data(10, 40, 1)))
    assert restored.n_variables == 40
    with pytest.raises(ek.InputError, match="stored sample of wide data"):
        _ = restored.corr


@pytest.mark.parametrize("method", ["pearson", "polychoric"])
def test_labels_and_codes_are_kept_whatever_their_characters(method):
    names = ["z\udc80", 'a"\\\n\0', "甲😀", "Infinity"]
    labels = ["低", "null", "high"]
    frame = pd.DataFrame(
        np.digitize(factor_data(90, 4, 1), [-0.5, 0.5]), columns=pd.Index(names, dtype=object)
    )
    for name in names[:2]:
        frame[name] = pd.Categorical.from_codes(frame[name], pd.Index(labels, dtype=object), ordered=True)
    codes = ("Infinity", -np.inf, "n/a\udc81", -99.5)
    fit = ek.fit(ek.Sample(frame, method=method, missing_codes=codes), 1).rename(["因子"])
    for stored in (pickle.loads(pickle.dumps(fit)), ek.Fit.from_dict(fit.to_dict())):
        assert (stored.names, stored.factor_names) == (fit.names, fit.factor_names)
        assert stored.sample.missing_codes == codes
        assert stored.summary() == fit.summary()
        assert_array_equal(stored.scores(frame), fit.scores(frame))


def test_declared_codes_reach_a_program_that_scores_bare_numbers():
    """Unless they are the score of a category, as 2 is here."""
    frame = pd.DataFrame(factor_data(60, 4, 1), columns=list("abcd"))
    frame["a"] = pd.cut(frame["a"], 3, labels=["low", "mid", "high"])
    stored = ek.fit(frame, 1, missing_codes=[-99, 2, "n/a"]).to_dict()["sample"]
    assert (stored["missing_codes"], stored["declared_codes"]) == ([-99], [-99, 2, "n/a"])


@pytest.mark.parametrize(
    "damage", [..., "text", -1, np.nan, 10**400, [[]], [1, [2]], [None] * 3, {"a": 1}, [[2.0] * 3] * 3]
)
def test_damage_is_refused(damage):
    stored = ek.fit(ek.Sample(factor_data(50, 3, 1), names=list("abc")), 1).to_dict()
    for key in stored["sample"]:
        if (key, damage) in (("missing_codes", [None] * 3), ("declared_codes", [1, [2]])):
            continue  # These are lists of numbers.
        damaged = {
            name: value for name, value in (stored["sample"] | {key: damage}).items() if value is not ...
        }
        with pytest.raises(ek.InputError) as refusal:
            ek.Fit.from_dict(stored | {"sample": damaged})
        assert refusal.value.kind == "damaged"

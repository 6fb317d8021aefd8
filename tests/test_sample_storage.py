"""The summary of a sample that a stored fit keeps."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import factor_data

import efakit as ek


def round_trip(sample):
    return ek.Sample._from_dict(json.loads(json.dumps(sample._to_dict(), allow_nan=False)))


def test_everything_but_the_rows_is_kept():
    data = factor_data(50, 4, 1)
    data[0, 0] = np.nan
    for sample in (
        ek.Sample(data, missing="fiml", names=list("abcd")),
        ek.Sample.from_matrix(np.cov(data[1:].T)),
    ):
        restored = round_trip(sample)
        assert restored._to_dict() == sample._to_dict()
        assert_array_equal(restored.cov, sample.cov)
        assert restored.data is None


def test_wide_data_keep_no_matrix():
    restored = round_trip(ek.Sample(factor_data(10, 40, 1)))
    assert round_trip(restored).n_variables == 40
    with pytest.raises(ek.InputError, match="stored sample of wide data"):
        _ = restored.corr


@pytest.mark.parametrize(
    "damage", [..., "text", -1, np.nan, 10**400, [], [[]], [1, [2]], [np.nan] * 3, {"a": 1}, [[2.0] * 3] * 3]
)
def test_damage_is_refused(damage):
    stored = ek.Sample(factor_data(50, 3, 1), names=list("abc"))._to_dict()
    for key in stored:
        if (
            key in ("mean", "missing_codes", "findings", "levels", "thresholds", "ranked_values", "ranks")
            and damage == []
        ):
            continue  # as for a sound sample made from a matrix
        damaged = {name: value for name, value in (stored | {key: damage}).items() if value is not ...}
        with pytest.raises(ek.InputError):
            ek.Sample._from_dict(damaged)

"""What Rotation and rotate accept, refuse and keep."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import model_loadings

import efakit as ek

LOADINGS = model_loadings(6, 2, np.random.default_rng(0))
TARGET = np.where(np.abs(LOADINGS) > 0.3, np.nan, 0)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("varimin", {}, "Choose one of: none, varimax"),
        ("varimin", {"power": 2}, "Choose one of"),
        ("varimax", {"gamma": 0}, "no parameter 'gamma'. It has none"),
        ("oblimin", {"delta": 0}, "Its parameter is gamma"),
        ("oblimin", {"gamma": 1}, "0.8"),
        ("promax", {"power": 0.5}, "1 or more"),
        ("promax", {"power": "4"}, "finite number"),
        ("geomin", {"delta": 0}, "positive"),
        ("geomin", {"delta": np.nan}, "finite number"),
        ("crawford_ferguson", {"kappa": 2}, "between 0 and 1"),
        ("target", {}, "needs a target"),
        ("target", {"target": np.full((6, 2), np.nan)}, "all NaN"),
        ("target", {"target": np.full((6, 2), np.inf)}, "infinite"),
        ("target", {"target": [["a"]]}, "real numbers"),
        ("varimax", {"n_starts": 0}, "n_starts"),
        ("varimax", {"n_starts": 1.5}, "n_starts"),
        ("varimax", {"normalize": "yes"}, "normalize"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.Rotation(name, **options)


@pytest.mark.parametrize(
    ("loadings", "options", "message"),
    [
        (LOADINGS.T, {}, "transposed"),
        (np.empty((0, 0)), {}, "empty"),
        (np.zeros((2, 2, 2)), {}, "shape"),
        ([[1, 2], [3]], {}, "real numbers"),
        (LOADINGS + 1j, {}, "real numbers"),
        (TARGET, {}, "missing or infinite"),
        (np.ma.masked_greater(LOADINGS, 0.3), {}, "missing or infinite"),
        (np.full((6, 2), np.inf), {}, "missing or infinite"),
        (
            LOADINGS[:5],
            {"rotation": ek.Rotation("target", target=TARGET)},
            "6 x 2, but the loadings are 5 x 2",
        ),
        (LOADINGS, {"rotation": 3}, "must be None, a name"),
        (LOADINGS, {"convention": "sas"}, "efakit, spss"),
        (LOADINGS, {"seed": -1}, "seed"),
    ],
)
def test_bad_calls(loadings, options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.rotate(loadings, **options)


@pytest.mark.parametrize(
    "form", [np.ndarray.tolist, pd.DataFrame, np.asfortranarray, lambda values: values.astype(">f8")]
)
def test_any_form_of_matrix(form):
    assert_array_equal(ek.rotate(form(LOADINGS)).loadings, ek.rotate(LOADINGS).loadings)


def test_a_rotation_keeps_its_own_copy_of_the_target():
    target = TARGET.copy()
    rotation = ek.Rotation("target", target=target)
    target[:] = 1
    assert_array_equal(rotation.parameters["target"], TARGET)


@pytest.mark.parametrize(
    "rotation",
    [
        ek.Rotation("varimax"),
        ek.Rotation("promax", power=3, normalize=False, n_starts=5),
        ek.Rotation("target", target=TARGET),
    ],
    ids=repr,
)
def test_storage(rotation):
    assert ek.Rotation._from_dict(json.loads(json.dumps(rotation._to_dict(), allow_nan=False))) == rotation
    assert rotation != ek.Rotation("promax")
    rotated = ek.rotate(LOADINGS, rotation)
    restored = pickle.loads(pickle.dumps(rotated))
    assert repr(restored) == repr(rotated)
    assert restored.rotation == rotation
    assert_array_equal(restored.structure, rotated.structure)
    assert not restored.loadings.flags.writeable


@pytest.mark.parametrize(
    "stored", [None, [], {}, {"name": 1}, {"name": "varimax", 1: 2}, {"name": "promax", "power": None}]
)
def test_damaged_storage(stored):
    with pytest.raises(ek.InputError):
        ek.Rotation._from_dict(stored)


@pytest.mark.parametrize(
    ("name", "enough", "too_few"),
    [("target", [2, 2, 2], [6, 6, 1]), ("target_orthogonal", [2, 1, 0], [6, 0, 0])],
)
def test_a_target_that_leaves_the_rotation_open_is_pointed_out(name, enough, too_few):
    def with_zeros(counts):
        return ek.Rotation(name, target=np.where(np.arange(9)[:, None] < counts, 0, np.nan))

    with_zeros(enough)
    with pytest.warns(ek.DataWarning, match="too few loadings"):
        with_zeros(too_few)

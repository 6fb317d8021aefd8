"""Reordering, flipping and naming factors, and other fits as references, targets and starts."""

import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import draw, model_loadings

import efakit as ek

RNG = np.random.default_rng(3)
TRUTH = model_loadings(12, 3, RNG)
FRAME, SECOND = (pd.DataFrame(draw(TRUTH, 600, RNG), columns=list("abcdefghijkl")) for _ in range(2))
FIT = ek.fit(FRAME, 3, rotation="oblimin")
TURN = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])
TARGET = ek.Rotation("target", target=np.where(np.abs(TRUTH) > 0.35, 0.6, 0))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("rotation", [None, "varimax", "promax", "oblimin", "geomin", TARGET], ids=str)
def test_an_aligned_fit_is_whole(rotation, standardize):
    fit = ek.fit(FRAME * np.geomspace(1, 30, 12), 3, rotation=rotation, standardize=standardize)
    moved, size = fit.align(fit.loadings @ TURN), np.abs(TURN)
    for name in ("loadings", "structure", "rotation_matrix"):
        assert_array_equal(getattr(moved, name), getattr(fit, name) @ TURN)
    assert_array_equal(moved.factor_correlations, TURN.T @ fit.factor_correlations @ TURN)
    assert_array_equal(moved.variance, fit.variance @ size)
    assert moved.statistics == fit.statistics
    for method in ("regression", "bartlett", "anderson_rubin", "ten_berge"):
        assert_allclose(moved.scores(method=method), fit.scores(method=method) @ TURN, atol=1e-9)
    stored = pickle.loads(pickle.dumps(fit)).align(moved)
    for each in (moved, stored, pickle.loads(pickle.dumps(moved))):
        assert_array_equal(each.loadings, moved.loadings)
        assert_allclose(each.standard_errors(), fit.standard_errors() @ size, rtol=1e-4)
        errors = size.T @ fit.factor_correlation_standard_errors() @ size
        assert_allclose(each.factor_correlation_standard_errors(), errors, rtol=1e-4)
    first, second = (ek.bootstrap(each, n_replications=10) for each in (fit, moved))
    assert_allclose(second.standard_errors, first.standard_errors @ size, rtol=1e-4)


def test_the_assignment_is_the_best_of_all():
    fit = ek.fit(FRAME, 4, method="pc")
    for reference in RNG.standard_normal((10, 12, 4)):
        cosines = np.abs(ek.congruence(reference, fit))
        best = max(cosines[range(4), order].sum() for order in itertools.permutations(range(4)))
        assert np.trace(ek.congruence(reference, fit.align(reference))) == pytest.approx(best)


def test_alignment_goes_by_shared_names():
    reference = FIT.align(FIT.loadings @ TURN).rename(["A", "B", "C"])
    wave = SECOND.iloc[:, :1:-1].assign(new=SECOND.a)
    moved = ek.fit(wave, 3, rotation="oblimin").align(reference)
    assert moved.factor_names == ("A", "B", "C")
    assert np.diag(ek.congruence(reference, moved)).min() > 0.95
    by_position = ek.fit(SECOND.rename(columns=str.upper), 3).align(reference)
    assert np.diag(ek.congruence(reference, by_position)).min() > 0.95


def test_other_numbers_of_factors():
    fewer = FIT.align(FIT.loadings[:, [2]] * -1)
    assert_array_equal(fewer.loadings, FIT.loadings[:, [2, 0, 1]] * [-1, 1, 1])
    assert fewer.factor_names == ("F1", "F2", "F3")
    more = FIT.align(np.c_[FIT.loadings[:, 1], np.resize([1, -1], 12), FIT.loadings[:, [2, 0]]])
    assert_array_equal(more.loadings, FIT.loadings[:, [1, 2, 0]])
    assert more.factor_names == ("F1", "F3", "F4")


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_a_general_factor_stays_first():
    fit = ek.fit(FRAME, 3, rotation="bifactor")
    assert_array_equal(np.abs(fit.align(fit.loadings @ TURN).loadings[:, 0]), np.abs(fit.loadings[:, 0]))


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (TRUTH[:5], "a row for each of the 12"),
        (np.full((12, 3), np.inf), "infinite"),
        (pd.DataFrame(TRUTH[:2], index=["a", "b"]), "shares 2 of the variables"),
        ("text", "real numbers"),
    ],
)
def test_bad_references(reference, message):
    with pytest.raises(ek.InputError, match=message):
        FIT.align(reference)


def test_names_and_flips():
    named = FIT.rename(["verbal", "speed", "memory"]).rename({"speed": "=tempo"}).flip("memory")
    names = ("verbal", "=tempo", "memory")
    assert FIT.factor_names == ("F1", "F2", "F3")
    assert_array_equal(named.loadings, FIT.loadings * [1, 1, -1])
    assert_array_equal(named.flip([2, 0]).loadings, FIT.loadings * [-1, 1, 1])
    assert tuple(named.scores().columns) == names
    assert tuple(named.tables()["loadings"].to_pandas().columns[:3]) == names
    assert ek.Fit.from_dict(json.loads(json.dumps(named.to_dict()))).factor_names == names
    assert named.align(named.loadings @ TURN).factor_names == ("memory", "verbal", "=tempo")
    assert named.rotate("varimax").factor_names == FIT.factor_names
    for bad in (["a", "b"], ["a", "a", "b"], "abc", {"F9": "a"}, {"F1": "F2"}):
        with pytest.raises(ek.InputError):
            FIT.rename(bad)
    with pytest.raises(ek.InputError, match="neither a position"):
        FIT.flip(3)


def test_a_fit_as_a_target_and_a_start():
    wave = SECOND.iloc[:, :1:-1].assign(new=SECOND.a)
    written = np.r_[FIT.loadings[:1:-1], np.full((1, 3), np.nan)]
    found, expected = (
        ek.fit(wave, 3, rotation=ek.Rotation("target", target=each)) for each in (FIT, written)
    )
    assert_array_equal(found.loadings, expected.loadings)
    start = np.r_[FIT.uniquenesses[:1:-1], FIT.uniquenesses[2:].mean()]
    found, expected = (ek.fit(wave, 3, method="paf", max_iter=1, start=each) for each in (FIT, start))
    assert_allclose(found.loadings, expected.loadings)
    in_units = ek.fit(10 * FRAME, 3, standardize=False, n_starts=1)
    stepped = ek.fit(FRAME, 3, method="paf", max_iter=1, start=in_units)
    assert_allclose(
        stepped.loadings, ek.fit(FRAME, 3, method="paf", max_iter=1, start=FIT).loadings, atol=1e-6
    )

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import model_loadings

import efakit as ek

# The factors are equally strong, so their order by variance changes from window to window.
PATTERN = np.repeat(np.eye(3), 5, axis=0) * np.tile([0.7, -0.7, 0.7, -0.7, 0.3], 3)[:, None]
DATA = ek.simulate(PATTERN, 330, seed=1) * np.geomspace(1, 50, 15)
FRAME = pd.DataFrame(DATA, index=pd.date_range("2020", periods=330), columns=list("abcdefghijklmno"))
LISTED = FRAME.copy()
LISTED.iloc[:40, 1] = LISTED.iloc[290:, 7] = np.nan


def least_congruence(fits):
    rows = fits.loadings / np.sqrt(fits.communalities + fits.uniquenesses)[:, :, None]
    before, after = rows[:-1] + 0 * rows[1:], rows[1:] + 0 * rows[:-1]
    return (np.nansum(before * after, 1) / np.sqrt(np.nansum(before**2, 1) * np.nansum(after**2, 1))).min()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rotation": "promax"},
        {"rotation": "geomin", "standardize": False},
        {"method": "uls"},
        {"method": "pc"},
        {"method": "paf"},
    ],
    ids=str,
)
@pytest.mark.parametrize("frame", [FRAME, LISTED], ids=["complete", "listed"])
def test_each_window_is_its_fit_and_follows_the_last(frame, options):
    fits = ek.fit_rolling(frame, 3, 250, step=2, **options)
    assert fits.index.equals(frame.index[249::2])
    assert least_congruence(fits) > 0.99
    assert len(set(map(tuple, fits.variance.argsort(axis=1)))) > 1 or "standardize" in options
    for i in (0, 13, 20, 33, 40):
        rows = frame.iloc[2 * i : 2 * i + 250].dropna(axis=1)
        single = ek.fit(rows, 3, **options).align(fits[i])
        assert fits[i].names == tuple(rows.columns)
        assert_allclose(fits.loadings[i, frame.columns.isin(rows.columns)], single.loadings, atol=1e-4)
        assert np.isnan(fits.loadings[i, ~frame.columns.isin(rows.columns)]).all()
        pd.testing.assert_frame_equal(fits[i].scores(), single.scores(), atol=1e-4)


def test_a_halflife_is_sampling_weights():
    own = np.random.default_rng(0).uniform(1, 2, 330)
    fits = ek.fit_rolling(DATA, 3, 300, step=3, halflife=200, weights=own, rotation="oblimin")
    weights = own[21:321] * 0.5 ** (np.arange(300)[::-1] / 200)
    single = ek.fit(DATA[21:321], 3, weights=weights, rotation="oblimin").align(fits[7])
    assert fits.index[7] == 320
    assert_allclose(fits.loadings[7], single.loadings, atol=1e-6)
    assert_allclose(fits.standard_errors()[7], single.standard_errors(), rtol=1e-4)
    assert fits.statistics.chi2[7] == pytest.approx(single.statistics.chi2, rel=1e-6)


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({}, 40),
        ({"missing": "listwise"}, 40),
        ({"missing": "fiml"}, 0),
        ({"missing": "pairwise", "min_obs": 230}, 20),
    ],
)
def test_a_variable_enters_once_it_has_enough_values(options, first):
    frame = LISTED.copy()
    frame.iloc[275] = np.nan
    fits = ek.fit_rolling(frame, 3, 250, step=10, **options)
    assert_array_equal(~np.isnan(fits.uniquenesses[:, 1]), np.arange(0, 81, 10) >= first)
    assert fits.statistics.df[0] == (63 if first == 0 else 52)
    assert fits.converged.all()


def test_a_stale_variable_is_left_out_and_a_bad_window_passed_over():
    data = DATA.copy()
    data[:110, 3], data[200, 0] = 0, np.inf
    with pytest.warns(ek.DataWarning, match="'x1'"):
        fits = ek.fit_rolling(data, 3, 100, step=10, method="pc")
    assert np.isnan(fits.uniquenesses[:3, 3]).tolist() == [True, True, False]
    assert list(fits.errors) == list(range(11, 21))
    assert least_congruence(fits[fits.converged]) > 0.8


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_a_warm_start_leaves_an_optimum_that_a_rival_has_overtaken():
    """Of three factors, one fades as another grows, and two are fitted."""
    share = np.linspace(0.75, 0.25, 500)[:, None]
    data = ek.simulate(np.abs(PATTERN), 500, seed=2)
    noise = ek.simulate(np.empty((15, 0)), 500, seed=3)
    for columns, kept in ((slice(5, 10), share), (slice(10, 15), 1 - share)):
        data[:, columns] = np.sqrt(kept) * data[:, columns] + np.sqrt(1 - kept) * noise[:, columns]
    fits = ek.fit_rolling(data, 2, 250)
    alone = ek.fit_many(np.lib.stride_tricks.sliding_window_view(data, 250, axis=0).transpose(0, 2, 1), 2)
    assert abs(ek.congruence(fits[0], fits[-1])[1, 1]) < 0.5
    # In units of chi-square. A rival may lead by a little between two searches.
    excess = 250 * (fits.objective - alone.objective)
    assert excess.max() < 10
    assert np.mean(excess > 1e-6) < 0.05


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_threads_do_not_change_a_bit():
    data = ek.simulate(model_loadings(30, 3, np.random.default_rng(0)), 400)
    first, second = (ek.fit_rolling(data, 6, 100, rotation="oblimin", n_threads=n) for n in (1, 3))
    assert_array_equal(first.loadings, second.loadings)


def test_a_rule_a_target_another_rotation_and_a_pickle():
    fits = ek.fit_rolling(LISTED, "parallel", 250, step=5)
    assert (fits.n_factors == 3).all()
    assert least_congruence(fits.rotate("oblimin")) > 0.99
    targeted = fits.rotate(ek.Rotation("target", target=np.where(PATTERN, np.nan, 0)))
    assert least_congruence(targeted) > 0.99
    opened = pickle.loads(pickle.dumps(targeted[2:]))
    assert opened.index.equals(fits.index[2:])
    assert_allclose(opened[0].standard_errors(), targeted.standard_errors()[2, LISTED.columns != "b"])


@pytest.mark.parametrize(
    ("window", "options", "message"),
    [
        (331, {}, "to the 330"),
        ("30D", {}, "number of rows"),
        (100, {"step": 0}, "step"),
        (100, {"halflife": -1}, "halflife"),
        (100, {"min_obs": 101}, "min_obs"),
        (100, {"weights": np.ones(100)}, "each row of the data"),
    ],
)
def test_bad_windows(window, options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.fit_rolling(DATA, 3, window, **options)


@pytest.mark.parametrize("frame", [FRAME, FRAME.to_period("D"), FRAME.set_axis(FRAME.index.date)])
def test_dates_out_of_order_are_refused(frame):
    for rows in (frame[::-1], pd.concat([frame[100:], frame[:100]])):
        with pytest.raises(ek.InputError, match="sort_index"):
            ek.fit_rolling(rows, 3, 200)
    assert len(ek.fit_rolling(frame, 3, 200, step=100)) == 2


def test_a_window_is_found_by_its_date_as_the_error_says():
    fits, day = ek.fit_rolling(FRAME, 3, 200, step=100), FRAME.index[299]
    with pytest.raises(TypeError, match=r"fits\.index == label"):
        fits[day]
    assert_array_equal(fits[fits.index == day][0].loadings, fits.loadings[1])


def test_groups_and_mappings_are_refused_with_the_remedy():
    groups = FRAME.groupby(FRAME.index.quarter)
    for datasets, remedy in ((groups, "for _, table in groups"), (dict(list(groups)), r"values\(\)")):
        with pytest.raises(ek.InputError, match=remedy):
            ek.fit_many(datasets, 3)

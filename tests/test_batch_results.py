"""A batch has what a fit has."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import efakit as ek

PATTERN = np.repeat(np.eye(2), 4, axis=0) * np.tile([0.8, 0.7, 0.7, 0.6], 2)[:, None]
PHI = np.array([[1, 0.3], [0.3, 1]])
DATA = ek.simulate(PATTERN, 400, factor_correlations=PHI, n_samples=5)
ITEMS = ek.simulate(PATTERN, 400, factor_correlations=PHI, thresholds=[-1, 0, 1], n_samples=5)
RNG = np.random.default_rng(0)
GAPS = RNG.random(DATA.shape) < 0.05
TURNED = PATTERN[:, ::-1] * [1, -1]
EACH = {
    "weights": RNG.uniform(0.5, 2, (5, 400)),
    "frequencies": RNG.integers(1, 4, (5, 400)),
    "clusters": RNG.integers(0, 60, (5, 400)),
    "strata": [list(RNG.choice(["north", "south"], 400)) for _ in range(5)],
}
CASES = {
    "plain": (DATA, {}),
    "normal theory": (DATA, {"inference": "normal"}),
    "units": (DATA * np.arange(1, 9), {"standardize": False}),
    "ordinal": (ITEMS, {"correlation": "polychoric"}),
    "mplus": (ITEMS, {"correlation": "polychoric", "convention": "mplus"}),
    "codes": (
        np.where(GAPS, 99, ITEMS),
        {"correlation": "polychoric", "missing": "pairwise", "missing_codes": 99},
    ),
    "fiml": (np.where(GAPS, np.nan, DATA), {"missing": "fiml"}),
    "shared weights": (DATA, {"weights": EACH["weights"][0]}),
    **{name: (DATA, {name: vectors}) for name, vectors in EACH.items()},
}


def assert_item_is(fits, i, fit):
    for name in ("loadings", "factor_correlations", "uniquenesses"):
        assert_allclose(getattr(fits, name)[i], getattr(fit, name), atol=1e-6)
        assert_array_equal(getattr(fits, name)[i], getattr(fits[i], name))
    for name in ("standard_errors", "factor_correlation_standard_errors", "uniqueness_standard_errors"):
        assert_allclose(getattr(fits, name)()[i], getattr(fit, name)(), rtol=1e-4)
        assert_allclose(getattr(fits[i], name)(), getattr(fit, name)(), rtol=1e-4)
    for name, expected in fit.statistics._asdict().items():
        found = np.asarray(getattr(fits.statistics, name))[..., i]
        if isinstance(expected, str):
            assert found == expected
        else:
            assert_allclose(found, np.nan if expected is None else expected, rtol=1e-5, atol=1e-6)
    assert (fits.chi2[i], fits.p_value[i]) == (fits.statistics.chi2[i], fits.statistics.p_value[i])


@pytest.mark.parametrize("case", CASES)
def test_each_item_has_the_single_fits_results(case):
    data, options = CASES[case]
    fits = ek.fit_many(data, 2, **options).rotate("oblimin")
    own = {name: value[3] if name == case else value for name, value in options.items()}
    single = ek.fit(data[3], 2, rotation="oblimin", **own)
    assert_item_is(fits.align(TURNED), 3, single.align(TURNED))
    assert_item_is(fits, 3, single)
    # Now they are known, and move with the factors and the items.
    assert_item_is(fits.align(TURNED)[::-1], 1, single.align(TURNED))
    assert_allclose(
        np.array(fits[3:4].factor_correlation_interval(0.9))[:, 0],
        single.factor_correlation_interval(0.9),
        atol=1e-4,
    )
    stored = pickle.loads(pickle.dumps(ek.fit_many(data, 2, rotation="oblimin", **options)))
    assert_item_is(stored[1:].align(TURNED), 2, single.align(TURNED))


def test_a_target_moves_with_each_items_factors():
    target = ek.Rotation("target", target=PATTERN)
    fits = ek.fit_many(DATA, 2, rotation=target).align(TURNED).align(-PATTERN).align(TURNED)
    assert_item_is(fits, 1, ek.fit(DATA[1], 2, rotation=target).align(TURNED))


def test_slices_masks_and_positions():
    data = DATA.copy()
    data[1, 0, 0] = np.nan
    with pytest.warns(ek.DataWarning):
        fits = ek.fit_many(data, 2)
    for key in (slice(1, None, 2), fits.converged, [4, 1, 1, -1], pd.Series([True] * 5), slice(0), []):
        chosen, items = fits[key], np.arange(5)[key]
        assert_array_equal(chosen.index, items)
        assert_array_equal(chosen.loadings, fits.loadings[items])
        assert_array_equal(chosen.standard_errors(), fits.standard_errors()[items])
        assert list(chosen.errors) == np.flatnonzero(items == 1).tolist()
        assert_array_equal(pickle.loads(pickle.dumps(chosen)).statistics.srmr, fits.statistics.srmr[items])
    assert_array_equal(fits[::-1][[0, 2]][1].sample.data, data[2])
    for key in ([5], [True, False], (0, 1), [0.5]):
        with pytest.raises(IndexError):
            fits[key]


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_items_with_other_numbers_of_factors_keep_their_columns():
    data = [DATA[0], ek.simulate(PATTERN * [1, 0], 400), ek.simulate(PATTERN * [0, 1], 400, seed=1)]
    fits = ek.fit_many(data, "parallel")
    assert fits.n_factors.tolist() == [2, 1, 1]
    errors = fits.standard_errors()
    moved = fits.align(pd.DataFrame(PATTERN, columns=["first", "second"]))
    assert np.isnan(moved.variance).tolist() == [[False, False], [False, True], [True, False]]
    assert moved[2].factor_names == ("second",)
    assert_array_equal(moved.standard_errors()[2], errors[2, :, ::-1])
    assert_allclose(
        ek.fit_many(data, "parallel").align(PATTERN).standard_errors(), moved.standard_errors(), rtol=1e-4
    )
    assert_allclose(moved.rotate("varimax").loadings, fits.loadings, atol=1e-12)


def test_a_rule_gives_coarse_items_the_correlations_that_fit_gives_them():
    binary = ek.simulate(PATTERN, 500, thresholds=[0.5], n_samples=2)
    fit = ek.fit_many(binary, "parallel")[1]
    assert fit.sample.method == "polychoric"
    assert_allclose(fit.loadings, ek.fit(binary[1], "parallel").loadings, atol=1e-6)


def test_errors_that_do_not_exist():
    with pytest.raises(ek.InputError, match="method 'pc'"):
        ek.fit_many(DATA, 2, method="pc").standard_errors()
    fits = ek.fit_many([DATA[0], ek.Sample.from_matrix(np.corrcoef(DATA[1].T))], 2)
    with pytest.warns(ek.DataWarning, match="Item 1: .*n_obs"):
        assert np.isnan(fits.standard_errors()).all(axis=(1, 2)).tolist() == [False, True]


def test_bad_items_of_a_generator_cost_the_others_nothing():
    frames = [pd.DataFrame(each).astype(pd.CategoricalDtype([1.0, 2, 3, 4], ordered=True)) for each in ITEMS]
    lacking = np.where(ITEMS[0] == 2, 3, ITEMS[0])
    bad = [
        None,
        "text",
        ITEMS[0, 0],
        ITEMS[0, :, :5],
        ITEMS[0] * np.nan,
        np.full((400, 8), "a"),
        (k for k in ()),
        DATA[0],
    ]
    with pytest.warns(ek.DataWarning, match="8 of 14"):
        fits = ek.fit_many(iter([*bad, lacking, *frames]), 2, correlation="polychoric")
    clean = ek.fit_many(ITEMS, 2, correlation="polychoric")
    assert fits.converged[8]
    assert_array_equal(fits.standard_errors()[9:], clean.standard_errors())
    assert fits.statistics.inference[[0, 9]].tolist() == ["", "robust"]


def test_edited_rows_are_noticed_in_kept_samples():
    items = ITEMS.copy()
    fits = ek.fit_many(items, 2, correlation="polychoric")
    items[2, 7, 0] = 5 - items[2, 7, 0]
    with pytest.raises(ek.InputError, match="changed"):
        fits.standard_errors()


def test_threads_do_not_change_the_errors():
    items = np.tile(ITEMS, (20, 1, 1))
    first, second = (ek.fit_many(items, 2, correlation="polychoric", n_threads=n) for n in (1, 3))
    assert_array_equal(first.standard_errors(), second.standard_errors())
    assert_array_equal(first.statistics.rmsea, second.statistics.rmsea)


def test_a_pickle_does_not_hold_long_data():
    data = ek.simulate(PATTERN, 5000, n_samples=4)
    fits = ek.fit_many(data, 2)
    stored = pickle.dumps(fits)
    assert len(stored) < data.nbytes / 20
    opened = pickle.loads(stored)
    assert_allclose(opened[1].scores(data[1]), fits[1].scores(), atol=1e-12)
    with pytest.raises(ek.InputError, match="does not hold"):
        opened.rotate("oblimin").standard_errors()

"""Data that are edited after a fit never give a wrong number."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import factor_data, pl

import efakit as ek


def change_one_value(data):
    data[1, 2] += 0.01


def flip_a_standardised_column(data):
    data[:, 1] *= -1


def shuffle_a_column(data):
    np.random.default_rng(0).shuffle(data[:, 3])


def blank_one_value(data):
    data[1, 2] = np.nan


EDITS = [change_one_value, flip_a_standardised_column, shuffle_a_column, blank_one_value]


def standardised(n, p):
    data = factor_data(n, p, 2)
    return (data - data.mean(0)) / data.std(0)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("shape", [(60, 200), (700, 620)], ids=["wide", "deferred"])
@pytest.mark.parametrize("analyse", [ek.fit, ek.pca])
def test_what_reads_the_rows_again_refuses_edited_ones(edit, shape, analyse):
    data = standardised(*shape)
    model = analyse(data, 2)
    loadings = model.loadings.copy()
    edit(data)
    for read in (
        model.scores,
        model.composite,
        lambda: pickle.dumps(model.sample),
        lambda: ek.parallel_analysis(model.sample),
    ):
        with pytest.raises(ek.InputError, match="have changed") as caught:
            read()
        assert caught.value.code == "data_changed"
    assert_array_equal(model.loadings, loadings)


@pytest.mark.parametrize("options", [{}, {"method": "spearman"}, {"missing": "pairwise"}])
def test_the_bootstrap_notices_and_the_correlations_are_kept(options):
    data = standardised(400, 8)
    if "missing" in options:
        data[5, 5] = np.nan
    fit = ek.fit(ek.Sample(data, **options), 2)
    expected, kept = np.linalg.eigvalsh(fit.sample.corr)[::-1], data[1, 2]
    change_one_value(data)
    np.testing.assert_allclose(fit.eigenvalues, expected)
    with pytest.raises(ek.InputError, match="have changed"):
        ek.bootstrap(fit, n_replications=5)
    data[1, 2] = kept
    assert ek.bootstrap(fit, n_replications=5).n_failed == 0


def test_far_and_weighted_values_are_not_taken_for_edited():
    data = (factor_data(5000, 6, 1) * np.logspace(-8, 8, 6) + np.logspace(0, 16, 6)).astype(np.float64)
    fit = ek.fit(data, 1, weights=np.random.default_rng(0).lognormal(0, 1, 5000))
    assert np.isfinite(fit.scores()).all()


@pytest.mark.parametrize("make", [pd.DataFrame, lambda values: pl.DataFrame(np.asfortranarray(values))])
def test_edits_of_a_frame_do_not_reach_its_fit(make):
    frame = make(standardised(60, 200))
    fit, batch = ek.fit(frame, 2), ek.fit_many([frame], 2)
    before = fit.scores().to_numpy().copy()
    if isinstance(frame, pd.DataFrame):
        frame.loc[:, 0] = 6 - frame[0]
        frame.iloc[3, 3] = 9
    else:
        frame[3, 3] = 9
    assert_array_equal(fit.scores(), before)
    assert_array_equal(batch[0].scores(), before)


@pytest.mark.parametrize("analyse", [ek.fit, ek.pca])
def test_a_copy_keeps_the_rows_and_a_deep_one_has_its_own(analyse):
    data = standardised(60, 200)
    model = analyse(data, 2)
    scores, deep = model.scores(), copy.deepcopy(model)
    assert_array_equal(copy.copy(model).scores(), scores)
    change_one_value(data)
    assert_array_equal(deep.scores(), scores)

import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from support import factor_data

import efakit as ek

DATA = np.array([factor_data(300, 10, 2, seed) for seed in range(6)])
MATRICES = np.array([np.corrcoef(data.T) for data in DATA])


@pytest.mark.parametrize("method", ["ml", "paf", "pc", "uls", "gls", "alpha", "image"])
@pytest.mark.parametrize("rotation", [None, "varimax", "promax", "geomin"])
def test_each_item_is_the_single_fit(method, rotation):
    fits = ek.fit_many(DATA, 2, method=method, rotation=rotation)
    for i, data in enumerate(DATA):
        single = ek.fit(data, 2, method=method, rotation=rotation)
        for name in ("loadings", "uniquenesses", "factor_correlations", "objective", "heywood", "n_optima"):
            np.testing.assert_array_equal(getattr(fits, name)[i], getattr(fits[i], name))
            np.testing.assert_allclose(getattr(fits, name)[i], getattr(single, name), rtol=0, atol=1e-9)
        np.testing.assert_allclose(fits.communalities[i], single.communalities)


def awkward_matrices(count, n_variables):
    """Small samples of 1 to 4 factors, so that Heywood cases and rival optima abound, and three odd ones."""
    matrices = [np.corrcoef(factor_data(40 + 9 * k, n_variables, 1 + k % 4, k).T) for k in range(count)]
    matrices[3] = np.eye(n_variables)
    matrices[10][1], matrices[10][:, 1] = matrices[10][0].copy(), matrices[10][:, 0].copy()
    matrices[10][:2, :2] = 1
    matrices[20][0, 1] = np.nan
    return np.array(matrices)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("n_starts", [1, "auto"])
@pytest.mark.parametrize(("n_variables", "n_factors"), [(12, 1), (12, 3), (17, 4)])
@pytest.mark.parametrize("method", ["auto", "paf", "uls", "gls"])
def test_an_item_depends_neither_on_its_place_nor_on_the_threads(method, n_variables, n_factors, n_starts):
    options = {"method": method, "n_starts": n_starts}
    matrices = awkward_matrices(90, n_variables)
    order = np.random.default_rng(0).permutation(90)[:77]
    fits = ek.fit_matrices(matrices, n_factors, 200, n_threads=1, **options)
    shuffled = ek.fit_matrices(matrices[order], n_factors, 200, n_threads=3, **options)
    alone = ek.fit_matrices(matrices[-1:], n_factors, 200, **options)
    for name in ("loadings", "uniquenesses", "objective", "heywood", "n_optima"):
        np.testing.assert_array_equal(getattr(shuffled, name), getattr(fits, name)[order])
        np.testing.assert_array_equal(getattr(alone, name), getattr(fits, name)[-1:])
    assert list(fits.errors) == ([10, 20] if method == "gls" else [20])
    for i in set(range(90)) - set(fits.errors):
        single = ek.fit(ek.Sample.from_matrix(matrices[i], 200), n_factors, **options)
        assert (fits[i].method, fits[i].n_optima) == (single.method, single.n_optima)
        assert fits.objective[i] == pytest.approx(single.objective, abs=1e-10)
        np.testing.assert_allclose(fits.uniquenesses[i], single.uniquenesses, atol=1e-5)


def test_matrices_take_one_size_or_one_each():
    fits = ek.fit_matrices(MATRICES[::-1].astype("f4"), 2, [100, 200, 300, 400, 500, 600])
    assert fits.loadings.shape == (6, 10, 2)
    assert fits[-1].n_obs == 600
    assert (fits.chi2[1], fits.p_value[1]) == (fits[1].statistics.chi2, fits[1].statistics.p_value)
    assert np.isnan(ek.fit_matrices(MATRICES, 2).chi2).all()


def test_a_bad_item_gets_a_status_and_costs_the_others_nothing():
    data = DATA.copy()
    data[1, :, 3] = 7
    data[4, 0, 0] = np.nan
    with pytest.warns(ek.DataWarning, match="2 of 6 items could not be fitted.*'x4'") as caught:
        fits = ek.fit_many(data, 2)
    assert len(caught) == 1
    assert fits.status.tolist() == [0, ek.Status.INVALID, 0, 0, ek.Status.INVALID, 0]
    assert np.isnan(fits.loadings[~fits.converged]).all()
    np.testing.assert_array_equal(
        fits.loadings[fits.converged], ek.fit_many(DATA, 2).loadings[fits.converged]
    )
    with pytest.raises(ek.InputError, match="listwise"):
        fits[4]
    assert ek.fit_many(data[2:], 2, missing="listwise")[2].n_obs == 299


def test_a_sequence_may_mix_arrays_frames_and_samples():
    frame = pd.DataFrame(DATA[0], columns=list("abcdefghij"))
    items = [
        frame,
        frame.iloc[:, ::-1],
        DATA[1][:200],
        ek.Sample(DATA[2], method="spearman"),
        DATA[3][:, 1:],
        [["a"]],
    ]
    with pytest.warns(ek.DataWarning, match="2 of 6"):
        fits = ek.fit_many(iter(items), 2)
    assert fits.names == tuple("abcdefghij")
    np.testing.assert_allclose(fits.loadings[1], fits.loadings[0], atol=1e-10)
    assert fits[3].sample.method == "spearman"
    assert "9 variables" in fits.errors[4]
    assert "text" in fits.errors[5]


@pytest.mark.parametrize("n", [300, 9], ids=["tall", "wide"])
@pytest.mark.parametrize(
    "changed",
    [lambda x: x[:, ::-1], lambda x: x + 5, lambda x: 2 * x, lambda x: np.c_[x[::-1, :5], x[:, 5:]]],
    ids=["columns exchanged", "shifted", "scaled", "rows mismatched"],
)
def test_an_item_whose_data_have_changed_is_refused(changed, n):
    data = DATA[:, :n].copy()
    fits = ek.fit_many(data, 2, method="pc")
    assert fits[0].converged
    data[0] = changed(DATA[0, :n])
    with pytest.raises(ek.InputError, match="changed"):
        fits[0]


@pytest.mark.parametrize(("fit_all", "stack"), [(ek.fit_many, DATA), (ek.fit_matrices, MATRICES)])
def test_a_generator_may_reuse_its_buffer(fit_all, stack):
    def refilled(buffer):
        for item in stack:
            buffer[:] = item
            yield buffer

    fits = fit_all(refilled(np.empty_like(stack[0])), 2)
    np.testing.assert_array_equal(fits.loadings, fit_all(stack, 2).loadings)


def test_a_batch_pickles():
    with pytest.warns(ek.DataWarning):
        fits = ek.fit_matrices(np.r_[MATRICES, 2 - MATRICES[:1]], 2, 300, rotation="oblimin")
    restored = pickle.loads(pickle.dumps(fits))
    np.testing.assert_array_equal(restored.loadings, fits.loadings)
    assert restored.errors == fits.errors
    assert restored[2].to_dict() == fits[2].to_dict()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ek.fit_many(DATA[0], 2), r"\(B, n, p\)"),
        (lambda: ek.fit_many([], 2), "empty"),
        (lambda: ek.fit_many(DATA, 7), "largest possible is 6"),
        (lambda: ek.fit_matrices(DATA, 2), "square"),
        (lambda: ek.fit_matrices(MATRICES, 2, [1, 2]), "each of the 6"),
        (lambda: ek.fit_matrices(np.broadcast_to(MATRICES[0], (10**11, 10, 10)), 2), "memory"),
    ],
)
def test_what_suits_no_item_is_refused(call, cause):
    with pytest.raises(ek.InputError, match=cause):
        call()


def many_loadings(n_threads=2):
    return ek.fit_matrices(
        np.tile(MATRICES, (100, 1, 1)), 2, 300, rotation="geomin", n_threads=n_threads
    ).loadings


def test_threads_do_not_change_a_bit():
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(many_loadings, [1, 2, 5]))
    np.testing.assert_array_equal(results, [results[0]] * 3)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_use_threads():
    expected = many_loadings()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(many_loadings).get(60), expected)


@pytest.mark.parametrize("n_threads", [1, 2])
def test_ctrl_c_stops_a_batch_that_would_run_for_hours(n_threads, request):
    # A process that a shell started in the background ignores the signal.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    endless = np.broadcast_to(MATRICES[0], (50_000, 10, 10))
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ek.fit_matrices(endless, 3, n_starts=100_000, n_threads=n_threads)


def test_a_progress_bar_counts_the_items(capsys):
    ek.fit_many(DATA, 2, progress=True)
    assert "6/6" in capsys.readouterr().err

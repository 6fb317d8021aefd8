"""Dask collections, on a cluster of two worker processes on this machine."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from support import factor_data

import efakit as ek

DATA = factor_data(2000, 6, 2) + 1e6
FRAME = pd.DataFrame(DATA, columns=list("abcdef"), index=np.arange(2000) * 2)


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def assert_same(got, expected):
    assert (got.n_obs, got.names) == (expected.n_obs, expected.names)
    assert_allclose(got.cov, expected.cov, atol=1e-12)
    assert_allclose(got.mean, expected.mean, rtol=1e-14)


def test_an_array_is_reduced_on_the_workers():
    weights = np.arange(2000) % 3
    lazy = da.from_array(DATA, chunks=(90, 4))
    assert_same(ek.Sample(lazy), ek.Sample(DATA))
    assert_same(ek.Sample(lazy, frequencies=weights), ek.Sample(DATA, frequencies=weights))


def test_a_frame_with_weights_gaps_and_an_empty_partition():
    frame = FRAME.assign(w=np.arange(2000) % 3, a=FRAME["a"].mask(FRAME.index % 7 == 0))
    lazy = dd.from_pandas(frame, npartitions=10).map_partitions(lambda part: part[part.index > 500])
    options = {"frequencies": "w", "missing": "listwise"}
    assert_same(ek.Sample(lazy, **options), ek.Sample(frame[frame.index > 500], **options))


def test_errors_come_back_from_the_workers():
    with pytest.raises(ek.InputError, match="infinite values in column 'c'") as caught:
        ek.Sample(dd.from_pandas(FRAME.assign(c=np.inf), npartitions=2))
    assert caught.value.columns == (2,)
    with pytest.raises(ek.InputError, match=r"compute\(\)"):
        ek.Sample(da.from_array(DATA), method="spearman")


def test_scores_stay_lazy():
    lazy = dd.from_pandas(FRAME, npartitions=4)
    fit = ek.fit(lazy, 2)
    expected = fit.scores(FRAME)
    for data in (lazy[list("fedcba")].assign(extra="text"), fit.sample):
        scores = fit.scores(data)
        assert isinstance(scores, dd.DataFrame)
        pd.testing.assert_frame_equal(scores.compute(), expected, check_column_type=False)
    scores = fit.scores(da.from_array(DATA, chunks=(300, 2)))
    assert scores.shape == (2000, 2)
    assert_allclose(scores.compute(), expected, atol=1e-12)
    with pytest.raises(ek.InputError, match="no column 'a'"):
        fit.scores(lazy.drop(columns="a"))

"""Sampling weights, frequencies, clusters and strata."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data, pl

import efakit as ek

DATA = factor_data(400, 6, 1)
WEIGHTS = np.random.default_rng(0).lognormal(0, 0.5, 400)
COUNTS = np.arange(400) % 4


@pytest.mark.parametrize("scale", [1e-9, 1 / WEIGHTS.sum(), 1e6])
@pytest.mark.parametrize(
    "options", [{}, {"missing": "listwise"}, {"missing": "fiml"}, {"method": "spearman"}]
)
def test_the_scale_of_sampling_weights_means_nothing(scale, options):
    data = np.where(DATA > 2, np.nan, DATA) if "missing" in options else DATA
    plain, scaled = (ek.Sample(data, weights=WEIGHTS * factor, **options) for factor in (1, scale))
    assert scaled.n_obs == plain.n_obs == plain.rows_used.sum()
    assert_allclose(scaled.cov, plain.cov, rtol=1e-7)


def test_weights_that_count_people_do_not_set_n():
    people = (WEIGHTS * 5e5).round()
    fit, plain = ek.fit(DATA, 1, weights=people), ek.fit(DATA, 1, weights=WEIGHTS)
    assert fit.n_obs == 400
    assert_allclose(fit.sample.cov, np.cov(DATA.T, aweights=people, ddof=0) * 400 / 399)
    assert_allclose(fit.standard_errors(), plain.standard_errors(), rtol=1e-4)
    assert fit.statistics.chi2 == pytest.approx(plain.statistics.chi2, rel=1e-4)


def test_weights_and_frequencies_together_are_weighted_repeats():
    both = ek.Sample(DATA, weights=WEIGHTS, frequencies=COUNTS)
    repeated = ek.Sample(DATA.repeat(COUNTS, 0), weights=WEIGHTS.repeat(COUNTS))
    blocks = sum(ek.Moments(DATA[i::3], weights=WEIGHTS[i::3], frequencies=COUNTS[i::3]) for i in range(3))
    for sample in both, ek.Sample.from_moments(blocks), pickle.loads(pickle.dumps(both)):
        assert sample.n_obs == COUNTS.sum()
        assert_allclose(sample.cov, repeated.cov)
    errors = [ek.bootstrap(sample, 1, n_replications=20).standard_errors for sample in (both, repeated)]
    assert_allclose(*errors, atol=1e-7)


def test_small_whole_weights_point_to_frequencies():
    with pytest.warns(ek.DataWarning, match="frequencies="):
        assert ek.Sample(DATA, weights=COUNTS).n_obs == 300
    with pytest.warns(ek.DataWarning, match="frequencies="):
        ek.Sample.from_chunks([pd.DataFrame(DATA).assign(w=COUNTS)], weights="w")
    assert not ek.Sample(DATA, weights=COUNTS > 0).findings


def spread(**design):
    return ek.bootstrap(DATA.repeat(4, 0), 1, n_replications=400, **design).standard_errors.mean()


def test_the_bootstrap_draws_whole_clusters_within_strata():
    """Four copies of each row are one cluster, so they say no more than the row does."""
    alone, clusters = ek.bootstrap(DATA, 1, n_replications=400).standard_errors.mean(), np.arange(1600) // 4
    assert spread() == pytest.approx(alone / 2, rel=0.08)
    assert spread(clusters=clusters) == pytest.approx(alone, rel=0.08)
    assert spread(clusters=clusters % 2, strata=clusters // 2) == pytest.approx(alone, rel=0.08)
    assert spread(strata=clusters) < 1e-6


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_labels_of_any_kind_may_be_columns(make):
    schools = np.arange(400) // 10
    columns = {f"x{j + 1}": DATA[:, j] for j in range(6)}
    frame = make(columns | {"school": [f"学校 {k}" for k in schools], "region": 2**60 + schools // 8})
    by_name = ek.Sample(frame, clusters="school", strata="region")
    by_value = ek.Sample(DATA, clusters=schools, strata=schools // 8)
    assert by_name.names == by_value.names
    assert_allclose(
        *(ek.bootstrap(sample, 1, n_replications=10).standard_errors for sample in (by_name, by_value)),
        atol=1e-7,
    )


def test_a_stratum_of_one_cluster_is_merged():
    clusters = np.arange(400) // 20
    with pytest.warns(ek.DataWarning, match="2 of the strata have a single cluster"):
        lone = ek.Sample(DATA, clusters=clusters, strata=np.maximum(clusters, 17))
    merged = ek.Sample(DATA, clusters=clusters, strata=clusters > 17)
    assert_array_equal(
        *(ek.bootstrap(sample, 1, n_replications=10).standard_errors for sample in (lone, merged))
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"clusters": np.zeros(400)}, "one cluster"),
        ({"clusters": np.arange(399)}, "399 labels for 400 rows"),
        ({"strata": pd.Series(["a", pd.NA] * 200)}, "no label for row 1"),
        ({"clusters": np.where(COUNTS == 2, np.nan, COUNTS)}, "no label for row 2"),
        ({"clusters": DATA}, "one label for each row"),
        ({"frequencies": -COUNTS}, "frequencies may be negative"),
        ({"weights": WEIGHTS * 1e-200}, "too large or too small"),
    ],
)
def test_a_bad_design_is_refused(options, cause):
    with pytest.raises(ek.InputError, match=cause):
        ek.Sample(DATA, **options)

"""Pairs of variables that few rows have both of."""

import json

import numpy as np
import pytest
from support import factor_data

import efakit as ek


def with_thin_pair(overlap, n=600, p=12):
    data = factor_data(n, p, 2)
    data[n // 2 + overlap :, 0] = data[: n // 2, -1] = np.nan
    return data


@pytest.mark.parametrize(
    "options", [{"missing": "pairwise"}, {"missing": "fiml"}, {"missing": "pairwise", "method": "spearman"}]
)
def test_a_thin_pair_is_named(options):
    with pytest.warns(ek.DataWarning) as told:
        ek.Sample(with_thin_pair(25), **options)
    assert "of 'x1' with 'x12': as few as 25, where the median pair has 600" in str(told[0].message)


@pytest.mark.parametrize(("n", "overlap"), [(5000, 150), (80, 30)])
def test_a_pair_with_enough_rows_or_as_many_as_most_is_not_thin(n, overlap):
    assert ek.Sample(with_thin_pair(overlap, n, 6), missing="pairwise").findings == ()


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
def test_the_overview_gives_the_rows_used_and_the_smallest_pair():
    frequencies = np.full(600, 2)
    fit = ek.fit(ek.Sample(with_thin_pair(20), missing="pairwise", frequencies=frequencies), 2, method="uls")
    stored = type(fit).from_dict(json.loads(json.dumps(fit.to_dict())))
    for each in (fit, stored):
        assert "1200 observations of 12 variables. The smallest pair has 40." in str(each.summary())


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
@pytest.mark.parametrize(("overlap", "is_told"), [(20, False), (300, True)])
def test_only_a_test_of_most_rows_says_that_nothing_correlates(overlap, is_told):
    noise = np.random.default_rng(0).standard_normal((600, 6))
    data = np.where(np.isnan(with_thin_pair(overlap, p=6)), np.nan, noise)
    report = ek.analyze(data, 1, method="pc", missing="pairwise")
    assert report.adequacy.bartlett_p > 0.05
    assert ("spherical" in [each.code for each in report.findings]) == is_told


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
@pytest.mark.parametrize("weight", [1e-3, 1e3])
def test_under_sampling_weights_a_pair_counts_its_rows(weight):
    weights = np.where(np.arange(600) < 290, 1, weight)
    weights[320:] = 1
    data = with_thin_pair(5)
    data[:290, 1] = data[320:, 1] = np.nan
    sample = ek.Sample(data, missing="pairwise", weights=weights)
    assert sample.n_obs == 5
    assert sample.std[1] == pytest.approx(np.nanstd(data[:, 1], ddof=1))
    assert ek.Sample(data, missing="pairwise", weights=weights, frequencies=np.full(600, 3)).n_obs == 15
    with pytest.raises(ek.InputError, match="Only 2 rows"):
        ek.Sample(with_thin_pair(2), missing="pairwise", weights=weights)

import pickle

import numpy as np
import pytest
from scipy import stats
from support import factor_data

import efakit as ek


def equicorrelated(p, r):
    return (1 - r) * np.eye(p) + r


def test_anti_image_holds_the_partial_correlations_and_the_msa():
    data = factor_data(200, 6, 2)
    result = ek.adequacy(data)
    others = np.column_stack([np.ones(200), data[:, 2:]])
    residuals = data[:, :2] - others @ np.linalg.lstsq(others, data[:, :2], rcond=None)[0]
    assert result.anti_image[0, 1] == pytest.approx(-np.corrcoef(residuals.T)[0, 1])
    np.testing.assert_array_equal(result.anti_image, result.anti_image.T)
    np.testing.assert_array_equal(np.diag(result.anti_image), result.msa)
    assert result.bartlett_p == pytest.approx(stats.chi2.sf(result.bartlett_chi2, 15), rel=1e-9, abs=0)
    assert result.note is None


def test_many_strong_correlations_do_not_underflow():
    result = ek.adequacy(ek.Sample.from_matrix(equicorrelated(400, 0.9), n_obs=1000))
    assert result.bartlett_chi2 == pytest.approx(789458.8, abs=0.05)
    assert result.bartlett_p == 0
    partial = 0.9 / (1 + 398 * 0.9)
    assert result.kmo == pytest.approx(0.81 / (0.81 + partial**2), abs=1e-12)


def test_uncorrelated_variables_take_the_limit():
    result = ek.adequacy(ek.Sample.from_matrix(np.eye(4), n_obs=100))
    assert (result.kmo, result.bartlett_chi2, result.bartlett_p) == (0.5, 0, 1)
    np.testing.assert_array_equal(result.msa, 0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "polychoric", "missing": "listwise"}, "polychoric"),
        ({"method": "spearman", "missing": "pairwise"}, "spearman"),
        ({"missing": "mean"}, "incomplete"),
        ({"missing": "fiml"}, "incomplete"),
    ],
)
def test_no_test_where_it_does_not_hold(options, cause):
    items = factor_data(300, 6, 2).round()
    items[::9, 0] = np.nan
    result = ek.adequacy(ek.Sample(items, **options))
    assert result.bartlett_chi2 is None
    assert result.bartlett_p is None
    assert cause in repr(result)
    assert 0.5 < result.kmo < 1


def test_no_test_without_n_obs():
    result = ek.adequacy(ek.Sample.from_matrix(equicorrelated(5, 0.3)))
    assert result.bartlett_chi2 is None
    assert "n_obs" in result.note


def test_the_pairwise_test_keeps_its_level():
    rng = np.random.default_rng(0)
    noise = np.where(rng.random((400, 150, 5)) < 0.1, np.nan, rng.standard_normal((400, 150, 5)))
    results = [ek.adequacy(ek.Sample(data, missing="pairwise")) for data in noise]
    assert 0.01 < np.mean([result.bartlett_p < 0.05 for result in results]) < 0.06
    assert "conservative" in results[0].note


def test_a_total_of_other_columns_is_named():
    data = factor_data(100, 6, 2)
    data[:, 5] = data[:, 0] + data[:, 2]
    with pytest.raises(ek.InputError, match="'x1', 'x3', 'x6'"):
        ek.adequacy(data)


def test_pickles():
    result = ek.adequacy(factor_data(100, 6, 2))
    assert not result.msa.flags.writeable
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)

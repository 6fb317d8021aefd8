"""Analytic standard errors against the delta method done by brute force, refitting nudged matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import draw, factor_data, implied, model_loadings

import efakit as ek

N_OBS = 400
LOADINGS = model_loadings(9, 3, np.random.default_rng(3))
UNITS = np.geomspace(0.5, 4, 9)
COVARIANCE = implied(LOADINGS) * np.outer(UNITS, UNITS)
TARGET = np.where(np.abs(LOADINGS) > 0.3, np.nan, 0.05)
NAMES = ["varimax", "quartimax", "equamax", "parsimax", "geomin_orthogonal", "bifactor", "promax", "oblimin"]


def refitted_errors(**options):
    """With S = C (I + E) C', n E has independent entries of variance 2 on the diagonal and 1 off it."""
    root, step = np.linalg.cholesky(COVARIANCE), 1e-4

    def estimates(change):
        sample = ek.Sample.from_matrix(COVARIANCE + step * change, N_OBS)
        fit = ek.fit(sample, 3, tol=1e-11, **options)
        return np.concatenate([fit.loadings.ravel(), fit.factor_correlations.ravel(), fit.uniquenesses])

    variances = 0
    for i, j in zip(*np.tril_indices(9), strict=True):
        change = np.outer(root[:, i], root[:, j])
        change = np.sqrt(2) * change if i == j else change + change.T
        variances += ((estimates(change) - estimates(-change)) / (2 * step)) ** 2
    return np.sqrt(variances / N_OBS)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "rotation",
    [
        None,
        *NAMES,
        ek.Rotation("varimax", normalize=False),
        ek.Rotation("oblimin", normalize=True, gamma=-0.5),
        ek.Rotation("geomin"),
        "bifactor_oblique",
        "bigeomin",
        "bigeomin_orthogonal",
        ek.Rotation("crawford_ferguson", kappa=0.2),
        ek.Rotation("target", target=TARGET),
        ek.Rotation("target_orthogonal", target=TARGET, normalize=True),
    ],
    ids=str,
)
def test_agree_with_refitting(rotation, standardize):
    options = {"rotation": rotation, "standardize": standardize}
    fit = ek.fit(ek.Sample.from_matrix(COVARIANCE, N_OBS), 3, **options)
    errors = fit.standard_errors(), fit.factor_correlation_standard_errors(), fit.uniqueness_standard_errors()
    got = np.concatenate([each.ravel() for each in errors])
    assert_allclose(got, refitted_errors(**options), rtol=1e-4, atol=1e-7)


def test_one_factor_of_three_variables():
    """The first loading is sqrt(r12 r13 / r23), and Pearson and Filon give the correlations' covariances."""
    r = 0.49
    variance, covariance = (1 - r**2) ** 2, r * (1 - 2 * r**2) - r**2 * (1 - 3 * r**2) / 2
    expected = np.sqrt((3 * variance - 2 * covariance) / (4 * r) / N_OBS)
    fit = ek.fit(ek.Sample.from_matrix(implied(np.full((3, 1), 0.7)), N_OBS), 1)
    assert_allclose(fit.standard_errors(), expected, rtol=1e-5)


def test_survive_storage():
    fit = ek.fit(factor_data(300, 12, 3), 3, rotation="promax")
    assert_array_equal(ek.Fit.from_dict(fit.to_dict()).standard_errors(), fit.standard_errors())


@pytest.mark.parametrize(
    ("sample_options", "method"),
    [({}, "paf"), ({}, "pc"), ({"method": "spearman"}, "ml"), ({"missing": "fiml"}, "ml")],
)
def test_point_to_the_bootstrap_without_normal_theory(sample_options, method):
    data = draw(LOADINGS, N_OBS, np.random.default_rng(0))
    if "missing" in sample_options:
        data[0, 0] = np.nan
    with pytest.raises(ek.InputError, match="bootstrap"):
        ek.fit(ek.Sample(data, **sample_options), 3, method=method, inference="normal").standard_errors()


def test_refuse_a_heywood_case_by_name():
    sample = ek.Sample.from_matrix([[1, 0.8, 0.7], [0.8, 1, 0.4], [0.7, 0.4, 1]], N_OBS, names=list("abc"))
    with pytest.warns(ek.HeywoodWarning):
        fit = ek.fit(sample, 1)
    with pytest.raises(ek.InputError, match=r"'a'.*bootstrap"):
        fit.standard_errors()


def test_need_the_sample_size():
    with pytest.raises(ek.InputError, match="n_obs"):
        ek.fit(ek.Sample.from_matrix(COVARIANCE), 3).standard_errors()


def test_refuse_a_factor_with_two_variables():
    loadings = np.repeat(0.7 * np.eye(2), [5, 2], axis=0)
    with pytest.raises(ek.InputError, match="not identified"):
        ek.fit(ek.Sample.from_matrix(implied(loadings), N_OBS), 2).standard_errors()


def test_refuse_a_target_that_leaves_the_rotation_open():
    target = np.full((9, 3), np.nan)
    target[:, 0] = TARGET[:, 0]
    with pytest.warns(ek.DataWarning, match="too few loadings"):
        rotation = ek.Rotation("target", target=target)
    fit = ek.fit(ek.Sample.from_matrix(COVARIANCE, N_OBS), 3, rotation=rotation)
    with pytest.raises(ek.InputError, match="not determined"):
        fit.standard_errors()

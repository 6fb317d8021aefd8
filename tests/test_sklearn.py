"""The estimator, against scikit-learn's checks and SciPy's normal density."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from support import factor_data

import efakit as ek

pytest.importorskip("sklearn")

from sklearn import decomposition
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from efakit.sklearn import FactorAnalysis

DATA = factor_data(600, 12, 3) * np.geomspace(0.5, 4, 12) + np.arange(12)


@pytest.mark.filterwarnings("ignore::efakit.DataWarning", "ignore::efakit.HeywoodWarning")
def test_check_estimator():
    check_estimator(FactorAnalysis(), on_skip=None)


def test_agrees_with_scikit_learn():
    ours = FactorAnalysis().fit(DATA)
    theirs = decomposition.FactorAnalysis(3, tol=1e-10, max_iter=10_000, svd_method="lapack").fit(DATA)
    ddof = 599 / 600
    assert ours.n_components_ == 3
    assert_allclose(ours.mean_, theirs.mean_)
    assert_allclose(ours.noise_variance_ * ddof, theirs.noise_variance_, rtol=1e-4)
    assert_allclose(np.abs(ours.components_) * ddof**0.5, np.abs(theirs.components_), atol=1e-4)
    assert ours.score(DATA) == pytest.approx(theirs.score(DATA), abs=1e-4)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("options", [{}, {"rotation": "promax", "standardize": True}, {"method": "pc"}])
def test_log_likelihood_is_the_normal_density_of_the_values_present(options, order):
    model = FactorAnalysis(3, missing="fiml", **options).fit(DATA[:300])
    units = DATA[:300].std(0, ddof=1) if model.standardize else np.ones(12)
    sigma = model.get_covariance() * np.outer(units, units)
    assert_allclose(model.get_precision() @ model.get_covariance(), np.eye(12), atol=1e-10)
    rows = np.array(np.tile(DATA[300:], (10, 1)), order=order)
    expected = multivariate_normal(model.mean_, sigma).logpdf(rows)
    rows[0, :5] = rows[1] = np.nan
    expected[:2] = multivariate_normal(model.mean_[5:], sigma[5:, 5:]).logpdf(rows[0, 5:]), 0
    assert_allclose(model.score_samples(rows), expected)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_grid_search_finds_the_number_of_factors():
    pipeline = make_pipeline(StandardScaler(), FactorAnalysis())
    search = GridSearchCV(pipeline, {"factoranalysis__n_components": [1, 2, 3, 6]}).fit(DATA)
    assert search.best_estimator_[-1].n_components_ == 3


def test_frames():
    frame = pytest.importorskip("pandas").DataFrame(DATA, range(5, 605), list("abcdefghijkl"))
    model = FactorAnalysis(2, rotation="varimax").set_output(transform="pandas").fit(frame)
    scores = pickle.loads(pickle.dumps(model)).transform(frame)
    assert list(scores) == list(model.get_feature_names_out()) == ["factoranalysis0", "factoranalysis1"]
    assert scores.index.equals(frame.index)
    assert_allclose(scores, ek.fit(frame, 2, standardize=False).scores(), atol=1e-12)
    assert model.fit_.names == tuple(frame)
    assert not hasattr(model.fit(DATA), "feature_names_in_")


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_auto_says_when_it_leaves_maximum_likelihood():
    for data, count, method in (DATA[:, :4], 2, "pc"), (np.column_stack([DATA, DATA[:, 0]]), 3, "paf"):
        with pytest.warns(ek.DataWarning, match="instead|took its place"):
            assert FactorAnalysis(count).fit(data).method_ == method
        with pytest.raises(ek.InputError):
            FactorAnalysis(count, method="ml").fit(data)


def test_missing_values_point_to_the_option():
    data = DATA.copy()
    data[0, 0] = np.nan
    with pytest.raises(ek.InputError, match=r"FactorAnalysis\(missing="):
        FactorAnalysis(3).fit(data)
    assert_array_equal(np.isnan(FactorAnalysis(3, missing="pairwise").fit_transform(data)), False)


def test_a_singular_matrix_in_distant_units_falls_back_on_components():
    data = factor_data(200, 8, 2) * np.logspace(0, 5, 8)
    data[:, 1] = data[:, 0]
    with (
        pytest.warns(ek.DataWarning, match="Maximum likelihood cannot"),
        pytest.warns(ek.DataWarning, match="components.*1000"),
    ):
        model = FactorAnalysis(2).fit(data)
    assert model.method_ == "pc"
    assert np.isfinite(model.transform(data)).all()


def test_the_default_keeps_the_factors_that_predict():
    """Rows of unequal spread, as arrays of gene expression have, look like factors to parallel analysis."""
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(160, 600)) * rng.lognormal(0, 0.3, (160, 1))
    data = 0.5 * rng.normal(size=(160, 3)) @ rng.normal(size=(3, 600)) + noise
    default, parallel = (FactorAnalysis(count).fit(data[:80]) for count in (None, "parallel"))
    assert default.n_components_ == 3 < parallel.n_components_
    assert default.score(data[80:]) > parallel.score(data[80:])


def test_sample_weights():
    counts = np.arange(len(DATA)) % 3
    weighted, repeated = FactorAnalysis(3).fit(DATA, sample_weight=counts), DATA.repeat(counts, axis=0)
    assert_allclose(weighted.components_, FactorAnalysis(3).fit(repeated).components_, atol=1e-6)
    assert weighted.score(DATA, sample_weight=counts) == pytest.approx(weighted.score(repeated))
    shares = FactorAnalysis(3).fit(DATA, sample_weight=counts / counts.sum())
    assert_allclose(shares.mean_, repeated.mean(0))
    assert_allclose(shares.fit_.sample.corr, np.corrcoef(repeated.T))


@pytest.mark.parametrize("standardize", [False, True])
def test_inverse_transform(standardize):
    model = FactorAnalysis(3, rotation="oblimin", standardize=standardize).fit(DATA)
    plain = FactorAnalysis(3).fit(DATA)
    common = plain.get_covariance() - np.diag(plain.noise_variance_)
    expected = plain.mean_ + (DATA - plain.mean_) @ plain.get_precision() @ common
    assert_allclose(model.inverse_transform(model.transform(DATA)), expected, atol=1e-5)
    with pytest.raises(ValueError, match="3 factors"):
        model.inverse_transform(DATA)


def test_a_fit_is_a_normal_model():
    fit = ek.fit(DATA, 3, standardize=False)
    assert_allclose(fit.precision, np.linalg.inv(fit.reproduced), atol=1e-9)
    assert_allclose(fit.log_likelihood(), multivariate_normal(DATA.mean(0), fit.reproduced).logpdf(DATA))
    assert_allclose(ek.fit(DATA, 3).log_likelihood(DATA[:5]), fit.log_likelihood()[:5])


@pytest.mark.filterwarnings("ignore::efakit.DataWarning")
@pytest.mark.parametrize("count", [2, "auto"])
def test_components_of_covariances_accept_a_constant_on_every_route(count):
    data, options = np.column_stack([DATA, np.ones(len(DATA))]), {"method": "pc", "standardize": False}
    loadings = ek.fit(data, count, rotation=None, **options).loadings
    assert_allclose(ek.analyze(data, count, rotation=None, **options).fit.loadings, loadings)
    assert_allclose(FactorAnalysis(count, **options).fit(data).components_.T, loadings)

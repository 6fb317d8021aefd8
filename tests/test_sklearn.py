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

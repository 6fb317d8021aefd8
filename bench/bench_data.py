"""Fits and principal components from raw data: usual, tall and wide."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import objectives
import pytest
from calls import fit_data, read
from peers import factanal, in_python
from results import TARGETS
from workloads import HUGE, LARGE, RETURNS, SMALL, TALL, WIDE, Size, by_width

import efakit as ek

SECTION = TARGETS


def scikit_learn_fit(data, size):
    def fit():
        from sklearn.decomposition import FactorAnalysis

        return FactorAnalysis(size.m, rotation="varimax").fit(data)

    def standardized(model):
        std = data.std(axis=0)
        return SimpleNamespace(
            loadings=(model.components_ / std).T, uniquenesses=model.noise_variance_ / std**2
        )

    return in_python("scikit-learn", fit, standardized, needs="sklearn")


def compare_ml(compare, data, size, peer, row, target, n_starts=1, work="ML from data"):
    if size.n > size.p:
        objective = partial(objectives.ml, np.corrcoef(data, rowvar=False))
    else:
        objective = partial(objectives.ml_of_wide_data, data)
    work = f"{work}, {size}" + ", defaults" * (n_starts == "auto")
    compare(work, fit_data(data, size, n_starts), peer, row=row, target=target, objective=objective)


def test_row15_ml(compare):
    data = SMALL.data()
    compare_ml(compare, data, SMALL, factanal(SMALL, x=data), 15, 25)


def test_row16_ml_of_tall_data(compare):
    data = TALL.data()
    compare_ml(
        compare, data, TALL, in_python("NumPy's X.T @ X", lambda: data.T @ data, keep=lambda _: None), 16, 2
    )


@pytest.mark.parametrize(("row", "size", "target"), [(17, LARGE, 22), (18, WIDE, 6)], ids=["row17", "row18"])
def test_ml_of_many_variables(compare, row, size, target):
    data = size.data()
    compare_ml(compare, data, size, scikit_learn_fit(data, size), row, target)


@pytest.mark.parametrize("first_day", [0, 150, 300, 448])
def test_row26_ml_of_daily_returns(compare, first_day):
    if not RETURNS.exists():
        pytest.skip(f"the returns of 471 stocks are not part of the project, and {RETURNS} is missing")
    size = Size(252, 471, 10)
    data = np.load(RETURNS)["basis_points"][first_day : first_day + size.n].astype(float)
    work = f"ML of daily returns from day {first_day}"
    compare_ml(compare, data, size, scikit_learn_fit(data, size), 26, 2, n_starts="auto", work=work)


@pytest.mark.parametrize("size", [Size(200, 5000, 30), Size(2000, 500, 80)], ids=by_width)
def test_row27_ml_of_decaying_data(compare, size):
    data = size.decaying()
    compare_ml(compare, data, size, scikit_learn_fit(data, size), 27, 2, n_starts="auto")


@pytest.mark.parametrize("size", [HUGE, WIDE], ids=by_width)
def test_row19_pca(compare, size):
    data = size.data()

    def by_arpack():
        from sklearn.decomposition import PCA

        return PCA(size.m, svd_solver="arpack", random_state=0).fit(data)

    def as_loadings(model):
        return SimpleNamespace(loadings=model.components_.T * np.sqrt(model.explained_variance_))

    ours = read("eigenvectors", lambda: ek.pca(data, size.m, standardize=False))
    peer = in_python("scikit-learn's arpack", by_arpack, as_loadings, needs="sklearn")
    compare(f"PCA, {size}", ours, peer, row=19, target=4, objective=objectives.explained)


def test_row33_scores_of_one_row(compare):
    size = Size(2500, 1000, 5)
    data = size.data()
    fit, row = ek.fit(data, size.m), data[:1]
    model = pytest.importorskip("sklearn.decomposition").FactorAnalysis(size.m).fit(data)
    peer = in_python("scikit-learn", lambda: model.transform(row))
    compare("scores of one row, 1,000 variables, 5", lambda: fit.scores(row), peer, row=33, target=5)

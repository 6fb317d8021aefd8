"""Principal components and factors of sparse matrices."""

from types import SimpleNamespace

import numpy as np
import objectives
import pytest
from calls import read
from irregular import SPARSE, noise, term_counts
from peers import in_python
from results import TARGETS

import efakit as ek

SECTION = TARGETS

by_kind = pytest.mark.parametrize("kind", [noise, term_counts], ids=["noise", "terms"])


def sparse_pca(data):
    def fit():
        from sklearn.decomposition import PCA

        return PCA(SPARSE.m, random_state=0).fit(data)

    def as_loadings(model):
        return SimpleNamespace(loadings=model.components_.T * np.sqrt(model.explained_variance_))

    return in_python("scikit-learn's sparse PCA", fit, as_loadings, needs="sklearn")


def described(kind):
    return f"sparse {kind.__name__.replace('_', ' ')}, {SPARSE}"


@by_kind
@pytest.mark.parametrize("standardize", [True, False], ids=["defaults", "covariances"])
def test_row34_pca(compare, kind, standardize):
    """scikit-learn analyses the covariances, so only then are the two objectives alike."""
    data = kind(SPARSE)
    ours = read("eigenvectors", lambda: ek.pca(data, SPARSE.m, standardize=standardize))
    work = f"PCA of {described(kind)}, {'defaults' if standardize else 'covariances'}"
    compare(
        work,
        ours,
        sparse_pca(data),
        row=34,
        target=2,
        objective=None if standardize else objectives.explained,
    )


@by_kind
def test_row34_ml(compare, kind):
    data = kind(SPARSE)
    ours = read("loadings", lambda: ek.fit(data, SPARSE.m))
    compare(f"ML of {described(kind)}, defaults", ours, sparse_pca(data), row=34, target=1)

"""efakit against R's factanal, psych, GPArotation and lavaan. fixtures/generate.R wrote the answers."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import aligned, alignment

import efakit as ek
from efakit import datasets

FIXTURES = Path(__file__).parent / "fixtures"
ROTATIONS = [
    "varimax",
    "quartimax",
    "equamax",
    "parsimax",
    "geomin_orthogonal",
    "oblimin",
    "geomin",
    "promax",
]
# Most of R's optimisers stop on the objective, which fixes the parameters to about six digits.
ATOL = 1e-5


@cache
def answers(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


@cache
def bfi():
    return np.genfromtxt(FIXTURES / "bfi.csv", delimiter=",", skip_header=1)


@pytest.fixture(params=["holzinger_swineford", "harman74", "bfi"])
def case(request):
    name = request.param
    sample = ek.Sample(bfi(), missing="listwise") if name == "bfi" else getattr(datasets, name)()
    return sample, answers(name)


def test_adequacy(case):
    sample, r = case
    adequacy = ek.adequacy(sample)
    for name, expected in r["adequacy"].items():
        assert_allclose(getattr(adequacy, name), expected, rtol=1e-8, err_msg=name)


@pytest.mark.parametrize("method", ["ml", "paf", "uls", "alpha", "pc"])
def test_extraction(case, method):
    sample, r = case
    loadings = ek.fit(sample, r["n_factors"], method=method, rotation=None).loadings
    expected = r["extraction"][method]
    assert_allclose(aligned(loadings, expected), expected, atol=ATOL)


def test_fit_statistics(case):
    sample, r = case
    statistics = ek.fit(sample, r["n_factors"], inference="normal").statistics
    for name, expected in r["statistics"].items():
        assert_allclose(getattr(statistics, name), expected, rtol=ATOL, err_msg=name)


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_rotation(case, rotation):
    _, r = case
    rotated = ek.rotate(np.array(r["extraction"]["ml"]), rotation)
    expected = r["rotation"][rotation]
    turn = alignment(rotated.loadings, expected["loadings"])
    assert_allclose(rotated.loadings @ turn, expected["loadings"], atol=ATOL)
    assert_allclose(turn.T @ rotated.factor_correlations @ turn, expected["phi"], atol=ATOL)


@pytest.mark.parametrize("rotation", ["bifactor", "bifactor_oblique", "bigeomin", "bigeomin_orthogonal"])
def test_bifactor_rotation(rotation):
    """GPArotation leaves the general factor free to correlate, but at a minimum above 0 it does not."""
    r = answers("bifactor")
    rotated, expected = ek.rotate(np.array(r["unrotated"]), rotation), r[rotation]
    turn = alignment(rotated.loadings, expected["loadings"])
    assert turn[0, 0] != 0
    assert_allclose(rotated.loadings @ turn, expected["loadings"], atol=ATOL)
    assert_allclose(turn.T @ rotated.factor_correlations @ turn, expected["phi"], atol=ATOL)


def test_minimum_average_partial(case):
    sample, r = case
    assert_allclose(ek.minimum_average_partial(sample).values[1:5], r["map"], rtol=1e-7)


@pytest.mark.parametrize("method", ["regression", "bartlett", "anderson_rubin", "ten_berge"])
def test_scores(method):
    sample, r = datasets.holzinger_swineford(), answers("holzinger_swineford")["scores"]
    fit = ek.fit(sample, 3)
    scores = fit.scores(sample.data[:5], method=method)
    assert_allclose(scores @ alignment(fit.loadings, r["loadings"]), r[method], atol=ATOL)


@pytest.mark.parametrize("matrix", ["correlation", "covariance"])
def test_pca(matrix):
    sample, r = datasets.us_states(), answers("us_states")[matrix]
    pca = ek.pca(sample, standardize=matrix == "correlation")
    signs = np.sign(np.sum(pca.eigenvectors * r["eigenvectors"], axis=0))
    assert_allclose(pca.eigenvalues, r["eigenvalues"], rtol=ATOL)
    assert_allclose(pca.eigenvectors * signs, r["eigenvectors"], atol=ATOL)
    assert_allclose(pca.scores(sample.data[:5]) * signs, r["scores"], rtol=ATOL, atol=ATOL)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("spearman", {"method": "spearman", "missing": "listwise"}),
        ("polychoric", {"method": "polychoric", "missing": "listwise"}),
        ("pairwise", {"missing": "pairwise"}),
        ("fiml", {"missing": "fiml"}),
    ],
)
def test_correlations(kind, options):
    assert_allclose(ek.Sample(bfi()[:, :10], **options).corr, answers("bfi")["correlation"][kind], atol=ATOL)


def test_reliability():
    answered = bfi()[~np.isnan(bfi()).any(axis=1)]
    reliability = ek.reliability(answered[:, 15:20])
    for name, expected in answers("bfi")["reliability"].items():
        assert_allclose(getattr(reliability, name), expected, atol=ATOL, err_msg=name)

"""The analyses that have no target, beside the best peer where there is one."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import objectives
import pytest
from calls import correlate, fit_matrix, read
from peers import factanal, in_python, in_r, psych_fa
from results import OTHER
from workloads import LARGE, MEDIUM, SMALL, SURVEY, Size, bfi, by_width

import efakit as ek

SECTION = OTHER


def by_pandas(data, method):
    frame = pytest.importorskip("pandas").DataFrame(data)
    return in_python("pandas", lambda: frame.corr(method), lambda corr: SimpleNamespace(corr=corr))


def test_pairwise_on_real_data(compare):
    items = bfi()
    ours, peer = correlate(items, missing="pairwise"), by_pandas(items, "pearson")
    compare("pairwise correlations of bfi", ours, peer, objective=objectives.size_of_correlations)


def test_pairwise(compare):
    data = SURVEY.data()
    data[np.random.default_rng(0).random(data.shape) < 0.05] = np.nan
    ours, peer = correlate(data, missing="pairwise"), by_pandas(data, "pearson")
    compare(
        "pairwise correlations, 5,000 x 100, 5% blank", ours, peer, objective=objectives.size_of_correlations
    )


def test_fiml(compare):
    items = bfi()
    peer = in_r("lavaan", "lavCor(data.frame(items), missing = 'fiml')", {"corr": "result"}, items=items)
    ours = correlate(items, missing="fiml")
    compare("FIML correlations of bfi", ours, peer, objective=objectives.size_of_correlations)


def test_spearman(compare):
    data = SURVEY.data()
    ours, peer = correlate(data, method="spearman"), by_pandas(data, "spearman")
    compare("Spearman correlations, 5,000 x 100", ours, peer, objective=objectives.size_of_correlations)


@pytest.mark.parametrize("size", [MEDIUM, LARGE], ids=by_width)
def test_search_when_over_factored(compare, size):
    corr, fitted = size.corr(), Size(size.n, size.p, size.m + 2)
    ours, peer = fit_matrix(corr, fitted, n_starts="auto"), factanal(fitted, covmat=corr)
    work = f"ML over-factored, {size} with {fitted.m} fitted, defaults"
    compare(work, ours, peer, objective=partial(objectives.ml, corr))


def test_gls(compare):
    corr = SMALL.corr()
    call = f"""efa(sample.cov = corr, sample.nobs = {SMALL.n}, nfactors = {SMALL.m}, estimator = 'GLS',
                   rotation = 'none', se = 'none', test = 'none', output = 'lavaan')"""
    keep = {
        "loadings": "lavInspect(result, 'est')$lambda",
        "uniquenesses": "diag(lavInspect(result, 'est')$theta)",
    }
    ours, peer = fit_matrix(corr, SMALL, method="gls"), in_r("lavaan", call, keep, corr=corr)
    compare(f"GLS, {SMALL}", ours, peer, objective=partial(objectives.gls, corr))


@pytest.mark.parametrize("size", [SMALL, MEDIUM], ids=by_width)
def test_alpha(compare, size):
    corr = size.corr()
    compare(f"alpha factoring, {size}", fit_matrix(corr, size, method="alpha"), psych_fa(size, corr, "alpha"))


@pytest.mark.parametrize(("method", "name"), [("gls", "GLS"), ("image", "image factoring")])
def test_beside_one_decomposition(compare, method, name):
    corr = MEDIUM.corr()
    peer = in_python("one numpy.linalg.eigh", lambda: np.linalg.eigh(corr))
    compare(f"{name}, {MEDIUM}", fit_matrix(corr, MEDIUM, method=method), peer)


def test_scores(compare):
    size = Size(100_000, 50, 5)
    data = size.data()
    fit = ek.fit(data, size.m)
    model = pytest.importorskip("sklearn.decomposition").FactorAnalysis(size.m).fit(data[:2000])
    compare(
        f"scores, {size}", lambda: fit.scores(data), in_python("scikit-learn", lambda: model.transform(data))
    )


def test_standard_errors(compare):
    corr = SMALL.corr()
    call = f"""efa(sample.cov = corr, sample.nobs = {SMALL.n}, nfactors = {SMALL.m}, test = 'none',
                   rotation = list('oblimin', rstarts = 0))"""
    fit = fit_matrix(corr, SMALL, rotation="oblimin")
    work = f"ML, oblimin and standard errors, {SMALL}"
    compare(work, lambda: fit().standard_errors(), in_r("lavaan", call, corr=corr))


def test_minimum_average_partial(compare):
    corr = MEDIUM.corr()
    call = f"vss(corr, 20, n.obs = {MEDIUM.n}, rotate = 'none', fm = 'pc', plot = FALSE)"
    compare(
        "minimum average partial, 100 variables",
        lambda: ek.minimum_average_partial(ek.Sample.from_matrix(corr, MEDIUM.n)),
        in_r("psych", call, {"values": "result$map"}, corr=corr),
        objective=lambda result: np.nanmin(result.values),
    )


def test_adequacy(compare):
    corr = MEDIUM.corr()
    compare(
        "KMO and Bartlett's test, 100 variables",
        lambda: ek.adequacy(ek.Sample.from_matrix(corr, MEDIUM.n)),
        in_r("psych", f"c(KMO(corr), cortest.bartlett(corr, {MEDIUM.n}))", {"kmo": "result$MSA"}, corr=corr),
        objective=lambda result: result.kmo,
    )


def test_reliability(compare):
    items = Size(1000, 10, 1).likert()
    peer = in_r("psych", "psych::alpha(items)", {"alpha": "result$total$raw_alpha"}, items=items)
    compare(
        "reliability, 1,000 x 10", lambda: ek.reliability(items), peer, objective=lambda result: result.alpha
    )


def test_all_components(compare):
    size = Size(3000, 600, 10)
    data = size.data()

    def by_sklearn():
        from sklearn.decomposition import PCA

        return PCA().fit(data)

    def as_loadings(model):
        return SimpleNamespace(loadings=model.components_.T * np.sqrt(model.explained_variance_))

    ours = read("eigenvectors", lambda: ek.pca(data, standardize=False))
    peer = in_python("scikit-learn", by_sklearn, as_loadings, needs="sklearn")
    compare("PCA, all components, 3,000 x 600", ours, peer, objective=objectives.explained)


def test_q_mode(compare):
    size = Size(20_000, 50, 5)
    data = size.data()

    def by_svd():
        vectors, values, _ = np.linalg.svd(
            data / np.linalg.norm(data, axis=1, keepdims=True), full_matrices=False
        )
        return SimpleNamespace(loadings=vectors[:, : size.m] * values[: size.m])

    ours = read("loadings", lambda: ek.q_mode(data, size.m, rotation=None))
    compare(
        f"Q mode, unrotated, {size}", ours, in_python("NumPy's SVD", by_svd), objective=objectives.explained
    )


def test_summary(compare):
    data = SMALL.data()
    compare(f"fit and summary, {SMALL}", lambda: str(ek.fit(data, SMALL.m).summary()))


@pytest.mark.parametrize("form", ["to_markdown", "to_html"])
def test_report(compare, form):
    items = bfi()

    def study():
        return getattr(ek.analyze(ek.Sample(items, method="polychoric", missing="pairwise")), form)()

    compare(f"the whole polychoric study of bfi, {form}", study)

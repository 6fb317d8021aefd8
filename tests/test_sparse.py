"""Sparse matrices give what their dense copies give."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from support import factor_data

import efakit as ek


def counts(n=300, p=30, m=3, seed=0, cut=0.5):
    return np.ceil(2 * np.maximum(factor_data(n, p, m, seed) - cut, 0))


TALL, WIDE = counts(), counts(40, 90, cut=0)


def assert_same_sample(got, expected):
    assert got.n_obs == pytest.approx(expected.n_obs)
    np.testing.assert_allclose(got.mean, expected.mean, rtol=1e-12)
    np.testing.assert_allclose(got.std, expected.std, rtol=1e-12)
    np.testing.assert_allclose(got.corr, expected.corr, atol=1e-12)


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", ">f8", "int64", "int8", "uint16", "bool"])
@pytest.mark.parametrize("index", ["int32", "int64"])
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array])
def test_types(kind, index, dtype):
    data = kind(TALL)
    data.data, data.indices, data.indptr = (
        data.data.astype(dtype),
        data.indices.astype(index),
        data.indptr.astype(index),
    )
    assert_same_sample(ek.Sample(data), ek.Sample(TALL.astype(dtype)))


@pytest.mark.parametrize("layout", ["coo", "lil", "dok", "bsr"])
def test_other_formats(layout):
    assert_same_sample(ek.Sample(sparse.csr_array(TALL).asformat(layout)), ek.Sample(TALL))


@pytest.mark.parametrize("dtype", [float, bool])
@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
def test_unsorted_and_repeated_indices_are_left_as_they_are(kind, repeats, dtype):
    plain = kind(TALL.astype(dtype))
    lines = np.repeat(np.arange(len(plain.indptr) - 1), np.diff(plain.indptr) * repeats)
    order = np.lexsort([np.random.default_rng(0).random(len(lines)), lines]) // repeats
    arrays = plain.data[order], plain.indices[order], plain.indptr * repeats
    data = kind(tuple(each.copy() for each in arrays), shape=plain.shape)
    assert_same_sample(ek.Sample(data), ek.Sample(data.toarray()))
    for now, before in zip((data.data, data.indices, data.indptr), arrays, strict=True):
        np.testing.assert_array_equal(now, before)


@pytest.mark.parametrize("option", [None, "weights", "frequencies"])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("dense", [TALL, WIDE], ids=["tall", "wide"])
def test_components_and_factors(dense, kind, option):
    weights = np.arange(len(dense)) % 7 * (1 if option == "frequencies" else 0.37)
    options = {option: weights} if option else {}
    got, expected = ek.Sample(kind(dense), **options), ek.Sample(dense, **options)
    assert_same_sample(got, expected)
    np.testing.assert_array_equal(got.rows_used, expected.rows_used)
    for analysis in (
        lambda sample: ek.pca(sample, 3),
        lambda sample: ek.pca(sample, 3, standardize=False),
        lambda sample: ek.fit(sample, 3, rotation="oblimin", inference="normal"),
        lambda sample: ek.fit(sample, 3, method="uls", standardize=False, inference="normal"),
    ):
        ours, theirs = analysis(got), analysis(expected)
        np.testing.assert_allclose(ours.loadings, theirs.loadings, atol=1e-6)
        np.testing.assert_allclose(ours.scores(), theirs.scores(), atol=1e-5)
    assert ours.objective == pytest.approx(theirs.objective)
    assert ours.statistics.srmr == pytest.approx(theirs.statistics.srmr)


@pytest.fixture(scope="module")
def large():
    """Too many rows and variables for a matrix, with three factors."""
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 4, 2300)[:, None] == np.arange(2100) % 4
    return sparse.csr_array(rng.random(groups.shape, np.float32) < np.where(groups, 0.06, 0.006))


@pytest.mark.parametrize("wide", [False, True])
def test_many_variables_go_without_a_matrix(large, wide):
    data = large.T if wide else large
    z = data.toarray() - data.mean(0)
    z /= np.linalg.norm(z, axis=0)
    components, model = ek.pca(data, 6), ek.fit(data, 3, rotation=None)
    vectors = components.eigenvectors
    np.testing.assert_allclose(z.T @ (z @ vectors), vectors * components.eigenvalues, atol=1e-8)
    expected = sparse.linalg.svds(
        z.astype(np.float32), 6, return_singular_vectors=False, tol=1e-3, random_state=0
    )
    np.testing.assert_allclose(components.eigenvalues, np.sort(expected)[::-1] ** 2, rtol=1e-4)
    weights = np.linalg.solve(
        np.eye(3) + model.loadings.T @ (model.loadings / model.uniquenesses[:, None]),
        model.loadings.T / model.uniquenesses,
    ).T
    np.testing.assert_allclose(z.T @ (z @ weights), model.loadings, atol=1e-7)
    np.testing.assert_allclose(model.scores(), z @ weights * np.sqrt(len(z) - 1), atol=1e-9)
    stored = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(stored.scores(data), model.scores())
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(components)).scores(data), components.scores())


def test_parallel_analysis_of_weighted_rare_values():
    dense = np.hstack([TALL, np.eye(300)[:, :20]])
    weights = np.where(np.arange(300) < 20, 0.05, 1)
    assert ek.parallel_analysis(sparse.csr_array(dense), weights=weights, n_replications=20).n_factors == 3


def test_repeated_eigenvalues_of_indicators_are_all_found():
    # Twelve categories that are each marked in five columns, beside unrelated columns.
    marks = np.repeat(np.eye(12)[np.arange(480) % 12], 5, axis=1)
    dense = np.hstack([marks, np.eye(480)])
    np.testing.assert_allclose(
        ek.pca(sparse.csr_array(dense), 13).eigenvalues, np.linalg.eigvalsh(np.corrcoef(dense.T))[:-14:-1]
    )


@pytest.mark.parametrize("dense", [TALL, WIDE], ids=["tall", "wide"])
def test_offsets_and_units(dense):
    moved = dense * np.logspace(-170, 170, dense.shape[1])
    moved[:, 0] = dense[:, 0] + 1e9
    np.testing.assert_allclose(
        ek.pca(sparse.csr_array(moved), 3).loadings, ek.pca(dense, 3).loadings, atol=1e-6
    )


@pytest.mark.parametrize("options", [{}, {"correlation": "spearman"}, {"missing_codes": [0]}], ids=str)
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
def test_sparse_rows_under_a_dense_fit(kind, options):
    model = ek.fit(factor_data(300, 30, 3), 3, **options)
    for rows in (TALL, np.where(TALL == 3, np.nan, TALL)):
        np.testing.assert_allclose(
            model.scores(kind(rows), "bartlett"), model.scores(rows, "bartlett"), atol=1e-11
        )
        np.testing.assert_allclose(model.log_likelihood(kind(rows)), model.log_likelihood(rows))
    with pytest.raises(ek.InputError, match="29 columns"):
        model.scores(kind(TALL[:, 1:]))


def test_the_estimator():
    estimator = pytest.importorskip("efakit.sklearn").FactorAnalysis
    data = sparse.csr_matrix(TALL)
    got, expected = estimator().fit(data), estimator(3).fit(TALL)
    np.testing.assert_allclose(got.transform(data), expected.transform(TALL), atol=1e-6)
    assert got.score(data) == pytest.approx(expected.score(TALL))


def test_empty_columns_are_named_or_admitted():
    dense = TALL.copy()
    dense[:, [1, 4]] = 0
    data = sparse.csr_array(dense)
    with pytest.raises(ek.InputError, match=r"'x2', 'x5' \(2 of its 30 columns\).*Drop them") as caught:
        ek.fit(data, 2)
    assert caught.value.kind == "constant"
    dense[:, 7] = 0.1
    got, expected = (ek.pca(each, 3, standardize=False) for each in (sparse.csr_array(dense), dense))
    np.testing.assert_allclose(got.scores(), expected.scores(), atol=1e-9)
    with pytest.raises(ek.InputError, match="'x5' are constant"):
        ek.Sample(sparse.csr_array(dense[:, 2:][:, [0, 1, 3, 4, 5]]))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("indices", lambda values: values + 1),
        ("indices", lambda values: values - 1),
        ("indices", lambda values: values.astype(np.int64) + 2**32),
        ("indices", lambda values: values[:-1]),
        ("indices", lambda values: values / 1),
        ("indptr", lambda values: values[::-1]),
        ("indptr", lambda values: values * 2),
        ("indptr", lambda values: values[:-1]),
        ("indptr", lambda values: values[:0]),
        ("data", lambda values: values[:-1]),
        ("data", lambda values: values[:, None]),
    ],
)
def test_malformed_arrays(name, change):
    data = sparse.csr_array(TALL)
    model = ek.pca(TALL, 2)
    setattr(data, name, change(getattr(data, name)))
    for work in (ek.Sample, model.scores):
        with pytest.raises(ek.InputError, match="malformed"):
            work(data)


def test_malformed_coordinates():
    data = sparse.coo_array(TALL)
    data.row[5] = 10**6
    with pytest.raises(ek.InputError, match="malformed"):
        ek.Sample(data)


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (np.nan, {"missing": "fiml"}, "NaN in column 'x3'"),
        (np.inf, {}, "infinite or huge values in column 'x3'"),
        (1j, {}, "real numbers"),
        (1, {"method": "spearman"}, "spearman"),
        (1, {"missing_codes": [9]}, "missing_codes"),
        (1, {"clusters": np.arange(300) // 3}, "clusters"),
        (1, {"weights": "w"}, "not a data frame"),
        (1, {"weights": [1, 2]}, "300"),
    ],
)
def test_refusals(value, options, message):
    dense = TALL.astype(np.result_type(TALL, value))
    dense[4, 2] = value
    with pytest.raises(ek.InputError, match=message):
        ek.Sample(sparse.csr_array(dense), **options)


@pytest.mark.parametrize("name", ["data", "indices", "indptr"])
def test_later_edits_are_noticed(name):
    data = sparse.csr_array(WIDE)[:, ::-1]
    sample = ek.Sample(data)
    data.sort_indices()
    twin = pickle.loads(pickle.dumps(sample))
    np.testing.assert_array_equal(ek.pca(twin, 2).scores().round(9), ek.pca(sample, 2).scores().round(9))
    getattr(data, name)[7] += 1000
    with pytest.raises(ek.InputError, match="have changed"):
        ek.pca(sample, 2)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_any_number_of_threads_gives_the_same_bits(large, layout):
    data = sparse.vstack([large] * 6).asformat(layout)
    for part in (data, data[:, :500]):
        one, three = (ek.pca(part, 3, n_threads=count) for count in (1, 3))
        np.testing.assert_array_equal(one.loadings, three.loadings)


def test_scipy_is_not_imported():
    code = "import sys, efakit; efakit.pca([[1, 2], [2, 1], [3, 5]]).scores([[1, 2]])"
    code += "; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_report_of_many_variables_has_the_leading_eigenvalues(large):
    report = ek.analyze(large)
    assert report.fit.n_factors == 3
    np.testing.assert_allclose(report["scree"].values[:4, 0], ek.pca(large, 4).eigenvalues, rtol=1e-5)
    assert "sparse" in report.fit.statistics.note
    for work in (
        ek.pca,
        ek.adequacy,
        lambda _: report.fit.standard_errors(),
        lambda _: ek.bootstrap(report.fit),
    ):
        with pytest.raises(ek.InputError, match="sparse"):
            work(large)


def test_a_stored_fit_of_many_variables_keeps_its_tables(large):
    fit = ek.fit(large, 3)
    stored = pickle.loads(pickle.dumps(fit))
    assert [*map(str, stored.tables().values())] == [*map(str, fit.tables().values())]
    assert len(stored.tables()["variance"]) == 10
    with pytest.raises(ek.InputError):
        _ = stored.eigenvalues


def test_rare_values_are_no_factors():
    noise = sparse.csc_array(np.random.default_rng(0).random((600, 300)) < 0.004)
    noise = noise[:, np.unique(noise.nonzero()[1])] * 1.0
    noise.data *= np.random.default_rng(1).lognormal(0, 1, noise.nnz)
    found = ek.parallel_analysis(noise, n_replications=20)
    assert found.permuted
    assert found.n_factors == 0


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning")
def test_a_pair_of_near_copies_gets_its_factor_as_in_dense_data():
    dense = counts(350, 600, 2, seed=3, cut=1)
    dense[:, [10, 500]] = np.random.default_rng(1).poisson(0.3, (350, 1))
    dense[0, 10] += 1
    data = sparse.csc_array(dense)
    first, got, expected = ek.fit(data, 3, n_starts=1), ek.fit(data, 3), ek.fit(dense, 3)
    assert got.objective == pytest.approx(expected.objective, abs=1e-8)
    assert got.objective < first.objective - 0.1

import pickle

import numpy as np
import pandas as pd
import pytest
from support import factor_data, pl

import efakit as ek
from efakit.sklearn import FactorAnalysis

DATA = factor_data(400, 12, 3) * np.linspace(1, 5, 12) + 10
NAMES = list("abcdefghijkl")
METHODS = ("regression", "bartlett", "anderson_rubin", "ten_berge")


def standardised(data):
    return (data - DATA.mean(0)) / DATA.std(0, ddof=1)


@pytest.mark.parametrize("extraction", ["ml", "paf", "pc"])
@pytest.mark.parametrize("standardize", [True, False])
def test_each_kind_of_score_has_its_defining_property(extraction, standardize):
    fit = ek.fit(DATA, 3, method=extraction, rotation="oblimin", standardize=standardize)
    rows = standardised(DATA) if standardize else DATA - DATA.mean(0)
    for method in METHODS:
        np.testing.assert_allclose(fit.scores(DATA, method), rows @ fit.score_weights(method), atol=1e-10)
    np.testing.assert_allclose(rows.T @ fit.scores() / 399, fit.structure, atol=1e-9)
    np.testing.assert_allclose(fit.score_weights("bartlett").T @ fit.loadings, np.eye(3), atol=1e-10)
    np.testing.assert_allclose(np.cov(fit.scores(method="anderson_rubin").T), np.eye(3), atol=1e-10)
    np.testing.assert_allclose(np.cov(fit.scores(method="ten_berge").T), fit.factor_correlations, atol=1e-10)


def test_determinacy_is_the_deviation_of_the_regression_scores():
    fit = ek.fit(DATA, 3, rotation="promax")
    np.testing.assert_allclose(fit.determinacy, fit.scores().std(0, ddof=1), atol=1e-7)
    np.testing.assert_allclose(ek.fit(DATA, 3, method="pc").determinacy, 1)


def test_an_incomplete_row_is_scored_from_its_answers():
    fit = ek.fit(DATA, 3, rotation="oblimin")
    rows = DATA[:3].copy()
    rows[0, [1, 4, 5]] = rows[2] = np.nan
    seen = ~np.isnan(rows[0])
    z, pattern = standardised(rows[0])[seen], fit.loadings[seen]
    regression = z @ np.linalg.solve(fit.sample.corr[np.ix_(seen, seen)], fit.structure[seen])
    weighted = pattern / fit.uniquenesses[seen, None]
    bartlett = np.linalg.solve(pattern.T @ weighted, z @ weighted)
    for method, expected in (("regression", regression), ("bartlett", bartlett)):
        scores = fit.scores(rows, method)
        np.testing.assert_allclose(scores[:2], [expected, fit.scores(DATA, method)[1]])
        assert np.isnan(scores[2]).all()


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda x: np.repeat(x, 2, axis=1)[:, ::2], np.float32])
def test_scores_do_not_depend_on_the_layout(layout):
    data = factor_data(450, 300, 2).astype("f4").astype("f8")
    fit = ek.fit(data, 2)
    np.testing.assert_allclose(fit.scores(layout(data)), fit.scores(data), atol=1e-12)


def test_frames_are_matched_by_name_and_come_back_as_frames():
    frame = pd.DataFrame(DATA, columns=NAMES, index=[f"r{i}" for i in range(400)])
    fit = ek.fit(frame, 3)
    scores = fit.scores(frame[NAMES[::-1]].assign(note="text"))
    assert scores.index.equals(frame.index)
    np.testing.assert_allclose(scores, fit.scores(DATA))
    assert fit.scores(pl.from_numpy(DATA, schema=NAMES)).columns == ["F1", "F2", "F3"]
    assert fit.composite(frame).rank.index.equals(frame.index)


def test_rows_that_cannot_be_scored_are_explained():
    fit = ek.fit(DATA, 3)
    with pytest.raises(ek.InputError, match="11 columns"):
        fit.scores(DATA[:, 1:])
    with pytest.raises(ek.InputError, match="Row 0 is infinite in column 'x3'"):
        fit.scores([[0, 0, np.inf, *[0] * 9]])
    with pytest.raises(ek.InputError, match="bartlett"):
        fit.scores(DATA, "thurstone")


def test_a_matrix_sample_takes_the_means_from_the_rows_and_says_so():
    fit = ek.fit(ek.Sample.from_matrix(np.corrcoef(DATA.T), 400), 3)
    with pytest.warns(ek.DataWarning, match="no means"):
        np.testing.assert_allclose(fit.scores(DATA), ek.fit(DATA, 3).scores(), atol=1e-7)


@pytest.mark.parametrize("analyse", [lambda x: ek.fit(x, 3), lambda x: ek.pca(x, 3)])
class TestComposite:
    def test_scores_are_weighted_by_their_share_of_the_retained_variance(self, analyse):
        result = analyse(DATA)
        found = result.composite(DATA)
        np.testing.assert_allclose(found.score, result.scores() @ result.proportion / result.cumulative[-1])
        np.testing.assert_array_equal(found.rank[np.argsort(-found.score)], np.arange(1, 401))
        np.testing.assert_allclose(result.composite(weights=[3, 0, 1]).score, result.scores() @ [3, 0, 1])

    def test_marking_an_indicator_equals_negating_it(self, analyse):
        signs = np.where(np.arange(12) % 3 == 0, -1, 1)
        marked = analyse(DATA * signs).composite(less_is_better=["x1", "x4", 6, 9])
        np.testing.assert_allclose(marked.score, analyse(DATA).composite().score, atol=1e-6)

    def test_ties_share_a_rank_and_empty_rows_have_none(self, analyse):
        rank = analyse(DATA).composite(np.vstack([DATA[0], DATA[0] - 9, DATA[0], DATA[0] * np.nan])).rank
        np.testing.assert_array_equal(rank, [1, 3, 1, np.nan])

    def test_rows_that_the_sample_left_out_are_scored_but_not_ranked(self, analyse):
        data, weights = DATA.copy(), np.ones(400)
        data[4, 1:], weights[7] = np.nan, 0
        kept = np.delete(DATA, [4, 7], 0)
        for kind in ("weights", "frequencies"):
            result = analyse(ek.Sample(data, missing="listwise", **{kind: weights}))
            assert np.isfinite(np.asarray(result.scores())).all()
            for found in (result.composite(), result.composite(data.copy())):
                assert np.isnan([found.rank[[4, 7]], found.score[[4, 7]]]).all()
                np.testing.assert_array_equal(np.delete(found.rank, [4, 7]), analyse(kept).composite().rank)
        # Other rows have no weights, but the policy for gaps holds for them too.
        for each in (result, pickle.loads(pickle.dumps(result))):
            assert np.flatnonzero(np.isnan(each.composite(data + 1).rank)).tolist() == [4]
        assert np.isfinite(analyse(ek.Sample(data, missing="pairwise")).composite().rank).all()

    def test_a_result_that_has_scored_still_pickles(self, analyse):
        result = analyse(DATA)
        scores = result.scores(DATA)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).scores(DATA), scores)

    def test_bad_weights_and_indicators_are_explained(self, analyse):
        with pytest.raises(ek.InputError, match="3 finite numbers"):
            analyse(DATA).composite(weights=[1, 2])
        with pytest.raises(ek.InputError, match="'cost'"):
            analyse(DATA).composite(less_is_better="cost")


def test_the_first_component_ranks_alone_only_if_its_weights_share_a_sign():
    data = factor_data(100, 5, 1) * [1, 1, -1, 1, 1]
    result = ek.pca(data)
    with pytest.raises(ek.InputError, match=r"differ in sign.*'x3'"):
        result.composite(weights="first")
    np.testing.assert_allclose(
        result.composite(weights="first", less_is_better="x3").score, result.scores()[:, 0]
    )


def with_rounded_total(data):
    return np.c_[data, data[:, 0] + data[:, 3]].round(4)


@pytest.mark.filterwarnings("ignore::efakit.HeywoodWarning", "ignore::efakit.DataWarning")
@pytest.mark.parametrize("kind", ["regression", "ten_berge"])
@pytest.mark.parametrize("method", ["ml", "uls", "alpha"])
@pytest.mark.parametrize(
    ("n", "prepare", "options"),
    [
        (26, np.asarray, {}),
        (300, with_rounded_total, {}),
        (120, lambda data: 1.0 * (data > 0.5), {"method": "polychoric", "smooth": True}),
    ],
)
def test_a_nearly_singular_matrix_leaves_scores_on_the_scale_of_1(n, prepare, options, method, kind):
    data = prepare(factor_data(500, 24, 3, seed=8))
    fit = ek.fit(ek.Sample(data[:n], **options), 3, method=method)
    new = data[n:].copy()
    new[::2, 5] = np.nan
    scores = fit.scores(new, kind)
    assert scores.std(0).max() < 2
    assert np.diag(np.corrcoef(scores.T, fit.scores(new, "bartlett").T), 3).min() > 0.7


def test_precise_data_keep_their_tiny_uniquenesses_in_scores_and_densities():
    rng = np.random.default_rng(0)
    data = rng.standard_normal((500, 2)) @ rng.standard_normal((2, 8))
    data += np.geomspace(2e-4, 1e-2, 8) * rng.standard_normal((500, 8))
    estimator = FactorAnalysis(2, standardize=True).fit(data)
    fit = estimator.fit_
    assert fit.uniquenesses.min() < 5e-7
    weighted = fit.loadings / fit.uniquenesses[:, None]
    np.testing.assert_allclose(
        fit.score_weights("bartlett"), weighted @ np.linalg.inv(fit.loadings.T @ weighted), atol=1e-7
    )
    cov = fit.reproduced * np.outer(fit.sample.std, fit.sample.std)
    centred = data - data.mean(0)
    deviance = np.linalg.slogdet(2 * np.pi * cov)[1] + (centred * np.linalg.solve(cov, centred.T).T).sum(1)
    np.testing.assert_allclose(estimator.score_samples(data), -deviance / 2, atol=1e-3)
    np.testing.assert_allclose(fit.determinacy, 1, atol=1e-4)


def test_units_do_not_decide_which_way_a_factor_counts():
    data = factor_data(300, 12, 3)
    data[:, ::3] *= -1
    data[:, 0] *= -1000
    fit = ek.fit(data, 3, standardize=False)
    expected = np.sign((fit.loadings / fit.sample.std[:, None]).sum(0))
    assert (expected < 0).any()
    np.testing.assert_array_equal(np.sign(fit.composite().weights), expected)

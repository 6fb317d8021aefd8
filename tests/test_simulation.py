import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import implied

import efakit as ek

PATTERN = np.repeat(np.eye(3), 3, axis=0) * np.tile([0.8, 0.6, -0.5], 3)[:, None]
PHI = np.array([[1, 0.5, -0.2], [0.5, 1, 0.1], [-0.2, 0.1, 1]])
CUTS = [-1.0, 0.2, 1.5]


def test_rows_are_standard_normal_with_the_models_correlations():
    rows = ek.simulate(PATTERN, 200_000, factor_correlations=PHI)
    assert_allclose(rows.T @ rows / len(rows), implied(PATTERN, PHI), atol=0.012)
    assert stats.kstest(rows[:, 4], "norm").pvalue > 0.01
    assert abs(np.corrcoef(rows[:-1, 0], rows[1:, 0])[0, 1]) < 0.01
    assert len(np.unique(rows[:, 0])) == len(rows)


def test_samples_are_independent_of_one_another():
    means = ek.simulate(PATTERN, 25, n_samples=4000).mean(axis=1)
    assert_allclose(means.var(axis=0), 1 / 25, rtol=0.08)


def test_answers_are_the_normal_values_cut():
    normal = ek.simulate(PATTERN, 1001, seed=4)
    expected = 1 + np.digitize(normal, CUTS)
    for thresholds in (CUTS, np.tile(CUTS, (9, 1)), pd.DataFrame([CUTS] * 9)):
        assert_array_equal(ek.simulate(PATTERN, 1001, thresholds=thresholds, seed=4), expected)
    normal[:, :2] = np.c_[expected[:, 0], 1 + (normal[:, 1] > 0)]
    for thresholds in ([CUTS, [0], *[None] * 7], {"x2": [0], "x1": CUTS}):
        assert_array_equal(ek.simulate(PATTERN, 1001, thresholds=thresholds, seed=4), normal)


def test_a_row_depends_on_neither_the_sizes_nor_the_threads():
    many = ek.simulate(PATTERN, 3000, n_samples=80, seed=7, n_threads=3)
    assert_array_equal(ek.simulate(PATTERN, 1003, n_samples=5, seed=7, n_threads=1), many[:5, :1003])
    assert_array_equal(ek.simulate(PATTERN, 1, seed=7), many[0, :1])
    assert not np.isin(ek.simulate(PATTERN, 50, seed=8), many).any()


def test_a_seed_gives_the_same_rows_on_every_platform():
    assert_allclose(
        ek.simulate(PATTERN, 2000, factor_correlations=PHI)[-1, :3],
        [-1.5133189465, -1.2304215509, 0.2683064469],
        atol=1e-9,
    )


def test_a_fit_is_a_population():
    fit = ek.fit(
        5 * ek.simulate(PATTERN, 500, factor_correlations=PHI), 3, rotation="oblimin", standardize=False
    )
    assert_allclose(
        np.corrcoef(ek.simulate(fit, 100_000).T), fit.reproduced / np.outer(*[fit.sample.std] * 2), atol=0.015
    )


def test_the_edges_of_the_model():
    same = ek.simulate(np.eye(2), 20, factor_correlations=np.ones((2, 2)))
    assert_allclose(same[:, 0], same[:, 1], atol=1e-7)
    assert ek.simulate(np.empty((4, 0)), 20).shape == (20, 4)


@pytest.mark.parametrize(
    ("loadings", "options", "message"),
    [
        ([[0.8, 0.7], [0.1, 0.2]], {}, "communality can exceed 1, but that of .*'x1'"),
        ([[0.7, 0.7]], {"factor_correlations": [[1, 0.5], [0.5, 1]]}, "communality"),
        ([[np.nan]], {}, "missing"),
        (PATTERN, {"factor_correlations": np.eye(2)}, "3 x 3"),
        (PATTERN, {"factor_correlations": 0.3}, "m x m"),
        (PATTERN, {"factor_correlations": 2 * PHI}, "ones on the diagonal"),
        (PATTERN, {"factor_correlations": np.triu(PHI)}, "symmetric"),
        (PATTERN, {"factor_correlations": 1.9 * np.eye(3) - 0.9}, "negative eigenvalue"),
        (PATTERN, {"thresholds": [1, 0]}, "ascending"),
        (PATTERN, {"thresholds": [*[CUTS] * 8, [0, np.nan]]}, "'x9'"),
        (PATTERN, {"thresholds": [CUTS] * 4}, "each of the 9"),
        (PATTERN, {"thresholds": "five"}, "list of numbers"),
        (PATTERN, {"thresholds": 5}, "list of numbers"),
        (PATTERN, {"n_samples": 0}, "n_samples"),
        (PATTERN, {"n_samples": 2**31 - 1}, "memory"),
    ],
)
def test_what_cannot_be_drawn(loadings, options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.simulate(loadings, 10_000, **options)

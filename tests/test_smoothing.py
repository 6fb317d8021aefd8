"""The nearest correlation matrix."""

import numpy as np
import pytest

import efakit as ek


def smoothed(matrix):
    return ek.Sample.from_matrix(matrix, n_obs=500, smooth=True)


def test_highams_example():
    corr = smoothed([[1, 1, 0], [1, 1, 1], [0, 1, 1]]).corr
    np.testing.assert_allclose(corr[0], [1, 0.7607, 0.1573], atol=5e-5)


def test_equal_correlations_stop_at_their_lower_limit():
    corr = smoothed(1.5 * np.eye(6) - 0.5).corr
    np.testing.assert_allclose(corr, 1.2 * np.eye(6) - 0.2, atol=1e-7)


@pytest.mark.parametrize("p", [4, 12, 60])
@pytest.mark.parametrize("signs", [False, True])
def test_meets_the_conditions_for_the_optimum(p, signs):
    matrix = np.triu(np.random.default_rng(p).uniform(-1, 1, (p, p)), 1)
    matrix[0, 1:3], matrix[1, 2] = 0.9, -0.9
    matrix = (np.sign(matrix + matrix.T) if signs else matrix + matrix.T) + np.eye(p)
    corr = smoothed(matrix).corr
    np.testing.assert_array_equal(corr, corr.T)
    np.testing.assert_array_equal(np.diag(corr), 1)
    assert np.linalg.eigvalsh(corr)[0] == pytest.approx(1e-7, rel=1e-4)
    # The change, with some diagonal, is positive semidefinite and orthogonal to what lies above the floor.
    slack = corr - 1e-7 * np.eye(p)
    multiplier = corr - matrix
    multiplier -= np.diag(np.diag(multiplier @ slack) / np.diag(slack))
    np.testing.assert_allclose(multiplier @ slack, 0, atol=1e-8)
    assert np.linalg.eigvalsh(multiplier)[0] > -1e-8


def test_smoothing_does_not_hide_a_perfect_pair():
    items = np.random.default_rng(0).integers(0, 4, (200, 4))
    items[:, 1] = items[:, 0] > 1
    with pytest.warns(ek.DataWarning, match="'x1' with 'x2'"):
        assert ek.Sample(items, method="polychoric", smooth=True).smoothed

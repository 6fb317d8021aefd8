"""Rotations against their definitions. test_against_r.py compares them with R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm, hadamard, orthogonal_procrustes
from scipy.stats import ortho_group
from support import aligned, model_loadings

import efakit as ek

ORTHOGONAL = [
    "varimax",
    "quartimax",
    "equamax",
    "parsimax",
    "geomin_orthogonal",
    "bifactor",
    "bigeomin_orthogonal",
]
NAMES = [*ORTHOGONAL, "promax", "oblimin", "geomin", "crawford_ferguson", "bifactor_oblique", "bigeomin"]


def principal(loadings):
    return loadings @ np.linalg.eigh(loadings.T @ loadings)[1][:, ::-1]


def unrotated(p=18, m=4, seed=0, noise=0.1):
    rng = np.random.default_rng(seed)
    return principal(model_loadings(p, m, rng) + rng.normal(0, noise, (p, m)))


def partial_target(p=18, m=4):
    return np.where(np.arange(p)[:, None] % m == np.arange(m), np.nan, 0.0)


def products_in_rows(squares):
    return (squares.sum(1) ** 2).sum() - (squares**2).sum()


def crawford_ferguson(loadings, kappa):
    return ((1 - kappa) * products_in_rows(loadings**2) + kappa * products_in_rows(loadings.T**2)) / 4


def oblimin(loadings, gamma):
    sums = (loadings**2).sum(0, keepdims=True)
    return (products_in_rows(loadings**2) - gamma / len(loadings) * products_in_rows(sums)) / 4


def geomin(loadings, delta):
    return np.exp(np.log(loadings**2 + delta).mean(1)).sum()


DEFINITIONS = [
    ("varimax", {}, lambda x: -((x**2 - (x**2).mean(0)) ** 2).sum() / 4),
    ("quartimax", {}, lambda x: -(x**4).sum() / 4),
    ("equamax", {}, lambda x: crawford_ferguson(x, 4 / 36)),
    ("parsimax", {}, lambda x: crawford_ferguson(x, 3 / 20)),
    ("geomin_orthogonal", {"delta": 0.05}, lambda x: geomin(x, 0.05)),
    ("bifactor", {}, lambda x: products_in_rows(x[:, 1:] ** 2)),
    ("bifactor_oblique", {}, lambda x: products_in_rows(x[:, 1:] ** 2)),
    ("bigeomin", {}, lambda x: geomin(x[:, 1:], 0.01)),
    ("bigeomin_orthogonal", {"delta": 0.05}, lambda x: geomin(x[:, 1:], 0.05)),
    ("oblimin", {}, lambda x: oblimin(x, 0)),
    ("oblimin", {"gamma": -1}, lambda x: oblimin(x, -1)),
    ("oblimin", {"gamma": 0.3}, lambda x: oblimin(x, 0.3)),
    ("geomin", {}, lambda x: geomin(x, 0.01)),
    ("crawford_ferguson", {"kappa": 0.3}, lambda x: crawford_ferguson(x, 0.3)),
]


def assert_minimum(criterion, rotated, loadings):
    """The criterion has no slope, and rises, along random admissible curves through the solution."""
    rng, m = np.random.default_rng(1), loadings.shape[1]

    def along(step):
        if not rotated.rotation.is_oblique:
            return criterion(loadings @ rotated.rotation_matrix @ expm(step - step.T))
        turn = rotated.rotation_matrix @ expm(step)
        return criterion(loadings @ turn * np.linalg.norm(np.linalg.inv(turn), axis=1))

    lowest = along(np.zeros((m, m)))
    for direction in rng.normal(size=(10, m, m)):
        assert abs(along(1e-6 * direction) - along(-1e-6 * direction)) / 2e-6 < 1e-6
        assert along(1e-3 * direction) > lowest


def assert_consistent(rotated, loadings):
    pattern, phi = rotated.loadings, rotated.factor_correlations
    assert rotated.converged
    assert_allclose(loadings @ rotated.rotation_matrix, pattern, atol=1e-12)
    assert_allclose(pattern @ phi @ pattern.T, loadings @ loadings.T, atol=1e-11)
    assert_allclose(rotated.structure, pattern @ phi, atol=1e-12)
    assert_allclose(rotated.variance, np.diag(phi @ pattern.T @ pattern), atol=1e-12)
    assert_array_equal(phi, phi.T)
    assert_array_equal(np.diag(phi), 1)


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(("name", "parameters", "criterion"), DEFINITIONS)
def test_minimises_its_criterion(name, parameters, criterion, normalize):
    loadings = 3 * unrotated()
    rotated = ek.rotate(loadings, ek.Rotation(name, normalize=normalize, **parameters))
    seen = loadings / np.linalg.norm(loadings, axis=1, keepdims=True) if normalize else loadings
    assert rotated.criterion == pytest.approx(criterion(seen @ rotated.rotation_matrix), rel=1e-10)
    scale = max(1, abs(rotated.criterion))
    assert_minimum(lambda x: criterion(x) / scale, rotated, seen)


@pytest.mark.parametrize("convention", [None, "spss"])
@pytest.mark.parametrize("name", NAMES)
def test_members_agree_and_follow_the_order_and_sign_rule(name, convention):
    for seed in range(5):
        loadings = unrotated(seed=seed)
        rotated = ek.rotate(loadings, name, convention=convention)
        assert_consistent(rotated, loadings)
        if convention is None or name not in ("promax", "oblimin"):
            assert (rotated.loadings.sum(0) >= 0).all()
            assert (np.diff(rotated.variance[rotated.rotation.has_general_factor :]) <= 0).all()


@pytest.mark.parametrize("name", NAMES)
def test_depends_on_neither_the_orientation_nor_the_order_of_the_rows(name):
    loadings, order = unrotated(), np.random.default_rng(0).permutation(18)
    turned = loadings[order] @ ortho_group.rvs(4, random_state=0)
    assert_allclose(ek.rotate(turned, name).loadings, ek.rotate(loadings, name).loadings[order], atol=1e-7)


@pytest.mark.parametrize("scale", [1e-170, 1e-5, 1e3, 1e170])
@pytest.mark.parametrize("name", [name for name in NAMES if "geomin" not in name])
def test_any_scale(name, scale):
    loadings = unrotated()
    expected = ek.rotate(loadings, name).loadings
    assert_allclose(ek.rotate(scale * loadings, name).loadings / scale, expected, atol=1e-7)


def test_geomin_scales_with_its_delta():
    scaled = ek.rotate(1e40 * unrotated(), ek.Rotation("geomin", delta=1e78))
    assert_allclose(scaled.loadings / 1e40, ek.rotate(unrotated(), "geomin").loadings, atol=1e-7)


@pytest.mark.parametrize("n_starts", [1, "auto"])
@pytest.mark.parametrize("name", [name for name in NAMES if "bigeomin" not in name])
def test_leaves_a_symmetric_start(name, n_starts):
    loadings = np.repeat([[0.6, 0.4], [0.6, -0.4]], 3, axis=0)
    pattern = ek.rotate(loadings, ek.Rotation(name, n_starts=n_starts)).loadings
    assert (pattern[:3, 0] > 0.65).all()
    assert (pattern[3:, 1] > 0.65).all()
    assert (np.abs(pattern[:3, 1]) < 0.15).all()


@pytest.mark.parametrize("m", [4, 8])
@pytest.mark.parametrize("name", ["varimax", "quartimax", "oblimin"])
def test_one_start_does_not_end_on_a_saddle(name, m):
    simple = np.repeat(0.7 * np.eye(m), 3, axis=0)
    rotated = ek.rotate(simple @ hadamard(m) / np.sqrt(m), ek.Rotation(name, n_starts=1))
    assert_allclose(rotated.loadings, simple, atol=1e-8)


def test_oblimin_recovers_correlated_factors():
    pattern = np.repeat(np.diag([0.8, 0.7, 0.6]), 4, axis=0)
    phi = np.array([[1, 0.5, 0.1], [0.5, 1, 0.3], [0.1, 0.3, 1]])
    rotated = ek.rotate(principal(pattern @ np.linalg.cholesky(phi)), "oblimin")
    assert_allclose(rotated.loadings, pattern, atol=1e-8)
    assert_allclose(rotated.factor_correlations, phi, atol=1e-8)


def test_bifactor_keeps_a_weak_general_factor_first():
    general = np.linspace(0.15, 0.35, 12)
    pattern = np.column_stack([general, np.repeat(np.diag([0.8, 0.7, 0.6]), 4, axis=0)])
    assert_allclose(ek.rotate(principal(pattern), "bifactor").loadings, pattern, atol=1e-6)


def test_oblique_bifactor_recovers_correlated_groups_beside_an_uncorrelated_general_factor():
    """The criterion is 0 here, whatever the general factor's correlations are."""
    pattern = np.column_stack([np.linspace(0.15, 0.6, 12), np.repeat(np.diag([0.7, 0.6, 0.5]), 4, axis=0)])
    phi = np.array([[1, 0, 0, 0], [0, 1, 0.3, -0.2], [0, 0.3, 1, 0.1], [0, -0.2, 0.1, 1]])
    rotated = ek.rotate(principal(pattern @ np.linalg.cholesky(phi)), "bifactor_oblique")
    assert_allclose(rotated.loadings, pattern, atol=1e-6)
    assert_allclose(rotated.factor_correlations, phi, atol=1e-6)
    assert_array_equal(rotated.factor_correlations[0], [1, 0, 0, 0])


@pytest.mark.parametrize("gamma", [0, -1, 0.3])
def test_spss_oblimin_stops_near_the_minimum(gamma):
    loadings = unrotated()
    swept = ek.rotate(loadings, ek.Rotation("oblimin", gamma=gamma), convention="spss")
    best = ek.rotate(loadings, ek.Rotation("oblimin", gamma=gamma, normalize=True))
    rows = np.linalg.norm(loadings, axis=1, keepdims=True)
    assert swept.criterion == pytest.approx(oblimin(swept.loadings / rows, gamma), rel=1e-10)
    assert 0 < swept.criterion - best.criterion < 1e-3


@pytest.mark.parametrize("convention", [None, "spss"])
@pytest.mark.parametrize("power", [2.5, 4])
def test_promax_regresses_a_power_of_varimax(power, convention):
    loadings = unrotated()
    varimax = ek.rotate(loadings, convention=convention).loadings
    base = varimax / np.linalg.norm(varimax, axis=1, keepdims=True) if convention else varimax
    turn = np.linalg.lstsq(varimax, np.sign(base) * np.abs(base) ** power, rcond=None)[0]
    expected = varimax @ turn * np.linalg.norm(np.linalg.inv(turn), axis=1)
    got = ek.rotate(loadings, ek.Rotation("promax", power=power), convention=convention).loadings
    assert_allclose(got if convention else aligned(got, expected), expected, atol=1e-9)


def test_a_full_orthogonal_target_is_procrustes_in_its_own_order_and_signs():
    loadings, target = unrotated(), np.random.default_rng(0).normal(size=(18, 4))
    rotated = ek.rotate(loadings, ek.Rotation("target_orthogonal", target=target))
    assert_allclose(rotated.rotation_matrix, orthogonal_procrustes(loadings, target)[0], atol=1e-7)


@pytest.mark.parametrize("name", ["target", "target_orthogonal"])
def test_a_partial_target(name):
    loadings, target = unrotated(), partial_target()
    rotated = ek.rotate(loadings, ek.Rotation(name, target=target))
    assert_consistent(rotated, loadings)
    assert_minimum(lambda x: np.nansum((x - target) ** 2), rotated, loadings)
    assert rotated.criterion == pytest.approx(np.nansum((rotated.loadings - target) ** 2))
    assert_array_equal(np.abs(rotated.loadings[:4]).argmax(1), range(4))
    assert (rotated.loadings.sum(0) > 0).all()


@pytest.mark.parametrize("name", NAMES)
def test_one_factor_is_only_oriented(name):
    rotated = ek.rotate(-np.linspace(0.4, 0.8, 5)[:, None], name)
    assert_allclose(rotated.loadings[:, 0], np.linspace(0.4, 0.8, 5), rtol=1e-14)
    assert rotated.converged


@pytest.mark.parametrize("noise", [0, 1e-12])
@pytest.mark.parametrize("name", NAMES)
def test_a_zero_row_stays_zero_under_normalisation(name, noise):
    rotation = ek.Rotation(name, normalize=True)
    rotated = ek.rotate(np.vstack([unrotated(), np.full(4, noise)]), rotation)
    assert_allclose(rotated.loadings[-1], 0, atol=1e-11)
    assert_allclose(
        rotated.loadings, ek.rotate(np.vstack([unrotated(), np.zeros(4)]), rotation).loadings, atol=1e-7
    )


@pytest.mark.parametrize("name", NAMES)
def test_zero_columns_stay_out(name):
    loadings = np.insert(unrotated(), [1, 4], 0, axis=1)
    rotated = ek.rotate(loadings, name)
    assert_consistent(rotated, loadings)
    assert_allclose(rotated.loadings[:, :4], ek.rotate(unrotated(), name).loadings, atol=1e-9)
    assert_array_equal(rotated.loadings[:, 4:], 0)
    assert_array_equal(ek.rotate(np.zeros((5, 2)), name).loadings, 0)


@pytest.mark.parametrize("name", ["promax", "oblimin", "geomin"])
def test_dependent_columns_do_not_become_correlated_copies(name):
    loadings = unrotated() @ ortho_group.rvs(5, random_state=0)[:4]
    rotated = ek.rotate(loadings, name)
    assert_consistent(rotated, loadings)
    assert_allclose(rotated.loadings[:, :4], ek.rotate(unrotated(), name).loadings, atol=1e-7)


@pytest.mark.parametrize("name", ["varimax", "parsimax", "geomin", "bifactor"])
def test_the_default_search_finds_what_many_starts_find(name):
    n_improved = 0
    for seed in range(25):
        loadings = np.random.default_rng(seed).normal(0, 0.35, (16, 5))
        default = ek.rotate(loadings, name)
        assert (
            default.criterion <= ek.rotate(loadings, ek.Rotation(name, n_starts=60), seed=1).criterion + 1e-9
        )
        if default.criterion < ek.rotate(loadings, ek.Rotation(name, n_starts=1)).criterion - 1e-9:
            n_improved += 1
            assert default.n_optima > 1
            assert_array_equal(default.loadings, ek.rotate(loadings, name).loadings)
    assert n_improved > 0


def test_collapsing_factors_are_not_called_converged():
    loadings = principal(np.random.default_rng(0).uniform(0.2, 0.5, (12, 6)))
    with pytest.warns(ek.ConvergenceWarning, match="collapsing"):
        rotated = ek.rotate(loadings, ek.Rotation("oblimin", gamma=0.8))
    assert not rotated.converged
    assert np.isfinite(rotated.loadings).all()


def test_no_rotation_changes_nothing():
    assert_array_equal(ek.rotate(-unrotated(), None).loadings, -unrotated())


def test_congruence_is_the_cosine():
    first, second = unrotated(), np.column_stack([unrotated(m=2, seed=1), np.zeros(18)])
    expected = (
        first.T @ second[:, :2] / np.outer(*(np.linalg.norm(x, axis=0) for x in (first, second[:, :2])))
    )
    assert_allclose(ek.congruence(1e170 * first, 1e-170 * second), np.column_stack([expected, np.zeros(4)]))
    assert_allclose(np.diag(ek.congruence(ek.rotate(first), ek.rotate(first).loadings)), 1)
    with pytest.raises(ek.InputError, match="18 and 17 rows"):
        ek.congruence(first, first[1:])


@pytest.mark.parametrize("name", ["varimax", "quartimax"])
def test_many_factors_without_structure_end_at_an_optimum_of_every_plane(name):
    loadings = np.random.default_rng(0).normal(size=(403, 18)) / np.sqrt(np.arange(1, 19))
    rotated = ek.rotate(loadings, ek.Rotation(name, normalize=False, n_starts=4))
    assert rotated.converged
    assert_allclose(rotated.loadings @ rotated.loadings.T, loadings @ loadings.T, atol=1e-12)
    # Four times a plane's best angle is that of sum(z^4) - gamma sum(z^2)^2 / p (Nevels 1986).
    first, second = np.triu_indices(18, 1)
    z = rotated.loadings[:, first] + 1j * rotated.loadings[:, second]
    angles = np.angle((z**4).sum(0) - (name == "varimax") * (z**2).sum(0) ** 2 / len(z)) / 4
    assert np.abs(angles).max() < 1e-8


@pytest.mark.parametrize(("name", "parameters", "criterion"), DEFINITIONS)
def test_many_rows_end_at_a_minimum_in_double_precision(name, parameters, criterion):
    """These begin in single precision, and go through the rows in strips."""
    loadings = unrotated(p=8003)
    rotated = ek.rotate(loadings, ek.Rotation(name, normalize=False, n_starts=2, **parameters))
    assert rotated.converged
    turn = rotated.rotation_matrix
    assert_allclose(turn @ rotated.factor_correlations @ turn.T, np.eye(4), atol=1e-13)
    if name not in ("equamax", "parsimax"):  # their definitions above are for 18 rows
        assert rotated.criterion == pytest.approx(criterion(rotated.loadings), rel=1e-10)
        assert_minimum(lambda x: criterion(x) / abs(rotated.criterion), rotated, loadings)


def test_a_large_search_makes_ten_starts():
    loadings = np.random.default_rng(0).normal(size=(1000, 60))
    default = ek.rotate(loadings)
    assert default.converged
    assert default.n_optima == 10
    assert default.criterion <= ek.rotate(loadings, ek.Rotation("varimax", n_starts=1)).criterion + 1e-9

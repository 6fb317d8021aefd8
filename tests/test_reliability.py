"""Reliability against its definitions, and Schmid-Leiman on exact hierarchies."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import draw, implied

import efakit as ek

LOADINGS = np.linspace(0.5, 0.8, 6)[:, None]
ITEMS = draw(LOADINGS, 300, np.random.default_rng(0)) * np.arange(1, 7)
PATTERN = np.repeat(np.diag([0.8, 0.7, 0.6]), 4, axis=0)
GAMMA = np.array([0.8, 0.7, 0.5])


def alpha(items):
    count = items.shape[1]
    return count / (count - 1) * (1 - items.var(0).sum() / items.sum(1).var())


def hierarchy(pattern, gamma):
    return implied(pattern, implied(gamma[:, None]))


@pytest.mark.parametrize("first_unit", [1, 1e12])
def test_definitions(first_unit):
    items = ITEMS * [first_unit, 1, 1, 1, 1, 1]
    result = ek.reliability(items)
    rests = [np.delete(items, j, axis=1) for j in range(6)]
    assert result.alpha == pytest.approx(alpha(items))
    assert result.alpha_standardized == pytest.approx(alpha(items / items.std(0)))
    assert result.mean_correlation == pytest.approx(np.corrcoef(items.T)[np.triu_indices(6, 1)].mean())
    assert_allclose(result.alpha_if_dropped, [alpha(rest) for rest in rests], atol=1e-9)
    assert_allclose(result.item_total, [np.corrcoef(items[:, j], rests[j].sum(1))[0, 1] for j in range(6)])


def test_omega_of_an_exact_model():
    common = LOADINGS.sum() ** 2
    expected = common / (common + (1 - LOADINGS**2).sum())
    assert ek.reliability(ek.Sample.from_matrix(implied(LOADINGS))).omega_total == pytest.approx(expected)


def test_reversed_items_by_name_or_position():
    sample = ek.Sample(ITEMS * [1, -1, 1, 1, -1, 1], names=list("abcdef"))
    result, expected = ek.reliability(sample, reverse=["b", 4]), ek.reliability(ITEMS)
    assert result.reversed == ("b", "e")
    for name in ("alpha", "alpha_standardized", "omega_total", "item_total", "alpha_if_dropped"):
        assert_allclose(getattr(result, name), getattr(expected, name), err_msg=name)
    with pytest.warns(ek.DataWarning, match="reliability: 'e'"):
        assert ek.reliability(sample, reverse="b").opposed == ("e",)
    with pytest.raises(ek.InputError, match="'z'"):
        ek.reliability(sample, reverse=["z"])


def test_two_items_have_no_omega():
    result = pickle.loads(pickle.dumps(ek.reliability(ITEMS[:, :2])))
    assert result.alpha == pytest.approx(alpha(ITEMS[:, :2]))
    assert result.omega_total is None
    assert result.alpha_if_dropped is None
    assert "2 items" in repr(result)


def test_a_duplicated_item_still_has_a_reliability():
    items = np.column_stack([ITEMS, ITEMS[:, 0]])
    result = ek.reliability(items)
    assert result.alpha == pytest.approx(alpha(items))
    assert result.omega_total == pytest.approx(result.alpha_standardized, abs=0.02)


def test_a_constant_sum_is_refused():
    with pytest.raises(ek.InputError, match="does not vary"):
        ek.reliability(ITEMS - ITEMS.mean(1, keepdims=True))


@pytest.mark.parametrize("options", [{}, {"method": "uls"}, {"standardize": False}], ids=str)
def test_schmid_leiman_recovers_a_hierarchy(options):
    corr, signs = hierarchy(PATTERN, GAMMA), np.where(np.arange(12) % 5 == 1, -1, 1)
    sample = ek.Sample.from_matrix(4 * corr * np.outer(signs, signs))
    result = ek.schmid_leiman(sample, reverse=np.flatnonzero(signs < 0), **options)
    general, group = PATTERN @ GAMMA, PATTERN * np.sqrt(1 - GAMMA**2)
    assert_allclose(result.general, general, atol=1e-6)
    assert_allclose(result.group, group, atol=1e-6)
    assert_allclose(result.second_order, GAMMA, atol=1e-6)
    assert result.omega_hierarchical == pytest.approx(general.sum() ** 2 / corr.sum())
    assert result.omega_total == pytest.approx((result.loadings.sum(0) ** 2).sum() / corr.sum())
    assert result.explained_common_variance == pytest.approx((general**2).sum() / (PATTERN**2).sum())
    with pytest.warns(ek.DataWarning, match="'x2', 'x7', 'x12'"):
        ek.schmid_leiman(result.fit)


def test_two_factors_get_equal_loadings():
    sample = ek.Sample.from_matrix(hierarchy(PATTERN[:8, :2], GAMMA[:2]))
    with pytest.warns(ek.DataWarning, match="equal loadings"):
        assert_allclose(ek.schmid_leiman(sample, 2).second_order, np.sqrt(0.8 * 0.7), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"), [({"rotation": "varimax"}, "oblique"), ({"n_factors": 1}, "two or more")]
)
def test_schmid_leiman_refusals(options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.schmid_leiman(ek.Sample.from_matrix(hierarchy(PATTERN, GAMMA)), **options)


def test_an_integer_is_a_heading_where_items_are_numbered():
    numbered = ek.Sample(ITEMS * [1, 1, 1, 1, 1, -1], names=range(1, 7))
    assert ek.reliability(numbered, reverse=[6]).alpha == pytest.approx(ek.reliability(ITEMS).alpha)
    with pytest.raises(ek.InputError, match="not one of the names"):
        ek.reliability(numbered, reverse=[0])


def test_wide_data_need_no_correlation_matrix():
    items = draw(np.full((100_000, 1), 0.3), 30, np.random.default_rng(0))
    with pytest.warns(ek.DataWarning, match="run against"):
        found = ek.reliability(items)
    total = items.sum(1)
    assert found.alpha == pytest.approx((1 - items.var(0).sum() / total.var()) / (1 - 1e-5))
    assert found.item_total[7] == pytest.approx(np.corrcoef(items[:, 7], total - items[:, 7])[0, 1])

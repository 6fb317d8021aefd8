"""Robust errors and tests against lavaan's, which fixtures/generate_robust.R wrote."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import alignment

import efakit as ek

FIXTURES = Path(__file__).parent / "fixtures"
LAVAAN = json.loads((FIXTURES / "robust.json").read_text())
ANSWERS = np.genfromtxt(FIXTURES / "bfi.csv", delimiter=",", skip_header=1)[:900, 5:20]
ORDINAL = {"correlation": "polychoric", "convention": "mplus"}
OPTIONS = {
    "mlr": {},
    "mlm": {},
    "weights": {"weights": 0.5 + np.arange(900) % 4},
    "clusters": {"clusters": np.arange(900) // 6},
    "two_stage": {"missing": "fiml"},
    "wlsmv": ORDINAL,
    "ulsmv": ORDINAL | {"method": "uls"},
    "wlsmv_pairwise": ORDINAL | {"missing": "pairwise"},
}
LEAST_SQUARES = ["wlsmv", "ulsmv", "wlsmv_pairwise"]


def fitted(name):
    return ek.fit(ANSWERS, 3, rotation="oblimin", **{"missing": "listwise"} | OPTIONS[name])


@pytest.mark.parametrize("name", ["mlr", "weights", "clusters", *LEAST_SQUARES])
def test_errors(name):
    """lavaan differentiates the rotation numerically, which leaves a few percent of noise."""
    fit, expected = fitted(name), LAVAAN[name]
    order = alignment(fit.loadings, expected["loadings"])
    assert_allclose(fit.loadings @ order, expected["loadings"], atol=1e-4)
    assert_allclose(fit.standard_errors() @ abs(order), expected["errors"], rtol=0.03)
    phi_errors = abs(order).T @ fit.factor_correlation_standard_errors() @ abs(order)
    assert_allclose(phi_errors[np.triu_indices(3, 1)], expected["phi_errors"], rtol=0.03)


@pytest.mark.parametrize("name", LEAST_SQUARES)
def test_the_scaled_and_shifted_statistic(name):
    """Mplus puts n in the statistic, and lavaan n - 1."""
    fit = fitted(name)
    extra = fit.objective * (0.5 if name == "ulsmv" else 1) / LAVAAN[name]["scaling"]
    assert fit.statistics.chi2 == pytest.approx(LAVAAN[name]["chi2"] + extra, rel=1e-4)


def test_the_scaling_is_satorra_and_bentlers():
    assert fitted("mlm").statistics.scaling == pytest.approx(LAVAAN["mlm"]["scaling"], rel=0.005)


@pytest.mark.parametrize("name", ["mlm", "two_stage", *LEAST_SQUARES])
def test_the_indices_are_near_lavaans_robust_ones(name):
    found, expected = fitted(name).statistics, LAVAAN[name]
    assert found.rmsea == pytest.approx(expected["rmsea"], abs=0.002)
    assert_allclose(found.rmsea_interval, expected["rmsea_interval"], atol=0.003)
    assert_allclose((found.cfi, found.tli), (expected["cfi"], expected["tli"]), atol=0.006)

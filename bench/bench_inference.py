"""A fit with its robust standard errors and test. The objective is the loadings' mean standard error."""

from types import SimpleNamespace

import numpy as np
from peers import in_r
from results import TARGETS
from workloads import SEED, SMALL

import efakit as ek

SECTION = TARGETS


def ours(data, **options):
    def call():
        fit = ek.fit(ek.Sample(data, **options), SMALL.m, rotation="oblimin")
        return SimpleNamespace(standard_errors=fit.standard_errors(), chi2=fit.statistics.chi2)

    return call


def lavaan(name, data, options, size=SMALL):
    """lavaan makes one start of the rotation, where its default is 30."""
    call = (
        f"efa(data.frame(data), nfactors = {size.m}, rotation = 'oblimin', "
        f"rotation.args = list(rstarts = 0), output = 'lavaan', {options})"
    )
    errors = "subset(standardizedSolution(result), op == '=~')$se"
    return in_r(f"lavaan ({name})", call, {"standard_errors": errors}, data=data)


def mean_error(answer):
    return np.mean(answer.standard_errors)


def test_row28_robust_ml(compare):
    data = SMALL.data()
    peer = lavaan("MLM", data, "estimator = 'MLM'")
    compare(
        f"ML, robust errors and test, {SMALL}", ours(data), peer, row=28, target=150, objective=mean_error
    )


def test_row29_dwls(compare):
    items = SMALL.likert()
    compare(
        f"DWLS of 5-point items, errors and test, {SMALL}",
        ours(items, method="polychoric"),
        lavaan("WLSMV", items, "ordered = TRUE, estimator = 'WLSMV'"),
        row=29,
        target=250,
        objective=mean_error,
    )


def test_row30_two_stage(compare):
    data = SMALL.data()
    data[np.random.default_rng(SEED + 1).random(data.shape) < 0.1] = np.nan
    compare(
        f"FIML, 10% missing, errors and test, {SMALL}",
        ours(data, missing="fiml"),
        lavaan("robust.two.stage", data, "missing = 'robust.two.stage'"),
        row=30,
        target=400,
        objective=mean_error,
    )

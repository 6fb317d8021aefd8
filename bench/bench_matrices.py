"""Fits from correlation matrices, one at a time and in batches."""

from contextlib import suppress
from functools import partial

import numpy as np
import objectives
import pytest
from calls import fit_batch, fit_matrix
from hard_cases import factor_counts, real_tables
from peers import UnavailableError, best_time, factanal, in_python, in_r, psych_fa
from results import TARGETS, Comparison, scaled_target
from workloads import HUGE, LARGE, MEDIUM, SMALL, TINY, Size, by_width, real_matrix

SECTION = TARGETS


@pytest.mark.parametrize(
    ("row", "size", "target"),
    [(1, TINY, 50), (2, SMALL, 40), (3, MEDIUM, 60), (4, LARGE, 400)],
    ids=["row01", "row02", "row03", "row04"],
)
def test_ml(compare, row, size, target):
    corr = size.corr()
    ours, peer = fit_matrix(corr, size), factanal(size, covmat=corr)
    compare(
        f"ML from a matrix, {size}",
        ours,
        peer,
        row=row,
        target=target,
        objective=partial(objectives.ml, corr),
    )


def test_row05_ml_of_many_variables(compare):
    corr = HUGE.corr()
    peer = in_python("one numpy.linalg.eigh", lambda: np.linalg.eigh(corr), keep=lambda _: None)
    objective = partial(objectives.ml, corr)
    compare(f"ML from a matrix, {HUGE}", fit_matrix(corr, HUGE), peer, row=5, target=8, objective=objective)


@pytest.mark.parametrize(("size", "target"), [(SMALL, 40), (MEDIUM, 20), (LARGE, 20)], ids=by_width)
def test_row06_principal_axis(compare, size, target):
    corr = size.corr()

    def by_statsmodels():
        from statsmodels.multivariate.factor import Factor

        result = Factor(corr=corr, n_factor=size.m, method="pa", nobs=size.n).fit()
        result.rotate("varimax")
        return result

    ours, peer = (
        fit_matrix(corr, size, method="paf"),
        in_python("statsmodels", by_statsmodels, needs="statsmodels"),
    )
    compare(
        f"principal axis, {size}", ours, peer, row=6, target=target, objective=partial(objectives.uls, corr)
    )


@pytest.mark.parametrize("name", ["bfi", "Harman74"])
@pytest.mark.parametrize(("row", "n_starts", "target"), [(7, 1, 15), (8, "auto", 20)], ids=["row07", "row08"])
def test_ml_of_real_data(compare, name, row, n_starts, target):
    corr, size = real_matrix(name)
    work = f"ML of {name}, {size}{starts(n_starts)}"
    ours, peer = fit_matrix(corr, size, n_starts=n_starts), factanal(size, covmat=corr)
    compare(work, ours, peer, row=row, target=target, objective=partial(objectives.ml, corr))


def test_row09_over_factored(compare):
    corr, fitted = LARGE.corr(), Size(LARGE.n, LARGE.p, 23)
    ours, peer = fit_matrix(corr, fitted), factanal(fitted, covmat=corr)
    work = f"ML over-factored, {LARGE} with 23 fitted"
    compare(work, ours, peer, row=9, target=30, objective=partial(objectives.ml, corr))


@pytest.mark.parametrize(("size", "target"), [(SMALL, 130), (MEDIUM, 90), (LARGE, 120)], ids=by_width)
def test_row10_uls(compare, size, target):
    corr = size.corr()
    ours, peer = fit_matrix(corr, size, method="uls"), psych_fa(size, corr, "uls")
    compare(f"ULS, {size}", ours, peer, row=10, target=target, objective=partial(objectives.uls, corr))


@pytest.mark.parametrize(
    ("row", "n_starts", "target"), [(13, 1, 300), (14, "auto", 120)], ids=["row13", "row14"]
)
def test_batch(compare, row, n_starts, target):
    matrices, timed = TINY.matrices(10_000), 300
    peer = in_r(
        "factanal in a loop",
        f"apply(matrices, 1, function(corr) factanal(covmat = corr, factors = {TINY.m}, n.obs = {TINY.n}))",
        {
            "loadings": "lapply(result, function(fit) unclass(fit$loadings))",
            "uniquenesses": "lapply(result, function(fit) fit$uniquenesses)",
        },
        matrices=matrices[:timed],
    )
    compare(
        f"10,000 ML fits of {TINY}{starts(n_starts)}",
        fit_batch(matrices, TINY, n_starts),
        peer.scaled(timed, len(matrices)),
        row=row,
        target=target,
        objective=partial(objectives.ml, matrices[:timed]),
    )


def test_row23_real_tables(record):
    """Geometric means of the times, and means of the objectives, over the problems that factanal can fit."""
    rows = []
    for _, corr, n_obs in real_tables():
        for n_factors in factor_counts(len(corr)):
            size = Size(n_obs, len(corr), n_factors)
            with suppress(UnavailableError):
                peer_seconds, theirs = factanal(size, budget=0.02, covmat=corr).run()
                seconds, ours = best_time(fit_matrix(corr, size, "auto"), budget=0.005)
                rows.append([seconds, peer_seconds, objectives.ml(corr, ours), objectives.ml(corr, theirs)])
    if not rows:
        pytest.skip("no time for factanal")
    seconds, peer_seconds = np.exp(np.log(np.array(rows)[:, :2]).mean(axis=0))
    work = f"ML of {len(rows)} problems from real tables, defaults"
    record(
        Comparison(
            SECTION,
            23,
            work,
            seconds,
            "factanal",
            peer_seconds,
            scaled_target(35),
            *np.mean(rows, axis=0)[2:],
        )
    )


def test_row24_over_factored_by_default(compare):
    corr, fitted = SMALL.corr(), Size(SMALL.n, SMALL.p, 7)
    ours, peer = fit_matrix(corr, fitted, "auto"), factanal(fitted, covmat=corr)
    work = f"ML over-factored, {SMALL} with 7 fitted, defaults"
    compare(work, ours, peer, row=24, target=6, objective=partial(objectives.ml, corr))


def starts(n_starts):
    return ", defaults" if n_starts == "auto" else ""

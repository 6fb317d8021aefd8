"""Polychoric correlations, parallel analysis and the bootstrap."""

import calls
import numpy as np
import objectives
import pytest
from peers import in_r
from results import TARGETS
from workloads import SMALL, SURVEY, by_width

SECTION = TARGETS


@pytest.mark.parametrize("size", [SMALL, SURVEY], ids=by_width)
def test_row20_polychoric(compare, size):
    items = size.likert()
    compare(
        f"polychoric, 5 categories, {size.n:,} x {size.p}",
        calls.correlate(items, method="polychoric"),
        in_r(
            "lavaan", "lavCor(data.frame(items), ordered = colnames(items))", {"corr": "result"}, items=items
        ),
        row=20,
        target=700,
        objective=objectives.size_of_correlations,
    )


@pytest.mark.parametrize(("size", "timed"), [(SMALL, 250), (SURVEY, 25)], ids=by_width)
def test_row21_parallel_analysis(compare, size, timed):
    """The objective is the number of components chosen. psych is at its fastest when given a matrix."""
    data = size.data()
    call = f"fa.parallel(cor(data), n.obs = {size.n}, fa = 'pc', n.iter = {timed}, plot = FALSE)"
    compare(
        f"parallel analysis, 1,000 draws, {size.n:,} x {size.p}",
        calls.parallel_analysis(data),
        in_r("psych", call, {"n_factors": "result$ncomp"}, data=data).scaled(timed, 1000),
        row=21,
        target=150,
        objective=lambda result: result.n_factors,
    )


def test_row22_bootstrap(compare):
    """The objective is the mean standard error. The peer's replicates are aligned outside its timing."""
    data, timed = SMALL.data(), 250
    resample = f"factanal(data[sample.int(nrow(data), replace = TRUE), ], {SMALL.m})$loadings"
    aligned = """function(loadings) {
        agreement <- crossprod(loadings, result[[1]])
        loadings %*% (sign(agreement) * (abs(agreement) == apply(abs(agreement), 1, max)))
    }"""
    keep = {"standard_errors": f"apply(sapply(result, {aligned}), 1, sd)"}
    peer = in_r("factanal in a loop", f"replicate({timed}, {resample}, simplify = FALSE)", keep, data=data)
    compare(
        f"bootstrap, 1,000 resamples of {SMALL}",
        calls.bootstrap(data, SMALL),
        peer.scaled(timed, 1000),
        row=22,
        target=110,
        objective=lambda result: np.mean(result.standard_errors),
    )

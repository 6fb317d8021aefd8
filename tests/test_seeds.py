"""A seed gives the same draws on every platform. The figures were recorded on x86-64 Linux.

Other draws would change each of them in its first or second digit.
"""

import numpy as np
import pytest

import efakit as ek

TESTS = ek.datasets.holzinger_swineford().data
ROWS = np.arange(len(TESTS))


def spread(data, **options):
    return ek.bootstrap(data, 3, n_replications=8, seed=7, **options).standard_errors[0, 0]


def excess(data, **options):
    return ek.parallel_analysis(data, n_replications=20, seed=7, **options).threshold[1] % 1


DRAWS = {
    "rows": (lambda: spread(TESTS), 0.03891536),
    "clusters": (lambda: spread(TESTS, clusters=ROWS // 3, strata=ROWS // 102), 0.03490384),
    "binomials": (lambda: spread(TESTS, frequencies=100 + ROWS), 0.001515646),
    "wishart": (lambda: spread(ek.Sample.from_matrix(np.cov(TESTS.T), 301)), 0.05964542),
    "normal null": (lambda: excess(TESTS), 0.225537),
    "wide null": (lambda: excess(ek.simulate(np.full((40, 1), 0.5), 20, seed=7)), 0.9200962),
    "permutations": (lambda: excess(TESTS, correlation="spearman"), 0.221606),
    "nest": (lambda: ek.nest(TESTS, n_replications=20, seed=7).threshold[3] % 1, 0.7471127),
    "folds": (lambda: ek.cross_validate(TESTS, max_factors=3, seed=7).standard_errors[0], 0.1090063),
}


@pytest.mark.parametrize("name", DRAWS)
def test_a_seed_gives_the_recorded_draws(name):
    draw, recorded = DRAWS[name]
    assert draw() == pytest.approx(recorded, rel=1e-5)

"""Seeded data that are sparse, or have gaps."""

import numpy as np
from scipy import sparse
from workloads import SEED, Size

SPARSE = Size(20_000, 5_000, 20)
# A year of daily returns.
LISTED = Size(252, 471, 10)


def noise(size):
    """Uniform values in 5% of the places. The spectrum is as flat as can be."""
    return sparse.random(size.n, size.p, 0.05, "csr", random_state=np.random.default_rng(SEED))


def term_counts(size):
    """Documents that mix twice as many topics as there are factors, over a vocabulary with Zipf's law.

    About 5% of the places are filled.
    """
    rng, n_topics = np.random.default_rng(SEED), 2 * size.m
    topics = rng.gamma(0.3, size=(n_topics, size.p)) / np.arange(20, size.p + 20)
    lengths = rng.lognormal(np.log(0.06 * size.p), 0.4, (size.n, 1))
    n_words = rng.poisson(lengths * rng.dirichlet(1 / np.arange(2, n_topics + 2), size.n))
    documents = np.concatenate([np.repeat(np.arange(size.n, dtype=np.int32), each) for each in n_words.T])
    terms = np.concatenate(
        [
            rng.choice(size.p, count, p=each / each.sum())
            for count, each in zip(n_words.sum(0), topics, strict=True)
        ]
    )
    return sparse.csr_matrix((np.ones(len(terms)), (documents, terms)), shape=(size.n, size.p))


def with_listings(size):
    """A fifth of the variables begin late or end early, and 2% of the other values are missing too."""
    rng, data = np.random.default_rng(SEED), size.data()
    for j in range(0, size.p, 5):
        data[:: 1 if j % 2 else -1][: rng.integers(3 * size.n // 4), j] = np.nan
    return np.where(rng.random(data.shape) < 0.02, np.nan, data)

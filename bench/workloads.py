"""Seeded data for the benchmarks. BENCH_SEED draws other data of the same shapes."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from support import factor_data, model_loadings

from efakit import datasets

SEED = int(os.environ.get("BENCH_SEED", "0"))
# Daily returns of 471 stocks over 700 days, which cannot be distributed with the project.
RETURNS = Path(__file__).parents[2] / "shared/reference/returns.npz"


@dataclass(frozen=True)
class Size:
    """n rows of p variables with m factors."""

    n: int
    p: int
    m: int

    def __str__(self):
        return f"{self.n:,} x {self.p:,}, {self.m}"

    def data(self):
        return factor_data(self.n, self.p, self.m, SEED)

    def corr(self):
        return np.corrcoef(self.data(), rowvar=False)

    def matrices(self, count):
        """Correlation matrices of `count` samples from one population."""
        data = self.times(n=count).data().reshape(count, self.n, self.p)
        data -= data.mean(axis=1, keepdims=True)
        data /= np.linalg.norm(data, axis=1, keepdims=True)
        return data.transpose(0, 2, 1) @ data

    def likert(self):
        """The data cut into five categories."""
        return np.digitize(self.data(), [-1.3, -0.5, 0.3, 1.1]) + 1.0

    def decaying(self):
        """Standardised data of 150 factors, the j-th with variance 1 / j, so that the spectrum has no gap."""
        rng = np.random.default_rng(SEED)
        factors = rng.standard_normal((self.n, 150)) / np.sqrt(np.arange(1, 151))
        data = factors @ rng.standard_normal((150, self.p))
        data += rng.standard_normal(data.shape) * rng.uniform(1, 3, self.p)
        return (data - data.mean(axis=0)) / data.std(axis=0)

    def unrotated(self):
        """The principal axes of the population's loadings, blurred by the sampling error of n rows."""
        rng = np.random.default_rng(SEED)
        loadings = model_loadings(self.p, self.m, rng) + rng.normal(0, self.n**-0.5, (self.p, self.m))
        vectors, values, _ = np.linalg.svd(loadings, full_matrices=False)
        return vectors * values

    def times(self, **factors):
        return replace(self, **{name: getattr(self, name) * factor for name, factor in factors.items()})


TINY = Size(300, 12, 3)
SMALL = Size(1000, 25, 5)
MEDIUM = Size(2000, 100, 10)
LARGE = Size(5000, 500, 20)
HUGE = Size(10_000, 2000, 20)
TALL = Size(1_000_000, 50, 5)
WIDE = Size(200, 20_000, 10)
SURVEY = Size(5000, 100, 10)


def bfi():
    """2,800 people's answers to 25 personality items, with NaN for a blank."""
    return np.genfromtxt(Path(__file__).parents[1] / "tests/fixtures/bfi.csv", delimiter=",", skip_header=1)


def real_matrix(name):
    """The correlations of a real data set, and the size at which it is usually fitted."""
    if name == "Harman74":
        return np.array(datasets.harman74().corr), Size(145, 24, 4)
    complete = bfi()[~np.isnan(bfi()).any(axis=1)]
    return np.corrcoef(complete, rowvar=False), Size(*complete.shape, 5)


def by_width(parameter):
    """Test ids such as p25, for selection with -k."""
    return f"p{parameter.p}" if isinstance(parameter, Size) else None

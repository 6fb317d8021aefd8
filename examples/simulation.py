"""A Monte Carlo study: do 95% intervals cover the true loadings of five-point items?

Each condition draws, fits and aligns 1,000 samples, without a loop over them.
"""

import warnings

import numpy as np

import efakit as ek

# Three correlated factors of four items each.
truth = np.kron(np.eye(3), [[0.8], [0.7], [0.6], [0.5]])
phi = 0.3 + 0.7 * np.eye(3)
answers = {"symmetric": [-1.5, -0.5, 0.5, 1.5], "skewed": [0.0, 0.7, 1.2, 1.7]}

# Small samples give Heywood cases, which have no standard errors. They are counted below.
warnings.simplefilter("ignore", ek.HeywoodWarning)

print("items         n  correlation  proper    bias  coverage  rejected at 5%")
for shape, thresholds in answers.items():
    for n in (300, 1000):
        samples = ek.simulate(truth, n, factor_correlations=phi, thresholds=thresholds, n_samples=1000)
        for correlation in ("polychoric", "pearson"):
            fits = ek.fit_many(samples, 3, correlation=correlation, rotation="oblimin").align(truth)
            proper = fits[fits.converged & ~fits.heywood.any(axis=1)]

            # Of the twelve main loadings.
            misses = (proper.loadings - truth)[:, truth != 0]
            covered = np.abs(misses) <= 1.96 * proper.standard_errors()[:, truth != 0]
            print(
                f"{shape:9}  {n:4}  {correlation:11}  {len(proper) / len(fits):6.0%}  {misses.mean():6.3f}"
                f"  {covered.mean():8.1%}  {(proper.statistics.p_value < 0.05).mean():14.1%}"
            )

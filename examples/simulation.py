"""A simulation study: how many observations does it take to recover three factors?

Each condition is one call that fits 500 samples.
"""

import warnings

import numpy as np

import efakit as ek

N_SAMPLES, N_FACTORS, ITEMS_PER_FACTOR = 500, 3, 4
rng = np.random.default_rng(0)

# Small samples give Heywood cases. Here they are counted, so the warning says nothing new.
warnings.simplefilter("ignore", ek.HeywoodWarning)

print("loading     n  converged  Heywood  recovered  rejected at 5%")
for strength in (0.4, 0.6, 0.8):
    truth = strength * np.repeat(np.eye(N_FACTORS), ITEMS_PER_FACTOR, axis=0)
    for n in (50, 100, 400):
        common = rng.standard_normal((N_SAMPLES, n, N_FACTORS)) @ truth.T
        data = common + np.sqrt(1 - strength**2) * rng.standard_normal(common.shape)
        fits = ek.fit_many(data, N_FACTORS)

        # A model is recovered if every true factor has a match with Tucker's congruence of 0.9 or more.
        matches = np.array([np.abs(ek.congruence(truth, found)).max(axis=1) for found in fits.loadings])
        recovered = (matches >= 0.9).all(axis=1)
        print(
            f"{strength:7}  {n:4}  {fits.converged.mean():9.0%}  {fits.heywood.any(axis=1).mean():7.0%}"
            f"  {recovered.mean():9.0%}  {(fits.p_value < 0.05).mean():14.1%}"
        )

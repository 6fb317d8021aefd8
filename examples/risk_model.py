"""A rolling risk model: forecast a portfolio's volatility from the last year of returns, every day.

The returns are simulated, with a market and three sectors. Stocks list and delist, and volatility doubles.
"""

import numpy as np

import efakit as ek

N_DAYS, N_STOCKS, YEAR = 750, 60, 250
rng = np.random.default_rng(0)

sectors = np.kron(np.eye(3), np.ones((N_STOCKS // 3, 1)))
truth = np.c_[rng.uniform(0.35, 0.65, N_STOCKS), sectors * rng.uniform(0.3, 0.55, (N_STOCKS, 1))]
volatility = rng.uniform(0.01, 0.025, N_STOCKS) * np.where(np.arange(N_DAYS) < 500, 1, 2)[:, None]
returns = volatility * ek.simulate(truth, N_DAYS)
returns[:200, ::10] = np.nan  # These list late,
returns[600:, 5::10] = np.nan  # and these delist.

# In the returns' own units, so that L L' + Psi is their covariance. The last day is only forecast.
fits = ek.fit_rolling(returns[:-1], 3, YEAR, halflife=60, standardize=False)

# Hold equal amounts of the stocks that a window has fitted. The others have NaN.
is_held = ~np.isnan(fits.uniquenesses)
holdings = is_held / is_held.sum(axis=1, keepdims=True)
exposures = np.nansum(holdings[:, :, None] * fits.loadings, axis=1)
forecast = np.sqrt((exposures**2).sum(axis=1) + np.nansum(holdings**2 * fits.uniquenesses, axis=1))
realised = np.nansum(holdings * returns[fits.index + 1], axis=1)

print(fits)
print(" day  stocks  forecast  exposure to each factor")
for i in range(0, len(fits), 50):
    print(f"{fits.index[i]:4}  {is_held[i].sum():6}  {forecast[i]:8.2%}  {np.round(100 * exposures[i], 2)}")
print(f"Next day's return over its forecast has the standard deviation {np.std(realised / forecast):.2f}.")

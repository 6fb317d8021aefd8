"""Whole studies in one call: rolling windows, and the replications of a Monte Carlo study."""

from types import SimpleNamespace

import numpy as np
import objectives
import pytest
from bench_data import scikit_learn_fit
from bench_inference import lavaan, mean_error
from peers import Peer
from results import TARGETS
from workloads import RETURNS, SEED, Size

import efakit as ek

SECTION = TARGETS


@pytest.mark.parametrize("first_day", [0, 249])
def test_row31_rolling_windows(compare, measure, first_day):
    """The objective is the mean over the windows that scikit-learn is timed on, every 20th."""
    if not RETURNS.exists():
        pytest.skip(f"the returns of 471 stocks are not part of the project, and {RETURNS} is missing")
    size, n_windows, spacing = Size(252, 471, 10), 200, 20
    data = np.load(RETURNS)["basis_points"][first_day : first_day + size.n + n_windows - 1].astype(float)
    windows = [data[first : first + size.n] for first in range(0, n_windows, spacing)]

    def loop():
        seconds, answers = zip(*(scikit_learn_fit(rows, size).run() for rows in windows), strict=True)
        return sum(seconds), answers

    def objective(fits):
        chosen = fits[::spacing] if isinstance(fits, ek.Fits) else fits
        return np.mean([objectives.ml_of_wide_data(*pair) for pair in zip(windows, chosen, strict=True)])

    alone = ek.fit_many([data[first : first + size.n] for first in range(n_windows)], size.m)
    excess = size.n * (ek.fit_rolling(data, size.m, size.n).objective - alone.objective)
    measure(f"a window's largest n F above its default fit's, returns from day {first_day}", excess.max(), "")
    compare(
        f"{n_windows} rolling windows of daily returns from day {first_day}, {size}, defaults",
        lambda: ek.fit_rolling(data, size.m, size.n),
        Peer("scikit-learn in a loop", loop).scaled(len(windows), n_windows),
        row=31,
        target=6,
        objective=objective,
    )


def test_row32_replications(compare):
    """lavaan is given the first sample, and neither draws nor aligns. The objective is that sample's."""
    size, n_samples = Size(300, 12, 3), 1000
    truth = np.kron(np.eye(size.m), [[0.8], [0.7], [0.6], [0.5]])
    model = {
        "factor_correlations": 0.3 + 0.7 * np.eye(size.m),
        "thresholds": [-1.5, -0.5, 0.5, 1.5],
        "seed": SEED,
    }

    def study():
        samples = ek.simulate(truth, size.n, n_samples=n_samples, **model)
        fits = ek.fit_many(samples, size.m, correlation="polychoric", rotation="oblimin").align(truth)
        return SimpleNamespace(standard_errors=fits.standard_errors()[0], chi2=fits.statistics.chi2[0])

    peer = lavaan("WLSMV", ek.simulate(truth, size.n, **model), "ordered = TRUE, estimator = 'WLSMV'", size)
    compare(
        f"{n_samples:,} replications: draw 5-point items, DWLS, errors and test, align, {size}",
        study,
        peer.scaled(1, n_samples),
        row=32,
        target=1000,
        objective=mean_error,
    )

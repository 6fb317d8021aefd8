import subprocess
import sys

import pytest

PRELUDE = """
import resource
import numpy as np
import efakit as ek

wide = np.random.default_rng(0).standard_normal((8, 40_000))
sample = ek.Sample(wide)
fit = ek.fit(sample, 1, method="pc")
small = ek.datasets.harman74()
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
"""
TOO_LARGE = (
    "sample.corr",
    "fit.reproduced",
    "fit.residuals",
    "ek.Sample(wide, method='spearman')",
    "ek.Sample.from_matrix(np.broadcast_to(1.0, (40_000, 40_000)))",
    "ek.Sample.from_chunks([wide])",
    "ek.pca(np.lib.stride_tricks.sliding_window_view(wide.ravel()[:41_000], 20_000))",
    "ek.fit_matrices(np.broadcast_to(small.corr, (10**7, 24, 24)), 4)",
    "fit.scores(np.broadcast_to(wide[0], (10**9, 40_000)))",
    "ek.bootstrap(small, 4, n_replications=10**8)",
    "ek.parallel_analysis(small, n_replications=10**8)",
)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_sizes_beyond_the_cap_are_refused_with_the_limit():
    attempts = "".join(
        f"try:\n    {call}\nexcept ek.InputError as error:\n    print(error)\n" for call in TOO_LARGE
    )
    run = subprocess.run(
        [sys.executable, "-c", PRELUDE + attempts], capture_output=True, text=True, timeout=120
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("limited to 4 GB") == len(TOO_LARGE), run.stdout

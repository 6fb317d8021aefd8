"""Every instruction set gives the same answers, to rounding. CI also runs this on emulated processors."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support import factor_data

import efakit as ek


def answers():
    """Something from each part of the core, at sizes that leave ragged edges in vectors of 2, 4 and 8."""
    data = factor_data(403, 13, 3)
    gaps = np.where(np.random.default_rng(0).random(data.shape) < 0.05, np.nan, data)
    fit = ek.fit(data, 3, rotation="oblimin")
    found = {
        "scores": fit.scores(data),
        "bootstrap": ek.bootstrap(data, 3, n_replications=20).standard_errors,
        "batch": ek.fit_many(data[:400].reshape(2, 200, 13), 3).loadings,
        "polychoric": ek.Sample(np.digitize(data, [-1, 0, 1]), method="polychoric").corr,
        "wide": ek.fit(factor_data(61, 301, 3), 3).loadings,
        "components": ek.pca(factor_data(701, 205, 5), 5).loadings,
        "parallel analysis": ek.parallel_analysis(data).threshold,
    }
    found |= {missing: ek.Sample(gaps, missing=missing).corr for missing in ("pairwise", "fiml")}
    found |= {method: ek.fit(data, 3, method=method).loadings for method in ("ml", "uls", "gls", "paf")}
    return found | {"geomin": ek.fit(data, 3, rotation="geomin").loadings}


@pytest.fixture(scope="module")
def own_answers():
    return answers()


@pytest.mark.parametrize("level", ek._core.usable_instruction_sets())
def test_levels_agree(level, own_answers, tmp_path):
    path = tmp_path / "answers.npz"
    subprocess.run([sys.executable, __file__, path], env=os.environ | {"EFAKIT_ISA": level}, check=True)
    with np.load(path) as others:
        for name, own in own_answers.items():
            # Rounding may move the step at which a solver stops, so this is the solvers' accuracy.
            np.testing.assert_allclose(own, others[name], rtol=0, atol=1e-6, err_msg=name)


def test_an_error_crosses_from_the_level_to_its_caller():
    with pytest.raises(ek.InputError, match=r"constant|vary"):
        ek.Sample(np.ones((10, 3)))


if __name__ == "__main__":
    np.savez(sys.argv[1], **answers())

"""Arguments of the wrong type, name or size, and the lifetime of the caller's array."""

import gc
import weakref

import numpy as np
import pytest
from support import factor_data

import efakit as ek

DATA = factor_data(200, 8, 2)
FIT = ek.fit(DATA, 2)
HUGE = np.broadcast_to(np.int8(1), (10**7, 10**6))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ek.Sample(DATA, smooth="yes"), "smooth must be True or False"),
        (lambda: ek.Sample.from_matrix(FIT.sample.corr, smooth=None), "smooth must be True or False"),
        (lambda: ek.pca(DATA).n_components_for("a"), "share must be"),
        (lambda: ek.pca(DATA).n_components_for(None), "share must be"),
        (lambda: ek.fit_matrices([np.eye(8)], 2, missing="mean"), "fit_matrices has no option .missing."),
        (lambda: ek.fit_matrices([FIT.sample.corr], 2, rotate=None), "no option 'rotate'.*rotation"),
        (lambda: ek.fit_matrices([FIT.sample.corr], 2, [[1, 2], [3]]), "n_obs must be"),
        (lambda: ek.bootstrap(DATA, 2, n_boot=5), "no option 'n_boot'.*n_replications"),
        (lambda: ek.schmid_leiman(DATA, 2, rotate=None), "no option 'rotate'.*rotation"),
        (lambda: ek.fit_many([DATA], 2, progress="no"), "progress must be"),
        (lambda: ek.plot.loadings(FIT, blank="a"), "blank must be"),
        (lambda: ek.plot.diagram(FIT, blank=-1), "blank must be"),
        (lambda: ek.Sample(HUGE), "memory"),
        (lambda: ek.Sample(np.broadcast_to(np.array(1, object), HUGE.shape)), "memory"),
        (lambda: ek.fit_many(HUGE[None], 2), "memory"),
        (lambda: ek.Sample({"a": [1, 2, 3]}), "not dict.*DataFrame"),
        (lambda: ek.fit_many({"a": DATA}, 2), "not dict"),
        (lambda: ek.bootstrap(FIT, 2), "has its number of factors"),
    ],
)
def test_the_error_names_the_cause(call, cause):
    with pytest.raises(ek.InputError, match=cause):
        call()


def test_a_failed_conversion_in_the_bindings_raises():
    with pytest.raises(TypeError):
        ek._core.sample_from_data(DATA, "pearson", None)


@pytest.mark.parametrize(
    "make",
    [
        lambda data: ek.fit(data, 2).rotate("oblimin"),
        lambda data: ek.pca(data, 2),
        lambda data: ek.fit_many([data], 2)[0],
        lambda data: ek.fit_many([ek.Sample(data)], 2),
        lambda data: ek.bootstrap(data, 2, n_replications=10),
    ],
)
def test_a_result_keeps_the_array_that_the_core_views(make):
    data = DATA.copy()
    array, results = weakref.ref(data), [make(data)]
    del data
    gc.collect()
    assert array() is not None
    results.clear()
    gc.collect()
    assert array() is None

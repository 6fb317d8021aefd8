"""What each release pickled opens whole."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from fixtures.store_release import described

import efakit as ek

with gzip.open(Path(__file__).parent / "fixtures" / "released_1.pickle.gz") as file:
    RELEASED = pickle.load(file)

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def assert_holds(got, expected, path):
    """Later releases may have more members."""
    if isinstance(expected, dict):
        for key, each in expected.items():
            assert key in got, f"{path}.{key}"
            assert_holds(got[key], each, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(got) == len(expected), path
        for position, each in enumerate(expected):
            assert_holds(got[position], each, f"{path}[{position}]")
    elif path.endswith("statistics.note") and expected.startswith("The chi-square test holds only"):
        # The note is worked out on loading, and its advice now names the robust test.
        assert "chi-square test holds only for Pearson correlations of complete rows" in got, path
    elif np.asarray(expected).dtype.kind == "f":
        np.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-9, err_msg=path)
    else:
        np.testing.assert_array_equal(got, expected, err_msg=path)


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_pickle_says_what_it_said_then_and_pickles_again(name):
    data, expected = RELEASED[name]
    opened = pickle.loads(data)
    assert_holds(described(opened), expected, name)
    assert_holds(described(pickle.loads(pickle.dumps(opened))), expected, name)


def test_a_released_report_still_draws_its_scree_plot():
    report = pickle.loads(RELEASED["report"][0])
    assert "<img" in report.to_html()
    assert isinstance(report, ek.Report)


def test_a_released_fit_keeps_the_bound_that_it_had():
    fit, batch, estimator = (
        pickle.loads(RELEASED[key][0]) for key in ("fit of sample", "batch", "estimator")
    )
    for each in (fit, batch[0], estimator.fit_):
        assert each.to_dict()["options"]["min_uniqueness"] == 0.005
    assert estimator.get_params()["min_uniqueness"] == 0.005

import numpy as np

from efakit import datasets


def test_holzinger_swineford_has_the_published_means():
    sample = datasets.holzinger_swineford()
    assert sample.data.shape == (301, 9)
    assert sample.names[0] == "visual_perception"
    np.testing.assert_allclose(sample.mean[:3], [4.936, 6.088, 2.250], atol=5e-4)


def test_harman74_is_a_matrix_with_its_sample_size():
    sample = datasets.harman74()
    assert (sample.corr.shape, sample.n_obs, sample.data) == ((24, 24), 145, None)


def test_state_names_label_the_rows():
    sample = datasets.us_states()
    area = sample.data[:, list(sample.names).index("area")]
    states = datasets.us_state_names()
    assert len(states) == len(area) == 50
    assert (states[area.argmax()], states[area.argmin()]) == ("Alaska", "Rhode Island")

"""Moments that merge, and samples that are read in blocks."""

import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import factor_data

import efakit as ek

DATA = factor_data(600, 5, 2) + np.linspace(0, 3, 600)[:, None]


def assert_same(got, expected):
    assert (got.n_obs, got.names) == (expected.n_obs, expected.names)
    assert_allclose(got.corr, expected.corr, rtol=0, atol=1e-13)
    assert_allclose(got.std, expected.std, rtol=1e-13)
    assert_allclose(got.mean, expected.mean, rtol=1e-13)


@pytest.mark.parametrize("cuts", [1, 7, 600, [0, 1, 1, 3, 599]])
@pytest.mark.parametrize("data", [DATA, DATA + 1e9, DATA * [1e-170, 1e170, 1, 1, 1], (DATA > 2.5) * 0.1])
def test_any_blocks_give_the_whole_sample(data, cuts):
    assert_same(ek.Sample.from_chunks(iter(np.array_split(data, cuts))), ek.Sample(data))


def test_pickled_moments_merge_in_any_grouping():
    weights = np.arange(600) % 4
    parts = [ek.Moments(DATA[i::4], frequencies=weights[i::4]) for i in range(4)]
    a, b, c, d = pickle.loads(pickle.dumps(parts))
    for total in (
        sum([a, b, c, d]),
        (d + b).merge(c + a),
        pickle.loads(pickle.dumps(ek.Moments())) + b + a + c + d,
    ):
        assert_same(ek.Sample.from_moments(total), ek.Sample(DATA, frequencies=weights))
    assert b.n_obs == 150


def test_frames_bring_names_and_weights():
    frame = pd.DataFrame(DATA, columns=list("abcde")).assign(w=np.arange(600) % 3)
    chunks = [frame[:100], frame[100:].iloc[:, ::-1]]
    assert_same(ek.Sample.from_chunks(chunks, frequencies="w"), ek.Sample(frame, frequencies="w"))


def test_missing_values_are_counted_over_all_blocks():
    data = DATA.copy()
    data[:100, 1] = data[555, 3] = data[300] = np.nan
    with pytest.raises(ek.InputError, match=r"'x2', 'x4'.*keeps 498 of 599"):
        ek.Sample.from_chunks(np.split(data, 6))
    assert_same(
        ek.Sample.from_chunks(np.split(data, 6), missing="listwise"), ek.Sample(data, missing="listwise")
    )


def test_a_block_is_dropped_before_the_next_is_read():
    seen = []

    def fresh(block):
        assert all(earlier() is None for earlier in seen)
        block = block.copy()
        seen.append(weakref.ref(block))
        return block

    assert ek.Sample.from_chunks(map(fresh, np.split(DATA, 4))).n_obs == 600


def test_progress(capsys):
    ek.Sample.from_chunks(np.split(DATA, 4), progress=True)
    assert "4/4" in capsys.readouterr().err


def test_a_counter_is_seen_across_blocks():
    with pytest.warns(ek.DataWarning, match="'x6' count the rows"):
        ek.Sample.from_chunks(np.split(np.column_stack([DATA, np.arange(600)]), 4))


@pytest.mark.parametrize(
    ("chunks", "options", "message"),
    [
        ([], {}, "At least 3 rows"),
        (DATA, {}, "iterable of blocks"),
        ([DATA, DATA[:, :4]], {}, "same columns"),
        ([pd.DataFrame(DATA), pd.DataFrame(DATA).rename(columns={0: "z"})], {}, "only some have '0', 'z'"),
        ([DATA * [1, 0, 1, 1, 1] + 0.1] * 3, {}, "'x2' are constant"),
        ([DATA, np.full((2, 5), np.inf)], {}, "infinite"),
        ([DATA], {"missing": "fiml"}, "needs all the rows"),
        ([DATA], {"weights": np.ones(600)}, "name a column"),
    ],
)
def test_refusals(chunks, options, message):
    with pytest.raises(ek.InputError, match=message):
        ek.Sample.from_chunks(chunks, **options)


def test_survey_weights_count_as_kishs_rows_however_the_sample_is_made():
    data = factor_data(600, 5, 1)
    weights = np.random.default_rng(0).lognormal(0, 1, 600)
    weights[:200] = 2  # whole in one block, and fractional in the other
    parts = (ek.Moments(data[rows], weights=weights[rows]) for rows in (np.s_[:200], np.s_[200:]))
    streamed = ek.Sample.from_moments(sum(pickle.loads(pickle.dumps(part)) for part in parts))
    in_memory = ek.Sample(data, weights=weights)
    stored = ek.Fit.from_dict(ek.fit(in_memory, 1).to_dict()).sample
    kish = ek.Sample.from_matrix(in_memory.corr, weights.sum() ** 2 / (weights**2).sum())
    # Only the rows show how far the largest weights raise the first eigenvalue of noise.
    for sample, alike in ((streamed, kish), (stored, in_memory)):
        assert_allclose(ek.parallel_analysis(sample).threshold, ek.parallel_analysis(alike).threshold)
    assert ek.parallel_analysis(in_memory).threshold[0] > ek.parallel_analysis(kish).threshold[0]
    for sample in (in_memory, streamed, stored):
        assert "survey weights" in ek.fit(sample, 1, inference="normal").statistics.note
    expected = ek.bootstrap(kish, 1, n_replications=50).standard_errors
    for sample in (streamed, stored):
        assert_allclose(ek.bootstrap(sample, 1, n_replications=50).standard_errors, expected, rtol=1e-5)

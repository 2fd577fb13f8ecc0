import numpy as np
from scipy import stats

from balance.core.rng import draw, stream, uniform

# SplitMix64's published first outputs for the seed 1234567.
PUBLISHED = [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_draws_are_splitmix64():
    expected = [(bits >> 11) / 2**53 for bits in PUBLISHED]
    holder = np.rec.array([(1234567,)], [("rng_state", "u8")])[0]
    assert [uniform(1234567, index) for index in range(3)] == expected
    assert [draw(holder) for _ in range(3)] == expected


def test_neighbouring_keys_give_unrelated_uniform_draws():
    keys = [
        (seed, run, purpose, occasion)
        for seed in (1, 2)
        for purpose in (0, 1)
        for occasion in (0, 1)
        for run in range(2000)
    ]
    draws = np.array([uniform(np.uint64(stream(*key)), 0) for key in keys])
    assert len(set(draws)) == len(draws)
    assert stats.kstest(draws, "uniform").pvalue > 0.01
    assert np.abs(np.corrcoef(draws.reshape(8, -1)) - np.eye(8)).max() < 4 / np.sqrt(2000)

"""Continuing a result in memory, and following or cancelling a job with a function as `progress`."""

import pytest
from pandas.testing import assert_frame_equal

import balance


def test_a_continued_result_plays_only_what_it_lacks_and_equals_a_fresh_one(quick_town):
    first, told = balance.simulate(quick_town, runs=30, seed=7), []
    longer = balance.simulate(first, runs=100, progress=lambda *news: told.append(news))
    assert told[-1] == ("Simulating", 70, 70)
    assert (first.count, len(first.runs)) == (30, 30)
    for result in (longer, balance.simulate(longer, runs=45)):
        fresh = balance.simulate(quick_town, runs=result.count, seed=7)
        for table in ("runs", "raids", "timeline"):
            assert_frame_equal(getattr(result, table), getattr(fresh, table))


def test_a_result_keeps_its_seed_and_stays_in_memory(quick_town, tmp_path):
    for options in ({"seed": 2}, {"out": tmp_path}):
        with pytest.raises(balance.InputError, match=r"give its \.scenario"):
            balance.simulate(balance.simulate(quick_town, runs=2), **options)


def test_a_function_that_raises_cancels_the_job_and_keeps_the_runs_so_far(quick_town):
    def cancel(stage, done, total):
        if done >= 40:
            raise TimeoutError

    first, told = balance.simulate(quick_town, runs=10), []
    with pytest.raises(TimeoutError):
        balance.simulate(first, runs=1000, batch_size=20, progress=cancel)
    balance.simulate(first, runs=60, progress=lambda *news: told.append(news))
    assert told == [("Simulating", 10, 10)]

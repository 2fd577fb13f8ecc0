import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import balance
from balance.stats.intervals import mean_interval, proportion
from balance.stats.moments import Moments
from balance.stats.paired import paired_difference

SHARE = (0, 1)


def covered(intervals, truth):
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


def paired(a, b, **options):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return paired_difference(Moments.of(a), Moments.of(b), [(a, b)], **options)


@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=40), st.integers(0, 40))
def test_merged_moments_equal_those_of_the_whole(values, cut):
    merged = Moments.of(values[:cut]) + Moments.of([math.nan, *values[cut:]])
    assert merged.count == len(values)
    assert merged.mean == pytest.approx(np.mean(values), abs=1e-6)
    assert merged.standard_error == pytest.approx(np.std(values, ddof=1) / math.sqrt(len(values)), abs=1e-6)


def test_moments_from_whole_sums():
    assert Moments.of_sums(3, 1 + 2 + 6, 1 + 4 + 36) == Moments(3, 3.0, 14.0)


@pytest.mark.parametrize(
    ("successes", "count", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_interval_matches_newcombes_1998_examples(successes, count, low, high):
    assert proportion(successes, count)[1:] == pytest.approx((low, high), abs=5e-5)


def test_an_unbounded_mean_has_students_interval():
    values = [4.1, 5.3, 3.8, 6.0, 4.9]
    assert mean_interval(Moments.of(values))[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_a_bounded_mean_keeps_a_width_when_every_run_is_at_a_bound():
    unseen = 1 - 0.025 ** (1 / 100)  # the exact upper limit for 0 of 100
    assert mean_interval(Moments.of([0] * 100), SHARE) == pytest.approx((0, 0, unseen))
    assert mean_interval(Moments.of([14] * 100), (1, 14)) == pytest.approx((14, 14 - 13 * unseen, 14))


def test_no_data_gives_no_estimate_and_one_run_no_interval():
    assert all(map(math.isnan, mean_interval(Moments.of([math.nan]))))
    assert mean_interval(Moments.of([5]))[0] == 5
    assert math.isnan(mean_interval(Moments.of([5])).low)


@pytest.mark.parametrize("share", [0.002, 0.3])
def test_shares_within_runs_are_covered_also_when_rare(share):
    samples = np.random.default_rng(1).binomial(25, share, (2000, 100)) / 25
    assert 0.93 <= covered((mean_interval(Moments.of(runs), SHARE) for runs in samples), share) <= 0.995


def test_simulated_intervals_cover_the_exact_mean_gap_95_times_in_100():
    exact = sum(night * 0.25 * 0.75 ** (night - 11) for night in range(11, 18)) + 18 * 0.75**7
    town = balance.load("colony/hamlet", {"battle.fixed_losses": 0.1})
    gaps = balance.simulate(town, runs=40_000).runs["mean_gap"].to_numpy().reshape(800, 50)
    assert 0.925 <= covered((mean_interval(Moments.of(runs)) for runs in gaps), exact) <= 0.975


@pytest.mark.parametrize(("losses", "survival"), [(0.0, 1.0), (0.6, 0.0)])
def test_survival_keeps_an_interval_when_all_or_none_survive(losses, survival):
    result = balance.simulate(
        balance.load("colony/town", {"battle.fixed_losses": losses, "nights": 30}), runs=200
    )
    width = 1.96**2 / (200 + 1.96**2)
    row, last = result.summary().loc["survival"], result.timeline.query("quantity == 'survival'").iloc[-1]
    assert row.estimate == last["mean"] == survival
    assert row.high - row.low == last.high - last.low == pytest.approx(width, rel=1e-3)


def test_paired_difference_is_the_paired_t_interval():
    a, b = [1.0, 4.0, 2.5, 7.0, 3.0], [1.5, 4.2, 3.5, 7.1, 3.9]
    assert paired(a, b) == pytest.approx((0.54, *stats.ttest_rel(b, a).confidence_interval()))


def test_paired_proportions_by_hand():
    # 10 of 98 runs flip one way and 2 the other: (11 - 3) / 100 ± 1.96 √((0.14 - 0.08²) / 100).
    a, b = [0] * 10 + [1] * 2 + [1] * 86, [1] * 10 + [0] * 2 + [1] * 86
    assert paired(a, b, bounds=SHARE, binary=True) == pytest.approx((8 / 98, 0.00836, 0.15164), abs=1e-5)


@pytest.mark.parametrize("binary", [True, False])
def test_paired_shares_keep_a_width_when_nothing_happened(binary):
    found = paired([0] * 500, [0] * 500, bounds=SHARE, binary=binary)
    assert found.estimate == 0
    assert -0.01 < found.low < -0.003 < 0.003 < found.high < 0.01


def test_paired_intervals_cover_when_some_runs_lack_data():
    rng = np.random.default_rng(2)

    def trial():
        shared = rng.normal(size=200)
        a, b = shared + rng.normal(0, 0.3, 200), shared + rng.normal(0.5, 0.3, 200)
        return paired(*(np.where(rng.random(200) < 0.2, np.nan, side) for side in (a, b)))

    assert 0.93 <= covered((trial() for _ in range(2000)), 0.5) <= 0.97

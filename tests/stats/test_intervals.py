import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import balance
from balance.stats.intervals import mean_interval, proportion
from balance.stats.moments import Moments
from balance.stats.paired import paired_difference, paired_proportions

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
    [(81, 263, 0.2527, 0.3676), (0, 20, 0, 0.1684), (1, 29, 0.0009, 0.1776)],
)
def test_the_exact_interval_matches_newcombes_1998_examples(successes, count, low, high):
    assert proportion(successes, count)[1:] == pytest.approx((low, high), abs=5e-5)
    as_a_mean = mean_interval(Moments.of([1] * successes + [0] * (count - successes)), SHARE)
    assert as_a_mean[1:] == pytest.approx((low, high), abs=5e-5)


def test_a_bounded_mean_is_close_to_gaffkes_own_bootstrap():
    rng = np.random.default_rng(1)
    values, weights = rng.beta(1, 8, 60), rng.dirichlet(np.ones(61), 40_000)
    exact = [np.quantile(weights @ [*values, end], level) for end, level in ((0, 0.025), (1, 0.975))]
    assert mean_interval(Moments.of(values), SHARE)[1:] == pytest.approx(exact, abs=0.006)


def test_one_tiny_loss_does_not_lower_the_upper_limit():
    assert mean_interval(Moments.of([0] * 199 + [0.001]), SHARE).high > 0.018


def test_a_mean_of_few_values_has_students_interval():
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
    assert 0.93 <= covered((mean_interval(Moments.of(runs), SHARE) for runs in samples), share) <= 1


def test_simulated_intervals_cover_the_exact_mean_gap_95_times_in_100():
    exact = sum(night * 0.25 * 0.75 ** (night - 11) for night in range(11, 18)) + 18 * 0.75**7
    town = balance.load("colony/hamlet", {"battle.fixed_losses": 0.1})
    gaps = balance.simulate(town, runs=40_000).runs["mean_gap"].to_numpy().reshape(800, 50)
    assert 0.925 <= covered((mean_interval(Moments.of(runs)) for runs in gaps), exact) <= 0.99


@pytest.mark.parametrize(("losses", "survival"), [(0.0, 1.0), (0.6, 0.0)])
def test_survival_keeps_an_interval_when_all_or_none_survive(losses, survival):
    result = balance.simulate(
        balance.load("colony/town", {"battle.fixed_losses": losses, "nights": 30}), runs=200
    )
    width = 1 - 0.025 ** (1 / 200)
    row, last = result.summary().loc["survival"], result.timeline.query("quantity == 'survival'").iloc[-1]
    assert row.estimate == last["mean"] == survival
    assert row.high - row.low == last.high - last.low == pytest.approx(width, rel=1e-3)


def test_a_paired_difference_of_many_runs_is_the_paired_t_interval():
    rng = np.random.default_rng(1)
    a = rng.normal(size=20_000)
    b = a + rng.normal(0.1, 0.3, 20_000)
    assert paired(a, b)[1:] == pytest.approx(stats.ttest_rel(b, a).confidence_interval(), abs=1e-4)


def test_paired_proportions_from_counts_are_those_from_the_runs():
    a, b = [0] * 10 + [1] * 2 + [1] * 86, [1] * 10 + [0] * 2 + [1] * 86
    assert paired(a, b, bounds=SHARE) == pytest.approx(paired_proportions(10, 2, 98))


@pytest.mark.parametrize("bounds", [SHARE, (0, math.inf)])
def test_a_paired_difference_keeps_a_width_when_nothing_happened(bounds):
    found = paired([0] * 500, [0] * 500, bounds=bounds)
    assert found.estimate == 0
    assert -0.01 < found.low < -0.003 < 0.003 < found.high < 0.01


def test_paired_intervals_cover_when_some_runs_lack_data():
    rng = np.random.default_rng(2)

    def trial():
        shared = rng.normal(size=200)
        a, b = shared + rng.normal(0, 0.3, 200), shared + rng.normal(0.5, 0.3, 200)
        return paired(*(np.where(rng.random(200) < 0.2, np.nan, side) for side in (a, b)))

    assert 0.93 <= covered((trial() for _ in range(2000)), 0.5) <= 0.985

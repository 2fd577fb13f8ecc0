import math

import pytest

from balance.stats.intervals import Estimate
from balance.stats.verdicts import corrected_confidence, independent_difference, judge, runs_to_decide


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (2, 3, "pass"),
        (1, 4, "pass"),
        (0.5, 2, "inconclusive"),
        (0, 5, "inconclusive"),
        (4.1, 5, "fail"),
        (math.nan, math.nan, "inconclusive"),
    ],
)
def test_a_verdict_needs_the_whole_interval_on_one_side(low, high, verdict):
    assert judge(Estimate(2.5, low, high), 1, 4) == verdict


def test_difference_of_proportions_matches_newcombes_1998_example():
    wilsons = Estimate(0.6, 0.4905, 0.7004), Estimate(0.8, 0.6918, 0.8770)  # of 48 in 80, and 56 in 70
    assert independent_difference(*wilsons) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_the_chance_of_a_wrong_verdict_is_shared_among_the_intervals():
    assert corrected_confidence(10) == pytest.approx(0.995)


def test_halving_an_interval_takes_four_times_the_runs():
    assert runs_to_decide(Estimate(9, 7, 11), 0, 10, 100) == pytest.approx(400)
    assert runs_to_decide(Estimate(9, 7, 11), 0, 10, 100, fixed_margin=1.5) == math.inf

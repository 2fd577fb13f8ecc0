import math

import pytest

from balance.stats.intervals import Estimate, proportion
from balance.stats.verdicts import independent_difference, judge, runs_to_decide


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
    assert independent_difference(proportion(48, 80), proportion(56, 70)) == pytest.approx(
        (0.2, 0.0524, 0.3339), abs=5e-5
    )


def test_halving_an_interval_takes_four_times_the_runs():
    assert runs_to_decide(Estimate(9, 7, 11), 0, 10, 100) == pytest.approx(400)
    assert runs_to_decide(Estimate(9, 7, 11), 0, 10, 100, fixed_margin=1.5) == math.inf

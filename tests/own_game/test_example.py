"""The worked example, against the exact answer of its Markov chain."""

import math
from collections import defaultdict
from pathlib import Path

import pytest

import balance

HOARD = Path(__file__).parents[2] / "examples/hoard.py"
RUNS = 20_000


def exact(case):
    """Carry the chance of each hoard forward, day by day. A raid passes x with the chance exp(-x / its mean)."""
    saved, chances, breaches = round(case.income * (1 - case.wall_share)), {0: 1.0}, 0.0
    for day in range(1, case.days + 1):
        defence, after = case.palisade + case.wall_strength * (case.income - saved) * day, defaultdict(float)
        for before, chance in chances.items():
            gold = before + saved
            breach, fall = (
                case.raid_chance * math.exp(-times * defence / (case.threat * gold))
                for times in (1, case.overrun)
            )
            after[gold] += chance * (1 - breach)
            after[gold - math.floor(case.loot * gold)] += chance * (breach - fall)
            breaches += chance * breach
        chances = after
    wealth = sum(gold * chance for gold, chance in chances.items())
    return {"survived": sum(chances.values()), "final_wealth": wealth, "breaches": breaches}


@pytest.mark.parametrize(
    "values", [{}, {"wall_share": 0.05, "days": 80}, {"loot": 0.9, "raid_chance": 0.5, "days": 60}]
)
def test_the_simulation_agrees_with_the_chain(values):
    case = balance.load(HOARD, values)
    runs = balance.simulate(case, runs=RUNS, jobs=1).runs
    for column, expected in exact(case).items():
        assert runs[column].mean() == pytest.approx(expected, abs=3.5 * runs[column].std() / RUNS**0.5), (
            column
        )


def test_it_keeps_the_contract():
    balance.testing.check_game(balance.load(HOARD, {"days": 40}))

"""A colony whose raids grow with its wealth. Gold can go into walls, or into the hoard that draws the raiders.

balance run examples/hoard.py
"""

import numpy as np
from numpy.typing import ArrayLike

import balance


class Hoard(balance.Scenario):
    days: int = balance.chosen(120, "The horizon.", "days", (1, 1000))
    wall_share: float = balance.chosen(0.3, "The share of income spent on walls.", "", (0, 1))
    income: int = balance.documented(20, "Gold earned each day.", "gold", (1, 1000))
    raid_chance: float = balance.documented(0.1, "The chance of a raid each day.", "", (0, 1))
    threat: float = balance.documented(0.06, "A raid's mean strength for each piece of gold.", "", (0, 10))
    palisade: float = balance.documented(20.0, "Defence at the start.", "", (1, 10_000))
    wall_strength: float = balance.assumed(
        0.15, "Defence for each piece of gold in walls.", "", (0, 10), (0.1, 0.2)
    )
    loot: float = balance.assumed(0.5, "The share of the hoard that a breach costs.", "", (0, 1), (0.3, 0.7))
    overrun: float = balance.assumed(
        3.0, "A raid this many times the defence ends the colony.", "", (1, 100), (2, 4)
    )


@balance.simulator(Hoard, horizon="days")
def hoard(scenario: Hoard, batch: balance.Batch) -> dict[str, ArrayLike]:
    saved = round(scenario.income * (1 - scenario.wall_share))
    standing = np.ones(len(batch), bool)
    lasted = np.full(len(batch), scenario.days)
    raids, breaches = np.zeros((2, len(batch)), int)
    wealth = np.zeros((len(batch), scenario.days + 1), int)

    for day in range(1, scenario.days + 1):
        gold = wealth[:, day - 1] + saved
        defence = scenario.palisade + scenario.wall_strength * (scenario.income - saved) * day
        raided = standing & (batch.uniform("raid", day) < scenario.raid_chance)
        strength = raided * scenario.threat * gold * -np.log1p(-batch.uniform("strength", day))  # exponential
        breached, falls = strength > defence, strength > scenario.overrun * defence

        raids += raided
        breaches += breached
        lasted[falls] = day
        standing &= ~falls
        wealth[:, day] = standing * (gold - breached * np.floor(scenario.loot * gold))

    return {
        "survived": standing,
        "lasted": lasted,
        "final_wealth": wealth[:, -1],
        "raids": raids,
        "breaches": breaches,
        "wealth": wealth,
    }

"""The exact distribution of the nights until the next raid."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from balance.core.compile import Record
from balance.games.colony.rules import calendar
from balance.games.colony.scenario.parameters import MAX_NIGHTS

HOURS_A_NIGHT = calendar.DAY_TICKS / calendar.TICKS_A_SECOND / 3600
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Gap:
    """`chance` is indexed by calendar nights. `longest` is infinite if managers are sometimes away."""

    delay: int
    chance: pd.Series
    shortest: int
    longest: float
    mean: float


def gap_distribution(settings: Record, delay: int, counter: int = 0) -> Gap:
    """Follow the chance of each counter value from night to night, for a colony that can be raided.

    A manager who is never online blocks raids altogether, so the gaps are then those with one online.
    """
    online = settings.players.online or 1.0
    guest = (1 - online) * settings.players.guests
    frozen = 1 - online - guest

    chances = [calendar.raid_chance(counter + 1, delay, settings)]
    while chances[-1] < 1:
        chances.append(calendar.raid_chance(counter + len(chances) + 1, delay, settings))
    called = online * np.array(chances)

    undecided, pending = np.zeros(len(chances)), 0.0
    undecided[0] = 1.0
    launches: list[float] = []
    while undecided.sum() + pending > (0 if online == 1 else _NEGLIGIBLE) and len(launches) < MAX_NIGHTS:
        launches.append(pending * online)
        pending = pending * (1 - online) + float(undecided @ called)
        counted = undecided * (guest + online - called)
        undecided *= frozen
        undecided[1:] += counted[:-1]
        undecided[-1] += counted[-1]  # the decision is certain from here on

    chance = pd.Series(launches, pd.RangeIndex(1, len(launches) + 1, name="nights"), name="chance")
    chance = chance[chance > 0]
    mean = float(chance @ chance.index) if chance.sum() > 1 - 1e-6 else math.nan
    shortest = int(np.flatnonzero(called)[0]) + 2
    return Gap(delay, chance, shortest, len(launches) if online == 1 else math.inf, mean)

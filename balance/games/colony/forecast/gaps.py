"""The exact distribution of the nights until the next raid."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Record
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.rules import calendar
from balance.games.colony.scenario.colony import MAX_NIGHTS
from balance.games.colony.scenario.parameters import ColonyParameters

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Gap:
    """The distribution of the nights until the next raid.

    `chance` maps a number of nights to its probability. `longest` is infinite if managers are sometimes offline.
    """

    delay: int
    chance: dict[int, float]
    shortest: int
    longest: float
    mean: float


def gap_distribution(settings: Record, delay: int, counter: int = 0) -> Gap:
    """Compute the distribution of the nights until the next raid, as a Markov chain over the night counter.

    It assumes that raids are allowed. If no manager is ever online, it gives the gaps with one always online.
    """
    online = settings.players.online or 1.0
    guest = (1 - online) * settings.players.guests
    frozen = 1 - online - guest

    chances = [calendar.raid_chance(counter + 1, delay, settings)]
    while chances[-1] < 1:
        chances.append(calendar.raid_chance(counter + len(chances) + 1, delay, settings))
    called = online * np.array(chances)

    undecided, pending = np.zeros((2, len(chances)))
    undecided[0] = 1.0
    dropped = 0.0 if settings.era.retries else guest  # a raid that cannot launch with only a guest there
    launches: list[float] = []
    while (undecided + pending).sum() > (0 if online == 1 else _NEGLIGIBLE) and len(launches) < MAX_NIGHTS:
        launches.append(pending.sum() * online)
        undecided, pending = (
            undecided * frozen + _advance_counter(undecided * (guest + online - called) + pending * dropped),
            pending * frozen + _advance_counter(undecided * called + pending * (guest - dropped)),
        )

    chance = {nights: float(one) for nights, one in enumerate(launches, 1) if one > 0}
    mean = math.fsum(nights * one for nights, one in chance.items()) if sum(launches) > 1 - 1e-6 else math.nan
    shortest = int(np.flatnonzero(called)[0]) + 2
    return Gap(delay, chance, shortest, len(launches) if online == 1 else math.inf, mean)


def max_raids(scenario: ColonyParameters) -> int:
    """Give an upper bound on a run's raids. A gap lasts at least the minimum nights plus the night of warning."""
    rain_raids = scenario.world.biome == "desert" and calendar.rain_chance(pack_settings(scenario))
    quiet = 1 if rain_raids else scenario.server.minimum_nights
    return scenario.nights // (quiet + 1) + 1


def _advance_counter(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Shift the counter's distribution up by one night. The last value absorbs, as a raid is certain from there on."""
    moved = np.concatenate(([0.0], chances[:-1]))
    moved[-1] += chances[-1]
    return moved

"""Which tribe lands, and whether by ship."""

import numpy as np

from balance.core.compile import Record, rule
from balance.core.rng import draw, draw_below
from balance.games.colony.rules.horde import MEDIUM, SMALL
from balance.games.colony.rules.world import DESERT, JUNGLE, OCEAN, TAIGA

TRIBES = ("barbarian", "egyptian", "amazon", "norsemen", "pirate", "drowned")
BARBARIAN, EGYPTIAN, AMAZON, NORSEMEN, PIRATE, DROWNED = range(6)

ANY_TRIBE, NORSEMEN_BY_SHIP = 0, 7
"""The first and last choices of `raiders.tribe`. Those between are `TRIBES`."""

DRY, SURFACE, SUBMERGED = range(3)
NO_SHIP_FITS, SURFACE_SHIP_FITS, ANY_SHIP_FITS = range(3)
ON_FOOT, BY_SHIP, ABORTED = range(3)

LANDING = np.dtype([("rng_state", "u8"), ("locked", "?")], align=True)
"""What carries over from one group of a raid to the next."""


@rule
def choose_tribe(landing: Record, biome: int, water: int, fits: int, era: Record) -> tuple[int, int]:
    """Draw one group's tribe, and whether it comes on foot, by ship or not at all.

    Once a site has locked the raid to drowned pirates, its later groups are drowned pirates too.
    """
    locks, roll = draw(landing) < era.surface_lock, draw_below(landing, 100)
    if locks_in(water, locks, era):
        landing.locked = True
    tribe, way = tribe_for(landing.locked, roll, biome, fits, era)
    if tribe == BARBARIAN and era.norse_share > 0 and draw(landing) < era.norse_share:
        return NORSEMEN, ON_FOOT
    return tribe, way


@rule
def chosen_tribe(choice: int) -> tuple[int, int]:
    """The tribe and way of coming that a value of `raiders.tribe` stands for."""
    if choice == NORSEMEN_BY_SHIP:
        return NORSEMEN, BY_SHIP
    return int(choice - 1), BY_SHIP if choice - 1 >= PIRATE else ON_FOOT


@rule
def locks_in(water: int, surface_locks: bool, era: Record) -> bool:
    """Tell whether a landing site locks the raid to the drowned."""
    return bool(era.drowned and (water == SUBMERGED or (water == SURFACE and surface_locks)))


@rule
def tribe_for(locked: bool, roll: int, biome: int, fits: int, era: Record) -> tuple[int, int]:
    """The tribe and way of coming for a roll from 0 to 99. Some builds then turn barbarians into norsemen."""
    if locked:
        return DROWNED, BY_SHIP if fits == ANY_SHIP_FITS else ABORTED
    if fits != NO_SHIP_FITS:
        if biome == TAIGA or roll < 2:
            return NORSEMEN, BY_SHIP
        return DROWNED if era.drowned and biome == OCEAN and fits == ANY_SHIP_FITS else PIRATE, BY_SHIP
    if biome == DESERT or roll == 3:
        return EGYPTIAN, ON_FOOT
    if biome == JUNGLE or roll == 5:
        return AMAZON, ON_FOOT
    if biome == TAIGA or roll == 7:
        return NORSEMEN, ON_FOOT
    return BARBARIAN, ON_FOOT


@rule
def spawners_by_role(ship: int, tribe: int) -> tuple[int, int, int]:
    """Melee, archer and chief spawners on a ship of this size."""
    if ship == SMALL:
        return 1, 0, 0
    if ship == MEDIUM:
        return 2, 1, 1
    if tribe == DROWNED:
        return 2, 3, 1
    return (4, 5, 1) if tribe == NORSEMEN else (6, 3, 1)

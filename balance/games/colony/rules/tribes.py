"""Which tribe lands, and whether by ship."""

from typing import get_args

import numpy as np

from balance.core.compile import Record, rule
from balance.core.rng import draw, draw_below
from balance.games.colony.rules.horde import MEDIUM, SMALL
from balance.games.colony.scenario.parameters import World

TRIBES = ("barbarian", "egyptian", "amazon", "norsemen", "pirate", "drowned")
BARBARIAN, EGYPTIAN, AMAZON, NORSEMEN, PIRATE, DROWNED = range(6)
DESERT, JUNGLE, TAIGA, OCEAN = (
    get_args(World.model_fields["biome"].annotation).index(name)
    for name in ("desert", "jungle", "taiga", "ocean")
)

DRY, SURFACE, SUBMERGED = range(3)
NO_SHIP_FITS, SURFACE_SHIP_FITS, ANY_SHIP_FITS = range(3)
ON_FOOT, BY_SHIP, ABORTED = range(3)
SURFACE_LOCK_CHANCE = 0.21

LANDING = np.dtype([("rng_state", "u8"), ("locked", "?")], align=True)
"""What carries over from one group of a raid to the next."""


@rule
def choose_tribe(landing: Record, biome: int, water: int, fits: int) -> tuple[int, int]:
    """One group's tribe and way of coming. A lock to the drowned holds for the raid's later groups."""
    locks, roll = draw(landing) < SURFACE_LOCK_CHANCE, draw_below(landing, 100)
    if water == SUBMERGED or (water == SURFACE and locks):
        landing.locked = True
    if landing.locked:
        return DROWNED, BY_SHIP if fits == ANY_SHIP_FITS else ABORTED
    if fits != NO_SHIP_FITS:
        if biome == TAIGA or roll < 2:
            return NORSEMEN, BY_SHIP
        return DROWNED if biome == OCEAN and fits == ANY_SHIP_FITS else PIRATE, BY_SHIP
    if biome == DESERT or roll == 3:
        return EGYPTIAN, ON_FOOT
    if biome == JUNGLE or roll == 5:
        return AMAZON, ON_FOOT
    return NORSEMEN if biome == TAIGA or roll == 7 else BARBARIAN, ON_FOOT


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

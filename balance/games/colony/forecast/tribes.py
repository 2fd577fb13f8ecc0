"""The exact chance of each tribe, and of a ship."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from balance.core.compile import Record
from balance.games.colony.rules import horde, tribes

_ROLLS = 2**40


def landing_chances(settings: Record) -> dict[tuple[int, int], float]:
    """Give the chance of each tribe and way of coming, for a raid's first landing."""
    if settings.raiders.tribe != tribes.ANY_TRIBE:
        return {tribes.chosen_tribe(settings.raiders.tribe): 1.0}
    era, chances = settings.era, defaultdict[tuple[int, int], list[float]](list)
    possible = [site for site in _sites(settings.world) if site[-1] > 0]
    for (water, fits, chance), locks, roll in product(possible, (True, False), range(100)):
        share = chance * (era.surface_lock if locks else 1 - era.surface_lock) / 100
        tribe, way = tribes.tribe_for(
            tribes.locks_in(water, locks, era), roll, settings.world.biome, fits, era
        )
        norse = era.norse_share * (tribe == tribes.BARBARIAN)
        chances[tribe, way].append(share * (1 - norse))
        chances[tribes.NORSEMEN, tribes.ON_FOOT].append(share * norse)
    return {landing: math.fsum(shares) for landing, shares in sorted(chances.items()) if any(shares)}


def _sites(world: Record) -> Iterator[tuple[int, int, float]]:
    """List each kind of landing site, as its water and the ships that fit, with its chance."""
    yield tribes.DRY, tribes.NO_SHIP_FITS, 1 - world.coast
    waters = {tribes.SUBMERGED: world.submerged, tribes.SURFACE: 1 - world.submerged}
    rooms = {
        tribes.NO_SHIP_FITS: 1 - world.ship_room,
        tribes.SURFACE_SHIP_FITS: world.ship_room * (1 - world.deep_water),
        tribes.ANY_SHIP_FITS: world.ship_room * world.deep_water,
    }
    for water, fits in product(waters, rooms):
        yield water, fits, world.coast * waters[water] * rooms[fits]


def ship_chance(settings: Record, raid_level: int, step: int) -> float:
    """Give the chance that a raid brings a ship at any landing. It lands on foot until a ship comes or it aborts."""
    chances = landing_chances(settings)
    ship, foot = (
        math.fsum(chance for (_, way), chance in chances.items() if way == wanted)
        for wanted in (tribes.BY_SHIP, tribes.ON_FOOT)
    )
    modifier = horde.difficulty_modifier(step, 1.0, settings)

    def groups(roll: int) -> int:
        return horde.landings(horde.horde_size(raid_level, modifier, roll / _ROLLS, settings))[0]

    reached = [
        1 - bisect_left(range(_ROLLS), nth + 1, key=groups) / _ROLLS for nth in range(groups(_ROLLS - 1))
    ]
    return math.fsum(chance * foot**nth * ship for nth, chance in enumerate(reached))

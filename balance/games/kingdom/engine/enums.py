"""The named numbers that the world's records hold."""

from enum import IntEnum
from typing import Any, get_args

from balance.games.kingdom.scenario import level, monsters, town

NEVER = 2**60
FAR = 1e18


def _matching(words: Any) -> Any:
    """Check that an enum lists a scenario's words in their order, which is how they are packed."""

    def check(codes: type[IntEnum]) -> type[IntEnum]:
        assert [code.name.lower() for code in codes] == list(get_args(words))
        return codes

    return check


@_matching(monsters.Target)
class Aim(IntEnum):
    TOWN, TRADE_ROUTE, CONSTRUCTION, CASTLE = range(4)


@_matching(monsters.Preference)
class Prefers(IntEnum):
    HEROES, RANGED, BUILDINGS = range(3)


@_matching(town.Role)
class Role(IntEnum):
    ADVENTURER, ROBBER, GUARD, BUILDER = range(4)


@_matching(town.Use)
class Use(IntEnum):
    CASTLE, GUILD, SHOP, DEFENCE, DECORATION, OTHER = range(6)


@_matching(town.Stat)
class Stat(IntEnum):
    STR, AGI, INT = range(3)


@_matching(level.Goal)
class Goal(IntEnum):
    SURVIVE, RAZE, BOSS = range(3)


class Terrain(IntEnum):
    GRASSLAND, FOREST, DESERT, MOUNTAIN, SWAMP, WATER = range(6)


class Purpose(IntEnum):
    """What a stream of luck is for."""

    MAP, LAIR_KIND, LAIR_SITE, GUARD, RAIDER, WILD, EVENT, INVADER, PACK, WAVE, PLACED, HERO, TOWER = range(
        13
    )


class Origin(IntEnum):
    """Why a monster is in the world. The summoned and the split share their parent's."""

    WILD, RAID, GUARD, INVASION, PRESSURE, BOSS = range(6)


class Birth(IntEnum):
    SPAWNED, SUMMONED, SPLIT = range(3)


class Conduct(IntEnum):
    ROAM, MARCH, HOLD = range(3)


class Activity(IntEnum):
    """What a hero does when not fighting. Those up to DEFEND may be dropped for another."""

    STROLL, SHOP, DEFEND, WORK, ROB, ATTACK, RALLY, STORM, RETREAT, REST = range(10)


class Stage(IntEnum):
    EMPTY, SITE, STANDING = range(3)


class Threat(IntEnum):
    SQUALOR, RESTLESS_DEAD, WILDS = range(3)


class Event(IntEnum):
    INVASION, UPRISING, REBEL_GUILD, DRAGON_NEST, OTHER = range(5)


class Source(IntEnum):
    """Where a raid's lair came from, or that it is a scripted wave."""

    MAP, EVENT, SCRIPT = range(3)


class Ending(IntEnum):
    """The last four are failures, which stop the whole simulation with an error."""

    PLAYING, FALLEN, WON, NO_ROOM, MONSTER_LIMIT, RAID_LIMIT, LAIR_LIMIT = range(7)


class Entry(IntEnum):
    """The kinds of entry in the chronicle."""

    LAIR_APPEARS, LAIR_FOUND, LAIR_PLUNDERED, LAIR_RAZED, BOSS_ARRIVES, BOSS_BEATEN = range(6)
    RAID_WARNING, RAID_LEAVES, RAID_CLEARED, EVENT, PRESSURE_WARNING, PRESSURE_PACK = range(6, 12)
    HERO_JOINS, HERO_REVIVED, HERO_LEVELS, HERO_DIES, DEAD_ENLIST, BOUNTY, PARTY_ATTACKS = range(12, 19)
    ORDERED, BUILT, BLADES, DESTROYED, CASTLE_ATTACKED, BAILOUT, MONSTER_SLAIN = range(19, 26)

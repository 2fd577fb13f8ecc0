"""The integer codes stored in the world's records."""

from enum import IntEnum
from typing import Any, get_args

from balance.games.kingdom.scenario import events, level, monsters, plan, steps, town

NEVER = 2**60
FAR = 1e18
CASTLE = 0
"""The castle's place among the buildings."""


def _matching(words: Any) -> Any:
    """Return a decorator which asserts that an enum's members are the words of a `Literal`, in the same order."""

    def check(members: type[IntEnum]) -> type[IntEnum]:
        assert [one.name.lower() for one in members] == list(get_args(words))
        return members

    return check


@_matching(events.EventTarget)
class MarchTarget(IntEnum):
    """What marching monsters head for. Lairs and waves use only the first four."""

    TOWN, TRADE_ROUTE, CONSTRUCTION, CASTLE, SHOPS = range(5)


@_matching(monsters.Preference)
class Prefers(IntEnum):
    HEROES, RANGED, BUILDINGS = range(3)


@_matching(town.Role)
class Role(IntEnum):
    ADVENTURER, ROBBER, GUARD, BUILDER = range(4)


@_matching(town.Use)
class Use(IntEnum):
    CASTLE, GUILD, SHOP, DEFENCE, DECORATION, OTHER = range(6)


class Stat(IntEnum):
    """Indices into a hero's `stats`. A class attacks with one of the first three."""

    STR, AGI, INT, LCK = range(4)


@_matching(level.Goal)
class Goal(IntEnum):
    SURVIVE, RAZE, BOSS, RAZE_KIND, GOLD, CHESTS, TRIPS, TRADE = range(8)


@_matching(events.RankName)
class Rank(IntEnum):
    PLAIN, VETERAN, ELITE, CHAMPION = range(4)


@_matching(town.Benefit)
class Benefit(IntEnum):
    ATK, DEF, HP, SIGHT, SPEED, POTION_HEAL, BOUNTY_XP, REPAIR, POISON, XP, CHEST_GOLD = range(11)
    LAIR_DAMAGE, REST_HEALING, MARKET_INCOME, BUILDING_HP, FROST_DURATION = range(11, 16)
    CLEANSING_RADIUS = 16


@_matching(town.CrewFirst)
class Work(IntEnum):
    SITES, UPGRADES, REPAIRS = range(3)


@_matching(plan.Action)
class Action(IntEnum):
    BUILD, UPGRADE, RESEARCH, ROAD, BOUNTY, EXPLORE, WARN, SCOUT = range(8)


@_matching(steps.Quantity)
class Quantity(IntEnum):
    """What a condition measures."""

    MINUTE, MINUTES_LEFT, GOLD, TAXES, HEROES, HERO_LEVEL, BUILDINGS, CASTLE_LEVEL, HEROES_LOST = range(9)
    BUILDINGS_LOST, LAIRS_RAZED, MONSTERS_SLAIN, CHESTS_OPENED, CARAVAN_TRIPS, CARAVANS_LOST = range(9, 15)
    BOUNTIES_POSTED, BOUNTIES_PAID, SPELLS_CAST, RAIDS, WAVES, WAVES_CLEARED = range(15, 21)
    SITES, BUILDINGS_DAMAGED, BUILT, HEROES_GEARED, SEEN = range(21, 26)


@_matching(events.HeroAction)
class HeroAction(IntEnum):
    CHANGE, LEAVE, BETRAY, SCATTER, SHUFFLE_LEVELS, SHUFFLE_STATS, SWAP_STATS, CLONE = range(8)
    JOIN = 8


class Terrain(IntEnum):
    GRASSLAND, FOREST, DESERT, MOUNTAIN, SWAMP, WATER = range(6)


class Purpose(IntEnum):
    """What a random stream is for."""

    MAP, LAIR_KIND, LAIR_SITE, GUARD, RAIDER, WILD, EVENT, INVADER, PACK, WAVE, PLACED = range(11)
    HERO, TOWER, CHESTS, PLAYER, SETTLERS, OVERSIGHT = range(11, 17)


class Origin(IntEnum):
    """The source of a monster. Summoned and split monsters inherit their parent's."""

    WILD, RAID, GUARD, INVASION, PRESSURE, BOSS, EVENT = range(7)


class Birth(IntEnum):
    SPAWNED, SUMMONED, SPLIT = range(3)


class MonsterMode(IntEnum):
    """How a monster moves when it has no target: roaming, marching, guarding a lair or walking to rebuild one."""

    ROAM, MARCH, HOLD, SETTLE = range(4)


class Activity(IntEnum):
    """What a hero does when it is not fighting. An idle hero chooses an activity on its next turn."""

    IDLE, EXPLORE, SHOP, WORK, HUNT, LOOT, ROB, ATTACK, RALLY, STORM, BOUNTY, WITHDRAW = range(12)
    RETREAT, REST = range(12, 14)


class Job(IntEnum):
    HERO, COLLECTOR, HAND, CARAVAN = range(4)


class BountyKind(IntEnum):
    """The kinds of bounty. The manual calls both `LAIR` and `MONSTER` kill bounties."""

    EXPLORE, LAIR, MONSTER, DEFEND, WARN = range(5)


class Stage(IntEnum):
    EMPTY, SITE, STANDING = range(3)


class Threat(IntEnum):
    SQUALOR, RESTLESS_DEAD, WILDS = range(3)


class Source(IntEnum):
    """The source of a raid: a lair from the map, an event or rebuilding, or the level's script."""

    MAP, EVENT, SCRIPT, REBUILT = range(4)


class Ending(IntEnum):
    """How a run ended. `NO_ROOM` and the limits are failures, which stop the simulation with an error."""

    PLAYING, FALLEN, WON, TIME, HEROES_LOST, BUILDINGS_LOST, CARAVANS_LOST, NO_ROOM = range(8)
    MONSTER_LIMIT, RAID_LIMIT, LAIR_LIMIT, PEOPLE_LIMIT, CHEST_LIMIT = range(8, 13)


class LogKind(IntEnum):
    """The kinds of entry in the event log."""

    LAIR_APPEARS, LAIR_FOUND, LAIR_PLUNDERED, LAIR_RAZED, SETTLERS, LAIR_RETURNS = range(6)
    BOSS_ARRIVES, BOSS_BEATEN, RAID_WARNING, RAID_LEAVES, RAID_CLEARED, EVENT = range(6, 12)
    PRESSURE_WARNING, PRESSURE_PACK, HERO_JOINS, HERO_REVIVED, HERO_LEVELS, HERO_DIES = range(12, 18)
    HERO_LEAVES, DEAD_ENLIST, BOUNTY, BOUNTY_RAISED, BOUNTY_PAID, BOUNTY_LAPSES = range(18, 24)
    PARTY_ATTACKS, ORDERED, BUILT, RESEARCH, ROAD, HEALING, SCOUTING, DESTROYED = range(24, 32)
    CASTLE_ATTACKED, BAILOUT, WORKER_DIES, CARAVAN_PAID, MONSTER_SLAIN = range(32, 37)
    HEALS, WARDS, LAST_STAND, SUMMONS, SPLITS, MARKS, STRUCK, BLESSED, HERO_KILLS, CASTS = range(37, 47)
    GRANT, REVEAL, FREE_BOUNTY = range(47, 50)

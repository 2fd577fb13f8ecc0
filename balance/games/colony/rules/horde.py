"""How many raiders come, in what groups, and when a group gives up."""

import numpy as np

from balance.core.compile import Record, rule

RAIDERS_PER_LANDING, MAX_HORDE = 20, 401
CHIEF_SHARE, ARCHER_SHARE = 0.1, 0.3
GLOW_SHARE = 0.15
SMALLEST_PACK, MOST_PACKS = 6, 3
FOOT_NIGHTS, SHIP_NIGHTS = 4, 3
HIGHEST_DRAW = 1.0 - 2.0**-53

SMALL, MEDIUM, BIG = range(3)
WAVES = np.array([(2, 0, 0), (1, 1, 1), (2, 2, 1)])
"""Melee raiders, archers and chiefs in a wave, by ship size."""


@rule
def difficulty_modifier(step: int, over_cap: float, settings: Record) -> float:
    return float(
        (step / 10 + 0.2) * (settings.server.raid_difficulty / 5) * (settings.world.difficulty / 2) * over_cap
    )


@rule
def horde_size(level: int, modifier: float, roll: float, settings: Record) -> int:
    """Compute the announced number of raiders. The factors are in the mod's order, so that rounding matches."""
    rules = settings.rules
    bonus = 1 + settings.players.count * rules.player_bonus
    spread = roll * (2 * rules.horde_spread) + (1 - rules.horde_spread)
    return 1 + int(
        min(settings.server.max_raiders, level / rules.levels_per_raider * modifier * bonus * spread)
    )


@rule
def over_cap_factor(horde: int, settings: Record) -> float:
    """Give the factor by which a horde over the cap multiplies its own modifier, and the next horde's size."""
    return float(max(1.0, horde / settings.server.max_raiders)) if settings.era.over_cap else 1.0


@rule
def landings(horde: int) -> tuple[int, int]:
    """The number of groups, and the size of each."""
    groups = max(1, horde // RAIDERS_PER_LANDING)
    return groups, -(-horde // groups)


@rule
def foot_ranks(size: int) -> tuple[int, int, int]:
    """Melee raiders, archers and chiefs in a group on foot."""
    chiefs, archers = max(1, int(CHIEF_SHARE * size)), max(1, int(ARCHER_SHARE * size))
    return max(0, size - chiefs - archers), archers, chiefs


@rule
def packs(size: int) -> int:
    """Count the packs of a group on foot. The mod sends about a third of it, and at least 6, to each destination."""
    return min(MOST_PACKS, -(-size // SMALLEST_PACK))


def total_on_foot(horde: int) -> int:
    groups, size = landings(horde)
    return groups * sum(foot_ranks(size))


@rule
def retreats(left: int, size: int, nightfalls: int, era: Record) -> bool:
    """Tell whether a group on foot, with `left` of its `size` alive, retreats after outlasting `nightfalls`."""
    share = era.retreat_share * size * (1 + nightfalls * era.retreat_grows)
    return left < int(share + era.retreat_rounding)


@rule
def glows(left: int, size: int, era: Record) -> bool:
    return bool(era.glow and left < int(GLOW_SHARE * size + 0.5))


@rule
def expiry_nights(by_ship: bool, settings: Record) -> int:
    """The nightfall, counted from its landing, at which a group leaves."""
    if not by_ship:
        return FOOT_NIGHTS
    return int(settings.server.ship_days) if settings.era.ship_days_setting else SHIP_NIGHTS


@rule
def ship_size(size: int) -> int:
    return SMALL if size <= 5 else MEDIUM if size <= 17 else BIG


@rule
def ship_raider_count(size: int) -> int:
    return 2 * size


@rule
def deaths_per_spawner(size: int, spawners: int) -> int:
    """Count the raider deaths that destroy one of a ship's spawners."""
    return ship_raider_count(size) // spawners + 1


@rule
def wave_is_due(alive: int, spawners: int) -> bool:
    return alive < 2 * spawners


@rule
def max_aboard(spawners: int) -> int:
    return 2 * spawners + 10

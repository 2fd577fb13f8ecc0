"""Citizens' and guards' stats, from their skills, gear and research."""

import numpy as np

from balance.core.compile import Record, rule
from balance.games.colony.rules.raiders import real_interval

JOBS = ("knight", "ranger", "druid", "huscarl", "marksman", "cavalry")
KNIGHT, RANGER, DRUID, HUSCARL, MARKSMAN, CAVALRY, PLAYER, CIVILIAN = range(8)

BASE_HEALTH, TOWER_HEALTH = 20.0, 20.0
HIT_CAP = 0.2
LOW_HEALTH, RETURN_HEALTH = 0.2, 0.75
HEALING = 1 / 100  # health per tick, for a fed citizen whom nobody attacks
RANGER_BASE_DAMAGE, REAL_ARROW_DAMAGE = 2.0, 2.0
CRITICAL_CHANCE, CRITICAL_BONUS, LOW_HEALTH_BONUS = 1 / 6, 0.5, 1.0
SPEAR, NEW_AXE = 6.0, 3.0  # damage; NEW_AXE is for builds that use an axe's wear as its damage
TAUNT_THREAT = 5.0
HORSE_SHARE, MOUNTED_ARROW_FACTOR = 0.2, 1.2

RESEARCH_LINES = (
    *("health", "melee_damage", "ranged_damage", "melee_armour", "ranged_armour", "blocking", "fleeing"),
    *("critical_hits", "shields", "retreat", "taunt", "arrows"),
)
EFFECT_LINES = RESEARCH_LINES[:7]
"""The lines whose effect grows with each research."""
RESEARCH = np.dtype(
    [*((line, "i8") for line in RESEARCH_LINES), ("effect", [(line, "f8") for line in EFFECT_LINES])],
    align=True,
)
"""How many researches of each line are finished, and the `effect` that they add up to."""
LONGEST_LINE = 6
TACTICS_TIER = 3  # the research tier that we assume gives shields, retreat, taunts and critical hits

SWORDS = {"wood": 6.0, "gold": 6.0, "stone": 7.0, "iron": 8.0, "diamond": 9.0, "netherite": 10.0}
"""A knight's damage with each sword."""
AXES = {"wood": 9.0, "gold": 9.0, "stone": 11.0, "iron": 11.0, "diamond": 11.0, "netherite": 12.0}
"""A huscarl's damage with each axe."""
OVER_TOOLTIP = 2.0
"""How much more a guard deals with a weapon than the attack damage that its tooltip gives."""
ARMOUR_SETS = {
    "bare": (0.0, 0.0),
    "leather": (7.0, 0.0),
    "gold": (11.0, 0.0),
    "chain": (12.0, 0.0),
    "iron": (15.0, 0.0),
    "plate": (20.0, 0.0),
    "diamond": (20.0, 8.0),
    "netherite": (20.0, 12.0),
}
"""Armour and toughness of a full set."""


@rule
def shoots(job: int) -> bool:
    return job in (RANGER, MARKSMAN)


@rule
def fights_hand_to_hand(job: int) -> bool:
    return job in (KNIGHT, HUSCARL, CAVALRY)


@rule
def trains_as_knight(job: int) -> bool:
    """Tell whether a job gets the knights' armour, blocking and taunt research. Cavalry do not."""
    return job in (KNIGHT, HUSCARL)


@rule
def ignore_chance(job: int, research: Record) -> float:
    """Give the chance that a citizen ignores a hit outright."""
    return float(research.effect.blocking * trains_as_knight(job))


@rule
def citizen_health(research: Record) -> float:
    return float(BASE_HEALTH + research.effect.health)


@rule
def guard_health(guard: Record, research: Record) -> float:
    """A guard's health, before the server's multiplier."""
    bonus = 0.0
    if fights_hand_to_hand(guard.job):
        bonus = (20.0 if guard.job == CAVALRY else 15.0) + guard.stamina
    elif guard.job == DRUID:
        bonus = 12.0 + guard.mana / 2
    tower = TOWER_HEALTH if guard.in_tower else 0.0
    return float(citizen_health(research) + 2 * guard.hut_level + tower + bonus)


@rule
def guard_damage(guard: Record, research: Record, settings: Record) -> tuple[float, float, float]:
    """Compute a guard's damage per hit.

    Return its fixed part, the part that low health and critical hits multiply, and the share that ignores armour.
    """
    era, piercing = settings.era, 0.5 + guard.adaptability / 200
    if not guard.armed:
        return 0.0, 0.0, 0.0
    if not shoots(guard.job):
        hit = (_weapon_damage(guard, era) + research.effect.melee_damage) * settings.server.guard_damage
        hit = float(int(hit)) if era.whole_damage else hit
        # A huscarl strikes twice in one tick, so only the larger part lands: the one that ignores armour.
        return (0.0, hit * piercing, 1.0) if guard.job == HUSCARL else (0.0, hit, 0.0)

    arrows = guard.arrows and research.arrows > 0
    agility = float(guard.agility // 5) if era.whole_damage else guard.agility / 5
    scaled = agility + guard.power + research.effect.ranged_damage + REAL_ARROW_DAMAGE * arrows
    factor, second = settings.server.ranger_damage * era.ranger_factor, 1.0
    if guard.job == MARKSMAN:
        # A real arrow hits again in the same tick, and only that hit's excess over the first counts.
        second = 10 * piercing if arrows else 1.0
        factor = settings.server.ranger_damage * (1 - piercing) * second
    return RANGER_BASE_DAMAGE * factor, (scaled + era.ranger_bonus) * factor, 1 - 1 / second


@rule
def _weapon_damage(guard: Record, era: Record) -> float:
    if guard.job == HUSCARL:
        weapon = guard.weapon if era.axes_count else NEW_AXE
    else:
        weapon = guard.weapon * era.sword_factor if guard.job == KNIGHT else SPEAR
    sharpness = (guard.sharpness + 1) / 2 if guard.sharpness > 0 else 0.0
    return float(weapon + sharpness * era.enchantment_share)


@rule
def guard_interval(job: int, adaptability: int, era: Record) -> int:
    if fights_hand_to_hand(job):
        return real_interval(max(16, 32 - adaptability // (2 if job == HUSCARL else 3)))
    return real_interval(max(20, 60 - era.ranger_haste * adaptability) if job == RANGER else 40)


@rule
def guard_armour(job: int, research: Record, worn: float) -> float:
    if job in (DRUID, CAVALRY):
        return worn
    bonus = research.effect.ranged_armour if shoots(job) else research.effect.melee_armour
    return float(int(worn * (1 + bonus)))


@rule
def after_protection(levels: int, era: Record) -> float:
    """The share of a hit that Protection enchantments let through."""
    return 1 - 0.04 * min(20, levels) if era.protection_counts else 1.0

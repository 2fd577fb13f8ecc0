"""Citizens' and guards' stats. Combat research is one tier, which picks an entry of each list."""

import numpy as np

from balance.core.compile import rule

JOBS = ("knight", "ranger", "druid")
KNIGHT, RANGER, DRUID, PLAYER, CIVILIAN = range(5)

BASE_HEALTH, TOWER_HEALTH = 20.0, 20.0
HIT_CAP = 0.2
LOW_HEALTH, RETURN_HEALTH = 0.2, 0.75
RANGER_TICKS, DRUID_TICKS = 65, 45
RANGER_BASE_DAMAGE = 2.0
CRITICAL_CHANCE, CRITICAL_BONUS, LOW_HEALTH_BONUS = 1 / 6, 0.5, 1.0
TACTICS_TIER = 3  # shields, retreat and critical hits

HEALTH_RESEARCH = np.array([0.0, 2, 4, 6, 8, 10])
DAMAGE_RESEARCH = np.array([0.0, 0.5, 1, 1.5, 2, 4])
ARMOUR_RESEARCH = np.array([0.0, 0.05, 0.1, 0.25, 0.5, 1])
IGNORE_RESEARCH = np.array([0.0, 0.05, 0.1, 0.25, 0.5, 0.5])
FLEEING_RESEARCH = np.array([0.0, 0.2, 0.3, 0.4, 0.75, 0.75])

SWORDS = {"wood": 6.0, "stone": 7.0, "iron": 8.0, "diamond": 9.0, "netherite": 10.0}
"""A knight's damage with each sword."""
ARMOUR_SETS = {
    "bare": (0.0, 0.0),
    "leather": (7.0, 0.0),
    "gold": (11.0, 0.0),
    "chain": (12.0, 0.0),
    "iron": (15.0, 0.0),
    "diamond": (20.0, 8.0),
    "netherite": (20.0, 12.0),
}
"""Armour and toughness of a full set."""


@rule
def citizen_health(tier: int) -> float:
    return float(BASE_HEALTH + HEALTH_RESEARCH[tier])


@rule
def guard_health(job: int, tier: int, hut_level: int, in_tower: bool, health_skill: int) -> float:
    """Before the server's multiplier. `health_skill` is a knight's Stamina or a druid's Mana."""
    bonus = 15.0 + health_skill if job == KNIGHT else 12.0 + health_skill / 2 if job == DRUID else 0.0
    return citizen_health(tier) + 2 * hut_level + (TOWER_HEALTH if in_tower else 0.0) + bonus


@rule
def guard_damage(job: int, tier: int, sword: float, attack_skill: int) -> tuple[float, float]:
    """The fixed part of a hit, and the part that low health and critical hits multiply.

    `attack_skill` is a knight's Adaptability or a ranger's Agility.
    """
    if job == KNIGHT:
        return 0.0, sword + DAMAGE_RESEARCH[tier]
    if job == RANGER:
        return RANGER_BASE_DAMAGE, attack_skill / 5 + DAMAGE_RESEARCH[tier]
    return 0.0, 0.0


@rule
def guard_interval(job: int, attack_skill: int) -> int:
    if job == KNIGHT:
        # Attacks are tried every 5 ticks, and the delay must be strictly over.
        return 5 * (max(16, 32 - attack_skill // 3) // 5 + 1)
    return RANGER_TICKS if job == RANGER else DRUID_TICKS


@rule
def guard_armour(job: int, tier: int, worn: float) -> float:
    return worn if job == DRUID else float(int(worn * (1 + ARMOUR_RESEARCH[tier])))

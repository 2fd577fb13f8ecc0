"""A raider's stats, the damage that it takes, and what it drops."""

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.games.colony.rules.tribes import AMAZON, BARBARIAN, DROWNED, EGYPTIAN, NORSEMEN, PIRATE

ROLES = ("melee", "archer", "chief")
MELEE, ARCHER, CHIEF = range(3)

LOOK_TICKS = 80
CAMP_TICKS = 1500
INVULNERABLE_TICKS = 40
LIFE_TICKS = 36_000
MAX_HEALTH, MAX_ARMOUR, MAX_DAMAGE = 1024.0, 30.0, 20.0
SCALED_POINTS, HEALTH_PER_POINT = 7.0, 0.03
REFLECTED_ABOVE, REFLECT_CHANCE = 30.0, 0.2
IMMUNE_FROM = 1.4  # the modifier from which traps do nothing, in builds with no health floor for them
CHARGES_FROM = 2.3  # the modifier from which melee raiders outrun citizens
FARTHEST_THREAT, NEAREST_THREAT, WOUNDED_THREAT = 3.0, 7.0, 2.0

#                        barbarian egyptian amazon norsemen pirate drowned
CHIEF_HEALTH = np.array([1.5, 4.5, 1.5, 1.5, 1.3, 2.0])
CHIEF_DAMAGE = np.array([1.0, 1.0, 1.0, 1.0, 2.0, 0.0])

LOOT = np.array(
    [
        [(97, 3, 14, 1), (95, 5, 10, 1), (121, 30, 41, 1)],
        [(95, 15, 0, 1), (95, 5, 10, 1), (113, 30, 3, 1)],
        [(100, 5, 15, 1), (100, 5, 15, 1), (190, 30, 80, 1)],
        [(95, 5, 10, 1), (95, 5, 10, 1), (125, 50, 10, 2)],
        [(90, 4, 6, 1), (95, 5, 10, 1), (145, 30, 25, 1)],
        [(90, 4, 6, 1), (95, 5, 10, 1), (145, 30, 25, 1)],
    ]
)
"""Loot tables by tribe and role: total weight, weight of the tome, weight of weapons and shields, draws per death."""


@rule
def raider_health(level: int, modifier: float, tribe: int, role: int, settings: Record) -> float:
    """Compute a raider's maximum health. A modpack's multiplier, `raiders.health`, applies after the game's limits."""
    factor = CHIEF_HEALTH[tribe] if role == CHIEF else 1.5 if tribe == DROWNED else 1.0
    if tribe == NORSEMEN:
        factor = settings.era.norse_health[role]
    return float(
        min(MAX_HEALTH, max(1.0, (10 + 0.025 * level) * modifier * factor)) * settings.raiders.health
    )


@rule
def raider_damage(level: int, modifier: float, tribe: int, role: int, settings: Record) -> float:
    bonus = CHIEF_DAMAGE[tribe] if role == CHIEF else 0.0
    return float(min(MAX_DAMAGE, 2 + modifier * min(3, level // 400) + bonus) * settings.raiders.damage)


@rule
def real_interval(delay: int) -> int:
    """Convert a nominal attack delay to the real interval in ticks.

    The mod tries an attack every 5 ticks, and allows it only once strictly more than the delay has passed.
    """
    return 5 * (delay // 5 + 1)


@rule
def raider_interval(modifier: float, tribe: int, role: int, settings: Record) -> int:
    era, difficulty = settings.era, settings.server.raid_difficulty
    if not shoots(tribe, role):
        return real_interval(era.melee_delay - era.melee_haste * difficulty)
    delay = int(max(20.0, 60 - era.archer_haste * difficulty * modifier))
    return real_interval(delay * (era.amazon_archer_factor if tribe == AMAZON and role == ARCHER else 1))


@rule
def raider_armour(
    modifier: float, tribe: int, role: int, better_set: bool, settings: Record
) -> tuple[float, float]:
    """Compute a raider's armour and toughness, including the armour that it wears."""
    worn, toughness = worn_armour(tribe, role, better_set)
    armour = base_armour(modifier, tribe, role, settings.era) + worn
    return limited_armour(armour * settings.raiders.armour), toughness


@rule
def base_armour(modifier: float, tribe: int, role: int, era: Record) -> float:
    if tribe == NORSEMEN:
        return float(era.norse_armour_factor[role] * modifier + era.norse_armour[role])
    if role != CHIEF:
        return 0.25 if tribe == DROWNED else modifier
    if tribe in (PIRATE, DROWNED):
        return -1.0
    return (4 if tribe == AMAZON else 2) * modifier


@rule
def worn_armour(tribe: int, role: int, better_set: bool) -> tuple[float, float]:
    """Give the armour and toughness that a raider wears. A pirate chief has one of two sets, with equal odds."""
    if role == CHIEF and tribe in (PIRATE, DROWNED):
        return (20.0, 8.0) if better_set else (15.0, 0.0)
    return 12.0 if role == CHIEF and tribe == BARBARIAN else 0.0, 0.0


@rule
def limited_armour(armour: float) -> float:
    return min(MAX_ARMOUR, max(0.0, armour))


def raider_speed(modifier: float) -> float:
    return 0.3 if modifier >= 2.4 else 0.25


@rule
def outrun_citizens(modifier: float) -> bool:
    """Tell whether melee raiders charge faster than a citizen runs. Under this modifier they only keep pace."""
    return modifier >= CHARGES_FROM


@inlined_rule
def starting_threat(nearness: float, health_share: float) -> float:
    """Work out the threat of a target that a raider has just noticed.

    `nearness` runs from 0 at the edge of the raider's sight to 1 beside it.
    """
    return (
        FARTHEST_THREAT + (NEAREST_THREAT - FARTHEST_THREAT) * nearness + WOUNDED_THREAT * (1 - health_share)
    )


@rule
def shoots(tribe: int, role: int) -> bool:
    return role == ARCHER or (role == CHIEF and tribe in (EGYPTIAN, AMAZON))


@rule
def softness(toughness: float) -> float:
    """The points of armour that each point of a hit cuts through."""
    return 1 / (2 + toughness / 4)


@inlined_rule
def after_armour(damage: float, armour: float, softness: float) -> float:
    """Reduce damage by Minecraft's armour formula.

    Each effective point of armour removes 4 %. The effective points are `armour - softness * damage`, but at least
    a fifth of `armour` and at most 20.
    """
    # Expanded, so that as few operations as possible depend on `damage`, which is computed last.
    share = (1 - 0.04 * armour) + 0.04 * softness * damage
    return damage * max(0.2, min(1 - 0.008 * armour, share))


@rule
def environment_hit_chance(
    hit: float, health: float, max_health: float, modifier: float, era: Record
) -> float:
    """Give the chance that environmental damage, such as a trap's, affects a raider.

    Some builds set a floor on its health, and ignore entirely a hit that would take it below that.
    """
    if era.trap_floor:
        return 1.0 if (health - hit) / max_health >= min(0.6, 0.2 + modifier / 10) else 0.0
    return 0.0 if modifier >= IMMUNE_FROM else 1 / max(1, int(2 * modifier))


@rule
def scaled_player_hit(hit: float, max_health: float, bane: int) -> float:
    """Compute a player's damage before armour. Its first 7 points each deal 3 % of maximum health, if that is more."""
    scaled = min(hit, SCALED_POINTS)
    return max(hit, hit - scaled + HEALTH_PER_POINT * scaled * max_health * (1 + bane / 5))


@rule
def reflected_damage(hit: float, roll: float) -> float:
    return hit / 2 if hit > REFLECTED_ABOVE and roll < REFLECT_CHANCE else 0.0


@rule
def damage_to_player(damage: float, world_difficulty: int) -> float:
    """Scale a raider's damage by world difficulty, which Minecraft does only for hits on players."""
    if world_difficulty == 1:
        return min(damage, damage / 2 + 1)
    return damage * 1.5 if world_difficulty == 3 else damage

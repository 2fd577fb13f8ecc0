"""Resolving one attack. Of the hits on a unit in one step, only the largest counts, as in Minecraft."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw
from balance.games.colony.engine import deaths, state, targets
from balance.games.colony.engine.state import STEP_TICKS
from balance.games.colony.rules import guards, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND

BLOCKED_SHARE, LEAST_BLOCKED_DAMAGE = 0.5, 0.5


@inlined_rule
def _wound(battle: Record, target: Record, damage: float, lands: bool) -> float:
    """Apply a hit if it `lands`, and return the health lost. A second hit in a step deals only its excess."""
    # Branch-free, because a mispredicted branch costs more than the arithmetic that it would skip.
    taken = target.worst_hit * (target.safe_until > battle.now)
    target.worst_hit = max(taken, damage * lands)
    lost = min(target.health, target.worst_hit - taken)
    target.health -= target.worst_hit - taken
    target.safe_until = max(target.safe_until, (battle.now + STEP_TICKS) * lands)
    return float(lost)


@inlined_rule
def guard_strikes(battle: Record, guard: Record, index: int) -> None:
    """Resolve a guard's attack on its target. `index` is the guard's index in `battle.units`."""
    raider = battle.units[guard.target]
    roll = draw(battle)
    critical = roll < guard.accuracy * battle.critical_chance
    desperate = guard.health <= guards.LOW_HEALTH * guard.max_health
    factor = (1 + critical * guards.CRITICAL_BONUS) * (1 + desperate * guards.LOW_HEALTH_BONUS)
    hit = guard.fixed_damage + guard.damage * factor
    pierced = hit * guard.piercing
    damage = pierced + raiders.after_armour(hit - pierced, raider.armour, raider.softness)
    lost = _wound(battle, raider, damage, roll < guard.accuracy)
    battle.ledger.dealt[guard.kind, raider.kind] += lost
    if raider.health <= 0:
        deaths.raider_dies(battle, raider)
    else:
        targets.provoke(battle, raider, index, lost + guard.taunt)


@rule
def player_strikes(battle: Record, player: Record, index: int) -> None:
    """Resolve a player's attack on its target, and any damage that is reflected back."""
    raider, players = battle.units[player.target], battle.settings.players
    if raider.safe_until > battle.now and raider.worst_hit == state.INVULNERABLE:
        return
    hit = raiders.scaled_player_hit(players.hit, raider.max_health, players.bane)
    damage = raiders.after_armour(hit, raider.armour, raider.softness) * battle.drawn.effort
    lost = _wound(battle, raider, damage, True)
    battle.ledger.dealt[guards.PLAYER, raider.kind] += lost
    if raider.health <= 0:
        battle.player_kills += 1
        deaths.raider_dies(battle, raider)
    else:
        targets.provoke(battle, raider, index, lost)
    player.health -= raiders.reflected_damage(players.hit, draw(battle))
    if player.health <= 0:
        deaths.player_dies(battle, player)


@inlined_rule
def raider_strikes(battle: Record, raider: Record) -> None:
    """Resolve a raider's attack on its target: the chance to hit, then armour, enchantments and shield."""
    target = battle.units[raider.target]
    knocked_back = battle.now + STEP_TICKS - raider.interval < raider.safe_until  # hit since its last attack
    contact = battle.contact[int(knocked_back)]  # a table, because a branch here is often mispredicted
    roll, chance = draw(battle), raider.accuracy * contact * target.hittable[raider.melee]
    damage = raiders.after_armour(_before_armour(battle, raider, target), target.armour, target.softness)
    damage *= target.unprotected[raider.melee]
    lands = roll < chance
    if roll < chance * target.shield_share and target.state == state.FIGHTING:
        damage = max(LEAST_BLOCKED_DAMAGE, damage * (1 - BLOCKED_SHARE))
        lands = damage < target.health - state.NO_HEALTH  # a blocked hit cannot kill
    battle.ledger.taken[target.kind, raider.kind] += _wound(battle, target, damage, lands)
    if target.health < state.NO_HEALTH:
        if target.kind == guards.PLAYER:
            deaths.player_dies(battle, target)
        else:
            deaths.citizen_dies(battle, target, raider.kind)


@inlined_rule
def _before_armour(battle: Record, raider: Record, target: Record) -> float:
    """Compute a raider's hit before armour: scaled by difficulty for a player, and capped for a citizen."""
    if target.kind == guards.PLAYER:
        return raiders.damage_to_player(raider.damage, battle.settings.world.difficulty)
    hit = raider.damage * target.mounted[raider.melee]
    return float(min(hit, guards.HIT_CAP * target.max_health) * target.damage_share)


@rule
def spring_trap(battle: Record, raider: Record, ticks: int) -> None:
    """Roll for a trap hitting a raider in the `ticks` until its next turn.

    One roll is enough, because a raider's turns are further apart than the mod's cooldown on such damage.
    """
    defences = battle.settings.defences
    lands = raiders.environment_hit_chance(
        defences.trap_damage, raider.health, raider.max_health, battle.modifier, battle.settings.era
    )
    if draw(battle) < lands * defences.trap_rate * ticks / (60 * TICKS_PER_SECOND):
        damage = raiders.after_armour(defences.trap_damage, raider.armour, raider.softness)
        battle.ledger.dealt[state.NO_JOB, raider.kind] += _wound(battle, raider, damage, True)
        if raider.health <= 0:
            deaths.raider_dies(battle, raider)

"""One attack, and the death that it may cause. Of the hits on a unit in one step, only the largest counts."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw, draw_below
from balance.games.colony.engine import population, state
from balance.games.colony.engine.state import STEP_TICKS
from balance.games.colony.rules import calendar, guards, level, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND

BLOCKED_SHARE, LEAST_BLOCKED_DAMAGE = 0.5, 0.5


@inlined_rule
def _wound(battle: Record, target: Record, damage: float, lands: bool) -> float:
    """Land a hit, and return the health that it cost."""
    # Arithmetic, since a branch on a random outcome costs more than the sum that it would skip.
    taken = target.worst_hit * (target.safe_until > battle.now)
    target.worst_hit = max(taken, damage * lands)
    lost = min(target.health, target.worst_hit - taken)
    target.health -= target.worst_hit - taken
    target.safe_until = max(target.safe_until, (battle.now + STEP_TICKS) * lands)
    return float(lost)


@inlined_rule
def guard_strikes(battle: Record, guard: Record) -> None:
    raider = battle.units[guard.target]
    roll = draw(battle)
    critical = roll < guard.accuracy * battle.critical_chance
    desperate = guard.health <= guards.LOW_HEALTH * guard.max_health
    factor = (1 + critical * guards.CRITICAL_BONUS) * (1 + desperate * guards.LOW_HEALTH_BONUS)
    hit = guard.fixed_damage + guard.damage * factor
    if guard.piercing > 0:
        damage = hit * guard.piercing + raiders.after_armour(
            hit * (1 - guard.piercing), raider.armour, raider.softness
        )
    else:
        damage = raiders.after_armour(hit, raider.armour, raider.softness)
    battle.ledger.dealt[guard.kind, raider.kind] += _wound(battle, raider, damage, roll < guard.accuracy)
    if raider.health <= 0:
        raider_dies(battle, raider)


@rule
def player_strikes(battle: Record, player: Record) -> None:
    raider, players = battle.units[player.target], battle.settings.players
    if raider.safe_until > battle.now and raider.worst_hit == state.INVULNERABLE:
        return
    hit = raiders.scaled_player_hit(players.hit, raider.max_health, players.bane)
    damage = raiders.after_armour(hit, raider.armour, raider.softness)
    battle.ledger.dealt[guards.PLAYER, raider.kind] += _wound(battle, raider, damage, True)
    if raider.health <= 0:
        raider_dies(battle, raider)
    player.health -= raiders.reflected_damage(players.hit, draw(battle))
    if player.health <= 0:
        _player_dies(battle, player)


@inlined_rule
def raider_strikes(battle: Record, raider: Record) -> None:
    target = battle.units[raider.target]
    roll, chance = draw(battle), raider.accuracy * target.hittable[raider.melee]
    damage = raiders.after_armour(_before_armour(battle, raider, target), target.armour, target.softness)
    damage *= target.unprotected[raider.melee]
    blocked = roll < chance * target.shield_share
    damage = max(blocked * LEAST_BLOCKED_DAMAGE, damage * (1 - blocked * BLOCKED_SHARE))
    battle.ledger.taken[target.kind, raider.kind] += _wound(battle, target, damage, roll < chance)
    if target.health < target.falters_at:
        _falter(battle, target, raider.kind)


@inlined_rule
def _before_armour(battle: Record, raider: Record, target: Record) -> float:
    if target.kind == guards.PLAYER:
        return raiders.damage_to_player(raider.damage, battle.settings.world.difficulty)
    hit = raider.damage * target.mounted[raider.melee]
    return float(min(hit, guards.HIT_CAP * target.max_health) * target.damage_share)


@rule
def _falter(battle: Record, unit: Record, role: int) -> None:
    """A defender starts to retreat, or dies."""
    if unit.health >= state.NO_HEALTH:
        state.take_flight(battle, unit)
        unit.timer = battle.now + int(battle.settings.battle.retreat_seconds * TICKS_PER_SECOND)
        state.drop_target(battle, unit)
    elif unit.kind == guards.PLAYER:
        _player_dies(battle, unit)
    else:
        citizen_dies(battle, unit, role)


@rule
def _player_dies(battle: Record, player: Record) -> None:
    battle.player_deaths += 1
    state.leave(battle, battle.groups[player.group].defenders, player, state.AWAY)
    player.health = player.max_health
    player.due = max(player.due, battle.now + int(battle.settings.players.respawn_seconds * TICKS_PER_SECOND))


@rule
def citizen_dies(battle: Record, unit: Record, role: int) -> None:
    """Count a death by a raider of this role, or with `NO_ROLE` by an accident."""
    people = battle.people
    battle.ledger.deaths[unit.kind, role] += 1
    if unit.kind == guards.CIVILIAN:
        state.leave(battle, battle.civilians, unit, state.DEAD)
        population.lose_civilian(people, draw(battle))
        battle.civilians_lost += 1
        event = state.CIVILIAN_FELL
    else:
        if unit.state != state.AWAY:
            state.leave(battle, battle.groups[unit.group].defenders, unit, state.DEAD)
        unit.state = state.DEAD
        population.lose_guard(people, unit.post, unit.kind != guards.CAVALRY)
        battle.guards_lost += 1
        battle.searchers -= 1
        event = state.GUARD_FELL
    state.log_event(battle, state.ACCIDENT if role == state.NO_ROLE else event, unit.group, unit.kind)
    population.take_census(people, battle.settings)
    battle.losses = level.GUARD_WEIGHT * battle.guards_lost + level.CIVILIAN_WEIGHT * battle.civilians_lost
    battle.loss_share = battle.losses / people.capacity
    if calendar.is_rout(battle.loss_share, battle.settings):
        battle.outcome, battle.wind_up, battle.running = state.MERCY, calendar.WIND_UP_AT_END, 0


@rule
def spring_trap(battle: Record, raider: Record, ticks: int) -> None:
    """At most one trap between a raider's turns, which are further apart than the mod's cooldown."""
    defences = battle.settings.defences
    lands = raiders.environment_hit_chance(
        defences.trap_damage, raider.health, raider.max_health, battle.modifier, battle.settings.era
    )
    if draw(battle) < lands * defences.trap_rate * ticks / (60 * TICKS_PER_SECOND):
        damage = raiders.after_armour(defences.trap_damage, raider.armour, raider.softness)
        battle.ledger.dealt[state.NO_JOB, raider.kind] += _wound(battle, raider, damage, True)
        if raider.health <= 0:
            raider_dies(battle, raider)


@inlined_rule
def raider_dies(battle: Record, raider: Record) -> None:
    group = battle.groups[raider.group]
    if raider.state == state.STRAY:
        raider.state = state.GONE
        group.strays -= 1
    else:
        state.leave(battle, group.raiders, raider, state.DEAD)
    group.alive -= 1
    group.deaths += 1
    battle.killed += 1
    _drop_loot(battle, group.tribe, raider.kind)
    if (
        battle.settings.era.kills_break_spawners
        and group.spawners > 0
        and group.deaths % group.deaths_per_spawner == 0
    ):
        break_spawner(battle, raider.group)


@rule
def break_spawner(battle: Record, number: int) -> None:
    battle.groups[number].spawners -= 1
    state.log_event(battle, state.SPAWNER_BROKE, number, battle.groups[number].spawners)


@inlined_rule
def _drop_loot(battle: Record, tribe: int, role: int) -> None:
    total, tome = raiders.LOOT[tribe, role, 0], raiders.LOOT[tribe, role, 1]
    for _ in range(raiders.LOOT[tribe, role, 3]):
        roll = draw_below(battle, total)
        battle.tomes += roll < tome
        battle.weapons += (roll >= tome) & (roll < tome + raiders.LOOT[tribe, role, 2])

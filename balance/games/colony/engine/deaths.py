"""What follows from the death of a citizen, a player or a raider."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw, draw_below
from balance.games.colony.engine import defenders, population, state
from balance.games.colony.rules import calendar, guards, level, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND


@rule
def player_dies(battle: Record, player: Record) -> None:
    battle.player_deaths += 1
    state.leave(battle, battle.groups[player.group].defenders, player, state.AWAY)
    player.health = player.max_health
    player.due = max(player.due, battle.now + int(battle.settings.players.respawn_seconds * TICKS_PER_SECOND))


@rule
def citizen_dies(battle: Record, unit: Record, role: int) -> None:
    """Remove a dead citizen, update the loss share, and end the raid if that makes it a rout.

    `role` is that of the raider who killed the citizen, or `NO_ROLE` for any other cause.
    """
    people = battle.people
    battle.ledger.deaths[unit.kind, role] += 1
    if unit.kind == guards.CIVILIAN:
        state.leave(battle, battle.civilians, unit, state.DEAD)
        population.lose_civilian(people, draw(battle))
        battle.civilians_lost += 1
    else:
        if unit.state in (state.FIGHTING, state.FLEEING):
            state.leave(battle, battle.groups[unit.group].defenders, unit, state.DEAD)
        unit.state = state.DEAD
        population.lose_guard(people, unit.post, unit.kind != guards.CAVALRY)
        battle.guards_lost += 1
        battle.searchers -= 1
    state.log_event(battle, state.CITIZEN_DIED, unit.group, unit.kind * (state.NO_ROLE + 1) + role)
    population.take_census(people, battle.settings)
    battle.losses = level.GUARD_WEIGHT * battle.guards_lost + level.CIVILIAN_WEIGHT * battle.civilians_lost
    battle.loss_share = battle.losses / people.capacity
    if calendar.is_rout(battle.loss_share, battle.settings):
        battle.outcome, battle.wind_up, battle.running = state.MERCY, calendar.WIND_UP_AT_END, 0


@rule
def other_causes(battle: Record) -> None:
    """Roll for a citizen dying of something other than a raider. During a raid the mod counts that as a loss too."""
    living, settings = population.citizens(battle.people), battle.settings
    if draw(battle) >= settings.battle.other_deaths * living * state.COLONY_TICK / settings.day_ticks:
        return
    if not battle.civilians_placed:
        defenders.place_civilians(battle)
    before = draw_below(battle, living)
    for index in range(1, battle.defender_count + 1):
        unit = battle.units[index]
        if unit.kind != guards.PLAYER and unit.state != state.DEAD:
            if before == 0:
                citizen_dies(battle, unit, state.NO_ROLE)
                return
            before -= 1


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

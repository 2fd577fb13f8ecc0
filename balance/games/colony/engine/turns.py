"""What a unit does with its turn. Each function leaves the tick of the next turn in the unit's `due`."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw, draw_exponential
from balance.games.colony.engine import attacks, defenders, response, state, targets
from balance.games.colony.rules import guards, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND


@inlined_rule
def raider_turn(battle: Record, raider: Record, index: int) -> None:
    """Take a raider's turn: join the fight, call any defenders who are due, and attack a defender or civilian."""
    group = battle.groups[raider.group]
    if raider.state == state.MARCHING:
        if not group.running:
            raider.state = state.DEAD
            return
        group.marching -= 1
        if group.raiders.count == 0:
            response.roam(battle, group)
        state.enter(battle, group.raiders, index)
    if group.has_met and group.defenders.count == 0:
        response.roam(battle, group)
    while group.next_call <= battle.now:
        response.call_defender(battle, raider.group)
    engaged = (
        state.has_target(battle, raider)
        or targets.pick_by_threat(battle, raider, group.defenders)
        or _find_civilian(battle, raider)
    )
    ticks = raider.interval if engaged else raiders.LOOK_TICKS
    raider.due += ticks
    if engaged:
        attacks.raider_strikes(battle, raider)
    if battle.settings.defences.trap_rate > 0:
        attacks.spring_trap(battle, raider, ticks)


@inlined_rule
def _find_civilian(battle: Record, raider: Record) -> bool:
    """Roll for a raider finding a civilian, and target one. Return whether it now has a target."""
    if battle.now < battle.groups[raider.group].breached_at or draw(battle) >= battle.find_chance:
        return False
    if not battle.civilians_placed:
        defenders.place_civilians(battle)
    response.cry_for_help(battle, battle.groups[raider.group])
    raider.threat_lead = raiders.starting_threat(draw(battle), 1.0)
    return targets.pick_at_random(battle, raider, battle.civilians)


@inlined_rule
def defender_turn(battle: Record, unit: Record, index: int) -> None:
    """Strike a raider, start to flee, or go back to the post once the fight is over."""
    group = battle.groups[unit.group]
    if unit.state != state.FIGHTING:
        _reach_home(battle, unit)
    elif group.raiders.count == 0 and not _stays_aboard(battle, unit, group):
        state.leave(battle, group.defenders, unit, state.AT_POST)
        unit.timer = battle.now
    elif unit.health < unit.flees_at:
        _start_to_flee(battle, unit)
    else:
        unit.due += unit.interval
        if unit.kind == guards.PLAYER:
            defenders.heal(battle, unit, unit.interval)
        if unit.damage > 0 and (
            state.has_target(battle, unit) or targets.pick_at_random(battle, unit, group.raiders)
        ):
            if unit.kind == guards.PLAYER:
                attacks.player_strikes(battle, unit, index)
            else:
                attacks.guard_strikes(battle, unit, index)


@inlined_rule
def _stays_aboard(battle: Record, unit: Record, group: Record) -> bool:
    boards = unit.kind == guards.PLAYER and battle.settings.players.board_ships
    return bool(boards and group.running and group.spawners > 0)


@rule
def _start_to_flee(battle: Record, guard: Record) -> None:
    """Send a guard running for its hut. It strikes nobody on the way, and its attackers follow it."""
    state.drop_target(battle, guard)
    state.take_flight(battle, guard)
    walk = draw_exponential(battle, battle.settings.battle.retreat_seconds * TICKS_PER_SECOND)
    guard.due = battle.now + state.STEP_TICKS + int(walk)


@rule
def _reach_home(battle: Record, unit: Record) -> None:
    """End a defender's flight or rest. A guard whose chasers have kept up turns, and fights to the death."""
    if unit.state == state.AWAY:
        unit.state, unit.timer = state.AT_POST, battle.now
        return
    state.stand_ground(battle, unit)
    if unit.crowd > 0 and draw(battle) < battle.chase_share:
        unit.state, unit.flees_at, unit.due = state.FIGHTING, 0.0, battle.now + state.STEP_TICKS
        return
    state.leave(battle, battle.groups[unit.group].defenders, unit, state.AWAY)
    unit.health = guards.RETURN_HEALTH * unit.max_health
    unit.due = battle.now + int(battle.settings.battle.away_seconds * TICKS_PER_SECOND)

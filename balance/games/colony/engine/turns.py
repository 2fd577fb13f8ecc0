"""What a unit does with its turn. Each function leaves the tick of the next turn in the unit's `due`."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw, draw_exponential
from balance.games.colony.engine import attacks, defenders, state
from balance.games.colony.rules import guards, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND


@inlined_rule
def raider_turn(battle: Record, raider: Record, index: int) -> None:
    """Fight a defender who has room round them, or else look for civilians."""
    group = battle.groups[raider.group]
    if raider.state != state.FIGHTING:
        _approach(battle, raider, index)
        if raider.state == state.DEAD:
            return
    seen = raider.state == state.FIGHTING
    engaged = (
        state.has_target(battle, raider)
        or (seen and state.pick_target(battle, raider, group.defenders))
        or _find_civilian(battle, raider, battle.find_chance)
    )
    ticks = raider.interval if engaged else raiders.LOOK_TICKS
    raider.due += ticks
    if seen:
        battle.ticks_fought += ticks / group.raiders.count
    if engaged:
        attacks.raider_strikes(battle, raider)
    if battle.settings.defences.trap_rate > 0 and seen:
        attacks.spring_trap(battle, raider, ticks)


@inlined_rule
def _approach(battle: Record, raider: Record, index: int) -> None:
    """Bring a raider into the fight as its march ends. One that slips past joins once a cry for help is answered."""
    group, model = battle.groups[raider.group], battle.settings.battle
    if not group.running:
        state.drop_target(battle, raider)
        raider.state = state.DEAD
    elif raider.state == state.MARCHING and _find_civilian(
        battle, raider, model.slip_share * battle.exposure
    ):
        raider.state = state.SLIPPED
        raider.caught_at = battle.now + int(draw_exponential(battle, model.quick_seconds * TICKS_PER_SECOND))
        if not group.has_slipped:
            group.has_slipped = True
            state.log_event(battle, state.SLIPPED_PAST, raider.group, 0)
    elif raider.state == state.MARCHING or raider.caught_at <= battle.now:
        group.unseen -= 1
        state.enter(battle, group.raiders, index)


@inlined_rule
def _find_civilian(battle: Record, raider: Record, chance: float) -> bool:
    if battle.now < battle.groups[raider.group].start + battle.breach_ticks or draw(battle) >= chance:
        return False
    if not battle.civilians_placed:
        defenders.place_civilians(battle)
    return state.pick_target(battle, raider, battle.civilians)


@inlined_rule
def defender_turn(battle: Record, unit: Record, index: int) -> None:
    if unit.state == state.FLEEING:
        _flee(battle, unit)
        return
    group = battle.groups[unit.group]
    if unit.state == state.AWAY:
        state.enter(battle, group.defenders, index)
    if unit.kind == guards.PLAYER:
        defenders.heal(battle, unit, unit.interval)
    if group.raiders.count == 0:
        _move_on(battle, unit)
        return
    unit.due += unit.interval
    if unit.damage > 0 and (state.has_target(battle, unit) or state.pick_target(battle, unit, group.raiders)):
        if unit.kind == guards.PLAYER:
            attacks.player_strikes(battle, unit)
        else:
            attacks.guard_strikes(battle, unit)


@rule
def _flee(battle: Record, guard: Record) -> None:
    if guard.timer >= battle.now + state.STEP_TICKS:
        guard.due = guard.timer
        return
    state.leave(battle, battle.groups[guard.group].defenders, guard, state.AWAY)
    state.stand_ground(battle, guard)
    guard.health = guards.RETURN_HEALTH * guard.max_health
    guard.due = battle.now + int(battle.settings.battle.away_seconds * TICKS_PER_SECOND)


@inlined_rule
def _move_on(battle: Record, unit: Record) -> None:
    """With nobody to fight here, a guard returns to its post until it is called again. A player waits."""
    own, number = battle.groups[unit.group], _next_landing(battle, unit.group)
    if unit.kind == guards.PLAYER and (number == unit.group or (own.running and own.spawners > 0)):
        unit.due += unit.interval
        return
    state.leave(battle, own.defenders, unit, state.AWAY)
    defenders.set_out(battle, unit, number)
    defenders.heal(battle, unit, unit.due - battle.now)


@inlined_rule
def _next_landing(battle: Record, here: int) -> int:
    """Find the next landing with a raider in the fight, or else the first from `here` on that still runs."""
    quiet = here
    for offset in range(1, battle.group_count):
        number = (here + offset) % battle.group_count
        if battle.groups[number].raiders.count > 0:
            return int(number)
        if not battle.groups[quiet].running:
            quiet = number
    return int(quiet)

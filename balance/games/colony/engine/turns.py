"""What a unit does with its turn. Each function leaves the tick of the next turn in the unit's `due`."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw, draw_below
from balance.games.colony.engine import attacks, defenders, state
from balance.games.colony.engine.state import COLONY_TICK
from balance.games.colony.rules import guards, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND


@inlined_rule
def raider_turn(battle: Record, raider: Record) -> None:
    """Fight a defender who has room round them, or else look for civilians."""
    group = battle.groups[raider.group]
    engaged = (
        state.has_target(battle, raider)
        or state.pick_target(battle, raider, group.defenders)
        or _find_civilian(battle, raider, group)
    )
    ticks = raider.interval if engaged else raiders.LOOK_TICKS
    raider.due += ticks
    if engaged:
        attacks.raider_strikes(battle, raider)
    if battle.settings.defences.trap_rate > 0:
        attacks.spring_trap(battle, raider, ticks)


@inlined_rule
def _find_civilian(battle: Record, raider: Record, group: Record) -> bool:
    if battle.now < group.start + battle.breach_ticks or draw(battle) >= battle.find_chance:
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
    if group.raiders.count == 0:
        _move_on_or_wait(battle, unit)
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


@rule
def _move_on_or_wait(battle: Record, unit: Record) -> None:
    """With nobody left to fight here, go to the next landing that has somebody."""
    own = battle.groups[unit.group]
    if not (own.running and own.spawners > 0):
        for offset in range(1, battle.group_count):
            number = (unit.group + offset) % battle.group_count
            other = battle.groups[number]
            if other.running and other.raiders.count + other.spawners > 0:
                state.leave(battle, own.defenders, unit, state.AWAY)
                defenders.set_out(battle, unit, number)
                return
    # Waves and strays turn up only on colony ticks.
    unit.due = (battle.now // COLONY_TICK + 1) * COLONY_TICK + draw_below(battle, unit.interval)

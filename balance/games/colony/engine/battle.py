"""The main loop of a battle, which sets the order of its steps."""

from balance.core.compile import Record, inlined_rule, rule
from balance.games.colony.engine import course, deaths, groups, state, turns
from balance.games.colony.engine.state import COLONY_TICK, DEFENDERS, RAIDERS, STEP_TICKS
from balance.games.colony.rules.calendar import TICKS_PER_SECOND


@rule
def fight(battle: Record, last_tick: int) -> None:
    """Simulate the battle until every group has ended, or until `last_tick`.

    In each step of 10 ticks the defenders act, and then the raiders. Every 500 ticks comes the mod's periodic
    update, the colony tick: a citizen may die of another cause, and each group is updated.
    """
    battle.now = battle.groups[0].start
    for number in range(battle.group_count):
        battle.now = min(battle.now, battle.groups[number].start)
    while battle.running > 0:
        if battle.now >= last_tick:
            battle.outcome = state.UNFINISHED
            return
        _play_to_colony_tick(battle)
        if battle.running > 0 and battle.now < last_tick:
            deaths.other_causes(battle)
        for number in range(battle.group_count):
            if battle.running > 0 and battle.groups[number].running and battle.now < last_tick:
                groups.colony_tick(battle, number)


@rule
def _play_to_colony_tick(battle: Record) -> None:
    end = battle.now + COLONY_TICK
    is_over = groups.all_defeated(battle)
    while battle.now < end and not is_over:
        slot = state.wheel_slot(battle.now)
        if battle.wheel[DEFENDERS, slot] | battle.wheel[RAIDERS, slot]:  # most steps of a march are empty
            _defenders_act(battle)
            _raiders_act(battle)
            if battle.running == 0:
                return
            is_over = groups.all_defeated(battle)
        if battle.recording and (battle.now + STEP_TICKS) % TICKS_PER_SECOND == 0:
            course.note_course(battle, False)
        battle.now += STEP_TICKS
    if battle.recording:
        course.note_course(battle, False)
    battle.now = end


@inlined_rule
def _take_queue(battle: Record, side: int) -> int:
    """Empty one side's queue for this step, and return the index of its first unit."""
    slot = state.wheel_slot(battle.now)
    first: int = battle.wheel[side, slot]
    battle.wheel[side, slot] = state.NOBODY
    return first


@inlined_rule
def _defenders_act(battle: Record) -> None:
    index = _take_queue(battle, DEFENDERS)
    while index != state.NOBODY:
        unit = battle.units[index]
        following = unit.next
        if unit.state != state.DEAD:
            if unit.due < battle.now + STEP_TICKS:
                turns.defender_turn(battle, unit, index)
            if unit.state != state.AT_POST:
                state.schedule(battle, DEFENDERS, index)
        index = following


@inlined_rule
def _raiders_act(battle: Record) -> None:
    index = _take_queue(battle, RAIDERS)
    while index != state.NOBODY and battle.running > 0:
        raider = battle.units[index]
        following = raider.next
        if raider.state != state.DEAD:
            if raider.due < battle.now + STEP_TICKS:
                turns.raider_turn(battle, raider, index)
            state.schedule(battle, RAIDERS, index)
        else:
            raider.state = state.GONE
        index = following


@rule
def nightfalls_outlasted(outcome: int, end_tick: int, day_ticks: int) -> int:
    """Count the later nightfalls at which the raid was still running, without the one at which it expired."""
    return end_tick // day_ticks - (outcome == state.EXPIRED)

"""The course of a battle: who is where, second by second. Only a replay records it."""

from balance.core.compile import Record, rule
from balance.games.colony.engine import population, state
from balance.games.colony.rules import guards

MEASURES = (
    "civilians",
    "guards",
    "raiders",
    "fighting",
    "killed",
    "spawners",
    "defenders",
    "fleeing",
    "fallen",
)
"""The first two are the colony's, and are logged under its first group."""
FIRST_KIND = 100
"""A change in a measure is an event of this kind plus its index, whose detail is the new value."""
assert len(MEASURES) == state.COURSE_MEASURES


@rule
def begin_course(battle: Record) -> None:
    for number in range(battle.group_count):
        for measure in range(state.COURSE_MEASURES):
            battle.noted[number, measure] = 0
    note_course(battle, True)


@rule
def note_course(battle: Record, always: bool) -> None:
    """Log every measure that has changed. Once the log is nearly full, only a battle's end is noted."""
    if not always and battle.event_count >= state.MAX_COURSE:
        return
    serving = population.guards_serving(battle.people)
    _note(battle, 0, 0, population.citizens(battle.people) - serving)
    _note(battle, 0, 1, serving)
    for number in range(battle.group_count):
        group, fleeing, fallen = battle.groups[number], 0, 0
        for index in range(1, battle.defender_count + 1):
            unit = battle.units[index]
            if unit.group == number and unit.kind != guards.CIVILIAN:
                fleeing += unit.state == state.FLEEING
                fallen += unit.state == state.DEAD
        raiders = group.alive * group.running
        counts = (
            raiders,
            group.raiders.count,
            group.deaths,
            group.spawners,
            group.defenders.count - fleeing,
            fleeing,
            fallen,
        )
        for place, count in enumerate(counts):
            _note(battle, number, 2 + place, count)


@rule
def _note(battle: Record, number: int, measure: int, value: int) -> None:
    if battle.noted[number, measure] != value:
        battle.noted[number, measure] = value
        state.log_event(battle, FIRST_KIND + measure, number, value)

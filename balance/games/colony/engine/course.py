"""Recording a battle's head counts, second by second, for a replay. Ordinary runs skip this."""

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
"""The counts that are recorded. The first two describe the whole colony, and are logged under group 0."""
FIRST_KIND = 100
"""A change in `MEASURES[i]` is logged as an event of kind `FIRST_KIND + i`, with the new value as its detail."""
assert len(MEASURES) == state.COURSE_MEASURES


@rule
def begin_course(battle: Record) -> None:
    for number in range(battle.group_count):
        for measure in range(state.COURSE_MEASURES):
            battle.noted[number, measure] = 0
    note_course(battle, True)


@rule
def note_course(battle: Record, always: bool) -> None:
    """Log every measure that has changed. Once the log is nearly full, do so only if `always` is set."""
    if not always and battle.event_count >= state.MAX_COURSE:
        return
    serving = population.guards_serving(battle.people)
    _log_if_changed(battle, 0, 0, population.citizens(battle.people) - serving)
    _log_if_changed(battle, 0, 1, serving)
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
            _log_if_changed(battle, number, 2 + place, count)


@rule
def _log_if_changed(battle: Record, number: int, measure: int, value: int) -> None:
    if battle.noted[number, measure] != value:
        battle.noted[number, measure] = value
        state.log_event(battle, FIRST_KIND + measure, number, value)

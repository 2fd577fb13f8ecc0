"""What monsters and people have in common, how each side finds the other, and how they are woken.

People are the crown's workers, in the first slots, and then the heroes. A unit that finds nothing near works
out how soon anything could be, and does not look again until then. Whatever it could not have foreseen, such
as a newcomer, wakes it. Sleeping changes nothing that happens.
"""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import FAR, Job, Role
from balance.games.kingdom.engine.world.fields import Part
from balance.games.kingdom.engine.world.geometry import POINTS, length, locate, nearest, wake_time
from balance.games.kingdom.rules.clock import HERO_TURN, MONSTER_TURN, SECOND
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

FIGHTER, RANGED, BUILDER, WORKER = 1, 2, 4, 8
ANYONE = FIGHTER | BUILDER | WORKER
# fmt: off
_UNIT = dict(
    next_turn=int, clear_until=int, alive=bool, held=bool, slot=int, kind=int, target=int, x=float, y=float,
    hp=float, max_hp=float, atk=float, defence=float, range=float, sight=float,
)
# fmt: on


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    """Bound how fast two units can close, and a monster approach a building.

    None takes more than a step a turn, and a caravan's turn is a tick.
    """
    trades = any(scenario.buildings[plot.kind].caravan for plot in plan.plots)
    world.least_pace = 1 if trades or scenario.workers.speed > SECOND / HERO_TURN else HERO_TURN
    world.closing_pace, world.approach_pace = 1 / (1 / world.least_pace + 1 / MONSTER_TURN), MONSTER_TURN


PART = Part(
    setup=dict(closing_pace=float, approach_pace=float, least_pace=float),
    run=dict(monster_slots=int, people_slots=int),
    scratch=dict(monster_points=POINTS, people_points=POINTS),
    monster=_UNIT,
    person=dict(**_UNIT, indoors=bool, job=int, role=int, tags=int),
    pack=_pack,
)


@inlined_rule
def is_exposed(person: Record) -> bool:
    return bool(person.alive and not person.indoors)


@inlined_rule
def nearest_monster(world: Record, x: float, y: float) -> tuple[int, float]:
    """Find the nearest monster's slot and distance, or NONE and FAR."""
    slot = nearest(world.monster_points, world.monster_slots, x, y, 1)
    return slot, FAR if slot == NONE else length(world.monsters[slot].x - x, world.monsters[slot].y - y)


@inlined_rule
def go_indoors(world: Record, person: Record) -> None:
    person.indoors, world.people_points.tags[person.slot] = True, 0


@rule
def come_out(world: Record, person: Record) -> None:
    """Put a person in the open, where monsters can find it, and shorten the sleep of those that it is near."""
    if person.job != Job.HERO:
        person.tags = WORKER
    elif person.role == Role.BUILDER:
        person.tags = BUILDER
    else:
        person.tags = FIGHTER | (RANGED if person.range > world.combat.melee_range else 0)
    person.indoors, person.next_turn, person.clear_until = False, 0, 0
    world.people_points.tags[person.slot] = person.tags
    locate(world.people_points, person)
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.alive:
            gap = length(monster.x - person.x, monster.y - person.y) - monster_sight(world, monster)
            monster.clear_until = min(monster.clear_until, wake_time(world, gap, world.closing_pace))
            monster.next_turn = min(monster.next_turn, monster.clear_until)


@inlined_rule
def monster_sight(world: Record, monster: Record) -> float:
    return float(monster.sight * world.modifiers.monster_sight)


@rule
def wake_monsters(world: Record) -> None:
    """Have every monster look round on its next turn."""
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.alive:
            monster.next_turn = monster.clear_until = monster.town_clear_until = 0


@rule
def wake_town(world: Record) -> None:
    """Have every person and tower look round on its next turn."""
    world.monsters_appeared = False
    for slot in range(world.people_slots):
        world.people[slot].next_turn = world.people[slot].clear_until = 0
    for index in range(world.building_slots):
        world.buildings[index].clear_until = 0
    world.next_worker_turn = 0

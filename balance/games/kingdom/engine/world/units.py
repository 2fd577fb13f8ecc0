"""What monsters and people share: their fields, distances, the nearest-unit search, and sleeping.

People are the crown's workers, in the first slots, and then the heroes. As an optimisation, a unit with no enemy
nearby computes the earliest tick at which one could be, and skips its searches until then (it sleeps). Anything
that this bound does not cover, such as a new unit, wakes it. Sleeping never changes a result.
"""

import math

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.world.enums import FAR, NEVER, Job, Role
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.rules.clock import HERO_TURN, MONSTER_TURN, SECOND
from balance.games.kingdom.rules.limits import MAX_MONSTERS
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

POINTS = record(x=(np.int32, MAX_MONSTERS), y=(np.int32, MAX_MONSTERS), tags=(np.int32, MAX_MONSTERS))
"""One side's positions by slot, as contiguous fixed-point integers, so that the search is vectorised.

`tags` is a bit mask that a search filters on. A unit with none cannot be found.
"""
_SCALE = 4096
_SLOT_BITS = 15


@inlined_rule
def length(east: float, north: float) -> float:
    """Return the length of a vector."""
    return math.sqrt(east * east + north * north)


@inlined_rule
def apart(one: Record, other: Record) -> float:
    """Return the distance between two records that have `x` and `y`."""
    return math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2)


@inlined_rule
def locate(points: Record, unit: Record) -> None:
    """Store a unit's current position in its side's search arrays."""
    points.x[unit.slot], points.y[unit.slot] = int(unit.x * _SCALE), int(unit.y * _SCALE)


@inlined_rule
def nearest(points: Record, slots: int, x: float, y: float, tags: int) -> int:
    """Return the slot of the nearest unit that has one of `tags`, or NONE. Ties go to the lowest slot."""
    from_x, from_y, best = int(x * _SCALE), int(y * _SCALE), 4 * NEVER
    for slot in range(slots):
        east, north = np.int64(np.int32(points.x[slot] - from_x)), np.int64(np.int32(points.y[slot] - from_y))
        key = int(east * east + north * north) << _SLOT_BITS | slot
        best = min(best, key if points.tags[slot] & tags else 4 * NEVER)
    return NONE if best == 4 * NEVER else best & ((1 << _SLOT_BITS) - 1)


@inlined_rule
def wake_time(world: Record, gap: float, pace: float) -> int:
    """Return the first tick at which a gap could have closed, at `pace` ticks a tile and allowing a step each."""
    return int(world.tick + max(0, int((min(gap, 1e6) - 2) * pace)))


FIGHTER, RANGED, BUILDER, WORKER = 1, 2, 4, 8
ANYONE = FIGHTER | BUILDER | WORKER
# fmt: off
_UNIT = dict(
    next_turn=int, clear_until=int, alive=bool, held=bool, slot=int, kind=int, target=int, x=float, y=float,
    hp=float, max_hp=float, atk=float, defence=float, range=float, sight=float,
)
# fmt: on


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    """Compute bounds on how fast two units can approach each other, and a monster a building.

    They assume one step a turn. Workers have a turn every tick, so a caravan can outpace any hero.
    """
    trades = any(scenario.buildings[plot.kind].caravan for plot in plan.plots)
    world.least_pace = 1 if trades or scenario.workers.speed > SECOND / HERO_TURN else HERO_TURN
    world.closing_pace, world.approach_pace = 1 / (1 / HERO_TURN + 1 / MONSTER_TURN), MONSTER_TURN
    world.worker_closing_pace = 1 / (1 / world.least_pace + 1 / MONSTER_TURN)


SYSTEM = System(
    setup=dict(closing_pace=float, worker_closing_pace=float, approach_pace=float, least_pace=float),
    run=dict(monster_slots=int, people_slots=int, has_fast_worker=bool),
    scratch=dict(monster_points=POINTS, people_points=POINTS),
    monster=_UNIT,
    person=dict(**_UNIT, indoors=bool, job=int, role=int, tags=int),
    pack=_pack,
)


@inlined_rule
def is_exposed(person: Record) -> bool:
    """Return whether a person is alive and outdoors, and so can be attacked."""
    return bool(person.alive and not person.indoors)


@inlined_rule
def nearest_monster(world: Record, x: float, y: float) -> tuple[int, float]:
    """Find the nearest monster's slot and distance, or NONE and FAR."""
    slot = nearest(world.monster_points, world.monster_slots, x, y, 1)
    return slot, FAR if slot == NONE else length(world.monsters[slot].x - x, world.monsters[slot].y - y)


@inlined_rule
def go_indoors(world: Record, person: Record) -> None:
    """Hide a person from monsters."""
    person.indoors, world.people_points.tags[person.slot] = True, 0


@rule
def come_out(world: Record, person: Record) -> None:
    """Make a person visible to monsters, and bring forward the wake time of those near it."""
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
            monster.clear_until = min(
                monster.clear_until, wake_time(world, gap, monsters_closing_pace(world))
            )
            monster.next_turn = min(monster.next_turn, monster.clear_until)


@inlined_rule
def monsters_closing_pace(world: Record) -> float:
    """Return the fewest ticks in which a monster and any person can come a tile nearer."""
    return float(world.worker_closing_pace if world.has_fast_worker else world.closing_pace)


@inlined_rule
def monster_sight(world: Record, monster: Record) -> float:
    """Return a monster's sight under the current event."""
    return float(monster.sight * world.modifiers.monster_sight)


@rule
def wake_monsters(world: Record) -> None:
    """Make every monster search for targets on its next turn."""
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.alive:
            monster.next_turn = monster.clear_until = monster.town_clear_until = 0


@rule
def wake_town(world: Record) -> None:
    """Make every person and tower search for monsters on its next turn."""
    world.monsters_appeared = False
    for slot in range(world.people_slots):
        world.people[slot].next_turn = world.people[slot].clear_until = 0
    for index in range(world.building_slots):
        world.buildings[index].clear_until = 0
    world.next_worker_turn = 0

"""Movement: units step one tile at a time, straight towards their goal unless water is in the way."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import FAR, Terrain
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.terrain import CASTLE_CELL, CELL, GRID, cell_at, centre_of
from balance.games.kingdom.engine.world.units import length

_ARRIVED = 1e-6
# fmt: off
_WALKER = dict(
    next_step=float, idle_until=int, goal_x=float, goal_y=float, pace=float, slow_until=int,
    detouring=bool, via_x=float, via_y=float, detour_x=float, detour_y=float,
)
# fmt: on
SYSTEM = System(monster=_WALKER, person=dict(**_WALKER, reach=float))


@inlined_rule
def has_arrived(unit: Record, reach: float) -> bool:
    """Return whether a unit is within `reach` tiles of its goal."""
    return bool((unit.goal_x - unit.x) ** 2 + (unit.goal_y - unit.y) ** 2 <= (reach + _ARRIVED) ** 2)


@inlined_rule
def step_towards(world: Record, unit: Record, goal_x: float, goal_y: float, pace: float, turn: int) -> None:
    """Move a unit one step. `pace` is the ticks a step takes on grassland, and `turn` the ticks between turns."""
    if unit.detouring and abs(goal_x - unit.detour_x) + abs(goal_y - unit.detour_y) > CELL:
        unit.detouring = False
    to_x, to_y = (unit.via_x, unit.via_y) if unit.detouring else (goal_x, goal_y)
    distance = length(to_x - unit.x, to_y - unit.y)
    share = 1 / max(1.0, distance)
    x, y = unit.x + share * (to_x - unit.x), unit.y + share * (to_y - unit.y)
    ground = world.ground[cell_at(x, y)]
    if ground.cost > 0:
        unit.x, unit.y = x, y
        ticks = pace if ground.road else pace * ground.cost
        if world.tick < unit.slow_until:
            ticks /= world.combat.slow
        # A step taken on time is counted from when it was due, so that fractions of a turn add up.
        unit.next_step = (unit.next_step if unit.next_step > world.tick - turn else world.tick) + ticks
    if ground.cost == 0 or (unit.detouring and distance <= 1):
        unit.via_x, unit.via_y = _waypoint(world, unit.x, unit.y, goal_x, goal_y)
        unit.detouring = unit.via_x != goal_x or unit.via_y != goal_y
        unit.detour_x, unit.detour_y = goal_x, goal_y


@rule
def find_paths(world: Record) -> None:
    """Compute each cell's move cost and its next cell on the shortest path to the castle. Islands stay impassable."""
    world.ground[CASTLE_CELL].journey = 0.0
    world.queue[0] = CASTLE_CELL
    head, tail = 0, 1
    while head < tail:
        cell = world.queue[head % (GRID * GRID)]
        head += 1
        here = world.ground[cell]
        here.queued, here.cost = False, world.move_cost[here.terrain]
        for north in range(-1, 2):
            for east in range(-1, 2):
                there = world.ground[cell + north * GRID + east]
                journey = here.journey + _crossing(world, cell, east, north)
                if journey < there.journey - 1e-9:
                    there.journey, there.towards = journey, cell
                    if not there.queued:
                        there.queued, world.queue[tail % (GRID * GRID)] = True, cell + north * GRID + east
                        tail += 1


@inlined_rule
def _crossing(world: Record, cell: int, east: int, north: int) -> float:
    """Return the cost of moving to a neighbouring cell. A diagonal move may not cut a corner of water."""
    terrain = world.ground[cell + north * GRID + east].terrain
    beside, ahead = world.ground[cell + east].terrain, world.ground[cell + north * GRID].terrain
    if Terrain.WATER.value in (terrain, beside, ahead):
        return FAR
    return float(length(float(east), float(north)) * (world.ground[cell].cost + world.move_cost[terrain]) / 2)


@rule
def _waypoint(world: Record, x: float, y: float, goal_x: float, goal_y: float) -> tuple[float, float]:
    """Return an intermediate point for a unit whose goal is behind water.

    It is the first point in a straight line of sight on the path from the goal to the castle, or else the next cell
    on the unit's own path to the castle. The two paths meet, so the unit always arrives.
    """
    cell = cell_at(goal_x, goal_y)
    while not _in_clear_view(world, x, y, goal_x, goal_y):
        if cell == NONE:
            cell = world.ground[cell_at(x, y)].towards
            return centre_of(CASTLE_CELL if cell == NONE else cell)
        goal_x, goal_y = centre_of(cell)
        cell = world.ground[cell].towards
    return goal_x, goal_y


@rule
def _in_clear_view(world: Record, x: float, y: float, goal_x: float, goal_y: float) -> bool:
    distance = length(goal_x - x, goal_y - y)
    for step in range(1, int(distance) + 1):
        share = step / distance
        if world.ground[cell_at(x + share * (goal_x - x), y + share * (goal_y - y))].cost == 0:
            return False
    return True

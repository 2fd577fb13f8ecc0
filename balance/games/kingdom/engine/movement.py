"""How heroes and monsters move: a tile at a time, straight at the goal unless water is in the way."""

from balance.core.compile import Record, inlined_rule, rule
from balance.games.kingdom.engine.basics import length
from balance.games.kingdom.engine.state import CELL
from balance.games.kingdom.engine.terrain import cell_at, waypoint

ARRIVED = 1e-6


@inlined_rule
def has_arrived(unit: Record, reach: float) -> bool:
    return bool((unit.goal_x - unit.x) ** 2 + (unit.goal_y - unit.y) ** 2 <= (reach + ARRIVED) ** 2)


@rule
def step_towards(world: Record, unit: Record, goal_x: float, goal_y: float, turn: int) -> None:
    """Take one step. The caller has seen that it is due; `turn` is the ticks between the unit's turns."""
    if unit.detouring and abs(goal_x - unit.detour_x) + abs(goal_y - unit.detour_y) > CELL:
        unit.detouring = False
    to_x, to_y = (unit.via_x, unit.via_y) if unit.detouring else (goal_x, goal_y)
    distance = length(to_x - unit.x, to_y - unit.y)
    share = 1 / max(1.0, distance)
    x, y = unit.x + share * (to_x - unit.x), unit.y + share * (to_y - unit.y)
    cost = world.ground[cell_at(x, y)].cost
    if cost > 0:
        unit.x, unit.y = x, y
        ticks = unit.pace * cost * (1 / world.combat.slow if world.tick < unit.slow_until else 1.0)
        # A step taken on the first turn that it was due carries the fraction into the next.
        unit.next_step = (unit.next_step if unit.next_step > world.tick - turn else world.tick) + ticks
    if cost == 0 or (unit.detouring and distance <= 1):
        _plan_detour(world, unit, goal_x, goal_y)


@rule
def _plan_detour(world: Record, unit: Record, goal_x: float, goal_y: float) -> None:
    unit.via_x, unit.via_y = waypoint(world, unit.x, unit.y, goal_x, goal_y)
    unit.detouring = unit.via_x != goal_x or unit.via_y != goal_y
    unit.detour_x, unit.detour_y = goal_x, goal_y

"""The map: cells of terrain from value noise, each knowing the quickest way to the castle.

Only the square within `world.reach` of the castle is drawn, since nothing happens beyond it.
"""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw, uniform
from balance.games.kingdom.engine.basics import length, seed_rng
from balance.games.kingdom.engine.enums import FAR, Purpose, Terrain
from balance.games.kingdom.engine.state import CELL, GRID

MIDDLE = GRID // 2
CASTLE_CELL = MIDDLE * GRID + MIDDLE
FARTHEST_REACH = float((MIDDLE - 1) * CELL)
_LATTICE = 1024
"""Noise points a side; the castle lies near the middle one."""


@inlined_rule
def cell_at(x: float, y: float) -> int:
    return int(y * (1 / CELL) + (MIDDLE + 0.5)) * GRID + int(x * (1 / CELL) + (MIDDLE + 0.5))


@inlined_rule
def centre_of(cell: int) -> tuple[float, float]:
    return float((cell % GRID - MIDDLE) * CELL), float((cell // GRID - MIDDLE) * CELL)


@rule
def is_land(world: Record, x: float, y: float) -> bool:
    return bool(max(abs(x), abs(y)) < world.reach and world.ground[cell_at(x, y)].cost > 0)


@rule
def draw_spot(rng: Record, x: float, y: float, nearest: float, farthest: float) -> tuple[float, float]:
    """A spot in a ring round (x, y), all equally likely."""
    distance = math.sqrt(nearest**2 + draw(rng) * (farthest**2 - nearest**2))
    angle = 2 * math.pi * draw(rng)
    return x + distance * math.cos(angle), y + distance * math.sin(angle)


@rule
def draw_land(
    world: Record, rng: Record, x: float, y: float, nearest: float, farthest: float
) -> tuple[float, float]:
    """A spot on land in a ring round (x, y), which must be land itself. A ring of water shrinks."""
    while farthest >= 1:
        for _ in range(12):
            east, north = draw_spot(rng, x, y, nearest, farthest)
            if is_land(world, east, north):
                return east, north
        nearest, farthest = 0.8 * nearest, 0.8 * farthest
    return x, y


@rule
def draw_map(world: Record, attempt: int) -> None:
    rng = world.rng
    seed_rng(world, rng, Purpose.MAP, attempt)
    side = world.map.width
    west, south = -side * (0.25 + 0.5 * draw(rng)), -side * (0.25 + 0.5 * draw(rng))
    shift_x, shift_y = _LATTICE / 2 + draw(rng), _LATTICE / 2 + draw(rng)
    border = math.ceil(world.reach / CELL) + 1
    for row in range(MIDDLE - border, MIDDLE + border + 1):
        for cell in range(row * GRID + MIDDLE - border, row * GRID + MIDDLE + border + 1):
            x, y = centre_of(cell)
            on_map = (
                west - CELL / 2 < x < west + side + CELL / 2
                and south - CELL / 2 < y < south + side + CELL / 2
            )
            ground = world.ground[cell]
            if not on_map or max(abs(x), abs(y)) >= border * CELL:
                ground.terrain = Terrain.WATER
            elif length(x, y) <= world.map.clearing:
                ground.terrain = Terrain.GRASSLAND
            else:
                scale = world.map.feature_size
                ground.terrain = _terrain_at(world, x / scale + shift_x, y / scale + shift_y)
            ground.towards, ground.journey, ground.cost, ground.queued = NONE, FAR, 0.0, False
            ground.seen = length(x, y) <= world.castle.reveals


@rule
def _terrain_at(world: Record, x: float, y: float) -> Terrain:
    """Height sets water and mountains apart, and wetness divides the land between."""
    height = _noise(world.rng, 0, x, y)
    if height < world.cuts[Terrain.WATER.value]:
        return Terrain.WATER
    if height > world.cuts[Terrain.MOUNTAIN.value]:
        return Terrain.MOUNTAIN
    wetness = _noise(world.rng, 1, x, y)
    if wetness < world.cuts[Terrain.DESERT.value]:
        return Terrain.DESERT
    if wetness > world.cuts[Terrain.SWAMP.value]:
        return Terrain.SWAMP
    return Terrain.FOREST if wetness > world.cuts[Terrain.FOREST.value] else Terrain.GRASSLAND


@rule
def _noise(rng: Record, layer: int, x: float, y: float) -> float:
    across, up = x - int(x), y - int(y)
    across, up = across * across * (3 - 2 * across), up * up * (3 - 2 * up)
    corner = (layer * _LATTICE + int(y)) * _LATTICE + int(x)
    below = uniform(rng.rng_state, corner) * (1 - across) + uniform(rng.rng_state, corner + 1) * across
    corner += _LATTICE
    above = uniform(rng.rng_state, corner) * (1 - across) + uniform(rng.rng_state, corner + 1) * across
    return below * (1 - up) + above * up


@rule
def lay_causeway(world: Record, x: float, y: float) -> None:
    """Fill in any water between the castle and a spot that the scenario has fixed."""
    steps = int(length(x, y)) + 1
    for step in range(steps + 1):
        for north in (y * max(0, step - 1) / steps, y * step / steps):
            ground = world.ground[cell_at(x * step / steps, north)]
            if ground.terrain == Terrain.WATER:
                ground.terrain = Terrain.GRASSLAND


@rule
def find_roads(world: Record) -> None:
    """Give each cell its move cost and its next cell on the way to the castle. Islands stay impassable."""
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
    """The cost of going to a neighbouring cell, without cutting a corner of water."""
    terrain = world.ground[cell + north * GRID + east].terrain
    beside, ahead = world.ground[cell + east].terrain, world.ground[cell + north * GRID].terrain
    if max(terrain, beside, ahead) == Terrain.WATER:
        return FAR
    return float(length(float(east), float(north)) * (world.ground[cell].cost + world.move_cost[terrain]) / 2)


@rule
def waypoint(world: Record, x: float, y: float, goal_x: float, goal_y: float) -> tuple[float, float]:
    """Where to head for a goal behind water.

    That is the first point in clear view along the road from the goal to the castle, or else the next cell
    on the walker's own road there. The two roads meet, so the walker always arrives.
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

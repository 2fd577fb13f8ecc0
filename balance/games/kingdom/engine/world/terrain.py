"""The map: a grid of terrain cells generated from value noise.

Only the square within `world.reach` of the castle is generated (the simulated area), since no unit leaves it.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Record, inlined_rule, rule
from balance.core.portable import cos_sin
from balance.core.records import NONE, fill, listing, record
from balance.core.rng import draw, uniform
from balance.games.kingdom.engine.world.enums import FAR, Purpose, Terrain
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import RNG, seed_map_rng
from balance.games.kingdom.engine.world.units import length
from balance.games.kingdom.rules.limits import MAX_PLOTS, MAX_STEPS, MAX_WAVES
from balance.games.kingdom.scenario.level import Map
from balance.games.kingdom.scenario.monsters import LANDS
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

CELL = 10
"""The side of a cell, in tiles."""
GRID = 155
"""Cells a side, with the castle in the middle one."""
MIDDLE = GRID // 2
CASTLE_CELL = MIDDLE * GRID + MIDDLE
FARTHEST_REACH = float((MIDDLE - 1) * CELL)
BEYOND_ROAM = 1.15
"""How far a hero goes, as a multiple of its range, once it has seen everything within that."""
_LATTICE = 1024
"""Noise points a side; the castle lies near the middle one."""
_GROUND = record(
    cost=float, journey=float, terrain=int, towards=int, chests=int, seen=bool, road=bool, queued=bool
)
_SURVEY = record(rng=RNG, west=float, south=float, shift_x=float, shift_y=float)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    land = scenario.map
    world.move_cost[: len(LANDS)] = [getattr(scenario.move_cost, name) for name in LANDS]
    lowland = max(1 - land.water - land.mountain, 1e-9)
    for terrain, share_below in (
        (Terrain.WATER, land.water),
        (Terrain.MOUNTAIN, 1 - land.mountain),
        (Terrain.DESERT, land.desert / lowland),
        (Terrain.FOREST, 1 - (land.forest + land.swamp) / lowland),
        (Terrain.SWAMP, 1 - land.swamp / lowland),
    ):
        world.cuts[terrain] = np.interp(share_below, *_noise_quantiles())
    steps = [step for what in ("monsters", "lairs", "heroes", "chests") for step in scenario.placed(what)]
    given = [step.spot for step in steps] + [wave.at for wave in scenario.level.waves]
    given += [bounty.at for bounty in scenario.level.bounties]
    given += [order.step.spot for order in plan.orders if order.action == "explore"]
    spots = [plot.spot for plot in plan.plots] + [spot for spot in given if spot]
    fill(world.fixed_spots, spots)
    roam = max(hero.roam for hero in scenario.heroes.values()) * (1 + scenario.conduct.curiosity / 2)
    effects = [effect for row in scenario.random_events.values() for effect in (row.spawn, row.heroes)]
    world.first_reach = 2 * CELL + max(
        land.lair_farthest,
        land.size * (scenario.level.victory == "chests"),
        scenario.wilds.farthest or 0,
        scenario.raids.march,
        *(effect.distance or 0 for effect in effects if effect),
        max(length(*spot) for spot in spots) + scenario.pressure.distance,
        roam * BEYOND_ROAM,
    )


@cache
def _noise_quantiles() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the quantile function of the value noise, estimated on a fixed low-discrepancy sample."""
    points = np.outer(np.arange(1, 20_001), np.sqrt([2, 3, 5, 7, 11, 13])) % 1
    across, up = (points[:, :2] ** 2 * (3 - 2 * points[:, :2])).T
    weights = np.stack([(1 - across) * (1 - up), across * (1 - up), (1 - across) * up, across * up], axis=1)
    noise = np.concatenate([[0], np.sort((weights * points[:, 2:]).sum(axis=1)), [1]])
    return np.linspace(0, 1, len(noise)), noise


SYSTEM = System(
    groups=dict(map=layout_of(Map, "lairs faction")),
    setup=dict(
        move_cost=(float, len(Terrain)),
        cuts=(float, len(Terrain)),
        first_reach=float,
        fixed_spots=listing(record(x=float, y=float), MAX_PLOTS + 5 * MAX_STEPS + 2 * MAX_WAVES),
    ),
    run=dict(reach=float, survey=_SURVEY),
    scratch=dict(ground=(_GROUND, GRID * GRID), queue=(int, GRID * GRID)),
    pack=_pack,
)


@inlined_rule
def cell_at(x: float, y: float) -> int:
    """Return the index of the cell that contains a spot."""
    return int(y * (1 / CELL) + (MIDDLE + 0.5)) * GRID + int(x * (1 / CELL) + (MIDDLE + 0.5))


@inlined_rule
def centre_of(cell: int) -> tuple[float, float]:
    """Return the position of a cell's centre."""
    return float((cell % GRID - MIDDLE) * CELL), float((cell // GRID - MIDDLE) * CELL)


@rule
def is_land(world: Record, x: float, y: float) -> bool:
    """Return whether a spot is in the simulated area and can be reached on foot."""
    return bool(max(abs(x), abs(y)) < world.reach and world.ground[cell_at(x, y)].cost > 0)


@inlined_rule
def is_on_map(world: Record, x: float, y: float) -> bool:
    """Return whether a spot is both on the map and in the simulated area, whatever its terrain."""
    east, north, side = x - world.survey.west, y - world.survey.south, world.map.width
    return bool(max(abs(x), abs(y)) < world.reach and 0 <= east <= side and 0 <= north <= side)


@rule
def land_towards_castle(world: Record, x: float, y: float, tiles: float) -> tuple[float, float]:
    """Return the first spot of land on the line from (x, y) to the castle, starting `tiles` along that line."""
    distance = max(1.0, length(x, y))
    share = max(0.0, 1 - tiles / distance)
    while not is_land(world, share * x, share * y):
        share = max(0.0, share - 1 / distance)
    return share * x, share * y


@rule
def draw_spot(rng: Record, x: float, y: float, nearest: float, farthest: float) -> tuple[float, float]:
    """Draw a spot uniformly from a ring round (x, y)."""
    distance = math.sqrt(nearest**2 + draw(rng) * (farthest**2 - nearest**2))
    cos, sin = cos_sin(draw(rng))
    return x + distance * cos, y + distance * sin


@rule
def draw_land(
    world: Record, rng: Record, x: float, y: float, nearest: float, farthest: float
) -> tuple[float, float]:
    """Draw a spot on land in a ring round (x, y), which must be land. The ring shrinks if it is all water."""
    while farthest >= 1:
        for _ in range(12):
            east, north = draw_spot(rng, x, y, nearest, farthest)
            if is_land(world, east, north):
                return east, north
        nearest, farthest = 0.8 * nearest, 0.8 * farthest
    return x, y


@rule
def draw_anywhere(world: Record) -> tuple[float, float, int]:
    """Draw a spot on the whole map from `world.rng`, and return it with its terrain. Islands count as water."""
    x = world.survey.west + draw(world.rng) * world.map.width
    y = world.survey.south + draw(world.rng) * world.map.width
    if max(abs(x), abs(y)) >= world.reach:
        return x, y, _terrain_at(world, x, y).value
    return x, y, world.ground[cell_at(x, y)].terrain if is_land(world, x, y) else Terrain.WATER.value


@rule
def draw_map(world: Record, attempt: int) -> None:
    """Generate the terrain of the simulated area. `attempt` selects the random stream."""
    seed_map_rng(world, Purpose.MAP, attempt)
    survey, rng, side = world.survey, world.rng, world.map.width
    survey.west, survey.south = -side * (0.25 + 0.5 * draw(rng)), -side * (0.25 + 0.5 * draw(rng))
    survey.shift_x, survey.shift_y = _LATTICE / 2 + draw(rng), _LATTICE / 2 + draw(rng)
    survey.rng.rng_state = rng.rng_state
    border = math.ceil(world.reach / CELL) + 1
    for row in range(MIDDLE - border, MIDDLE + border + 1):
        for cell in range(row * GRID + MIDDLE - border, row * GRID + MIDDLE + border + 1):
            x, y = centre_of(cell)
            off_centre = max(abs(x - survey.west - side / 2), abs(y - survey.south - side / 2))
            ground = world.ground[cell]
            if off_centre >= (side + CELL) / 2 or max(abs(x), abs(y)) >= border * CELL:
                ground.terrain = Terrain.WATER
            elif length(x, y) <= world.map.clearing:
                ground.terrain = Terrain.GRASSLAND
            else:
                ground.terrain = _terrain_at(world, x, y)
            ground.towards, ground.journey, ground.cost, ground.chests = NONE, FAR, 0.0, 0
            ground.queued = ground.road = ground.seen = False
    for index in range(world.fixed_spots.count):
        lay_way(world, world.fixed_spots.items[index].x, world.fixed_spots.items[index].y, False)


@rule
def _terrain_at(world: Record, x: float, y: float) -> Terrain:
    """Return the terrain at a spot. Height noise decides water and mountains, and wetness noise the rest."""
    survey = world.survey
    x, y = x / world.map.feature_size + survey.shift_x, y / world.map.feature_size + survey.shift_y
    height = _noise(survey.rng, 0, x, y)
    if height < world.cuts[Terrain.WATER.value]:
        return Terrain.WATER
    if height > world.cuts[Terrain.MOUNTAIN.value]:
        return Terrain.MOUNTAIN
    wetness = _noise(survey.rng, 1, x, y)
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
def lay_way(world: Record, x: float, y: float, road: bool) -> None:
    """Fill in any water on the line from the castle to a spot, and add or remove the road on that line."""
    steps = int(length(x, y)) + 1
    for step in range(steps + 1):
        for north in (y * max(0, step - 1) / steps, y * step / steps):
            ground = world.ground[cell_at(x * step / steps, north)]
            ground.road = road
            if ground.terrain == Terrain.WATER:
                ground.terrain = Terrain.GRASSLAND

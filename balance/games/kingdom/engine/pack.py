"""From a scenario to a world that is ready to be reset."""

import math
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Record, Records
from balance.core.records import fill
from balance.games.kingdom.engine.enums import Aim, Terrain
from balance.games.kingdom.engine.state import CELL, PACKER, PREPARED_BYTES, RULE_GROUPS, RUN_BYTES, WORLD
from balance.games.kingdom.rules.clock import MINUTE, MONSTER_TURN, ticks
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.scenario.monsters import LANDS
from balance.games.kingdom.scenario.plan import Plan, plan_town, read_step
from balance.games.kingdom.scenario.town import TOP_LEVEL, Building, HeroClass


def new_worlds(scenario: Kingdom) -> Records:
    """An array of one world, which is how a kernel takes it. Pages that a run never touches cost nothing."""
    worlds = np.zeros(1, WORLD)
    worlds.view(np.uint8)[:PREPARED_BYTES] = _prepared(scenario)
    return worlds


def run_state(worlds: Records) -> NDArray[np.uint8]:
    """The bytes to zero between runs."""
    state: NDArray[np.uint8] = worlds.view(np.uint8)[:RUN_BYTES]
    return state


@lru_cache(maxsize=32)
def _prepared(scenario: Kingdom) -> NDArray[np.uint8]:
    worlds = np.zeros(1, WORLD)
    world = worlds[0]
    ids = {"": list(scenario.monsters), "hero": list(scenario.heroes), "terrain": list(LANDS)}
    for name in RULE_GROUPS:
        PACKER.pack(world[name], getattr(scenario, name), ids)
    for table, rows in (
        (world.monster_kinds, scenario.monsters),
        (world.ranks[1:], scenario.ranks),
        (world.lair_kinds, scenario.lairs),
        (world.classes, scenario.heroes),
        (world.building_kinds, scenario.buildings),
    ):
        for target, row in zip(table, rows.values(), strict=False):
            PACKER.pack(target, row, ids)
    world.horizon = scenario.minutes * MINUTE
    plan = plan_town(scenario, scenario.player.strategy)
    _prepare_monsters(world, scenario)
    _prepare_lairs(world, scenario)
    _prepare_level(world, scenario)
    _prepare_town(world, scenario, plan)
    _prepare_land(world, scenario, plan)
    for target, hero in zip(world.classes, scenario.heroes.values(), strict=False):
        target.training[:] = [_training(hero, level) for level in range(TOP_LEVEL + 1)]
    return worlds.view(np.uint8)[:PREPARED_BYTES].copy()


def _prepare_monsters(world: Record, scenario: Kingdom) -> None:
    for kind, row in zip(world.monster_kinds, scenario.monsters.values(), strict=False):
        kind.pace = row.turns_per_step * MONSTER_TURN
        kind.has_abilities = any((row.ward, row.heal, row.strike, row.summon, row.last_summon))
    for multiplier in ("hp", "atk", "defence", "xp", "gold"):
        world.ranks[0][multiplier] = 1
    roaming = [
        (kind, row) for kind, (name, row) in enumerate(scenario.monsters.items()) if scenario.on_roster(name)
    ]
    for natives, land in zip(world.natives, LANDS, strict=False):
        fill(natives, [kind for kind, row in roaming if row.terrain == land])


def _prepare_lairs(world: Record, scenario: Kingdom) -> None:
    monsters, lairs = list(scenario.monsters), list(scenario.lairs)
    for kind, (name, row) in zip(world.lair_kinds, scenario.lairs.items(), strict=False):
        fill(kind.raiders, [monsters.index(raider) for raider in scenario.raiders(name)])
        fill(kind.garrison, [monsters.index(guard) for guard in row.garrison or row.troops])
        kind.fixed_cycle, kind.unique = bool(row.raid_cycle), row.limit == "one_per_map"
    wanted = scenario.map.lairs
    world.lairs_wanted, world.lairs_listed = scenario.lair_count, not isinstance(wanted, int)
    fill(
        world.lair_pool,
        [lairs.index(name) for name in (scenario.lair_pool() if isinstance(wanted, int) else wanted)],
    )
    world.rebel_guild, world.dragon_nest = lairs.index("rebel_guild"), lairs.index("dragon_nest")
    world.has_boss = scenario.has_boss


def _prepare_level(world: Record, scenario: Kingdom) -> None:
    monsters, level, pressure = list(scenario.monsters), scenario.level, scenario.pressure
    placed = [read_step(step, "level.monsters") for step in level.monsters]
    fill(world.placements, [(monsters.index(name), *spot) for _, name, spot in placed if spot])
    world.waves.count = len(level.waves)
    for target, wave in zip(world.waves.items, sorted(level.waves, key=lambda one: one.second), strict=False):
        target.tick, target.party = ticks(wave.second), scenario.wave_size(wave)
        target.aim = Aim[wave.target.upper()]
        fill(target.monsters, [monsters.index(name) for name in wave.monsters])
    allowed = [row for name, row in scenario.buildings.items() if scenario.allows(name)]
    world.threats[:] = [
        (monsters.index(pressure.squalor_sends), any(row.covers for row in allowed)),
        (monsters.index(pressure.dead_sends), any(row.sanctuary for row in allowed)),
        (monsters.index(pressure.wilds_sends), any(row.watch for row in allowed)),
    ]


def _prepare_town(world: Record, scenario: Kingdom, plan: Plan) -> None:
    names = list(scenario.buildings)
    places = [scenario.hero_places(plot.kind) for plot in plan.plots]
    plots = zip(plan.plots, accumulate([0, *places]), places, strict=False)
    fill(
        world.plots,
        [(names.index(plot.kind), *plot.spot, plot.starting_level, *rest) for plot, *rest in plots],
    )
    fill(world.purchases, [(one.plot, one.level, one.blades) for one in plan.purchases])
    world.starts_with_blades = plan.starts_with_blades
    world.guard_class = list(scenario.heroes).index("guard")
    planned = [scenario.buildings[plot.kind] for plot in plan.plots]
    guild_prices = [row.gold for row in planned if row.guild]
    world.guild_price = guild_prices[0] if guild_prices else scenario.buildings["barracks"].gold
    world.keenest_sight = max(hero.sight for hero in scenario.heroes.values())
    world.longest_watch = max(scenario.crew.danger, *map(_watch_range, planned))


def _watch_range(building: Building) -> float:
    arrows, frost = building.arrows, building.frost
    shot = arrows.range + arrows.range_per_level * len(building.upgrades) if arrows else 0
    return max(shot, frost.radius if frost else 0)


def _training(hero: HeroClass, level: int) -> tuple[float, ...]:
    """All the skills learnt by a level, in the order of `Skill`. Only the best repair skill counts."""
    skills = hero.skills(level)
    return (
        math.prod(skill.hp_times for skill in skills),
        math.prod(skill.atk_times for skill in skills),
        *(
            sum(getattr(skill, name) for skill in skills)
            for name in ("atk_plus", "def_plus", "dodge", "crit")
        ),
        max((skill.repair for skill in skills), default=1),
    )


def _prepare_land(world: Record, scenario: Kingdom, plan: Plan) -> None:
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
    spots = [plot.spot for plot in plan.plots] + [
        (one.x, one.y) for one in world.placements.items[: len(scenario.level.monsters)]
    ]
    farthest_building = max(math.hypot(*spot) for spot in spots) + scenario.pressure.distance
    roams = [hero.roam for hero in scenario.heroes.values()]
    wilds = scenario.wilds.farthest * scenario.wilds.enabled
    world.first_reach = 2 * CELL + max(
        land.lair_farthest, wilds, scenario.raids.march, farthest_building, *roams
    )


@cache
def _noise_quantiles() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Shares of the ground, and the noise that each lies under. The sample is an even, fixed lattice."""
    points = np.outer(np.arange(1, 20_001), np.sqrt([2, 3, 5, 7, 11, 13])) % 1
    across, up = (points[:, :2] ** 2 * (3 - 2 * points[:, :2])).T
    weights = np.stack([(1 - across) * (1 - up), across * (1 - up), (1 - across) * up, across * up], axis=1)
    noise = np.concatenate([[0], np.sort((weights * points[:, 2:]).sum(axis=1)), [1]])
    return np.linspace(0, 1, len(noise)), noise

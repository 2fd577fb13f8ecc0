"""The start of a run: the map, its lairs, and whatever the level has standing."""

from balance.core.compile import Record, Records, kernel, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.basics import seed_rng
from balance.games.kingdom.engine.construction import finish_level, open_site
from balance.games.kingdom.engine.enums import NEVER, Ending, Origin, Purpose, Source
from balance.games.kingdom.engine.lairs import BOSS_POST, draw_lair_kind, open_lair, site_lair
from balance.games.kingdom.engine.progression import fill_place
from balance.games.kingdom.engine.spawning import PLAIN, spawn, wild_interval
from balance.games.kingdom.engine.terrain import FARTHEST_REACH, draw_map, find_roads, lay_causeway
from balance.games.kingdom.engine.town import take_census
from balance.games.kingdom.engine.world_type import world_of

MAPS_TRIED = 50


@kernel
def reset(worlds: Records, seed: int, run: int) -> None:
    """Set up a run in a world whose run state is zero."""
    _reset(world_of(worlds), seed, run)


@rule
def _reset(world: Record, seed: int, run: int) -> None:
    world.seed, world.run = seed, run
    world.bounty_lair = world.job = NONE
    for slot in range(len(world.heroes)):
        world.heroes[slot].target = NONE  # zero would be the first monster
    world.next_landing = world.party_deadline = NEVER
    if not _settle_map(world):
        world.ending = Ending.NO_ROOM
        return
    for index in range(world.lairs_wanted):
        open_lair(world, index)
    for index in range(world.plots.count):
        _raise_at_once(world, index)
    for index in range(world.placements.count):
        placed = world.placements.items[index]
        seed_rng(world, world.rng, Purpose.PLACED, index)
        spawn(world, placed.kind, PLAIN, Origin.WILD.value, placed.x, placed.y)
    take_census(world)
    world.treasury = world.player.gold * (world.adjustments.gold if world.level.victory != NONE else 1.0)
    world.minted += world.treasury
    world.blades = world.starts_with_blades
    world.next_wild = wild_interval(world) if world.wilds.enabled else NEVER


@rule
def _settle_map(world: Record) -> bool:
    """Draw maps, each more widely than the last, until one has room for every lair."""
    for attempt in range(MAPS_TRIED):
        world.reach = min(FARTHEST_REACH, world.first_reach * (1 + attempt / 4))
        draw_map(world, attempt)
        for index in range(world.plots.count):
            lay_causeway(world, world.plots.items[index].x, world.plots.items[index].y)
        for index in range(world.placements.count):
            lay_causeway(world, world.placements.items[index].x, world.placements.items[index].y)
        find_roads(world)
        world.lair_count = 0
        for index in range(world.lairs_wanted + world.has_boss):
            kind = draw_lair_kind(world, index) if index < world.lairs_wanted else BOSS_POST
            if not site_lair(world, kind, Source.MAP):
                break
        else:
            return True
    return False


@rule
def _raise_at_once(world: Record, index: int) -> None:
    levels, building = world.plots.items[index].level, world.buildings[index]
    if levels == 0:
        return
    open_site(world, index)
    building.hp = building.max_hp
    for _ in range(levels):
        finish_level(world, index)
    for _ in range(world.building_kinds[building.kind].guild.places):
        fill_place(world, index)

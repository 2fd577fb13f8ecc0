"""Setting up a run: the map, its lairs and whatever the level starts with."""

from balance.core.compile import Records, kernel
from balance.core.records import NONE
from balance.games.kingdom.engine.monsters.lairs import open_lair, site_first_lairs
from balance.games.kingdom.engine.monsters.spawning import wild_interval
from balance.games.kingdom.engine.town.build_order import pave
from balance.games.kingdom.engine.town.buildings import take_census
from balance.games.kingdom.engine.town.construction import finish_level, open_site
from balance.games.kingdom.engine.town.economy import create_gold, crown_gains
from balance.games.kingdom.engine.town.research import complete_research
from balance.games.kingdom.engine.town.workers import make_workers
from balance.games.kingdom.engine.world.bookkeeping import Income
from balance.games.kingdom.engine.world.enums import NEVER, Action, Ending, Purpose
from balance.games.kingdom.engine.world.level import place_chests, place_units
from balance.games.kingdom.engine.world.movement import find_paths
from balance.games.kingdom.engine.world.streams import seed_rng
from balance.games.kingdom.engine.world.terrain import FARTHEST_REACH, draw_map

MAPS_TRIED = 50


@kernel
def reset(worlds: Records, seed: int, run: int) -> None:
    """Set up a run in a world whose run state is zeroed. Larger maps are drawn until the lairs fit."""
    world = worlds[0]
    world.seed, world.run, world.modifiers = seed, run, world.ordinary
    world.job = world.forced_event = world.tally.castle_2_at = NONE
    world.next_landing = world.event_until = NEVER
    make_workers(world)
    for attempt in range(MAPS_TRIED):
        world.reach = min(FARTHEST_REACH, world.first_reach * (1 + attempt / 4))
        draw_map(world, attempt)
        find_paths(world)
        if site_first_lairs(world):
            break
    else:
        world.ending = Ending.NO_ROOM
        return
    for index in range(world.first_lairs.count):
        open_lair(world, index, world.first_lairs.items[index].known)
    place_chests(world)
    for index in range(world.plots.count):
        for level in range(world.plots.items[index].level):
            if level == 0:
                open_site(world, index)
                world.buildings[index].hp = world.buildings[index].max_hp
            finish_level(world, index)
    for index in range(world.orders.count):
        order = world.orders.items[index]
        if order.at_start and order.action == Action.ROAD:
            pave(world, order.subject, True)
        elif order.at_start and not world.researched[order.subject]:
            complete_research(world, order.subject)
    place_units(world)
    seed_rng(world, world.oversights, Purpose.OVERSIGHT, 0)
    take_census(world)
    crown_gains(world, create_gold(world, world.starting_gold), Income.STARTING_GOLD)
    world.lair_bounty = (
        world.assault.bounty if world.strategy.bounty_gold == NONE else world.strategy.bounty_gold
    )
    world.next_wild = wild_interval(world) if world.wilds.enabled else NEVER

"""The fog of war, finding lairs, and placing and opening chests."""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.heroes.progression import gain_xp
from balance.games.kingdom.engine.town.economy import create_gold, destroy_gold, take_loot
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import FAR, NEVER, Activity, Benefit, Ending, LogKind, Terrain
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import draw_between
from balance.games.kingdom.engine.world.terrain import CELL, GRID, cell_at, centre_of, draw_anywhere
from balance.games.kingdom.engine.world.units import length
from balance.games.kingdom.rules.limits import MAX_CHESTS
from balance.games.kingdom.scenario.parameters import Chests

_CHEST = record(closed=bool, known=bool, x=float, y=float, gold=float, xp=float, until=int, claimed_until=int)
SYSTEM = System(
    groups=dict(chests=layout_of(Chests)),
    run=dict(chest_slots=int, chests_left=int, chests_known=int, lairs_hidden=int),
    scratch=dict(loot=(_CHEST, MAX_CHESTS)),
)
UNDERFOOT = 1.5
"""How near a chest a hero must pass to open it, in tiles."""
_TRIES = 20


@rule
def reveal(world: Record, x: float, y: float, radius: float) -> None:
    """Reveal the ground, lairs and chests within a radius of a spot."""
    _set_fog(world, x, y, radius, True)
    find_lairs(world, x, y, radius, NONE)
    for index in range(world.chest_slots):
        chest = world.loot[index]
        if chest.closed and not chest.known and length(chest.x - x, chest.y - y) <= radius:
            chest.known = True
            world.chests_known += 1


@rule
def _set_fog(world: Record, x: float, y: float, radius: float, seen: bool) -> None:
    reach = world.reach
    first, last = (
        cell_at(max(x - radius, -reach), max(y - radius, -reach)),
        cell_at(min(x + radius, reach), min(y + radius, reach)),
    )
    for row in range(first // GRID, last // GRID + 1):
        for cell in range(row * GRID + first % GRID, row * GRID + last % GRID + 1):
            east, north = centre_of(cell)
            if length(east - x, north - y) <= max(radius, CELL / math.sqrt(2)):
                world.ground[cell].seen = seen


@inlined_rule
def forget_ground(world: Record) -> None:
    """Cover the whole map in fog again. Known lairs stay known."""
    _set_fog(world, 0.0, 0.0, 2 * world.reach, False)


@rule
def find_lairs(world: Record, x: float, y: float, sight: float, finder: int) -> None:
    """Mark as known each lair that is at least partly within `sight`. `finder` is a hero's slot, or NONE."""
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if not lair.known and (x - lair.x) ** 2 + (y - lair.y) ** 2 <= (sight + lair.radius) ** 2:
            lair.known = True
            world.lairs_hidden -= 1
            log_event(world, LogKind.LAIR_FOUND, index, finder, 0, lair.x, lair.y)


@rule
def place_chest(world: Record, x: float, y: float, gold: float) -> Record:
    """Add a chest. The cells round it count it, so that heroes elsewhere can skip the search for chests."""
    index = 0
    while index < world.chest_slots and world.loot[index].closed:
        index += 1
    if index == MAX_CHESTS:
        world.ending, index = Ending.CHEST_LIMIT, index - 1
    world.chest_slots = max(world.chest_slots, index + 1)
    chest = world.loot[index]
    chest.closed, chest.known, chest.x, chest.y = True, False, x, y
    chest.gold, chest.xp, chest.until, chest.claimed_until = gold, 0.0, NEVER, 0
    _count_chest(world, chest, 1)
    return chest


@rule
def _count_chest(world: Record, chest: Record, change: int) -> None:
    world.chests_left += change
    for north in range(-1, 2):
        for east in range(-1, 2):
            world.ground[cell_at(chest.x, chest.y) + north * GRID + east].chests += change


@rule
def remove_chest(world: Record, chest: Record) -> None:
    """Remove a chest, and destroy any gold left in it."""
    destroy_gold(world, chest.gold)
    chest.closed, chest.gold = False, 0.0
    world.chests_known -= chest.known
    _count_chest(world, chest, -1)


@rule
def chest_gold(world: Record, gold: float) -> float:
    """Create and return a new chest's gold: `gold`, or for NONE a random amount drawn from `world.rng`."""
    drawn = draw_between(world.rng, world.chests.least_gold, world.chests.most_gold)
    return create_gold(world, world.settings.gold * (drawn if gold == NONE else gold))


@rule
def scatter_chests(world: Record, count: int, gold: float, xp: float, until: int) -> None:
    """Place chests at random on land outside the town. Those outside the simulated area are skipped."""
    for _ in range(count):
        for _ in range(_TRIES):
            x, y, terrain = draw_anywhere(world)
            if terrain != Terrain.WATER and length(x, y) > world.map.clearing:
                if max(abs(x), abs(y)) < world.reach:
                    chest = place_chest(world, x, y, chest_gold(world, gold))
                    chest.xp, chest.until = xp, until
                break


@rule
def look_for_chests(world: Record, hero: Record) -> None:
    """Open the chests that a hero stands on, and mark those in sight as known. An explorer then rethinks."""
    for index in range(world.chest_slots):
        chest = world.loot[index]
        squared = (chest.x - hero.x) ** 2 + (chest.y - hero.y) ** 2 if chest.closed else FAR
        if squared <= UNDERFOOT**2:
            gold = with_research(world, hero.kind, Benefit.CHEST_GOLD, chest.gold)
            take_loot(world, hero, create_gold(world, gold - chest.gold) + chest.gold)
            gain_xp(world, hero, chest.xp)
            chest.gold = 0.0
            remove_chest(world, chest)
            world.tally.chests_opened += 1
        elif squared <= hero.sight**2 and not chest.known:
            chest.known = True
            world.chests_known += 1
            if hero.activity == Activity.EXPLORE:
                hero.reconsider_at = hero.next_turn = 0

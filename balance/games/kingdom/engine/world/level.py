"""A campaign level: the chests and units that it starts with, and its victory and defeat conditions."""

from collections.abc import Iterable

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.heroes.exploring import chest_gold, place_chest, scatter_chests
from balance.games.kingdom.engine.heroes.guilds import enter_world, guild_with_room, recruit
from balance.games.kingdom.engine.heroes.progression import set_level
from balance.games.kingdom.engine.monsters.lairs import lairs_standing
from balance.games.kingdom.engine.monsters.spawning import PLAIN, spawn
from balance.games.kingdom.engine.world.enums import NEVER, Ending, Goal, LogKind, Origin, Purpose
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import seed_map_rng, seed_rng
from balance.games.kingdom.rules.clock import MINUTE, ticks
from balance.games.kingdom.rules.limits import MAX_STEPS
from balance.games.kingdom.scenario.level import Level
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.steps import Step

_PLACED = listing(record(kind=int, level=int, gold=float, placed=bool, x=float, y=float), MAX_STEPS)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    world.horizon, world.deadline = scenario.minutes * MINUTE, ticks(scenario.deadline)
    world.starting_gold = scenario.starting_gold
    _fill(world.first_monsters, scenario.placed("monsters"), scenario.monsters)
    _fill(world.first_heroes, scenario.placed("heroes"), scenario.heroes)
    _fill(world.first_chests, scenario.placed("chests"), ["chest"])


def _fill(target: Record, steps: list[Step], table: Iterable[str]) -> None:
    kinds = list(table)
    fill(
        target,
        [
            (
                kinds.index(one.name),
                one.level,
                NONE if one.gold is None else one.gold,
                bool(one.spot),
                *(one.spot or (0, 0)),
            )
            for one in steps
        ],
    )


SYSTEM = System(
    groups=dict(level=layout_of(Level, "town buildings roster monsters lairs heroes chests blocked_events")),
    setup=dict(
        horizon=int,
        deadline=int,
        starting_gold=float,
        **dict.fromkeys(("first_monsters", "first_heroes", "first_chests"), _PLACED),
    ),
    run=dict(tick=int, ending=int),
    pack=_pack,
)


@rule
def place_chests(world: Record) -> None:
    """Place the map's random chests, and then the level's own."""
    seed_map_rng(world, Purpose.CHESTS, 0)
    count = max(world.chests.minimum, int(world.chests.density * (world.map.width / 1000) ** 2))
    scatter_chests(world, count, float(NONE), 0.0, NEVER)
    for index in range(world.first_chests.count):
        placed = world.first_chests.items[index]
        place_chest(world, placed.x, placed.y, chest_gold(world, placed.gold))


@rule
def place_units(world: Record) -> None:
    """Place the level's monsters and heroes. A hero joins a guild with room, or else lives at the castle."""
    for index in range(world.first_monsters.count):
        placed = world.first_monsters.items[index]
        seed_rng(world, world.rng, Purpose.PLACED, index)
        spawn(world, placed.kind, PLAIN, Origin.WILD, placed.x, placed.y)
    for index in range(world.first_heroes.count):
        placed = world.first_heroes.items[index]
        hero = recruit(world, placed.kind, guild_with_room(world, placed.kind, placed.x, placed.y))
        if placed.placed:
            hero.x, hero.y = placed.x, placed.y
        set_level(world, hero, placed.level)
        enter_world(world, hero, LogKind.HERO_JOINS)


@rule
def check_level_end(world: Record) -> None:
    """End the game if the level is won or lost. A victory on the last allowed tick counts."""
    level, tally, defeat = world.level, world.tally, world.level.defeat
    if _is_won(world):
        world.ending = Ending.WON
    elif NONE != defeat.heroes_lost <= tally.heroes_lost:
        world.ending = Ending.HEROES_LOST
    elif NONE != defeat.buildings_lost <= tally.buildings_lost:
        world.ending = Ending.BUILDINGS_LOST
    elif NONE != defeat.caravans_lost <= tally.caravans_lost:
        world.ending = Ending.CARAVANS_LOST
    elif NONE != level.time_limit <= world.tick:
        world.ending = Ending.TIME


@inlined_rule
def _is_won(world: Record) -> bool:
    goal, value = world.level.victory, world.level.victory_value
    traded = world.tally.caravan_trips >= value
    return bool(
        (goal == Goal.BOSS and world.boss_beaten)
        or (goal == Goal.RAZE_KIND and lairs_standing(world, world.level.victory_target) == 0)
        or (goal == Goal.GOLD and world.treasury >= value)
        or (goal == Goal.CHESTS and world.chests_left == 0)
        or (goal == Goal.TRIPS and traded)
        or ((goal == Goal.RAZE or (goal == Goal.TRADE and traded)) and lairs_standing(world, NONE) == 0)
    )

"""The one-off effects of a random event on heroes, the town and the map."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing
from balance.core.rng import draw_below
from balance.games.kingdom.engine.combat.damage import wound_building
from balance.games.kingdom.engine.heroes.activities import end_activity
from balance.games.kingdom.engine.heroes.exploring import chest_gold, place_chest, reveal, scatter_chests
from balance.games.kingdom.engine.heroes.guilds import dismiss, enter_world, recruit
from balance.games.kingdom.engine.heroes.progression import set_level
from balance.games.kingdom.engine.monsters.spawning import set_rank, spawn
from balance.games.kingdom.engine.town.build_order import pave
from balance.games.kingdom.engine.town.economy import create_gold, crown_gains
from balance.games.kingdom.engine.world.bookkeeping import Income
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    NEVER,
    HeroAction,
    LogKind,
    Origin,
    Rank,
    Stage,
    Stat,
)
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.terrain import CELL, draw_land
from balance.games.kingdom.engine.world.units import come_out
from balance.games.kingdom.rules.limits import MAX_PEOPLE, MAX_ROWS
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

_STATS = len(Stat)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    roles = [row.calling for row in scenario.heroes.values()]
    fill(
        world.adventurers,
        [kind for kind, role in enumerate(roles) if role in ("adventurer", "robber")] or [0],
    )
    world.top_tier = max(
        (len(row.upgrades) + 1 for row in scenario.buildings.values() if row.forge), default=0
    )


SYSTEM = System(
    setup=dict(adventurers=listing(int, MAX_ROWS), top_tier=int),
    scratch=dict(picked=(int, MAX_PEOPLE)),
    pack=_pack,
)


@rule
def affect_heroes(world: Record, effect: Record) -> None:
    """Apply an event's effect to randomly chosen heroes, or add new heroes."""
    living = 0
    for slot in range(world.first_hero, world.people_slots):
        if world.people[slot].alive:
            place = draw_below(world.rng, living + 1)
            world.picked[living] = slot
            world.picked[living], world.picked[place] = world.picked[place], slot
            living += 1
    count = living if effect.number == NONE else max(effect.number, int(effect.share * living + 1e-9))
    joins = effect.action == HeroAction.JOIN
    for place in range(count if joins else min(count, living)):
        if joins or effect.action == HeroAction.CLONE:
            _add_hero(world, effect, NONE if joins else world.picked[place])
        else:
            _affect(world, effect, place)


@inlined_rule
def _add_hero(world: Record, effect: Record, original: int) -> None:
    """Add a new hero, or a clone of `original`. It lives at the castle and needs no guild."""
    kind = effect.hero if original == NONE else world.people[original].kind
    if kind == NONE:
        kind = world.adventurers.items[draw_below(world.rng, world.adventurers.count)]
    hero = recruit(world, kind, CASTLE)
    set_level(world, hero, effect.levels if original == NONE else world.people[original].level)
    if original != NONE:
        other = world.people[original]
        hero.base_hp, hero.base_atk, hero.base_def = other.base_hp, other.base_atk, other.base_def
        hero.weapon, hero.armour, hero.hp_times, hero.atk_times = (
            other.weapon,
            other.armour,
            other.hp_times,
            other.atk_times,
        )
        for stat in range(_STATS):
            hero.stats[stat] = other.stats[stat]
    enter_world(world, hero, LogKind.HERO_JOINS)
    hero.leaves_at = NEVER if effect.stays else world.event_until


@inlined_rule
def _affect(world: Record, effect: Record, place: int) -> None:
    hero, action = world.people[world.picked[place]], effect.action
    level = hero.level + effect.levels
    if action in (HeroAction.LEAVE.value, HeroAction.BETRAY.value):
        dismiss(world, hero)
        if action == HeroAction.BETRAY:
            spawn(world, world.events.traitor, Rank.ELITE.value, Origin.EVENT, hero.x, hero.y)
        return
    if action == HeroAction.SCATTER:
        end_activity(world, hero)
        hero.x, hero.y = draw_land(world, world.rng, 0.0, 0.0, 0.0, effect.distance)
        hero.target, hero.detouring, hero.sidestep_until = NONE, False, 0
        come_out(world, hero)
    elif action == HeroAction.SHUFFLE_LEVELS:
        other = world.people[world.picked[draw_below(world.rng, place + 1)]]
        level = other.level
        other.xp = other.xp if level == hero.level else 0.0
        set_level(world, other, hero.level)
    for stat in range(_STATS):
        if action == HeroAction.SHUFFLE_STATS:
            swap = draw_below(world.rng, stat + 1)
            hero.stats[stat], hero.stats[swap] = hero.stats[swap], hero.stats[stat]
        elif action == HeroAction.SWAP_STATS and place % 2:
            other = world.people[world.picked[place - 1]]
            hero.stats[stat], other.stats[stat] = other.stats[stat], hero.stats[stat]
    hero.weapon = max(0, min(hero.weapon + effect.tiers, world.top_tier))
    hero.armour = max(0, min(hero.armour + effect.tiers, world.top_tier))
    hero.hp_times, hero.atk_times = hero.hp_times * effect.hp_times, hero.atk_times * effect.atk_times
    hero.xp = hero.xp if level == hero.level else 0.0
    set_level(world, hero, level)
    hero.hp = hero.max_hp if effect.heals else hero.hp


@rule
def affect_town(world: Record, effect: Record) -> None:
    """Apply an event's gold, damage or healing to the castle and every finished building."""
    crown_gains(world, create_gold(world, effect.gold * world.census.buildings), Income.EVENTS)
    for index in range(world.building_slots):
        building = world.buildings[index]
        if effect.breaks_roads and building.paved:
            pave(world, index, False)
        if building.stage == Stage.STANDING:
            building.max_hp *= effect.hp_times
            building.hp = building.max_hp if effect.heals else building.hp * effect.hp_times
            wound_building(
                world, index, max(0.0, min(effect.damage * building.max_hp, building.hp - 1)), NONE
            )


@rule
def leave_treasure(world: Record, effect: Record) -> None:
    """Place an event's chests: scattered over the map, or together at a revealed spot as far out as the lairs."""
    until = NEVER if effect.stays else world.event_until
    if not effect.revealed:
        scatter_chests(world, effect.chests, effect.gold, effect.xp, until)
        return
    x, y = draw_land(world, world.rng, 0.0, 0.0, world.map.lair_nearest, world.map.lair_farthest)
    for _ in range(effect.chests):
        east, north = draw_land(world, world.rng, x, y, 0.0, CELL / 2)
        chest = place_chest(world, east, north, chest_gold(world, effect.gold))
        chest.xp, chest.until = effect.xp, until
    reveal(world, x, y, float(CELL))


@rule
def promote_monster(world: Record, rank: int) -> None:
    """Give a rank to one random living monster, unless it is already stronger or is outside the simulated area."""
    place = draw_below(world.rng, world.monsters_alive)
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        place -= monster.alive
        if place < 0:
            if world.ranks[rank].hp > world.ranks[monster.rank].hp and monster.origin != Origin.BOSS:
                set_rank(world, monster, rank)
                if monster.lair != NONE:
                    world.lairs[monster.lair].guards_changed = True
            return

"""What finished buildings do each second, and the cached summary of the town (the census)."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, listing, record
from balance.core.rng import draw
from balance.games.kingdom.engine.combat.damage import (
    after_defence,
    past_shield,
    wound_building,
    wound_monster,
)
from balance.games.kingdom.engine.heroes.activities import end_activity
from balance.games.kingdom.engine.heroes.guilds import fill_place, has_room, rehouse
from balance.games.kingdom.engine.town.economy import create_gold, into_till
from balance.games.kingdom.engine.town.research import TOWN, with_research
from balance.games.kingdom.engine.world.bookkeeping import DamageKind, Income
from balance.games.kingdom.engine.world.enums import CASTLE, Benefit, Stage, Use
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.units import (
    apart,
    come_out,
    is_exposed,
    length,
    nearest_monster,
    wake_monsters,
    wake_time,
)
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.rules.limits import MAX_PLOTS

# fmt: off
_CENSUS = record(
    buildings=int, shops=int, guilds=int, markets=int, cover=int, temple=int, ossuary=int, exposed=int,
    radius=float, stores=listing(int, MAX_PLOTS), inns=listing(int, MAX_PLOTS),
)
# fmt: on
SYSTEM = System(
    run=dict(census=_CENSUS),
    building=dict(clear_until=int, next_pay=int, next_shot=int, next_frost=int, next_cleansing=int),
)


@rule
def update_buildings(world: Record) -> None:
    """Run each finished building for one second: recruiting, income, healing and shooting."""
    event = world.modifiers
    faster_recruiting = round((event.recruiting * event.timers - 1) * SECOND)
    for index in range(world.building_slots):
        building = world.buildings[index]
        if building.stage != Stage.STANDING:
            continue
        kind = world.building_kinds[building.kind]
        if kind.guild.present:
            building.next_recruit -= faster_recruiting
            if not has_room(world, building):
                building.next_recruit = world.tick + kind.guild.refill
            elif world.tick >= building.next_recruit:
                building.next_recruit = world.tick + kind.guild.refill
                fill_place(world, index)
        if kind.trade.present:
            building.next_pay -= (event.timers - 1) * SECOND
            if world.tick >= building.next_pay:
                building.next_pay += kind.trade.every
                pay = with_research(world, TOWN, Benefit.MARKET_INCOME, kind.trade.pay * building.level)
                into_till(world, index, create_gold(world, pay), Income.MARKETS)
        if kind.sanctuary.present:
            _heal_nearby(world, building, kind.sanctuary)
        if kind.cleansing.present and world.tick >= building.next_cleansing:
            _cleanse_nearby(world, building, kind.cleansing)
        if (kind.arrows.present or kind.frost.present) and world.tick >= building.clear_until:
            _defend(world, building)
        if event.decay and index != CASTLE:
            share = event.decay * SECOND / max(SECOND, world.random_events[world.event].duration)
            wound_building(world, index, share * building.max_hp, NONE)


@inlined_rule
def _heal_nearby(world: Record, temple: Record, sanctuary: Record) -> None:
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.hp < hero.max_hp and is_exposed(hero) and apart(hero, temple) <= sanctuary.radius:
            hero.hp = min(hero.max_hp, hero.hp + sanctuary.healing * temple.level)


@inlined_rule
def _cleanse_nearby(world: Record, altar: Record, cleansing: Record) -> None:
    altar.next_cleansing = world.tick + cleansing.every
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if apart(hero, altar) <= with_research(world, TOWN, Benefit.CLEANSING_RADIUS, cleansing.radius):
            hero.poison_until = hero.slow_until = hero.hex_until = NONE


@inlined_rule
def _defend(world: Record, tower: Record) -> None:
    """Shoot the nearest monster in range, and slow all within reach of a frost pulse."""
    kind, above_first = world.building_kinds[tower.kind], tower.level - 1
    arrows, frost = kind.arrows, kind.frost
    reach = arrows.range + arrows.range_per_level * above_first
    nearest, distance = nearest_monster(world, tower.x, tower.y)
    tower.clear_until = wake_time(world, distance - max(reach, frost.radius), world.approach_pace)
    if frost.present and world.tick >= tower.next_frost and distance <= frost.radius:
        tower.next_frost = world.tick + frost.every
        until = world.tick + round(
            SECOND * with_research(world, TOWN, Benefit.FROST_DURATION, frost.duration / SECOND)
        )
        for slot in range(world.monster_slots):
            if apart(world.monsters[slot], tower) <= frost.radius:
                world.monsters[slot].slow_until = max(world.monsters[slot].slow_until, until)
    if arrows.present and world.tick >= tower.next_shot and distance <= reach:
        tower.next_shot, monster = world.tick + arrows.every, world.monsters[nearest]
        if draw(tower.rng) >= world.combat.monster_dodge:
            raw = (arrows.damage + arrows.damage_per_level * above_first) * world.modifiers.ranged_damage
            damage = past_shield(world, monster, after_defence(world, raw, monster.defence))
            wound_monster(world, monster, damage, NONE, DamageKind.ARROW_TOWERS)


@rule
def take_census(world: Record) -> None:
    """Recount the town after it changes, move heroes out of destroyed buildings, and make monsters retarget."""
    census, world.town_changed = world.census, False
    census.buildings = census.shops = census.guilds = census.markets = census.cover = 0
    census.stores.count = census.inns.count = 0
    census.temple = census.ossuary = census.exposed = NONE
    census.radius = world.building_kinds[world.buildings[CASTLE].kind].sight
    for index in range(CASTLE + 1, world.building_slots):
        building = world.buildings[index]
        census.guilds += world.building_kinds[building.kind].guild.present and building.stage != Stage.EMPTY
        building.clear_until = 0
        if building.stage == Stage.STANDING:
            _count(world, index)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bed != NONE and world.buildings[hero.bed].stage != Stage.STANDING:
            end_activity(world, hero)
            if hero.alive:
                come_out(world, hero)
        if hero.alive and hero.home != CASTLE and world.buildings[hero.home].stage != Stage.STANDING:
            rehouse(world, hero)
    for slot in range(world.monster_slots):
        world.monsters[slot].objective = NONE
    wake_monsters(world)


@inlined_rule
def _count(world: Record, index: int) -> None:
    census, building = world.census, world.buildings[index]
    kind = world.building_kinds[building.kind]
    census.buildings += 1
    census.shops += kind.use in (Use.GUILD.value, Use.SHOP.value)
    census.markets += kind.trade.present
    census.cover += kind.covers
    if kind.potions or kind.trade.present or kind.forge or kind.studies or kind.sanctuary.present:
        census.stores.items[census.stores.count] = index
        census.stores.count += 1
    if kind.shelter.present and kind.use != Use.GUILD:
        census.inns.items[census.inns.count] = index
        census.inns.count += 1
    census.temple = index if kind.sanctuary.present else census.temple
    census.ossuary = index if kind.ossuary else census.ossuary
    distance = length(building.x, building.y)
    if distance <= world.pressure.wilds_distance:
        census.radius = max(census.radius, distance + building.radius + kind.sight)
    elif not kind.remote and not _is_watched(world, building):
        census.exposed = index


@inlined_rule
def _is_watched(world: Record, building: Record) -> bool:
    for index in range(world.building_slots):
        other = world.buildings[index]
        watching = other.stage == Stage.STANDING and world.building_kinds[other.kind].watch
        if watching and apart(other, building) <= world.pressure.wilds_watch + 1e-6:
            return True
    return False

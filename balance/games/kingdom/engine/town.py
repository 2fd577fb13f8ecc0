"""What standing buildings do each second, and the census of them."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.attacks import tower_shoots
from balance.games.kingdom.engine.basics import apart, is_standing, length
from balance.games.kingdom.engine.construction import round_trip
from balance.games.kingdom.engine.damage import is_exposed
from balance.games.kingdom.engine.enums import Stage, Use
from balance.games.kingdom.engine.progression import fill_place
from balance.games.kingdom.engine.spawning import rouse_monsters
from balance.games.kingdom.engine.state import CASTLE


@rule
def buildings_live_a_second(world: Record) -> None:
    for index in range(world.building_slots):
        building = world.buildings[index]
        if not is_standing(building):
            continue
        kind = world.building_kinds[building.kind]
        if kind.guild.present:
            _refill(world, index, kind.guild)
        if kind.trade.present and world.tick >= building.next_pay:
            building.next_pay += kind.trade.every
            _pay_crown(world, kind.trade.pay * building.level)
        if kind.caravan.present and world.tick >= building.next_caravan:
            building.next_caravan += round_trip(building, kind.caravan)
            _pay_crown(world, kind.caravan.pay * length(building.x, building.y))
        if kind.sanctuary.present:
            _heal_nearby(world, building, kind.sanctuary)
        if kind.cleansing.present and world.tick >= building.next_cleansing:
            _cleanse_nearby(world, building, kind.cleansing)
        if world.tick <= max(building.wary_until, world.towers_wary_until):
            _defend(world, building)
    if world.tick % world.economy.tax_every == 0:
        world.treasury += world.taxes_due
        world.taxes_collected, world.taxes_due = world.taxes_collected + world.taxes_due, 0.0


@rule
def _refill(world: Record, index: int, guild: Record) -> None:
    building = world.buildings[index]
    if building.housed < guild.places:
        if world.tick < building.next_recruit:
            return
        fill_place(world, index)
    building.next_recruit = world.tick + guild.refill


@inlined_rule
def _pay_crown(world: Record, gold: float) -> None:
    world.taxes_due += gold
    world.minted += gold


@rule
def _heal_nearby(world: Record, temple: Record, sanctuary: Record) -> None:
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if hero.hp < hero.max_hp and is_exposed(hero) and apart(hero, temple) <= sanctuary.radius:
            hero.hp = min(hero.max_hp, hero.hp + sanctuary.healing * temple.level)


@rule
def _cleanse_nearby(world: Record, altar: Record, cleansing: Record) -> None:
    altar.next_cleansing = world.tick + cleansing.every
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if apart(hero, altar) <= cleansing.radius:
            hero.poison_until = hero.slow_until = hero.hex_until = NONE


@rule
def _defend(world: Record, building: Record) -> None:
    kind = world.building_kinds[building.kind]
    if kind.arrows.present and world.tick >= building.next_shot:
        tower_shoots(world, building)
    if kind.frost.present and world.tick >= building.next_frost:
        for slot in range(world.monster_slots):
            monster = world.monsters[slot]
            if monster.alive and apart(monster, building) <= kind.frost.radius:
                monster.slow_until = max(monster.slow_until, world.tick + kind.frost.duration)
                building.next_frost = world.tick + kind.frost.every


@rule
def take_census(world: Record) -> None:
    """Count the town after any change to it, and have every monster look at it again."""
    census, world.town_changed = world.census, False
    census.buildings = census.shops = census.guilds = census.markets = census.cover = 0
    census.market = census.forge = census.temple = census.ossuary = census.exposed = NONE
    for index in range(CASTLE + 1, world.building_slots):
        kind = world.building_kinds[world.buildings[index].kind]
        census.guilds += kind.guild.present and world.buildings[index].stage != Stage.EMPTY
        if is_standing(world.buildings[index]):
            _count(world, index, kind)
    for slot in range(world.monster_slots):
        world.monsters[slot].town_clear_until, world.monsters[slot].objective = 0, NONE
    rouse_monsters(world)


@rule
def _count(world: Record, index: int, kind: Record) -> None:
    census, building = world.census, world.buildings[index]
    census.buildings += 1
    census.shops += kind.use == Use.GUILD or kind.use == Use.SHOP
    census.markets += kind.trade.present
    census.cover += kind.covers
    if kind.trade.present and census.market == NONE:
        census.market = index
    if kind.forge and (census.forge == NONE or building.level > world.buildings[census.forge].level):
        census.forge = index
    if kind.sanctuary.present:
        census.temple = index
    if kind.ossuary:
        census.ossuary = index
    if not kind.remote and _is_in_the_wilds(world, building):
        census.exposed = index


@rule
def _is_in_the_wilds(world: Record, building: Record) -> bool:
    for index in range(world.building_slots):
        other = world.buildings[index]
        watching = is_standing(other) and world.building_kinds[other.kind].watch
        if watching and apart(other, building) <= world.pressure.wilds_watch:
            return False
    return bool(length(building.x, building.y) > world.pressure.wilds_distance)

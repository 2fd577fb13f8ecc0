"""What heroes buy, and which shop they go to."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.combat.damage import raise_shield
from balance.games.kingdom.engine.heroes.progression import update_stats
from balance.games.kingdom.engine.heroes.rest import drink_potion
from balance.games.kingdom.engine.town.economy import pay_shop
from balance.games.kingdom.engine.world.bookkeeping import log_unit
from balance.games.kingdom.engine.world.enums import FAR, LogKind, Stat
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.units import apart, nearest_monster
from balance.games.kingdom.scenario.heroes import Goods

SYSTEM = System(
    groups=dict(goods=layout_of(Goods)),
    person=dict(potions=int, speed_potions=int, had_ring=bool, studies=int),
)
_NOTHING, _DRINK, _RING, _POTION, _SPEED_POTION, _WEAPON, _ARMOUR, _STUDY, _BLESSING = range(9)


@inlined_rule
def potion_price(world: Record) -> float:
    """Return the price of a healing potion under the current event."""
    return float(world.goods.potion_price * world.modifiers.potion_price)


@rule
def _next_purchase(world: Record, hero: Record, shop: Record, weapon: int, armour: int) -> tuple[int, float]:
    """Return the first item in a shop that a hero wants and can afford, and its price.

    `weapon` and `armour` are the tiers that the hero arrived with, since it buys only one tier of each a visit.
    """
    kind, goods, purse = world.building_kinds[shop.kind], world.goods, hero.purse
    sells_potions = kind.potions and goods.potions > 0 and purse >= potion_price(world)
    if sells_potions and hero.max_hp - hero.hp >= goods.potion_heal > 0:
        return _DRINK, potion_price(world)
    if (
        kind.trade.present
        and shop.level >= goods.ring_level
        and not hero.had_ring
        and purse >= goods.ring_price
    ):
        return _RING, goods.ring_price
    if sells_potions and hero.potions < goods.potions:
        return _POTION, potion_price(world)
    price = goods.speed_price * world.modifiers.potion_price
    sells_speed = kind.trade.present and shop.level >= goods.speed_level
    if sells_speed and hero.speed_potions < goods.speed_potions and purse >= price:
        return _SPEED_POTION, price
    price = goods.gear_price * world.modifiers.gear_price
    if kind.forge and hero.weapon == weapon < shop.level and purse >= price * (weapon + 1):
        return _WEAPON, price * (weapon + 1)
    if kind.forge and hero.armour == armour < shop.level and purse >= price * (armour + 1):
        return _ARMOUR, price * (armour + 1)
    if kind.studies and hero.studies < shop.level and purse >= goods.study_price * (hero.studies + 1):
        return _STUDY, goods.study_price * (hero.studies + 1)
    close_by = kind.sanctuary.present and apart(hero, shop) <= world.conduct.nearby
    if close_by and world.tick >= hero.shield_until and purse >= goods.blessing_price:
        return _BLESSING, goods.blessing_price
    return _NOTHING, 0.0


@rule
def shop_to_visit(world: Record, hero: Record) -> int:
    """Return the nearest shop that sells something a hero wants, or NONE. A monster nearby adds a penalty."""
    best, least = NONE, FAR
    for place in range(world.census.stores.count):
        index = world.census.stores.items[place]
        shop = world.buildings[index]
        if _next_purchase(world, hero, shop, hero.weapon, hero.armour)[0] != _NOTHING:
            unsafe = nearest_monster(world, shop.x, shop.y)[1] <= world.goods.unsafe_within
            distance = apart(hero, shop) + unsafe * world.goods.unsafe_detour
            if distance < least:
                best, least = index, distance
    return best


@rule
def buy(world: Record, hero: Record) -> None:
    """Buy everything that a hero wants and can afford at the shop it is visiting."""
    shop, goods, weapon, armour = world.buildings[hero.venue], world.goods, hero.weapon, hero.armour
    while True:
        item, price = _next_purchase(world, hero, shop, weapon, armour)
        if item == _NOTHING:
            break
        pay_shop(world, hero, price)
        hero.potions += item == _POTION
        hero.speed_potions += item == _SPEED_POTION
        hero.weapon += item == _WEAPON
        hero.armour += item == _ARMOUR
        if item == _DRINK:
            drink_potion(world, hero)
        elif item == _RING:
            hero.ring = hero.had_ring = True
        elif item == _STUDY:
            main = world.classes[hero.kind].main
            hero.studies += 1
            hero.stats[main] += goods.study_gain
            hero.stats[Stat.INT.value] += goods.study_gain * (main != Stat.INT)
        elif item == _BLESSING:
            raise_shield(world, hero, goods.blessing_share * hero.max_hp, goods.blessing_duration)
            log_unit(world, LogKind.BLESSED, hero, 0, round(hero.shield))
    update_stats(world, hero)

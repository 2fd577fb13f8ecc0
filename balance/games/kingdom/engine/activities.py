"""What heroes do between fights: rest, shop, work, try a lair, or explore."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.basics import apart, is_standing, raw_damage, spend
from balance.games.kingdom.engine.damage import raise_shield
from balance.games.kingdom.engine.enums import FAR, Activity, Role, Use
from balance.games.kingdom.engine.progression import work_out_stats
from balance.games.kingdom.engine.terrain import cell_at, draw_land

_LOOKS_FOR_NEW_GROUND = 6


@inlined_rule
def set_out(hero: Record, activity: Activity, venue: int, place: Record) -> None:
    """Head for the edge of a building or lair. `venue` is its index."""
    hero.activity, hero.venue, hero.idle_until = activity, venue, 0
    hero.goal_x, hero.goal_y, hero.reach = place.x, place.y, place.radius + 1


@inlined_rule
def stand_down(hero: Record) -> None:
    """Drop the errand, so that the hero chooses another on its next turn."""
    hero.activity, hero.goal_x, hero.goal_y, hero.idle_until = Activity.STROLL, hero.x, hero.y, 0


@rule
def choose_activity(world: Record, hero: Record) -> None:
    if hero.hp < world.conduct.rest_below * hero.max_hp and seek_shelter(world, hero):
        return
    if hero.role == Role.BUILDER:
        activity, venue = Activity.WORK, world.job
    else:
        activity, venue = Activity.SHOP, shop_to_visit(world, hero)
    if venue != NONE:
        set_out(hero, activity, venue, world.buildings[venue])
        return
    venue = lair_to_try(world, hero)
    if venue != NONE:
        set_out(
            hero, Activity.ROB if hero.role == Role.ROBBER else Activity.ATTACK, venue, world.lairs[venue]
        )
    else:
        _stroll(world, hero)


@rule
def _stroll(world: Record, hero: Record) -> None:
    """Wait a while, then walk to a spot within the class's range, on unseen ground if one turns up."""
    roam, home = world.classes[hero.kind].roam, world.buildings[hero.home]
    hero.activity, hero.reach, hero.idle_until = Activity.STROLL, 0.0, world.tick + world.conduct.linger
    hero.goal_x, hero.goal_y = home.x, home.y
    for _ in range(_LOOKS_FOR_NEW_GROUND if roam else 0):
        hero.goal_x, hero.goal_y = draw_land(world, hero.rng, 0.0, 0.0, min(roam, world.castle.radius), roam)
        if not world.ground[cell_at(hero.goal_x, hero.goal_y)].seen:
            return


@inlined_rule
def at_level(values: Record, level: int) -> float:
    return float(values.items[min(level, values.count) - 1])


@rule
def seek_shelter(world: Record, hero: Record) -> bool:
    """Take a place in the nearest shelter that has one. Of the guilds, only its own will have it."""
    best, least = NONE, FAR
    for index in range(world.building_slots):
        building = world.buildings[index]
        kind = world.building_kinds[building.kind]
        if is_standing(building) and kind.shelter.present and (kind.use != Use.GUILD or index == hero.home):
            distance = apart(hero, building) - building.radius
            if distance < least and building.guests < at_level(kind.shelter.places, building.level):
                best, least = index, distance
    if best != NONE:
        world.buildings[best].guests += 1
        hero.target = NONE
        set_out(hero, Activity.RETREAT, best, world.buildings[best])
    return best != NONE


@rule
def rest(world: Record, hero: Record) -> None:
    """A second in a shelter."""
    shelter, goods = world.buildings[hero.venue], world.goods
    healing = at_level(world.building_kinds[shelter.kind].shelter.healing, shelter.level)
    hero.hp = min(hero.max_hp, hero.hp + world.conduct.rest_rate * healing)
    if (
        hero.purse < goods.potion_price
        and hero.potions < min(1, goods.potions)
        and world.tick >= hero.next_charity
    ):
        hero.potions, hero.next_charity = 1, world.tick + goods.charity_every
    if hero.hp == hero.max_hp:
        shelter.guests -= 1
        stand_down(hero)


@rule
def shop_to_visit(world: Record, hero: Record) -> int:
    """Gear comes first, then potions, then a blessing if the temple is close by."""
    census, goods = world.census, world.goods
    if census.forge != NONE and _can_buy_gear(world, hero, world.buildings[census.forge].level):
        return int(census.forge)
    if census.market != NONE and hero.potions < goods.potions and hero.purse >= goods.potion_price:
        return int(census.market)
    if census.temple != NONE and world.tick >= hero.shield_until and hero.purse >= goods.blessing_price:
        close_by = apart(hero, world.buildings[census.temple]) <= 2 * world.castle.clearance
        return int(census.temple) if close_by else NONE
    return NONE


@inlined_rule
def _can_buy_gear(world: Record, hero: Record, forge_level: int) -> bool:
    tier = min(hero.weapon, hero.armour) + 1
    return bool(tier <= forge_level and hero.purse >= world.goods.gear_price * tier)


@rule
def buy(world: Record, hero: Record, shop: Record) -> None:
    kind, goods = world.building_kinds[shop.kind], world.goods
    while kind.forge and _can_buy_gear(world, hero, shop.level):
        spend(world, hero, goods.gear_price * (min(hero.weapon, hero.armour) + 1))
        if hero.weapon <= hero.armour:
            hero.weapon += 1
        else:
            hero.armour += 1
        work_out_stats(world, hero)
    while kind.trade.present and hero.potions < goods.potions and hero.purse >= goods.potion_price:
        spend(world, hero, goods.potion_price)
        hero.potions += 1
    if kind.trade.present and not hero.antidote and hero.purse >= goods.antidote_price:
        spend(world, hero, goods.antidote_price)
        hero.antidote = True
    if kind.sanctuary.present and hero.purse >= goods.blessing_price:
        spend(world, hero, goods.blessing_price)
        raise_shield(world, hero, goods.blessing_share * hero.max_hp, goods.blessing_duration)


@rule
def lair_to_try(world: Record, hero: Record) -> int:
    """The nearest known lair whose guards the hero outmatches. A thief goes only where there is gold."""
    if hero.role > Role.ROBBER or hero.level < world.assault.unpaid_level:
        return NONE
    might = hero.hp * raw_damage(world, hero)
    best, least = NONE, FAR
    for index in range(world.lair_count):
        lair = world.lairs[index]
        worth_it = hero.role == Role.ADVENTURER or not lair.plundered
        candidate = lair.standing and lair.known and worth_it and apart(hero, lair) < least
        if candidate and might >= world.assault.unpaid_odds * lair.might:
            best, least = index, apart(hero, lair)
    return best

"""How a wounded hero reacts: drinking potions, fleeing and resting."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw
from balance.games.kingdom.engine.heroes.activities import end_activity, visit
from balance.games.kingdom.engine.heroes.engagement import fear_place
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.enums import FAR, Activity, Benefit, Stage, Use
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.units import apart, come_out

SYSTEM = System(person=dict(flight_rolls=int, next_charity=int, hasted_until=int), building=dict(guests=int))


@inlined_rule
def drink_potion(world: Record, hero: Record) -> None:
    """Heal a hero by one potion's worth."""
    hero.hp = min(
        hero.max_hp, hero.hp + with_research(world, hero.kind, Benefit.POTION_HEAL, world.goods.potion_heal)
    )


@inlined_rule
def rolls_due(world: Record, hero: Record) -> int:
    """Return how many flight thresholds (50 % health, 40 % and so on) a hero is at or below."""
    under = world.conduct.flight_from - hero.hp / hero.max_hp + 1e-9
    return int(under / world.conduct.flight_every) + 1 if under >= 0 else 0


@inlined_rule
def needs_rest(world: Record, hero: Record) -> bool:
    """Return whether a hero's health is below its class's retreat threshold."""
    return bool(hero.hp < world.classes[hero.kind].retreat_below * hero.max_hp)


@rule
def react_to_wound(world: Record, hero: Record) -> None:
    """React to a wound: drink a potion and, in a fight, roll for flight once for each new threshold passed."""
    conduct, row = world.conduct, world.classes[hero.kind]
    hero.wounded = False
    if hero.potions and hero.hp < conduct.drink_below * hero.max_hp:
        hero.potions -= 1
        drink_potion(world, hero)
    if hero.activity == Activity.RETREAT or (hero.target == NONE and world.tick >= hero.provoked_until):
        return
    readiness = row.readiness * (
        1 + conduct.flight_safety * (hero.safety - (row.safety_min + row.safety_max) / 2)
    )
    while hero.flight_rolls < rolls_due(world, hero):
        chance = readiness * (conduct.flight_chance + conduct.flight_rise * hero.flight_rolls)
        hero.flight_rolls += 1
        if draw(hero.rng) < chance:
            fear_place(world, hero, hero.x, hero.y)
            seek_rest(world, hero, 0.0)
            if hero.speed_potions:
                hero.speed_potions -= 1
                hero.hasted_until = world.tick + world.goods.speed_duration
            return


@inlined_rule
def _at_level(values: Record, level: int) -> float:
    return float(values.items[min(level, values.count) - 1])


@rule
def seek_rest(world: Record, hero: Record, home_bonus: float) -> None:
    """Send a hero to the nearest free bed, or home to wait for one. Guilds and the castle house only their own."""
    end_activity(world, hero)
    best, least = NONE, FAR
    for index in range(world.building_slots):
        building = world.buildings[index]
        kind, own = world.building_kinds[building.kind], index == hero.home
        public = kind.use != Use.GUILD and kind.use != Use.CASTLE
        if building.stage == Stage.STANDING and kind.shelter.present and (own or public):
            distance = apart(hero, building) - building.radius - (home_bonus if own else 0.0)
            if distance < least and building.guests < _at_level(kind.shelter.places, building.level):
                best, least = index, distance
    visit(world, hero, Activity.RETREAT, hero.home if best == NONE else best)
    hero.target, hero.bed = NONE, best
    if best != NONE:
        world.buildings[best].guests += 1


@rule
def rest(world: Record, hero: Record) -> None:
    """Heal a resting hero for one second, and end the rest at full health."""
    shelter, goods = world.buildings[hero.bed], world.goods
    rate = world.conduct.rest_rate * _at_level(
        world.building_kinds[shelter.kind].shelter.healing, shelter.level
    )
    hero.hp = min(hero.max_hp, hero.hp + with_research(world, hero.kind, Benefit.REST_HEALING, rate))
    penniless = hero.purse < goods.potion_price and hero.potions < min(1, goods.potions)
    if penniless and world.tick >= hero.next_charity:
        hero.potions, hero.next_charity = 1, world.tick + goods.charity_every
    if hero.hp == hero.max_hp:
        end_activity(world, hero)
        come_out(world, hero)

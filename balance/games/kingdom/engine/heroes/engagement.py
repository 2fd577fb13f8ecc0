"""How a hero weighs a fight: its side's health times damage, against the same for the foes."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.combat.damage import after_defence, hero_hit, monster_hit
from balance.games.kingdom.engine.heroes.activities import is_going_home
from balance.games.kingdom.engine.town.research import improved
from balance.games.kingdom.engine.world.enums import Activity, Benefit, Role
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.geometry import length
from balance.games.kingdom.scenario.conduct import Daring

FOES = record(number=int, hp=float, hit=float, defence=float)
"""Some monsters, and the totals of their figures."""
PART = Part(
    groups=dict(daring=layout_of(Daring)),
    monster=dict(foes=FOES, party_hp=float, party_damage=float, weighed_until=int),
    person=dict(feared_x=float, feared_y=float, feared_until=int, counted_until=int),
)


@inlined_rule
def clear_foes(foes: Record) -> None:
    foes.number, foes.hp, foes.hit, foes.defence = 0, 0.0, 0.0, 0.0


@inlined_rule
def add_foe(world: Record, foes: Record, monster: Record, hp: float) -> None:
    foes.number += 1
    foes.hp += hp
    foes.hit += monster_hit(world, monster, world.combat.monster_draw / 2)
    foes.defence += monster.defence


@inlined_rule
def might(world: Record, hero: Record, foes: Record) -> tuple[float, float]:
    """Work out a hero's health with its potions, and its mean damage a second against these foes."""
    hp = hero.hp + hero.potions * improved(world, hero.kind, Benefit.POTION_HEAL, world.goods.potion_heal)
    raw = hero_hit(world, hero) * (1 + hero.crit * (world.combat.crit - 1))
    return hp, after_defence(world, raw, foes.defence / max(1, foes.number)) * (
        1 - world.combat.monster_dodge
    )


@rule
def might_wanted(world: Record, hero: Record, foes: Record, x: float, y: float) -> float:
    """Work out the health times damage that a hero wants on its side, to fight these foes at a spot."""
    rules, to_rest = world.daring, length(x, y)
    for index in range(world.census.inns.count):
        inn = world.buildings[world.census.inns.items[index]]
        to_rest = min(to_rest, length(inn.x - x, inn.y - y))
    odds = (rules.odds + rules.per_safety * hero.safety) * (1 + rules.per_distance * to_rest / 100)
    if world.tick < hero.feared_until and length(hero.feared_x - x, hero.feared_y - y) <= rules.feared_radius:
        odds *= rules.feared
    taken = (
        foes.number * after_defence(world, foes.hit / max(1, foes.number), hero.defence) * (1 - hero.dodge)
    )
    return float(odds * foes.hp * taken)


@inlined_rule
def fear_place(world: Record, hero: Record, x: float, y: float) -> None:
    hero.feared_x, hero.feared_y, hero.feared_until = x, y, world.tick + world.daring.memory


@inlined_rule
def is_in_town(world: Record, x: float, y: float) -> bool:
    return bool(x * x + y * y <= world.census.radius**2)


@inlined_rule
def _is_on_the_job(world: Record, hero: Record, monster: Record) -> bool:
    if not hero.alive or hero.role == Role.BUILDER or is_going_home(hero):
        return False
    return bool(
        (hero.x - monster.x) ** 2 + (hero.y - monster.y) ** 2 <= world.daring.company**2
        or (hero.activity == Activity.HUNT and hero.venue == monster.slot)
        or (hero.lair != NONE and hero.lair == monster.lair)
    )


@rule
def _weigh(world: Record, monster: Record) -> None:
    """Total both sides of a fight with a monster. Every hero uses the same totals for a while."""
    monster.weighed_until, monster.party_hp, monster.party_damage = world.tick + world.daring.every, 0.0, 0.0
    clear_foes(monster.foes)
    for slot in range(world.monster_slots):
        other = world.monsters[slot]
        if (other.x - monster.x) ** 2 + (other.y - monster.y) ** 2 <= world.daring.pack**2 and other.alive:
            add_foe(world, monster.foes, other, other.hp)
    for slot in range(world.first_hero, world.people_slots):
        if _is_on_the_job(world, world.people[slot], monster):
            hp, damage = might(world, world.people[slot], monster.foes)
            monster.party_hp += hp
            monster.party_damage += damage


@rule
def dares(world: Record, hero: Record, monster: Record, share: float) -> bool:
    """Say whether a hero and its company have `share` of the odds that it wants. Guards always do, in town."""
    if hero.role == Role.GUARD and is_in_town(world, monster.x, monster.y):
        return True
    if world.tick >= monster.weighed_until:
        _weigh(world, monster)
    hp, damage = might(world, hero, monster.foes)
    if _is_on_the_job(world, hero, monster):
        hp, damage = max(hp, monster.party_hp), max(damage, monster.party_damage)
    else:
        hp, damage = hp + monster.party_hp, damage + monster.party_damage
    return hp * damage >= share * might_wanted(world, hero, monster.foes, monster.x, monster.y)

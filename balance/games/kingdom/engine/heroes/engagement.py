"""The engagement rule: a hero fights if its side's health times damage is high enough against the enemy's."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.combat.damage import after_defence, hero_hit, monster_hit
from balance.games.kingdom.engine.heroes.activities import is_going_home
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.enums import Activity, Benefit, Role
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.units import length
from balance.games.kingdom.scenario.heroes import Engagement

FOES = record(number=int, hp=float, hit=float, defence=float)
"""A group of monsters: their number, and the sums of their health, hit damage and DEF."""
SYSTEM = System(
    groups=dict(daring=layout_of(Engagement)),
    monster=dict(foes=FOES, party_hp=float, party_damage=float, weighed_until=int),
    person=dict(feared_x=float, feared_y=float, feared_until=int, counted_until=int),
)


@inlined_rule
def clear_foes(foes: Record) -> None:
    """Reset a `FOES` total to no monsters."""
    foes.number, foes.hp, foes.hit, foes.defence = 0, 0.0, 0.0, 0.0


@inlined_rule
def add_foe(world: Record, foes: Record, monster: Record, hp: float) -> None:
    """Add a monster with `hp` hit points to a `FOES` total."""
    foes.number += 1
    foes.hp += hp
    foes.hit += monster_hit(world, monster, world.combat.monster_draw / 2)
    foes.defence += monster.defence


@inlined_rule
def fighting_strength(world: Record, hero: Record, foes: Record) -> tuple[float, float]:
    """Return a hero's health including potions, and its mean damage a second against these monsters."""
    hp = hero.hp + hero.potions * with_research(
        world, hero.kind, Benefit.POTION_HEAL, world.goods.potion_heal
    )
    raw = hero_hit(world, hero) * (1 + hero.crit * (world.combat.crit - 1))
    return hp, after_defence(world, raw, foes.defence / max(1, foes.number)) * (
        1 - world.combat.monster_dodge
    )


@rule
def required_strength(world: Record, hero: Record, foes: Record, x: float, y: float) -> float:
    """Return the health times damage that a hero requires of its side to fight these monsters at (x, y)."""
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
    """Make a hero require better odds near a spot for a while."""
    hero.feared_x, hero.feared_y, hero.feared_until = x, y, world.tick + world.daring.memory


@inlined_rule
def is_in_town(world: Record, x: float, y: float) -> bool:
    """Return whether a spot is within the circle that the town's buildings can see."""
    return bool(x * x + y * y <= world.census.radius**2)


@inlined_rule
def _is_engaged(world: Record, hero: Record, monster: Record) -> bool:
    """Return whether a hero counts as part of the side that is fighting a monster."""
    if not hero.alive or hero.role == Role.BUILDER or is_going_home(hero):
        return False
    return bool(
        (hero.x - monster.x) ** 2 + (hero.y - monster.y) ** 2 <= world.daring.company**2
        or (hero.activity == Activity.HUNT and hero.venue == monster.slot)
        or (hero.lair != NONE and hero.lair == monster.lair)
    )


@rule
def _total_both_sides(world: Record, monster: Record) -> None:
    """Total the strength of both sides of a fight with a monster. The totals are cached for `daring.every`."""
    monster.weighed_until, monster.party_hp, monster.party_damage = world.tick + world.daring.every, 0.0, 0.0
    clear_foes(monster.foes)
    for slot in range(world.monster_slots):
        other = world.monsters[slot]
        if (other.x - monster.x) ** 2 + (other.y - monster.y) ** 2 <= world.daring.pack**2 and other.alive:
            add_foe(world, monster.foes, other, other.hp)
    for slot in range(world.first_hero, world.people_slots):
        if _is_engaged(world, world.people[slot], monster):
            hp, damage = fighting_strength(world, world.people[slot], monster.foes)
            monster.party_hp += hp
            monster.party_damage += damage


@rule
def accepts_fight(world: Record, hero: Record, monster: Record, share: float) -> bool:
    """Return whether a hero's side has at least `share` of the strength that the hero requires.

    Guards always fight within the town.
    """
    if hero.role == Role.GUARD and is_in_town(world, monster.x, monster.y):
        return True
    if world.tick >= monster.weighed_until:
        _total_both_sides(world, monster)
    hp, damage = fighting_strength(world, hero, monster.foes)
    if _is_engaged(world, hero, monster):
        hp, damage = max(hp, monster.party_hp), max(damage, monster.party_damage)
    else:
        hp, damage = hp + monster.party_hp, damage + monster.party_damage
    return hp * damage >= share * required_strength(world, hero, monster.foes, monster.x, monster.y)

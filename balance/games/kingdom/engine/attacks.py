"""The exchange of blows, once a second."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw
from balance.games.kingdom.engine.basics import apart, draw_between, raw_damage
from balance.games.kingdom.engine.damage import (
    after_defence,
    blame,
    hit_building,
    hit_hero,
    is_exposed,
    past_shield,
    poison,
    wound_monster,
)
from balance.games.kingdom.engine.enums import Activity, Birth, Prefers, Role, Stage
from balance.games.kingdom.engine.progression import learn


@rule
def heroes_strike(world: Record) -> None:
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if hero.target != NONE and apart(hero, world.monsters[hero.target]) <= hero.range:
            hero_strikes(world, hero, world.monsters[hero.target])


@rule
def hero_strikes(world: Record, hero: Record, monster: Record) -> None:
    if world.monster_kinds[monster.kind].prefers == Prefers.BUILDINGS and monster.target == NONE:
        monster.target = hero.slot  # intercepted
    if draw(hero.rng) < world.combat.monster_dodge:
        return
    raw = raw_damage(world, hero)
    if draw(hero.rng) < hero.crit:
        raw *= world.combat.crit
    if world.blades and hero.role == Role.ROBBER:
        poison(world, monster, monster.max_hp * world.goods.blades_rate, world.goods.blades_duration)
        monster.poisoner = hero.slot
    learn(world, hero, monster.xp * world.growth.hit_xp)
    damage = past_shield(world, monster, after_defence(world, raw, monster.defence))
    wound_monster(world, monster, damage, hero.slot)


@rule
def monsters_strike(world: Record) -> None:
    """Each monster suffers its poison, then hits its hero or, if it has none, its building."""
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if world.tick < monster.poison_until and monster.alive:
            poisoner = monster.poisoner if world.heroes[monster.poisoner].alive else NONE
            wound_monster(world, monster, monster.poison, poisoner)
        if max(monster.target, monster.building) == NONE or not monster.alive:
            continue
        if monster.target != NONE:
            hero = world.heroes[monster.target]
            if is_exposed(hero) and apart(monster, hero) <= monster.range:
                monster_strikes(world, monster, hero)
        elif can_hit(monster, world.buildings[monster.building]):
            hit_building(world, monster, monster.building)
            raise_alarm(world, world.buildings[monster.building], monster)


@inlined_rule
def can_hit(monster: Record, building: Record) -> bool:
    return bool(building.stage != Stage.EMPTY and apart(monster, building) <= monster.range + building.radius)


@rule
def monster_strikes(world: Record, monster: Record, hero: Record) -> None:
    _turn_on(world, hero, monster)
    if draw(monster.rng) < hero.dodge:
        return
    blame(hero.hurt_by, monster)
    raw = world.combat.monster * (monster.atk + draw_between(monster.rng, 0, world.combat.monster_draw))
    lost = hit_hero(world, hero, raw)
    kind = world.monster_kinds[monster.kind]
    if monster.birth == Birth.SPLIT:
        return
    if kind.slow.present:
        hero.slow_until = max(hero.slow_until, world.tick + kind.slow.duration)
    if kind.venom.present:
        poison(world, hero, kind.venom.rate, kind.venom.duration)
    if kind.drain.present:
        drunk = min(kind.drain.amount, lost, monster.max_hp - monster.hp, kind.drain.budget - monster.drained)
        monster.hp, monster.drained = min(monster.max_hp, monster.hp + drunk), monster.drained + drunk


@rule
def _turn_on(world: Record, hero: Record, attacker: Record) -> None:
    """A hero with nothing in reach answers whoever attacks, even from beyond its sight."""
    if hero.role == Role.BUILDER or hero.activity == Activity.RETREAT:
        return
    if hero.target == NONE or apart(hero, world.monsters[hero.target]) > max(
        hero.range, apart(hero, attacker)
    ):
        hero.target = attacker.slot


@rule
def raise_alarm(world: Record, building: Record, attacker: Record) -> None:
    """Heroes with nothing pressing to do run to where the attacker stands."""
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        free = hero.alive and hero.activity < Activity.DEFEND and hero.role != Role.BUILDER
        if free and apart(hero, building) < world.classes[hero.kind].alarm:
            hero.activity, hero.idle_until = Activity.DEFEND, 0
            hero.goal_x, hero.goal_y, hero.reach = attacker.x, attacker.y, 1.0


@rule
def nearest_monster(world: Record, x: float, y: float, within: float) -> int:
    nearest, least = NONE, within * within + 1e-9
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        squared = (monster.x - x) ** 2 + (monster.y - y) ** 2
        if squared < least and monster.alive:
            nearest, least = slot, squared
    return nearest


@rule
def tower_shoots(world: Record, tower: Record) -> None:
    arrows, above_first = world.building_kinds[tower.kind].arrows, tower.level - 1
    slot = nearest_monster(world, tower.x, tower.y, arrows.range + arrows.range_per_level * above_first)
    if slot == NONE:
        return
    tower.next_shot, monster = world.tick + arrows.every, world.monsters[slot]
    if draw(tower.rng) >= world.combat.monster_dodge:
        damage = after_defence(world, arrows.damage + arrows.damage_per_level * above_first, monster.defence)
        wound_monster(world, monster, past_shield(world, monster, damage), NONE)

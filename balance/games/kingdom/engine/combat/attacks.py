"""Ordinary attacks by heroes and monsters, which happen once a second."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw
from balance.games.kingdom.engine.combat.assault import assault
from balance.games.kingdom.engine.combat.damage import (
    after_defence,
    hero_hit,
    hit_person,
    monster_hit,
    past_shield,
    poison,
    record_attacker,
    record_event_as_attacker,
    wound_building,
    wound_monster,
    wound_person,
)
from balance.games.kingdom.engine.heroes.activities import is_going_home, record_sighting, start_activity
from balance.games.kingdom.engine.heroes.progression import gain_xp
from balance.games.kingdom.engine.town.economy import destroy_gold
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.bookkeeping import DamageKind, Outlay, record_outlay
from balance.games.kingdom.engine.world.enums import Activity, Benefit, Birth, Job, Prefers, Role, Stage
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.movement import has_arrived
from balance.games.kingdom.engine.world.streams import draw_between
from balance.games.kingdom.engine.world.units import apart, is_exposed

SYSTEM = System(
    monster=dict(drained=float, steals=float),
    person=dict(provoked_until=int),
    building=dict(attacked=bool, attacked_at=int, next_alarm=int),
)


@rule
def heroes_attack(world: Record) -> None:
    """Make each hero attack its target if that is in range. A hero with no target attacks its lair."""
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.target != NONE:
            monster = world.monsters[hero.target]
            if hero.alive and monster.alive and apart(hero, monster) <= hero.range:
                _hero_attacks(world, hero, monster)
        elif hero.lair != NONE and hero.alive and has_arrived(hero, hero.reach):
            assault(world, hero)


@inlined_rule
def _hero_attacks(world: Record, hero: Record, monster: Record) -> None:
    if world.monster_kinds[monster.kind].prefers == Prefers.BUILDINGS and monster.target == NONE:
        monster.target, monster.next_turn, monster.clear_until = hero.slot, 0, 0  # intercepted
    if draw(hero.rng) < world.combat.monster_dodge:
        return
    raw = hero_hit(world, hero) * (world.combat.crit if draw(hero.rng) < hero.crit else 1.0)
    doses = with_research(world, hero.kind, Benefit.POISON, 0.0)
    if doses:
        poison(world, monster, doses * monster.max_hp * world.goods.blades_rate, world.goods.blades_duration)
        monster.poisoner = hero.slot
    gain_xp(world, hero, monster.xp * world.growth.hit_xp * world.modifiers.hit_xp)
    damage = past_shield(world, monster, after_defence(world, raw, monster.defence))
    wound_monster(world, monster, damage, hero.slot, DamageKind.ATTACKS)
    if world.modifiers.self_damage:
        record_event_as_attacker(hero.hurt_by)
        wound_person(world, hero, damage * world.modifiers.self_damage, DamageKind.EVENTS)


@rule
def monsters_attack(world: Record) -> None:
    """Apply poison to each monster, and then make it attack its target person, or else its target building."""
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if world.tick < monster.poison_until and monster.alive:
            wound_monster(world, monster, monster.poison, monster.poisoner, DamageKind.POISON)
        if not monster.alive:
            continue
        if monster.target != NONE:
            person = world.people[monster.target]
            if is_exposed(person) and apart(monster, person) <= monster.range:
                _monster_attacks(world, monster, person)
        elif monster.building != NONE and can_hit(monster, world.buildings[monster.building]):
            _attack_building(world, monster)


@inlined_rule
def can_hit(monster: Record, building: Record) -> bool:
    """Return whether a building exists and its edge is within a monster's range."""
    return bool(building.stage != Stage.EMPTY and apart(monster, building) <= monster.range + building.radius)


@inlined_rule
def _monster_attacks(world: Record, monster: Record, person: Record) -> None:
    record_sighting(world, monster)
    if person.job == Job.HERO:
        _provoke(world, person, monster)
    if draw(monster.rng) < person.dodge:
        return
    record_attacker(person.hurt_by, monster)
    drawn = float(draw_between(monster.rng, 0, world.combat.monster_draw))
    lost = hit_person(world, person, monster_hit(world, monster, drawn), DamageKind.ATTACKS)
    kind = world.monster_kinds[monster.kind]
    if monster.birth == Birth.SPLIT:
        return
    if kind.slow.present:
        person.slow_until = max(person.slow_until, world.tick + kind.slow.duration)
    if kind.venom.present:
        poison(world, person, kind.venom.rate, kind.venom.duration)
        person.poisoned_by = monster.kind
    if kind.drain.present:
        drunk = min(kind.drain.amount, lost, monster.max_hp - monster.hp, kind.drain.budget - monster.drained)
        monster.hp, monster.drained = min(monster.max_hp, monster.hp + drunk), monster.drained + drunk


@inlined_rule
def _provoke(world: Record, hero: Record, attacker: Record) -> None:
    """Make a hero target its attacker, unless it is going home or is already fighting a nearer attacker."""
    if not is_going_home(hero):
        answering = hero.target != NONE and world.tick < hero.provoked_until
        if not answering or apart(hero, world.monsters[hero.target]) > max(hero.range, apart(hero, attacker)):
            hero.target, hero.next_turn, hero.clear_until = attacker.slot, 0, 0
    if hero.target in (NONE, attacker.slot):
        hero.provoked_until = world.tick + world.conduct.provoked


@inlined_rule
def _attack_building(world: Record, monster: Record) -> None:
    """Damage a monster's target building, and alert the free heroes within their alarm distance."""
    building, event = world.buildings[monster.building], world.modifiers
    stolen = min(building.till, monster.steals)
    building.till -= stolen
    destroy_gold(world, stolen)
    record_outlay(world, Outlay.LOST_TO_MONSTERS, stolen)
    damage = monster.atk * world.combat.building_hit * world.monster_kinds[monster.kind].building_damage
    damage *= event.monster_atk * event.building_damage
    damage *= event.ranged_damage if monster.range > world.combat.melee_range else 1.0
    wound_building(world, monster.building, damage, monster.slot)
    building.attacked, building.attacked_at = True, world.tick
    record_sighting(world, monster)
    if world.tick < building.next_alarm:
        return
    building.next_alarm = world.tick + world.daring.every
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        free = hero.alive and hero.activity in (
            Activity.IDLE.value,
            Activity.EXPLORE.value,
            Activity.SHOP.value,
        )
        if free and hero.role != Role.BUILDER and apart(hero, building) < world.classes[hero.kind].alarm:
            start_activity(world, hero, Activity.HUNT, monster.slot, monster.x, monster.y, 1.0)

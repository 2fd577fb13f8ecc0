"""Damage, shields and poison. All damage goes through `wound_person`, `wound_monster` or `wound_building`.

A unit stops acting as soon as it dies, but keeps its slot until `process_deaths` runs later in the same tick.
"""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.town.economy import destroy_gold
from balance.games.kingdom.engine.world.bookkeeping import (
    ATTACKER,
    DamageKind,
    Outlay,
    log_event,
    log_unit,
    record_damage_by_monster,
    record_monster_wound,
    record_outlay,
    record_person_wound,
)
from balance.games.kingdom.engine.world.enums import CASTLE, NEVER, Ending, LogKind, Origin, Stage
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.rules.clock import MINUTE
from balance.games.kingdom.scenario.parameters import Combat

_AILMENTS = dict(shield=float, shield_until=int, poison=float, poison_until=int)
SYSTEM = System(
    groups=dict(combat=layout_of(Combat)),
    run=dict(dying=bool, castle_quiet_from=int),
    monster=dict(**_AILMENTS, poisoner=int, killer=int, stood=bool),
    person=dict(**_AILMENTS, hex=float, hex_until=int, wounded=bool, dying=bool, ring=bool, hurt_by=ATTACKER),
)


@inlined_rule
def after_defence(world: Record, raw: float, defence: float) -> float:
    """Subtract DEF from raw damage, down to the minimum damage of a hit."""
    return float(max(world.combat.least_damage, raw - defence))


@inlined_rule
def past_shield(world: Record, unit: Record, damage: float) -> float:
    """Let a unit's shield absorb damage, and return the damage that is left."""
    soaked = min(unit.shield, damage) if world.tick < unit.shield_until else 0.0
    unit.shield -= soaked
    return float(damage - soaked)


@inlined_rule
def raise_shield(world: Record, unit: Record, amount: float, duration: int) -> None:
    """Give a unit a shield, unless it already has a stronger one."""
    if world.tick >= unit.shield_until or amount >= unit.shield:
        unit.shield, unit.shield_until = amount, world.tick + duration


@inlined_rule
def poison(world: Record, unit: Record, rate: float, duration: int) -> None:
    """Poison a unit. Doses do not stack: a new one restarts the timer and keeps the higher rate."""
    unit.poison = max(rate, unit.poison) if world.tick < unit.poison_until else rate
    unit.poison_until = world.tick + duration


@inlined_rule
def record_attacker(record: Record, monster: Record) -> None:
    """Record a monster as the source of some damage."""
    record.kind, record.origin, record.raid = monster.kind, monster.origin, monster.raid


@inlined_rule
def record_event_as_attacker(record: Record) -> None:
    """Record a random event as the source of some damage."""
    record.kind, record.origin, record.raid = NONE, Origin.EVENT, NONE


@inlined_rule
def hero_hit(world: Record, hero: Record) -> float:
    """Return the damage of a hero's ordinary hit, before DEF."""
    melee = hero.range <= world.combat.melee_range
    return float(hero.atk * (world.combat.melee if melee else world.modifiers.ranged_damage))


@inlined_rule
def monster_hit(world: Record, monster: Record, drawn: float) -> float:
    """Return the damage of a monster's hit on a person, before DEF. `drawn` is the random bonus to ATK."""
    raw = monster.atk * world.modifiers.monster_atk + drawn
    if monster.range <= world.combat.melee_range:
        return float(world.combat.monster * raw)
    return float(world.combat.monster_shot * raw * world.modifiers.ranged_damage)


@rule
def hit_person(world: Record, person: Record, raw: float, damage_kind: DamageKind) -> float:
    """Apply DEF, hex and shield to a hit that was not dodged, and return the hit points lost."""
    damage = after_defence(world, raw, person.defence) * (
        1 + person.hex if world.tick < person.hex_until else 1
    )
    return wound_person(world, person, past_shield(world, person, damage), damage_kind)


@rule
def wound_person(world: Record, person: Record, damage: float, damage_kind: DamageKind) -> float:
    """Remove hit points from a hero or worker, and return how many. A death ward ring blocks one fatal hit."""
    if person.ring and damage >= person.hp:
        person.ring, damage = False, 0.0
    damage = min(damage, person.hp)
    person.hp -= damage
    record_person_wound(world, person, damage, damage_kind)
    person.wounded, person.next_turn = True, 0
    if person.hp == 0:
        person.alive, world.people_points.tags[person.slot] = False, 0
        person.dying = world.dying = True
    return damage


@rule
def wound_monster(
    world: Record, monster: Record, damage: float, attacker: int, damage_kind: DamageKind
) -> None:
    """Remove hit points from a monster. `attacker` is the slot of the hero to reward, or NONE."""
    record_monster_wound(world, monster, min(damage, monster.hp), attacker, damage_kind)
    monster.hp = max(0.0, monster.hp - damage)
    last_stand = world.monster_kinds[monster.kind].last_stand
    if monster.hp == 0:
        monster.alive, monster.next_turn, monster.killer = False, NEVER, attacker
        world.monster_points.tags[monster.slot], world.dying = 0, True
    elif last_stand.present and not monster.stood and monster.hp <= last_stand.below * monster.max_hp:
        monster.stood = True
        raise_shield(world, monster, last_stand.amount, last_stand.duration)
        log_unit(world, LogKind.LAST_STAND, monster, NONE, round(last_stand.amount))


@rule
def wound_building(world: Record, index: int, damage: float, attacker: int) -> None:
    """Remove hit points from a building. `attacker` is a monster's slot, or NONE for a random event."""
    building, kind, raid = world.buildings[index], NONE, NONE
    if attacker != NONE:
        kind, raid = world.monsters[attacker].kind, world.monsters[attacker].raid
    damage = min(building.hp, damage)
    building.hp -= damage
    record_damage_by_monster(world, kind, damage)
    world.needs_work = True
    if index == CASTLE:
        _note_castle_hit(world, damage, attacker)
    if building.hp > 0:
        return
    destroy_gold(world, building.till)
    record_outlay(world, Outlay.LOST_TO_MONSTERS, building.till)
    building.stage, building.lost, building.work_left, building.till = Stage.EMPTY, True, 0.0, 0.0
    world.town_changed = True
    log_event(world, LogKind.DESTROYED, index, kind, 0, building.x, building.y)
    if index != CASTLE:
        world.tally.buildings_lost += 1
        if raid != NONE:
            world.raid_log[raid].buildings_lost += 1
    elif world.ending == Ending.PLAYING:
        world.ending = Ending.FALLEN


@inlined_rule
def _note_castle_hit(world: Record, damage: float, attacker: int) -> None:
    world.tally.castle_damage += damage
    if attacker == NONE:
        return
    monster = world.monsters[attacker]
    record_attacker(world.tally.castle_hit_by, monster)
    if monster.raid != NONE:
        world.raid_log[monster.raid].castle_damage += damage
    if world.tick >= world.castle_quiet_from:
        log_event(world, LogKind.CASTLE_ATTACKED, monster.kind, NONE, 0, monster.x, monster.y)
    world.castle_quiet_from = world.tick + MINUTE

"""Damage, shields and poison. All damage goes through one `wound_` function for each kind of victim.

A unit stops acting as soon as it dies, but holds its slot until `deaths` has dealt with it in the same tick.
"""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.town.economy import lose
from balance.games.kingdom.engine.world.enums import CASTLE, NEVER, Ending, Entry, Origin, Stage
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.ledger import (
    Means,
    Outlay,
    book_monster_wound,
    book_monsters_work,
    book_outlay,
    book_person_wound,
)
from balance.games.kingdom.engine.world.log import BLAME, log_event, log_unit
from balance.games.kingdom.rules.clock import MINUTE
from balance.games.kingdom.scenario.parameters import Combat

_AILMENTS = dict(shield=float, shield_until=int, poison=float, poison_until=int)
PART = Part(
    groups=dict(combat=layout_of(Combat)),
    run=dict(dying=bool, castle_quiet_from=int),
    monster=dict(**_AILMENTS, poisoner=int, killer=int, stood=bool),
    person=dict(**_AILMENTS, hex=float, hex_until=int, wounded=bool, dying=bool, ring=bool, hurt_by=BLAME),
)


@inlined_rule
def after_defence(world: Record, raw: float, defence: float) -> float:
    return float(max(world.combat.least_damage, raw - defence))


@inlined_rule
def past_shield(world: Record, unit: Record, damage: float) -> float:
    soaked = min(unit.shield, damage) if world.tick < unit.shield_until else 0.0
    unit.shield -= soaked
    return float(damage - soaked)


@inlined_rule
def raise_shield(world: Record, unit: Record, amount: float, duration: int) -> None:
    """Shield a unit, unless it has a stronger shield."""
    if world.tick >= unit.shield_until or amount >= unit.shield:
        unit.shield, unit.shield_until = amount, world.tick + duration


@inlined_rule
def poison(world: Record, unit: Record, rate: float, duration: int) -> None:
    """Poison a unit. It does not stack: a new dose starts the clock again, at the stronger rate."""
    unit.poison = max(rate, unit.poison) if world.tick < unit.poison_until else rate
    unit.poison_until = world.tick + duration


@inlined_rule
def blame(record: Record, monster: Record) -> None:
    record.kind, record.origin, record.raid = monster.kind, monster.origin, monster.raid


@inlined_rule
def blame_event(record: Record) -> None:
    record.kind, record.origin, record.raid = NONE, Origin.EVENT, NONE


@inlined_rule
def hero_hit(world: Record, hero: Record) -> float:
    """Work out a hero's ordinary hit, before DEF."""
    melee = hero.range <= world.combat.melee_range
    return float(hero.atk * (world.combat.melee if melee else world.modifiers.ranged_damage))


@inlined_rule
def monster_hit(world: Record, monster: Record, drawn: float) -> float:
    """Work out a monster's hit on a person, before DEF."""
    raw = world.combat.monster * (monster.atk * world.modifiers.monster_atk + drawn)
    return float(raw if monster.range <= world.combat.melee_range else raw * world.modifiers.ranged_damage)


@rule
def hit_person(world: Record, person: Record, raw: float, means: Means) -> float:
    """Land a hit that was not dodged, and return the hit points that it cost."""
    damage = after_defence(world, raw, person.defence) * (
        1 + person.hex if world.tick < person.hex_until else 1
    )
    return wound_person(world, person, past_shield(world, person, damage), means)


@rule
def wound_person(world: Record, person: Record, damage: float, means: Means) -> float:
    """Take hit points from a hero or worker, and return how many. The ring stops one fatal wound."""
    if person.ring and damage >= person.hp:
        person.ring, damage = False, 0.0
    damage = min(damage, person.hp)
    person.hp -= damage
    book_person_wound(world, person, damage, means)
    person.wounded, person.next_turn = True, 0
    if person.hp == 0:
        person.alive, world.people_points.tags[person.slot] = False, 0
        person.dying = world.dying = True
    return damage


@rule
def wound_monster(world: Record, monster: Record, damage: float, attacker: int, means: Means) -> None:
    """Take hit points from a monster. `attacker` is the hero who would get the reward, or NONE."""
    book_monster_wound(world, monster, min(damage, monster.hp), attacker, means)
    monster.hp = max(0.0, monster.hp - damage)
    last_stand = world.monster_kinds[monster.kind].last_stand
    if monster.hp == 0:
        monster.alive, monster.next_turn, monster.killer = False, NEVER, attacker
        world.monster_points.tags[monster.slot], world.dying = 0, True
    elif last_stand.present and not monster.stood and monster.hp <= last_stand.below * monster.max_hp:
        monster.stood = True
        raise_shield(world, monster, last_stand.amount, last_stand.duration)
        log_unit(world, Entry.LAST_STAND, monster, NONE, round(last_stand.amount))


@rule
def wound_building(world: Record, index: int, damage: float, attacker: int) -> None:
    """Take hit points from a building. `attacker` is a monster's slot, or NONE for an event."""
    building, kind, raid = world.buildings[index], NONE, NONE
    if attacker != NONE:
        kind, raid = world.monsters[attacker].kind, world.monsters[attacker].raid
    damage = min(building.hp, damage)
    building.hp -= damage
    book_monsters_work(world, kind, damage)
    world.needs_work = True
    if index == CASTLE:
        _note_castle_hit(world, damage, attacker)
    if building.hp > 0:
        return
    lose(world, building.till)
    book_outlay(world, Outlay.LOST_TO_MONSTERS, building.till)
    building.stage, building.lost, building.work_left, building.till = Stage.EMPTY, True, 0.0, 0.0
    world.town_changed = True
    log_event(world, Entry.DESTROYED, index, kind, 0, building.x, building.y)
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
    blame(world.tally.castle_hit_by, monster)
    if monster.raid != NONE:
        world.raid_log[monster.raid].castle_damage += damage
    if world.tick >= world.castle_quiet_from:
        log_event(world, Entry.CASTLE_ATTACKED, monster.kind, NONE, 0, monster.x, monster.y)
    world.castle_quiet_from = world.tick + MINUTE

"""The abilities that monsters use on their turns. On-hit effects are in `attacks` and `damage`."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.combat.damage import hit_person, poison, raise_shield, record_attacker
from balance.games.kingdom.engine.combat.skills import cast_skills, is_marked, land_skill, mark_ground
from balance.games.kingdom.engine.monsters.spawning import spawn_offspring
from balance.games.kingdom.engine.world.bookkeeping import DamageKind, log_unit
from balance.games.kingdom.engine.world.enums import NEVER, Birth, LogKind
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.units import apart

_CHARGE = record(ready_at=int, used=int)
SYSTEM = System(
    run=dict(next_landing=int),
    monster=dict(
        **dict.fromkeys(("ward", "heal", "strike", "summon", "last_summon"), _CHARGE),
        mark_lands=int,
        mark_x=float,
        mark_y=float,
    ),
    person=dict(sidestep_until=int, safe_x=float, safe_y=float),
)


@rule
def use_abilities(world: Record, monster: Record) -> None:
    """Use each of a monster's abilities that is off cooldown and has a target."""
    kind = world.monster_kinds[monster.kind]
    if monster.birth == Birth.SPLIT:
        return
    if kind.is_caster:
        cast_skills(world, monster)
    if kind.heal.present and _is_ready(world, monster.heal, kind.heal.uses):
        heal_allies(world, monster)
    engaged = monster.target != NONE or monster.building != NONE
    if kind.ward.present and engaged and _is_ready(world, monster.ward, kind.ward.uses):
        ward_allies(world, monster)
    if monster.target == NONE:
        return
    if kind.strike.present and world.tick >= monster.strike.ready_at and monster.mark_lands == NEVER:
        mark_spot(world, monster, world.people[monster.target])
    if monster.birth != Birth.SUMMONED:
        summon(world, monster, kind.summon, monster.summon)
        summon(world, monster, kind.last_summon, monster.last_summon)


@inlined_rule
def _is_ready(world: Record, charge: Record, uses: int) -> bool:
    return bool(world.tick >= charge.ready_at and charge.used < uses)


@inlined_rule
def _use_up(world: Record, charge: Record, every: int) -> None:
    charge.ready_at, charge.used = world.tick + every, charge.used + 1


@rule
def heal_allies(world: Record, healer: Record) -> None:
    """Heal wounded monsters near the healer. The ability is not used up if none is wounded."""
    heal, healed = world.monster_kinds[healer.kind].heal, 0
    for slot in range(world.monster_slots):
        ally = world.monsters[slot]
        wounded = ally.hp < ally.max_hp and ally.alive and slot != healer.slot
        if wounded and healed < heal.targets and apart(ally, healer) <= heal.radius:
            ally.hp = min(ally.max_hp, ally.hp + heal.amount)
            healed += 1
    if healed:
        _use_up(world, healer.heal, heal.every)
        log_unit(world, LogKind.HEALS, healer, healed, round(heal.amount))


@rule
def ward_allies(world: Record, bearer: Record) -> None:
    """Shield the bearer and the monsters near it, up to the ability's number of targets."""
    ward, covered = world.monster_kinds[bearer.kind].ward, 0
    for offset in range(world.monster_slots):
        ally = world.monsters[(bearer.slot + offset) % world.monster_slots]  # itself first
        if ally.alive and covered < ward.targets and apart(ally, bearer) <= ward.radius:
            raise_shield(world, ally, ward.amount, ward.duration)
            covered += 1
    _use_up(world, bearer.ward, ward.every)
    log_unit(world, LogKind.WARDS, bearer, covered, round(ward.amount))


@rule
def summon(world: Record, summoner: Record, call: Record, charge: Record) -> None:
    """Summon monsters. If the global limit on summons blocks them all, the ability is not used up."""
    if not (
        call.present and _is_ready(world, charge, call.uses) and summoner.hp <= call.below * summoner.max_hp
    ):
        return
    answered = False
    for index in range(call.monsters.count):
        kind = call.monsters.items[index]
        if world.summoned_alive[kind] < call.world_limit:
            spawn_offspring(world, summoner, kind, Birth.SUMMONED)
            world.summoned_alive[kind] += 1
            log_unit(world, LogKind.SUMMONS, summoner, kind, 0)
            answered = True
    if answered:
        _use_up(world, charge, call.every)


@rule
def mark_spot(world: Record, monster: Record, victim: Record) -> None:
    """Begin a delayed strike on the ground under a hero, if the hero is in range."""
    strike = world.monster_kinds[monster.kind].strike
    if apart(monster, victim) > strike.range:
        return
    _use_up(world, monster.strike, strike.every)
    mark_ground(world, monster, victim.x, victim.y, strike.radius, strike.delay)


@rule
def land_strikes(world: Record) -> None:
    """Apply the delayed strikes that are due this tick. A strike is cancelled if its monster has died."""
    world.next_landing = NEVER
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.alive and monster.mark_lands <= world.tick:
            monster.mark_lands = NEVER
            if monster.marked_skill:
                land_skill(world, monster)
            else:
                _land_strike(world, monster, world.monster_kinds[monster.kind].strike)
        elif monster.alive:
            world.next_landing = min(world.next_landing, monster.mark_lands)


@rule
def _land_strike(world: Record, monster: Record, strike: Record) -> None:
    for slot in range(world.people_slots):
        hero = world.people[slot]
        if not is_marked(hero, monster, strike.radius):
            continue
        record_attacker(hero.hurt_by, monster)
        log_unit(world, LogKind.STRUCK, hero, monster.kind, 0)
        if strike.damage:
            hit_person(world, hero, strike.damage, DamageKind.MARKED_STRIKES)
        if strike.poison:
            poison(world, hero, strike.poison, strike.duration)
            hero.poisoned_by = monster.kind
        if strike.hex:
            hero.hex = max(strike.hex, hero.hex) if world.tick < hero.hex_until else strike.hex
            hero.hex_until = world.tick + strike.duration + 1  # strikes land after this tick's attacks

"""Skills that monsters and bosses cast, and the ground marks that warn of a delayed attack.

Each skill has its own cooldown. Cooldowns are stored outside the monster record, to keep that small.
"""

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.core.rng import draw
from balance.games.kingdom.engine.combat.damage import hit_person, record_attacker
from balance.games.kingdom.engine.world.bookkeeping import DamageKind, log_mark, log_unit
from balance.games.kingdom.engine.world.enums import NEVER, LogKind
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_table
from balance.games.kingdom.engine.world.terrain import draw_land
from balance.games.kingdom.engine.world.units import (
    BUILDER,
    FIGHTER,
    apart,
    is_exposed,
    length,
    monster_sight,
    nearest,
)
from balance.games.kingdom.rules.limits import LONGEST_LIST, MAX_MONSTERS, MAX_PHASES, MAX_ROWS
from balance.games.kingdom.scenario.monsters import CastSkill
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    pack_table(world.skills, scenario.skills, scenario)
    for target, skill in zip(world.skills, scenario.skills.values(), strict=False):
        target.heals, target.on_caster = skill.template == "heal", skill.centre == "caster"
    for kind, row in enumerate(scenario.monsters.values()):
        if not row.casts:
            continue
        own, caster = row.casts.all_skills, world.casters[kind]
        phases = [(1.0, row.casts.skills), *((phase.below, phase.skills) for phase in row.casts.phases)]
        fill(caster.skills, [list(scenario.skills).index(name) for name in own])
        fill(
            caster.phases,
            [(below, sum(1 << own.index(name) for name in set(names))) for below, names in phases],
        )
        world.monster_kinds[kind].heals |= any(scenario.skills[name].template == "heal" for name in own)


# A phase has a bit for each of its caster's skills.
_CASTER = record(
    skills=listing(int, LONGEST_LIST), phases=listing(record(below=float, bits=int), MAX_PHASES + 1)
)
_CASTING = record(phase=int, marked=int, ready_at=(np.int32, LONGEST_LIST))
SYSTEM = System(
    setup=dict(
        skills=(layout_of(CastSkill, "template centre", heals=bool, on_caster=bool), MAX_ROWS),
        casters=(_CASTER, MAX_ROWS),
    ),
    scratch=dict(casting=(_CASTING, MAX_MONSTERS)),
    monster=dict(began_casting=bool, marked_skill=bool),
    pack=_pack,
)


@rule
def cast_skills(world: Record, monster: Record) -> None:
    """Cast each ready skill of the monster's current phase that has a target. Phases only move forward."""
    caster, state = world.casters[monster.kind], world.casting[monster.slot]
    if not monster.began_casting:
        monster.began_casting, state.phase = True, 0
        for index in range(caster.skills.count):
            state.ready_at[index] = 0
    for later in range(state.phase + 1, caster.phases.count):
        if monster.hp <= caster.phases.items[later].below * monster.max_hp:
            state.phase = later
    for index in range(caster.skills.count):
        if caster.phases.items[state.phase].bits >> index & 1 and world.tick >= state.ready_at[index]:
            number = caster.skills.items[index]
            skill = world.skills[number]
            if _heal(world, monster, skill) if skill.heals else _attack(world, monster, number):
                state.ready_at[index] = world.tick + skill.every


@inlined_rule
def _heal(world: Record, healer: Record, skill: Record) -> bool:
    """Heal the wounded monsters in the radius, including the caster, and return whether there were any."""
    healed = 0
    for slot in range(world.monster_slots):
        ally = world.monsters[slot]
        if ally.alive and ally.hp < ally.max_hp and apart(ally, healer) <= skill.radius:
            ally.hp, healed = min(ally.max_hp, ally.hp + skill.power), healed + 1
    if healed:
        log_unit(world, LogKind.HEALS, healer, healed, round(skill.power))
    return healed > 0


@inlined_rule
def _attack(world: Record, monster: Record, number: int) -> bool:
    """Cast an attack at the nearest hero, and return whether one was in sight and in range."""
    skill = world.skills[number]
    slot = nearest(world.people_points, world.people_slots, monster.x, monster.y, FIGHTER | BUILDER)
    if slot == NONE or (skill.delay > 0 and monster.mark_lands != NEVER):
        return False
    hero = world.people[slot]
    distance = apart(monster, hero)
    if distance > monster_sight(world, monster) or NONE != skill.range < distance:
        return False
    x, y = (monster.x, monster.y) if skill.on_caster else (hero.x, hero.y)
    log_unit(world, LogKind.CASTS, monster, number, 0)
    if skill.delay > 0:
        monster.marked_skill, world.casting[monster.slot].marked = True, number
        mark_ground(world, monster, x, y, skill.radius, skill.delay)
    else:
        _hit_area(world, monster, skill, x, y)
    return True


@inlined_rule
def land_skill(world: Record, monster: Record) -> None:
    """Apply a delayed attack skill whose warning time has run out."""
    monster.marked_skill = False
    _hit_area(
        world, monster, world.skills[world.casting[monster.slot].marked], monster.mark_x, monster.mark_y
    )


@rule
def _hit_area(world: Record, monster: Record, skill: Record, x: float, y: float) -> None:
    for slot in range(world.people_slots):
        person = world.people[slot]
        if is_exposed(person) and length(person.x - x, person.y - y) <= skill.radius:
            record_attacker(person.hurt_by, monster)
            log_unit(world, LogKind.STRUCK, person, monster.kind, 0)
            hit_person(
                world,
                person,
                skill.power + (person.defence if skill.pierces else 0.0),
                DamageKind.CAST_SKILLS,
            )


@rule
def mark_ground(world: Record, monster: Record, x: float, y: float, radius: float, delay: int) -> None:
    """Mark the area of a delayed attack. Each hero inside may notice and step out. A monster has one mark."""
    monster.mark_x, monster.mark_y, monster.mark_lands = x, y, world.tick + delay
    log_mark(world, monster, radius)
    world.next_landing = min(world.next_landing, monster.mark_lands)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if is_marked(hero, monster, radius) and draw(hero.rng) < world.conduct.sidestep:
            hero.safe_x, hero.safe_y = draw_land(world, hero.rng, x, y, radius + 0.5, radius + 0.5)
            hero.sidestep_until, hero.next_turn = monster.mark_lands + 1, 0


@inlined_rule
def is_marked(hero: Record, monster: Record, radius: float) -> bool:
    """Return whether a hero stands outdoors within the area that a monster has marked."""
    return is_exposed(hero) and length(hero.x - monster.mark_x, hero.y - monster.mark_y) <= radius

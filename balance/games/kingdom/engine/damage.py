"""Damage, shields and poison, and what follows when a hero, a monster or a building falls."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.basics import report
from balance.games.kingdom.engine.enums import NEVER, Activity, Birth, Ending, Entry, Origin, Stage
from balance.games.kingdom.engine.progression import reward_kill
from balance.games.kingdom.engine.spawning import PLAIN, spawn_offspring
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.rules.clock import MINUTE
from balance.games.kingdom.scenario.tables import MAX_ROWS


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
    """A shield never replaces a stronger one."""
    if world.tick >= unit.shield_until or amount >= unit.shield:
        unit.shield, unit.shield_until = amount, world.tick + duration


@inlined_rule
def poison(world: Record, unit: Record, rate: float, duration: int) -> None:
    """Poison does not stack: a new dose starts the clock again, at the stronger rate."""
    unit.poison = max(rate, unit.poison) if world.tick < unit.poison_until else rate
    unit.poison_until = world.tick + duration


@inlined_rule
def blame(record: Record, monster: Record) -> None:
    record.kind, record.origin, record.raid = monster.kind, monster.origin, monster.raid


@inlined_rule
def is_exposed(hero: Record) -> bool:
    return bool(hero.alive and hero.activity != Activity.REST)


@rule
def hit_hero(world: Record, hero: Record, raw: float) -> float:
    """A hit that was not dodged. Returns the hit points that it cost."""
    damage = after_defence(world, raw, hero.defence) * (1 + hero.hex if world.tick < hero.hex_until else 1.0)
    lost = min(hero.hp, past_shield(world, hero, damage))
    wound_hero(world, hero, lost)
    return float(lost)


@rule
def wound_hero(world: Record, hero: Record, damage: float) -> None:
    hero.hp, hero.shaken = max(0.0, hero.hp - damage), True
    if hero.hp > 0:
        return
    if hero.activity >= Activity.RETREAT:
        world.buildings[hero.venue].guests -= 1
    hero.alive, hero.target, hero.activity = False, NONE, Activity.STROLL
    world.buildings[hero.home].housed -= 1
    world.heroes_alive -= 1
    world.corpses, world.grave_x, world.grave_y = world.corpses + 1, hero.x, hero.y
    killer, tally = hero.hurt_by, world.tally
    tally.heroes_lost += 1
    tally.lost_to[killer.origin] += 1
    tally.lost_to_kind[killer.kind] += 1
    if killer.raid != NONE:
        world.raid_log[killer.raid].heroes_lost += 1
    origin_and_kind = killer.origin * MAX_ROWS + killer.kind
    report(world, Entry.HERO_DIES, hero.kind, origin_and_kind, hero.level, hero.x, hero.y)


@rule
def wound_monster(world: Record, monster: Record, damage: float, attacker: int) -> None:
    """`attacker` is the hero who gets the reward, or NONE."""
    monster.hp = max(0.0, monster.hp - damage)
    last_stand = world.monster_kinds[monster.kind].last_stand
    if monster.hp == 0:
        if attacker != NONE:
            reward_kill(world, world.heroes[attacker], monster)
        _split(world, monster)
        _remove(world, monster)
    elif last_stand.present and not monster.stood and monster.hp <= last_stand.below * monster.max_hp:
        monster.stood = True
        raise_shield(world, monster, last_stand.amount, last_stand.duration)


@rule
def _split(world: Record, parent: Record) -> None:
    split = world.monster_kinds[parent.kind].split
    if not split.present or parent.birth == Birth.SPLIT:
        return
    for _ in range(min(split.count, split.world_limit - world.split_alive[split.into])):
        child = spawn_offspring(world, parent, split.into, Birth.SPLIT)
        child.hp = child.max_hp = parent.max_hp * split.hp
        child.atk, child.defence = parent.atk * split.strength, parent.defence * split.strength
        child.xp = child.gold = 0.0
        world.split_alive[split.into] += 1


@rule
def _remove(world: Record, monster: Record) -> None:
    monster.alive, monster.next_turn = False, NEVER
    world.tally.monsters_slain += 1
    world.monsters_alive -= 1
    world.ranked_alive -= monster.rank != PLAIN
    world.wild_alive -= monster.origin == Origin.WILD
    world.summoned_alive[monster.kind] -= monster.birth == Birth.SUMMONED
    world.split_alive[monster.kind] -= monster.birth == Birth.SPLIT
    if monster.threat != NONE:
        world.pressing[monster.threat].alive -= 1
    if monster.lair != NONE and monster.birth == Birth.SPAWNED:
        world.lairs[monster.lair].guards -= 1
    for slot in range(world.hero_slots):
        if world.heroes[slot].target == monster.slot:
            world.heroes[slot].target = NONE
    while world.monster_slots and not world.monsters[world.monster_slots - 1].alive:
        world.monster_slots -= 1
    report(world, Entry.MONSTER_SLAIN, monster.kind, monster.raid, monster.rank, monster.x, monster.y)
    if monster.raid != NONE:
        raid = world.raid_log[monster.raid]
        raid.alive -= 1
        if raid.alive == 0:
            raid.cleared = world.tick
            report(world, Entry.RAID_CLEARED, monster.raid, NONE, 0, monster.x, monster.y)


@rule
def hit_building(world: Record, monster: Record, index: int) -> None:
    building = world.buildings[index]
    raw = monster.atk * world.combat.building_hit * world.monster_kinds[monster.kind].building_damage
    damage = min(building.hp, raw)
    building.hp -= damage
    world.needs_work = True
    if index == CASTLE:
        _note_castle_hit(world, monster, damage)
    if building.hp > 0:
        return
    building.stage, building.lost, building.work_left = Stage.EMPTY, True, 0.0
    world.town_changed = True
    report(world, Entry.DESTROYED, index, monster.kind, 0, building.x, building.y)
    if index == CASTLE:
        world.ending = max(world.ending, Ending.FALLEN.value)
        return
    world.tally.buildings_lost += 1
    if monster.raid != NONE:
        world.raid_log[monster.raid].buildings_lost += 1
    _turn_out_guests(world, index)


@rule
def _note_castle_hit(world: Record, monster: Record, damage: float) -> None:
    world.tally.castle_damage += damage
    blame(world.tally.castle_hit_by, monster)
    if monster.raid != NONE:
        world.raid_log[monster.raid].castle_damage += damage
    if world.tick >= world.castle_quiet_from:
        report(world, Entry.CASTLE_ATTACKED, monster.kind, NONE, 0, monster.x, monster.y)
    world.castle_quiet_from = world.tick + MINUTE


@rule
def _turn_out_guests(world: Record, index: int) -> None:
    world.buildings[index].guests = 0
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if hero.activity >= Activity.RETREAT and hero.venue == index:
            hero.activity, hero.goal_x, hero.goal_y, hero.shaken = Activity.STROLL, hero.x, hero.y, True

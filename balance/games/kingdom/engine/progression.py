"""A hero's life: joining a guild, stats, levels, rewards and revival."""

from balance.core.compile import Record, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.basics import (
    OCCASIONS,
    alert,
    apart,
    crown_pays,
    draw_between,
    earn,
    report,
    seed_rng,
)
from balance.games.kingdom.engine.enums import NEVER, Activity, Entry, Purpose, Stat
from balance.games.kingdom.engine.spawning import rouse_monsters
from balance.games.kingdom.rules.clock import SECOND


@rule
def fill_place(world: Record, guild: int) -> None:
    """Fill a guild's first free place: with its last holder, if the player pays for that, or a recruit."""
    hero = world.heroes[free_place(world, guild)]
    worth_it = world.strategy.revive_level != NONE and hero.level >= world.strategy.revive_level
    if worth_it and world.treasury >= world.goods.revival_price:
        crown_pays(world, world.goods.revival_price)
        world.corpses = max(0, world.corpses - 1)
        log = Entry.HERO_REVIVED
    else:
        recruit(world, hero, world.building_kinds[world.buildings[guild].kind].guild.hero)
        log = Entry.HERO_JOINS
    enter_world(world, hero, guild)
    report(world, log, hero.kind, NONE, hero.level, hero.x, hero.y)


@rule
def free_place(world: Record, home: int) -> int:
    slot = world.plots.items[home].first_place
    while world.heroes[slot].alive:
        slot += 1
    world.heroes[slot].slot = slot
    return int(slot)


@rule
def recruit(world: Record, hero: Record, kind: int) -> None:
    row, rng = world.classes[kind], hero.rng
    seed_rng(world, rng, Purpose.HERO, hero.slot * OCCASIONS + hero.generation)
    hero.generation += 1
    hero.kind, hero.role, hero.range, hero.sight = kind, row.role, row.range, row.sight
    hero.base_hp = draw_between(rng, row.hp_min, row.hp_max)
    strength = draw_between(rng, row.str_min, row.str_max)
    hero.agility = draw_between(rng, row.agi_min, row.agi_max)
    intellect = draw_between(rng, row.int_min, row.int_max)
    hero.fortune = draw_between(rng, row.lck_min, row.lck_max)
    main = strength if row.atk_from == Stat.STR else hero.agility if row.atk_from == Stat.AGI else intellect
    hero.base_atk, hero.base_def = main * world.growth.atk_per_point, world.growth.base_def
    world.spent += hero.purse  # the last holder's gold is buried with them
    hero.level, hero.xp, hero.purse, hero.antidote = 1, 0.0, 0.0, False
    hero.potions = hero.weapon = hero.armour = hero.next_charity = 0


@rule
def enter_world(world: Record, hero: Record, home: int) -> None:
    building = world.buildings[home]
    work_out_stats(world, hero)
    hero.alive, hero.hp, hero.home, hero.target, hero.activity = (
        True,
        hero.max_hp,
        home,
        NONE,
        Activity.STROLL,
    )
    hero.x = hero.goal_x = building.x
    hero.y = hero.goal_y = building.y
    hero.pace, hero.next_step, hero.detouring = SECOND / world.conduct.speed, -NEVER, False
    hero.shield_until = hero.slow_until = hero.hex_until = hero.sidestep_until = hero.idle_until = 0
    hero.poison_until = NONE
    building.housed += 1
    world.heroes_alive += 1
    world.hero_slots = max(world.hero_slots, hero.slot + 1)
    alert(world, hero, 0.0)
    rouse_monsters(world)


@rule
def work_out_stats(world: Record, hero: Record) -> None:
    """From the recruit's own stats, levels, skills and gear. New hit points come filled."""
    growth, combat, gained = world.growth, world.combat, hero.level - 1
    skills = world.classes[hero.kind].training[hero.level]
    max_hp = (hero.base_hp + growth.hp_per_level * gained) * skills.hp_times
    hero.hp, hero.max_hp = min(max_hp, hero.hp + max(0.0, max_hp - hero.max_hp)), max_hp
    hero.atk = hero.base_atk + growth.atk_per_level * gained + hero.weapon * world.goods.weapon_atk
    hero.atk = (hero.atk + skills.atk_plus) * skills.atk_times
    hero.defence = hero.base_def + growth.def_per_level * gained + hero.armour * world.goods.armour_def
    hero.defence += skills.def_plus
    hero.dodge = min(
        combat.most_dodge, combat.hero_dodge + combat.dodge_per_agi * hero.agility + skills.dodge
    )
    hero.crit = skills.crit


@rule
def learn(world: Record, hero: Record, xp: float) -> None:
    hero.xp += xp
    while hero.level < world.growth.top_level:
        cost = world.growth.first_level * world.growth.next_level ** (hero.level - 1)
        if hero.xp < cost:
            return
        hero.xp -= cost
        hero.level += 1
        work_out_stats(world, hero)
        report(world, Entry.HERO_LEVELS, hero.kind, NONE, hero.level, hero.x, hero.y)


@rule
def reward_kill(world: Record, killer: Record, monster: Record) -> None:
    """The killer takes all, or shares with the first few heroes who are fighting nearby."""
    helpers = 0
    for slot in range(world.hero_slots):
        helpers += _helped(world, world.heroes[slot], killer)
    helpers = min(helpers, world.growth.helpers)
    own_share = world.growth.killer_share if helpers else 1.0
    world.minted += monster.gold
    unpaid = helpers
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if slot == killer.slot:
            share = own_share
        elif unpaid and _helped(world, hero, killer):
            share, unpaid = (1 - own_share) / helpers, unpaid - 1
        else:
            continue
        earn(world, hero, share * monster.gold)
        learn(world, hero, share * monster.xp)


@rule
def _helped(world: Record, hero: Record, killer: Record) -> bool:
    fighting = hero.alive and hero.target != NONE and hero.slot != killer.slot
    return bool(fighting and apart(hero, killer) <= world.growth.help_radius)


@rule
def best_level(world: Record) -> int:
    best = 0
    for slot in range(world.hero_slots):
        best = max(best, world.heroes[slot].level * world.heroes[slot].alive)
    return best

"""A hero's stats: the random starting values, and the gains from levels, skills, gear, research and events."""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.core.rng import draw, uniform
from balance.games.kingdom.engine.town.economy import create_gold, take_loot
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.bookkeeping import log_unit
from balance.games.kingdom.engine.world.enums import FAR, Benefit, LogKind, Stat
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_table
from balance.games.kingdom.engine.world.streams import RNG, branch, draw_between
from balance.games.kingdom.engine.world.units import apart
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.rules.limits import MAX_ROWS, TOP_LEVEL
from balance.games.kingdom.scenario.heroes import Growth
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.town import HeroClass, LevelUp, Skill


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    pack_table(world.classes, scenario.heroes, scenario)
    for target, hero in zip(world.classes, scenario.heroes.values(), strict=False):
        target.training[:] = [_training(hero, level) for level in range(TOP_LEVEL + 1)]
        target.main = Stat[(hero.atk_from or "str").upper()]
        target.gains[:] = _gains(hero, scenario.growth)


def _gains(hero: HeroClass, growth: Growth) -> list[tuple[int, int, int]]:
    """Return the two stats that a level raises, each with its minimum and maximum gain."""
    own = hero.level_up or LevelUp()
    main = own.main or hero.atk_from or "str"
    stats = (main, own.second or ("agi" if main == "str" else "lck"))
    ranges = ((own.main_min, own.main_max), (own.second_min, own.second_max))
    usual = ((growth.main_least, growth.main_most), (growth.second_least, growth.second_most))
    return [
        (Stat[stat.upper()], *(fallback if least is None or most is None else (least, most)))
        for stat, (least, most), fallback in zip(stats, ranges, usual, strict=True)
    ]


def _training(hero: HeroClass, level: int) -> tuple[float, ...]:
    """Combine the passive skills learnt by a level, in the field order of `Skill`. Repair skills do not stack."""
    skills = hero.skills(level)
    return (
        math.prod(skill.hp_times for skill in skills),
        math.prod(skill.atk_times for skill in skills),
        *(
            math.fsum(getattr(skill, name) for skill in skills)
            for name in ("atk_plus", "def_plus", "dodge", "crit")
        ),
        max((skill.repair for skill in skills), default=1),
    )


# fmt: off
_CLASS = layout_of(
    HeroClass, "atk_from level_3 level_6 level_10 level_15 level_up",
    main=int, gains=(record(stat=int, least=int, most=int), 2), training=(layout_of(Skill), TOP_LEVEL + 1),
)
SYSTEM = System(
    groups=dict(growth=layout_of(Growth)),
    setup=dict(classes=(_CLASS, MAX_ROWS)),
    run=dict(heroes_changed=bool, highest_level=int, shared_xp=float),
    person=dict(
        xp=float, next_level=float, level=int, stats=(float, len(Stat)), talent=RNG,
        base_hp=float, base_atk=float, base_def=float, hp_times=float, atk_times=float, dodge=float, crit=float,
        greed=float, safety=float, glory=float, curiosity=float, weapon=int, armour=int,
    ),
    pack=_pack,
)
# fmt: on


@rule
def roll_recruit(world: Record, hero: Record, kind: int) -> None:
    """Draw a level-1 hero's stats and desires from the hero's own random stream."""
    row, rng = world.classes[kind], hero.rng
    hero.kind, hero.role, hero.range, hero.level = kind, row.role, row.range, 1
    hero.base_hp, hero.base_def = draw_between(rng, row.hp_min, row.hp_max), world.growth.base_def
    hero.stats[Stat.STR.value] = draw_between(rng, row.str_min, row.str_max)
    hero.stats[Stat.AGI.value] = draw_between(rng, row.agi_min, row.agi_max)
    hero.stats[Stat.INT.value] = draw_between(rng, row.int_min, row.int_max)
    hero.stats[Stat.LCK.value] = draw_between(rng, row.lck_min, row.lck_max)
    hero.greed = row.greed_min + draw(rng) * (row.greed_max - row.greed_min)
    hero.safety = row.safety_min + draw(rng) * (row.safety_max - row.safety_min)
    hero.glory = row.glory_min + draw(rng) * (row.glory_max - row.glory_min)
    hero.curiosity = row.curiosity_min + draw(rng) * (row.curiosity_max - row.curiosity_min)
    hero.hp_times = hero.atk_times = 1.0
    branch(hero.talent, rng)


@rule
def set_level(world: Record, hero: Record, level: int) -> None:
    """Raise or lower a hero's level. Each level's gains are fixed for the hero, so losing it undoes them exactly."""
    row, level = world.classes[hero.kind], max(1, min(level, world.growth.top_level))
    sign = 1 if level > hero.level else -1
    for step in range(min(level, hero.level), max(level, hero.level)):
        for which in range(2):
            gain = row.gains[which]
            drawn = int(uniform(hero.talent.rng_state, 2 * step + which) * (gain.most - gain.least + 1))
            hero.stats[gain.stat] = max(0, hero.stats[gain.stat] + sign * (gain.least + drawn))
    hero.level, world.highest_level = level, max(level, world.highest_level)
    update_stats(world, hero)


@rule
def update_stats(world: Record, hero: Record) -> None:
    """Recompute a hero's combat stats. An increase in maximum HP also raises current HP."""
    growth, combat, goods, event, kind = world.growth, world.combat, world.goods, world.modifiers, hero.kind
    row = world.classes[kind]
    skills = row.training[hero.level]
    max_hp = with_research(world, kind, Benefit.HP, hero.base_hp + growth.hp_per_level * (hero.level - 1))
    max_hp *= skills.hp_times * hero.hp_times
    hero.hp, hero.max_hp = min(max_hp, hero.hp + max(0.0, max_hp - hero.max_hp)), max_hp
    atk = hero.base_atk + hero.stats[row.main] * growth.atk_per_point + skills.atk_plus
    atk = with_research(world, kind, Benefit.ATK, atk + (hero.weapon + event.gear_tiers) * goods.weapon_atk)
    hero.atk = atk * skills.atk_times * hero.atk_times * event.hero_atk
    hero.atk *= event.mage_atk if row.main == Stat.INT else 1.0
    defence = hero.base_def + (hero.armour + event.gear_tiers) * goods.armour_def + skills.def_plus
    hero.defence, hero.crit = with_research(world, kind, Benefit.DEF, defence), skills.crit
    dodge = combat.hero_dodge + combat.dodge_per_agi * hero.stats[Stat.AGI.value] + skills.dodge
    hero.dodge = min(combat.most_dodge, dodge)
    hero.sight = with_research(world, kind, Benefit.SIGHT, row.sight) * event.sight
    hero.pace = SECOND / (with_research(world, kind, Benefit.SPEED, world.conduct.speed) * event.hero_speed)
    at_the_top = hero.level >= growth.top_level
    hero.next_level = FAR if at_the_top else growth.first_level * growth.next_level ** (hero.level - 1)
    hero.next_turn = hero.clear_until = 0


@rule
def gain_xp(world: Record, hero: Record, xp: float) -> None:
    """Give a hero experience. Any level-up happens at the next whole second."""
    xp = with_research(world, hero.kind, Benefit.XP, xp) * world.modifiers.xp
    hero.xp += xp * (1 - world.modifiers.shared_xp)
    world.shared_xp += xp * world.modifiers.shared_xp


@rule
def gain_levels(world: Record, hero: Record) -> None:
    """Raise a hero by as many levels as its experience pays for."""
    while hero.xp >= hero.next_level:
        hero.xp -= hero.next_level
        set_level(world, hero, hero.level + 1)
        log_unit(world, LogKind.HERO_LEVELS, hero, NONE, hero.level)


@rule
def reward_kill(world: Record, killer: Record, monster: Record) -> None:
    """Give a kill's gold and experience to the killer, who shares it with a few heroes fighting nearby."""
    helpers = 0
    for slot in range(world.first_hero, world.people_slots):
        helpers += _helped(world, world.people[slot], killer)
    unpaid = helpers = min(helpers, world.growth.helpers)
    own_share = world.growth.killer_share if helpers else 1.0
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if slot == killer.slot:
            share = own_share
        elif unpaid and _helped(world, hero, killer):
            share, unpaid = (1 - own_share) / helpers, unpaid - 1
        else:
            continue
        take_loot(world, hero, create_gold(world, share * monster.gold * world.modifiers.monster_gold))
        gain_xp(world, hero, share * monster.xp * world.modifiers.kill_xp)


@inlined_rule
def _helped(world: Record, hero: Record, killer: Record) -> bool:
    fighting = hero.alive and hero.target != NONE and hero.slot != killer.slot
    return bool(fighting and apart(hero, killer) <= world.growth.help_radius)

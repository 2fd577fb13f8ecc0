"""Attacks, wounds, rest, rewards and skills."""

import numpy as np
import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.combat.damage import wound_building, wound_monster, wound_person
from balance.games.kingdom.engine.combat.deaths import process_deaths
from balance.games.kingdom.engine.heroes import progression
from balance.games.kingdom.engine.heroes.rest import seek_rest
from balance.games.kingdom.engine.world.bookkeeping import DamageKind
from balance.games.kingdom.engine.world.enums import LogKind
from tests.games.kingdom.stage import FIELD, Stage, builds, near, shipped

NO_GAINS = dict.fromkeys(["growth.hp_per_level"], 0)


@pytest.mark.parametrize(
    ("name", "defence", "damage"), [("warrior", 4, 16), ("ranger", 4, 6), ("mage", 50, 1)]
)
def test_a_hero_strikes_once_a_second_for_double_atk_in_melee_less_def(name, defence, damage):
    stage = Stage()
    stage.hero(name)
    target = stage.target(defence=defence)
    stage.play(10)
    assert 1000 - target.hp == 10 * damage


def test_a_monster_strikes_for_twice_its_atk_and_a_draw_less_def():
    stage = Stage(shipped("combat.monster_draw"))
    stage.monster("goblin")
    hero = stage.dummy(defence=5, hp=1e5, max_hp=1e5)
    hits = -np.diff(stage.watch(301, lambda: hero.hp))
    assert all(near((hits == damage).sum(), 300, 1 / 3) for damage in (7, 9, 11))
    assert set(hits) == {7, 9, 11}


def test_a_hero_looks_for_enemies_every_two_ticks_within_its_sight():
    stage = Stage()
    hero = stage.dummy()
    stage.target(y=8.1)
    stage.play(0.6)
    stage.target(y=8)
    seen = []
    for _ in range(2):
        stage.play(0.2)
        seen.append(hero.target)
    assert seen == [NONE, 1]


@pytest.mark.parametrize(("agility", "level", "dodge"), [(12, 1, 0.22), (30, 6, 0.5), (40, 15, 0.7)])
def test_a_hero_dodges_by_agility_and_skills_up_to_70_percent(agility, level, dodge):
    stage = Stage(shipped("combat.hero_dodge", "combat.dodge_per_agi"))
    hero = stage.dummy("thief", stats=(0, agility, 0, 0), level=level, base_hp=1e6)
    progression.update_stats(stage.world, hero)
    stage.monster("goblin", atk=0)
    stage.play(2000)
    assert hero.dodge == pytest.approx(dodge)
    assert near(hero.max_hp - hero.hp, 2000, 1 - dodge)


def test_a_critical_hit_multiplies_the_hit():
    stage = Stage({"combat.crit": 3})
    stage.hero(crit=0.25)
    target = stage.target(hp=1e6)
    stage.play(2000)
    assert near((1e6 - target.hp - 2000 * 20) / 40, 2000, 0.25)


@pytest.mark.parametrize(("hp", "after", "left"), [(50, 50, 3), (49, 89, 2)])
def test_a_hero_drinks_a_potion_under_half_health(hp, after, left):
    stage = Stage()
    hero = stage.dummy(hp=100, max_hp=100, potions=3)
    wound_person(stage.world, hero, 100 - hp, DamageKind.ATTACKS)
    stage.play(1)
    assert (hero.hp, hero.potions) == (after, left)


def test_the_resting_are_out_of_reach_and_leave_at_full_health_or_when_the_building_falls():
    stage = Stage(town=["inn at 80,0"])
    quick, slow = stage.hero(hp=990), stage.hero(hp=100)
    seek_rest(stage.world, quick, 0), seek_rest(stage.world, slow, 0)
    stage.play_to(5)
    assert (quick.hp, quick.indoors, slow.indoors) == (1000, False, True)
    stage.kill(quick)
    troll = stage.monster("troll")
    stage.play_to(10)
    assert slow.hp == 120
    wound_building(stage.world, 1, 1e4, troll.slot)
    stage.play(0.2)
    assert not slow.indoors


@pytest.mark.parametrize(("purse", "potions"), [(0, [1, 0, 1]), (100, [0, 0, 0])])
def test_a_penniless_resting_hero_gets_one_free_potion_in_two_minutes(purse, potions):
    stage = Stage(town=["inn at 80,0"])
    hero, given = stage.hero(hp=100, purse=purse), []
    seek_rest(stage.world, hero, 0)
    for second in (1, 120, 121):
        stage.play_to(second)
        given.append(hero.potions)
        hero.potions = 0
    assert given == potions


def test_each_landed_hit_gives_a_fifth_of_the_monsters_xp():
    stage = Stage()
    hero = stage.hero()
    stage.target(xp=25)
    stage.play(7)
    assert hero.xp == 35


@pytest.mark.parametrize(
    ("helpers", "shares"), [(0, [1]), (2, [0.6, 0.2, 0.2]), (4, [0.6, *[0.4 / 3] * 3, 0])]
)
def test_the_killer_takes_all_or_shares_with_three_who_fight_within_six(helpers, shares):
    stage = Stage()
    monster = stage.target(xp=30, gold=100)
    heroes = [stage.hero(y=6 * (index > 0), target=0) for index in range(1 + helpers)]
    heroes += [stage.hero(y=6.1, target=0), stage.hero(y=1)]
    wound_monster(stage.world, monster, 1000, heroes[0].slot, DamageKind.ATTACKS)
    process_deaths(stage.world)
    assert [hero.xp / 30 for hero in heroes] == pytest.approx([*shares, 0, 0])
    assert [hero.purse / 80 for hero in heroes] == pytest.approx([*shares, 0, 0])
    assert stage.world.tally.taxes == pytest.approx(20)


@pytest.mark.parametrize(("xp", "level"), [(39, 1), (40, 2), (103, 2), (104.1, 3), (207, 4), (1e9, 20)])
def test_each_level_costs_1_6_times_the_last_up_to_20(xp, level):
    stage = Stage()
    hero = stage.hero()
    progression.gain_xp(stage.world, hero, xp)
    stage.play(1)
    assert hero.level == level


# HP, ATK, DEF, dodge, crit and repair at levels 3, 6, 10 and 15, from 1000 HP, 10 ATK and no DEF.
SKILLS = {
    "warrior": [
        (1000, 11.5, 0, 0, 0, 1),
        (1000, 11.5, 5, 0, 0, 1),
        (900, 14.95, 5, 0, 0, 1),
        (900, 22.425, 13, 0, 0, 1),
    ],
    "mage": [
        (1000, 15, 0, 0, 0, 1),
        (1000, 15, 4, 0, 0, 1),
        (1000, 21, 4, 0, 0, 1),
        (1000, 51.52, 4, 0, 0, 1),
    ],
    "ranger": [
        (1000, 14, 0, 0, 0, 1),
        (1000, 14, 0, 0.15, 0, 1),
        (1000, 18.9, 0, 0.15, 0, 1),
        (1000, 28.35, 0, 0.15, 0.2, 1),
    ],
    "guard": [
        (1000, 10, 3, 0, 0, 1),
        (1200, 10, 3, 0, 0, 1),
        (1200, 13, 9, 0, 0, 1),
        (1680, 13, 19, 0, 0, 1),
    ],
    "builder": [
        (1000, 10, 0, 0, 0, 1.3),
        (1000, 10, 0, 0, 0, 1.5),
        (1000, 10, 0, 0, 0, 2),
        (1300, 10, 0, 0, 0, 2.5),
    ],
    "thief": [
        (1000, 10, 0, 0, 0.12, 1),
        (1000, 10, 0, 0.1, 0.12, 1),
        (1000, 11.5, 0, 0.1, 0.32, 1),
        (1000, 15.525, 0, 0.28, 0.32, 1),
    ],
}


@pytest.mark.parametrize("name", SKILLS)
def test_skills_come_at_levels_3_6_10_and_15(name):
    stage = Stage(NO_GAINS)
    hero, before = stage.hero(name), (1000, 10, 0, 0, 0, 1)
    for level, after in zip((3, 6, 10, 15), SKILLS[name], strict=True):
        for hero.level, stats in ((level - 1, before), (level, after)):
            progression.update_stats(stage.world, hero)
            repair = stage.world.classes[hero.kind].training[hero.level].repair
            assert (hero.max_hp, hero.atk, hero.defence, hero.dodge, hero.crit, repair) == pytest.approx(
                stats
            )
        before = after


@pytest.mark.parametrize(("level", "back_at", "treasury"), [(4, 1, 1500), (5, 5, 1350)])
def test_the_player_pays_to_revive_a_seasoned_hero(level, back_at, treasury):
    stage = Stage(builds(revive_level=5), town=["barracks"])
    stage.play(31)
    hero = stage.heroes()[0]
    hero.level = level
    stage.kill(hero)
    stage.play(11)
    assert (hero.alive, hero.level, stage.world.treasury) == (True, back_at, treasury)


@pytest.mark.parametrize(("level", "places", "rate"), [(1, 3, 2), (2, 4, 2.4), (3, 5, 3)])
def test_an_inn_rests_more_heroes_faster_by_level_and_the_castle_three(level, places, rate):
    stage = Stage(town=["inn at 80,0", *["upgrade inn"] * (level - 1)])
    heroes = [stage.hero(hp=100) for _ in range(9)]
    for hero in heroes:
        seek_rest(stage.world, hero, 0)
    assert [hero.bed for hero in heroes if hero.bed != NONE] == [1] * places + [0] * 3
    stage.play_to(10)
    assert heroes[0].hp == pytest.approx(100 + 10 * rate)


def test_a_guild_shelters_only_its_own():
    stage = Stage({"level.heroes": ["warrior"]}, town=["barracks at 80,0"])
    own, stranger = stage.heroes()[0], stage.hero()
    seek_rest(stage.world, own, 0), seek_rest(stage.world, stranger, 0)
    assert (own.bed, stranger.bed) == (1, 0)


def test_a_recruits_stats_are_drawn_within_the_ranges():
    world = Stage({"level.heroes": ["mage"] * 200, "growth.atk_per_point": 2}).world
    mages = world.people[world.first_hero : world.people_slots]
    assert (mages["atk"].min(), mages["atk"].max(), mages["stats"][:, 1].max()) == (24, 56, 8)
    assert 0.3 <= mages["safety"].min() < 0.35 < 0.85 < mages["safety"].max() <= 0.9


def test_a_guild_houses_three_and_refills_a_place_after_ten_seconds():
    stage = Stage(town=["barracks"])
    stage.play_to(50)
    for hero in stage.heroes()[:2]:
        stage.kill(hero)
    stage.play(100)
    assert stage.times(LogKind.HERO_JOINS) == [10, 20, 30, 60, 70]


def test_guards_run_to_a_building_under_attack():
    stage = Stage({"heroes.guard.roam": 0, "heroes.warrior.roam": 0}, town=["guard_post", "inn at 0,-100"])
    rat, warrior = stage.monster("giant_rat", 0, -101), stage.hero(x=0, y=-65, reconsider_at=0, idle_until=0)
    stage.play(130)
    assert (rat.alive, warrior.xp) == (False, 0)


def test_poisoned_blades_take_a_hundredth_of_full_health_a_second_for_five():
    stage = Stage(town=["thieves_guild", "upgrade thieves_guild", "poisoned_blades"])
    thief, target = stage.hero("thief"), stage.target(defence=100)
    stage.play(1)
    stage.kill(thief)
    stage.play(9)
    assert target.hp == 1000 - 1 - 10 * 5


@pytest.mark.parametrize(
    ("values", "shot", "blow"),
    [({}, 40, 44), ({"combat.monster_shot": 1}, 20, 44), ({"combat.monster": 1}, 40, 22)],
)
def test_a_monsters_shot_has_a_multiplier_of_its_own(values, shot, blow):
    stage = Stage(values)
    stage.monster("dragon", FIELD + 10)
    stage.monster("troll", -FIELD - 2)
    heroes = [stage.dummy(), stage.dummy(x=-FIELD)]
    stage.play_to(1)
    before = [hero.hp for hero in heroes]
    stage.play(1)
    assert [hp - hero.hp for hp, hero in zip(before, heroes, strict=True)] == [shot, blow]


@pytest.mark.parametrize(
    ("values", "tiles"), [({}, 50), ({"conduct.speed": 1.5}, 30), ({"conduct.speed": 4}, 80)]
)
def test_a_hero_walks_two_and_a_half_tiles_a_second_and_can_go_faster(values, tiles):
    stage = Stage(values)
    hero = stage.hero(x=40, goal_x=140, idle_until=0)
    stage.play(20)
    assert hero.x - 40 == pytest.approx(tiles, abs=1)

"""What each kind of research does, and how it is bought."""

import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.combat.damage import wound_building
from balance.games.kingdom.engine.heroes.bounties import close_bounty, post_bounty, take_bounty
from balance.games.kingdom.engine.heroes.rest import seek_rest
from balance.games.kingdom.engine.world.enums import CASTLE, NEVER, Activity, BountyKind
from tests.games.kingdom.measures import after_a_kill, figure, measured, repaired
from tests.games.kingdom.stage import FIELD, Stage, builds


def rested(stage):
    hero = stage.hero(x=45, hp=100, purse=100)
    seek_rest(stage.world, hero, 0.0)
    stage.play(2)
    before = hero.hp
    stage.play(1)
    assert hero.activity == Activity.REST
    return hero.hp - before


def drunk(stage):
    hero = stage.dummy(hp=100, potions=1, wounded=True)
    stage.play(1)
    return hero.hp - 100


def chest(stage):
    hero = stage.dummy(x=-60)
    stage.play(1)
    return hero.purse


def bounty_xp(name):
    def measure(stage):
        hero = stage.dummy(name, greed=1)
        post_bounty(stage.world, BountyKind.EXPLORE, NONE, FIELD, 0.0, 200.0)
        take_bounty(stage.world, hero)
        close_bounty(stage.world, 0, 1.0)
        return hero.xp

    return measure


@pytest.mark.parametrize(
    ("cause", "measure", "times"),
    [
        ("warriors_resolve", figure("warrior", "max_hp"), 1.2),
        ("guardian_angel", figure("guard", "max_hp"), 1.25),
        ("guardian_angel", figure("warrior", "max_hp"), 1),
        ("swift_boots", figure("ranger", "pace"), 1 / 1.25),
        ("bounty_hunter", bounty_xp("ranger"), 1.5),
        ("bounty_hunter", bounty_xp("warrior"), 1),
        ("sturdy_tools", repaired, 1.5),
        ("potion_mastery", drunk, 1.5),
        ("fortified_walls", lambda stage: stage.world.buildings[CASTLE].hp, 1.25),
        ("treasure_sense", chest, 1.5),
        ("hero_training", after_a_kill("xp"), 1.15),
        ("field_medic", rested, 1.5),
    ],
)
def test_research_multiplies_a_figure(cause, measure, times):
    usual = measured(measure, None)
    assert usual > 0
    assert measured(measure, cause) == pytest.approx(times * usual)


@pytest.mark.parametrize(
    ("cause", "measure", "more"),
    [
        ("battle_tactics", figure("warrior", "atk"), 3),
        ("elemental_mastery", figure("mage", "atk"), 8),
        ("iron_skin", figure("warrior", "defence"), 2),
        ("arcane_shield", figure("mage", "defence"), 3),
        ("vigilant_guard", figure("guard", "defence"), 4),
        ("keen_eyes", figure("ranger", "sight"), 2),
    ],
)
def test_research_adds_to_a_figure(cause, measure, more):
    assert measured(measure, cause) - measured(measure, None) == pytest.approx(more)


@pytest.mark.parametrize(
    ("town", "treasury"), [(["barracks"], 1500), (["barracks", "upgrade barracks"], 1100)]
)
def test_research_is_bought_once_at_a_building_of_its_level_and_outlives_it(town, treasury):
    values = {"strategies.own.build": ["upgrade barracks when minute 50", "research iron_skin"]}
    stage = Stage(builds(rebuild=False) | values, town=town)
    stage.play(5)
    wound_building(stage.world, 1, 1e6, -1)
    stage.play(2)
    assert (stage.world.treasury, stage.dummy().defence) == (treasury, 2 * (treasury < 1500))


def test_siege_tactics_multiply_a_hit_on_the_walls():
    town = ["library", "upgrade library", "upgrade library", "siege_tactics"]
    stage = Stage({"level.lairs": ["wolf_den at 80,0 known"], "guards.count": 0}, town=town)
    lair = stage.world.lairs[0]
    lair.plundered = True
    stage.hero(activity=Activity.ATTACK, lair=0, reach=3)
    stage.play(1)
    assert 2500 - lair.hp == 1.5 * (8 + 10 / 4)


def test_a_frost_lattice_makes_a_pulse_slow_for_ten_seconds():
    stage = Stage(town=["frost_tower at 80,0", "frost_lattice"])
    monster = stage.target(y=8)
    stage.play(1)
    assert monster.slow_until / 5 == 8 + 2


def test_cleansing_reach_takes_an_altar_from_seven_tiles_to_nine():
    stage = Stage(town=["cleansing_altar at 40,0", "cleansing_reach"])
    heroes = [stage.dummy(x=x, slow_until=NEVER) for x in (49, 49.1)]
    stage.play(1)
    assert [hero.slow_until == NEVER for hero in heroes] == [False, True]

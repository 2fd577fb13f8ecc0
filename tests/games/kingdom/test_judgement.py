"""What heroes dare, when they flee, what they buy and which bounties they take."""

import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.bounties import post_bounty, score
from balance.games.kingdom.engine.damage import wound_person
from balance.games.kingdom.engine.enums import Activity, Entry, Flag
from balance.games.kingdom.engine.ledger import Means
from balance.games.kingdom.engine.progression import set_level
from balance.games.kingdom.engine.shopping import buy
from tests.games.kingdom.stage import FIELD, Stage, builds, near

WARY = {"daring.odds": 0.75, "daring.per_safety": 1.5, "daring.per_distance": 0}
ROLLS = {"conduct.flight_chance": 0.1, "conduct.flight_rise": 0.15}


@pytest.mark.parametrize(
    ("name", "values", "fled"),
    [
        ("mage", {}, 0.92),
        ("ranger", {}, 0.68),
        ("warrior", {}, 0.55),
        ("warrior", {"heroes.warrior.readiness": 0.1}, 0.19),
    ],
)
def test_the_documented_shares_have_fled_by_a_tenth_of_their_health(name, values, fled):
    stage = Stage(ROLLS | values | {"level.heroes": [f"{name} at 80,0"] * 200})
    count = 0
    for run in range(5):
        stage.restart(run)
        heroes = stage.world.people[stage.world.first_hero : stage.world.people_slots]
        heroes["hp"], heroes["wounded"], heroes["provoked_until"] = heroes["max_hp"] / 10, True, 99
        stage.play(0.4)
        count += (heroes["feared_until"] > 0).sum()
    assert near(count, 1000, fled)


# A goblin is 110 HP × 12 damage, and a safety of 0.5 wants 1.5 times that: 1980, or 123.75 HP at 16 damage.
@pytest.mark.parametrize(
    ("fields", "company", "dares"),
    [
        ({"hp": 124}, 0, True),
        ({"hp": 123}, 0, False),
        ({"hp": 84, "potions": 1}, 0, True),
        ({"hp": 123}, 1, True),
        ({"hp": 124, "feared_x": FIELD, "feared_until": 99}, 0, False),
    ],
)
def test_a_hero_attacks_only_what_it_dares(fields, company, dares):
    stage = Stage(WARY)
    stage.monster("goblin", FIELD + 7)
    hero = stage.hero(safety=0.5, max_hp=130, **fields)
    for _ in range(company):
        stage.hero(y=10)
    stage.play(0.4)
    assert (hero.target != NONE, hero.activity == Activity.WITHDRAW) == (dares, not dares)


@pytest.mark.parametrize("name", ["warrior", "builder"])
def test_a_hero_strikes_back_beyond_its_sight_whatever_the_odds(name):
    stage = Stage(WARY)
    dragon = stage.monster("dragon", FIELD + 15)
    stage.hero(name)
    stage.play(15)
    assert dragon.hp < 550


def test_a_level_adds_3_to_7_to_the_main_stat_and_no_def_and_losing_it_takes_that_back():
    stage = Stage()
    hero = stage.hero()
    set_level(stage.world, hero, 2)
    assert (3 <= hero.stats[0] <= 7, 1 <= hero.stats[1] <= 3, hero.max_hp, hero.defence) == (
        True,
        True,
        1010,
        0,
    )
    set_level(stage.world, hero, 1)
    assert not hero.stats.any()


def test_a_hero_with_no_free_bed_waits_at_its_guild_and_not_at_the_castle():
    stage = Stage(
        {"buildings.barracks.shelter.places": [1], "level.heroes": ["warrior"] * 3}, town=["barracks"]
    )
    for hero in stage.heroes():
        hero.hp = 1
    stage.play(5)
    assert [(hero.venue, hero.indoors) for hero in stage.heroes()] == [(1, True), (1, False), (1, False)]


def test_a_market_sells_the_ring_then_potions_then_speed_and_the_ring_stops_one_fatal_hit():
    stage = Stage(town=["market", "upgrade market", "upgrade market"])
    hero = stage.hero(purse=1050, venue=1)
    buy(stage.world, hero)
    assert (hero.ring, hero.potions, hero.speed_potions, hero.purse, stage.world.buildings[1].till) == (
        True,
        3,
        1,
        50,
        200,
    )
    assert [wound_person(stage.world, hero, 1e4, Means.ATTACKS) for _ in range(2)] == [0, 1000]


def test_a_blacksmith_sells_one_tier_of_each_a_visit_up_to_its_level():
    stage = Stage(town=["blacksmith", "upgrade blacksmith"])
    hero, seen = stage.hero(purse=2000, venue=1), []
    for _ in range(3):
        buy(stage.world, hero)
        seen.append((hero.atk, hero.defence, hero.purse))
    assert seen == [(13, 2, 1800), (16, 4, 1400), (16, 4, 1400)]


def test_a_temple_heals_heroes_nearby_and_sells_a_shield():
    stage = Stage(town=["temple at 80,0"])
    close, far = stage.dummy(y=8, hp=500, purse=10, venue=1), stage.dummy(y=8.1, hp=500)
    buy(stage.world, close)
    stage.play(10)
    assert (close.hp, far.hp, close.shield, close.purse) == (520, 500, 150, 2)


def test_research_helps_only_its_class():
    stage = Stage(town=["mage_tower", "arcane_affinity"])
    assert [stage.hero(name).atk for name in ("mage", "ranger")] == [14, 10]


@pytest.mark.parametrize(("level", "points"), [(1, 2 - 1.2 + 0.15), (5, (2 - 1.2) / 3 + 0.15)])
def test_a_bounty_scores_as_the_manual_says(level, points):
    stage = Stage()
    hero = stage.hero(level=level, greed=1, glory=0.5, safety=0.75, curiosity=0.5)
    flag = post_bounty(stage.world, Flag.EXPLORE, NONE, FIELD, 60.0, 200.0)
    assert score(stage.world, hero, flag) == pytest.approx(points)


@pytest.mark.parametrize(("level", "purse", "treasury"), [(10, 200, 1300), (11, 0, 1500)])
def test_a_bounty_is_paid_whole_or_refused_under_20_a_level_and_returned(level, purse, treasury):
    stage = Stage(builds("explore at 90,0", deadline=60) | {"heroes.warrior.roam": 0})
    hero = stage.hero(level=level, glory=1, safety=0, reconsider_at=0)
    stage.play(70)
    assert (hero.purse, stage.world.treasury) == (purse, treasury)


def test_a_party_of_at_most_quorum_and_one_razes_a_lair_and_splits_the_bounty():
    lair = {
        "level.lairs": ["wolf_den at 70,0 known"],
        "guards.count": 0,
        "assault.hoard": 0,
        "assault.hoard_growth": 0,
    }
    thieves = {"level.heroes": ["thief"] * 6, "heroes.thief.roam": 0}
    stage = Stage(lair | thieves | builds("bounty for 1200", bounty_heroes=1))
    stage.play(300)
    assert stage.log(Entry.PARTY_ATTACKS)["amount"][0] >= 3
    assert sorted(hero.purse for hero in stage.heroes()) == [0, 0, 300, 300, 300, 300]


def test_a_bounty_that_nobody_takes_is_raised_up_to_the_strategys_limit():
    stage = Stage(
        {"level.lairs": ["wolf_den at 70,0 known"]} | builds(bounty_minute=0, bounty_heroes=0, raise_to=400)
    )
    stage.play(300)
    assert (stage.times(Entry.BOUNTY_RAISED), stage.world.treasury) == ([60, 120], 1100)

"""What heroes dare, when they flee, what they buy and which bounties they take."""

import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.combat.damage import wound_person
from balance.games.kingdom.engine.heroes.bounties import post_bounty, score
from balance.games.kingdom.engine.heroes.progression import set_level
from balance.games.kingdom.engine.heroes.shopping import buy, shop_to_visit
from balance.games.kingdom.engine.world.bookkeeping import DamageKind
from balance.games.kingdom.engine.world.enums import NEVER, Activity, BountyKind, LogKind
from tests.games.kingdom.stage import FIELD, Stage, builds, near, shipped

WARY = shipped("daring.odds", "daring.per_safety") | {"daring.per_distance": 0}
ROLLS = shipped("conduct.flight_chance", "conduct.flight_rise")


def count_fled(name, health):
    """How many of 4,000 heroes in a fight flee on being brought down to a share of their health."""
    stage, count = Stage(ROLLS | {"level.heroes": [f"{name} at 80,0"] * 200}), 0
    for run in range(20):
        stage.restart(run)
        heroes = stage.world.people[stage.world.first_hero : stage.world.people_slots]
        heroes["hp"], heroes["wounded"], heroes["provoked_until"] = heroes["max_hp"] * health, True, 99
        stage.play(0.4)
        count += (heroes["feared_until"] > 0).sum()
    return count


@pytest.mark.parametrize(("name", "fled"), [("mage", 0.92), ("ranger", 0.68), ("warrior", 0.55)])
def test_the_documented_shares_have_fled_by_a_tenth_of_their_health(name, fled):
    assert near(count_fled(name, 0.1), 4000, fled)


@pytest.mark.parametrize(
    ("health", "fled"), [(0.5, 0.9 * 0.1), (0.4, 1 - (1 - 0.9 * 0.1) * (1 - 0.9 * 0.25))]
)
@pytest.mark.parametrize("name", ["mage", "guard"])
def test_the_first_two_rolls_to_flee_are_10_and_25_percent_of_readiness(name, health, fled):
    assert near(count_fled(name, health), 4000, fled)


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
        1012,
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
    assert [wound_person(stage.world, hero, 1e4, DamageKind.ATTACKS) for _ in range(2)] == [0, 1000]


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
    flag = post_bounty(stage.world, BountyKind.EXPLORE, NONE, FIELD, 60.0, 200.0)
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
    assert stage.log(LogKind.PARTY_ATTACKS)["amount"][0] >= 3
    assert sorted(hero.purse for hero in stage.heroes()) == [0, 0, 300, 300, 300, 300]


def test_a_bounty_that_nobody_takes_is_raised_up_to_the_strategys_limit():
    stage = Stage(
        {"level.lairs": ["wolf_den at 70,0 known"]} | builds(bounty_minute=0, bounty_heroes=0, raise_to=400)
    )
    stage.play(300)
    assert (stage.times(LogKind.BOUNTY_RAISED), stage.world.treasury) == ([60, 120], 1100)


def test_a_hero_gives_up_a_fight_at_half_the_odds_that_it_wanted():
    gone = []
    for hp in (62, 61):  # half of 123.75, as above
        stage = Stage(WARY)
        stage.monster("goblin", FIELD + 7)
        hero = stage.hero(safety=0.5, hp=124, max_hp=130, next_step=NEVER)
        stage.play(0.4)
        hero.hp = hp
        stage.play(3)
        gone.append(hero.target == NONE)
    assert gone == [False, True]


def test_a_hero_fears_the_place_where_it_saw_a_comrade_die_for_three_minutes():
    stage = Stage()
    witness, other = stage.dummy(y=8), stage.dummy(y=8.1)
    stage.kill(stage.dummy())
    assert (witness.feared_x, witness.feared_y, witness.feared_until, other.feared_until) == (
        FIELD,
        0,
        900,
        0,
    )


@pytest.mark.parametrize(("glory", "activity"), [(0.6, Activity.ATTACK), (0.4, Activity.EXPLORE)])
def test_a_hero_marches_on_a_lair_unpaid_if_glory_outweighs_safety(glory, activity):
    stage = Stage({"level.lairs": ["wolf_den at -70,0 known"], "assault.rob_chance": 0})
    hero = stage.hero(glory=glory, safety=0.5, reconsider_at=0)
    stage.play(1)
    assert hero.activity == activity


@pytest.mark.parametrize(("x", "bed"), [(63.9, 1), (64.1, 2)])
def test_a_tired_hero_counts_its_own_guild_eight_tiles_nearer(x, bed):
    stage = Stage(town=["barracks at 40,0", "inn at 80,0"])
    hero = stage.hero(x=x, home=1, hp=100, reconsider_at=0)
    stage.play(0.4)
    assert hero.bed == bed


@pytest.mark.parametrize(("away", "shop"), [(8, 2), (8.1, 1)])
def test_a_shop_with_a_monster_within_eight_counts_40_tiles_farther(away, shop):
    stage = Stage(town=["market at 60,0", "market at 21,0"])
    stage.target(x=60, y=away)
    assert shop_to_visit(stage.world, stage.hero(purse=100)) == shop


def test_a_library_teaches_once_for_each_of_its_levels_and_adds_as_much_int():
    stage = Stage(town=["library", "upgrade library"])
    hero = stage.hero(purse=1000, venue=1)
    buy(stage.world, hero)
    assert (hero.stats.tolist(), hero.purse) == ([4, 0, 4, 0], 1000 - 100 - 200)


def test_a_fleeing_hero_drinks_a_speed_potion_that_lasts_12_seconds():
    stage = Stage({"conduct.flight_chance": 1, "heroes.warrior.readiness": 1, "conduct.flight_safety": 0})
    hero = stage.hero(hp=500, wounded=True, provoked_until=99, speed_potions=1)
    stage.play(20)
    assert (hero.speed_potions, FIELD - hero.x) == (0, pytest.approx(2.5 * (1.5 * 12 + 8), abs=1.5))


def test_a_hero_whose_guild_was_attacked_values_a_defend_bounty_30_percent_more():
    stage = Stage(town=["barracks at 80,0"])
    hero = stage.hero(home=1, greed=1, glory=0, safety=0)
    flag = post_bounty(stage.world, BountyKind.DEFEND, 1, FIELD, 0.0, 200.0)
    calm, stage.world.buildings[1].attacked = score(stage.world, hero, flag), True
    assert (calm, score(stage.world, hero, flag)) == pytest.approx((2, 2.6))


def test_a_hero_that_turns_home_does_not_count_itself_as_its_own_company():
    stage = Stage(WARY)
    goblin = stage.monster("goblin", FIELD + 7)
    hero = stage.hero(safety=0.5, hp=123, max_hp=130)
    stage.play(10)
    assert (hero.activity, hero.hp, goblin.hp) == (Activity.WITHDRAW, 123, 110)

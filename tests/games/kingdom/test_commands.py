"""The player's spells and flags, and how a level ends."""

import pytest

from balance.games.kingdom.engine.combat.damage import wound_building
from balance.games.kingdom.engine.world.enums import NEVER, Activity, BountyKind, Ending, LogKind
from tests.games.kingdom.stage import FIELD, Stage, builds, distance

TEMPLE = ["temple at -30,0"]
WILLING = {"glory": 1, "safety": 0, "greed": 1, "reconsider_at": 0}
HURT = {"hp": 100, "provoked_until": NEVER}


def flags(stage):
    return [(flag.kind, flag.reward) for flag in stage.world.posted if flag.up]


@pytest.mark.parametrize(
    ("town", "gold", "x", "level", "healed"),
    [
        (TEMPLE, 250, 60, 1, True),
        ([], 250, 60, 1, False),
        (TEMPLE, 249, 60, 1, False),
        (TEMPLE, 250, 61, 1, False),
        (TEMPLE, 250, 60, 2, False),
    ],
)
def test_emergency_healing_restores_60_percent_within_three_for_250(town, gold, x, level, healed):
    stage = Stage(builds(heal_level=level) | {"player.gold": gold}, town=town)
    heroes = [stage.dummy(x=x, **HURT), stage.dummy(x=x, y=3, hp=300), stage.dummy(x=x, y=3.1, hp=300)]
    stage.play(1)
    assert [hero.hp for hero in heroes] == ([700, 900, 300] if healed else [100, 300, 300])
    assert stage.world.treasury == gold - 250 * healed


def test_emergency_healing_waits_three_minutes():
    stage = Stage(builds(heal_level=1), town=TEMPLE)
    hero = stage.dummy(x=50, **HURT)
    stage.watch(200, lambda: setattr(hero, "hp", 100))
    assert stage.times(LogKind.HEALING) == [0, 180]


@pytest.mark.parametrize(
    ("castle", "town", "x", "cast"),
    [
        (2, [], 70, True),
        (1, [], 70, False),
        (2, [], 71, False),
        (2, ["arrow_tower at 60,0"], 90, True),
        (2, ["arrow_tower at 60,0"], 91, False),
    ],
)
def test_scouting_reveals_eight_tiles_for_150_within_its_reach(castle, town, x, cast):
    level = {"level.castle_level": castle, "level.chests": [f"chest at {x},8", f"chest at {x},-8.1"]}
    stage = Stage(level | builds(f"scout at {x},0"), town=town)
    stage.play(1)
    assert (stage.world.loot["known"][:2].tolist(), stage.world.treasury) == (
        [cast, False],
        1500 - 150 * cast,
    )


def test_scouting_waits_two_minutes():
    stage = Stage({"level.castle_level": 2} | builds("scout at 60,0", "scout at 0,60"))
    stage.play(130)
    assert stage.times(LogKind.SCOUTING) == [0, 120]


@pytest.mark.parametrize(("level", "y", "taken"), [(7, 24, False), (8, 24, True), (7, 26, True)])
def test_a_warning_costs_50_and_keeps_heroes_under_level_8_from_bounties_within_25(level, y, taken):
    stage = Stage(builds("warn at 80,0", f"explore at 80,{y}") | {"heroes.warrior.roam": 0})
    stage.play(2)
    hero = stage.hero(y=40, level=level, **WILLING)
    stage.play(40)
    assert (hero.purse, stage.world.treasury) == (200 * taken, 1500 - 50 - 200)


def under_attack():
    """An inn that has just been hit, with a defend bounty on it and a willing hero beside it."""
    stage = Stage(builds(defend_gold=200, rebuild=False) | {"crew.hands": 0}, town=["inn at 50,0"])
    hero, inn = stage.hero(x=55, **WILLING | {"reconsider_at": 5}), stage.world.buildings[1]
    inn.attacked, inn.attacked_at = True, 0
    stage.play(5)
    assert flags(stage) == [(BountyKind.DEFEND, 200)]
    return stage, hero


@pytest.mark.parametrize(("enemy", "xp"), [(False, 0), (True, 25)])
def test_a_defend_bounty_pays_after_12_seconds_on_station_with_xp_only_for_an_enemy_seen(enemy, xp):
    stage, hero = under_attack()
    if enemy:
        stage.target(x=56)
    stage.play(20)
    assert stage.times(LogKind.BOUNTY_PAID) == [pytest.approx(1 + 12, abs=1)]
    assert (hero.purse, hero.xp, stage.world.treasury) == (200, xp, 1300)


def test_a_defend_bounty_comes_back_when_its_building_falls():
    stage, hero = under_attack()
    wound_building(stage.world, 1, 1e6, -1)
    stage.play(20)
    assert (hero.purse, stage.world.treasury) == (0, 1500)


@pytest.mark.parametrize(
    ("away", "purses", "treasury"),
    [((20, 20), [100, 100], 1300), ((20, 21), [200, 0], 1300), ((21, 21), [0, 0], 1500)],
)
def test_a_kill_bounty_is_split_among_its_holders_within_20(away, purses, treasury):
    stage = Stage(builds(kill_gold=200))
    monster = stage.target(x=50, rank=1, hunted_until=NEVER)
    heroes = [stage.dummy(x=50 + gap, **WILLING) for gap in away]
    bystander = stage.dummy(x=50, y=9)
    stage.play(1)
    assert [hero.activity for hero in heroes] == [Activity.BOUNTY] * 2
    stage.kill(monster)
    assert ([hero.purse for hero in heroes], bystander.purse, stage.world.treasury) == (purses, 0, treasury)
    assert [hero.xp for hero in heroes] == [30 * bool(purse) for purse in purses]


def test_the_holder_of_a_kill_bounty_follows_its_monster():
    stage = Stage(builds(kill_gold=200))
    monster, hero = stage.target(x=50, rank=1, hunted_until=NEVER), stage.hero(**WILLING)
    stage.play(2)
    stage.move(monster, FIELD, 40)
    stage.play(40)
    assert distance(hero, monster) <= 3


def raze(index):
    return lambda stage: setattr(stage.world.lairs[index], "hp", 0)


def open_chest(x):
    return lambda stage: stage.dummy(x=x, y=50)


def trip(stage):
    trips = stage.world.tally.caravan_trips
    while stage.world.tally.caravan_trips == trips:
        stage.play(1)


def fell(index):
    return lambda stage: wound_building(stage.world, index, 1e6, -1)


def lose_hero(stage):
    stage.kill(stage.dummy())


@pytest.mark.parametrize(
    ("level", "steps", "ending"),
    [
        ({"victory": "raze"}, [raze(0), raze(1), raze(2)], Ending.WON),
        ({"victory": "raze_kind", "victory_target": "wolf_den"}, [raze(0), raze(1)], Ending.WON),
        ({"victory": "chests"}, [open_chest(0), open_chest(20)], Ending.WON),
        ({"victory": "trips", "victory_value": 2}, [trip, trip], Ending.WON),
        ({"victory": "trade", "victory_value": 1}, [trip, raze(0), raze(1), raze(2)], Ending.WON),
        ({"victory": "trade", "victory_value": 1}, [raze(0), raze(1), raze(2), trip], Ending.WON),
        ({"victory": "survive", "defeat.heroes_lost": 2}, [lose_hero, lose_hero], Ending.HEROES_LOST),
        ({"victory": "survive", "defeat.buildings_lost": 2}, [fell(1), fell(2)], Ending.BUILDINGS_LOST),
        ({"victory": "raze", "time_limit": 30}, [lambda stage: stage.play(20)] * 2, Ending.TIME),
        ({"victory": "survive"}, [fell(1), fell(0)], Ending.FALLEN),
    ],
)
def test_a_level_ends_with_the_last_step_to_its_victory_or_defeat_and_no_sooner(level, steps, ending):
    placed = {
        "lairs": ["wolf_den at -70,0", "wolf_den at -70,70", "graveyard at 0,-90"],
        "chests": ["chest at 0,50", "chest at 20,50"],
        "castle_level": 2,
    }
    values = {f"level.{key}": value for key, value in (placed | level).items()}
    stage, endings = Stage(values | {"guards.count": 0}, town=["inn", "trading_post at 50,0"]), []
    for step in steps:
        step(stage)
        stage.play(2)
        endings.append(stage.world.ending)
    assert endings == [Ending.PLAYING] * (len(steps) - 1) + [ending]

"""Random events and the three pressures."""

from collections import Counter

import numpy as np
import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import LogKind, Origin
from tests.games.kingdom.stage import Stage, builds, distance, near

PRESSED = {"pressure.enabled": True, "buildings.castle.hp": 1e9, "buildings.inn.hp": 1e9}
SQUALID = ["inn"] * 16


@pytest.mark.parametrize(("event", "guard"), [("rebel_guild", "bandit"), ("dragon_nest", "dragon")])
def test_an_events_lair_stays_and_starts_its_timetable_when_it_appears(event, guard):
    stage = Stage({"buildings.castle.hp": 1e9})
    stage.play(100)
    stage.begin(event)
    assert stage.name_of(stage.monsters()[0]) == guard
    stage.play(1100)
    assert stage.times(LogKind.RAID_LEAVES) == [100 + 600, 100 + 1000]


@pytest.mark.parametrize(
    ("difficulty", "warned", "sent"), [("easy", 375, 450), ("normal", 300, 360), ("hard", 240, 288)]
)
def test_pressure_waits_out_its_grace_and_warning(difficulty, warned, sent):
    stage = Stage(PRESSED | {"difficulty": difficulty}, town=SQUALID)
    stage.play_to(sent)
    assert (stage.times(LogKind.PRESSURE_WARNING), stage.times(LogKind.PRESSURE_PACK)) == ([warned], [sent])
    assert len(stage.monsters("giant_rat")) == 3


def test_at_most_six_of_a_threat_are_alive():
    stage = Stage(PRESSED, town=SQUALID)
    stage.play(1000)
    assert len(stage.monsters()) == 6
    stage.kill(stage.monsters()[0])
    stage.play(200)
    assert len(stage.monsters()) == 6


@pytest.mark.parametrize(
    ("inns", "cover", "squalid"),
    [
        (15, [], False),
        (16, [], True),
        (20, ["fountain"], False),
        (21, ["fountain"], True),
        (25, ["garden"] * 2, False),
    ],
)
def test_squalor_starts_at_16_buildings_less_six_for_each_fountain_or_garden(inns, cover, squalid):
    stage = Stage(PRESSED, town=["inn"] * inns + cover)
    stage.play(400)
    assert bool(stage.monsters("giant_rat")) == squalid


def test_removing_the_cause_calls_a_pack_off():
    stage = Stage(PRESSED | builds("garden") | {"player.gold": 0}, town=[*SQUALID, "barracks"])
    stage.play(320)
    stage.world.treasury = 1000
    stage.play(200)
    assert (stage.times(LogKind.PRESSURE_WARNING), stage.monsters()) == ([300], [])


def test_a_threat_sleeps_where_the_level_forbids_its_remedy():
    stage = Stage(PRESSED | {"level.buildings": ["inn"]}, town=[*SQUALID, "inn at 100,0"])
    stage.world.corpses = 3
    stage.play(600)
    assert not stage.monsters()


def with_dead_heroes(count, town=()):
    stage = Stage(PRESSED, town=town)
    for index in range(count):
        stage.kill(stage.dummy(x=100, y=10 * index))
    stage.play_to(360)
    return stage


@pytest.mark.parametrize(("dead", "town", "risen"), [(2, [], 0), (3, [], 3), (3, ["temple"], 0)])
def test_three_dead_heroes_rise_where_the_last_fell_unless_there_is_a_temple(dead, town, risen):
    skeletons = with_dead_heroes(dead, town).monsters("skeleton")
    assert [np.hypot(one.x - 100, one.y - 20) <= 1.01 for one in skeletons] == [True] * risen


def test_reviving_the_dead_keeps_them_down():
    stage = Stage(PRESSED | builds(revive_level=1), town=["barracks"])
    stage.play(31)
    for hero in stage.heroes():
        stage.kill(hero)
    stage.play(400)
    assert (len(stage.times(LogKind.HERO_REVIVED)), stage.monsters()) == (3, [])


def test_an_ossuary_gains_the_restless_dead_as_guards():
    stage = with_dead_heroes(3, ["ossuary"])
    assert [(hero.hp, hero.atk, hero.defence, hero.kind) for hero in stage.heroes()] == [(160, 9, 6, 3)] * 3
    assert not stage.monsters()


def test_the_dead_wait_for_room_in_a_full_ossuary():
    stage = with_dead_heroes(9, ["ossuary"])
    stage.play(300)
    assert (len(stage.heroes()), stage.world.corpses) == (6, 3)


@pytest.mark.parametrize(
    ("town", "wolves"),
    [
        (["inn at 60,0"], 0),
        (["inn at 61,0"], 3),
        (["inn at 61,0", "arrow_tower at 49,0"], 0),
        (["inn at 61,0", "guard_post at 49,0"], 0),
        (["inn at 61,0", "arrow_tower at 48,0"], 3),
        (["trading_post at 90,0", "camp at 0,90"], 0),
    ],
)
def test_an_unwatched_building_beyond_60_draws_wolves(town, wolves):
    stage = Stage(PRESSED, town=town)
    stage.play_to(360)
    pack = stage.monsters("dire_wolf")
    assert [(one.origin, one.raid) for one in pack] == [(Origin.PRESSURE, NONE)] * wolves
    assert all(distance(one, stage.world.buildings[1]) <= 35.5 for one in pack)


def test_the_risen_dead_are_used_up():
    stage = with_dead_heroes(3)
    stage.play(600)
    assert len(stage.monsters("skeleton")) == 3


@pytest.mark.parametrize(("from_start", "an_hour", "nests"), [(False, 16, 0.23), (True, 21, 0.28)])
def test_an_hours_events_are_as_the_manuals_arithmetic_has_them(from_start, an_hour, nests):
    unweighted = {
        "level.blocked_events": ["ancient_ruins", "dimensional_rift"],
        "random_events.wheel_of_fortune.redraws": False,
    }
    stage = Stage(
        unweighted
        | {"events.enabled": True, "events.rest_from_start": from_start, "buildings.castle.hp": 1e9}
    )
    names, runs = np.array(list(stage.scenario.random_events)), []
    for run in range(150):
        stage.restart(run)
        stage.play(3600)
        runs.append(names[stage.log(LogKind.EVENT)["subject"]])
    kinds = Counter(stage.scenario.random_events[name].kind for run in runs for name in run)
    assert kinds.total() / 150 == pytest.approx(an_hour, abs=0.6)
    assert near(kinds["threat"], kinds.total(), 34 / 64)
    assert near(sum("dragon_nest" in run for run in runs), 150, nests)


@pytest.mark.parametrize(("heroes", "size"), [(0, 3), (15, 8)])
def test_an_event_grows_with_the_heroes(heroes, size):
    stage = Stage({"level.heroes": ["builder"] * heroes})
    stage.begin("goblin_raid")
    assert len(stage.monsters("goblin")) == size


@pytest.mark.parametrize(
    ("event", "field", "during", "after"),
    [
        ("war_gods_descent", "atk", 19.5, 13),
        ("forge_blessing", "defence", 4, 2),
        ("equipment_decay", "atk", 10, 10),
        ("divine_arsenal", "weapon", 3, 3),
        ("fountain_of_life", "max_hp", 1100, 1100),
        ("hero_awakening", "atk", 19.5, 19.5),
        ("dense_fog", "sight", 4, 8),
        ("plague", "hp", 999, 960),
        ("desertion", "alive", False, False),
    ],
)
def test_an_event_changes_a_hero_for_its_time_or_for_good(event, field, during, after):
    stage = Stage()
    hero = stage.hero(weapon=1, armour=1)
    stage.begin(event)
    assert hero[field] == pytest.approx(during)
    stage.play(100)
    assert hero[field] == pytest.approx(after)


@pytest.mark.parametrize(
    ("event", "inn", "castle"),
    [("earthquake", 420, 2100), ("corrosive_rain", 300, 3000), ("fortification", 720, 3600)],
)
def test_an_event_changes_the_town(event, inn, castle):
    stage = Stage({"crew.hands": 0}, town=["inn"])
    stage.begin(event)
    stage.play(100)
    assert stage.world.buildings["hp"][:2].tolist() == pytest.approx([castle, inn])

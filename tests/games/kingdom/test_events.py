"""Random events and the three pressures."""

from collections import Counter

import numpy as np
import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.enums import Entry, Event, Origin
from balance.games.kingdom.engine.events import begin_event
from tests.games.kingdom.stage import Stage, builds, distance, near

PRESSED = {"pressure.enabled": True, "buildings.castle.hp": 1e9, "buildings.inn.hp": 1e9}
SQUALID = ["inn"] * 16


def test_events_follow_their_grid_chance_rests_and_weights():
    stage = Stage({"events.enabled": True, "guards.count": 0, "buildings.castle.hp": 1e9, "minutes": 30})
    durations, events, firsts = {0: 250, 1: 350, 2: 400, 3: 450, 4: 0}, Counter(), []
    for run in range(400):
        stage.restart(run)
        stage.play(1800)
        log = stage.log(Entry.EVENT)
        assert (log["tick"] % 300 == 0).all()
        assert (np.diff(log["tick"]) >= log["amount"][:-1] + 600).all()
        assert log["amount"].tolist() == [durations[event] for event in log["subject"]]
        events.update(log["subject"].tolist())
        firsts.append(log["tick"][0])
    assert min(firsts) == 1500
    assert near(firsts.count(1500), 400, 0.6)
    assert all(
        near(events[event], events.total(), weight / 64) for event, weight in enumerate((2, 2, 2, 1, 57))
    )


@pytest.mark.parametrize(("event", "guard"), [(Event.REBEL_GUILD, "bandit"), (Event.DRAGON_NEST, "dragon")])
def test_an_events_lair_stays_and_starts_its_timetable_when_it_appears(event, guard):
    stage = Stage({"buildings.castle.hp": 1e9})
    stage.play(100)
    begin_event(stage.world, event, 400)
    assert stage.name_of(stage.monsters()[0]) == guard
    stage.play(1100)
    assert stage.times(Entry.RAID_LEAVES) == [100 + 600, 100 + 1000]


@pytest.mark.parametrize(
    ("difficulty", "warned", "sent"), [("easy", 375, 450), ("normal", 300, 360), ("hard", 240, 288)]
)
def test_pressure_waits_out_its_grace_and_warning(difficulty, warned, sent):
    stage = Stage(PRESSED | {"difficulty": difficulty}, town=SQUALID)
    stage.play_to(sent)
    assert (stage.times(Entry.PRESSURE_WARNING), stage.times(Entry.PRESSURE_PACK)) == ([warned], [sent])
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
    assert (stage.times(Entry.PRESSURE_WARNING), stage.monsters()) == ([300], [])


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
    for hero in stage.heroes():
        stage.kill(hero)
    stage.play(400)
    assert (len(stage.times(Entry.HERO_REVIVED)), stage.monsters()) == (3, [])


def test_an_ossuary_gains_the_restless_dead_as_guards():
    stage = with_dead_heroes(3, ["ossuary"])
    assert [(hero.hp, hero.atk, hero.defence, hero.kind) for hero in stage.heroes()] == [(160, 9, 6, 3)] * 3
    assert not stage.monsters()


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
    assert all(distance(one, stage.world.buildings[1]) <= 31 for one in pack)

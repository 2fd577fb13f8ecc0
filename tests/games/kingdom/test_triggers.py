"""A level's triggers, and the conditions that they share with build orders."""

import pytest

import balance
from balance.document.html import to_html
from balance.games.kingdom.engine.combat.damage import wound_building
from balance.games.kingdom.engine.world.enums import BountyKind, LogKind
from balance.games.kingdom.game import GAME
from balance.games.kingdom.scenario.steps import QUANTITIES
from tests.games.kingdom.stage import Stage, builds

GOBLINS = {"size": 2, "monsters": ["goblin"], "at": [200, 0]}
WILLING = {"glory": 1, "safety": 0, "greed": 1, "reconsider_at": 0}


def wait(seconds):
    return lambda stage: stage.play(seconds)


def pay(gold):
    return lambda stage: setattr(stage.world, "treasury", gold)


def hit(index, damage):
    return lambda stage: wound_building(stage.world, index, damage, -1)


def clear_field(stage):
    for monster in stage.monsters():
        stage.kill(monster)


def shoot_caravan(stage):
    stage.kill(next(one for one in stage.workers(3)))


def level_up(stage):
    stage.dummy(xp=40)


POOR = {"player.gold": 0, "level.town": ["barracks"], "buildings.barracks.guild.refill": 999}
POST = {"level.castle_level": 2, "level.town": ["trading_post at 50,0"]}
WOLVES = {"level.lairs": ["wolf_den at -70,0"], "guards.count": 0}
AT_TEN = {"level.waves": [GOBLINS | {"second": 10}]}
# For each condition: the stage, and what makes it come true.
CASES = {
    "minute 0.5": ({}, wait(26)),
    "minutes_left 0 unless minutes_left 59.5": ({}, wait(26)),
    "gold 2000": ({}, pay(2000)),
    "taxes 20": ({"level.town": ["market"], "collectors.number": 1, "collectors.least": 20}, wait(100)),
    "heroes 1": ({}, lambda stage: stage.dummy()),
    "hero_level 2": ({}, level_up),
    "buildings 1": (builds("inn"), wait(40)),
    "castle_level 2": (
        builds("upgrade castle") | {f"castle.{one}": [0, 0] for one in ("shops", "heroes", "taxes")},
        wait(60),
    ),
    "heroes_lost 1": ({}, lambda stage: stage.kill(stage.dummy())),
    "buildings_lost 1": ({"level.town": ["inn"]}, hit(1, 1e6)),
    "lairs_razed 1": (WOLVES, lambda stage: setattr(stage.world.lairs[0], "hp", 0)),
    "monsters_slain 1": ({}, lambda stage: stage.kill(stage.target())),
    "chests_opened 1": ({"level.chests": ["chest at 0,50"]}, lambda stage: stage.dummy(x=0, y=50)),
    "caravan_trips 1": (POST, wait(50)),
    "caravans_lost 1": (POST, shoot_caravan),
    "bounties_posted 1": (builds("explore at 50,0") | POOR, pay(200)),
    "bounties_paid 1": (builds("explore at 80,1"), lambda stage: stage.hero(**WILLING)),
    "spells_cast 1": (builds("scout at 50,0") | POOR | {"level.castle_level": 2}, pay(150)),
    "raids 1": (AT_TEN, wait(6)),
    "waves 1": (AT_TEN, wait(6)),
    "waves_cleared 1": ({"level.waves": [GOBLINS | {"second": 0}]}, clear_field),
    "sites 1": (builds("inn") | POOR, pay(120)),
    "buildings_damaged 1": ({"crew.hands": 0}, hit(0, 1)),
    "built inn": (builds("inn") | {"level.town": ["market"]}, wait(40)),
    "heroes_geared 1": ({}, lambda stage: stage.dummy(weapon=1)),
    "seen wolf_den": (WOLVES, lambda stage: stage.dummy(x=-60)),
    "seen dragon": ({"level.monsters": ["goblin at 20,0"]}, lambda stage: stage.monster("dragon", 25)),
}


def test_every_condition_has_a_case():
    assert {text.split()[0] for text in CASES} == set(QUANTITIES)


@pytest.mark.parametrize("condition", CASES)
def test_a_trigger_fires_once_when_its_condition_comes_true(condition):
    values, cause = CASES[condition]
    stage = Stage(values | {"level.grants": [{"when": condition, "gold": 7}]})
    stage.play(5)
    assert stage.times(LogKind.GRANT) == []
    cause(stage)
    stage.play(5)
    assert stage.log(LogKind.GRANT)["amount"].tolist() == [7]


def test_a_trigger_counts_its_delay_from_the_one_that_it_comes_after():
    waves = [
        GOBLINS | {"after": "second", "second": 5, "size": 3},
        GOBLINS | {"id": "second", "after": "gift", "second": 20},
    ]
    grants = [{"after": "gift", "gold": 1}, {"id": "gift", "second": 10, "gold": 400}]
    stage = Stage({"level.waves": waves, "level.grants": grants})
    stage.play(60)
    assert (stage.times(LogKind.GRANT), stage.times(LogKind.RAID_LEAVES)) == ([10, 10], [30, 35])
    assert stage.world.treasury == 1500 + 401
    timetable = GAME.forecast(stage.scenario).timetable
    assert timetable[["second", "size"]].to_numpy().tolist() == [[30, 2], [35, 3]]


def test_a_reveal_finds_the_lairs_within_its_radius():
    lairs = ["wolf_den at 80,0", "graveyard at 80,40"]
    stage = Stage({"level.lairs": lairs, "level.reveals": [{"second": 3, "at": [80, 15], "radius": 10}]})
    assert stage.watch(5, lambda: stage.world.lairs["known"][:2].tolist())[2:4] == [
        [False, False],
        [True, False],
    ]


def test_a_levels_bounty_is_free_and_is_paid_whole():
    stage = Stage({"level.bounties": [{"second": 0, "at": [80, 5], "gold": 300}]})
    hero = stage.hero(**WILLING)
    stage.play(10)
    assert (hero.purse, stage.world.treasury, stage.world.ledger.outlay.sum()) == (300, 1500, 0)


def test_a_levels_bounty_reveals_its_lair_joins_the_players_and_is_never_refunded():
    bounties = [{"second": second, "lair": "wolf_den", "gold": 300} for second in (0, 5)]
    stage = Stage(WOLVES | builds("bounty for 400") | {"level.bounties": bounties})
    stage.play(10)
    posted = [(one.kind, one.reward) for one in stage.world.posted if one.up]
    assert (posted, stage.world.lairs[0].known, stage.world.treasury) == (
        [(BountyKind.LAIR, 700)],
        True,
        1400,
    )
    stage.world.lairs[0].hp, stage.world.lairs[0].gold = 0, 0
    stage.play(1)
    assert stage.world.treasury == pytest.approx(1500, abs=0.1)


@pytest.mark.parametrize(
    ("level", "words"),
    [
        ({"waves": [GOBLINS]}, "give `second`, `when` or `after`"),
        (
            {"waves": [GOBLINS | {"after": "gfit"}], "grants": [{"id": "gift", "second": 1, "gold": 1}]},
            "gift",
        ),
        (
            {"grants": [{"id": "a", "after": "b", "gold": 1}, {"id": "b", "after": "a", "gold": 1}]},
            "each other",
        ),
        ({"grants": [{"id": "a", "second": 1, "gold": 1}] * 2}, "two triggers have the id"),
        ({"grants": [{"when": "glod 5", "gold": 1}]}, "unknown condition 'glod'"),
        ({"grants": [{"when": "gold", "gold": 1}]}, "cannot read"),
        ({"grants": [{"when": "built in", "gold": 1}]}, "unknown building 'in'"),
        ({"grants": [{"when": "unless gold 1 and heroes 2", "gold": 1}]}, "ambiguous"),
        ({"bounties": [{"second": 1, "gold": 1}]}, "give either `at`"),
        ({"bounties": [{"second": 1, "gold": 1, "lair": "wolfden"}]}, "wolf_den"),
        ({"reveals": [{"second": 1, "at": [900, 0]}]}, "may fall off the map"),
    ],
)
def test_a_faulty_trigger_is_refused_with_its_cause(level, words):
    with pytest.raises(balance.InputError, match=words):
        balance.load("kingdom", {"level": level})


def test_triggers_survive_an_export_and_are_told_in_a_replay(tmp_path):
    level = {
        "waves": [GOBLINS | {"when": "heroes 1", "id": "ambush"}],
        "grants": [{"after": "ambush", "gold": 400}],
        "bounties": [{"second": 2, "at": [50, 0], "gold": 100}],
        "reveals": [{"second": 3, "at": [0, 50]}],
    }
    scenario = balance.load("kingdom", {"level": level, "minutes": 2})
    (tmp_path / "level.toml").write_text(balance.export(scenario), encoding="utf-8")
    assert balance.load(tmp_path / "level.toml").fingerprint() == scenario.fingerprint()
    story = " ".join(GAME.replay(scenario, 1, 0).events["text"])
    for words in (
        "as wave 1: 2 × goblin",
        "grants 400 gold",
        "puts 100 gold on the explore bounty",
        "reveals",
    ):
        assert words in story
    assert "heroes 1" in to_html(GAME.forecast(scenario).sections())

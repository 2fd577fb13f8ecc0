"""The adaptive player, its skill, the warnings about fixed strategies, and how games end."""

import math
from functools import cache

import pytest

import balance
from balance.games.kingdom.engine.world.enums import BountyKind, LogKind
from balance.games.kingdom.engine.world.terrain import cell_at, is_land
from balance.games.kingdom.scenario.plan import plan_town
from balance.games.kingdom.scenario.setup import STRATEGY_FOR_GOAL
from balance.games.kingdom.simulation import simulate
from benchmarks.kingdom_levels import GOALS, level
from tests.games.kingdom.stage import Stage, builds, near

RAZE = {"minutes": 20, "player.gold": 900, "map.lairs": ["graveyard", "bandit_camp"], "level.victory": "raze"}
ADAPTIVE = {"player.strategy": "adaptive"}


def runs(values, count=60, preset="kingdom"):
    return simulate(balance.load(preset, values), 1, 0, count).runs.to_pandas()


@cache
def wins(strategy="adaptive"):
    return runs(RAZE | {"player.strategy": strategy}, 100)["victory"].mean()


def ordered(stage):
    kinds = list(stage.scenario.buildings)
    return [kinds[stage.world.plots.items[plot].kind] for plot in stage.log(LogKind.ORDERED)["subject"]]


def towers(stage):
    """The plot of each order to build or upgrade an arrow tower."""
    plots = stage.log(LogKind.ORDERED)["subject"]
    return [plot for plot, kind in zip(plots, ordered(stage), strict=True) if kind == "arrow_tower"]


def test_the_default_player_wins_a_short_razing_level_far_more_often_than_the_fixed_balanced_one():
    assert wins() > wins("balanced") + 0.2


def test_a_novice_loses_levels_that_a_good_player_wins():
    novice, average, good = (
        runs({"player.skill": skill}, preset="kingdom/hold-the-road")["victory"].mean()
        for skill in (0, 0.5, 1)
    )
    assert novice < 0.3 < 0.8 < good
    assert novice < average < good


@pytest.mark.parametrize(("skill", "inns"), [(1, 4), (0.5, 3), (0, 2)])
def test_a_player_of_low_skill_leaves_gold_unspent(skill, inns):
    """Inns cost 120, 180, 240 and 300. Of 900 gold, 0, 270 or 540 are left alone."""
    values = {"player.skill": skill, "player.oversight": 0, "player.slowness": 1, "player.gold": 900}
    stage = Stage(builds(*["inn"] * 4) | values, town=["barracks"])
    stage.play(10)
    assert ordered(stage) == ["inn"] * inns


@pytest.mark.parametrize("difficulty", ["easy", "hard"])
def test_a_novice_hoards_a_share_of_the_gold_that_the_difficulty_gives(difficulty):
    """It builds with 40 % of 1,250 or of 850 gold. Two inns cost 300 in all, and three 540."""
    values = {"player.skill": 0, "player.oversight": 0, "player.slowness": 1, "player.gold": 1000}
    level = {"level.victory": "survive", "difficulty": difficulty}
    stage = Stage(builds(*["inn"] * 4) | values | level, town=["barracks"])
    stage.play(10)
    assert ordered(stage) == ["inn"] * 2


@pytest.mark.parametrize(("skill", "seconds"), [(1, 5), (0.5, 24), (0, 120)])  # 5 s × 24 ** (1 − skill)
def test_skill_sets_the_time_between_orders(skill, seconds):
    stage = Stage(
        builds("inn", "market") | {"player.decides_every": 5, "player.skill": skill, "player.oversight": 0}
    )
    stage.play(130)
    assert stage.times(LogKind.ORDERED) == [0, seconds]


@pytest.mark.parametrize(("skill", "chance"), [(1, 0), (0.5, 0.35), (0, 0.7)])
def test_a_player_of_low_skill_overlooks_steps(skill, chance):
    stage, overlooked = Stage(builds("inn") | {"player.skill": skill}), 0
    for run in range(300):
        stage.restart(run)
        stage.play(0.2)
        overlooked += not ordered(stage)
    assert near(overlooked, 300, chance)


@pytest.mark.parametrize("number", range(len(GOALS)))
def test_the_plan_does_not_depend_on_what_the_player_cannot_see(number):
    hidden = {
        "level.waves": [],
        "level.monsters": ["dragon at 90,0"],
        "map.seed": 3,
        "monsters.goblin.hp": 999,
    }
    if not (values := level(number)).get("level.victory_target"):
        hidden["map.lairs"] = ["dragon_nest"]
    assert plan_town(balance.load("kingdom", values)) == plan_town(balance.load("kingdom", values | hidden))


def searching(lair):
    values = builds(explore_gold=100, explore_minute=0, deadline=10) | {
        "level.lairs": [lair],
        "guards.count": 0,
    }
    stage = Stage(values | {"level.victory": "raze", "lairs.goblin_tent.first_raid_s": 60})
    stage.dummy(x=0, y=20, greed=0, glory=0, curiosity=0, hp=1e9, max_hp=1e9)
    return stage


def explore_spots(stage):
    posted = stage.log(LogKind.BOUNTY)
    return posted[posted["other"] == BountyKind.EXPLORE][["x", "y"]].tolist()


def test_the_search_ignores_where_a_hidden_lair_is_until_its_raiders_are_seen():
    east, west = searching("goblin_tent at 90,0"), searching("goblin_tent at -90,0")
    for stage in (east, west):
        stage.play(59)
    assert explore_spots(east) == explore_spots(west) != []
    for stage, side in ((east, 1), (west, -1)):
        stage.play(300)
        late = explore_spots(stage)[-20:]
        assert sum(side * x > 3 * abs(y) for x, y in late) >= 8  # 2 would, by chance


def test_the_search_ignores_water_under_the_fog_and_stops_at_its_shore():
    dry, flooded = searching("goblin_tent at 90,0"), searching("goblin_tent at 90,0")
    dry.play(1)
    [(x, y)] = explore_spots(dry)
    flooded.world.ground["cost"][cell_at(x, y)] = 0
    flooded.play(1)
    [(east, north)] = explore_spots(flooded)
    assert east * y == pytest.approx(north * x)  # on the same bearing
    assert 0 < math.dist((x, y), (east, north)) < 16  # a cell is 15 tiles across at most
    assert flooded.world.ground["seen"][cell_at(x, y)]
    assert is_land(flooded.world, east, north)


def test_the_player_stops_exploring_once_the_lairs_are_known():
    stage = searching("goblin_tent at 90,0 known")
    stage.play(30)
    assert explore_spots(stage) == []


@pytest.mark.parametrize(
    ("values", "bountied"),
    [
        ({}, ["wolf_den"]),
        ({"lair_bounties": 2}, ["wolf_den", "troll_cave"]),
    ],
)
def test_bounties_go_on_the_weakest_lairs_first(values, bountied):
    lairs = ["troll_cave at 90,0 known", "wolf_den at -90,0 known"]
    stage = Stage(builds(bounty_minute=0, bounty_heroes=0, **values) | {"level.lairs": lairs})
    stage.play(5)
    assert [lairs[index].split()[0] for index in stage.log(LogKind.BOUNTY)["subject"]] == bountied


def test_the_adaptive_player_puts_bounties_only_on_the_kind_of_lair_that_the_goal_names():
    level = {"lairs": ["troll_cave at 90,0 known", "wolf_den at -90,0 known"], "victory_target": "troll_cave"}
    stage = Stage(ADAPTIVE | {"level": level | {"victory": "raze_kind"}, "minutes": 6, "player.gold": 9000})
    stage.play(200)
    assert set(stage.log(LogKind.BOUNTY)["subject"]) == {0}


def rich(goal, **level):
    """The adaptive player with gold for every step, on a level that it cannot win in the first minutes."""
    level |= {
        "victory": goal,
        "lairs": ["wolf_den at 200,0"],
        "chests": ["chest at -240,0"],
        "castle_level": 2,
    }
    if goal in ("gold", "trips", "trade"):
        level["victory_value"] = 100_000
    return Stage(ADAPTIVE | {"level": level, "player.gold": 50_000, "player.decides_every": 1})


EVERY_GOAL = [goal for goal in STRATEGY_FOR_GOAL if goal != "raze_kind"]


@pytest.mark.parametrize("goal", EVERY_GOAL)
def test_the_adaptive_player_builds_and_upgrades_a_tower_once_it_sees_a_dragon(goal):
    stage = rich(goal)
    dragon = stage.monster("dragon", 0, 11)
    stage.play(2)
    stage.kill(dragon)
    stage.play(500)
    assert len(towers(stage)) > len(set(towers(stage))) == 1


@pytest.mark.parametrize("goal", EVERY_GOAL)
def test_the_adaptive_player_builds_towers_once_waves_come(goal):
    stage = rich(goal, waves=[{"second": 200, "size": 1, "monsters": ["slime"]}])
    stage.play(199)
    assert towers(stage) == []
    stage.play(30)
    assert towers(stage) != []


@pytest.mark.parametrize(("minutes", "built"), [(10, False), (30, True)])
def test_the_adaptive_player_builds_a_market_only_if_it_can_pay_for_itself(minutes, built):
    """A market costs 300 and earns 25 a minute."""
    stage = Stage(ADAPTIVE | {"minutes": minutes, "level.victory": "gold", "level.victory_value": 9999})
    stage.play(60)
    assert ("market" in ordered(stage)) == built


def test_an_adapting_strategy_counts_the_levels_town_and_uses_stand_ins():
    values = builds("barracks", "barracks", "inn", adapts=True) | {
        "buildings.tavern.based_on": "inn",
        "level.buildings": ["barracks", "tavern"],
    }
    stage = Stage(values, town=["barracks"])
    stage.play(10)
    assert ordered(stage) == ["barracks", "tavern"]


def test_a_building_can_stand_beside_another():
    stage = Stage(builds("guard_post beside inn"), town=["inn at 90,0"])
    assert stage.world.plots.items[2][["x", "y"]].tolist() == pytest.approx((90 + 4.5 + 3 + 4.5, 0))
    assert stage.scenario.notes == ()


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"player.strategy": "balanced"}, "it posts its first bounty in minute 25"),
        # 900 gold, and 20 minutes of 50, pay for barracks at 150, 225, 300, 375 and 450, but not a sixth at 525.
        (builds(*["barracks"] * 7), "about 5 of its 7 purchases"),
        (builds("inn", "market when minute 21"), "about 1 of its 2 purchases"),
        ({"level.buildings": ["market"]}, "no guild may be built"),
        ({"level": {"victory": "trips", "victory_value": 1, "buildings": ["inn"]}}, "no trading post"),
        ({"level.grants": [{"second": 1300, "gold": 1}]}, "cannot fire before 21:40"),
    ],
)
def test_a_strategy_that_cannot_finish_and_a_level_that_cannot_be_won_are_warned_about(values, words):
    assert words in " ".join(balance.load("kingdom", RAZE | values).notes)


@pytest.mark.parametrize("values", [RAZE, RAZE | builds("barracks", "inn"), {"player.strategy": "balanced"}])
def test_there_is_no_warning_for_the_adaptive_player_a_short_build_order_or_free_play(values):
    assert balance.load("kingdom", values).notes == ()


@pytest.mark.parametrize(
    ("values", "ending"),
    [
        ({}, "won"),
        ({"victory": "survive"}, "won"),
        ({"victory": "gold", "victory_value": 1}, "won"),
        ({"victory": "raze", "lairs": ["wolf_den at 90,0 known", "graveyard at -90,0"]}, "lair never found"),
        ({"victory": "raze", "lairs": ["wolf_den at 90,0 known"], "time_limit": 30}, "lair left standing"),
        (
            {
                "victory": "raze_kind",
                "victory_target": "wolf_den",
                "lairs": ["wolf_den at 90,0 known", "graveyard at -90,0"],
            },
            "lair left standing",
        ),
        ({"victory": "boss"}, "boss left alive"),
        ({"victory": "gold", "victory_value": 9999}, "too little gold"),
        ({"victory": "chests"}, "chest left unopened"),
        ({"victory": "trade", "victory_value": 1}, "too few trips"),
        ({"monsters": ["siege_beast at 12,0"] * 4}, "castle fell"),
        (
            {"victory": "survive", "heroes": ["mage"], "monsters": ["troll at 2,0"], "defeat.heroes_lost": 1},
            "too many heroes lost",
        ),
    ],
)
def test_every_game_has_an_ending(values, ending):
    quiet = {"player.strategy": "idle", "map.lairs": 0, "minutes": 1, "settings.boss_arrives": 5}
    run = runs(quiet | {f"level.{key}": value for key, value in values.items()}, 1).iloc[0]
    assert (run["ending"], run["victory"]) == (ending, ending == "won")


@pytest.mark.parametrize(
    ("level", "ended_at"),
    [({}, 60), ({"victory": "gold", "victory_value": 2000}, 10), ({"victory": "raze", "time_limit": 30}, 30)],
)
def test_a_game_ends_at_its_win_or_limit_while_lasted_stays_the_horizon(level, ended_at):
    values = {
        "player.strategy": "idle",
        "minutes": 1,
        "level": level | {"grants": [{"second": 10, "gold": 500}]},
    }
    assert runs(values, 1).loc[0, ["ended_at", "lasted"]].tolist() == [ended_at, 60]


def test_the_report_leads_with_the_usual_defeat_and_shows_three_skills(tmp_path):
    result = balance.simulate(balance.load("kingdom", RAZE | {"minutes": 2}), runs=8, jobs=1, out=tmp_path)
    assert "lair that had to be razed was never found" in result.page().answer[1]
    page = balance.report(result).read_text(encoding="utf-8")
    assert all(word in page for word in ("Novice", "Average", "Good", "our assumption"))


def test_a_replay_can_pick_a_typical_defeat():
    result = balance.simulate(balance.load("kingdom", RAZE), runs=30, jobs=1)
    lost = result.runs[~result.runs["victory"]]["ending"]
    assert lost[balance.replay(result, "defeat").run] in lost.mode().tolist()
    with pytest.raises(balance.InputError, match="No run was lost"):
        balance.replay(balance.simulate(balance.load("kingdom", {"minutes": 1}), runs=2, jobs=1), "defeat")

import numpy as np
import pytest

import balance
from balance.games.kingdom.engine.world.bookkeeping import NOBODY, DamageKind, Place
from balance.games.kingdom.engine.world.enums import Job
from balance.games.kingdom.engine.world.state import new_worlds
from balance.games.kingdom.report import aggregates
from balance.games.kingdom.simulation import play_runs
from tests.games.kingdom.stage import Stage
from tests.games.kingdom.test_whole_games import random_scenario


def test_a_blow_is_booked_to_both_sides_and_overkill_is_not():
    stage = Stage()
    stage.hero("ranger", atk=400, crit=0)
    stage.target(x=81, hp=25)
    stage.play(5)
    ledger, scenario = stage.world.ledger, stage.scenario
    assert ledger.dealt_by_class[list(scenario.heroes).index("ranger")] == ledger.dealt_by_class.sum() == 25
    assert ledger.taken_by_monster[list(scenario.monsters).index("goblin")] == 25
    assert ledger.dealt_by_ability[DamageKind.ATTACKS] == 25


def test_a_towers_arrows_are_no_heros():
    stage = Stage(town=["arrow_tower at 20,0"])
    stage.target(x=24, hp=30)
    stage.play(30)
    assert (
        stage.world.ledger.dealt_by_class[NOBODY]
        == stage.world.ledger.dealt_by_ability[DamageKind.ARROW_TOWERS]
        == 30
    )


@pytest.mark.parametrize(("x", "place"), [(5, Place.TOWN), (-80, Place.OPEN_COUNTRY), (84, Place.AT_A_LAIR)])
def test_a_death_is_booked_to_its_place_and_level(x, place):
    stage = Stage({"level.lairs": ["graveyard at 80,0"]})
    stage.kill(stage.dummy(x=x, level=7))
    ledger = stage.world.ledger
    assert (ledger.deaths_by_place.nonzero()[0].tolist(), ledger.deaths_by_level.nonzero()[0].tolist()) == (
        [place],
        [7],
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_books_balance_in_any_game(seed):
    scenario = random_scenario(seed)
    worlds = new_worlds(scenario)
    batch, world = play_runs(scenario, worlds, seed, 0, 1), worlds[0]
    total = {name: sum(items.values())[0] for name, items in batch.totals.items()}
    people = world.people[: world.people_slots]
    carried = people["purse"][people["job"] != Job.HERO].sum()
    held = (
        world.treasury
        + world.buildings["till"].sum()
        + (world.posted["reward"] - world.posted["gift"]).sum()
        + carried
    )
    assert total["gold_by_source"] - total["gold_by_sink"] == pytest.approx(held, abs=1e-6)
    assert {total[f"deaths_by_{by}"] for by in ("class", "level", "place")} == {
        batch.runs["heroes_lost"][0].as_py()
    }
    assert total["damage_dealt_by_class"] == pytest.approx(total["damage_taken_by_monster"])
    assert total["damage_taken_by_class"] == pytest.approx(total["damage_to_people_by_ability"])
    assert (
        total["damage_dealt_by_monster"] >= total["damage_taken_by_class"] + world.tally.castle_damage - 1e-6
    )


def test_runs_hold_the_facts_of_their_map():
    placed = {"minutes": 1, "map.lairs": 0, "level.lairs": ["graveyard at 90,120", "goblin_tent at 60,-80"]}
    runs = balance.simulate(balance.load("kingdom", placed), runs=2, jobs=1).runs
    assert runs.loc[0, ["nearest_lair", "nearest_lair_tiles", "mean_lair_tiles"]].tolist() == [
        "goblin_tent",
        100,
        125,
    ]
    drawn = balance.simulate(balance.load("kingdom", {"minutes": 1, "map.lairs": 1}), runs=20, jobs=1).runs
    assert all(drawn.loc[run, f"has_{kind}"] for run, kind in drawn["nearest_lair"].items())
    assert (drawn.filter(like="has_").sum(axis=1) == 1).all()


def test_a_levels_report_leads_with_winning_and_its_best_run_is_a_win(tmp_path):
    result = balance.simulate("kingdom/crusade", runs=60, jobs=1, out=tmp_path)
    runs, won = result.runs, aggregates.won_by(result)["mean"]
    assert won.iloc[-1] == pytest.approx(runs["victory"].mean())
    assert won[1800] == pytest.approx(np.mean(runs["won_at"] <= 1800))
    assert runs.loc[balance.replay(result, "best").run, "won_at"] == runs["won_at"].min()
    page = result.page()
    assert page.answer[0].endswith("of kingdoms win.")
    assert page.picture.caption == "Kingdoms that have won"

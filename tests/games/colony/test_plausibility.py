"""The battle model beside the real raids to which it is fitted. These guard against drift."""

import numpy as np
import pytest

import balance
from balance.games.colony.scenario.posterior import POSTERIOR
from calibration import checks, fit
from calibration.evidence import RAIDS, Evidence
from tests.games.colony.support import raids_of


@pytest.fixture(scope="module")
def checked():
    return balance.validate(RAIDS, runs=100)


def test_every_real_raid_fits_the_rules(checked):
    assert (len(checked.raids), checked.raids.loss_points.sum()) == (135, 62)
    assert checked.raids.fits_rules.all()


def test_the_real_totals_are_ordinary_for_the_model(checked):
    totals = checked.totals
    assert totals.loc["raids by ship", ["raids", "loss_points"]].tolist() == [22, 24]
    assert set(totals.index[~totals.loss_points.between(totals.low, totals.high)]) <= {"colony I"}


def test_the_model_predicts_real_losses_better_than_a_constant(checked):
    assert np.log(checked.raids.probability).mean() > -0.789


def test_a_ship_costs_more_than_the_same_horde_on_foot():
    first = {"nights": 18, "colony.step": 14}
    on_foot, by_ship = (
        raids_of(balance.load("colony/town", first | {"world.coast": coast}), 2000) for coast in (0, 1)
    )
    assert 1.5 < by_ship.loss_share.mean() / on_foot.loss_share.mean() < 4


def test_a_fighting_player_lowers_losses_at_the_same_step():
    first = {"nights": 18, "colony.step": 14, "world.difficulty": "hard"}
    idle, fighting = (
        raids_of(balance.load("colony/village", first | {"players.fight": one}), 2000)
        for one in (False, True)
    )
    assert fighting.loss_share.mean() < 0.8 * idle.loss_share.mean()


def test_a_town_with_no_guards_and_an_idle_player_is_routed_and_its_step_falls():
    values = {"colony": {"knights": 0, "rangers": 0, "druids": 0}, "players.fight": False}
    raids = raids_of(balance.load("colony/town", values), 100)
    assert set(raids.query("raid == 1").outcome) == {"mercy"}
    assert raids.groupby("run").step_after.last().max() < 7


def test_raiders_cause_most_deaths_and_each_colony_s_guards_die_about_as_on_record():
    evidence = Evidence.read()
    table = checks.comparison(evidence, dict.fromkeys(evidence.colonies, POSTERIOR), 100, 1)
    deaths = table.filter(like="deaths by", axis=0)["mean"]
    assert 0.8 < 1 - deaths["deaths by no raider"] / deaths.sum() < 0.98
    for colony, (fewest, most) in {"A": (10, 12), "B": (2, 2), "C": (7, 9), "D": (8, 24)}.items():
        row = table.loc[f"guards lost by {colony}"]
        assert (row.real, row.low <= fewest, row.high >= most) == (f"{fewest} to {most}", True, True)
    assert table.loc["dated raids past dawn, by ship", "mean"] > 3 * 0.8


def first_raids(values, preset="colony/town"):
    return raids_of(balance.load(preset, {"nights": 18, "colony.step": 14} | values), 3000)


def test_armour_saves_guards():
    bare, iron, netherite = (
        first_raids({"guards.armour": armour}).guards_lost.mean() for armour in ("bare", "iron", "netherite")
    )
    assert bare > 2 * iron > 4 * netherite


def test_stronger_raiders_kill_more_guards():
    tripled = first_raids({"raiders": {"health": 3, "damage": 3}})
    assert tripled.guards_lost.mean() > 2 * first_raids({}).guards_lost.mean()


def test_weapons_and_stronger_guards_lower_the_losses():
    hard, hut = {"world.difficulty": "hard"}, {"hut_level": 2, "armour": 12, "sword": "none", "bow": False}
    unarmed = {"guards.roster": [{"job": job, **hut} for job in ["knight"] * 3 + ["ranger"] * 2]}
    armed = unarmed | {"guards.refit": {"sword": "iron", "bows": True}}
    village = [first_raids(one, "colony/village").loss_share.mean() for one in (unarmed, armed)]
    assert village[0] > 1.5 * village[1]
    fivefold = hard | {"server": {"guard_health": 5, "guard_damage": 5}}
    assert first_raids(hard).loss_share.mean() > 3 * first_raids(fivefold).loss_share.mean()


def test_the_fit_s_regression_recovers_a_known_curve():
    rng = np.random.default_rng(1)
    terms = fit.quadratic_terms(rng.normal(size=(2000, 2)))
    slopes = np.array([-1, 2, 0, -1, 0.5, 0])
    successes = rng.binomial(200, 1 / (1 + np.exp(-terms @ slopes)))
    assert fit.logistic_fit(terms, successes, np.full(2000, 200)) == pytest.approx(slopes, abs=0.1)


def test_the_fit_runs_on_any_table_and_follows_its_losses(tmp_path):
    waits = []
    for losses in (0, 3):
        rows = "".join(f"{colony},17,{losses},7\n" for colony in "abcd" * 2)
        (tmp_path / "raids.csv").write_text("colony,size,loss_points,step\n" + rows)
        found, _ = fit.fit(Evidence.read(tmp_path / "raids.csv"), 1024, 1, leave_out=False)
        waits.append(np.median(found.table(64, 1)["response_seconds"]))
    assert waits[1] > 2 * waits[0]

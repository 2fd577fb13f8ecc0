"""The battle model beside the real raids to which it is fitted. These guard against drift."""

import numpy as np
import pytest

import balance
from calibration import colony as fit
from tests.games.colony.support import raids_of


@pytest.fixture(scope="module")
def checked():
    return balance.validate(fit.RAIDS, runs=100)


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
    first = {"nights": 18, "colony.step": 14, "players.fight": True}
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
    raids = raids_of(balance.load("colony/town", {"colony": {"knights": 0, "rangers": 0, "druids": 0}}), 100)
    assert set(raids.query("raid == 1").outcome) == {"mercy"}
    assert raids.groupby("run").step_after.last().max() < 7


def test_the_fit_s_regression_recovers_a_known_curve():
    rng = np.random.default_rng(1)
    terms = fit.features(rng.random((500, 2)))
    slopes = np.array([-1, 2, 0, -1, 0.5, 0])
    successes = rng.binomial(200, 1 / (1 + np.exp(-terms @ slopes)))
    assert fit.logistic_fit(terms, successes, 200) == pytest.approx(slopes, abs=0.1)


def test_the_fit_runs_on_any_table_and_follows_its_losses(tmp_path):
    rates = []
    for losses in (0, 1):
        (tmp_path / "raids.csv").write_text("size,loss_points,step\n" + f"17,{losses},7\n" * 8)
        raids = fit.read_table(tmp_path / "raids.csv", balance.load("colony/town"))
        sample = np.random.default_rng(1).random((2000, len(fit.PRIORS)))
        found = fit.posterior(sample, fit.log_likelihoods(raids, sample, 64, 10, 1).sum(axis=1))
        rates.append(found.loc["battle.mishap_rate", "value"])
    assert rates[1] > 2 * rates[0]

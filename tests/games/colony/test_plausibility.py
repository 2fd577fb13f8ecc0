"""The battle model beside two real colonies. These guard against drift; they do not validate the model."""

from pathlib import Path

import pytest

import balance
from tests.games.colony.support import raids_of

CONFIGS = Path(__file__).parents[3] / "configs"


def real_colony(name, values=None):
    return balance.load(CONFIGS / f"real-colony-{name}.toml", values or {})


def points_by_run(raids):
    return (raids.guards_lost + 2 * raids.civilians_lost).groupby(raids.run).sum()


def test_colony_a_has_its_real_raid_level():
    assert balance.forecast(real_colony("a")).raid_level == 2922


def test_colony_a_s_real_losses_at_the_cap_are_ordinary_for_the_model():
    raids = raids_of(real_colony("a"), 300).query("raid <= 5")
    low, high = points_by_run(raids).quantile([0.1, 0.9])
    assert set(raids.horde) == {81}
    assert low <= 12 <= high


def test_colony_b_s_real_raids_and_losses_are_ordinary_for_the_model():
    raids = raids_of(real_colony("b"), 300)
    by_run = raids.groupby("run")
    assert by_run.size().quantile(0.025) <= 29 <= by_run.size().quantile(0.975)
    assert points_by_run(raids).quantile(0.025) <= 2 <= points_by_run(raids).quantile(0.975)
    assert by_run.horde.last().between(13, 18).mean() > 0.95


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_defended_colony_loses_a_few_percent_and_climbs_to_step_14(name):
    raids = raids_of(real_colony(name, {"colony.step": 7, "nights": 411}), 100)
    assert raids.loss_share.mean() < 0.03
    assert (raids.groupby("run").step_after.last() == 14).mean() > 0.9


def test_a_town_with_no_guards_and_an_idle_player_is_routed_and_its_step_falls():
    raids = raids_of(balance.load("colony/town", {"colony": {"knights": 0, "rangers": 0, "druids": 0}}), 100)
    assert set(raids.query("raid == 1").outcome) == {"mercy"}
    assert raids.groupby("run").step_after.last().max() < 7

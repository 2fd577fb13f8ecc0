"""What lies between a landing and a hit: the march, slipping past, contact, accidents and exposure."""

import math

import numpy as np
import pytest
from scipy import stats

import balance
from balance.games.colony.engine import state, turns
from balance.games.colony.replay import replay
from balance.games.colony.simulation import simulate
from tests.games.colony.field import Field
from tests.games.colony.support import OVERWHELMING, RARE, assert_mean, assert_share, duel, horde_of, raids_of

HARMLESS = {"raiders.damage": 0}


def runs_of(scenario, runs=50):
    return simulate(scenario, 1, 0, runs).runs.to_pandas()


@pytest.mark.parametrize(("exposure", "chance"), [(1, 0.2), (4, 0.5)])
def test_exposure_multiplies_the_odds_of_contact(exposure, chance):
    field = Field({"battle.contact_share": 0.2}, exposure=exposure)
    assert_share(field.sample(field.hit_defender, field.defender) > 0, chance)


def test_a_larger_hit_in_the_same_step_deals_its_excess():
    field = Field()
    first = field.hit_raider()
    field.defender.damage *= 3
    assert field.hit_raider(wait=False) == pytest.approx(2 * first)


def test_a_group_on_foot_straggles_in_and_a_ship_s_wave_does_not():
    # The last of ten comes within 400 s of the camp's end with chance (400 / 504)^10, and dies at once.
    march = OVERWHELMING | horde_of(10) | {"battle.march_seconds": 500}
    assert_share(raids_of(duel(march), 3000).seconds <= 75 + 400, (400 / 504) ** 10)
    assert set(raids_of(duel(march | {"world.coast": 1})).query("tribe == 'pirate'").seconds) == {200}


def test_a_guard_with_nobody_to_fight_goes_home_and_heals():
    field = Field({"battle.quick_seconds": 100})
    field.kill(10)
    field.defender.health = 10
    turns.defender_turn(field.battle, field.defender, 1)
    assert (field.defender.state, field.group.defenders.count) == (state.AWAY, 0)
    assert field.defender.health == pytest.approx(10 + (field.defender.due - 2000) / 100)


def test_a_player_heals_as_assumed():
    field = Field({"colony.knights": 0, "players": {"count": 1, "fight": True, "healing": 2}})
    field.defender.health = 10
    turns.defender_turn(field.battle, field.defender, 1)
    assert field.defender.health == 12


def test_raiders_who_slip_past_kill_civilians_behind_any_garrison_unless_a_wall_stands():
    values = OVERWHELMING | horde_of(10) | {"battle.quick_seconds": 30, "battle.slip_share": 0.1}
    slips = [(replay(duel(values), 1, run).events.kind == "slip").any() for run in range(100)]
    assert_share(slips, 1 - 0.9**10)
    assert raids_of(duel(values)).civilians_lost.mean() > 0.3
    assert raids_of(duel(values | {"defences.wall_seconds": 60})).civilians_lost.max() == 0


def test_mishaps_follow_the_time_that_a_landing_is_fought():
    # Druids kill nobody, so two raiders fight from tick 1,500 until they die of age at 36,000.
    values = HARMLESS | {"nights": 3, "battle.mishap_rate": 2}
    raids = raids_of(duel(values | {"colony": {"citizens": 60, "knights": 0, "druids": 40}}), 400)
    assert_mean(raids.guards_lost, 2 * 34_500 / 72_000)
    assert raids.civilians_lost.max() == 0


def test_deaths_from_other_causes_count_while_a_raid_is_on():
    # A raid that nobody can reach runs for 189 colony ticks after its camp.
    values = {"battle": {"stray_share": 1, "unloaded_share": 1, "other_deaths": 0.002}, "nights": 6}
    raids = raids_of(duel(values | {"colony": {"citizens": 100, "knights": 20}}), 2000)
    assert_mean(raids.guards_lost + raids.civilians_lost, 100 * (1 - (1 - 0.002 / 48) ** 189))
    assert_share(np.repeat([1, 0], [raids.guards_lost.sum(), raids.civilians_lost.sum()]), 0.2)


@pytest.mark.parametrize("key", ["colony_spread", "raid_spread"])
def test_exposure_is_log_normal(key):
    # So the mean number of mishaps is exp(spread² / 2) times that at the median.
    values = HARMLESS | {"nights": 3, "battle.mishap_rate": 1, f"battle.{key}": 0.8}
    raids = raids_of(duel(values | {"colony": {"citizens": 200, "knights": 0, "druids": 99}}), 1000)
    assert_mean(raids.guards_lost, 34_500 / 72_000 * math.exp(0.32))


def test_each_run_is_another_colony_and_two_scenarios_get_the_same_ones():
    ranks = [
        runs_of(balance.load(f"colony/{size}", {"nights": 1}), 500).exposure_rank
        for size in ("town", "hamlet")
    ]
    assert stats.kstest(ranks[0], "uniform").pvalue > RARE
    assert ranks[0].equals(ranks[1])


def test_a_more_exposed_colony_loses_more():
    safe, exposed = (
        runs_of(balance.load("colony/town", {"battle.exposure_rank": rank})) for rank in (0.05, 0.95)
    )
    assert exposed.guards_lost.mean() > 2 * safe.guards_lost.mean()


@pytest.mark.parametrize(("maturing", "nights"), [(1, 4), (3, 2)])
def test_nights_to_recover_and_time_under_raid(maturing, nights):
    # Three civilians die on night 2. Their beds are filled on night 3, and the children grow up from night 4.
    values = horde_of(10) | {"colony.knights": 0, "battle.find_seconds": 1, "recovery.maturing": maturing}
    values |= {
        "nights": 12,
        "server": {"minimum_nights": 12, "average_nights": 12},
        "colony.nights_since_raid": 12,
    }
    batch = simulate(duel(values), 1, 0, 5)
    runs, raids = batch.runs.to_pandas(), batch.raids.to_pandas()
    assert list(runs.nights_to_recover) == [nights] * 5
    assert list(runs.hours_under_raid) == list(raids.seconds / 3600)


def test_a_colony_that_loses_nobody_has_no_recovery_to_measure():
    assert runs_of(duel(OVERWHELMING)).nights_to_recover.isna().all()


def test_players_deaths_are_a_metric():
    scenario = duel({"colony.knights": 0, "players": {"count": 1, "fight": True, "hit": 1000}})
    result = balance.simulate(scenario, runs=200, jobs=1)
    assert result.summary().estimate["player_deaths"] == pytest.approx(result.raids.player_deaths.mean())

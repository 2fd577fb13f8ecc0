"""What lies between a landing and a hit: packs, the defenders' response, other deaths, and each run's draws."""

import math
from collections import Counter
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import balance
from balance.games.colony.engine import deploy, response, state, turns
from balance.games.colony.rules import guards, tribes
from balance.games.colony.scenario.posterior import POSTERIOR
from balance.games.colony.simulation import simulate
from tests.games.colony.field import Field
from tests.games.colony.support import OVERWHELMING, RARE, assert_mean, assert_share, duel, horde_of, raids_of

HARMLESS = {"raiders.damage": 0}


def runs_of(scenario, runs=50):
    return simulate(scenario, 1, 0, runs).runs.to_pandas()


def test_a_larger_hit_in_the_same_step_deals_its_excess():
    field = Field()
    first = field.hit_raider()
    field.defender.damage *= 3
    assert field.hit_raider(wait=False) == pytest.approx(2 * first)


@pytest.mark.parametrize(("size", "packs"), [(6, [6]), (7, [3, 4]), (13, [4, 4, 5]), (39, [13, 13, 13])])
def test_a_group_on_foot_marches_in_even_packs(size, packs):
    field = Field({"battle.march_seconds": 600}, size=size)
    with mock.patch.object(deploy, "march_ticks", side_effect=[10_000, 20_000, 30_000]):
        deploy.land_group(field.battle, tribes.BARBARIAN, size, False)
    assert sorted(Counter(raider.due // 10_000 for raider in field.raiders[size:]).values()) == packs


def test_a_pack_s_march_is_exponential_and_a_ship_s_waves_march_one_after_another():
    # Each dies as it arrives. A small ship sends two waves, and every raid ends at the next 25 s after that.
    march = OVERWHELMING | {"battle.march_seconds": 300, "nights": 9, "world.day_minutes": 240}
    on_foot, by_ship = (
        raids_of(duel(march | {"world.coast": coast}), 1500).query("raid == 1") for coast in (0, 1)
    )
    assert_share(on_foot.seconds > 75 + 600, math.exp(-(600 - 3) / 300))
    assert_mean(by_ship.seconds, 2 * (300 + 12.5 + 3))


def calls(field, count):
    """Set the raiders roaming so many times, and give the seconds until the first defender, and who that is."""
    battle, group, seen = field.battle, field.group, []
    for _ in range(count):
        while group.defenders.count:
            state.leave(battle, group.defenders, battle.units[group.defenders.members[0]], state.AT_POST)
        response.roam(battle, group)
        wait = group.next_call - battle.now
        response.call_defender(battle, 0)
        seen.append((wait / 20, battle.units[group.defenders.members[0]].kind, group.isolation))
    return pd.DataFrame(seen, columns=["seconds", "kind", "isolation"])


def test_defenders_come_at_a_rate_that_adds_up_the_guards_and_the_players_effort():
    values = {"colony.knights": 3, "players": {"count": 1, "effort": 2}, "battle.response_seconds": 100}
    first = calls(Field(values), 2000)
    assert_mean(first.seconds, 100 / 5)
    assert_share(first.seconds > 40, math.exp(-2))
    assert_share(first.kind == guards.PLAYER, 2 / 5)


def test_isolation_is_log_normal_but_never_under_1():
    isolation = calls(Field({"battle.isolation_spread": 2}), 2000).isolation
    assert_share(isolation == 1, 0.5)
    assert_share(isolation > math.exp(2), stats.norm.sf(1))


def test_an_isolated_guard_waits_longer_for_help_until_a_civilian_is_found():
    field = Field({"battle.response_seconds": 10, "battle.find_seconds": 1})
    battle, group, waits = field.battle, field.group, []
    group.has_met, group.isolation = True, 50
    for _ in range(1000):
        group.next_call = 0
        response.call_defender(battle, 0)
        waits.append(group.next_call / 20)
    assert_mean(waits, 500)
    group.next_call = 10**9
    for index, raider in enumerate(field.raiders, state.FIRST_RAIDER):  # only three fit round the guard
        turns.raider_turn(battle, raider, index)
    assert (group.isolation, group.next_call < 10**9) == (1, True)


@pytest.mark.parametrize("key", ["colony_spread", "raid_spread"])
def test_exposure_is_log_normal_and_slows_the_response(key):
    # Nobody is hurt, and the raid ends once the knight has come and killed both. That takes about 5 s.
    values = HARMLESS | {
        "nights": 9,
        "server.guard_damage": 15,
        "battle.response_seconds": 100,
        f"battle.{key}": 0.8,
    }
    raids = raids_of(duel(values | {"world.day_minutes": 240}), 3000).query("raid == 1")
    outlasts = stats.norm.expect(lambda z: math.exp(-(300 - 5) / (100 * math.exp(0.8 * z))), lb=-8, ub=8)
    assert_share(raids.seconds > 75 + 300, outlasts)


def test_a_guard_with_nobody_to_fight_goes_back_to_its_post_and_heals():
    field = Field()
    field.kill(10)
    field.defender.health = 10
    turns.defender_turn(field.battle, field.defender, 1)
    assert (field.defender.state, field.group.defenders.count) == (state.AT_POST, 0)
    field.battle.now += 700
    response.call_defender(field.battle, 0)
    assert (field.defender.state, field.defender.health) == (state.FIGHTING, 17)


def test_a_player_heals_as_assumed():
    field = Field({"colony.knights": 0, "players": {"count": 1, "fight": True, "healing": 2}})
    field.defender.health = 10
    turns.defender_turn(field.battle, field.defender, 1)
    assert field.defender.health == 12


def test_deaths_from_other_causes_count_while_a_raid_is_on():
    # A raid that nobody can reach runs for 189 colony ticks after its camp.
    values = {"battle": {"stray_share": 1, "unloaded_share": 1, "other_deaths": 0.002}, "nights": 6}
    raids = raids_of(duel(values | {"colony": {"citizens": 100, "knights": 20}}), 2000)
    assert_mean(raids.guards_lost + raids.civilians_lost, 100 * (1 - (1 - 0.002 / 48) ** 189))
    assert_share(np.repeat([1, 0], [raids.guards_lost.sum(), raids.civilians_lost.sum()]), 0.2)


def test_each_run_draws_its_colony_and_fitted_values_and_two_scenarios_get_the_same_ones():
    town, hamlet = (
        runs_of(balance.load(f"colony/{size}", {"nights": 1}), 1000) for size in ("town", "hamlet")
    )
    fitted = list(POSTERIOR.dtype.names)
    assert town[[*fitted, "exposure_rank", "effort"]].equals(hamlet[[*fitted, "exposure_rank", "effort"]])
    assert set(town[fitted].itertuples(index=False, name=None)) <= set(POSTERIOR.tolist())
    assert town.response_seconds.nunique() > 0.9 * len(POSTERIOR)
    assert stats.kstest(town.exposure_rank, "uniform").pvalue > RARE
    assert stats.kstest(np.log(town.effort / town.effort_median) / town.effort_spread, "norm").pvalue > RARE


def test_a_value_that_the_scenario_sets_is_not_drawn():
    runs = runs_of(balance.load("colony/town", {"nights": 1, "players.effort": 2, "battle.find_seconds": 90}))
    assert (set(runs.effort), set(runs.find_seconds), runs.march_seconds.nunique() > 1) == ({2}, {90}, True)


def test_players_of_no_effort_are_players_who_do_not_fight():
    none, idle = (
        raids_of(balance.load("colony/town", one))
        for one in ({"players.effort": 0}, {"players.fight": False})
    )
    assert none.equals(idle)


def test_a_more_exposed_colony_loses_more():
    safe, exposed = (
        runs_of(balance.load("colony/town", {"battle.exposure_rank": rank})) for rank in (0.05, 0.95)
    )
    assert exposed.mean_loss_share.mean() > 2 * safe.mean_loss_share.mean()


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

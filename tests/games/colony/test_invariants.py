"""What must hold in any scenario, on random ones and at the limits."""

import os
import subprocess
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import balance
from balance.games.colony import simulation
from balance.games.colony.engine import campaign, state
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.rules import horde
from balance.games.colony.rules.level import MAX_CITIZENS
from balance.games.colony.simulation import simulate

SHARES = st.sampled_from([0, 0.1, 0.5, 1])
CHOICES = {
    "server.raid_difficulty": st.integers(0, 10),
    "server.max_raiders": st.integers(6, 400),
    "server.minimum_nights": st.integers(1, 12),
    "server.average_nights": st.integers(1, 16),
    "server.guard_health": st.floats(0.1, 5),
    "server.max_citizens": st.integers(25, 500),
    "world.difficulty": st.sampled_from(["easy", "normal", "hard"]),
    "world.biome": st.sampled_from(["other", "desert", "jungle", "taiga", "ocean"]),
    "world.coast": SHARES,
    "world.deep_water": SHARES,
    "players.count": st.integers(0, 5),
    "players.fight": st.booleans(),
    "players.board_ships": st.booleans(),
    "players.hit": st.floats(1, 60),
    "players.online": st.sampled_from([0.5, 1]),
    "players.guests": SHARES,
    "colony.step": st.integers(1, 14),
    "colony.knights": st.integers(0, 3),
    "colony.children": st.integers(0, 2),
    "colony.births": st.booleans(),
    "guards.research_tier": st.integers(0, 5),
    "defences.wall_seconds": st.floats(0, 600),
    "defences.trap_rate": st.floats(0, 15),
    "growth.nights": st.sampled_from([0, 0, 30]),
    "battle.stray_share": SHARES,
    "battle.unloaded_share": SHARES,
    "battle.isolation_spread": st.sampled_from([None, 0, 20]),
    "battle.contact_share": SHARES,
    "players.effort": st.sampled_from([None, 0, 0.01, 100]),
    "battle.response_seconds": st.sampled_from([None, 0.05, 36_000]),
    "battle.other_deaths": st.sampled_from([0, 0.002, 1]),
    "battle.melee_room": st.integers(1, 6),
    "recovery.hire_days": st.floats(0, 30),
    "rules.mod_version": st.sampled_from(
        ["1.16.5", "1.18.2", "1.19.2", "B", "C", "D", "E", "1.21.1", "latest"]
    ),
    "colony.huscarls": st.integers(0, 1),
    "colony.marksmen": st.integers(0, 1),
    "colony.cavalry": st.integers(0, 1),
    "growth.to_citizens": st.sampled_from([None, None, None, 230]),
    "world.day_minutes": st.sampled_from([1, 5, 20]),
}
SCENARIOS = st.builds(
    lambda size, values: balance.load(f"colony/{size}", values | {"nights": 60}),
    st.sampled_from(["hamlet", "village", "town", "capital"]),
    st.fixed_dictionaries(CHOICES),
)
seeded = settings(max_examples=60, derandomize=True, database=None, deadline=None)


@seeded
@given(SCENARIOS)
def test_every_raid_adds_up(scenario):
    raids, server = simulate(scenario, 1, 0, 6).raids.to_pandas(), scenario.server
    gaps, after = raids.gap.dropna(), raids.groupby("run").step_after.shift()
    wiped_out = raids.query("outcome in ('beaten', 'ship_destroyed') and landings == 1")

    assert raids.horde.between(1, server.max_raiders + 1).all()
    assert (raids.raid_level >= 75).all()
    assert (gaps > (1 if scenario.rules.mod_version == "1.16.5" else server.minimum_nights)).all()
    assert (raids.step == after.fillna(scenario.colony.step)).all()
    assert (raids.loss_share == (raids.guards_lost + 2 * raids.civilians_lost) / raids.capacity).all()
    assert ((raids.outcome == "mercy") == (raids.loss_share > 0.5)).all()
    assert (raids.guards_lost <= pack_settings(scenario).end.guards).all()
    assert (raids.killed <= raids.spawned).all()
    assert (wiped_out.killed == wiped_out.spawned).all()
    assert (raids.tomes + raids.weapons <= 2 * raids.killed).all()


@seeded
@given(SCENARIOS)
def test_runs_and_the_timeline_agree_with_the_raids(scenario):
    batch = simulate(scenario, 1, 0, 6)
    runs, raids = batch.runs.to_pandas().set_index("run"), batch.raids.to_pandas()
    totals = pd.DataFrame(batch.sums[:, :, 1], columns=campaign.QUANTITIES)
    routs = raids.query("outcome == 'mercy'").groupby("run").night.min().reindex(runs.index)

    assert (runs.raids == raids.groupby("run").size().reindex(runs.index, fill_value=0)).all()
    assert (runs.survived == routs.isna()).all()
    assert (runs.lasted == routs.fillna(scenario.nights)).all()
    assert totals.survival.iloc[-1] == runs.survived.sum()
    assert totals.survival.is_monotonic_decreasing
    assert totals.citizens.between(totals.guards, 6 * pack_settings(scenario).end.citizens).all()


@seeded
@given(SCENARIOS)
def test_a_run_owes_nothing_to_its_batch_or_to_what_the_memory_held(scenario):
    def rubbish(layout):
        return np.frombuffer(bytearray(noise.bytes(layout.itemsize)), layout).view(np.recarray)[0]

    def ones(layout):
        return np.ones(1, layout).view(np.recarray)[0]

    noise, together = np.random.default_rng(1), simulate(scenario, 1, 0, 4)
    apart = []
    for run, scratch in enumerate([rubbish, ones, rubbish, ones]):
        with mock.patch.object(simulation, "new_record", scratch):
            apart.append(simulate(scenario, 1, run, run + 1))
    for table in ("runs", "raids"):
        joined = pd.concat([getattr(one, table).to_pandas() for one in apart], ignore_index=True)
        pd.testing.assert_frame_equal(getattr(together, table).to_pandas(), joined, check_exact=True)
    assert (together.sums == sum(one.sums for one in apart)).all()


def test_the_battle_record_has_room_for_the_largest_raid():
    for announced in range(1, 402):
        groups, size = horde.landings(announced)
        by_ship = max(
            spawners * horde.deaths_per_spawner(size, spawners) + horde.max_aboard(spawners)
            for spawners in (1, 4, 6, 10)
        )
        assert groups <= state.MAX_GROUPS
        assert groups * by_ship <= state.MAX_RAIDERS


@pytest.mark.parametrize("coast", [0, 1])
@pytest.mark.parametrize("knights", [0, 250, MAX_CITIZENS])
def test_the_largest_battle_keeps_its_books(knights, coast):
    values = {
        "server": {"max_raiders": 400, "max_citizens": MAX_CITIZENS, "raid_difficulty": 10},
        "colony": {"citizens": MAX_CITIZENS, "knights": knights, "rangers": 0, "druids": 0, "step": 14},
        "players": {"count": 100, "fight": True, "board_ships": True},
        "world.coast": coast,
        "nights": 18,
    }
    raids = simulate(balance.load("colony/capital", values), 1, 0, 10).raids.to_pandas()
    assert set(zip(raids.horde, raids.landings, strict=True)) == {(401, 20)}
    assert (raids.guards_lost <= knights).all()
    assert (raids.civilians_lost <= MAX_CITIZENS - knights).all()


def test_the_rules_give_the_same_run_as_plain_python(tmp_path):
    values = {"nights": 40, "world.coast": 0.5, "players.fight": True, "defences.trap_rate": 2}
    script = (
        "import sys, balance; from balance.games.colony.simulation import simulate;"
        f"simulate(balance.load('colony/town', {values}), 1, 0, 1).raids.to_pandas().to_pickle(sys.argv[1])"
    )
    command = [sys.executable, "-W", "ignore", "-c", script, tmp_path / "raids"]
    subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)
    compiled = simulate(balance.load("colony/town", values), 1, 0, 1).raids.to_pandas()
    assert np.all(compiled.killed > 0)
    pd.testing.assert_frame_equal(pd.read_pickle(tmp_path / "raids"), compiled)

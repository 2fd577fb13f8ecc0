"""What holds in any game, and that the shipped one behaves like a game."""

import random
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from balance.game.playing import play as play_game
from balance.games.kingdom.engine.tick import play
from balance.games.kingdom.engine.world.enums import Birth, Ending, Origin
from balance.games.kingdom.engine.world.reset import reset
from balance.games.kingdom.engine.world.state import PACKED_BYTES, new_worlds
from balance.games.kingdom.engine.world.terrain import cell_at
from balance.games.kingdom.game import GAME
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import play_runs

SHIPPED = Kingdom.build({})
RUNS = 100


def random_scenario(seed):
    """Any lairs and strategy, with every assumed value drawn from its plausible range."""
    rng, values = random.Random(seed), {}
    for one in SHIPPED.parameters():
        if one.declared.plausible:
            values[one.key] = (rng.randint if int in one.declared.kinds else rng.uniform)(
                *one.declared.plausible
            )
    breeders = rng.sample(["plague_hatchery", "necromancers_crypt", "slime_pool", "undead_castle"], 2)
    return Kingdom.build(
        values
        | {
            "difficulty": rng.choice(["easy", "normal", "hard"]),
            "player.strategy": rng.choice(["turtle", "balanced", "aggressive", "adaptive"]),
            "player.skill": rng.choice([0.3, 1]),
            "level.bounties": [
                {"when": "heroes 3", "at": [50, 20], "gold": 150},
                {"second": 600, "lair": "goblin_tent", "gold": 300},
            ],
            "level.grants": [{"when": "heroes_lost 1", "gold": 100}],
            "player.gold": rng.choice([0, 1500, 30_000]),
            "level.town": rng.choice([[], ["ossuary", "inn at 61,0"]]),
            "wilds.farthest": rng.choice([None, 140]),
            "events.rest": rng.choice([0, 120]),
            "map.size": rng.choice([250, 1000]),
            "map.lairs": rng.choice(
                [rng.randint(1, 8), breeders * 2 if "undead_castle" not in breeders else breeders]
            ),
            "settings.boss_challenge": rng.random() < 0.3,
            "monsters.fission_slime.split.world_limit": 5,
            "monsters.enemy_necromancer.summon.world_limit": 3,
        }
    )


def check_units(world):
    monsters, heroes = (
        world.monsters[: world.monster_slots],
        world.people[world.first_hero : world.people_slots],
    )
    monsters, heroes = monsters[monsters["alive"]], heroes[heroes["alive"]]
    for units in (monsters, heroes):
        assert ((units["hp"] > 0) & (units["hp"] <= units["max_hp"]) & (units["shield"] >= 0)).all()
        assert all(
            world.ground["cost"][[cell_at(x, y) for x, y in zip(units["x"], units["y"], strict=True)]] > 0
        )
    assert (world.monsters_alive, world.heroes_alive) == (len(monsters) + world.remote_alive, len(heroes))
    assert world.wild_alive == (monsters["origin"] == Origin.WILD).sum() + world.remote_alive
    assert 0 <= world.ranked_alive - (monsters["rank"] > 0).sum() <= world.remote_alive
    assert (monsters["birth"] == Birth.SPLIT).sum() <= 5
    assert ((monsters["birth"] == Birth.SUMMONED) & (monsters["origin"] != Origin.BOSS)).sum() <= 3
    assert all(np.bincount(monsters["threat"] + 1, minlength=4)[1:] <= 6)
    assert (world.lairs["guards"] <= 3).all()
    assert ((heroes["potions"] <= 3) & (heroes["purse"] >= 0)).all()
    assert world.monsters["alive"][heroes["target"][heroes["target"] >= 0]].all()
    in_raids = np.bincount(monsters["raid"] + 1, minlength=world.raid_count + 1)[1:]
    assert (in_raids == world.raid_log["alive"][: world.raid_count]).all()
    guests = np.bincount(heroes["bed"][heroes["bed"] >= 0], minlength=len(world.buildings))
    assert (guests == world.buildings["guests"]).all()


def check_town(world):
    assert ((world.buildings["hp"] >= 0) & (world.buildings["hp"] <= world.buildings["max_hp"])).all()
    held = [
        world.treasury,
        world.buildings["till"].sum(),
        world.loot["gold"][: world.chest_slots].sum(),
        world.posted["reward"].sum(),
        world.people["purse"][: world.people_slots].sum(),
        world.lairs["gold"].sum(),
    ]
    assert min(held) >= 0
    assert sum(held) == pytest.approx(world.minted - world.spent)


@pytest.mark.parametrize("seed", range(20))
def test_hp_stays_in_bounds_limits_hold_and_gold_is_conserved(seed):
    worlds = new_worlds(random_scenario(seed))
    world = worlds[0]
    reset(worlds, seed, 0)
    while world.tick < world.horizon and world.ending == Ending.PLAYING:
        play(worlds, min(world.horizon, world.tick + 211))
        check_units(world)
        check_town(world)
    assert world.ending in (Ending.PLAYING, Ending.FALLEN)


@pytest.mark.parametrize("seed", range(4))
def test_looking_round_on_every_turn_changes_nothing(seed):
    scenario = random_scenario(seed)
    worlds = new_worlds(scenario)
    worlds["closing_pace"] = worlds["worker_closing_pace"] = worlds["approach_pace"] = 0
    watchful, usual = play_runs(scenario, worlds, 1, 0, 3), play_game(GAME, scenario, 1, 0, 3)
    assert watchful.runs.to_pandas().equals(usual.runs.to_pandas())
    assert (watchful.sums == usual.sums).all()


def with_rubbish(scenario, seed):
    """A world whose scratch memory holds random bytes, as if any game at all had been played in it."""
    worlds = new_worlds(scenario)
    scratch = worlds.view(np.uint8)[PACKED_BYTES:]
    scratch[:] = np.random.default_rng(seed).integers(0, 256, len(scratch), np.uint8)
    return worlds


SPARSE = [
    {},
    {"guards.count": 0, "wilds.enabled": False},
    {"map.lairs": 0, "wilds.every": 36_000},
]


@pytest.mark.parametrize("seed", range(12))
def test_a_run_is_the_same_alone_after_others_and_in_its_replay(seed):
    scenario = random_scenario(seed).changed(SPARSE[seed % len(SPARSE)])
    together = play_runs(scenario, with_rubbish(scenario, seed), 7, 0, 4)
    alone = [play_game(GAME, scenario, 7, run, run + 1) for run in range(3)]
    alone.append(GAME.replay(scenario, 7, 3).batch)
    for table in ("runs", "raids"):
        apart = pa.concat_tables(getattr(one, table) for one in alone)
        assert_frame_equal(getattr(together, table).to_pandas(), apart.to_pandas())
    assert (together.sums == sum(one.sums for one in alone)).all()
    assert (together.sums >= 0).all()


def test_two_scenarios_meet_the_same_map_and_lairs():
    changed = SHIPPED.changed({"player.strategy": "aggressive", "difficulty": "hard", "monsters.troll.hp": 9})
    one, other = (GAME.replay(scenario, 1, 5) for scenario in (SHIPPED, changed))
    assert (
        one.terrain == other.terrain
    ).mean() > 0.99  # each town fills in the water under its own buildings
    assert one.events["text"][:3].tolist() == other.events["text"][:3].tolist()
    assert one.events["text"][:3].tolist() != GAME.replay(SHIPPED, 1, 6).events["text"][:3].tolist()


@cache
def batch(strategy="balanced", difficulty="normal"):
    return play_game(
        GAME, SHIPPED.changed({"player.strategy": strategy, "difficulty": difficulty}), 1, 0, RUNS
    )


def mean(column, **scenario):
    return batch(**scenario).runs[column].to_numpy().mean()


def test_the_tables_and_the_timeline_agree():
    runs, raids = batch().runs.to_pandas(), batch().raids.to_pandas()
    standing = [(runs["survived"] | (runs["lasted"] > time)).sum() for time in batch().times]
    assert batch().sums[:, 0, 1].tolist() == standing
    assert (runs.filter(like="lost_to_").sum(axis=1) == runs["heroes_lost"]).all()
    assert runs["felled_by"].isna().equals(runs["survived"])
    by_run = raids.groupby("run")[["heroes_lost"]].sum().reindex(runs["run"], fill_value=0)
    assert by_run["heroes_lost"].tolist() == runs["lost_to_raid"].tolist()
    assert not runs["survived"][raids.query("outcome == 'castle_fell'")["run"]].any()
    assert runs["survived"][raids.query("outcome == 'unfinished'")["run"]].all()
    assert raids.query("outcome == 'repelled'")["heroes_lost"].max() == 0


def test_an_idle_kingdom_falls_and_a_played_one_usually_stands():
    assert mean("survived", strategy="idle") < 0.03
    assert 0.7 < mean("survived") < 1


def test_easy_is_safer_than_hard():
    assert mean("survived", difficulty="easy") > mean("survived", difficulty="hard")
    assert mean("heroes_lost", difficulty="easy") < mean("heroes_lost", difficulty="hard")


def test_bounties_raze_more_lairs():
    assert (
        mean("lairs_razed", strategy="turtle")
        < mean("lairs_razed")
        < mean("lairs_razed", strategy="aggressive")
    )


def test_raids_arrive_and_gold_is_spent():
    raids = batch().raids.to_pandas()
    # On a rare map, heroes keep drawing raiders back from their long way round a lake.
    assert raids.query("second < 2400 and outcome == 'unfinished'")["run"].nunique() <= 0.02 * RUNS
    assert np.quantile(batch().runs["final_gold"], 0.99) < 3000  # the dearest purchase

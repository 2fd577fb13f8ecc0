"""The kinds of parameter that a user's scenario may declare."""

from enum import Enum
from typing import Literal

import numpy as np
import pytest

import balance


class Pace(Enum):
    SLOW = "slow"
    FAST = "fast"


class Wall(balance.Scenario):
    height: float = 1.0
    width: float = 1.0


class Keep(balance.Scenario):
    wall: Wall = Wall(height=5)
    loot: dict[str, float] = {"gold": 10, "gems": 200}  # noqa: RUF012
    odds: dict[str, float] = balance.assumed({"fire": 0.1, "flood": 0.2}, "By hazard.", "", (0, 1), (0, 0.5))
    pace: Pace = Pace.SLOW
    tier: Literal[1, 2] = 1


@balance.simulator(Keep)
def keep(scenario, batch):
    worth = sum(scenario.loot.values()) + scenario.wall.height * scenario.wall.width
    return {"worth": np.full(len(batch), worth), "burnt": batch.uniform("fire") < scenario.odds["fire"]}


def test_one_key_of_a_table_leaves_the_other_defaults_alone(tmp_path):
    sweep = balance.sweep(
        keep, {"loot.gold": [1, 2]}, overrides={"wall.width": 3}, runs=4, out=tmp_path / "s"
    )
    assert [cell.runs.worth.mean() for cell in sweep] == [216, 217]
    stored = balance.read(tmp_path / "s")[1].scenario
    assert {one.key: one.value for one in stored.parameters()} == {
        "wall.height": 5,
        "wall.width": 3,
        "loot.gold": 2,
        "loot.gems": 200,
        "odds.fire": 0.1,
        "odds.flood": 0.2,
        "pace": "slow",
        "tier": 1,
    }


def test_the_entries_of_an_assumed_table_are_varied():
    study = balance.sensitivity(keep, metric="burnt", runs=200, jobs=1)
    assert "moves most with odds fire" in repr(study)


@pytest.mark.parametrize(
    ("key", "value", "advice"),
    [
        ("loot.gold", "much", "loot.gold = 'much' is not allowed: give a number"),
        ("odds.fire", 2, "give a number from 0 to 1"),
        ("pace", "brisk", "give one of slow, fast"),
        ("loot", 3, "is a table"),
        ("tier", 3, "give one of 1, 2"),
    ],
)
def test_a_bad_value_is_told_what_is_allowed(key, value, advice):
    with pytest.raises(balance.InputError, match=advice):
        balance.load(keep, {key: value})


def test_a_scenario_made_directly_is_told_too():
    with pytest.raises(ValueError, match="give a number from 0 to 1"):
        Keep(odds={"fire": 2})


@pytest.mark.parametrize("name", ["cell", "runs"])
def test_a_parameter_cannot_take_the_name_of_a_sweeps_column(name):
    scenario = type("Grid", (balance.Scenario,), {"__annotations__": {name: int}, name: 1})
    with pytest.raises(balance.InputError, match=f"cannot be called '{name}'"):
        balance.simulator(scenario)(keep.simulate)


def test_advice_does_not_raise_a_likely_probability_past_1():
    def play(chance=0.9, rng=None):
        return {"win": rng.random() < chance}

    assert balance.advise(play, metric="win", minimize=False, steps=1, runs=300).changes == {"chance": 1.0}

"""Edits of a user's tables, however they are annotated."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pytest
from pydantic import PositiveFloat, create_model
from typing_extensions import TypedDict

import balance
from balance.studies.tune.problem import open_problem


class Row(TypedDict):
    hit: float
    hp: int


class Hero(balance.Scenario):
    hp: int = 10
    speed: float = 1.0


class Arena(balance.Scenario):
    units: dict[str, dict[str, float]] = balance.chosen(
        {"knight": {"hit": 0.8, "atk": 5}, "archer": {"hit": 0.5, "atk": 7, "reach": 3}},
        "Stats.",
        "",
        (0, 50),
    )
    counts: dict[str, dict[str, int]] = balance.chosen(
        {"wave1": {"rats": 10}, "wave2": {"rats": 30}}, "Foes."
    )
    loot: dict[str, float] = balance.chosen({"gold": 10, "gems": 2}, "Worth.")
    heroes: dict[str, Hero] = {"ranger": Hero()}  # noqa: RUF012
    extras: dict[str, float] = balance.chosen({}, "Anything.")


@balance.simulator(Arena)
def arena(scenario, batch):
    rats = np.full(len(batch), scenario.counts["wave2"]["rats"])
    return {"hits": batch.uniform("hit") < scenario.units["knight"]["hit"], "rats": rats}


@pytest.mark.parametrize(
    "annotation",
    [
        dict[str, dict[str, float]],
        dict[str, dict[str, float | None]],
        dict[str, dict[str, int | float]],
        dict[str, dict[str, PositiveFloat]],
        dict[str, dict[str, float]] | None,
        Mapping[str, Mapping[str, float]],
        dict[str, dict[str, Any]],
        dict[str, dict],
        dict[str, Row],
        dict,
    ],
    ids=str,
)
def test_a_nerf_of_a_real_is_not_rounded(annotation):
    model = create_model(
        "Duel", __base__=balance.Scenario, units=(annotation, {"knight": {"hit": 0.8, "hp": 30}})
    )
    game = balance.simulator(model)(lambda scenario, batch: {"x": batch.uniform("x")})
    after = balance.load(game, {"units.knight.*": "-10%"})
    assert (after["units.knight.hit"], after["units.knight.hp"]) == (0.72, 27)


def test_a_whole_number_in_a_table_of_tables_is_rounded():
    assert balance.load(arena, {"counts.wave1.rats": "+14%"})["counts.wave1.rats"] == 11


def test_sensitivity_and_tune_vary_a_real_in_a_table_of_tables():
    study = balance.sensitivity(arena, metric="hits", vary=["units.knight.hit"], samples=0, jobs=1)
    assert study.tornado.loc["units.knight.hit", ["min", "max"]].tolist() == [0.72, 0.88]
    target = {"metric": "hits", "target": 0.6, "tolerance": 0.05}
    tuning = {
        "scenarios": {"a": {"extends": arena}},
        "vary": {"units.knight.hit": [0.1, 0.9]},
        "targets": [target],
    }
    assert balance.tune(tuning, jobs=1).values["units.knight.hit"] == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("units.archer.atck", 9, "unknown key 'units.archer.atck'. Did you mean 'atk'"),
        ("units.archer.damage", 9, "unknown key 'units.archer.damage'. Choose from: hit, atk, reach"),
        ("units.archr.atk", 9, "Did you mean 'archer'"),
        ("units.mage.atk", 9, "A new row also needs hit"),
        ("units.mage", {"hit": 1, "atk": 9, "rech": 2}, "Did you mean 'reach'"),
        ("loot.glod", 9, "Did you mean 'gold'"),
        ("loot.Gold", 9, "Did you mean 'gold'"),
        ("heroes.rangr.hp", 9, "Did you mean 'ranger'"),
        ("units.archer.atk", 51, "a number from 0 to 50"),
    ],
)
def test_a_mistake_in_a_table_is_refused(key, value, cause):
    for change in (lambda edit: balance.load(arena, edit), balance.load(arena).changed):
        with pytest.raises(balance.InputError, match=cause):
            change({key: value})


@pytest.mark.parametrize(
    ("edits", "warned"),
    [
        ({"units.knight.reach": 1}, False),
        ({"units.archers.hit": 0.5, "units.archers.atk": 2}, False),
        ({"extras.luck": 1}, False),
        ({"counts.wave3.rats": 50}, True),
        ({"loot.silver": 1}, True),
        ({"heroes.cleric.hp": 5}, True),
    ],
)
def test_a_table_still_takes_new_entries(edits, warned):
    scenario = balance.load(arena, edits).changed({"loot.gold": 1})
    assert edits.items() <= scenario.values().items()
    assert ["new entry" in note for note in scenario.notes] == [True] * warned


def rats_between(low, high, **target):
    return {
        "scenarios": {"a": {"extends": arena}},
        "vary": {"counts.wave2.rats": [low, high]},
        "targets": [{"metric": "rats", **target}],
    }


def test_tune_offers_only_percentages_that_a_whole_number_really_moves_by():
    (variable,) = open_problem(rats_between("-10%", "+10%", min=1), None, None, None).variables
    assert variable.values == ["-10%", "-6.7%", "-3.3%", "+0%", "+3.3%", "+6.7%", "+10%"]  # 27 to 33 of 30
    tuned = balance.tune(rats_between("-10%", "+10%", min=31.5, max=32.5), runs=30, jobs=1)
    assert "+6.7%, to 32" in tuned._repr_html_()


def test_a_range_that_rounds_back_to_the_value_is_refused():
    with pytest.raises(balance.InputError, match="does not change from -1% to"):
        balance.tune(rats_between("-1%", "+1%", min=31))
    with pytest.raises(balance.InputError, match="does not change from -1% to"):
        balance.sensitivity(arena, metric="rats", vary={"counts.*.rats": "1%"})

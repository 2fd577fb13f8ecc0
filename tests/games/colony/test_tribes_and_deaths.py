"""Who comes, exactly and in the simulation, and deaths outside raids."""

import math

import pytest

import balance

QUICK = {"battle.fixed_losses": 0}


def test_inland_each_other_tribe_has_one_roll_in_a_hundred():
    exact = balance.forecast(balance.load("colony/town", {"rules.mod_version": "C"}))
    chances = dict(zip(exact.tribes["tribe"], exact.tribes["chance"], strict=True))
    assert (chances["egyptian"], chances["amazon"], exact.ship_chance) == pytest.approx((0.01, 0.01, 0))
    assert sum(chances.values()) == pytest.approx(1)


def test_the_exact_chances_are_those_of_simulated_first_raids():
    land = {"coast": 0.3, "submerged": 0.2, "ship_room": 0.8, "deep_water": 0.7}
    scenario = balance.load("colony/town", QUICK | {"nights": 20, "world": land, "colony.raid_level": 2600})
    exact, raids = (
        balance.forecast(scenario),
        balance.simulate(scenario, runs=8000, jobs=1).raids.query("raid == 1"),
    )
    assert raids["landings"].max() > 1
    assert raids["by_ship"].mean() == pytest.approx(exact.ship_chance, abs=0.02)
    seen = raids.query("landings > 0")["tribe"].value_counts() / len(raids)
    assert seen.to_dict() == pytest.approx(exact.tribes.groupby("tribe")["chance"].sum().to_dict(), abs=0.015)


@pytest.mark.parametrize(
    ("choice", "tribe", "by_ship"),
    [
        ("amazon", "amazon", False),
        ("norsemen", "norsemen", False),
        ("pirate", "pirate", True),
        ("drowned", "drowned", True),
        ("norsemen_ship", "norsemen", True),
    ],
)
def test_a_chosen_tribe_makes_every_raid(choice, tribe, by_ship):
    scenario = balance.load("colony/town", {"nights": 40, "world.coast": 0.5, "raiders.tribe": choice})
    raids = balance.simulate(scenario, runs=10, jobs=1).raids
    assert set(zip(raids["tribe"], raids["by_ship"], strict=True)) == {(tribe, by_ship)}
    assert balance.forecast(scenario).tribes.to_numpy().tolist() == [[tribe, by_ship, 1]]


def test_a_colony_with_no_births_dies_out_at_its_rate():
    values = {
        "colony.death_rate": 0.01,
        "colony.births": False,
        "recovery.hire_days": 1000,
        "server.raids_enabled": False,
    }
    result = balance.simulate(balance.load("colony/town", values | {"nights": 50}), runs=2000, jobs=1)
    assert result.runs["deaths_outside_raids"].mean() == pytest.approx(65 * (1 - 0.99**50), abs=0.4)
    last = result.timeline.query("time == 50").set_index("quantity")["mean"]
    assert last["guards"] == pytest.approx(22 * math.exp(-0.5), abs=0.3)


def test_deaths_outside_raids_are_no_losses():
    runs = balance.simulate(
        balance.load("colony/town", QUICK | {"colony.death_rate": 0.002}), runs=50, jobs=1
    ).runs
    assert runs["deaths_outside_raids"].mean() == pytest.approx(0.002 * 65 * 365, rel=0.1)
    assert (runs["guards_lost"].sum(), runs["civilians_lost"].sum(), runs["survived"].all()) == (0, 0, True)

"""A colony's moves keep within its huts' limits, and count the raid level that they add."""

import random

import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.games.colony.game import GAME
from balance.studies.advise.race import offered

# The mod's ceilings, by the level of the hut.
SWORDS = {1: "stone", 2: "iron", 3: "diamond", 4: "netherite", 5: "netherite"}
ARMOUR = {1: (11, 0), 2: (12, 0), 3: (15, 0), 4: (20, 8), 5: (20, 12)}


def moves(scenario):
    return offered(scenario, lambda one: GAME.moves(one).changes)


@pytest.mark.parametrize(
    ("move", "points"),
    [
        ("Build a guard tower and hire a knight", 5 + 1 + 5),  # an adult, the skills of one, a level-1 hut
        ("Upgrade a level-3 guard tower", 8 - 6),
        ("Upgrade all 6 level-3 guard towers", 6 * (8 - 6)),
        ("Upgrade a level-4 barracks tower and hire a ranger for it", 5 + 1 + 10 - 8),
        ("Research Lifesaver II (citizens' health)", 3),
        ("Build a wall round the colony", 0),
    ],
)
def test_a_move_adds_its_raid_level(move, points):
    town = balance.load("colony/town")
    assert balance.forecast(moves(town)[move]).raid_level - balance.forecast(town).raid_level == points


def test_naming_the_guards_one_by_one_changes_no_run():
    town = balance.load("colony/town", {"nights": 40, "guards.sword": "stone", "guards.barracks_level": 3})
    by_move = moves(town)["Give 13 guards the best swords that the hut allows"]
    by_key = town.changed({"guards.sword": "diamond"})
    assert_frame_equal(*(balance.simulate(one, runs=20, jobs=1).raids for one in (by_move, by_key)))


@pytest.mark.parametrize("seed", range(4))
def test_random_plans_keep_within_the_huts(seed):
    rng = random.Random(seed)
    values = {"guards.sword": "wood", "guards.armour": "leather", "guards.tower_share": rng.random()}
    values |= {f"guards.{hut}_level": rng.randint(1, 5) for hut in ("tower", "barracks")}
    scenario = balance.load("colony/village", values | {"colony.research_limit": 25})
    for _ in range(6):
        scenario = rng.choice(list(moves(scenario).values()))
        assert scenario.colony.citizens == 25
        for guard in scenario.guards.roster:
            assert guard.sword in (
                "wood",
                "none",
                *(SWORDS[level] for level in range(1, guard.hut_level + 1)),
            )
            assert (guard.armour, guard.toughness) <= ARMOUR[guard.hut_level]


def test_a_finished_colony_has_no_research_or_upgrade_left():
    values = {"guards.research_tier": 5, "guards.research.health": 6, "guards.research.arrows": 1}
    assert not [
        move
        for move in moves(balance.load("colony/capital", values))
        if move.startswith(("Research", "Upgrade"))
    ]


def test_a_colony_that_cannot_be_raided_gets_no_advice():
    advice = balance.advise(
        balance.load("colony/hamlet", {"world.difficulty": "peaceful", "nights": 30}), runs=30
    )
    assert repr(advice).startswith("There is no advice")
    assert "peaceful" in advice.caveats[0]

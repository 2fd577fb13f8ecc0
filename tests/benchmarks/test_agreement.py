"""The product against the Mesa models, which were written apart from it. Seeded, and with no timing."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import balance
from benchmarks.agreement import compare
from benchmarks.contests import COLONY, KINGDOM, Contest

RUNS = {COLONY: (1_000, 150), KINGDOM: (600, 120)}
# Short games with the lairs at one distance vary less and cost less, so the test can see a smaller change.
SETTING = {COLONY: {}, KINGDOM: {"minutes": 6, "map.lair_farthest": 62}}


@cache
def mesa_outcomes(contest):
    settings = balance.load(contest.scenario, SETTING[contest]).values()
    return contest.outcomes(contest.play_mesa(settings, range(RUNS[contest][1])))


def disagreements(contest, changed_rules):
    scenario = balance.load(contest.scenario, SETTING[contest] | changed_rules)
    result = balance.simulate(scenario, runs=RUNS[contest][0], jobs=1)
    ours = contest.outcomes(getattr(result, contest.table))
    return {one.outcome: one for one in compare(ours, mesa_outcomes(contest)) if not one.agrees}


@pytest.mark.parametrize("contest", [COLONY, KINGDOM], ids=["colony", "kingdom"])
def test_the_product_agrees_with_mesa(contest):
    assert disagreements(contest, {}) == {}


@pytest.mark.parametrize(
    ("contest", "key", "value", "outcome"),
    [
        (COLONY, "rules.player_bonus", 0.08, "mean_horde"),
        (COLONY, "server.average_nights", 15, "mean_gap"),
        (COLONY, "guards.armour", "leather", "guards_lost"),
        (KINGDOM, "buildings.arrow_tower.arrows.damage", 20, "monsters_slain"),
        (KINGDOM, "raids.growth", 0, "monsters_slain"),
        (KINGDOM, "combat.monster", 3, "heroes_lost"),
    ],
    ids=lambda value: value.title if isinstance(value, Contest) else None,
)
def test_a_rule_changed_in_the_product_alone_is_caught(contest, key, value, outcome):
    assert outcome in disagreements(contest, {key: value})


def test_the_margin_is_students_t_with_bonferronis_correction():
    # Pooled variance 2.5, so the standard error is 1; t tables give 5.617 for 8 degrees at 0.0005, two-sided.
    table = pd.DataFrame({"one": np.arange(5.0), "other": np.arange(5.0)})
    near, far = compare(table, table + np.array([5.6, 5.7]))
    assert near.margin == pytest.approx(5.617, abs=0.001)
    assert (near.agrees, far.agrees) == (True, False)

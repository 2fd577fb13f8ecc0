"""What the colony's tests share: reference tables, small scenarios and statistical checks."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import balance
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.simulation import simulate

DIFFICULTIES = ("peaceful", "easy", "normal", "hard")
RARE = 1e-4
"""The p-value under which a sample disagrees. Seeds are fixed, so a test that passes always will."""

# Chance is taken out wherever a setting can do it, and the first raid comes on night 2.
# The modifier is 1, so a plain raider has 40 health, 1 armour and 5 damage.
# The one knight has 62 health and 7 armour, and deals 7 every 35 ticks. There are 7 civilians.
DUEL = {
    "nights": 2,
    "server.minimum_nights": 1,
    "server.average_nights": 1,
    "colony.step": 8,
    "colony.raid_level": 1200,
    "players.count": 0,
    "rules.horde_spread": 0,
    "rules.levels_per_raider": 100_000,
    "battle.contact_share": 1,
    "players.healing": 0,
    "players.effort": 1,
    "players.dodge": 0,
    **{f"battle.{key}": 0 for key in ("march_seconds", "other_deaths")},
    **{f"battle.{key}": 0 for key in ("colony_spread", "raid_spread", "isolation_spread")},
    "battle.response_seconds": 0.05,
    "battle.stray_share": 0,
    "battle.chase_share": 1,
    "battle.raider_accuracy": 0,
    "battle.ranger_accuracy": 1,
    "battle.find_seconds": 36_000,
}
OVERWHELMING = {"colony.citizens": 40, "colony.knights": 30, "server.guard_damage": 15}


def reference(name):
    return pd.read_csv(Path(__file__).parent / "expected" / f"{name}.csv")


def settings_with(values):
    return pack_settings(balance.load("colony/town", values))


def duel(values=None):
    return balance.load("colony/hamlet", DUEL | (values or {}))


def horde_of(size):
    """Makes a duel's first horde exactly this large."""
    return {"rules.levels_per_raider": 1200 / (size - 0.5)}


def raids_of(scenario, runs=50):
    return simulate(scenario, 1, 0, runs).raids.to_pandas()


def assert_follows(counts, chances):
    """Counts by value are a fair sample of the exact chances by value."""
    assert set(counts.index[counts > 0]) <= set(chances.index[chances > 0])
    counts = counts.reindex(chances.index, fill_value=0)
    p_values = _two_sided(stats.binom(counts.sum(), chances.clip(upper=1)), counts)
    assert p_values.min() > RARE / len(counts)


def assert_same_source(ours, theirs):
    """Two samples, as counts by value, come from one distribution (Fisher's test for each value)."""
    assert set(ours.index[ours > 0]) <= set(theirs.index[theirs > 0])
    ours = ours.reindex(theirs.index, fill_value=0)
    split = stats.hypergeom(ours.sum() + theirs.sum(), (ours + theirs).to_numpy(), ours.sum())
    assert _two_sided(split, ours).min() > RARE / len(ours)


def _two_sided(distribution, counts):
    return 2 * np.minimum(distribution.cdf(counts), distribution.sf(counts - 1))


def assert_share(flags, chance):
    assert stats.binomtest(int(np.sum(flags)), len(flags), chance).pvalue > RARE


def assert_mean(values, mean):
    assert stats.ttest_1samp(values, mean).pvalue > RARE

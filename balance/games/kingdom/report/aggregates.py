"""The estimates that the kingdom's figures and report show, computed from stored tables."""

from typing import cast

import numpy as np
import pandas as pd

from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import OUTCOMES
from balance.run.aggregates import counts, means
from balance.run.result import Result
from balance.run.timeline import curve
from balance.stats.intervals import Estimate, mean_interval, proportion
from balance.stats.moments import Moments

LEADERS = 8
ORIGINS = {
    "raid": "raiders",
    "wild": "wild monsters",
    "guard": "lair guards",
    "pressure": "pressure packs",
    "invasion": "invaders",
    "boss": "the boss and his escort",
    "event": "other events",
}
_ESTIMATE = ["estimate", "low", "high"]


def scenario_of(result: Result) -> Kingdom:
    return cast(Kingdom, result.scenario)


def won_by(result: Result) -> pd.DataFrame:
    """Return the share of all runs that have won by each second of the timeline, with its interval."""
    seconds = curve(result, "survival").index.to_numpy()
    chunks = result.chunks("runs", ["won_at"])
    won = sum(np.searchsorted(np.sort(chunk["won_at"].dropna()), seconds, "right") for chunk in chunks)
    rows = [proportion(int(count), result.count) for count in np.asarray(won)]
    return pd.DataFrame(rows, seconds, ["mean", "low", "high"])


def outcomes_by_lair(result: Result) -> pd.DataFrame:
    """Count raids by lair and outcome. The lairs whose raids do the most harm come first."""
    raids = counts(result, "raids", ["lair", "outcome"]).unstack(fill_value=0)
    raids = raids.reindex(columns=list(OUTCOMES), fill_value=0)
    shares = raids.div(raids.sum(axis=1), axis=0)
    return raids.loc[shares.sort_values(["castle_fell", "costly"], ascending=False).index]


def by_lair(result: Result, column: str) -> pd.DataFrame:
    return means(result, "raids", column, "lair")


def _fallen_runs(result: Result) -> pd.Series:
    return pd.concat(chunk.loc[~chunk["survived"], "run"] for chunk in result.chunks("runs", ["survived"]))


def survival_without(result: Result, lair: str) -> Estimate:
    """Estimate the survival of the kingdoms that no lair of this kind raided."""
    fallen, raided, raided_and_fell = _fallen_runs(result), 0, 0
    for raids in result.chunks("raids", ["lair"]):
        runs = raids.loc[raids["lair"] == lair, "run"].drop_duplicates()
        raided, raided_and_fell = raided + len(runs), raided_and_fell + int(runs.isin(fallen).sum())
    spared = result.count - raided
    return proportion(spared - (len(fallen) - raided_and_fell), spared)


def survival_by_lair(result: Result) -> pd.DataFrame:
    """Estimate, for each kind of starting lair, the survival of the kingdoms that it raided. Lowest first."""
    fallen = _fallen_runs(result)

    def first_raids(raids: pd.DataFrame) -> pd.DataFrame:
        raids = raids[raids["source"] == "map"].drop_duplicates(["run", "lair"])
        return raids.assign(stood=~raids["run"].isin(fallen))

    runs = counts(result, "raids", ["lair", "stood"], ["lair", "source"], first_raids).unstack(fill_value=0)
    runs = runs.reindex(columns=[False, True], fill_value=0)
    rows = {lair: proportion(int(stood), int(fell + stood)) for lair, fell, stood in runs.itertuples()}
    return pd.DataFrame(list(rows.values()), list(rows), _ESTIMATE).sort_values(["high", "estimate"])


def deaths_by_origin(result: Result) -> pd.DataFrame:
    """Estimate the heroes killed in a game by each source of monsters, the deadliest first."""
    origins = [origin for origin in ORIGINS if origin != "event" or result.ruleset > 1]
    moments = dict.fromkeys(origins, Moments())
    for chunk in result.chunks("runs", [f"lost_to_{origin}" for origin in origins]):
        for origin in origins:
            moments[origin] += Moments.of(chunk[f"lost_to_{origin}"])
    rows = {origin: mean_interval(one, (0, float("inf"))) for origin, one in moments.items() if one.mean > 0}
    return pd.DataFrame(list(rows.values()), list(rows), _ESTIMATE).sort_values("estimate", ascending=False)


def shares_of(result: Result, column: str, without: str = "") -> pd.DataFrame:
    """Estimate the share of each value of a text column, among runs with a value but `without`. Commonest first."""
    runs = counts(result, "runs", [column]).drop(without, errors="ignore").sort_values(ascending=False)
    rows = [proportion(int(count), int(runs.sum())) for count in runs]
    return pd.DataFrame(rows, list(runs.index), _ESTIMATE)

"""The aggregates behind the colony's figures and findings."""

import math

import numpy as np
import pandas as pd

from balance.core.errors import InputError
from balance.games.colony.forecast.exact import gaps_after_a_raid
from balance.games.colony.forecast.gaps import Gap
from balance.games.colony.scenario.model import ColonyScenario
from balance.run.aggregates import counts, means
from balance.run.result import Result
from balance.stats.intervals import proportion

WINDOWS = 3
LEAST_SAMPLE = 30
SAFE_SHARE = 0.9
LOSS_BIN = 0.0025
_MAX_POINTS = 60


def scenario_of(result: Result) -> ColonyScenario:
    if not isinstance(result.scenario, ColonyScenario):
        raise InputError(f"This figure is for colonies, and the result is of the {result.game.name} game.")
    return result.scenario


def cap(result: Result) -> int:
    return scenario_of(result).server.max_raiders + 1


def raid_windows(result: Result) -> dict[int, tuple[int, int]]:
    """The first and last night on which each of the first raids fell."""
    raids = counts(result, "raids", ["raid", "night"], prepare=lambda chunk: chunk[chunk["raid"] <= WINDOWS])
    nights = raids.index.to_frame(index=False).groupby("raid")["night"]
    return {int(raid): (int(seen.min()), int(seen.max())) for raid, seen in nights}


def median_cap_night(result: Result) -> int | None:
    """The night by which half of all colonies have met a horde at the cap, if they do."""
    reached = counts(result, "runs", ["first_cap"]).sort_index().cumsum()
    nights = reached.index[reached >= result.count / 2]
    return int(nights[0]) if len(nights) else None


def dangerous_nights(result: Result) -> tuple[int, int] | None:
    """The nights between which the middle 80 % of first heavy losses fall, if there are enough to tell."""
    struck = counts(result, "runs", ["first_heavy_loss"]).sort_index().cumsum()
    if struck.empty or struck.iloc[-1] < LEAST_SAMPLE:
        return None
    first, last = struck.index[np.searchsorted(struck, np.array([0.1, 0.9]) * struck.iloc[-1])]
    return int(first), int(last)


def first_unsafe_night(result: Result) -> pd.Series | None:
    """Find the `night` by which a tenth of colonies have had a heavy loss, if they do, and their means then.

    `earliest` and `latest` are the nights on which the two ends of that share's interval pass a tenth.
    """
    timeline = result.timeline
    unhurt = timeline[timeline["quantity"] == "no_heavy_loss"].set_index("time")
    earliest, night, latest = (
        min(unhurt.index[unhurt[end] <= SAFE_SHARE], default=math.inf) for end in ("low", "mean", "high")
    )
    if math.isinf(night):
        return None
    then = timeline[timeline["time"] == night].set_index("quantity")["mean"]
    return pd.Series({**then, "night": night, "earliest": earliest, "latest": latest})


def practical_end(gap: Gap) -> int:
    """Give the longest possible gap, or its 99.9th percentile if gaps are unbounded."""
    if math.isfinite(gap.longest):
        return int(gap.longest)
    reached = np.cumsum(list(gap.chance.values()))
    return list(gap.chance)[min(len(reached) - 1, int(np.searchsorted(reached, 0.999)))]


def quiet_shares(result: Result) -> dict[str, pd.DataFrame]:
    """Estimate the survival function of the gap after a one-night raid, for each case of delay.

    Only raids early enough for any gap to fit before the horizon count, since censoring would favour short gaps.
    Given its case, each gap is independent, so gaps are pooled over runs.
    """
    scenario = scenario_of(result)
    exact = gaps_after_a_raid(scenario)
    latest = {gap.delay: scenario.nights - practical_end(gap) for gap in exact.values()}

    def with_next_gap(raids: pd.DataFrame) -> pd.DataFrame:
        raids = raids.assign(gap=raids["gap"].shift(-1))
        return raids[
            (raids["seconds"] < 60 * scenario.world.day_minutes)
            & (raids["night"] <= raids["delay_after"].map(latest))
        ]

    seen = counts(
        result, "raids", ["delay_after", "gap"], ["gap", "night", "seconds", "delay_after"], with_next_gap
    )
    shares = {}
    for case, gap in exact.items():
        if gap.delay in seen.index.get_level_values("delay_after"):
            gaps, end = seen.xs(gap.delay, level="delay_after"), practical_end(gap)
            nights, total = range(gap.shortest - 1, end + 1, 1 + end // _MAX_POINTS), int(gaps.sum())
            rows = [proportion(int(gaps[gaps.index > night].sum()), total) for night in nights]
            shares[case] = pd.DataFrame(rows, nights).assign(gaps=total)
    return shares


def _finished(raids: pd.DataFrame, largest: int) -> pd.DataFrame:
    finished = raids[raids["outcome"] != "unfinished"]
    bins = np.ceil(finished["loss_share"] / LOSS_BIN - 1e-9).astype(int)
    return finished.assign(capped=finished["horde"] == largest, bin=bins)


def loss_counts(result: Result) -> pd.Series:
    """Finished raids by whether they were `capped`, and by `bin`: their losses in `LOSS_BIN`s, rounded up."""
    needs = ["horde", "outcome", "loss_share"]
    return counts(result, "raids", ["capped", "bin"], needs, lambda raids: _finished(raids, cap(result)))


def losses_by(result: Result, group: str) -> pd.DataFrame:
    """Mean losses of finished raids by `tribe`, or by whether they were `capped`."""
    needs = ["horde", "outcome", "loss_share", "tribe"]
    return means(result, "raids", "loss_share", group, needs, lambda raids: _finished(raids, cap(result)))

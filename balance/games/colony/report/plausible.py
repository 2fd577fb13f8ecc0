"""The range of a result over the exposures, efforts and fitted values that its stored runs drew."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from balance.core.formatting import figures, with_interval
from balance.document.blocks import Block, Table
from balance.games.colony.report.aggregates import scenario_of
from balance.games.colony.scenario.posterior import POSTERIOR
from balance.run.estimates import estimate_of, estimate_text
from balance.run.metrics import metric_named
from balance.run.result import Result
from balance.stats.intervals import Estimate, mean_interval
from balance.stats.moments import Moments

NO_DATA_ON = (
    "The model was fitted to 135 raids on 8 colonies that were played and survived. They tell next to nothing of "
    "routs, of a colony that nobody helps, or of hordes over 81."
)
LEAST_RUNS = 100
_FITTED = POSTERIOR.dtype.names or ()
_ALL = "All of these"
_SOURCES = {
    "The players' effort": ("effort",),
    "Terrain and layout": ("exposure_rank",),
    "The fitted values": _FITTED,
    _ALL: ("effort", "exposure_rank", *_FITTED),
}
"""The columns of `runs` that record each source of uncertainty."""
_METRICS = {
    "survival": "Never routed",
    "no_heavy_loss": "No heavy loss",
    "mean_loss_share": "Losses per raid",
}


@lru_cache(maxsize=len(_SOURCES))
def _by_risk(result: Result, columns: Sequence[str]) -> pd.Series | None:
    """List the runs from safest to riskiest by their draws alone, or give None if too few runs or no draws differ.

    Risk is predicted by regressing the rank of a run's losses on its draws' ranks. Each half of the runs is scored by
    the other half's regression, so that a run's own luck cannot move it into a tail.
    """
    runs = next(result.chunks("runs", [*columns, "mean_loss_share"]))
    varied = [name for name in columns if name in runs and runs[name].nunique() > 1]
    if not varied or len(runs) < LEAST_RUNS or scenario_of(result).battle.fixed_losses is not None:
        return None
    draws = runs[varied].rank(pct=True).to_numpy() - 0.5
    losses = runs["mean_loss_share"].fillna(0).rank(pct=True).to_numpy() - 0.5
    risk, is_even = np.empty(len(runs)), np.arange(len(runs)) % 2 == 0
    for half in (is_even, ~is_even):
        risk[half] = draws[half] @ np.linalg.lstsq(draws[~half], losses[~half])[0]
    return runs["run"].iloc[np.argsort(risk, kind="stable")]


def tenths(result: Result, values: pd.Series, source: str = _ALL) -> tuple[pd.Series, pd.Series] | None:
    """Pick, from values indexed by run, those of the safest tenth of the draws and those of the riskiest tenth."""
    runs = _by_risk(result, _SOURCES[source])
    if runs is None:
        return None
    ordered, count = values.reindex(runs).astype(float), len(runs) // 10
    safest, riskiest = ordered.head(count).dropna(), ordered.tail(count).dropna()
    return (safest, riskiest) if len(safest) and len(riskiest) else None


def plausible_range(result: Result, name: str, source: str = _ALL) -> tuple[Estimate, ...] | None:
    """Estimate a metric in the safest tenth of the draws, and in the riskiest tenth."""
    metric = metric_named(result.game, name)
    if _by_risk(result, _SOURCES[source]) is None:
        return None
    runs = next(result.chunks("runs", [metric.column]))
    ends = tenths(result, runs[metric.column].set_axis(runs["run"]), source)
    return ends and tuple(mean_interval(Moments.of(end), metric.bounds, metric.binary) for end in ends)


def headline(result: Result, name: str) -> tuple[str, str]:
    """Format a metric to the digits that its plausible range supports, and give that range as a sentence."""
    ends, metric = plausible_range(result, name), metric_named(result.game, name)
    if ends is None:
        fought = scenario_of(result).battle.fixed_losses is None
        caution = " That interval is sampling error alone: the model's own uncertainty comes on top."
        return estimate_text(result, name), caution * fought
    estimate, low, high = estimate_of(result, metric)
    means = [end.estimate for end in ends]
    width = max(max(high, *means) - min(low, *means), 0.4 * estimate)  # the last keeps it to two digits
    middle, safest, riskiest = (figures(value, 0, width, metric.unit, 2)[0] for value in (estimate, *means))
    sampled = figures(estimate, low, high, metric.unit, 2)[1]
    spread = f"That is {safest} in the safest tenth of plausible cases and {riskiest} in the riskiest tenth"
    if safest == riskiest:
        spread = "That holds from the safest tenth of plausible cases to the riskiest tenth"
    return f"about {middle}", f" {spread}; the sampling error alone spans {sampled}."


def _range_findings(result: Result) -> list[str]:
    """Say how much the players matter, and which of a result's figures go beyond the real raids."""
    scenario = scenario_of(result)
    if scenario.battle.fixed_losses is not None or result.ruleset != result.game.ruleset:
        return []
    players, texts = scenario.players, []
    helped = players.fight and players.count and players.effort != 0
    if helped and (ends := plausible_range(result, "mean_loss_share", "The players' effort")):
        least, most = (with_interval(*end, "share") for end in ends)
        if ends[0].high < ends[1].low:
            texts.append(
                f"The players matter: a raid costs {least} of the colony where they fight hardest, and {most} where "
                "they do least. Set players.effort, or players.fight = false, to say how yours play."
            )
    estimates = result.summary()["estimate"]
    stretches = {
        "routs": estimates["survival"] < 1,
        "a colony that nobody helps": not helped,
        "such hordes": scenario.server.max_raiders > 80 and estimates["mean_horde"] > 60,
    }
    beyond = " and ".join(what for what, holds in stretches.items() if holds)
    texts.append(
        NO_DATA_ON + f" What is said here of {beyond} rests on the model's mechanisms alone." * bool(beyond)
    )
    return texts


def how_sure(result: Result) -> list[Block]:
    """Give the main metrics' plausible ranges, in words and by source of uncertainty."""
    rows = [
        [label, source, *(with_interval(*end, "share") for end in ends)]
        for name, label in _METRICS.items()
        for source in _SOURCES
        if (ends := plausible_range(result, name, source))
    ]
    table: list[Block] = [
        "Colonies with the same guards differ in how hard their players fight, and in terrain and layout. The real "
        "raids also leave the model's fitted values open. Each run draws all three, and the table gives the mean in "
        "the safest and the riskiest tenth of those draws. More runs shrink the sampling error in brackets, but not "
        "the range. The assumed values are held fixed: balance sensitivity varies them.",
        Table(["Metric", "What varies", "Safest tenth", "Riskiest tenth"], rows),
    ]
    told = [f"{label}: {'.'.join(headline(result, name))}" for name, label in _METRICS.items()]
    return [*told, *_range_findings(result), *table * bool(rows)]

"""A save's own raids, beside the range of those simulated to follow them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from balance.document import style
from balance.games.colony.calibration.record import records_modifiers
from balance.games.colony.report.aggregates import scenario_of
from balance.games.colony.rules.level import CIVILIAN_WEIGHT, GUARD_WEIGHT
from balance.run.aggregates import counts
from balance.run.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RANGE = {"low": 0.05, "median": 0.5, "high": 0.95}
_MAX_RAIDS = 40


def simulated_range(result: Result, quantity: str) -> pd.DataFrame:
    """Quantiles of `horde` or `losses` by raid, for the first raids that at least half of the runs reach."""

    def measured(raids: pd.DataFrame) -> pd.DataFrame:
        raids = raids[(raids["raid"] <= _MAX_RAIDS) & (raids["outcome"] != "unfinished")]
        points = GUARD_WEIGHT * raids["guards_lost"].astype(int) + CIVILIAN_WEIGHT * raids[
            "civilians_lost"
        ].astype(int)
        return raids.assign(losses=points)

    needs = ["raid", "horde", "outcome", "guards_lost", "civilians_lost"]
    seen = counts(result, "raids", ["raid", quantity], needs, measured)
    rows = {
        raid: np.quantile(
            runs.index.get_level_values(quantity), list(RANGE.values()), weights=runs, method="inverted_cdf"
        )
        for raid, runs in seen.groupby(level="raid")
        if 2 * runs.sum() >= result.count
    }
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=list(RANGE), dtype=float)


@style.figure
def past_hordes(result: Result, ax: Axes) -> None:
    """The size of each raid on the save's record, and of the simulated raids after them."""
    _draw(result, ax, "horde", "Raiders announced")


@style.figure
def past_losses(result: Result, ax: Axes) -> None:
    """The losses in each raid on the save's record, and in the simulated raids after them."""
    _draw(result, ax, "losses", "Loss points")


def _draw(result: Result, ax: Axes, quantity: str, label: str) -> None:
    history = scenario_of(result).colony.history
    if not history:
        return style.no_data(ax, "The scenario has no raids on record.")
    past = pd.DataFrame([raid.model_dump() for raid in history], index=range(1, len(history) + 1))
    older = (past["modifier"] == 0) & records_modifiers(scenario_of(result))
    for raids, fill, name in (
        (past[older], "white", "Under older rules"),
        (past[~older], style.INK, "On record"),
    ):
        if len(raids):
            ax.scatter(
                raids.index,
                raids[quantity],
                24,
                facecolors=fill,
                edgecolors=style.INK,
                label=name,
                zorder=3,
                clip_on=False,
            )

    ahead = simulated_range(result, quantity)
    if len(ahead):
        numbers = ahead.index + len(history)
        share = "Nine runs in ten"
        ax.bar(
            numbers,
            ahead["high"] - ahead["low"],
            0.7,
            ahead["low"],
            color=style.BLUE,
            alpha=0.25,
            label=share,
        )
        ax.plot(
            numbers, ahead["median"], "_", color=style.BLUE, markeredgewidth=2, label="Median", clip_on=False
        )
    ax.axvline(len(history) + 0.5, color=style.GREY, linestyle="--", linewidth=1)
    highest = max([past[quantity].max(), *ahead["high"], 1])
    ax.set(xlabel="Raid, counted from the first on record", ylabel=label, ylim=(0, 1.1 * highest))
    style.as_whole(ax, "both")
    style.legend_above(ax)
    return None

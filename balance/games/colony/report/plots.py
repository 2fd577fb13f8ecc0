"""Figures of a colony's raids."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from balance.core.formatting import counted, percent, span
from balance.document import style
from balance.game import Replay
from balance.games.colony.engine.campaign import QUANTITIES
from balance.games.colony.forecast.exact import gaps_after_a_raid
from balance.games.colony.forecast.text import CASES
from balance.games.colony.report import aggregates as data
from balance.games.colony.rules.calendar import HIGHEST_STEP, LOWEST_STEP
from balance.run.aggregates import counts
from balance.run.result import Result
from balance.run.timeline import curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NO_RAIDS = "No raid took place."
_WINDOW_ROW = 0.085
"""The share of the survival chart's height that the nights of one raid take."""


def mark_survival(result: Result, ax: Axes) -> None:
    """Add the curve of heavy losses, the nights of the first raids, and the night by which hordes reach the cap."""
    # Thinner than the survival curve, which it can lie on.
    style.band(ax, curve(result, "no_heavy_loss"), style.ORANGE, "No heavy loss yet", steps=True, lw=1.4)
    windows = data.raid_windows(result)
    style.zoom_to_fall(ax, 0.03 + _WINDOW_ROW * len(windows))
    for raid, (first, last) in windows.items():
        row, is_late = _WINDOW_ROW * (len(windows) - raid + 0.6), last > result.scenario["nights"] / 2
        ax.axvspan(first - 0.5, last + 0.5, row - 0.02, row + 0.02, color=style.GREY, alpha=0.5, lw=0)
        ax.annotate(
            f"raid {raid}: nights {span(first, last)}",
            (0 if is_late else last + 0.5, row),
            (4, 0),
            ax.get_xaxis_transform(),
            "offset points",
            va="center",
            color=style.GREY,
        )
    if night := data.median_cap_night(result):
        label = f"Half have met the cap of {data.cap(result)} raiders: night {night}"
        ax.axvline(
            night,
            _WINDOW_ROW * len(windows) + 0.03,
            color=style.RED,
            linestyle="--",
            linewidth=1,
            label=label,
        )
    ax.set_xlim(0, result.scenario["nights"])
    style.as_whole(ax, "x")


@style.figure
def quiet_nights(result: Result, ax: Axes) -> None:
    """The chance of no new raid by the nights since the last: simulated points over the exact curves."""
    exact, simulated = gaps_after_a_raid(data.scenario_of(result)), data.quiet_shares(result)
    last = 0
    for (case, gap), colour in zip(exact.items(), style.PALETTE, strict=False):
        points = simulated.get(case)
        gaps = 0 if points is None else points["gaps"].iloc[0]
        if case != "ordinary" and (gaps < data.LEAST_SAMPLE or not gap.delay):
            continue
        end, label = data.practical_end(gap), CASES[case]
        if points is not None and gaps >= data.LEAST_SAMPLE:
            ax.errorbar(points.index, points["estimate"], style.error_bars(points), fmt="o", ms=4, c=colour)
        quiet = 1 - pd.Series(gap.chance).reindex(range(end + 2), fill_value=0).cumsum()
        ax.step(quiet.index, quiet, where="post", color=colour, linewidth=1.5, label=label)
        last = max(last, end)
    first = max(0, min(gap.shortest for gap in exact.values()) - 3)
    ax.set(xlabel="Nights since the last raid", xlim=(first, last + 1), ylim=(-0.03, 1.03))
    ax.locator_params("x", nbins=style.letters(ax) // 5, integer=True, steps=[1, 2, 5, 10])
    style.as_percent(ax.yaxis)
    style.legend_above(ax)


def _cap_line(ax: Axes, cap: int, text: str) -> None:
    ax.axhline(cap, color=style.RED, linestyle="--", linewidth=1)
    ax.annotate(
        text,
        (0, cap),
        xycoords=("axes fraction", "data"),
        xytext=(4, 4),
        textcoords="offset points",
        color=style.RED,
    )
    ax.set(ylabel="Raiders announced", ylim=(0, 1.12 * cap))


@style.figure
def horde_by_level(result: Result, ax: Axes) -> None:
    """Where raids fall by raid level and horde size, under the cap's line."""
    raids = counts(result, "raids", ["raid_level", "horde"])
    if raids.empty:
        return style.no_data(ax, _NO_RAIDS)
    level, horde = (raids.index.get_level_values(name).to_numpy() for name in ("raid_level", "horde"))
    cap, width = data.cap(result), max(1, int(level.max()) // 70)
    edges = np.arange(0, 1.04 * level.max() + 2 * width, width), np.arange(cap + 2) - 0.5
    grid = np.histogram2d(level, horde, edges, weights=raids.to_numpy())[0]
    shares = np.ma.masked_equal(grid / np.maximum(1, grid.max(axis=1, keepdims=True)), 0)
    ax.pcolormesh(*edges, shares.T, cmap="Blues", vmin=-0.25, vmax=1, rasterized=True)
    share = result.summary().loc["cap_share", "estimate"]
    _cap_line(ax, cap, f"cap of {cap}: {percent(share)} of raids")
    ax.set_xlabel("Raid level (darker: the commoner sizes at that level)")
    return None


@style.figure
def horde_over_time(result: Result, ax: Axes) -> None:
    """The mean size of each colony's latest horde, and the share of those at the cap."""
    hordes, cap = curve(result, "horde").dropna(subset="mean"), data.cap(result)
    if hordes.empty:
        return style.no_data(ax, _NO_RAIDS)
    style.band(ax, hordes, style.BLUE, "Mean horde", linewidth=2)
    capped = curve(result, "at_cap").dropna(subset="mean")
    if capped["mean"].any():
        style.band(ax, capped[["mean", "low", "high"]] * cap, style.ORANGE, "Share at the cap")
        right = ax.secondary_yaxis(
            "right", functions=(lambda size: np.divide(size, cap), lambda share: np.multiply(share, cap))
        )
        right.set_ticks(np.linspace(0, 1, 5))
        style.as_percent(right.yaxis)
        right.tick_params(labelcolor="#8a5f00")
    _cap_line(ax, cap, f"cap of {cap}")
    ax.set(xlabel="Nights", xlim=(0, result.scenario["nights"]))
    style.legend_above(ax)
    return None


@style.figure
def losses(result: Result, ax: Axes) -> None:
    """The share of raids that exceed each loss share, for hordes under the cap and at it."""
    raids = data.loss_counts(result)
    if raids.empty:
        return style.no_data(ax, "No raid was finished.")
    rules, cap = data.scenario_of(result).rules, data.cap(result)
    reached = raids.groupby(level="bin").sum().cumsum()  # the rare disaster would squeeze the rest
    end = 1.15 * max((reached >= 0.998 * reached.max()).idxmax() * data.LOSS_BIN, 1.2 * rules.heavy_losses)
    bins = pd.RangeIndex(int(end / data.LOSS_BIN) + 2)
    for capped, group in raids.groupby(level="capped"):
        worse = 1 - group.droplevel("capped").reindex(bins, fill_value=0).cumsum() / group.sum()
        label = f"Hordes {'of' if capped else 'under'} {cap}"
        colour = style.ORANGE if capped else style.BLUE
        ax.step(bins * data.LOSS_BIN, worse, where="post", color=colour, linewidth=2, label=label)
    for limit, name in ((rules.heavy_losses, "heavy loss"), (rules.rout_losses, "rout")):
        if limit < end:
            ax.axvline(limit, color=style.RED, linestyle=":", linewidth=1)
            ax.text(limit, 0.97, f" {name} ", color=style.RED, va="top", rotation=90, ha="right")
    ax.set(xlabel="Share of the colony lost in one raid", xlim=(0, end), ylim=(-0.05, 1.02))
    ax.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    style.as_percent(ax.xaxis)
    style.as_percent(ax.yaxis)
    style.legend_above(ax)
    return None


@style.figure
def step_drift(result: Result, ax: Axes) -> None:
    """A heat map of the step at which colonies meet their first raid, their second, and so on."""
    raids = counts(result, "raids", ["step", "raid"])
    if raids.empty:
        return style.no_data(ax, _NO_RAIDS)
    grid = (
        raids.unstack(fill_value=0)
        .reindex(range(LOWEST_STEP, HIGHEST_STEP + 1), fill_value=0)
        .sort_index(axis=1)
    )
    # Only colonies with no heavy losses fit in the last few raids, so those would show a false climb.
    grid = grid.loc[:, grid.sum() >= 0.9 * grid.sum().max()]
    shares = grid / grid.sum()
    edges = np.arange(len(shares.columns) + 1) + 0.5, np.arange(LOWEST_STEP, HIGHEST_STEP + 2) - 0.5
    mesh = ax.pcolormesh(
        *edges, np.ma.masked_equal(shares, 0), cmap="Blues", vmin=-0.08, vmax=1, rasterized=True
    )
    ax.plot(
        shares.columns, shares.T @ shares.index.to_numpy(), color=style.ORANGE, linewidth=2, label="Mean step"
    )
    bar = ax.figure.colorbar(mesh, ax=ax, label="Share of colonies", pad=0.02)
    bar.ax.set_ylim(0, 1)
    style.as_percent(bar.ax.yaxis)
    ax.set(xlabel="Raid number", ylabel="Difficulty step", yticks=shares.index)
    style.as_whole(ax, "x")
    ax.grid(False)
    style.legend_above(ax)
    return None


@style.figure
def tribes(result: Result, ax: Axes) -> None:
    """Mean losses per raid by tribe, with intervals."""
    by_tribe = data.losses_by(result, "tribe").sort_values("rows", ascending=False)
    if by_tribe.empty:
        return style.no_data(ax, _NO_RAIDS)
    names = [f"{tribe.capitalize()} ({counted(raids, 'raid')})" for tribe, raids in by_tribe["rows"].items()]
    style.bars(ax, names, by_tribe, "share")
    ax.set_xlabel("Share of the colony lost per raid")
    return None


def draw_replay(replay: Replay, figure: Figure) -> None:
    raids: pd.DataFrame = replay.batch.raids.to_pandas()
    series = pd.DataFrame(replay.batch.sums[:, :, 1], replay.batch.times, list(QUANTITIES))
    figure.set_size_inches(9, 8)
    people, hordes, lost, steps = figure.subplots(4, sharex=True)
    width = max(0.8, replay.scenario.nights / 120)

    people.plot(series["citizens"], label="Citizens")
    people.plot(series["guards"], label="Guards")
    people.set_ylim(bottom=0)
    style.legend_above(people)
    hordes.bar(raids["night"], raids["horde"], width, color=style.GREY)
    cap = replay.scenario.server.max_raiders + 1
    _cap_line(hordes, cap, f"cap of {cap}")
    rules, share = replay.scenario.rules, raids["loss_share"]
    colours = np.select(
        [share > rules.rout_losses, share > rules.heavy_losses], [style.RED, style.ORANGE], style.BLUE
    )
    lost.bar(raids["night"], share, width, color=list(colours) or None)
    lost.axhline(rules.heavy_losses, color=style.GREY, linestyle=":", linewidth=1)
    lost.annotate("heavy", (0, rules.heavy_losses), (4, 4), textcoords="offset points", color=style.GREY)
    lost.set(ylabel="Losses, of capacity", ylim=(0, 1.15 * max([rules.heavy_losses, *share])))
    style.as_percent(lost.yaxis)
    steps.step(series.index, series["step"], where="post", color=style.INK)
    steps.set(
        ylabel="Step",
        xlabel="Nights",
        yticks=(1, 4, 7, 10, 14),
        ylim=(0, 15),
        xlim=(0, replay.scenario.nights + 1),
    )

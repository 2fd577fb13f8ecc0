"""Figures of a colony's raids."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balance.colony.forecast import gaps_after_a_raid
from balance.colony.forecast_text import CASES
from balance.colony.game import GAME
from balance.colony.rules.calendar import HIGHEST_STEP, LOWEST_STEP
from balance.core.game import Replay
from balance.core.wording import percent
from balance.plots import colony_data as data
from balance.plots import style
from balance.study.aggregates import counts
from balance.study.result import Result, curve

__all__ = ["horde_by_level", "horde_over_time", "losses", "quiet_nights", "step_drift", "tribes"]

_NO_RAIDS = "No raid took place."
_LEAST_GAPS = 30


def mark_survival(result: Result, ax: Axes) -> None:
    style.band(ax, curve(result, "no_heavy_loss"), style.ORANGE, "No heavy loss yet", steps=True, linewidth=2)
    for raid, (first, last) in data.raid_windows(result).items():
        bottom = 0.045 * (raid - 1)
        label = f"Nights of raids 1 to {data.WINDOWS}" if raid == 1 else None
        ax.fill_between(
            [first - 0.5, last + 0.5],
            bottom,
            bottom + 0.04,
            color=style.GREY,
            alpha=0.4,
            linewidth=0,
            label=label,
        )
        ax.annotate(
            f" raid {raid}: {first}–{last}",
            (last + 0.5, bottom + 0.02),
            va="center",
            fontsize=8,
            color=style.GREY,
        )
    if night := data.median_cap_night(result):
        label = f"Half have met a horde of {data.cap(result)}: night {night}"
        ax.axvline(night, color=style.RED, linestyle="--", linewidth=1, label=label)
    ax.set_xlim(0, result.scenario["nights"])


@style.figure
def quiet_nights(result: Result, ax: Axes) -> None:
    """The chance that it is still quiet so many nights after a raid: simulated points on the exact curves."""
    exact, simulated = gaps_after_a_raid(data.scenario_of(result)), data.quiet_shares(result)
    last = 0
    for (case, gap), colour in zip(exact.items(), style.PALETTE, strict=False):
        points = simulated.get(case)
        enough = points is not None and points["gaps"].iloc[0] >= _LEAST_GAPS
        if case != "ordinary" and not enough:
            continue
        end = data.practical_end(gap)
        quiet = 1 - gap.chance.reindex(range(end + 2), fill_value=0).cumsum()
        ax.step(quiet.index, quiet, where="post", color=colour, linewidth=1.5, label=f"{CASES[case]}: exact")
        if points is not None and enough:
            label = f"{points['gaps'].iloc[0]:,} simulated gaps"
            ax.errorbar(
                points.index,
                points["estimate"],
                style.error_bars(points),
                fmt="o",
                markersize=4,
                color=colour,
                label=label,
            )
        last = max(last, end)
    ax.set(
        xlabel="Nights since the last raid", ylabel="Still no raid", xlim=(0, last + 1), ylim=(-0.03, 1.03)
    )
    ax.xaxis.set_major_locator(MaxNLocator(20, integer=True))
    style.as_percent(ax.yaxis)
    style.legend_above(ax, 3)


def _cap_line(ax: Axes, cap: int, largest: float, text: str) -> None:
    ax.axhline(cap, color=style.RED, linestyle="--", linewidth=1)
    ax.annotate(
        text,
        (0, cap),
        xycoords=("axes fraction", "data"),
        xytext=(4, 4),
        textcoords="offset points",
        color=style.RED,
    )
    ax.set(ylabel="Raiders announced", ylim=(0, 1.12 * max(cap, largest)))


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
    _cap_line(ax, cap, cap, f"cap of {cap}: {percent(share)} of raids")
    ax.set_xlabel("Raid level (darker: the commoner sizes at that level)")
    return None


@style.figure
def horde_over_time(result: Result, ax: Axes) -> None:
    """The mean size of each colony's latest horde, and the share of those at the cap."""
    hordes, cap = curve(result, "horde").dropna(), data.cap(result)
    if hordes.empty:
        return style.no_data(ax, _NO_RAIDS)
    style.band(ax, hordes, style.BLUE, "Latest horde, mean", linewidth=2)
    capped = curve(result, "at_cap").dropna()
    if capped["mean"].any():
        style.band(ax, capped[["mean", "low", "high"]] * cap, style.ORANGE, "Share at the cap (right)")
        right = ax.secondary_yaxis(
            "right", functions=(lambda size: np.divide(size, cap), lambda share: np.multiply(share, cap))
        )
        right.set_ticks(np.linspace(0, 1, 5))
        style.as_percent(right.yaxis)
    _cap_line(ax, cap, cap, f"cap of {cap}")
    ax.set(xlabel="Nights", xlim=(0, result.scenario["nights"]))
    style.legend_above(ax)
    return None


@style.figure
def losses(result: Result, ax: Axes) -> None:
    """How raids' losses are spread, under the cap and at it, beside the limits that move the step."""
    raids = data.loss_counts(result)
    if raids.empty:
        return style.no_data(ax, _NO_RAIDS)
    rules, cap = data.scenario_of(result).rules, data.cap(result)
    last = max(int(raids.index.get_level_values("bin").max()), round(rules.heavy_losses / data.LOSS_BIN) + 4)
    edges = np.arange(last + 2) * data.LOSS_BIN
    for capped, colour, label in (
        (False, style.BLUE, f"Hordes under {cap}"),
        (True, style.ORANGE, f"Hordes of {cap}"),
    ):
        if capped in raids.index.get_level_values("capped"):
            bins = raids.xs(capped, level="capped").reindex(range(last + 1), fill_value=0)
            ax.stairs(
                bins / bins.sum(),
                edges,
                fill=True,
                alpha=0.55,
                color=colour,
                label=f"{label} ({bins.sum():,} raids)",
            )
    ax.margins(y=0.15)
    for limit, text in (
        (rules.light_losses, "← step up"),
        (rules.heavy_losses, "step down →"),
        (rules.rout_losses, "rout →"),
    ):
        if limit <= edges[-1]:
            ax.axvline(limit, color=style.GREY, linestyle=":", linewidth=1)
            side = "right" if text.startswith("←") else "left"
            ax.annotate(
                f" {text} ",
                (limit, 0.95),
                xycoords=("data", "axes fraction"),
                ha=side,
                fontsize=9,
                color=style.GREY,
            )
    ax.set(
        xlabel="Weighted losses in one raid, as a share of capacity",
        ylabel="Share of those raids",
        xlim=(0, edges[-1]),
    )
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
    grid = grid.loc[:, grid.sum() >= 0.05 * grid.sum().max()]  # the last raids are those of a few odd runs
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
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.grid(False)
    style.legend_above(ax)
    return None


@style.figure
def tribes(result: Result, ax: Axes) -> None:
    """Mean losses a raid by tribe, with intervals."""
    by_tribe = data.losses_by(result, "tribe").sort_values("rows")
    if by_tribe.empty:
        return style.no_data(ax, _NO_RAIDS)
    names = [f"{tribe} ({raids:,} raids)" for tribe, raids in by_tribe["rows"].items()]
    ax.barh(
        names,
        by_tribe["estimate"],
        0.6,
        xerr=style.error_bars(by_tribe.fillna(0)),
        color=style.SKY,
        capsize=3,
    )
    ax.set_xlabel("Mean weighted losses a raid, as a share of capacity")
    ax.set_xlim(left=0)
    ax.grid(False, axis="y")
    style.as_percent(ax.xaxis)
    return None


def draw_replay(replay: Replay, figure: Figure) -> None:
    raids: pd.DataFrame = replay.batch.raids.to_pandas()
    names = [quantity.name for quantity in GAME.quantities]
    series = pd.DataFrame(replay.batch.sums[:, :, 1], replay.batch.times, names)
    figure.set_size_inches(9, 8)
    people, hordes, lost, steps = figure.subplots(4, sharex=True)
    width = max(0.8, replay.scenario.nights / 120)

    people.plot(series["citizens"], label="Citizens")
    people.plot(series["guards"], label="Guards")
    people.set_ylim(bottom=0)
    style.legend_above(people)
    hordes.bar(raids["night"], raids["horde"], width, color=style.GREY)
    _cap_line(hordes, replay.scenario.server.max_raiders + 1, 0, "cap")
    rules, share = replay.scenario.rules, raids["loss_share"]
    colours = np.select(
        [share > rules.rout_losses, share > rules.heavy_losses], [style.RED, style.ORANGE], style.BLUE
    )
    lost.bar(raids["night"], share, width, color=list(colours) or None)
    lost.axhline(rules.heavy_losses, color=style.GREY, linestyle=":", linewidth=1)
    lost.set_ylabel("Losses (dotted: heavy)")
    style.as_percent(lost.yaxis)
    steps.step(series.index, series["step"], where="post", color=style.INK)
    steps.set(
        ylabel="Step",
        xlabel="Nights",
        yticks=(1, 4, 7, 10, 14),
        ylim=(0, 15),
        xlim=(0, replay.scenario.nights + 1),
    )

"""The figures that several views share, for any game."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from balance.document import style
from balance.document.blocks import Chart
from balance.game import Game
from balance.game.inference import time_unit
from balance.run.contents import metric_in
from balance.run.estimates import values_of
from balance.run.result import Result, report_of
from balance.run.timeline import curve, curves_of
from balance.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS, _WIDE = 40, 50


def time_axis(game: Game, ax: Axes) -> None:
    ax.set_xlabel(time_unit(game).capitalize())
    ax.margins(x=0)
    if time_unit(game) == "seconds":
        style.as_minutes(ax)


def survival_axes(game: Game, ax: Axes) -> None:
    """Label the axes of survival curves, and fit them to how far the curves fall."""
    time_axis(game, ax)
    style.zoom_to_fall(ax)


@style.figure
def survival(result: Result, ax: Axes) -> None:
    """Plot the share of runs that are still alive over time, with its confidence band and the game's own marks."""
    style.band(ax, curve(result, "survival"), style.BLUE, _label(result, "survival"), steps=True, linewidth=2)
    survival_axes(result.game, ax)
    report_of(result).mark_survival(ax)
    style.legend_above(ax)


@style.figure
def timeline(result: Result, ax: Axes, *, quantity: str) -> None:
    """Draw the mean of one quantity of `result.timeline`, with its interval."""
    style.band(ax, points := curve(result, quantity), style.BLUE)
    if _is_wide(points["mean"]):
        style.as_log(ax, "y")
    ax.set_ylabel(style.shorten(_label(result, quantity), 26))
    time_axis(result.game, ax)


def _is_wide(values: pd.Series) -> bool:
    """Tell whether values call for a log scale: none is negative, and a linear one would flatten most."""
    return bool(values.min() >= 0 and values.max() > _WIDE * values[values > 0].median())


def _label(result: Result, name: str) -> str:
    return next(quantity.label for quantity in curves_of(result) if quantity.name == name)


@style.figure
def histogram(result: Result, ax: Axes, *, metric: str) -> None:
    """Plot the distribution of a metric or an expression over the runs."""
    measured = metric_in(result, metric)
    ends = pd.concat(pd.Series(values).agg(["min", "max"]) for values in values_of(result, measured))
    ax.set_title(metric)
    if ends.isna().all():
        return style.no_data(ax, "No run has data.")
    low, high = ends.min(), ends.max()
    if low > 0 and high > _WIDE * low and _is_wide(pd.Series(next(values_of(result, measured)))):
        edges = np.geomspace(low, high, _BINS + 1)
        style.as_log(ax, "x")
    elif (ends.dropna() % 1 == 0).all() and high - low < 2**40 > abs(
        high
    ):  # whole numbers need equally many in each bin
        step = (high - low) // _BINS + 1
        edges = np.arange(low - 0.5, high + step, step)
        style.as_whole(ax, "x")
    else:
        edges = np.histogram_bin_edges([low, high], _BINS)
    counts = sum(np.histogram(values[~np.isnan(values)], edges)[0] for values in values_of(result, measured))
    ax.stairs(np.divide(counts, result.count), edges, fill=True, color=style.SKY)
    if ax.get_xscale() == "linear":
        ax.locator_params("x", nbins=5)
    ax.set_ylabel("Share of runs")
    style.as_percent(ax.yaxis)
    return None


def bar_chart(
    names: Sequence[str], estimates: pd.DataFrame, unit: str, caption: str, **look: object
) -> Chart:
    """Make a chart of a bar for each name, from the columns `estimate`, `low` and `high`."""
    draw = partial(style.bars, names=names, estimates=estimates, unit=unit, **look)  # type: ignore[arg-type]
    return Chart(draw, caption, style.rows_height(names))


def before_and_after(game: Game, name: str, curves: Mapping[str, pd.DataFrame]) -> Chart:
    """Make a chart of one quantity through time, in one scenario or two. `curves` has each under its label."""
    quantity = next(one for one in game.curves if one.name == name)

    def draw(ax: Axes) -> None:
        looks = [(style.GREY, "--"), (style.BLUE, "-")][-len(curves) :]
        for (label, points), (colour, dashes) in zip(curves.items(), looks, strict=True):
            style.band(ax, points, colour, style.shorten(label, 40).lstrip("_"), linestyle=dashes)
        means = pd.concat([points["mean"] for points in curves.values()])
        if quantity.binary:
            style.zoom_to_fall(ax)
        elif _is_wide(means):
            style.as_log(ax, "y")
        elif not means.min() < 0:
            ax.set_ylim(0, None)
        time_axis(game, ax)
        style.legend_above(ax)

    return Chart(draw, quantity.label)


class Judged(NamedTuple):
    """An estimate beside the `limits` that it should keep to. `before` is its earlier value, if it had one."""

    label: str
    found: Estimate
    limits: tuple[float, float]
    verdict: str
    before: float = math.nan


def limits_chart(rows: Sequence[Judged], caption: str) -> Chart:
    """Make a chart of estimates over the ranges that they should lie in. Each row has a scale of its own."""
    names = [row.label for row in rows]
    colours = {"pass": style.INK, "fail": style.RED}

    def draw(ax: Axes) -> None:
        thickness = style.rows(ax, names)
        for place, row in enumerate(rows):
            values = np.array([*row.found, *row.limits, row.before], float)
            known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
            scaled = 0.5 + 0.7 * (values - (known.min() + known.max()) / 2) / (np.ptp(known) or 1)
            estimate, low, high, least, most, before = scaled.clip(0, 1)
            ax.barh(place, most - least, thickness, least, color="#bfe6d8", edgecolor=style.GREEN, lw=0.5)
            colour = colours.get(row.verdict, style.ORANGE)
            ax.plot(before, place, "o", color=style.GREY, markerfacecolor="white")
            ax.plot([low, estimate, high], [place] * 3, "o-", markevery=[1], color=colour)
        ax.hlines(range(len(rows)), 0, 1, color=style.LIGHT, zorder=0)
        ax.set(xlim=(0, 1), xticks=[])
        ax.spines["bottom"].set_visible(False)

    return Chart(draw, caption, style.rows_height(names) - 0.55)

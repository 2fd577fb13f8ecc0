"""The figures of one result, for any game."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balance.document import style
from balance.game import Game
from balance.game.inference import featured_curves, time_unit
from balance.run.result import Result, curve, curves_of, metric_in, report_of, values_of

_BINS, _WIDE = 40, 50


def time_axis(game: Game, ax: Axes) -> None:
    ax.set_xlabel(time_unit(game).capitalize())
    ax.margins(x=0)
    if time_unit(game) == "seconds":
        style.as_minutes(ax)


def survival_axes(game: Game, ax: Axes) -> None:
    """Label the axes of a survival curve."""
    ax.set(ylabel="Share of runs", ylim=(0, 1.03))
    time_axis(game, ax)
    style.as_percent(ax.yaxis)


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
    ax.set_ylabel(_label(result, quantity))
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
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    else:
        edges = np.histogram_bin_edges([low, high], _BINS)
    counts = sum(np.histogram(values[~np.isnan(values)], edges)[0] for values in values_of(result, measured))
    ax.stairs(np.divide(counts, result.count), edges, fill=True, color=style.SKY)
    style.as_percent(ax.yaxis)
    return None


def before_and_after(game: Game, curves: Mapping[str, Mapping[str, pd.DataFrame]], figure: Figure) -> None:
    """Draw a panel for each featured curve. `curves` maps a legend label to the curves by name."""
    quantities = {quantity.name: quantity for quantity in game.curves}
    for ax, name in zip(
        figure.subplots(1, len(featured_curves(game)), squeeze=False)[0], featured_curves(game), strict=True
    ):
        looks = [(style.GREY, "--"), (style.BLUE, "-")][-len(curves) :]
        for (label, by_quantity), (colour, dashes) in zip(curves.items(), looks, strict=True):
            if name in by_quantity:
                style.band(ax, by_quantity[name], colour, style.shorten(label), linestyle=dashes)
        ax.set_title(quantities[name].label)
        means = pd.concat([one[name]["mean"] for one in curves.values() if name in one] or [pd.Series()])
        if not quantities[name].binary and _is_wide(means):
            style.as_log(ax, "y")
        elif not means.min() < 0:
            ax.set_ylim(0, 1.03 if quantities[name].binary else None)
        time_axis(game, ax)
        if quantities[name].binary:
            style.as_percent(ax.yaxis)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper left", ncols=2)

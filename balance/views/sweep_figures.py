"""The figures of a sweep, which stay readable from two cells to thousands."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from balance.core.errors import InputError, suggest
from balance.core.formatting import number, percent
from balance.document import style
from balance.run.contents import metric_in
from balance.run.result import Result
from balance.run.timeline import curve, mean_curve
from balance.studies.sweep.ranking import Ranking
from balance.studies.sweep.result import Sweep, cell_labels, estimates_of, is_crossed, swept_keys
from balance.views.common import capital, key_words
from balance.views.figures import survival_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LINES = 6
_MAX_LEGEND = 44
_BINS = 6
_MAX_DRAWN = 400  # points that are drawn as shapes; more become a bitmap, which is slower and smaller
_LOOSE_POINTS: dict[str, Any] = {"linestyle": "none", "alpha": 0.6, "bar_width": 0.6}
_FAINT_POINTS: dict[str, Any] = _LOOSE_POINTS | {"color": style.GREY, "alpha": 0.25, "markersize": 2}


def axis_of(sweep: Sweep, key: str) -> tuple[str, ...]:
    """The keys that move together with `key`."""
    if key not in swept_keys(sweep):
        raise InputError(f"'{key}' was not swept. {suggest(key, swept_keys(sweep))}")
    return next(keys for keys in sweep.axes if key in keys)


def axis_words(keys: Sequence[str]) -> str:
    return ", ".join(map(key_words, keys))


def labels_in_words(sweep: Sweep, keys: Sequence[str] | None = None, named: bool = True) -> list[str]:
    return [label.replace("_", " ") for label in cell_labels(sweep, keys, named)]


def is_numeric(sweep: Sweep, key: str) -> bool:
    column = sweep.cells[key]
    distinct = column.nunique() == len(sweep.cells[list(axis_of(sweep, key))].drop_duplicates())
    return bool(column.dtype.kind in "if" and column.notna().all() and distinct)


def _colours(count: int, ordered: bool) -> list[Any]:
    from matplotlib import colormaps

    return (
        list(colormaps["viridis"](np.linspace(0.05, 0.85, count))) if ordered else list(style.PALETTE[:count])
    )


@style.figure
def sweep_survival(sweep: Sweep, ax: Axes) -> None:
    """Plot every cell's survival curve. Among many, only the highest, median and lowest are labelled."""
    names = labels_in_words(sweep)
    if max(map(len, names)) > _MAX_LEGEND:  # cut short, two could read the same
        names = [f"cell {cell}, {name}" for cell, name in enumerate(names)]
    survival_curves(list(sweep), names, ax)


def survival_curves(results: Sequence[Result], names: Sequence[str], ax: Axes) -> None:
    from matplotlib.collections import LineCollection

    labels = [style.shorten(name, _MAX_LEGEND) for name in names]
    named = dict(enumerate(labels))
    if len(results) > len(style.DASHES):
        lines = [mean_curve(result, "survival") for result in results]
        alpha = min(0.5, max(0.15, 12 / len(results)))
        ax.add_collection(
            LineCollection(lines, colors=style.GREY, linewidths=0.7, alpha=alpha, rasterized=True)
        )
        named = _notable(Ranking(results, metric_in(results[0], "survival")), labels)
    for (cell, label), colour, dashes in zip(named.items(), style.PALETTE, style.DASHES, strict=False):
        standing = curve(results[cell], "survival")
        style.band(ax, standing, colour, label.lstrip("_"), steps=True, linestyle=dashes, linewidth=1.8)
    survival_axes(results[0].game, ax)
    style.legend_above(ax)


def _notable(ranking: Ranking, labels: Sequence[str]) -> dict[int, str]:
    """Choose the curves to pick out, with their labels. A cell that ties with others at the end is not named."""
    median = ranking.order[len(ranking.order) // 2]
    if ranking.ends_tie:
        return {median: f"All {len(labels):,} tie at the end"}
    ends = {"highest": ranking.highest, "lowest": ranking.lowest}
    top, bottom = (
        {
            cells[0]: f"{end.capitalize()}: {labels[cells[0]]}"
            if len(cells) == 1
            else f"{len(cells):,} tie for {end}"
        }
        for end, cells in ends.items()
    )
    between = not any(median in cells for cells in ends.values())
    return top | ({median: f"Median: {labels[median]}"} if between else {}) | bottom


@style.figure
def sweep_axis(
    sweep: Sweep,
    ax: Axes,
    *,
    key: str,
    metric: str = "survival",
    legend: bool = True,
    order_by: str | None = None,
    most_rows: int = 20,
) -> None:
    """Plot a metric against one swept key, with intervals, and a line for each setting of the other keys.

    If there are many such settings, the cells are grey and the line is their mean. Its interval is the mean of the
    cells' intervals, which is conservative. Sampled points are not joined. Of more than `most_rows` names, only
    the highest and lowest are shown.
    """
    keys, numeric, rows = axis_of(sweep, key), is_numeric(sweep, key), estimates_of(sweep, metric)
    crossed = is_crossed(sweep, keys)
    others = [
        key for axis in sweep.axes if axis != keys and (crossed or is_crossed(sweep, axis)) for key in axis
    ]
    rows = rows.assign(
        series=labels_in_words(sweep, others) if others else "",
        place=sweep.cells[key] if numeric else labels_in_words(sweep, keys, named=False),
    )
    if not numeric:
        names = row_names(sweep, keys, order_by or metric, most_rows)
        thickness = style.rows(ax, names)
        ax.hlines(range(len(names)), 0, 1, style.LIGHT, lw=0.8, transform=ax.get_yaxis_transform(), zorder=0)
        places = rows["place"].map({name: index for index, name in enumerate(names)})
        series, labels = pd.factorize(rows["series"])
        offsets = thickness * ((series + 0.5) / len(labels) - 0.5) * (len(labels) <= MAX_LINES)
        rows = rows.assign(place=places + offsets).dropna(subset="place")

    if rows["series"].nunique() <= MAX_LINES:
        ordered = rows["series"].nunique() > 3 and len(others) == 1 and is_numeric(sweep, others[0])
        _each_series(ax, rows, numeric, ordered, **({} if crossed else _LOOSE_POINTS))
    elif crossed:
        _points(ax, rows, numeric, label="Each setting", **_FAINT_POINTS)
        means = rows.groupby("place", as_index=False)[["estimate", "low", "high"]].mean()
        _points(ax, means, numeric, color=style.BLUE, label="Mean over the other keys")
    else:
        _points(ax, rows, numeric, color=style.BLUE, **_LOOSE_POINTS)

    ax.set_title(metric)
    if numeric:
        ax.set_xlabel(style.shorten(capital(axis_words(keys)), style.letters(ax) - 10))
        ax.locator_params("x", nbins=6, integer=sweep.cells[key].dtype.kind == "i", steps=[1, 2, 5, 10])
    style.in_unit(ax.yaxis if numeric else ax.xaxis, metric_in(sweep[0], metric).unit)
    if legend:
        style.legend_above(ax, "left" if numeric else "right")


def _each_series(ax: Axes, rows: pd.DataFrame, numeric: bool, ordered: bool, **options: Any) -> None:
    groups = list(rows.groupby("series", sort=False))
    for (label, cells), colour in zip(groups, _colours(len(groups), ordered), strict=True):
        _points(ax, cells, numeric, color=colour, label=style.shorten(label, 40).lstrip("_"), **options)


def row_names(sweep: Sweep, keys: Sequence[str], metric: str, most: int) -> list[str]:
    """List the values of an axis. Many are sorted by a metric, and of too many only both ends are kept."""
    labels = labels_in_words(sweep, keys, named=False)
    names = list(dict.fromkeys(labels))
    if len(names) > min(most, MAX_LINES):
        means = estimates_of(sweep, metric)["estimate"].groupby(np.array(labels)).mean()
        names = list(means.sort_values(ascending=False, kind="stable").index)
    if len(names) > most + 1:
        names = [*names[: most // 2], f"… {len(names) - most:,} more …", *names[-most // 2 :]]
    return names


def _points(
    ax: Axes,
    rows: pd.DataFrame,
    numeric: bool,
    color: Any,
    alpha: float = 1,
    bar_width: float = 1,
    **options: Any,
) -> None:
    """Draw estimates with their intervals. The bars are one broken line, which is far quicker than `errorbar`."""
    place, estimate, low, high = (
        rows.sort_values("place")[["place", "estimate", "low", "high"]].to_numpy(float).T
    )
    bars = np.repeat(place, 3), np.column_stack([low, high, np.full(len(rows), np.nan)]).ravel()
    way = 1 if numeric else -1
    shared: dict[str, Any] = {"color": color, "alpha": alpha, "rasterized": len(rows) > _MAX_DRAWN}
    ax.plot(*bars[::way], linewidth=bar_width, solid_capstyle="butt", **shared)
    look: dict[str, Any] = {
        "marker": "o",
        "markersize": 3.5,
        "linestyle": "-" if numeric else "none",
    } | options
    ax.plot(*(place, estimate)[::way], **shared, **look)


@style.figure
def sweep_heatmap(sweep: Sweep, ax: Axes, *, x: str, y: str, metric: str = "survival") -> None:
    """Plot a metric over two swept keys as a heat map, averaged over any other keys."""
    values = estimates_of(sweep, metric)["estimate"]
    grid = values.groupby([_levels(sweep, y), _levels(sweep, x)], observed=True).mean().unstack()
    unit = metric_in(sweep[0], metric).unit
    image = ax.imshow(
        grid.to_numpy(float), aspect="auto", origin="lower", cmap="viridis", interpolation="nearest"
    )
    across = [style.shorten(name, 12) for name in grid.columns]
    room = style.letters(ax) - 8 - min(16, max(map(len, grid.index)))
    is_turned = not is_numeric(sweep, x) and len(across) * (1 + max(map(len, across))) > room
    for axis, names, most in (
        (ax.xaxis, across, room // (2 if is_turned else 2 + max(map(len, across)))),
        (ax.yaxis, [style.shorten(name, 16) for name in grid.index], 10 if is_turned else 14),
    ):
        ticks = range(0, len(names), -(-len(names) // max(1, most)))
        axis.set_ticks(ticks, [names[tick] for tick in ticks], parse_math=False)
    ax.tick_params("x", rotation=90 * is_turned)
    if 6 * grid.shape[1] <= room and grid.shape[0] <= 10:
        darkest, lightest = image.get_clim()
        for (row, column), value in np.ndenumerate(grid.to_numpy(float)):
            text = percent(value, 0) if unit == "share" else number(value / 60 if unit == "s" else value)
            colour = "white" if value < 0.4 * darkest + 0.6 * lightest else style.INK
            ax.text(column, row, text, ha="center", va="center", color=colour)
    else:
        style.in_unit(ax.figure.colorbar(image, ax=ax, pad=0.02, fraction=0.05).ax.yaxis, unit)
    ax.set_title(style.shorten(metric, 72))
    ax.set_xlabel(style.shorten(capital(axis_words(axis_of(sweep, x))), room))
    ax.set_ylabel(style.shorten(capital(axis_words(axis_of(sweep, y))), 24))
    ax.grid(False)


def _levels(sweep: Sweep, key: str) -> pd.Series:
    """Return each cell's row or column in a heat map. Sampled numbers are binned."""
    names, values = pd.Series(labels_in_words(sweep, axis_of(sweep, key), named=False)), sweep.cells[key]
    if not is_numeric(sweep, key):
        return pd.Series(pd.Categorical(names, names.unique()))
    if values.nunique() > _BINS and not is_crossed(sweep, axis_of(sweep, key)):
        edges = np.linspace(values.min(), values.max(), _BINS + 1)
        labels = [f"{number(low)}–{number(high)}" for low, high in itertools.pairwise(edges)]
        return pd.cut(values, edges, labels=labels, include_lowest=True, ordered=len(set(labels)) == _BINS)
    return pd.Series(pd.Categorical(names, names[values.sort_values().index].unique()))

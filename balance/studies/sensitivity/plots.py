"""Figures of a sensitivity study."""

import numpy as np
from matplotlib.axes import Axes

from balance.document import style
from balance.scenario.model import show_value
from balance.studies.sensitivity.result import Sensitivity

TORNADO_ROWS = 12


@style.figure
def tornado(study: Sensitivity, ax: Axes) -> None:
    """How far the metric moves with each key at either end of its range, over the band of the sampling error."""
    rows, centre = study.tornado[study.tornado["swing"] > 0].head(TORNADO_ROWS), study.estimate.estimate
    if rows.empty:
        return style.no_data(ax, f"No key moves {study.metric.name}.")
    places = np.arange(len(rows))
    ax.axvspan(study.estimate.low, study.estimate.high, color=style.LIGHT, label="Sampling error")
    for end, offset, colour, label in (
        ("min", -0.19, style.SKY, "At the low end"),
        ("max", 0.19, style.ORANGE, "At the high end"),
    ):
        ends = rows[[f"at_{end}", f"at_{end}_low", f"at_{end}_high"]].set_axis(
            ["estimate", "low", "high"], axis=1
        )
        ax.barh(
            places + offset,
            ends["estimate"],
            0.38,
            centre,
            xerr=style.error_bars(ends),
            color=colour,
            label=label,
            error_kw={"linewidth": 0.8},
        )
    ax.axvline(centre, color=style.INK, linewidth=1)
    ax.set_yticks(
        places,
        [
            f"{style.shorten(key)}  ({show_value(row['min'])} to {show_value(row['max'])})"
            for key, row in rows.iterrows()
        ],
    )
    ax.set(xlabel=study.metric.name, ylim=(len(rows) - 0.5, -0.5))
    ax.use_sticky_edges = False
    ax.set_xlim(np.clip(ax.get_xlim(), *study.metric.bounds).tolist())
    ax.grid(False, axis="y")
    style.in_unit(ax.xaxis, study.metric.unit)
    style.legend_above(ax)
    return None


@style.figure
def sobol(study: Sensitivity, ax: Axes) -> None:
    """The share of the metric's variance that each key explains, alone and with its interactions."""
    rows = study.sobol.sort_values("total", ascending=False)
    if rows.empty:
        return style.no_data(ax, "There are no Sobol indices.")
    if rows["total"].isna().all():
        return style.no_data(ax, "Noise hides the variance: try more runs.")
    places = np.arange(len(rows))
    for order, offset, colour, label in (
        ("first", -0.19, style.SKY, "Alone"),
        ("total", 0.19, style.BLUE, "With its interactions"),
    ):
        shares = rows[[order, f"{order}_low", f"{order}_high"]].set_axis(["estimate", "low", "high"], axis=1)
        ax.barh(
            places + offset,
            shares["estimate"],
            0.38,
            xerr=style.error_bars(shares),
            color=colour,
            label=label,
            error_kw={"linewidth": 0.8},
        )
    ax.set_yticks(places, [style.shorten(key) for key in rows.index])
    ax.set(xlabel=f"Share of the variance of {study.metric.name}", ylim=(len(rows) - 0.5, -0.5))
    ax.grid(False, axis="y")
    style.legend_above(ax)
    return None

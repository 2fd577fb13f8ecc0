"""A result's key figures, and drawing any of them over the same figure of another result."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import StepPatch

from balance.document import style
from balance.run.contents import metrics_of
from balance.run.result import Result, report_of
from balance.run.timeline import curves_of
from balance.views.figures import histogram, survival, timeline

Draw = Callable[[Result, Axes], object]
_KEY_FIGURES = 3


def key_figures(result: Result) -> Mapping[str, Draw]:
    """Give the figures that say most, by title: the game's choice, or else its first curves and histograms."""
    curves = {
        one.label: survival if one.name == "survival" else partial(timeline, quantity=one.name)
        for one in curves_of(result)
    }
    spreads = {
        f"{one.name.replace('_', ' ').capitalize()}, from run to run": partial(histogram, metric=one.name)
        for one in metrics_of(result)
        if not one.binary
    }
    usual: list[tuple[str, Any]] = [*curves.items(), *spreads.items()]
    return report_of(result).key_figures() or dict(usual[:_KEY_FIGURES])


def over_start(draw: Draw, start: Result, now: Result, ax: Axes) -> None:
    """Draw a figure of `now`, with the lines of the same figure of `start` dotted behind it."""
    draw(start, ax)
    limits = {"x": ax.get_xlim(), "y": ax.get_ylim()} if ax.axison else {}
    outlines = [one for one in ax.patches if isinstance(one, StepPatch)]
    lines = [one for one in ax.lines if one.get_linestyle() != "None"]
    for artist in (*ax.lines, *ax.patches, *ax.collections, *ax.texts, *ax.child_axes, ax.get_legend()):
        if artist is not None and artist not in (*lines, *outlines):
            artist.remove()
    ax.containers.clear()
    for line in lines:
        line.set(linestyle=":", linewidth=1.4, alpha=0.75, label="")
    for outline in outlines:
        outline.set(fill=False, edgecolor=style.INK, linestyle=":", linewidth=1.2, zorder=2)
    ax.set_axis_on()
    ax.set_autoscale_on(True)  # the first drawing may have fixed the limits
    ax.plot([], [], ":", color=style.INK, label="At the start")
    draw(now, ax)
    for name, (low, high) in limits.items():
        least, most = getattr(ax, f"get_{name}lim")()
        ax.set(**{f"{name}lim": (min(low, least), max(high, most))})
    if ax.get_legend() is None:
        style.legend_above(ax)

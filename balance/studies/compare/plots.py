"""Figures of a comparison."""

from matplotlib.axes import Axes

from balance.document import style
from balance.run.plots import time_axis
from balance.studies.compare.result import Comparison


@style.figure
def survival_difference(study: Comparison, ax: Axes) -> None:
    """Draw the survival curve of b less that of a, paired run by run, with its 95 % interval at each time."""
    if study.survival_difference.empty:
        return style.no_data(ax, "The game has no survival curve.")
    points = 100 * study.survival_difference.rename(columns={"difference": "mean"})
    ax.axhline(0, color=style.INK, linewidth=1)
    style.band(ax, points, style.BLUE, steps=True, linewidth=2)
    ax.set(title="Survival in b less that in a", ylabel="Percentage points")
    time_axis(study.game, ax)
    return None

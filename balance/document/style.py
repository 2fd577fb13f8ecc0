"""The colours, axes and legends that all figures share."""

import functools
import inspect
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from balance.core.formatting import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
INK, GREY, LIGHT = "#22272e", "#6b7480", "#e3e6ea"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
DASHES = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (3, 4)), (0, (9, 4)))
"""With these, a curve that lies on another still shows."""
SIZE = (9.0, 3.8)

STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titley": 1.0,  # or each layout would search for a place
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 12),
    "axes.prop_cycle": mpl.cycler(color=PALETTE),  # type: ignore[attr-defined]
    "grid.color": LIGHT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "balance",
}

Subject = TypeVar("Subject", contravariant=True)
Options = ParamSpec("Options")
_DRAWING = threading.RLock()


@contextmanager
def applied() -> Iterator[None]:
    """Draw in our style, on one thread at a time, because Matplotlib's settings and fonts are global."""
    with _DRAWING, mpl.rc_context(STYLE):
        yield


def shown_figure() -> Figure:
    import matplotlib.pyplot as plt  # it picks a screen, which a report has no need of

    return plt.figure(figsize=SIZE, layout="constrained")


class Plot(Protocol[Subject, Options]):
    def __call__(
        self, subject: Subject, /, ax: Axes | None = None, *_: Options.args, **options: Options.kwargs
    ) -> Axes: ...


def figure(draw: Callable[Concatenate[Subject, Axes, Options], None]) -> Plot[Subject, Options]:
    """Decorate `draw(subject, ax, ...)` as a public plot function, whose `ax` is optional and is returned."""
    first, axes, *rest = inspect.signature(draw).parameters.values()
    optional = axes.replace(default=None, annotation=Axes | None)
    signature = inspect.Signature([first, optional, *rest], return_annotation=Axes)

    @functools.wraps(draw)
    def plot(*arguments: Any, **options: Any) -> Axes:
        options = {first.name if name == "subject" else name: value for name, value in options.items()}
        given = signature.bind(*arguments, **options).arguments
        ax: Axes | None = given.pop("ax", None)
        # Made outside the style, whose end would undo the interactive mode that Jupyter's first figure sets.
        canvas = shown_figure() if ax is None else ax.figure
        with applied():
            ax = ax or canvas.add_subplot()
            draw(given.pop(first.name), ax, **given)  # type: ignore[call-arg]
        return ax

    plot.__signature__ = signature  # type: ignore[attr-defined]
    return plot


def band(
    ax: Axes, curve: pd.DataFrame, colour: Any, label: str | None = None, steps: bool = False, **line: Any
) -> None:
    """Plot a curve's `mean` against its index, and shade its interval from `low` to `high`."""
    ax.fill_between(
        curve.index,
        curve["low"],
        curve["high"],
        color=colour,
        alpha=0.2,
        linewidth=0,
        step="post" if steps else None,
    )
    ax.plot(
        curve.index,
        curve["mean"],
        color=colour,
        label=label,
        drawstyle="steps-post" if steps else "default",
        **line,
    )


def error_bars(estimates: pd.DataFrame, centre: str = "estimate") -> list[Any]:
    """Return the distances from each estimate to `low` and `high`, in the form that `errorbar` takes."""
    return [
        (estimates[centre] - estimates["low"]).clip(lower=0),
        (estimates["high"] - estimates[centre]).clip(lower=0),
    ]


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, symbol=" %"))


def as_log(ax: Axes, which: str) -> None:
    """Give the x or y axis a log scale, with plain labels, as math text is turned off."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:g}".replace("e+0", "e").replace("e+", "e"))
    )
    axis.set_minor_formatter(NullFormatter())


def in_unit(axis: Any, unit: str) -> None:
    """Format an axis for a metric's unit: proportions as percentages, and seconds as minutes."""
    if unit == "share":
        as_percent(axis)
    elif unit == "s":
        axis.set_major_locator(_Minutes(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds / 60:g} min"))


def as_minutes(ax: Axes) -> None:
    """Label an axis of seconds in round minutes."""
    ax.xaxis.set_major_locator(_Minutes(8, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds / 60:g}"))
    ax.set_xlabel("Minutes")


class _Minutes(MaxNLocator):
    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        return [60 * minute for minute in super().tick_values(vmin / 60, vmax / 60)]


def legend_above(ax: Axes, columns: int = 4) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.2, columnspacing=1.5
        )


def no_data(ax: Axes, message: str) -> None:
    """Show a message in place of a plot."""
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", color=GREY)
    ax.set_axis_off()


def shorten(label: str, width: int = 48) -> str:
    """Shorten a long label by cutting out its middle, since similar names mostly differ at one end."""
    label, head = printable(label), (width - 1) // 2
    return label if len(label) <= width else f"{label[:head]}…{label[head + 1 - width :]}"


def wrapped(label: str, width: int) -> str:
    """Fit a label into about two lines."""
    return textwrap.fill(shorten(label, 2 * width - 8), width)

"""The colours, axes and legends that all figures share.

Matplotlib is imported only while drawing, here and in every view, so that an answer never waits for it.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import textwrap
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from balance.core.formatting import printable
from balance.document.blocks import CHART_WIDTH

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
INK, GREY, LIGHT = "#22272e", "#6b7480", "#e3e6ea"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
DASHES = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (3, 4)), (0, (9, 4)))
"""With these, a curve that lies on another still shows."""
SIZE = (9.0, 3.8)
_LETTERS_AN_INCH = 12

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
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "grid.color": LIGHT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.25,
    "xtick.major.size": 0,  # the grid shows the places, and each mark would be one more thing to draw
    "ytick.major.size": 0,
    "svg.fonttype": "none",
    "svg.hashsalt": "balance",
}

Subject = TypeVar("Subject", contravariant=True)
Options = ParamSpec("Options")
_DRAWING = threading.RLock()


@contextmanager
def applied() -> Iterator[None]:
    """Draw in our style, on one thread at a time, because Matplotlib's settings and fonts are global."""
    from matplotlib import rc_context

    with _DRAWING, rc_context(STYLE):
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
    optional = axes.replace(default=None, annotation="Axes | None")
    signature = inspect.Signature([first, optional, *rest], return_annotation="Axes")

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


def letters(ax: Axes) -> int:
    """Estimate how many letters fit across the figure."""
    return int(_LETTERS_AN_INCH * ax.figure.bbox.width / ax.figure.dpi)


def _row_names(names: Sequence[str], room: int) -> tuple[list[str], bool]:
    """Fit the names of rows to a figure's width in letters, and tell whether they must stand above their rows."""
    if room > 2 * _LETTERS_AN_INCH * CHART_WIDTH - 10 or max(map(len, names)) <= room // 3:
        return [wrapped(name, room // 2) for name in names], False
    return [wrapped(name, room - 5) for name in names], True


def rows_height(names: Sequence[str]) -> float:
    """Give the height in inches of a chart with a row for each name."""
    labels, above = _row_names(names, int(_LETTERS_AN_INCH * CHART_WIDTH))
    lines = 1 + max(label.count("\n") for label in labels)
    return 0.8 + len(names) * (0.2 + 0.19 * lines if above else max(0.24, 0.9 / len(names)))


def rows(ax: Axes, names: Sequence[str]) -> float:
    """Name the rows 0, 1, 2 and so on from the top, and return how thick a bar may be.

    In a narrow figure, long names stand above their rows, so that the bars keep the whole width.
    """
    labels, above = _row_names(names, letters(ax))
    thickness = 0.42 / (1 + max(label.count("\n") for label in labels)) ** 0.6 if above else 0.66
    places = [row - above * (thickness / 2 + 0.02) for row in range(len(names))]
    aligned: dict[str, Any] = {"ha": "left", "va": "bottom"} if above else {}
    ax.set_yticks(places, labels, parse_math=False, **aligned)
    ax.set_ylim(len(names) - (0.65 if above else 0.5), -0.8 if above else -0.5)
    if above:
        ax.tick_params("y", pad=0)
        ax.spines["left"].set_visible(False)
    ax.grid(False, axis="y")
    ax.grid(not above, axis="x")
    ax.locator_params("x", nbins=letters(ax) // 12)
    return float(thickness)


def bars(ax: Axes, names: Sequence[str], estimates: pd.DataFrame, unit: str = "", colour: Any = SKY) -> None:
    """Draw a horizontal bar for each `estimate`, the first at the top, with whiskers from `low` to `high`."""
    ax.barh(range(len(names)), estimates["estimate"].fillna(0), rows(ax, names), color=colour)
    ax.hlines(range(len(names)), estimates["low"], estimates["high"], color=INK, linewidth=1)
    in_unit(ax.xaxis, unit)


def zoom_to_fall(ax: Axes, room: float = 0.05) -> None:
    """Fit the y axis to shares that fall from 100 %, and leave that fraction of its height free below them."""
    from matplotlib.ticker import MaxNLocator

    fall = min(1.0, max(0.01, 1 - ax.dataLim.y0))
    bottom = 1 - fall / (1 - room)
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(1 - fall, 1)
    ax.set_yticks([tick for tick in ticks if max(0, 1 - 1.05 * fall) - 1e-9 <= tick <= 1 + 1e-9])
    ax.set_ylim(bottom, 1 + 0.04 * fall)
    as_percent(ax.yaxis)


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg} %")


def as_whole(ax: Axes, which: Any) -> None:
    """Put the ticks of the x axis, the y axis or both at round whole numbers."""
    ax.locator_params(which, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])


def as_log(ax: Axes, which: str) -> None:
    """Give the x or y axis a log scale, with plain labels, as math text is turned off."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:g}".replace("e+0", "e").replace("e+", "e"))
    axis.set_minor_formatter("")


def in_unit(axis: Any, unit: str) -> None:
    """Format an axis for a metric's unit: proportions as percentages, and seconds as minutes."""
    if unit == "share":
        as_percent(axis)
    elif unit == "s":
        _in_minutes(axis, 4, " min")


def as_minutes(ax: Axes) -> None:
    """Label an axis of seconds in round minutes."""
    _in_minutes(ax.xaxis, 8, "")
    ax.set_xlabel("Minutes")


def _in_minutes(axis: Any, ticks: int, suffix: str) -> None:
    from matplotlib.ticker import MaxNLocator

    class Minutes(MaxNLocator):
        def tick_values(self, vmin: float, vmax: float) -> list[float]:
            return [60 * minute for minute in super().tick_values(vmin / 60, vmax / 60)]

    axis.set_major_locator(Minutes(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda seconds, _: f"{seconds / 60:g}{suffix}")


def legend_above(ax: Axes, side: str = "left") -> None:
    """Put the legend above the axes, in as many columns as fit. At the `right`, it may reach over the rows' names."""
    if not (labels := ax.get_legend_handles_labels()[1]):
        return
    sizes = [5 + max(map(len, label.split("\n"))) for label in labels]

    def width(columns: int) -> int:
        each, longer = divmod(len(sizes), columns)  # Matplotlib fills one column after another
        starts = [column * each + min(column, longer) for column in range(columns + 1)]
        return sum(max(sizes[start:end]) for start, end in itertools.pairwise(starts))

    fitting = [count for count in range(1, len(sizes) + 1) if width(count) <= letters(ax) - 4]
    ax.legend(
        loc="lower right" if side == "right" else "lower left",
        bbox_to_anchor=(side == "right", 1),
        ncols=max(fitting, default=1),
        borderaxespad=0.2,
        borderpad=0.1,
        columnspacing=1,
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
    """Fit a label into about two lines. One that has two lines already keeps them."""
    if label.count("\n") == 1:
        return "\n".join(shorten(line, width) for line in label.split("\n"))
    return textwrap.fill(shorten(label, 2 * width - 8), width)

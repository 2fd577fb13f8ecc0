"""Figures for any game."""

from matplotlib.axes import Axes

from balance.document import style
from balance.registry import game_module
from balance.runner.result import Result, curve


@style.figure
def survival(result: Result, ax: Axes) -> None:
    """The share of runs still standing through time, with its interval and the game's own marks."""
    style.band(ax, curve(result, "survival"), style.BLUE, _label(result, "survival"), steps=True, linewidth=2)
    ax.set(
        xlabel=result.game.time_unit.capitalize(),
        ylabel=f"Share of {result.game.run_noun[1]}",
        ylim=(0, 1.03),
    )
    ax.margins(x=0)
    style.as_percent(ax.yaxis)
    game_module("plots", result.game.name).mark_survival(result, ax)
    style.legend_above(ax)


@style.figure
def timeline(result: Result, ax: Axes, *, quantity: str) -> None:
    """The mean of one quantity of `result.timeline`, with its interval."""
    style.band(ax, curve(result, quantity), style.BLUE)
    ax.set(xlabel=result.game.time_unit.capitalize(), ylabel=_label(result, quantity))
    ax.margins(x=0)


def _label(result: Result, name: str) -> str:
    return next(quantity.label for quantity in result.game.quantities if quantity.name == name)

"""Figures of a tuning."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from balance.document import style
from balance.scenario.model import show_value
from balance.studies.tune.result import Tuning

COLUMNS = 4
_LETTERS = 96
"""Letters of labels that fit across a figure."""


def responses(study: Tuning, goal: int, figure: Figure) -> None:
    """Draw one goal's figure against each key: every setting tried, the fitted response and the target's band."""
    count = len(study.problem.variables)
    panels = figure.subplots(
        math.ceil(count / COLUMNS), min(count, COLUMNS), squeeze=False, sharey=True
    ).ravel()
    for at, ax in enumerate(panels):
        if at < count:
            _response(study, goal, at, ax)
        else:
            ax.remove()
    panels[0].set_ylabel(style.wrapped(study.problem.goals[goal].metric.name, 28))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=4)


def _response(study: Tuning, index: int, at: int, ax: Axes) -> None:
    goal, variable = study.problem.goals[index], study.problem.variables[at]
    letters = _LETTERS // min(len(study.problem.variables), COLUMNS)
    places = np.array(variable.numbers or range(len(variable.values)))
    tried = [
        (setting[at], one.runs, *one.estimates[index])
        for setting, one in study._readings.items()
        if one.estimates
    ]
    if not tried:
        return style.no_data(ax, "No setting gave data.")
    levels, runs, estimates, low, high = np.transpose(tried)
    x = places[levels.astype(int)]
    ax.vlines(x, low, high, color=style.GREY, alpha=0.25, linewidth=0.8)
    ax.scatter(
        x,
        estimates,
        1.6 * np.sqrt(runs),
        style.GREY,
        alpha=0.7,
        linewidths=0,
        label="Tried (larger: more runs)",
    )
    curve = study._responses[index][at].set_axis(places)
    line: dict[str, Any] = {} if variable.numbers else {"linestyle": "none", "marker": "_", "markersize": 20}
    style.band(
        ax, curve if variable.numbers else curve.assign(low=np.nan), style.BLUE, "Fitted response", **line
    )
    answer = places[variable.values.index(study.values[variable.key])], study._rows[index]["estimate"]
    ax.plot(*answer, "*", color=style.RED, markersize=13, label="Answer" if study.met else "Nearest")
    if goal.target:
        ends = [end for end in goal.limits if math.isfinite(end)]
        ax.update_datalim([(places[0], end) for end in ends])
        for end in ends:
            ax.axhline(end, color=style.GREEN, linewidth=0.8)
        # Added as a bare artist, so that an open end does not stretch the scale.
        bottom, top = ax.get_ylim()
        band = np.clip(goal.limits, bottom - 100 * (top - bottom), top + 100 * (top - bottom))
        shade = Rectangle((0, band[0]), 1, band[1] - band[0], transform=ax.get_yaxis_transform())
        shade.set(color=style.GREEN, alpha=0.13, linewidth=0, label="Target")
        ax.add_artist(shade)
    if not variable.numbers:
        names = [style.shorten(show_value(value), 12) for value in variable.values]
        ax.set_xticks(places, names, rotation=90 if len(names) * max(map(len, names)) > letters else 0)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=isinstance(variable.values[0], int)))
    relative = variable.numbers and isinstance(variable.values[0], str)
    ax.set_xlabel(style.wrapped(variable.key, letters) + ("\n(change in %)" if relative else ""))
    style.in_unit(ax.yaxis, goal.metric.unit)
    return None

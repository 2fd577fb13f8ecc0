"""The view of playtests beside their simulation, and of the values fitted to them."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import Number, counted, figures, listed, span, with_interval
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Status, Table
from balance.document.csv_output import csv_file
from balance.document.page import Page
from balance.game import Validation
from balance.scenario.edits import matching, places
from balance.scenario.model import show_value
from balance.studies.playtests.compare import Playtests
from balance.views.common import assumptions, framed, key_words, some

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_ROWS, _FIRST_ROWS, _MAX_PRINTED, _MAX_CHARTS = 16, 5, 8, 2
_RANGE = (
    "If the model is right, every observed mean lies in its expected range with 95 % probability. "
    "The brackets are 95 % intervals of each mean alone."
)


def _disagreeing(groups: pd.DataFrame) -> str:
    """Name the first groups that disagree, with the metrics in which they do."""
    by_group = groups[~groups["agrees"]].groupby("group", sort=False)["metric"]
    return some([f"{group} ({listed(list(metrics))})".replace("_", " ") for group, metrics in by_group])


def _headline(study: Playtests) -> str:
    total = study.groups["group"].nunique()
    if study.agrees:
        return (
            f"The model agrees with the playtests: {counted(study.games, 'game')} in {counted(total, 'group')} "
            "show no clear difference, though a small one would not show."
        )
    count = study.groups.loc[~study.groups["agrees"], "group"].nunique()
    return (
        f"The model disagrees with {count:,} of {counted(total, 'group')} of playtests: "
        f"{_disagreeing(study.groups)}."
    )


def _fit_text(study: Playtests, key: str, row: pd.Series) -> str:
    today = listed(
        [*{show_value(one.value): None for one in matching(key, places(study.scenario)).values()}], "or"
    )
    key = key_words(key)
    if math.isnan(row["estimate"]):
        return f"The playtests cannot tell {key}: values from {span(row['min'], row['max'])} fit them about equally."
    if row["determined"]:
        interval = span(row["low"], row["high"])
        return f"The playtests put {key} at {show_value(row['estimate'])} ({interval}), where the scenario has {today}."
    bound, end = (
        (f"at most {row['high']:g}", "low")
        if row["low"] == row["min"]
        else (f"at least {row['low']:g}", "high")
    )
    return (
        f"The playtests only show that {key} is {bound}: its interval reaches the {end} end of the range "
        f"searched, {span(row['min'], row['max'])}. The scenario has {today}."
    )


def findings(study: Playtests) -> list[str]:
    texts = [_headline(study), *(_fit_text(study, key, row) for key, row in study.fitted.iterrows())]
    if study.fitted_groups is None:
        return texts
    if left := _disagreeing(study.fitted_groups):
        return [
            *texts,
            f"The best fit still disagrees with {left}. Something else in the model differs from the "
            "game, so do not rely on the fitted values or their intervals.",
        ]
    return [
        *texts,
        "With the fitted values every group agrees. They were fitted to these games, so only new ones can test them.",
    ]


def _table(study: Playtests, groups: pd.DataFrame) -> Table:
    units = {metric.name: metric.unit for metric in study.metrics}

    def cells(row: Any) -> list[Cell]:
        unit = units[row.metric]
        return [
            row.group,
            Status("agrees", "good") if row.agrees else Status("DISAGREES", "bad"),
            row.metric,
            row.games,
            with_interval(row.observed, row.observed_low, row.observed_high, unit),
            with_interval(row.simulated, row.simulated_low, row.simulated_high, unit),
            Number(figures(row.simulated, row.low, row.high, unit, 2)[1], row.simulated),
        ]

    header = ["Group", "Verdict", "Metric", "Games", "Observed", "Simulated", "Expected range"]
    return Table(header, [cells(row) for row in _worst_first(groups).itertuples()])


def _worst_first(groups: pd.DataFrame) -> pd.DataFrame:
    return groups.sort_values("agrees", kind="stable")


def playtests_page(study: Playtests) -> Page:
    told, table = findings(study), _table(study, study.groups)
    rest: list[Block] = list(map(Finding, told[2:]))
    names = list(dict.fromkeys(_worst_first(study.groups)["metric"]))
    fitted = [] if study.fitted_groups is None else [_table(study, study.fitted_groups)]

    def chart(name: str, most: int) -> Chart:
        meaning = next(one.description for one in study.metrics if one.name == name)
        height = 0.3 + style.rows_height(list(_drawn(study, name, most)["group"]))
        return Chart(partial(playtest_groups, study, metric=name, most_rows=most), meaning, height)

    page = Page(
        f"{counted(study.games, 'real game')} of {study.scenario.name}, against the model",
        told[:2],
        chart(names[0], _FIRST_ROWS),
        [*rest, table.head(_MAX_PRINTED)],
        lambda: [
            Section("The fit", rest),
            Section("Observed and simulated", [table, _RANGE]),
            Section("Other outputs", [chart(name, _FIRST_ROWS) for name in names[1 : 1 + _MAX_CHARTS]]),
            Section("With the fitted values", fitted, folded=True),
            *assumptions(study.scenario),
        ],
        subtitle=f"From {study.name}. Each group has {counted(study.runs, 'run')}, seed {study.seed}.",
        notes=study.notes,
    )
    return framed(page, "playtests", study.scenario)


def validation_files(study: Validation, _: Path) -> dict[str, str | bytes]:
    return {f"{name}.csv": b"".join(csv_file([table])) for name, table in study.tables().items()}


def _drawn(study: Playtests, metric: str, most: int) -> pd.DataFrame:
    return _worst_first(study.groups[study.groups["metric"] == metric]).head(most)


@style.figure
def playtest_groups(study: Playtests, ax: Axes, *, metric: str, most_rows: int = _MAX_ROWS) -> None:
    """Plot one metric of each group of playtests over the range that the simulation expects of it."""
    units = {one.name: one.unit for one in study.metrics}
    if metric not in units:
        raise InputError(f"The playtests have no metric {brief(metric)}. {suggest(metric, units)}")
    rows = _drawn(study, metric, most_rows)
    y, thickness = np.arange(len(rows)), style.rows(ax, list(rows["group"]))
    ax.barh(y, rows["high"] - rows["low"], thickness, rows["low"], color="#c4e5f7", label="Expected")
    ax.plot(rows["simulated"], y, "|", color=style.BLUE, markersize=11, markeredgewidth=2, label="Simulated")
    if study.fitted_groups is not None:
        fitted = study.fitted_groups.loc[rows.index, "simulated"]
        ax.plot(fitted, y, "|", color=style.GREEN, markersize=11, markeredgewidth=2, label="Fitted")
    for agrees, colour, marker, label in (
        (True, style.INK, "o", "Observed"),
        (False, style.RED, "D", "Disagrees"),
    ):
        if (chosen := (rows["agrees"] == agrees).to_numpy()).any():
            seen = rows.loc[chosen, ["observed", "observed_low", "observed_high"]]
            bars = style.error_bars(seen.set_axis(["estimate", "low", "high"], axis=1))
            ax.errorbar(
                seen["observed"], y[chosen], None, bars, marker, color=colour, lw=1, ms=5, label=label
            )
    ax.set_title(style.shorten(metric, 72))
    ax.use_sticky_edges = False
    style.in_unit(ax.xaxis, units[metric])
    style.legend_above(ax, "right")

"""The view of playtests beside their simulation, and of the values fitted to them."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import Number, counted, figures, listed, span, with_interval
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Status, Table, noted
from balance.document.page import Page
from balance.scenario.edits import matching, places
from balance.scenario.model import show_value
from balance.studies.playtests.compare import Playtests
from balance.views.common import assumptions, rules_in_use

_MAX_NAMED, _MAX_ROWS, _MAX_CHARTS = 8, 30, 8
_RANGE = (
    "If the model is right, every observed mean lies in its expected range with 95 % probability. "
    "The brackets are 95 % intervals of each mean alone."
)


def _disagreeing(groups: pd.DataFrame) -> list[str]:
    """Name each group that disagrees, with the metrics in which it does."""
    by_group = groups[~groups["agrees"]].groupby("group", sort=False)["metric"]
    names = [f"{group} ({listed(list(metrics))})" for group, metrics in by_group]
    return names if len(names) <= _MAX_NAMED else [*names[:_MAX_NAMED], f"{len(names) - _MAX_NAMED:,} more"]


def _headline(study: Playtests) -> str:
    total = study.groups["group"].nunique()
    if study.agrees:
        return (
            f"The model agrees with the playtests: {counted(study.games, 'game')} in {counted(total, 'group')} "
            "show no clear difference. One that is smaller than the expected ranges would not show."
        )
    count = study.groups.loc[~study.groups["agrees"], "group"].nunique()
    return (
        f"The model disagrees with {count:,} of {counted(total, 'group')} of playtests: "
        f"{'; '.join(_disagreeing(study.groups))}."
    )


def _fit_text(study: Playtests, key: str, row: pd.Series) -> str:
    today = listed(
        [*{show_value(one.value): None for one in matching(key, places(study.scenario)).values()}], "or"
    )
    if math.isnan(row["estimate"]):
        return f"The playtests cannot tell {key}: values from {span(row['min'], row['max'])} fit them about equally."
    if row["determined"]:
        interval = span(row["low"], row["high"])
        return f"The playtests put {key} at {show_value(row['estimate'])} ({interval}). The scenario has {today}."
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
            f"The best fit still disagrees with {'; '.join(left)}. Something else in the model differs from the "
            "game, so do not rely on the fitted values or their intervals.",
        ]
    return [
        *texts,
        "With the fitted values every group agrees. They were fitted to these games, so only new ones can test them.",
    ]


def playtests_text(study: Playtests) -> str:
    return " ".join(findings(study))


def _table(study: Playtests, groups: pd.DataFrame, caption: str = "", folded: bool = False) -> Table:
    units = {metric.name: metric.unit for metric in study.metrics}

    def cells(row: Any) -> list[Cell]:
        unit = units[row.metric]
        return [
            Status("agrees", "good") if row.agrees else Status("DISAGREES", "bad"),
            row.group,
            row.metric,
            row.games,
            with_interval(row.observed, row.observed_low, row.observed_high, unit),
            with_interval(row.simulated, row.simulated_low, row.simulated_high, unit),
            Number(figures(row.simulated, row.low, row.high, unit, 2)[1], row.simulated),
        ]

    header = ["Verdict", "Group", "Metric", "Games", "Observed", "Simulated", "Expected range"]
    return Table(header, [cells(row) for row in groups.itertuples()], caption, folded)


def _worst_first(groups: pd.DataFrame) -> pd.DataFrame:
    return groups.sort_values("agrees", kind="stable")


def playtests_sections(study: Playtests) -> list[Section]:
    shown = _worst_first(study.groups).head(_MAX_ROWS)
    caption = f"The first {_MAX_ROWS} of {len(study.groups):,} rows" * (len(study.groups) > _MAX_ROWS)
    return [
        Section("Findings", [*map(Finding, findings(study)), *rules_in_use([study.scenario])]),
        Section("Observed and simulated", [_table(study, shown, caption), _RANGE]),
    ]


def playtests_page(study: Playtests) -> Page:
    lead: list[Block] = [*map(Finding, findings(study)), *rules_in_use([study.scenario]), *noted(study.notes)]
    charts = [
        Chart(
            partial(playtest_groups, study, metric=name),
            f"{name}, observed and simulated",
            (9, 1.4 + 0.36 * min(_MAX_ROWS, count)),
        )
        for name, count in study.groups["metric"].value_counts(sort=False).head(_MAX_CHARTS).items()
    ]
    tables = [_table(study, _worst_first(study.groups), "Every group", len(study.groups) > _MAX_ROWS)]
    if study.fitted_groups is not None:
        tables.append(_table(study, _worst_first(study.fitted_groups), "With the fitted values", folded=True))
    sections = [Section("Findings", lead), Section("Observed and simulated", [*charts, _RANGE, *tables])]
    subtitle = (
        f"{counted(study.games, 'game')} against {study.scenario.name}, "
        f"with {counted(study.runs, 'run')} of each group and seed {study.seed}"
    )
    return Page(
        f"{study.game.title} playtests", study.name, subtitle, [*sections, *assumptions(study.scenario)]
    )


@style.figure
def playtest_groups(study: Playtests, ax: Axes, *, metric: str) -> None:
    """Plot one metric of each group of playtests over the range that the simulation expects of it."""
    units = {one.name: one.unit for one in study.metrics}
    if metric not in units:
        raise InputError(f"The playtests have no metric {brief(metric)}. {suggest(metric, units)}")
    rows = _worst_first(study.groups[study.groups["metric"] == metric]).head(_MAX_ROWS).sort_index()
    y = np.arange(len(rows))
    ax.barh(
        y, rows["high"] - rows["low"], 0.7, rows["low"], color=style.SKY, alpha=0.35, label="Expected range"
    )
    ax.plot(rows["simulated"], y, "|", color=style.BLUE, markersize=14, markeredgewidth=2, label="Simulated")
    if study.fitted_groups is not None:
        fitted = study.fitted_groups.loc[rows.index, "simulated"]
        ax.plot(fitted, y - 0.22, "v", color=style.GREEN, markersize=5, label="With the fitted values")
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
    ax.set_yticks(y, [style.shorten(one, 40) for one in rows["group"]])
    ax.set(xlabel=style.shorten(metric, 72), ylim=(len(rows) - 0.5, -0.5))
    ax.use_sticky_edges = False
    ax.grid(False, axis="y")
    style.in_unit(ax.xaxis, units[metric])
    style.legend_above(ax, 5)

"""The view of a sensitivity study: its sections, page and figures."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from balance.core.formatting import NO_DATA, Number, change_with_interval, figures, listed, with_interval
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, Table
from balance.document.page import Page
from balance.scenario.model import show_value
from balance.studies.sensitivity import Sensitivity
from balance.views.common import assumptions, capital, framed, in_points, key_words, measure, setup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_PRINTED, _FIRST_ROWS, _TORNADO_ROWS = 5, 5, 12


def sensitivity_findings(study: Sensitivity) -> list[str]:
    """Say how sure the figure is, what moves it most, and what one point of those keys is worth."""
    unit, tornado = study.metric.unit, study.tornado
    figure = f"{study.metric.description}: {with_interval(*study.estimate, unit)}"
    if len(study.models):
        allowed = figures(study.estimate.estimate, *study.plausible_range, unit, 2)[1]
        what = "our assumptions" if study.of_assumptions else "the varied keys"
        figure += f", and {allowed} in nine of ten plausible sets of {what}"
    clear = tornado[
        (tornado[["at_min_low", "at_max_low"]] > 0).any(axis=1)
        | (tornado[["at_min_high", "at_max_high"]] < 0).any(axis=1)
    ]
    if clear.empty:
        return [
            f"{figure}.",
            "No single key clearly moves it: try more runs, or a metric that is not at its limit.",
        ]
    findings = [f"{figure}.", f"It moves most with {listed([key_words(key) for key in clear.index[:3]])}."]
    worths = [
        f"+{_point(row)} of {key_words(key)} is worth {in_points(_worth(row, unit))}"
        for key, row in clear.head(3).dropna(subset="per_point").iterrows()
    ]
    return [*findings, f"{'; '.join(worths)}."] if worths and not study.of_assumptions else findings


def _point(row: pd.Series) -> str:
    return "" if np.isnan(row["point"]) else f"{row['point']:g}" + " %" * isinstance(row["min"], str)


def _worth(row: pd.Series, unit: str) -> Number:
    if np.isnan(row["per_point"]):
        return NO_DATA
    return change_with_interval(row["per_point"], row["per_point_low"], row["per_point_high"], unit)


def sensitivity_page(study: Sensitivity) -> Page:
    unit, moving = study.metric.unit, _moving(study)

    def change(row: pd.Series, end: str) -> str:
        return change_with_interval(row[f"at_{end}"], row[f"at_{end}_low"], row[f"at_{end}_high"], unit)

    rows = [
        [
            key,
            Number(f"{show_value(row['min'])} to {show_value(row['max'])}"),
            change(row, "min"),
            change(row, "max"),
            Number(_point(row)),
            _worth(row, unit),
        ]
        for key, row in moving.iterrows()
    ]
    header = ["Key", "Range", "Change at the low end", "At the high end", "One point", "Is worth"]
    table, told = Table(header, rows), sensitivity_findings(study)
    rest: list[Block] = list(map(Finding, told[2:]))
    method = (
        f"Of {len(study.tornado)} keys, {len(study.tornado) - len(moving)} changed nothing. "
        "The intervals are Bonferroni-corrected."
    )
    names = _range_names(moving.head(_FIRST_ROWS))
    picture = Chart(
        partial(tornado, study, most_rows=_FIRST_ROWS),
        f"{study.metric.description}, with each key at both ends of its range",
        style.rows_height(names or [""]) + 0.1,
    )
    page = Page(
        f"What moves the {measure(study.metric)}",
        told[:2],
        picture if names else None,
        [*rest, *[table.head(_MAX_PRINTED)] * bool(rows)],
        lambda: [
            Section("One key at a time", [*rest, *[table] * bool(rows), method]),
            *_sobol_sections(study),
            *assumptions(study.scenario),
        ],
        subtitle=f"{study.runs:,} runs of {setup(study.scenario)} at each point, seed {study.seed}.",
        notes=study.notes,
    )
    return framed(page, "sensitivity", study.scenario)


def _sobol_sections(study: Sensitivity) -> list[Section]:
    if study.sobol.empty:
        return []
    rows = [
        [key, with_interval(*row.iloc[:3]), with_interval(*row.iloc[3:])]
        for key, row in study.sobol.iterrows()
    ]
    blocks: list[Block] = [
        "Shares of the metric's variance when these keys vary together, and the others stay as they are.",
        Table(["Key", "Alone", "With its interactions"], rows),
        Chart(partial(sobol, study), "Sobol indices", 0.4 + style.rows_height(_key_names(study.sobol))),
    ]
    return [Section("The keys together: Sobol indices", blocks, folded=True)]


def _moving(study: Sensitivity) -> pd.DataFrame:
    return study.tornado[study.tornado["swing"] > 0]


def _key_names(rows: pd.DataFrame) -> list[str]:
    return [capital(key_words(key)) for key in rows.index]


def _range_names(rows: pd.DataFrame) -> list[str]:
    ends = zip(_key_names(rows), rows["min"], rows["max"], strict=True)
    return [f"{name} ({show_value(least)} to {show_value(most)})" for name, least, most in ends]


def _paired_bars(ax: Axes, names: list[str], sides: Mapping[str, pd.DataFrame], start: float = 0) -> None:
    """Draw two bars from `start` in each row. Each side has the columns of an estimate and its interval."""
    half = style.rows(ax, names) / 2
    for (label, frame), offset, colour in zip(
        sides.items(), (-half, half), (style.SKY, style.ORANGE), strict=True
    ):
        places, (estimate, low, high) = np.arange(len(names)) + offset / 2, frame.to_numpy(float).T
        ax.barh(places, estimate, half, start, color=colour, label=label)
        ax.hlines(places, start + low, start + high, color=style.INK, linewidth=0.8)
    style.legend_above(ax, "right")


@style.figure
def tornado(study: Sensitivity, ax: Axes, *, most_rows: int = _TORNADO_ROWS) -> None:
    """Plot the metric with each parameter at both ends of its range, over a band that shows the sampling error."""
    rows, centre = _moving(study).head(most_rows), study.estimate.estimate
    if rows.empty:
        return style.no_data(ax, f"No key moves {study.metric.name}.")
    ax.axvspan(study.estimate.low, study.estimate.high, color="#f0f2f4", zorder=0, label="Sampling error")
    sides = {
        label: rows[[f"at_{end}", f"at_{end}_low", f"at_{end}_high"]]
        for end, label in (("min", "Low end"), ("max", "High end"))
    }
    _paired_bars(ax, _range_names(rows), sides, centre)
    ax.set_title(study.metric.name)
    ax.use_sticky_edges = False
    ax.set_xlim(np.clip(ax.get_xlim(), *study.metric.bounds).tolist())
    style.in_unit(ax.xaxis, study.metric.unit)
    return None


@style.figure
def sobol(study: Sensitivity, ax: Axes) -> None:
    """Plot the share of the metric's variance that each parameter explains, alone and with its interactions."""
    rows = study.sobol.sort_values("total", ascending=False)
    if rows.empty:
        return style.no_data(ax, "There are no Sobol indices.")
    if rows["total"].isna().all():
        return style.no_data(ax, "Noise hides the variance: try more runs.")
    sides = {
        label: rows[[order, f"{order}_low", f"{order}_high"]]
        for order, label in (("first", "Alone"), ("total", "With its interactions"))
    }
    _paired_bars(ax, _key_names(rows), sides)
    ax.set_xlabel("Share of the variance")
    return None

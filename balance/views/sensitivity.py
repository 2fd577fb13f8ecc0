"""The view of a sensitivity study: its sections, page and figures."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from balance.core.formatting import NO_DATA, Number, change_with_interval, figures, listed, with_interval
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, Table, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.scenario.model import show_value
from balance.studies.sensitivity import Sensitivity
from balance.views.common import assumptions, rules_in_use

_SHOWN = 12
_TORNADO_ROWS = 12


def sensitivity_text(study: Sensitivity) -> str:
    return " ".join(finding.text for finding in sensitivity_findings(study))


def sensitivity_findings(study: Sensitivity) -> list[Finding]:
    name, unit, tornado = study.metric.name, study.metric.unit, study.tornado
    what = "our assumptions" if study.of_assumptions else "the varied keys"
    findings = [
        Finding(
            f"{name} is {with_interval(*study.estimate, unit)}. The brackets are the sampling error of "
            f"{study.runs:,} runs."
        ),
    ]
    if len(study.models):
        allowed = figures(study.estimate.estimate, *study.plausible_range, unit, 2)[1]
        sets = f"{len(study.models)} plausible sets of {what}"
        findings.append(Finding(f"Across {sets}, the middle 90 % of answers run from {allowed}."))
    clear = tornado[
        (tornado[["at_min_low", "at_max_low"]] > 0).any(axis=1)
        | (tornado[["at_min_high", "at_max_high"]] < 0).any(axis=1)
    ]
    if clear.empty:
        advice = "Try more runs, or a metric that is not at its limit."
        return [*findings, Finding(f"No single key clearly moves {name}. {advice}")]
    findings.append(Finding(f"It moves most with {listed(list(clear.index[:3]))}."))
    worths = [
        f"+{_point(row)} of {key} is worth {_worth(row, unit)}"
        for key, row in clear.head(3).dropna(subset="per_point").iterrows()
    ]
    return [*findings, Finding(f"{'; '.join(worths)}.")] if worths and not study.of_assumptions else findings


def _point(row: pd.Series) -> str:
    return "" if np.isnan(row["point"]) else f"{row['point']:g}" + " %" * isinstance(row["min"], str)


def _worth(row: pd.Series, unit: str) -> Number:
    if np.isnan(row["per_point"]):
        return NO_DATA
    return change_with_interval(row["per_point"], row["per_point_low"], row["per_point_high"], unit)


def sensitivity_sections(study: Sensitivity) -> list[Section]:
    unit, moving = study.metric.unit, study.tornado[study.tornado["swing"] > 0]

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
        for key, row in moving.head(_SHOWN).iterrows()
    ]
    caption = (
        f"The {len(rows)} largest movers of {len(study.tornado)}; "
        f"{len(study.tornado) - len(moving)} changed nothing. The intervals are Bonferroni-corrected"
    )
    tornado: list[Block] = [
        Table(
            ["Key", "Range", "Change at the low end", "At the high end", "One point", "Is worth"],
            rows,
            caption,
        )
    ]
    sections = [
        Section("Findings", [*sensitivity_findings(study), *rules_in_use([study.scenario])]),
        Section("One key at a time", tornado if rows else ["No key changed it."]),
    ]
    if study.sobol.empty:
        return sections
    shares = [
        [key, with_interval(*row.iloc[:3]), with_interval(*row.iloc[3:])]
        for key, row in study.sobol.iterrows()
    ]
    note = "Shares of the metric's variance when these keys vary together, and the others stay as they are."
    return [
        *sections,
        Section("Sobol indices", [note, Table(["Key", "Alone", "With its interactions"], shares)]),
    ]


def sensitivity_page(study: Sensitivity) -> Page:
    bars = min(_TORNADO_ROWS, int((study.tornado["swing"] > 0).sum()))
    charts = [
        Chart(partial(tornado, study), "A tornado chart", (9, 1.3 + 0.33 * bars)),
        Chart(partial(sobol, study), "Sobol indices", (9, 1.3 + 0.33 * len(study.sobol))),
    ]
    findings, *rest = sensitivity_sections(study)
    findings = replace(findings, blocks=[*findings.blocks, *noted(study.notes)])
    drawn = [
        replace(section, blocks=[chart, *section.blocks])
        for section, chart in zip(rest, charts, strict=False)
    ]
    subtitle = (
        f"What moves {study.metric.name}: {study.runs:,} runs at each point, all with seed {study.seed}"
    )
    kicker = f"{game_of(study.scenario).title} sensitivity"
    return Page(kicker, study.scenario.name, subtitle, [findings, *drawn, *assumptions(study.scenario)])


@style.figure
def tornado(study: Sensitivity, ax: Axes) -> None:
    """Plot the metric with each parameter at both ends of its range, over a band that shows the sampling error."""
    rows, centre = study.tornado[study.tornado["swing"] > 0].head(_TORNADO_ROWS), study.estimate.estimate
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
    """Plot the share of the metric's variance that each parameter explains, alone and with its interactions."""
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

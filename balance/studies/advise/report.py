"""The report of some advice, and its figures."""

from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from balance.document import style
from balance.document.blocks import Chart, Section, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.run.report import assumptions
from balance.studies.advise.result import Advice, advice_sections, moves_table

_BARS = 12


def advice_page(advice: Advice) -> Page:
    head, *rest = advice_sections(advice)
    plays, moves = (
        advice.summary(),
        advice.moves.head(_BARS).rename(columns={"move": "play", "gain": "estimate"}),
    )
    sections = [Section("Advice", head.blocks)]
    if len(plays) > 1:
        colours = [style.GREY if pd.isna(step) or not step else style.BLUE for step in plays["step"]]
        plays["play"] = [
            f"{row.step:.0f}. {row.play}" if row.step > 0 else row.play for row in plays.itertuples()
        ]
        chart = _bars(plays, advice.metric.name, advice.metric.unit, colours)
        sections.append(replace(rest[0], blocks=[chart, *rest[0].blocks]))
    if len(moves):
        chart = _bars(moves, f"Gain in {advice.metric.name}", advice.metric.unit, [style.SKY])
        whole = [moves_table(advice)] if len(advice.moves) > _BARS else []
        sections.append(replace(rest[-1], blocks=[chart, *rest[-1].blocks, *whole]))
    sections += [Section("Notes", noted(advice.notes))] if advice.notes else []
    verb = "lower" if advice.minimize else "raise"
    subtitle = f"The moves that best {verb} {advice.metric.name}, searched with seed {advice.seed}"
    return Page(
        f"{game_of(advice.start).title} advice",
        advice.start.name,
        subtitle,
        [*sections, *assumptions(advice.start)],
    )


def _bars(rows: pd.DataFrame, label: str, unit: str, colours: list[str]) -> Chart:
    return Chart(
        partial(_draw, rows, label, unit, colours), f"{label}, with intervals", (9, 0.9 + 0.38 * len(rows))
    )


def _draw(rows: pd.DataFrame, label: str, unit: str, colours: list[str], ax: Axes) -> None:
    ax.barh(
        range(len(rows)),
        rows["estimate"],
        0.6,
        xerr=style.error_bars(rows),
        color=colours,
        error_kw={"linewidth": 0.8},
    )
    ax.set_yticks(range(len(rows)), [style.wrapped(name, 54) for name in rows["play"]], fontsize=9)
    ax.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    ax.grid(False, axis="y")
    style.in_unit(ax.xaxis, unit)

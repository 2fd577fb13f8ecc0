"""The view of advice: its sections, page and scenario file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from balance.core.formatting import (
    NO_DATA,
    Number,
    change_with_interval,
    counted,
    listed,
    number,
    ordinal,
    span,
    with_interval,
)
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.loading.listing import changes_toml
from balance.studies.advise.plan import Advice
from balance.views.common import assumptions, rules_in_use

_SHOWN = 12
_NEAR_BEST = 0.005
_HOLDS = 0.9
_BARS = 12


def findings(advice: Advice) -> list[str]:
    """Summarise the advice in a few sentences."""
    name, unit, plays = advice.metric.name, advice.metric.unit, advice._plays
    start, end = plays.iloc[0], plays.iloc[len(advice.plan)]
    now = with_interval(start.estimate, start.low, start.high, unit)
    if pd.isna(start.estimate):
        return [f"There is no advice, as {name} has no data in these runs."]
    best = advice.metric.bounds[0 if advice.minimize else 1]
    near_best = unit == "share" and abs(float(start.estimate) - best) <= _NEAR_BEST
    if not advice.plan:
        if near_best:
            return [f"Nothing needs doing: {name} is already {now}, and no move clearly improves that."]
        if advice.moves.empty:
            return [f"There is no move to make. {name} is {now}."]
        return [
            f"Nothing helps: none of {counted(len(advice.moves), 'move')} clearly improves {name}, which is {now}. "
            f"More than {counted(int(advice.moves['runs'].max()), 'run')} for each may find a small gain."
        ]
    then, gain = (
        with_interval(end.estimate, end.low, end.high, unit),
        change_with_interval(end.gain, end.gain_low, end.gain_high, unit),
    )
    way = "falls" if end.estimate < start.estimate else "rises"
    since = "" if now.lines[0] == then.lines[0] else f" from {now}"  # rounding can hide a small gain
    verdict = "Fresh runs confirm it" if advice.confirmed else "Fresh runs do not confirm it"
    return [
        *[f"Little needs doing, as {name} is already near its best."] * near_best,
        f"The plan: {'; then '.join(move[0].lower() + move[1:] for move in advice.plan)}.",
        f"{verdict}: {name} {way}{since} to {then}, a gain of {gain}.",
        *_robustness(plays[plays["models"] > 0]),
    ]


def _robustness(steps: pd.DataFrame) -> list[str]:
    if steps.empty:
        return []
    models, shaky = int(steps["models"].max()), steps[steps["helps"] < _HOLDS * steps["models"]]
    if shaky.empty:
        return [
            f"It holds across {models} plausible models: each step helps in at least {int(steps['helps'].min())}."
        ]
    counts = [f"step {row.step:.0f} helps in {row.helps:.0f}" for row in shaky.itertuples()]
    return [
        f"It does not hold in all of {models} plausible models: {listed(counts)}. "
        "With few runs each, a small gain can be lost in the noise."
    ]


def _plan_sections(advice: Advice) -> list[Section]:
    blocks: list[Block] = [*map(Finding, findings(advice)), *advice.caveats, *rules_in_use([advice.start])]
    sections = [Section(f"Advice for {advice.start.name}", blocks)]
    if len(advice._plays) > 1:
        sections.append(Section("On fresh runs", [_plays_table(advice)]))
    if not advice.moves.empty:
        sections.append(Section("First moves", [moves_table(advice, _SHOWN)]))
    return sections


def _plays_table(advice: Advice) -> Table:
    unit, plays = advice.metric.unit, advice._plays
    rows: list[list[Cell]] = [
        [
            ordinal(int(row.step)) if row.step > 0 else "",
            row.play,
            with_interval(row.estimate, row.low, row.high, unit),
            change_with_interval(row.gain, row.gain_low, row.gain_high, unit) if index else NO_DATA,
            Number(f"{row.helps:.0f} of {row.models:.0f}", row.helps) if row.models > 0 else NO_DATA,
        ]
        for index, row in enumerate(plays.itertuples())
    ]
    header = ["Step", "Play", advice.metric.name, "Gain over the start", "Helps in models"]
    return Table(header, rows, f"{span(plays['runs'].min(), plays['runs'].max())} runs each")


def moves_table(advice: Advice, most: int | None = None) -> Table:
    """Tabulate the first moves. Each column after `runs` is the change in one of the game's exact `facts`."""
    facts = list(advice.moves.columns[list(advice.moves).index("runs") + 1 :])
    rows: list[list[Cell]] = [
        [
            row["move"],
            change_with_interval(row["gain"], row["low"], row["high"], advice.metric.unit),
            *(Number(f"{row[fact]:+,g}" if row[fact] else "0", row[fact]) for fact in facts),
            number(row["runs"]),
        ]
        for _, row in advice.moves.head(most).iterrows()
    ]
    total = counted(len(advice.moves), "move")
    caption = f"The best {len(rows)} of {total}" if len(rows) < len(advice.moves) else f"All {total}"
    header = ["Move", "Gain", *(fact.replace("_", " ").capitalize() for fact in facts), "Runs"]
    return Table(header, rows, f"{caption}. Weak moves are dropped after a few runs", folded=most is None)


def advice_sections(advice: Advice) -> list[Section]:
    written = [Section("Written", list(map(str, advice.files)))] if advice.files else []
    return [*_plan_sections(advice), *written]


def advice_text(advice: Advice) -> str:
    return " ".join(findings(advice))


def advice_page(advice: Advice) -> Page:
    head, *rest = _plan_sections(advice)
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


def advice_files(advice: Advice, folder: Path) -> dict[str, str | bytes]:
    name = game_of(advice.start).moves(advice.start).file_name
    return {name: changes_toml(advice.scenario, folder, heading=advice_text(advice))}

"""The view of advice: its page and its scenario file. Only what fresh runs confirm is given as the answer."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from balance.core.formatting import (
    NO_DATA,
    Number,
    change_with_interval,
    counted,
    listed,
    number,
    span,
    with_interval,
)
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table
from balance.document.page import Page
from balance.game.inference import blockers
from balance.game.registry import game_of
from balance.loading.listing import changes_toml
from balance.studies.advise.plan import Advice
from balance.views.common import assumptions, capital, framed, in_points, measure, setup, small
from balance.views.figures import bar_chart

_NEAR_BEST = 0.005
_HOLDS = 0.9
_BARS, _MAX_PRINTED = 4, 5


def advice_page(advice: Advice) -> Page:
    plays = advice._plays
    doubts = [Finding(text) for text in _doubts(advice)]
    tried: list[Block] = [_plays_table(advice)] if len(plays) > 1 else []
    moves = [moves_table(advice)] if len(advice.moves) else []
    verb = "lower" if advice.minimize else "raise"
    page = Page(
        f"What to do next in {advice.start.name}",
        _answer(advice),
        _picture(advice),
        [*doubts, *(tried or [table.head(_MAX_PRINTED) for table in moves])],
        lambda: [
            Section("On fresh runs", [*doubts, *tried]),
            Section("Every first move", [*moves, *advice.caveats], folded=advice.confirmed),
            *assumptions(advice.start),
        ],
        subtitle=f"{counted(len(advice.moves), 'move')} tried on {setup(advice.start)}, to {verb} the "
        f"{measure(advice.metric)}, seed {advice.seed}.",
        notes=advice.notes,
    )
    written = [f"Written: {path}" for path in advice.files]
    return framed(replace(page, brief=[*page.brief, *written]), "advice", advice.start)


def _steps(advice: Advice) -> str:
    return "; then ".join(map(small, advice.plan))


def _answer(advice: Advice) -> list[str]:
    name, unit, plays = advice.metric.description, advice.metric.unit, advice._plays
    start, end = plays.iloc[0], plays.iloc[len(advice.plan)]
    now = with_interval(start.estimate, start.low, start.high, unit)
    if pd.isna(start.estimate):
        causes = blockers(game_of(advice.start), advice.start)
        return [
            f"There is no advice, as these runs have no data on the {measure(advice.metric)}.",
            *causes[:1],
        ]
    if advice.confirmed:
        before, after = (
            with_interval(row.estimate, row.low, row.high, unit).lines[0] for row in (start, end)
        )
        gain = in_points(change_with_interval(end.gain, end.gain_low, end.gain_high, unit))
        since = "" if before == after else f", from {before} to {after}"  # rounding can hide a small gain
        confirmed = f"Fresh runs confirm a gain of {gain.lstrip('+')} in the {measure(advice.metric)}{since}."
        return [f"{capital(_steps(advice))}.", confirmed]
    best = advice.metric.bounds[0 if advice.minimize else 1]
    if unit == "share" and abs(float(start.estimate) - best) <= _NEAR_BEST:
        verdict = "Nothing needs doing."
    elif advice.moves.empty:
        verdict = "There is no move to make."
    else:
        verdict = f"None of {counted(len(advice.moves), 'move')} is confirmed to help."
    return [verdict, f"{name}: {now} as things are."]


def _doubts(advice: Advice) -> list[str]:
    """Tell of a plan that fresh runs did not confirm, or of how far a confirmed one holds under other assumptions."""
    plays = advice._plays
    if advice.confirmed:
        return _robustness(plays[plays["models"] > 0])
    if advice.moves.empty or pd.isna(plays["estimate"].iloc[0]):
        return []
    more = f"More than {counted(int(advice.moves['runs'].max()), 'run')} for each move may find a small gain."
    if not advice.plan:
        return [more]
    return [f"The search favoured a plan, but fresh runs do not confirm it: {_steps(advice)}. {more}"]


def _picture(advice: Advice) -> Chart | None:
    metric = advice.metric
    if advice.confirmed:
        plays = advice._plays[advice._plays["step"].notna()]
        plays = plays if len(plays) <= _BARS else plays.iloc[[*range(_BARS - 1), -1]]
        colours = [style.SKY if step else style.LIGHT for step in plays["step"]]
        return bar_chart(_play_names(plays), plays, metric.unit, metric.description, colour=colours)
    moves = advice.moves.dropna(subset="gain").head(_BARS).rename(columns={"gain": "estimate"})
    caption = "The gains of the most promising moves, none of them confirmed"
    return (
        bar_chart(list(moves["move"]), moves, metric.unit, caption, colour=style.LIGHT)
        if len(moves)
        else None
    )


def _play_names(plays: pd.DataFrame) -> list[str]:
    return [f"{row.step:.0f}. {row.play}" if row.step > 0 else row.play for row in plays.itertuples()]


def _robustness(steps: pd.DataFrame) -> list[str]:
    if steps.empty:
        return []
    models, shaky = int(steps["models"].max()), steps[steps["helps"] < _HOLDS * steps["models"]]
    if shaky.empty:
        return [
            f"The plan holds across {models} plausible models: each step helps in at least {int(steps['helps'].min())}."
        ]
    counts = [f"step {row.step:.0f} helps in {row.helps:.0f}" for row in shaky.itertuples()]
    return [
        f"The plan does not hold in all of {models} plausible models: {listed(counts)}. "
        "With few runs each, a small gain can be lost in the noise."
    ]


def _plays_table(advice: Advice) -> Table:
    unit, plays = advice.metric.unit, advice._plays
    rows: list[list[Cell]] = [
        [
            name,
            with_interval(row.estimate, row.low, row.high, unit),
            change_with_interval(row.gain, row.gain_low, row.gain_high, unit) if index else NO_DATA,
            Number(f"{row.helps:.0f} of {row.models:.0f}", row.helps) if row.models > 0 else NO_DATA,
        ]
        for index, (name, row) in enumerate(zip(_play_names(plays), plays.itertuples(), strict=True))
    ]
    header = ["", advice.metric.description, "Gain over the start", "Helps in models"]
    return Table(header, rows, f"{span(plays['runs'].min(), plays['runs'].max())} runs each")


def moves_table(advice: Advice) -> Table:
    """Tabulate the first moves. Each column after `runs` is the change in one of the game's exact `facts`."""
    facts = list(advice.moves.columns[list(advice.moves).index("runs") + 1 :])
    rows: list[list[Cell]] = [
        [
            row["move"],
            change_with_interval(row["gain"], row["low"], row["high"], advice.metric.unit),
            *(Number(f"{row[fact]:+,g}" if row[fact] else "0", row[fact]) for fact in facts),
            number(row["runs"]),
        ]
        for _, row in advice.moves.iterrows()
    ]
    header = ["Move", "Gain", *(fact.replace("_", " ").capitalize() for fact in facts), "Runs"]
    return Table(header, rows, "First moves, before they are checked. Weak ones are dropped after a few runs")


def advice_files(advice: Advice, folder: Path) -> dict[str, str | bytes]:
    name = game_of(advice.start).moves(advice.start).file_name
    return {name: changes_toml(advice.scenario, folder, heading=repr(advice))}

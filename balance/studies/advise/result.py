"""Advice, as data and in words."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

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
from balance.document.blocks import Block, Cell, Finding, Section, Table
from balance.document.html import Shown
from balance.game import Metric
from balance.run.result import rules_in_use
from balance.scenario.model import Scenario, differences

START = "As it is"
_SHOWN = 12
_NEAR_BEST = 0.005
_HOLDS = 0.9


@dataclass(frozen=True, repr=False)
class Advice(Shown):
    """The `plan` lists the moves taken, in order, and `scenario` is the `start` after them.

    `moves` has every first move, the best first: its `gain` with `low` and `high`, and the `runs` that it got. A
    gain is above 0 when the metric is better, also where that means lower.
    """

    start: Scenario
    scenario: Scenario
    metric: Metric
    minimize: bool
    moves: pd.DataFrame
    plan: list[str]
    seed: int
    notes: list[str]
    caveats: list[str]
    _plays: pd.DataFrame
    folder: Path | None = None
    files: list[Path] = field(default_factory=list)

    def summary(self) -> pd.DataFrame:
        """A row for the start, each `step` of the plan, and any other play, all on a fresh seed.

        Each has the metric's `estimate` and its `gain` over the start. A step also has the plausible `models` that
        were tried, and those in which it `helps`.
        """
        return self._plays.copy()

    @property
    def changes(self) -> dict[str, Any]:
        """The keys that the plan changes, with their new values."""
        return {
            key: new for key, (_, new) in differences(self.start.values(), self.scenario.values()).items()
        }

    @property
    def confirmed(self) -> bool:
        """Whether the whole plan clearly gained on the fresh seed."""
        return bool(self.plan) and bool(self._plays.iloc[len(self.plan)]["gain_low"] > 0)

    def __repr__(self) -> str:
        return " ".join(findings(self))

    def sections(self) -> list[Section]:
        written = [Section("Written", list(map(str, self.files)))] if self.files else []
        return [*advice_sections(self), *written]


def findings(advice: Advice) -> list[str]:
    name, unit, plays = advice.metric.name, advice.metric.unit, advice._plays
    start, end = plays.iloc[0], plays.iloc[len(advice.plan)]
    now = with_interval(start.estimate, start.low, start.high, unit)
    if pd.isna(start.estimate):
        return [f"There is no advice, as {name} has no data in these runs."]
    best = advice.metric.bounds[0 if advice.minimize else 1]
    near_best = unit == "share" and abs(float(start.estimate) - best) <= _NEAR_BEST
    if not advice.plan:
        if near_best:
            return [f"Nothing needs doing: {name} is already {now}, and no move clearly betters that."]
        if advice.moves.empty:
            return [f"There is no move to make. {name} is {now}."]
        return [
            f"Nothing helps: none of {counted(len(advice.moves), 'move')} clearly betters {name}, which is {now}. "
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
        "With few runs each, a small gain can hide."
    ]


def advice_sections(advice: Advice) -> list[Section]:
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
    """List the first moves. Any column after `runs` is a fact of the game's that the move changes."""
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
    return Table(header, rows, f"{caption}. Weak ones get few runs", folded=most is None)

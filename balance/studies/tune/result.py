"""A tuning's answer, as data and in words."""

from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import Any

import pandas as pd

from balance.core.formatting import band_text, counted, with_interval
from balance.document.blocks import Block, Finding, Section, Table
from balance.document.html import Shown
from balance.run.metrics import lacks_a_bound
from balance.run.result import rules_in_use
from balance.scenario.edits import Relative, matching, places, resolved
from balance.scenario.model import Scenario, show_value
from balance.stats.intervals import NO_ESTIMATE
from balance.stats.verdicts import Verdict
from balance.studies.tune.beliefs import Reading
from balance.studies.tune.problem import Goal, Problem
from balance.studies.tune.search import FIRST_RUNS
from balance.studies.tune.variables import Setting


@dataclass(frozen=True, repr=False)
class Tuning(Shown):
    """`met` says whether fresh runs confirmed every target. If not, `values` is the nearest setting found.

    `tried` counts the settings, and `runs` the runs of the search and its confirmation. `notes` has the
    scenarios' warnings, the varied parameters that changed no run of a small probe, and what the runs cannot rule out.
    """

    verdict: Verdict
    values: dict[str, Any]
    scenarios: dict[str, Scenario]
    tried: int
    exhaustive: bool
    problem: Problem
    _rows: list[dict[str, Any]]
    folder: Path | None = None
    files: list[Path] = field(default_factory=list)
    runs: int = 0
    _readings: dict[Setting, Reading] = field(default_factory=dict)
    _responses: list[list[pd.DataFrame]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return self.verdict == "pass"

    @property
    def changes(self) -> dict[str, Any]:
        """Those of `values` that differ from today's."""
        today = self.problem.scenarios.values()
        return {
            key: value for key, value in self.values.items() if any(_moves(one, key, value) for one in today)
        }

    @property
    def history(self) -> pd.DataFrame:
        """A row for each `setting` tried and each figure: the keys, and the estimate from the `runs` that it got."""
        return pd.DataFrame(
            {"setting": number, **self.problem.values(setting)}
            | {"scenario": goal.scenario, "metric": goal.metric.name, **found._asdict(), "runs": reading.runs}
            for number, (setting, reading) in enumerate(self._readings.items())
            for goal, found in zip(self.problem.goals, reading.estimates or repeat(NO_ESTIMATE), strict=False)
        )

    def summary(self) -> pd.DataFrame:
        """A row for each target and scenario: today's figure, and the answer's on fresh seeds, with 95 % intervals.

        The rows of an objective come last, and have no `min` or `max`.
        """
        return pd.DataFrame(self._rows)

    def __repr__(self) -> str:
        return f"{conclusion(self)} {self.values}"

    def sections(self) -> list[Section]:
        written = [Section("Written", list(map(str, self.files)))] if self.files else []
        return [*tuning_sections(self), *written]


def _moves(today: Scenario, key: str, value: Any) -> bool:
    return any(today[name] != new for name, new in resolved(today, {key: value}).items())


def conclusion(study: Tuning) -> str:
    tried, last = counted(study.tried, "setting"), study.problem.goals[-1]
    if study.met and last.sign:
        within = " It meets every target, as fresh seeds confirm." if study.problem.goals[0].target else ""
        return f"This setting has the {goal_text(last)} {last.metric.name} found among {tried} tried.{within}"
    if study.met and not study.changes:
        return "Today's settings already meet every target, as fresh seeds confirm."
    if study.met:
        return (
            "This setting meets every target, as fresh seeds confirm. It is the smallest change confirmed "
            f"among {tried} tried."
        )
    if study.verdict == "inconclusive":
        return (
            f"No setting could be confirmed, of {tried} tried. The nearest lies too close to a limit to "
            "tell: raise runs, or widen the target."
        )
    scope = "within the bounds" if study.exhaustive else "that the search found"
    # The search drops a setting after a few runs, which prove nothing of a mean with no known bound.
    proviso = " in the runs that it got" * any(lacks_a_bound(goal.metric) for goal in study.problem.goals)
    return f"No setting {scope} meets every target{proviso}. This is the nearest of {tried} tried."


def _joined(texts: list[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return distinct[0] if len(distinct) == 1 else " / ".join(distinct) if len(distinct) <= 4 else "various"


def goal_text(goal: Goal) -> str:
    if goal.sign:
        return "lowest" if goal.sign > 0 else "highest"
    return band_text(*goal.limits, goal.metric.unit)


def _effort(study: Tuning) -> str:
    dropped = sum(reading.runs <= FIRST_RUNS for reading in study._readings.values())
    return f"It took {study.runs:,} runs in all. Of the settings, {dropped:,} needed no more than {FIRST_RUNS} runs."


def _answer(study: Tuning, key: str) -> str:
    """Write a key's new value. A relative change is followed by the values that it gives, once they are rounded."""
    if not Relative.of(value := study.values[key]):
        return show_value(value)
    if key not in study.changes:
        return "unchanged"
    named = [place for one in study.scenarios.values() for place in matching(key, places(one)).values()]
    return f"{value}, to {_joined([show_value(place.value) for place in named if place.is_number])}"


def tuning_sections(study: Tuning) -> list[Section]:
    today = study.problem.scenarios.values()
    values = [
        [one.key, _joined([show_value(value) for value in one.today]), _answer(study, one.key)]
        for one in study.problem.variables
    ]
    words = {"pass": "met", "fail": "missed", "inconclusive": "too close to tell"}
    rows = [
        [
            goal.scenario,
            goal.metric.name,
            goal_text(goal),
            with_interval(row.today, row.today_low, row.today_high, goal.metric.unit),
            with_interval(row.estimate, row.low, row.high, goal.metric.unit),
            words[row.verdict] if goal.target else "",
            row.runs,
        ]
        for goal, row in zip(study.problem.goals, study.summary().itertuples(), strict=True)
    ]
    answer = "Answer" if study.met else "Nearest"
    blocks: list[Block] = [
        *filter(None, [study.problem.question]),
        Finding(conclusion(study)),
        Table(["Key", "Today", answer], values),
        Table(
            ["Scenario", "Metric", "Target", "Today", f"{answer}, on fresh seeds", "Verdict", "Runs"], rows
        ),
        _effort(study),
        *rules_in_use(today),
    ]
    return [Section(f"Tuning {study.problem.name}", blocks)]

"""A tuning's answer, as data and in words."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from balance.core.formatting import band_text, counted, with_interval
from balance.document.blocks import Block, Finding, Section, Table
from balance.document.html import Shown
from balance.runner.result import rules_in_use
from balance.scenario.model import Scenario, show_value
from balance.stats.verdicts import Verdict
from balance.studies.tune.problem import Problem


@dataclass(frozen=True, repr=False)
class Tuning(Shown):
    """`met` says whether fresh runs confirmed every target. If not, `values` is the nearest setting found."""

    verdict: Verdict
    values: dict[str, Any]
    scenarios: dict[str, Scenario]
    tried: int
    exhaustive: bool
    problem: Problem
    _rows: list[dict[str, Any]]
    folder: Path | None = None
    files: list[Path] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """The scenarios' warnings, and the varied keys that cannot matter."""
        return self.problem.notes()

    @property
    def met(self) -> bool:
        return self.verdict == "pass"

    @property
    def changes(self) -> dict[str, Any]:
        """Those of `values` that differ from today's."""
        today = self.problem.scenarios.values()
        return {key: value for key, value in self.values.items() if any(one[key] != value for one in today)}

    def summary(self) -> pd.DataFrame:
        """A row for each target and scenario: today's figure, and the answer's on fresh seeds, with 95 % intervals."""
        return pd.DataFrame(self._rows)

    def __repr__(self) -> str:
        return f"{conclusion(self)} {self.values}"

    def sections(self) -> list[Section]:
        written = [Section("Written", list(map(str, self.files)))] if self.files else []
        return [*tuning_sections(self), *written]


def conclusion(study: Tuning) -> str:
    tried = counted(study.tried, "setting")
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
    return f"No setting {scope} meets every target. This is the nearest of {tried} tried."


def _joined(texts: list[str]) -> str:
    return texts[0] if len(set(texts)) == 1 else " / ".join(dict.fromkeys(texts))


def tuning_sections(study: Tuning) -> list[Section]:
    today = study.problem.scenarios.values()
    values = [
        [key, _joined([show_value(one[key]) for one in today]), show_value(value)]
        for key, value in study.values.items()
    ]
    words = {"pass": "met", "fail": "missed", "inconclusive": "too close to tell"}
    rows = [
        [
            goal.scenario,
            goal.metric.name,
            band_text(*goal.target.limits, goal.metric.unit),
            with_interval(row.today, row.today_low, row.today_high, goal.metric.unit),
            with_interval(row.estimate, row.low, row.high, goal.metric.unit),
            words[row.verdict],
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
        *rules_in_use(today),
    ]
    return [Section(f"Tuning {study.problem.name}", blocks)]

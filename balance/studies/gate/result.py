"""A gate's verdicts, as data and in words, for the terminal, Markdown, JUnit and HTML alike."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from balance.core.formatting import NO_DATA, band_text, change_with_interval, counted, figures
from balance.document.blocks import Block, Cell, Command, Finding, Section, Status, Table, command, noted
from balance.document.html import Shown
from balance.game import Metric
from balance.run.result import Result, rules_in_use
from balance.run.stopping import unbounded_text
from balance.scenario.model import differences, notes_of, show_value
from balance.stats.intervals import Estimate
from balance.stats.verdicts import Verdict, worst
from balance.studies.gate.baseline import Entry
from balance.studies.gate.spec import Check

FAULT = "files as written"
_MAX_CHANGES = 20
_WORDS = {
    "pass": Status("pass", "good"),
    "fail": Status("FAIL", "bad"),
    "inconclusive": Status("inconclusive"),
}


@dataclass(frozen=True)
class Outcome:
    """One check at the checkpoint that settled it. `judged` is the change for a tolerance, and else the estimate."""

    check: Check
    metric: Metric
    verdict: Verdict
    runs: int
    now: Estimate
    before: Estimate | None
    judged: Estimate
    runs_needed: float
    no_data: str = ""
    """Why the metric has no data, which fails the check."""
    unbounded: bool = False
    """Whether it is inconclusive because its runs are too few for a mean with no known bound."""


@dataclass(frozen=True)
class Trial:
    """One scenario's outcomes, and what it was when the baseline was written."""

    result: Result
    outcomes: list[Outcome]
    before: Entry | None

    @property
    def faults(self) -> list[str]:
        """What the game would not take as it is written in the scenario's files. Each fails the gate."""
        return [str(note) for note in notes_of(self.result.scenario) if note.fails_gate]

    @property
    def verdicts(self) -> list[Verdict]:
        failed: list[Verdict] = ["fail"] * len(self.faults)
        return [outcome.verdict for outcome in self.outcomes] + failed

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """The values before and now. A key that the baseline lacks counts only if the scenario sets it."""
        if self.before is None:
            return {}
        scenario, before = self.result.scenario, self.before
        known = before.scenario.keys() | scenario.origins.keys()
        now = {key: value for key, value in scenario.values().items() if key in known}
        return differences(
            {"ruleset version": before.ruleset, **before.scenario},
            {"ruleset version": self.result.ruleset, **now},
        )


@dataclass(frozen=True, repr=False)
class GateResult(Shown):
    """`passed` is false if any check failed, or, when `strict`, was inconclusive."""

    name: str
    seed: int
    strict: bool
    trials: list[Trial]
    command: tuple[str, ...]
    notes: list[str]
    folder: Path | None = None

    @property
    def verdict(self) -> Verdict:
        return worst([verdict for trial in self.trials for verdict in trial.verdicts])

    @property
    def passed(self) -> bool:
        return self.verdict == "pass" or (self.verdict == "inconclusive" and not self.strict)

    def summary(self) -> pd.DataFrame:
        """A row a check. `low` and `high` are corrected, and bound the change where the check has a tolerance."""
        return pd.DataFrame(
            {
                "scenario": one.check.scenario,
                "metric": one.metric.name,
                "verdict": one.verdict,
                "estimate": one.now.estimate,
                "baseline": one.before.estimate if one.before else math.nan,
                "low": one.judged.low,
                "high": one.judged.high,
                "min": one.check.min,
                "max": one.check.max,
                "tolerance": one.check.tolerance,
                "runs": one.runs,
                "runs_needed": one.runs_needed,
            }
            for trial in self.trials
            for one in trial.outcomes
        )

    def __repr__(self) -> str:
        return f"<gate {self.name!r}: {self.verdict}>"

    def sections(self) -> list[Section]:
        return gate_sections(self)


def gate_headline(gate: GateResult) -> str:
    counts = Counter(verdict for trial in gate.trials for verdict in trial.verdicts)
    state = {"pass": "passed", "fail": "FAILED", "inconclusive": "is inconclusive"}[gate.verdict]
    if gate.verdict == "inconclusive" and gate.strict:
        state += ", which fails under --strict"
    return (
        f"The gate {state}: {counts['pass']} pass, "
        f"{counts['fail']} fail, {counts['inconclusive']} inconclusive"
    )


def limit_text(outcome: Outcome) -> str:
    unit, tolerance = outcome.metric.unit, outcome.check.tolerance
    return (
        f"baseline ± {band_text(tolerance, tolerance, unit)}"
        if tolerance
        else band_text(*outcome.check.limits, unit)
    )


def _figures(outcome: Outcome) -> tuple[str, str, str]:
    """The baseline, the figure now, and what was judged, with its interval."""
    unit = outcome.metric.unit
    now, interval = figures(*outcome.now, unit, 3)
    before = figures(outcome.before.estimate, *outcome.now[1:], unit, 3)[0] if outcome.before else NO_DATA
    return (
        before,
        now,
        change_with_interval(*outcome.judged, unit) if outcome.check.tolerance else interval,
    )


def explanation(outcome: Outcome) -> str:
    before, now, judged = _figures(outcome)
    name = outcome.metric.name
    if outcome.no_data:
        return f"{name} has no data in {outcome.runs:,} runs. {outcome.no_data}"
    if outcome.check.tolerance:
        text = f"{name} moved from {before} to {now}, by {judged}. The limit is {limit_text(outcome)}."
    else:
        was = f" The baseline has {before}." if outcome.before else ""
        text = f"{name} is {now} ({judged}), and should be {limit_text(outcome)}.{was}"
    if outcome.verdict != "inconclusive":
        return text
    if outcome.unbounded:
        return (
            f"{text} But {unbounded_text(outcome.metric)}: raise max_runs, or check a chance or a quantile."
        )
    if math.isfinite(outcome.runs_needed):
        needed = f"{math.ceil(outcome.runs_needed):,}"
        return (
            f"{text} {outcome.runs:,} runs could not settle that. "
            f"It would take about {needed}: raise max_runs."
        )
    cause = "the baseline's own error covers" if outcome.check.tolerance else "the estimate sits on"
    return (
        f"{text} No number of runs would settle that, as {cause} the limit. "
        "Move the limit, or update the baseline."
    )


def changes_text(trial: Trial) -> list[str]:
    if trial.before is None:
        return ["There is no baseline for this scenario to show what changed."]
    changes = [
        f"Changed: {key}, from {show_value(old)} to {show_value(new)}."
        for key, (old, new) in trial.changes.items()
    ]
    if len(changes) > _MAX_CHANGES:
        changes[_MAX_CHANGES:] = [f"And {counted(len(changes) - _MAX_CHANGES, 'more change')}."]
    return changes or [
        "No parameter and no ruleset version has changed since the baseline, "
        "so look to the game's code, its data or the limit."
    ]


def reproduction(gate: GateResult, trial: Trial) -> Command:
    return command(*gate.command, f"--seed={gate.seed}", f"--only={trial.result.scenario.name}")


def verdict_table(gate: GateResult) -> Table:
    rows: list[list[Cell]] = [
        [
            _WORDS[one.verdict],
            one.check.scenario,
            one.metric.name,
            limit_text(one),
            *_figures(one),
            one.runs,
        ]
        for trial in gate.trials
        for one in trial.outcomes
    ]
    rows += [
        [_WORDS["fail"], trial.result.scenario.name, FAULT, "", *[NO_DATA] * 4]
        for trial in gate.trials
        for _ in trial.faults
    ]
    return Table(
        ["Verdict", "Scenario", "Metric", "Limit", "Baseline", "Now", "Interval, or change", "Runs"], rows
    )


def details(gate: GateResult, trial: Trial) -> list[Block]:
    troubles = [
        Finding(f"{_WORDS[one.verdict]}: {explanation(one)}")
        for one in trial.outcomes
        if one.verdict != "pass"
    ]
    troubles += [Finding(f"{_WORDS['fail']}: {fault}") for fault in trial.faults]
    rules = rules_in_use([trial.result.scenario])
    if troubles:
        return [*troubles, *changes_text(trial), *rules, "To reproduce:", reproduction(gate, trial)]
    return [*(changes_text(trial) if trial.changes else []), *rules]


def gate_sections(gate: GateResult) -> list[Section]:
    scenarios = [
        Section(f"Scenario {trial.result.scenario.name}", details(gate, trial)) for trial in gate.trials
    ]
    return [
        Section(gate_headline(gate), [verdict_table(gate), *noted(gate.notes)]),
        *(section for section in scenarios if section.blocks),
    ]

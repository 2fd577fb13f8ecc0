"""Holding a gate's scenarios to its checks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from balance.contract import Metric
from balance.core.errors import InputError, brief
from balance.loading.studies import LEAST_RUNS_FOR_A_VERDICT, StudyLike
from balance.runner.result import Result, estimate_of, moments_of
from balance.runner.workers import Workers
from balance.scenario.model import differences
from balance.stats.intervals import Estimate, mean_interval
from balance.stats.verdicts import Verdict, independent_difference, judge, runs_to_decide, worst
from balance.studies.gate.baseline import Entry, read_baseline
from balance.studies.gate.cases import Gate, Subject, open_gate, update_baseline
from balance.studies.gate.spec import Check


@dataclass(frozen=True)
class Outcome:
    """One check at the look that settled it. `judged` is the change for a tolerance, and else the estimate."""

    check: Check
    metric: Metric
    verdict: Verdict
    runs: int
    now: Estimate
    before: Estimate | None
    judged: Estimate
    runs_needed: float


@dataclass(frozen=True)
class Trial:
    """One scenario's outcomes, and what it was when the baseline was written."""

    result: Result
    outcomes: list[Outcome]
    before: Entry | None

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        if self.before is None:
            return {}
        then = {"ruleset version": self.before.ruleset, **self.before.scenario}
        return differences(then, {"ruleset version": self.result.ruleset, **self.result.scenario.values()})


@dataclass(frozen=True, repr=False)
class GateResult:
    """`passed` is false if any check failed, or, when `strict`, was inconclusive."""

    name: str
    seed: int
    strict: bool
    trials: list[Trial]
    command: tuple[str, ...]
    notes: list[str]

    @property
    def verdict(self) -> Verdict:
        return worst([outcome.verdict for trial in self.trials for outcome in trial.outcomes])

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

    def _repr_html_(self) -> str:
        return str(self.summary()._repr_html_())


def check(
    gate: StudyLike,
    *,
    update: bool = False,
    strict: bool = False,
    overrides: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int = -1,
    progress: bool | None = None,
) -> GateResult:
    """Run a gate, given as a file's path or as a dict of the same shape. With `update`, write its baseline first."""
    opened = open_gate(gate, overrides, runs, seed)
    with Workers(jobs, progress=progress) as workers:
        if update:
            update_baseline(opened, workers)
        return run_gate(opened, workers, strict)


def run_gate(gate: Gate, workers: Workers, strict: bool) -> GateResult:
    entries = _baseline_for(gate)
    trials = [_try(subject, entries.get(subject.name), gate.seed, workers) for subject in gate.subjects]
    command = ("check", gate.file.where, *gate.options, *(["--strict"] if strict else []))
    return GateResult(gate.file.name, gate.seed, strict, trials, command, gate.notes)


def _baseline_for(gate: Gate) -> dict[str, Entry]:
    """Everything that can be wrong with the baseline is found before any run."""
    needs = [
        (subject, metric) for subject in gate.subjects for check, metric in subject.checks if check.tolerance
    ]
    if gate.baseline is None or not gate.baseline.exists():
        if needs:
            raise InputError(f"The baseline {gate.baseline} does not exist. To start one, {gate.remedy}")
        return {}
    entries = read_baseline(gate.baseline, gate.remedy)
    for subject, metric in needs:
        entry = entries.get(subject.name)
        figure = entry.metrics.get(metric.name) if entry and entry.game == subject.scenario.game else None
        if figure is None or figure.runs < LEAST_RUNS_FOR_A_VERDICT:
            lacks = f"{metric.name}, from enough runs, for the {subject.scenario.game}" if entry else "the"
            raise InputError(
                f"The baseline {gate.baseline} lacks {lacks} scenario {brief(subject.name)}. "
                f"To add it, {gate.remedy}"
            )
        if not metric.bounds[0] <= figure.estimate <= metric.bounds[1]:
            raise InputError(
                f"The baseline {gate.baseline} is corrupt: its {metric.name} is impossible. "
                f"To mend it, {gate.remedy}"
            )
    return entries


def _try(subject: Subject, before: Entry | None, seed: int, workers: Workers) -> Trial:
    cell, outcomes = subject.cell(seed), dict[int, Outcome]()
    for runs in subject.looks:
        workers.fill([(cell, runs)], subject.name)
        result = cell.result(runs)
        for index, (one, metric) in enumerate(subject.checks):
            if index not in outcomes or outcomes[index].verdict == "inconclusive":
                subject.require_data(result, metric)
                outcomes[index] = _look(result, one, metric, before, subject.confidence)
        if all(outcome.verdict != "inconclusive" for outcome in outcomes.values()):
            break
    return Trial(result, list(outcomes.values()), before)


def _look(result: Result, one: Check, metric: Metric, entry: Entry | None, confidence: float) -> Outcome:
    now = estimate_of(result, metric, confidence)
    figure = entry.metrics.get(metric.name) if entry else None
    before = None
    if figure and metric.bounds[0] <= figure.estimate <= metric.bounds[1]:
        before = mean_interval(figure.moments(), metric.bounds, metric.binary, confidence)

    judged, (least, most), fixed_margin = now, one.limits, 0.0
    if one.tolerance and before:
        judged, fixed_margin = independent_difference(before, now), before.half_width
        least, most = -one.tolerance, one.tolerance

    verdict, needed = judge(judged, least, most), math.nan
    if (count := moments_of(result, metric).count) < LEAST_RUNS_FOR_A_VERDICT:
        verdict, needed = "inconclusive", result.count * LEAST_RUNS_FOR_A_VERDICT / count
    elif verdict == "inconclusive":
        needed = max(result.count + 1, runs_to_decide(judged, least, most, result.count, fixed_margin))
    return Outcome(one, metric, verdict, result.count, now, before, judged, needed)

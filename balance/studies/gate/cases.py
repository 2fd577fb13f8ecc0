"""A gate as read from its file, and writing its baseline."""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balance.contract import SHARE, Metric
from balance.core.errors import InputError, brief, whole_number
from balance.core.keys import flatten
from balance.core.writing import typed_value
from balance.loading.studies import LEAST_RUNS_FOR_A_VERDICT, MAX_RUNS, MAX_SEED, Band, StudyFile, StudyLike
from balance.registry import game_named
from balance.runner.result import Result, estimate_of, metric_named, moments_of
from balance.runner.stopping import doubling
from balance.runner.workers import Cell, Workers
from balance.scenario.model import Scenario
from balance.stats.verdicts import corrected_confidence, resolving_width
from balance.studies.gate import baseline
from balance.studies.gate.spec import Check, GateFile

BUDGET_FACTOR = 32


@dataclass(frozen=True)
class Subject:
    """One scenario of a gate, with its checks and the run counts at which to look."""

    name: str
    scenario: Scenario
    looks: list[int]
    checks: list[tuple[Check, Metric]]
    confidence: float

    def cell(self, seed: int) -> Cell:
        return Cell(self.scenario, seed, keep_raids=False)

    def require_data(self, result: Result, metric: Metric) -> None:
        if moments_of(result, metric).count == 0:
            raise InputError(
                f"{metric.name} has no data in {result.count:,} runs of the scenario {brief(self.name)}, "
                "so it cannot be checked. No run had the raids that it needs: "
                "see balance forecast, lengthen the horizon, or drop the check."
            )


@dataclass(frozen=True)
class Gate:
    """`notes` are its warnings, and `options` are what was given beside the file, as a command would take them."""

    file: StudyFile
    seed: int
    baseline: Path | None
    subjects: list[Subject]
    notes: list[str]
    options: list[str]

    @property
    def remedy(self) -> str:
        return f"write it with: balance check {shlex.quote(self.file.where)} --update"


def open_gate(
    source: StudyLike,
    overrides: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int | None = None,
) -> Gate:
    file = StudyFile.open(source, "gate")
    settings = file.validated(GateFile)
    if not settings.checks:
        raise file.error(
            "there are no checks, so it could never fail. "
            "Add [[checks]] with a scenario, a metric and limits."
        )
    drafts = file.drafts(settings.scenario_tables(), overrides)
    for number, check in enumerate(settings.checks, 1):
        file.require_scenario(check.scenario, drafts, f"check {number}")
        if check.tolerance is not None and not settings.baseline:
            raise file.error(
                f'check {number} has a tolerance, which needs a baseline. Add baseline = "baseline.json".'
            )

    subjects, notes = [], []
    for name, draft in drafts.items():
        scenario = draft.build(name)
        try:
            looks = _looks(settings, name, runs)
            checks = [
                (check, banded_metric(check, scenario)) for check in settings.checks if check.scenario == name
            ]
        except InputError as error:
            raise file.error(f"scenario {brief(name)}: {error}") from None
        notes += [*scenario.notes, *_blind_spots(name, checks)]
        if checks:
            confidence = corrected_confidence(len(settings.checks) * len(looks))
            subjects.append(Subject(name, scenario, looks, checks, confidence))
    seed = settings.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    path = file.folder / settings.baseline if settings.baseline else None
    options = [f"--set={key}={typed_value(value)}" for key, value in flatten(overrides or {}).items()]
    options += [] if runs is None else [f"--runs={runs}"]
    return Gate(file, seed, path, subjects, list(dict.fromkeys(notes)), options)


def _blind_spots(name: str, checks: Sequence[tuple[Check, Metric]]) -> list[str]:
    if not checks:
        return [f"no check names the scenario {brief(name)}, so nothing holds it."]
    return [
        f"the check of {metric.name} in {brief(name)} allows every possible value, so it can never fail."
        + (" Write 1 % as 0.01." if metric.bounds == SHARE else "")
        for check, metric in checks
        if _allows_all(check, *metric.bounds)
    ]


def _allows_all(check: Check, least: float, most: float) -> bool:
    if check.tolerance is not None:
        return check.tolerance >= most - least
    return check.limits[0] <= least and most <= check.limits[1]


def _looks(settings: GateFile, name: str, runs: int | None) -> list[int]:
    first = whole_number(
        "runs", settings.own(name, "runs") if runs is None else runs, LEAST_RUNS_FOR_A_VERDICT, MAX_RUNS
    )
    budget = settings.own(name, "max_runs")
    if budget is None:
        return doubling(first, min(MAX_RUNS, BUDGET_FACTOR * first))
    return doubling(first, whole_number("max_runs", budget, first if runs is None else 1, MAX_RUNS))


def banded_metric(check: Band, scenario: Scenario) -> Metric:
    metric = metric_named(game_named(scenario.game), check.metric)
    if (
        metric.bounds == SHARE
        and max(check.min or 0, check.max or 0, getattr(check, "tolerance", None) or 0) > 1
    ):
        raise InputError(f"{metric.name} is a share from 0 to 1, so write 95 % as 0.95.")
    return metric


def update_baseline(gate: Gate, workers: Workers) -> list[Result]:
    """Simulate each scenario until its tolerances can be resolved, and only then write the file."""
    if gate.baseline is None:
        raise gate.file.error('it names no baseline to update. Add baseline = "baseline.json".')
    baseline.refuse_other_file(gate.baseline)
    checks = sum(len(subject.checks) for subject in gate.subjects)
    results = {subject.name: _resolved(subject, gate.seed, checks, workers) for subject in gate.subjects}
    baseline.write_baseline(
        gate.baseline, {name: baseline.entry_for(result) for name, result in results.items()}
    )
    return list(results.values())


def _resolved(subject: Subject, seed: int, checks: int, workers: Workers) -> Result:
    cell = subject.cell(seed)
    for runs in subject.looks:
        workers.fill([(cell, runs)], subject.name)
        result = cell.result(runs)
        excess = [
            (_excess(subject, result, check, metric, checks), check) for check, metric in subject.checks
        ]
        ratio, worst = max(excess, key=lambda pair: pair[0])
        if ratio <= 1:
            return result
    tolerance = worst.tolerance or 0.0
    raise InputError(
        f"The baseline was not written: {runs:,} runs of {brief(subject.name)} cannot resolve a tolerance "
        f"of {tolerance:g} on {worst.metric}. It would take about {math.ceil(runs * ratio**2):,} runs. "
        f"Raise max_runs past that, or the tolerance to about {1.1 * tolerance * ratio:.2g}."
    )


def _excess(subject: Subject, result: Result, check: Check, metric: Metric, checks: int) -> float:
    """How many times too wide the estimate's interval is for the check's tolerance."""
    subject.require_data(result, metric)
    if check.tolerance is None:
        return 0.0
    if (count := moments_of(result, metric).count) < LEAST_RUNS_FOR_A_VERDICT:
        return math.sqrt(LEAST_RUNS_FOR_A_VERDICT / count)
    found = estimate_of(result, metric, subject.confidence)
    return found.half_width / resolving_width(check.tolerance, subject.confidence, checks)

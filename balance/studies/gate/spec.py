"""The format of a gate file, and reading one into scenarios with their checks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from balance.core.errors import InputError, brief, suggest, whole_number
from balance.core.formatting import command_line
from balance.core.keys import flatten
from balance.core.privacy import is_absolute_path, shown
from balance.game import SHARE, Metric
from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, Band, StudyFile, StudyLike
from balance.run.metrics import level_of
from balance.run.result import Result
from balance.run.stopping import checkpoints_for
from balance.run.workers import Cell
from balance.scenario.model import Scenario
from balance.scenario.parameters import Group, chosen
from balance.scenario.toml import typed_value
from balance.scenario.validation import Conflict
from balance.stats.verdicts import corrected_confidence
from balance.studies.bands import banded_metric

OWN_KEYS = ("runs", "max_runs")
"""Keys of a gate's scenario table that are not the scenario's."""
BUDGET_FACTOR = 32


class Check(Band):
    """One `[[checks]]` table of a gate file."""

    scenario: str = chosen(..., "The scenario's name in this file.")
    tolerance: float | None = chosen(
        None, "How far the metric may move from the baseline.", "", (1e-12, 1e12)
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.has_band == (self.tolerance is not None):
            raise Conflict(
                "give either a tolerance, or a band with min, max or both. For both kinds, write two checks."
            )
        return self


class GateFile(Group):
    runs: int = chosen(1000, "Runs at the first checkpoint.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS))
    max_runs: int | None = chosen(
        None, "The most runs for one scenario.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS)
    )
    seed: int = chosen(1, "The seed.", "", (0, MAX_SEED))
    baseline: str | None = chosen(None, "The baseline's path.")
    scenarios: dict[str, Any] = chosen({}, "Scenarios by name.")
    checks: tuple[Check, ...] = chosen((), "The checks.")

    def scenario_tables(self) -> dict[str, Any]:
        return {
            name: {key: value for key, value in table.items() if key not in OWN_KEYS}
            if isinstance(table, Mapping)
            else table
            for name, table in self.scenarios.items()
        }

    def own(self, name: str, key: str) -> Any:
        """A scenario's `runs` or `max_runs`, or else the file's."""
        table = self.scenarios[name]
        return table[key] if isinstance(table, Mapping) and key in table else getattr(self, key)


@dataclass(frozen=True)
class Case:
    """One scenario of a gate, with its checks, its checkpoints and the confidence level of each interval."""

    name: str
    scenario: Scenario
    checkpoints: list[int]
    checks: list[tuple[Check, Metric]]
    confidence: float

    def cell(self, seed: int) -> Cell:
        return Cell(self.scenario, seed, keep_details=False)

    def no_data(self, result: Result, metric: Metric) -> InputError:
        return InputError(
            f"{metric.name} has no data in {result.count:,} runs of the scenario {brief(self.name)}, "
            "so it cannot be checked. No run gave it a value: "
            "see balance forecast, lengthen the horizon, or drop the check."
        )


@dataclass(frozen=True)
class Gate:
    """A validated gate. `notes` are its warnings, and `options` the command-line options that reproduce it."""

    file: StudyFile
    seed: int
    baseline: Path | None
    cases: list[Case]
    notes: list[str]
    options: list[str]

    @property
    def remedy(self) -> str:
        path = self.file.folder / Path(self.file.where).name
        return f"write it with: {command_line('check', path, '--update')}"


def open_gate(
    source: StudyLike,
    overrides: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int | None = None,
    only: str | None = None,
) -> Gate:
    """Read and validate a gate file. The other arguments override what the file says."""
    file, notes = StudyFile.open(source, "gate").with_every_case("checks", overrides, OWN_KEYS)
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

    cases = []
    for name, draft in drafts.items():
        scenario = draft.build(name)
        try:
            checks = [
                (check, banded_metric(check, scenario)) for check in settings.checks if check.scenario == name
            ]
            checkpoints = _checkpoints(settings, name, runs, [metric for _, metric in checks])
        except InputError as error:
            raise file.error(f"scenario {brief(name)}: {error}") from None
        notes += [*scenario.notes, *_ineffective_checks(name, checks)]
        if checks:
            confidence = corrected_confidence(len(settings.checks) * len(checkpoints))
            cases.append(Case(name, scenario, checkpoints, checks, confidence))
    if only is not None:
        if only not in (names := [case.name for case in cases]):
            raise InputError(f"The gate checks no scenario '{only}'. {suggest(only, names)}")
        cases = [cases[names.index(only)]]
    seed = settings.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    path = file.folder / settings.baseline if settings.baseline else None
    options = [f"--set={key}={typed_value(_shown(value))}" for key, value in flatten(overrides or {}).items()]
    options += [] if runs is None else [f"--runs={runs}"]
    return Gate(file, seed, path, cases, list(dict.fromkeys(notes)), options)


def _shown(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_shown, value))
    return shown(value) if is_absolute_path(value) else value


def runs_for_an_interval(metric: Metric, confidence: float) -> float:
    """Return the runs with data that a quantile needs for both ends of its interval to be finite."""
    level = level_of(metric) or 0.5
    return math.log((1 - confidence) / 2) / math.log(max(level, 1 - level))


def _ineffective_checks(name: str, checks: Sequence[tuple[Check, Metric]]) -> list[str]:
    """Return warnings about a scenario with no checks, and about checks that cannot fail."""
    if not checks:
        return [f"no check names the scenario {brief(name)}, so it is not checked."]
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


def _checkpoints(settings: GateFile, name: str, runs: int | None, metrics: Sequence[Metric]) -> list[int]:
    first = whole_number(
        "runs", settings.own(name, "runs") if runs is None else runs, MIN_RUNS_FOR_A_VERDICT, MAX_RUNS
    )
    budget = settings.own(name, "max_runs")
    if budget is not None:
        budget = whole_number("max_runs", budget, first if runs is None else 1, MAX_RUNS)
    return checkpoints_for(metrics, first, min(MAX_RUNS, BUDGET_FACTOR * first), budget)

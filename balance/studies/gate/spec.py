"""The format of a gate file, and reading one into scenarios with their checks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from balance.core.errors import InputError, brief, suggest, whole_number
from balance.core.formatting import command_line, listed
from balance.core.keys import flatten
from balance.core.privacy import is_absolute_path, shown
from balance.game import SHARE, Metric
from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, Band, StudyFile, StudyLike
from balance.run.metrics import level_of
from balance.run.result import Result
from balance.run.stopping import checkpoints_for, play_until
from balance.run.workers import Cell, Workers
from balance.scenario.model import Scenario, shared_notes
from balance.scenario.parameters import Group, chosen
from balance.scenario.toml import typed_value
from balance.scenario.validation import Conflict
from balance.stats.verdicts import corrected_confidence
from balance.studies.lineup import EXPANDING_KEYS, Lineup, Measure, with_joined, without

OWN_KEYS = ("runs", "max_runs")
"""Keys of a gate's scenario table that are not the scenario's."""
BUDGET_FACTOR = 32


class Check(Band):
    """One `[[checks]]` table of a gate file."""

    scenario: str | None = chosen(None, "The scenario's name in this file; none means every one.")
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

    def own(self, name: str, key: str) -> Any:
        """A scenario's `runs` or `max_runs`, or else the file's."""
        table = self.scenarios[name]
        return table[key] if isinstance(table, Mapping) and key in table else getattr(self, key)


@dataclass(frozen=True)
class Case:
    """What a gate judges as one: a scenario, a cell, a pairing, or the scenarios that an expression compares.

    `owners` names the tables that it comes from, and `confidence` is the level of each of its intervals.
    """

    name: str
    owners: list[str]
    cells: dict[str, Cell]
    checkpoints: list[int]
    measures: list[tuple[Check, Measure]]
    confidence: float

    @property
    def checks(self) -> list[tuple[Check, Metric]]:
        return [(check, measure.metric) for check, measure in self.measures]

    @property
    def scenario(self) -> Scenario:
        return next(iter(self.cells.values())).scenario

    @property
    def described(self) -> dict[str, Scenario]:
        """The scenarios whose parameters describe the case, by the prefix that their keys take."""
        if not self.measures[0][1].across:
            return {"": self.scenario}
        return {f"{name}.": cell.scenario for name, cell in self.cells.items()}

    def values(self) -> dict[str, Any]:
        return {
            prefix + key: value
            for prefix, one in self.described.items()
            for key, value in one.values().items()
        }

    def play(self, settled: Callable[[Result], bool], workers: Workers) -> Result:
        """Simulate from checkpoint to checkpoint, until `settled` holds for the case's result."""
        latest: dict[str, Result] = {}

        def done(_: int, results: list[Result]) -> bool:
            members = dict(zip(self.cells, results, strict=True))
            latest.update(with_joined(members, (measure for _, measure in self.measures)))
            return settled(latest[self.name])

        play_until([list(self.cells.values())], self.checkpoints, done, workers, self.name)
        return latest[self.name]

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
    file, notes = StudyFile.open(source, "gate").with_every_case(
        "checks", overrides, OWN_KEYS + EXPANDING_KEYS
    )
    settings = file.validated(GateFile)
    if not settings.checks:
        raise file.error(
            "there are no checks, so it could never fail. "
            "Add [[checks]] with a scenario, a metric and limits."
        )
    lineup = Lineup(file, without(settings.scenarios, OWN_KEYS), overrides)
    seed = settings.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    cases = _cases(file, settings, lineup, runs, seed)
    for name in lineup.scenarios:
        notes += shared_notes(one.scenario for one in lineup.members.values() if one.owner == name)
        if not any(name in case.owners for case in cases):
            notes.append(f"no check names the scenario {brief(name)}, so it is not checked.")
    notes += [note for case in cases for note in _ineffective_checks(listed(case.owners), case.checks)]
    if only is not None:
        names = [name for case in cases for name in (case.name, *case.owners)]
        if not (cases := [case for case in cases if only in (case.name, *case.owners)]):
            raise InputError(f"The gate checks no scenario '{only}'. {suggest(only, names)}")
    path = file.folder / settings.baseline if settings.baseline else None
    options = [f"--set={key}={typed_value(_shown(value))}" for key, value in flatten(overrides or {}).items()]
    options += [] if runs is None else [f"--runs={runs}"]
    return Gate(file, seed, path, cases, list(dict.fromkeys(notes)), options)


def _cases(file: StudyFile, settings: GateFile, lineup: Lineup, runs: int | None, seed: int) -> list[Case]:
    """Expand the checks, and gather those that judge the same runs."""
    measured: dict[str, list[tuple[Check, Measure]]] = {name: [] for name in lineup.members}
    for number, check in enumerate(settings.checks, 1):
        if check.scenario is not None:
            file.require_scenario(check.scenario, lineup.scenarios, f"check {number}")
        if check.tolerance is not None and not settings.baseline:
            raise file.error(
                f'check {number} has a tolerance, which needs a baseline. Add baseline = "baseline.json".'
            )
        try:
            for measure in lineup.measures(check.scenario, check):
                measured.setdefault(measure.name, []).append((check, measure))
        except InputError as error:
            where = f"check {number}" if check.scenario is None else f"scenario {brief(check.scenario)}"
            raise file.error(f"{where}: {error}") from None
    cells = {name: Cell(one.scenario, seed, keep_details=False) for name, one in lineup.members.items()}
    cases, checks = [], sum(map(len, measured.values()))
    for name, own in measured.items():
        if not own:
            continue
        members = {member: cells[member] for _, measure in own for member in measure.members}
        owners = list(dict.fromkeys(lineup.members[member].owner for member in members))
        try:
            plans = [_checkpoints(settings, one, runs, [it.metric for _, it in own]) for one in owners]
        except InputError as error:
            raise file.error(f"scenario {brief(name)}: {error}") from None
        checkpoints = max(plans, key=lambda plan: plan[-1])
        cases.append(
            Case(name, owners, members, checkpoints, own, corrected_confidence(checks * len(checkpoints)))
        )
    return cases


def _shown(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_shown, value))
    return shown(value) if is_absolute_path(value) else value


def runs_for_an_interval(metric: Metric, confidence: float) -> float:
    """Return the runs with data that a quantile needs for both ends of its interval to be finite."""
    level = level_of(metric) or 0.5
    return math.log((1 - confidence) / 2) / math.log(max(level, 1 - level))


def _ineffective_checks(name: str, checks: Sequence[tuple[Check, Metric]]) -> list[str]:
    """Return warnings about checks that cannot fail."""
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

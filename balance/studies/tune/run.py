"""Finding settings that meet targets, and confirming them on fresh seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from typing import Any, TypeVar, Unpack

import pandas as pd

from balance.loading.studies import MAX_RUNS, StudyLike
from balance.run import store
from balance.run.manifest import Manifest, report_manifest
from balance.run.options import ReportOptions, takes_options, workers_from
from balance.run.progress import progress_bar, warn
from balance.run.result import Result
from balance.run.viewed import Viewed
from balance.run.workers import Workers
from balance.scenario.edits import resolved
from balance.scenario.model import Scenario
from balance.stats.intervals import NO_ESTIMATE
from balance.stats.verdicts import Verdict, worst
from balance.studies.bands import constant_note, require_known_words
from balance.studies.tune.evaluator import Attempt, Evaluator
from balance.studies.tune.problem import Goal, Problem, open_problem
from balance.studies.tune.search import Search
from balance.studies.tune.surrogates import Observation
from balance.studies.tune.variables import Setting

_MAX_CANDIDATES = 4
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Tuning(Viewed):
    """The result of a tuning. `met` says whether fresh runs confirmed every target.

    If they did not, `values` is the nearest setting found. `tried` counts the settings, and `runs` the runs of the
    search and its confirmation. `notes` has the scenarios' warnings, the varied parameters that changed no run of a
    small probe, and what the runs cannot rule out.
    """

    verdict: Verdict
    values: dict[str, Any]
    scenarios: dict[str, Scenario]
    tried: int
    exhaustive: bool
    problem: Problem
    _rows: list[dict[str, Any]]
    folder: Path | None = None
    _manifest: Manifest = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    runs: int = 0
    _observations: dict[Setting, Observation] = field(default_factory=dict)
    _responses: dict[int, dict[int, pd.DataFrame]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return self.verdict == "pass"

    @property
    def changes(self) -> dict[str, Any]:
        """Those of `values` that differ from today's."""
        return {
            variable.key: self.values[variable.key]
            for variable in self.problem.variables
            for name, today in self.problem.scenarios.items()
            if variable.scenario in (None, name)
            and _moves(today, variable.parameter, self.values[variable.key])
        }

    @property
    def history(self) -> pd.DataFrame:
        """A row for each `setting` tried and each metric, with the parameter values, the estimate and its `runs`."""
        return pd.DataFrame(
            {"setting": number, **self.problem.values(setting)}
            | {
                "scenario": goal.scenario,
                "metric": goal.metric.name,
                **found._asdict(),
                "runs": observation.runs,
            }
            for number, (setting, observation) in enumerate(self._observations.items())
            for goal, found in zip(
                self.problem.goals, observation.estimates or repeat(NO_ESTIMATE), strict=False
            )
            if found is not NO_ESTIMATE
            or not observation.estimates  # it belongs to another part of the search
        )

    def summary(self) -> pd.DataFrame:
        """Return a row for each target and scenario: the metric today and at the answer, with 95 % intervals.

        The rows of an objective come last, and have no `min` or `max`.
        """
        return pd.DataFrame(self._rows)


def _moves(today: Scenario, key: str, value: Any) -> bool:
    return any(today[name] != new for name, new in resolved(today, {key: value}).items())


@takes_options
def tune(
    source: StudyLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    **options: Unpack[ReportOptions],
) -> Tuning:
    """Find the smallest change of settings that meets some targets, or the best setting for an objective.

    Args:
        source: A tuning file's path, or a dict of the same shape. A target has `min`, `max` or both, or a
            `target` with a `tolerance`. `maximize` or `minimize` names an objective.
        overrides: Values by dotted key, for each scenario that has the key.
        runs: How precisely the search measures a setting, as a number of runs.
        out: The folder gets the report and the tuned files.
    """
    problem = open_problem(source, overrides, options["runs"], options["seed"])
    asked = [(goal.scenario, goal.metric.name, *goal.limits) for goal in problem.goals]
    asked += [(goal.scenario, "sign", goal.sign, 0) for goal in problem.goals if goal.sign]
    ranges = [(variable.key, variable.values) for variable in problem.variables]
    manifest = report_manifest("tuning", *problem.scenarios.values(), ranges, asked, problem.seed)
    workers = workers_from(options)
    folder = store.folder_for(options["out"], problem.name, manifest)
    with workers:
        warn(notes := problem.notes(problem.inactive_variables(workers)))
        study = solve(problem, workers)
    return replace(study, notes=[*notes, *study.notes], folder=folder, _manifest=manifest)


def solve(problem: Problem, workers: Workers) -> Tuning:
    """Solve each independent part of a problem alone, and join the answers."""
    parts = problem.parts()
    with progress_bar("Settings tried", problem.budget * len(parts), workers.progress) as advance:
        evaluators = [Evaluator(part.problem, workers, advance) for part in parts]
        today = {name: one for evaluator in evaluators for name, one in evaluator.today().items()}
        for goal in {one.metric: one for one in problem.goals}.values():
            require_known_words(
                [today[one.scenario] for one in problem.goals if one.metric == goal.metric], goal.metric
            )
        solved = [_search(part.problem, one, len(parts)) for part, one in zip(parts, evaluators, strict=True)]

    answer = tuple(variable.home for variable in problem.variables)
    verdicts = tuple[Verdict, ...]("pass" for _ in problem.goals)
    results: dict[str, Result] = {}
    for part, (_, best) in zip(parts, solved, strict=True):
        answer, verdicts = (
            _placed(answer, part.variables, best.setting),
            _placed(verdicts, part.goals, best.verdicts),
        )
        results |= best.results
    observations: dict[Setting, Observation] = {}
    responses: dict[int, dict[int, pd.DataFrame]] = {}
    unmeasured = Observation(MAX_RUNS, (NO_ESTIMATE,) * len(verdicts))
    for part, (search, best) in zip(parts, solved, strict=True):
        for setting, own in search.tried.items():
            others = observations.get(whole := _placed(answer, part.variables, setting), unmeasured)
            estimates = own.estimates and _placed(
                others.estimates or unmeasured.estimates, part.goals, own.estimates
            )
            observations[whole] = Observation(min(own.runs, others.runs), estimates)
        for index, curves in zip(part.goals, _responses(part.problem, search, best.setting), strict=False):
            responses[index] = dict(zip(part.variables, curves, strict=True))
    judged = list(zip(problem.goals, verdicts, strict=True))
    return Tuning(
        worst(verdicts),
        problem.values(answer),
        problem.tuned(answer),
        len(observations),
        all(search.exhaustive for search, _ in solved),
        problem,
        [_row(goal, verdict, today, results) for goal, verdict in judged],
        runs=sum(evaluator.runs for evaluator in evaluators),
        _observations=observations,
        _responses=responses,
        notes=[
            note
            for goal, verdict in judged
            if goal.target and verdict == "pass"
            for note in constant_note(results[goal.scenario], goal.metric)
        ],
    )


def _search(problem: Problem, evaluator: Evaluator, parts: int) -> tuple[Search, Attempt]:
    """Search, and confirm each candidate on a fresh seed, until one passes or the search gives up."""
    constraints = [goal.constraint for goal in problem.goals]
    search = Search(
        problem.variables, constraints, evaluator.measure, problem.runs, problem.budget, problem.seed
    )
    if not problem.variables:
        return search, evaluator.confirm((), 1, parts)
    attempts: list[Attempt] = []
    while len(attempts) < _MAX_CANDIDATES and (setting := search.propose()) is not None:
        attempts.append(attempt := evaluator.confirm(setting, len(attempts) + 1, parts))
        if worst(attempt.verdicts) == "pass":
            break
        search.reject(setting, problem.observation(attempt.results))
    return search, min(
        attempts or [evaluator.confirm(search.nearest(), 1, parts)],
        key=lambda one: (one.verdicts.count("fail"), one.verdicts.count("inconclusive")),
    )


def _placed(whole: Sequence[T], indices: Sequence[int], items: Sequence[T]) -> tuple[T, ...]:
    """Copy a sequence, with `items` at these indices."""
    new = dict(zip(indices, items, strict=True))
    return tuple(new.get(index, old) for index, old in enumerate(whole))


def _row(
    goal: Goal, verdict: Verdict, today: Mapping[str, Result], results: Mapping[str, Result]
) -> dict[str, Any]:
    return {
        "scenario": goal.scenario,
        "metric": goal.metric.name,
        **{
            name: end if math.isfinite(end) else None
            for name, end in zip(("min", "max"), goal.limits, strict=True)
        },
        **dict(zip(("today", "today_low", "today_high"), goal.estimate(today), strict=True)),
        **goal.estimate(results)._asdict(),
        "verdict": verdict,
        "runs": results[goal.scenario].count,
        "seed": results[goal.scenario].seed,
    }


def _responses(problem: Problem, search: Search, answer: Setting) -> list[list[pd.DataFrame]]:
    """Predict each goal's metric along each parameter, with the other parameters fixed at the answer."""
    if not any(observation.estimates for observation in search.tried.values()):
        return []
    search.surrogates.update(search.tried)

    def curve(index: int, at: int) -> pd.DataFrame:
        goal, levels = problem.goals[index], range(len(problem.variables[at].values))
        mean, deviation = search.surrogates.response(
            index, [(*answer[:at], one, *answer[at + 1 :]) for one in levels]
        )
        ends = {"mean": mean, "low": mean - 2 * deviation, "high": mean + 2 * deviation}
        return pd.DataFrame({name: goal.constraint.unscaled(one) for name, one in ends.items()}).clip(
            *goal.metric.bounds
        )

    return [[curve(index, at) for at in range(len(answer))] for index in range(len(problem.goals))]

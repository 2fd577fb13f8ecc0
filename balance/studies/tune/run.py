"""Finding settings that meet targets, and confirming them on fresh seeds."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from balance.core.errors import InputError
from balance.core.writing import write_atomically
from balance.loading.studies import MAX_SEED, StudyLike
from balance.runner import store
from balance.runner.manifest import report_manifest
from balance.runner.progress import progress_bar, warn
from balance.runner.result import Result
from balance.runner.stopping import doubling, play_until
from balance.runner.workers import Cell, Workers
from balance.stats.verdicts import Verdict, corrected_confidence, judge, worst
from balance.studies.space import evaluate
from balance.studies.tune.export import write_answers
from balance.studies.tune.problem import Problem, open_problem
from balance.studies.tune.result import Tuning
from balance.studies.tune.search import Search, Setting, Violation

_FINALISTS = 4
_CONFIRMING_FACTORS = 2, 16
_FRESH_SEED_OFFSET = 1_000_003


def tune(
    source: StudyLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int = -1,
    out: store.Out = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Tuning:
    """Find the smallest change of settings that meets some targets.

    Args:
        source: A tuning file's path, or a dict of the same shape.
        overrides: Values by dotted key, for each scenario that has the key.
        runs, seed: In place of the file's.
        out: A folder for the report and the tuned files, or True for one under `reports/`.
    """
    problem = open_problem(source, overrides, runs, seed)
    asked = [(goal.scenario, goal.metric.name, *goal.target.limits) for goal in problem.goals]
    ranges = [(variable.key, variable.values) for variable in problem.variables]
    manifest = report_manifest("tuning", *problem.scenarios.values(), ranges, asked)
    folder = store.folder_for(out, problem.name, manifest)
    warn(problem.notes())
    study = solve(problem, Workers(jobs, scheduler, progress=progress))
    if folder:
        from balance.studies.tune.report import tuning_page

        with store.claim(folder, manifest):
            study = replace(study, folder=folder, files=write_answers(study, folder))
            write_atomically(folder / store.REPORT, tuning_page(study).html())
    return study


def solve(problem: Problem, workers: Workers) -> Tuning:
    with workers:
        today = dict(
            zip(
                problem.scenarios,
                evaluate(list(problem.scenarios.values()), problem.runs, problem.seed, workers, "Today"),
                strict=True,
            )
        )
        with progress_bar("Settings tried", problem.budget, workers.progress) as advance:
            search = Search(
                problem.variables, partial(_assess, problem, workers, advance), problem.budget, problem.seed
            )
            search.run()
        finalists, confirmed = search.finalists(_FINALISTS), []
        for attempt, setting in enumerate(finalists, 1):
            fresh_seed = (problem.seed + attempt * _FRESH_SEED_OFFSET) % MAX_SEED
            confirmed.append((setting, *_confirm(problem, setting, fresh_seed, len(finalists), workers)))
            if set(confirmed[-1][1]) == {"pass"}:
                break
    setting, verdicts, results = min(
        confirmed, key=lambda one: (one[1].count("fail"), one[1].count("inconclusive"))
    )
    rows = [
        {
            "scenario": goal.scenario,
            "metric": goal.metric.name,
            "min": goal.target.min,
            "max": goal.target.max,
            **dict(zip(("today", "today_low", "today_high"), goal.estimate(today), strict=True)),
            **goal.estimate(results)._asdict(),
            "verdict": verdict,
            "runs": results[goal.scenario].count,
            "seed": results[goal.scenario].seed,
        }
        for goal, verdict in zip(problem.goals, verdicts, strict=True)
    ]
    return Tuning(
        worst(verdicts),
        problem.values(setting),
        problem.tuned(setting),
        len(search.tried),
        search.exhaustive,
        problem,
        rows,
    )


def _assess(
    problem: Problem, workers: Workers, advance: Callable[[int], None], settings: list[Setting]
) -> list[Violation]:
    valid = {}
    for setting in settings:
        with suppress(InputError):  # values that cannot go together are simply no answer
            valid[setting] = problem.tuned(setting)
    scenarios = [scenario for named in valid.values() for scenario in named.values()]
    played = iter(evaluate(scenarios, problem.runs, problem.seed, workers, "", quiet=True))
    violations = {}
    for setting, named in valid.items():
        results = {name: next(played) for name in named}
        violations[setting] = Violation(
            *map(sum, zip(*(goal.violation(goal.estimate(results)) for goal in problem.goals), strict=True))
        )
    advance(len(settings))
    return [violations.get(setting, Violation(math.inf, math.inf)) for setting in settings]


def _confirm(
    problem: Problem, setting: Setting, seed: int, attempts: int, workers: Workers
) -> tuple[list[Verdict], dict[str, Result]]:
    """The search picked what looked best on its own seed, so only a fresh one can vouch for it."""
    checkpoints = doubling(*(factor * problem.runs for factor in _CONFIRMING_FACTORS))
    confidence = corrected_confidence(len(problem.goals) * len(checkpoints) * attempts)
    cells = [Cell(scenario, seed, keep_raids=False) for scenario in problem.tuned(setting).values()]

    def verdicts(results: list[Result]) -> list[Verdict]:
        named = dict(zip(problem.scenarios, results, strict=True))
        estimates = ((goal, goal.estimate(named, confidence)) for goal in problem.goals)
        return [
            "fail" if math.isnan(found.estimate) else judge(found, *goal.target.limits)
            for goal, found in estimates
        ]

    (results,) = play_until(
        [cells],
        checkpoints,
        lambda _, played: worst(verdicts(played)) != "inconclusive",
        workers,
        "Confirming",
    )
    return verdicts(results), dict(zip(problem.scenarios, results, strict=True))

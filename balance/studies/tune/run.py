"""Finding settings that meet targets, and confirming them on fresh luck."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from balance.contract import Metric
from balance.core.errors import InputError, whole_number
from balance.core.formatting import band_text, counted, with_interval
from balance.document.blocks import Block, Finding, Section, Table, to_html
from balance.loading.studies import LEAST_RUNS_FOR_A_VERDICT, MAX_RUNS, MAX_SEED, StudyFile, StudyLike
from balance.registry import game_named
from balance.runner.progress import progress_bar
from balance.runner.result import Result, estimate_of
from balance.runner.stopping import doubling
from balance.runner.workers import Cell, Workers
from balance.scenario.model import Scenario, show_value
from balance.stats.intervals import CONFIDENCE, Estimate
from balance.stats.verdicts import Verdict, corrected_confidence, judge, worst
from balance.studies.gate.cases import banded_metric
from balance.studies.space import dimensions, evaluate
from balance.studies.tune.search import Knob, Miss, Search, Setting
from balance.studies.tune.spec import Target, TuningFile

_RUNS_DIVISOR = 20
_FINALISTS = 4
_CONFIRMING_FACTORS = 2, 16
_FRESH_SEED_OFFSET = 1_000_003


@dataclass(frozen=True)
class Goal:
    """One target in one scenario."""

    scenario: str
    target: Target
    metric: Metric

    def estimate(self, results: Mapping[str, Result], confidence: float = CONFIDENCE) -> Estimate:
        return estimate_of(results[self.scenario], self.metric, confidence)

    def miss(self, found: Estimate) -> Miss:
        """As a share of the band's width, or of its one limit, so that targets in different units add up."""
        least, most = self.target.limits
        if math.isnan(found.low):
            return Miss(math.inf, math.inf)
        scale = (most - least if math.isfinite(most - least) else min(abs(least), abs(most))) or 1.0
        safe = judge(found, least, most) == "pass"
        outside = (
            max(0.0, least - found.estimate, found.estimate - most),
            max(least - found.low, found.high - most),
        )
        return Miss(0.0, 0.0) if safe else Miss(outside[0] / scale, outside[1] / scale)


@dataclass(frozen=True)
class Problem:
    name: str
    question: str
    scenarios: dict[str, Scenario]
    server_files: list[Path]
    knobs: list[Knob]
    goals: list[Goal]
    runs: int
    seed: int
    budget: int

    def values(self, setting: Setting) -> dict[str, Any]:
        return {knob.key: knob.values[index] for knob, index in zip(self.knobs, setting, strict=True)}

    def tuned(self, setting: Setting) -> dict[str, Scenario]:
        return {
            name: scenario.changed(self.values(setting), "tune") for name, scenario in self.scenarios.items()
        }


@dataclass(frozen=True, repr=False)
class Tuning:
    """`met` says whether fresh runs confirmed every target. If not, `values` is the nearest setting found."""

    verdict: Verdict
    values: dict[str, Any]
    scenarios: dict[str, Scenario]
    tried: int
    exhaustive: bool
    problem: Problem
    _rows: list[dict[str, Any]]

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

    def _repr_html_(self) -> str:
        return to_html(tuning_sections(self))


def tune(
    source: StudyLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Tuning:
    """Find the smallest change that meets the targets of a tuning file, or of a dict of the same shape."""
    return solve(open_problem(source, None, runs, seed), Workers(jobs, scheduler, progress=progress))


def open_problem(
    source: StudyLike, overrides: Mapping[str, Any] | None, runs: int | None, seed: int | None
) -> Problem:
    file = StudyFile.open(source, "tuning")
    settings = file.validated(TuningFile)
    drafts = file.drafts(settings.scenarios, overrides)
    scenarios = {name: draft.build(name) for name, draft in drafts.items()}
    if not settings.targets:
        raise file.error("there are no targets. Add [[targets]] with a metric and min, max or both.")
    for number, target in enumerate(settings.targets, 1):
        if target.scenario is not None:
            file.require_scenario(target.scenario, scenarios, f"target {number}")
    try:
        knobs = _knobs(settings.vary, list(scenarios.values()))
        goals = [
            Goal(name, target, banded_metric(target, scenario))
            for target in settings.targets
            for name, scenario in scenarios.items()
            if target.scenario in (None, name)
        ]
    except InputError as error:
        raise file.error(str(error)) from None
    usual_runs = max(
        LEAST_RUNS_FOR_A_VERDICT,
        game_named(next(iter(scenarios.values())).game).default_runs // _RUNS_DIVISOR,
    )
    runs = whole_number(
        "runs",
        settings.runs or usual_runs if runs is None else runs,
        LEAST_RUNS_FOR_A_VERDICT,
        MAX_RUNS // 100,
    )
    seed = settings.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    servers = list(dict.fromkeys(draft.server_path for draft in drafts.values() if draft.server_path))
    return Problem(
        file.name, settings.question, scenarios, servers, knobs, goals, runs, seed, settings.budget
    )


def _knobs(vary: Mapping[str, Any], scenarios: Sequence[Scenario]) -> list[Knob]:
    space, *_ = (dimensions(scenario, vary) for scenario in scenarios)
    # A choice is checked, and spelt, as the scenario would have it.
    space = [
        replace(
            one,
            choices=tuple(scenarios[0].changed({one.key: value}, "vary")[one.key] for value in one.choices),
        )
        for one in space
    ]
    return [Knob.of(one, [scenario[one.key] for scenario in scenarios]) for one in space]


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
                problem.knobs, partial(_assess, problem, workers, advance), problem.budget, problem.seed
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
) -> list[Miss]:
    valid = {}
    for setting in settings:
        with suppress(InputError):  # values that cannot go together are simply no answer
            valid[setting] = problem.tuned(setting)
    scenarios = [scenario for named in valid.values() for scenario in named.values()]
    played = iter(evaluate(scenarios, problem.runs, problem.seed, workers, "", quiet=True))
    misses = {}
    for setting, named in valid.items():
        results = {name: next(played) for name in named}
        misses[setting] = Miss(
            *map(sum, zip(*(goal.miss(goal.estimate(results)) for goal in problem.goals), strict=True))
        )
    advance(len(settings))
    return [misses.get(setting, Miss(math.inf, math.inf)) for setting in settings]


def _confirm(
    problem: Problem, setting: Setting, seed: int, attempts: int, workers: Workers
) -> tuple[list[Verdict], dict[str, Result]]:
    """The search picked what looked best on its own luck, so only fresh luck can vouch for it."""
    looks = doubling(*(factor * problem.runs for factor in _CONFIRMING_FACTORS))
    confidence = corrected_confidence(len(problem.goals) * len(looks) * attempts)
    cells = {
        name: Cell(scenario, seed, keep_raids=False) for name, scenario in problem.tuned(setting).items()
    }
    for runs in looks:
        workers.fill([(cell, runs) for cell in cells.values()], "Confirming")
        results = {name: cell.result(runs) for name, cell in cells.items()}
        estimates = [(goal, goal.estimate(results, confidence)) for goal in problem.goals]
        verdicts: list[Verdict] = [
            "fail" if math.isnan(found.estimate) else judge(found, *goal.target.limits)
            for goal, found in estimates
        ]
        if worst(verdicts) != "inconclusive":
            break
    return verdicts, results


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


def tuning_sections(study: Tuning) -> list[Section]:
    today = study.problem.scenarios.values()
    values = [
        [key, " / ".join(dict.fromkeys(show_value(one[key]) for one in today)), show_value(value)]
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
            f"{row.runs:,}",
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
    ]
    return [Section(f"Tuning {study.problem.name}", blocks)]

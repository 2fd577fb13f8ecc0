"""A tuning as read from its file: the variables to search, and the goals to meet."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from balance.contract import Metric
from balance.core.errors import InputError, whole_number
from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, StudyFile, StudyLike
from balance.registry import game_of
from balance.runner.cells import study_notes
from balance.runner.result import Result, estimate_of
from balance.scenario.model import Scenario
from balance.stats.intervals import CONFIDENCE, Estimate
from balance.stats.verdicts import judge
from balance.studies.bands import banded_metric
from balance.studies.space import dimensions
from balance.studies.tune.search import Setting, Variable, Violation
from balance.studies.tune.spec import Target, TuningFile

_RUNS_DIVISOR = 20


@dataclass(frozen=True)
class Goal:
    """One target in one scenario."""

    scenario: str
    target: Target
    metric: Metric

    def estimate(self, results: Mapping[str, Result], confidence: float = CONFIDENCE) -> Estimate:
        return estimate_of(results[self.scenario], self.metric, confidence)

    def violation(self, found: Estimate) -> Violation:
        """As a share of the band's width, or of its one limit, so that targets in different units add up."""
        least, most = self.target.limits
        if math.isnan(found.low):
            return Violation(math.inf, math.inf)
        scale = (most - least if math.isfinite(most - least) else min(abs(least), abs(most))) or 1.0
        safe = judge(found, least, most) == "pass"
        outside = (
            max(0.0, least - found.estimate, found.estimate - most),
            max(least - found.low, found.high - most),
        )
        return Violation(0.0, 0.0) if safe else Violation(outside[0] / scale, outside[1] / scale)


@dataclass(frozen=True)
class Problem:
    name: str
    question: str
    scenarios: dict[str, Scenario]
    variables: list[Variable]
    goals: list[Goal]
    runs: int
    seed: int
    budget: int
    left_out: list[str]

    def values(self, setting: Setting) -> dict[str, Any]:
        return {
            variable.key: variable.values[index]
            for variable, index in zip(self.variables, setting, strict=True)
        }

    def tuned(self, setting: Setting) -> dict[str, Scenario]:
        return {
            name: scenario.changed(self.values(setting), "tune") for name, scenario in self.scenarios.items()
        }

    def notes(self) -> list[str]:
        """Gather the warnings. One variable can wake another, so a key is idle only if it is at both extremes too."""
        scenarios = list(self.scenarios.values())
        for end in (0, -1):
            with suppress(InputError):
                scenarios += self.tuned((end,) * len(self.variables)).values()
        return [*self.left_out, *study_notes(scenarios, [variable.key for variable in self.variables])]


def open_problem(
    source: StudyLike, overrides: Mapping[str, Any] | None, runs: int | None, seed: int | None
) -> Problem:
    file, left_out = StudyFile.open(source, "tuning").with_every_case("targets", overrides)
    settings = file.validated(TuningFile)
    drafts = file.drafts(settings.scenarios, overrides)
    scenarios = {name: draft.build(name) for name, draft in drafts.items()}
    if not settings.targets:
        raise file.error("there are no targets. Add [[targets]] with a metric and min, max or both.")
    for number, target in enumerate(settings.targets, 1):
        if target.scenario is not None:
            file.require_scenario(target.scenario, scenarios, f"target {number}")
    try:
        variables = _variables(settings.vary, list(scenarios.values()))
        goals = [
            Goal(name, target, banded_metric(target, scenario))
            for target in settings.targets
            for name, scenario in scenarios.items()
            if target.scenario in (None, name)
        ]
    except InputError as error:
        raise file.error(str(error)) from None
    usual_runs = max(
        MIN_RUNS_FOR_A_VERDICT,
        game_of(next(iter(scenarios.values()))).default_runs // _RUNS_DIVISOR,
    )
    runs = whole_number(
        "runs",
        settings.runs or usual_runs if runs is None else runs,
        MIN_RUNS_FOR_A_VERDICT,
        MAX_RUNS // 100,
    )
    seed = settings.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    return Problem(
        file.name, settings.question, scenarios, variables, goals, runs, seed, settings.budget, left_out
    )


def _variables(vary: Mapping[str, Any], scenarios: Sequence[Scenario]) -> list[Variable]:
    space, *_ = (dimensions(scenario, vary) for scenario in scenarios)
    # A choice is checked, and spelt, as the scenario would have it.
    space = [
        replace(
            one,
            choices=tuple(scenarios[0].changed({one.key: value}, "vary")[one.key] for value in one.choices),
        )
        for one in space
    ]
    return [Variable.of(one, [scenario[one.key] for scenario in scenarios]) for one in space]

"""Simulating a tuning's settings: a few runs each for the search, and fresh runs to confirm a candidate."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from balance.core.errors import InputError
from balance.loading.studies import MAX_SEED
from balance.run.result import Result
from balance.run.stopping import checkpoints_for, needs_more_runs
from balance.run.workers import Cell, Workers
from balance.scenario.model import Scenario
from balance.stats.verdicts import Verdict, corrected_confidence, runs_to_decide, worst
from balance.studies.bands import verdict_of
from balance.studies.lineup import with_joined
from balance.studies.tune.problem import Goal, Problem
from balance.studies.tune.search import FIRST_RUNS
from balance.studies.tune.surrogates import Observation
from balance.studies.tune.variables import Setting

_CONFIRMING_FACTORS = 2, 64
_FRESH_SEED_OFFSET = 1_000_003
_FUTILE = 4  # abandon a candidate that would need this many times the maximum runs


class Attempt(NamedTuple):
    """A candidate's confirmation: a verdict for each goal, and the fresh results by scenario."""

    setting: Setting
    verdicts: list[Verdict]
    results: dict[str, Result]


class Evaluator:
    """Simulates a tuning's settings, and keeps their runs so that none is simulated twice."""

    def __init__(
        self, problem: Problem, workers: Workers, advance: Callable[[int], None] = lambda _: None
    ) -> None:
        self._problem, self._workers, self._advance = problem, workers, advance
        self._cells: dict[tuple[Scenario, type, int], Cell] = {}
        self._seeds: dict[Setting, int] = {}

    @property
    def runs(self) -> int:
        return sum(cell.tables.stored for cell in self._cells.values())

    def today(self) -> dict[str, Result]:
        problem = self._problem
        return self._play(
            {name: one.scenario for name, one in problem.members.items()}, problem.seed, problem.runs
        )

    def _play(self, scenarios: Mapping[str, Scenario], seed: int, runs: int) -> dict[str, Result]:
        cells = self._cells_of(scenarios, seed)
        self._workers.fill([(cell, runs) for cell in cells], quiet=True)
        results = {name: cell.result(runs) for name, cell in zip(scenarios, cells, strict=True)}
        return with_joined(results, (goal.measure for goal in self._problem.goals))

    def measure(self, setting: Setting, runs: int) -> Observation:
        """Simulate a setting on its own seed, so that the settings' errors are independent for the surrogate."""
        if setting not in self._seeds:
            self._seeds[setting] = (self._problem.seed + len(self._seeds)) % MAX_SEED
            self._advance(1)
        try:
            scenarios = self._problem.tuned_members(setting)
        except InputError:  # an invalid combination of values is an infeasible setting
            return Observation(0)
        observation = self._problem.observation(self._play(scenarios, self._seeds[setting], runs))
        if (
            not observation.estimates and FIRST_RUNS <= runs < self._problem.runs
        ):  # the metric may have data in only a few runs
            return self.measure(setting, self._problem.runs)
        return observation

    def confirm(self, setting: Setting, attempt: int, parts: int = 1) -> Attempt:
        """Judge a candidate on a fresh seed, since the search's own estimates have selection bias.

        A false pass needs one particular limit to be misjudged, so the goals need no correction (an
        intersection-union test). Each attempt spends half of what is left of the 5 % error rate, which is
        shared among the `parts` of a tuning that are searched separately.
        """
        problem = self._problem
        first, budget = (factor * problem.runs for factor in _CONFIRMING_FACTORS)
        checkpoints = checkpoints_for([goal.metric for goal in problem.goals], first, budget)
        confidence = corrected_confidence(parts * len(checkpoints) * 2 ** (attempt - 1))

        def judged(goal: Goal, named: Mapping[str, Result]) -> tuple[Verdict, float]:
            found, result = goal.estimate(named, confidence), named[goal.scenario]
            if math.isnan(found.estimate):
                return "fail", 0
            last = result.count == checkpoints[-1]
            if not goal.target:
                return "inconclusive" if needs_more_runs(result, goal.metric) and not last else "pass", 0
            verdict = verdict_of(result, goal.metric, found, goal.limits, confidence, last)
            needed = runs_to_decide(found, *goal.limits, result.count) if verdict == "inconclusive" else 0
            return verdict, needed if math.isfinite(needed) else 0

        seed = (problem.seed + attempt * _FRESH_SEED_OFFSET) % MAX_SEED
        cells = dict(zip(problem.members, self._cells_of(problem.tuned_members(setting), seed), strict=True))
        named, pending = dict[str, Result](), problem.goals
        for runs in checkpoints:
            playing = {name: cells[name] for goal in pending for name in goal.measure.members}
            self._workers.fill([(cell, runs) for cell in playing.values()], "Confirming")
            results = with_joined(
                {name: cell.result(runs) for name, cell in playing.items()},
                (goal.measure for goal in pending),
            )
            named |= {goal.scenario: results[goal.scenario] for goal in pending}
            verdicts, needed = zip(*(judged(goal, named) for goal in problem.goals), strict=True)
            is_futile = runs >= 8 * problem.runs and max(needed) > _FUTILE * checkpoints[-1]
            if worst(verdicts) != "inconclusive" or is_futile:
                break
            # A scenario or pairing whose goals have all passed gets no more runs.
            undecided = {
                goal.scenario for goal, one in zip(problem.goals, verdicts, strict=True) if one != "pass"
            }
            pending = [goal for goal in pending if goal.scenario in undecided]
        return Attempt(setting, list(verdicts), named)

    def _cells_of(self, scenarios: Mapping[str, Scenario], seed: int) -> list[Cell]:
        return [
            self._cells.setdefault((one, type(one), seed), Cell(one, seed, keep_details=False))
            for one in scenarios.values()
        ]

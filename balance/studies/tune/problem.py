"""The format of a tuning file, and reading one into variables to search and goals to meet."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from balance.core.errors import InputError, whole_number
from balance.game import Metric
from balance.game.registry import game_of
from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, Band, StudyFile, StudyLike
from balance.run.estimates import estimate_of, moments_of
from balance.run.metrics import level_of
from balance.run.result import Result
from balance.run.workers import Workers
from balance.scenario.edits import is_edit, matching, places
from balance.scenario.model import Scenario
from balance.scenario.parameters import Group, chosen
from balance.scenario.validation import Conflict
from balance.stats.intervals import CONFIDENCE, UNBOUNDED, Bounds, Estimate, z_quantile
from balance.studies.inactive import Inactive, identical_runs, study_notes
from balance.studies.lineup import EXPANDING_KEYS, Lineup, Measure, Member
from balance.studies.space import dimensions, evaluate, ranges_by_key
from balance.studies.tune.surrogates import Constraint, Observation
from balance.studies.tune.variables import Setting, Variable

_RUNS_DIVISOR = 20
_PROBE_RUNS = 10


class Target(Band):
    scenario: str | None = chosen(None, "The scenario that must meet it; none means every one.")
    target: float | None = chosen(None, "The value to hit.")
    tolerance: float | None = chosen(None, "How far from the target the metric may lie.", "", (1e-12, 1e12))

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.target is None) != (self.tolerance is None):
            raise Conflict("target and tolerance go together: give both.")
        if self.has_band == (self.target is not None):
            raise Conflict("give min, max or both; or else target and tolerance.")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        if self.target is None or self.tolerance is None:
            return super().limits
        return float(f"{self.target - self.tolerance:.15g}"), float(f"{self.target + self.tolerance:.15g}")


class TuningFile(Group):
    question: str = chosen("", "What the study asks.")
    runs: int | None = chosen(
        None, "The precision of the search, in runs.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS // 100)
    )
    seed: int = chosen(1, "The seed.", "", (0, MAX_SEED))
    budget: int = chosen(300, "The most settings to try.", "", (10, 5000))
    scenarios: dict[str, Any] = chosen({}, "Scenarios by name, as they are today.")
    vary: dict[str, Any] = chosen({}, "Each key that may change, with its [low, high] or its choices.")
    targets: tuple[Target, ...] = chosen((), "The targets.")
    maximize: str | None = chosen(None, "A metric to make as high as the targets allow.")
    minimize: str | None = chosen(None, "A metric to make as low as the targets allow.")

    @model_validator(mode="after")
    def _one_objective(self) -> Self:
        if self.maximize is not None and self.minimize is not None:
            raise Conflict("give maximize or minimize, not both. To weigh two metrics, write an expression.")
        return self


@dataclass(frozen=True)
class Goal:
    """One target on one measure, or the objective there, for which `sign` is 1 to minimize and -1 to maximize.

    `ignores` has the indices of the variables that belong to other scenarios, or to options that do not play.
    """

    measure: Measure
    target: Target | None
    sign: int = 0
    ignores: tuple[int, ...] = ()

    @property
    def scenario(self) -> str:
        return self.measure.name

    @property
    def metric(self) -> Metric:
        return self.measure.metric

    @property
    def limits(self) -> Bounds:
        return self.target.limits if self.target else UNBOUNDED

    @property
    def constraint(self) -> Constraint:
        centred = self.target is not None and self.target.target is not None
        return Constraint(
            *self.limits, centred, self.metric.binary and not self.sign, self.sign, self.ignores
        )

    def estimate(self, results: Mapping[str, Result], confidence: float = CONFIDENCE) -> Estimate:
        return estimate_of(results[self.scenario], self.metric, confidence)

    def error(self, results: Mapping[str, Result]) -> float:
        """Return the estimate's standard error.

        For a quantile or a constant sample, it is derived from the interval.
        """
        moments, width = moments_of(results[self.scenario], self.metric), self.estimate(results).half_width
        if (level_of(self.metric) or moments.constant) and math.isfinite(width):
            return width / z_quantile()
        return moments.standard_error * (math.sqrt(moments.count) if level_of(self.metric) else 1)


@dataclass(frozen=True)
class Problem:
    """A validated tuning. `members` are its `scenarios` with their grids and matchups expanded.

    `budget` is the most settings to try, and `left_out` warns of cases that were skipped.
    """

    name: str
    question: str
    scenarios: dict[str, Scenario]
    members: dict[str, Member]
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

    def values_in(self, scenario: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """Pick out one scenario's values, by its own keys. One that is given for it alone wins."""
        variables = sorted(self.variables, key=lambda one: one.scenario is not None)
        return {one.parameter: values[one.key] for one in variables if one.scenario in (None, scenario)}

    def tuned(self, setting: Setting) -> dict[str, Scenario]:
        values = self.values(setting)
        return {
            name: one.changed(self.values_in(name, values), "tune") for name, one in self.scenarios.items()
        }

    def tuned_members(self, setting: Setting) -> dict[str, Scenario]:
        values = self.values(setting)
        return {
            name: one.scenario.changed(self.values_in(one.owner, values), "tune")
            for name, one in self.members.items()
        }

    def parts(self) -> list["Part"]:
        """Split the problem where no variable and no goal joins its scenarios, as with a knob for each level."""
        owners = [{self.members[name].owner for name in goal.measure.members} for goal in self.goals]
        groups: list[set[str]] = []
        for joined in [*owners, *({*self.scenarios} for one in self.variables if one.scenario is None)]:
            touched = [group for group in groups if group & joined]
            groups = [*(group for group in groups if group not in touched), joined.union(*touched)]
        parts = []
        for group in groups:
            keys = [at for at, one in enumerate(self.variables) if one.scenario in (None, *group)]
            goals = [index for index, names in enumerate(owners) if names <= group]
            own = replace(
                self,
                scenarios={name: one for name, one in self.scenarios.items() if name in group},
                members={name: one for name, one in self.members.items() if one.owner in group},
                variables=[self.variables[at] for at in keys],
                goals=[
                    replace(goal, ignores=tuple(keys.index(at) for at in goal.ignores if at in keys))
                    for goal in map(self.goals.__getitem__, goals)
                ],
            )
            parts.append(Part(own, keys, goals))
        return parts

    def observation(self, results: Mapping[str, Result]) -> Observation:
        runs, errors = (
            min(one.count for one in results.values()),
            [goal.error(results) for goal in self.goals],
        )
        if any(map(math.isnan, errors)):
            return Observation(runs)
        return Observation(runs, [goal.estimate(results) for goal in self.goals], errors)

    def notes(self, inactive: Inactive) -> list[str]:
        varied = [key for one in self.variables for key in (one.key, one.parameter)]
        return [
            *self.left_out,
            *study_notes([one.scenario for one in self.members.values()], varied, inactive),
        ]

    def inactive_variables(self, workers: Workers) -> Inactive:
        """Probe each variable with a few runs, and find those that changed none of them.

        One variable can switch another on, so each is moved with the others as they are today, all at their
        lowest and all at their highest. The probe stops at the first run that differs.
        """
        count = len(self.variables)
        starts = dict.fromkeys([tuple(one.home for one in self.variables), (0,) * count, (-1,) * count])

        @cache
        def probe(setting: Setting) -> list[Result]:
            return evaluate(
                list(self.tuned_members(setting).values()), _PROBE_RUNS, self.seed, workers, "", quiet=True
            )

        def pairs(at: int, variable: Variable) -> Iterator[tuple[Result, Result]]:
            last = len(variable.values) - 1
            for start in starts:
                for index in (0, last) if variable.numbers else range(last + 1):
                    if index != start[at] % (last + 1):
                        with suppress(InputError):  # these values cannot go together
                            yield from zip(
                                probe(start), probe((*start[:at], index, *start[at + 1 :])), strict=True
                            )

        compared = {one.key: identical_runs(pairs(at, one)) for at, one in enumerate(self.variables)}
        return {key: runs for key, runs in compared.items() if runs}


class Part(NamedTuple):
    """A problem that can be solved alone, with the indices that its variables and goals have in the whole."""

    problem: Problem
    variables: list[int]
    goals: list[int]


def open_problem(
    source: StudyLike, overrides: Mapping[str, Any] | None, runs: int | None, seed: int | None
) -> Problem:
    """Read and validate a tuning file. The other arguments override what the file says."""
    file, left_out = StudyFile.open(source, "tuning").with_every_case("targets", overrides, EXPANDING_KEYS)
    settings = file.validated(TuningFile)
    lineup = Lineup(file, settings.scenarios, overrides)
    scenarios = lineup.scenarios
    objective, sign = (settings.minimize, 1) if settings.maximize is None else (settings.maximize, -1)
    if not settings.targets and objective is None:
        raise file.error(
            "there are no targets. Add [[targets]] with a metric and its limits, or maximize or minimize."
        )
    for number, target in enumerate(settings.targets, 1):
        if target.scenario is not None:
            file.require_scenario(target.scenario, scenarios, f"target {number}")
    try:
        variables = _variables(settings.vary, lineup)
        goals = [
            Goal(one, target)
            for target in settings.targets
            for one in lineup.measures(target.scenario, target)
        ]
        if objective is not None:
            goals += [Goal(one, None, sign) for one in lineup.measures(None, Band(metric=objective))]
        goals = [replace(goal, ignores=_ignored(goal, variables, lineup)) for goal in goals]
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
        file.name,
        settings.question,
        scenarios,
        lineup.members,
        variables,
        goals,
        runs,
        seed,
        settings.budget,
        left_out,
    )


def _ignored(goal: Goal, variables: Sequence[Variable], lineup: Lineup) -> tuple[int, ...]:
    members = [lineup.members[name] for name in goal.measure.members]
    return tuple(
        at
        for at, variable in enumerate(variables)
        if all(
            variable.scenario not in (None, one.owner)
            or one.absent.intersection(variable.parameter.split("."))
            for one in members
        )
    )


def _variables(vary: Mapping[str, Any], lineup: Lineup) -> list[Variable]:
    if not (ranges := ranges_by_key(vary)):
        raise InputError("No key is given to vary.")
    found: dict[str, Variable] = {}
    for key, given in ranges:
        if key in found:
            raise InputError(f"The key {key} is given twice.")
        owner = _owner_of(str(key), lineup.scenarios)
        parameter = key if owner is None else key.removeprefix(f"{owner}.")
        scenarios = [one for name, one in lineup.scenarios.items() if owner in (None, name)]
        found[key] = replace(_variable(parameter, given, scenarios), key=key, scenario=owner)
        for name, member in lineup.members.items():
            if owner in (None, member.owner) and any(fnmatchcase(one, parameter) for one in member.values):
                raise InputError(f"{key} cannot vary, as it is set for {name}. Drop one of the two.")
    return list(found.values())


def _owner_of(key: str, scenarios: Mapping[str, Scenario]) -> str | None:
    """Name the scenario that a key starts with, unless the whole key is one of the game's own."""
    owner = max((name for name in scenarios if key.startswith(f"{name}.")), key=len, default=None)
    for scenario in scenarios.values() if owner else ():
        with suppress(InputError):
            matching(key, places(scenario))
            return None
    return owner


def _variable(key: str, given: Any, scenarios: Sequence[Scenario]) -> Variable:
    (dimension,), *_ = (dimensions(scenario, {key: given}) for scenario in scenarios)

    def as_value(choice: Any) -> Any:
        """Check a choice, and spell it as the scenario would."""
        changed = scenarios[0].changed({key: choice}, "vary")
        return choice if is_edit(key, choice) else changed[key]

    return Variable.of(
        replace(dimension, choices=tuple(map(as_value, dimension.choices))),
        [place for scenario in scenarios for place in matching(key, places(scenario)).values()],
    )

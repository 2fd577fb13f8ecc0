"""Listing the possible moves, and ranking them by successive halving, so that weak moves cost few runs."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from balance.core.errors import InputError, brief
from balance.game import UNBOUNDED, Changes, Metric
from balance.game.registry import game_of
from balance.run.result import Result
from balance.run.stopping import doubling
from balance.run.workers import Cell, Workers
from balance.scenario.model import Parameter, Scenario, show_value
from balance.scenario.parameters import likely_most
from balance.stats.intervals import Estimate
from balance.studies.compare import difference

_STEP = 0.1
_ORIGIN = "advice"
_FIRST_RUNS, _ROUNDS = 16, 4
_KEPT_SHARE, _FINALISTS = 0.4, 4
Offer = Callable[[Any], Changes | None]


def offered(scenario: Scenario, offer: Offer) -> dict[str, Scenario]:
    """Apply each move to a scenario, leaving out duplicates, moves that change nothing and invalid moves."""
    moves = offer(scenario)
    moves = dict(_parameter_steps(scenario)) if moves is None else moves
    if not isinstance(moves, Mapping) or not all(isinstance(values, Mapping) for values in moves.values()):
        raise InputError(
            f"Moves are a dict of names, each with a dict of keys and values, not {brief(moves)}."
        )
    found: dict[str, tuple[str, Scenario]] = {}
    refusals = []
    for name, values in moves.items():
        try:
            after = scenario.changed(values, _ORIGIN)
        except InputError as error:
            refusals.append(f"{name}: {error}")
        else:
            found.setdefault(after.fingerprint(), (str(name), after))
    if refusals and not found:
        raise InputError(f"No move can be made. {refusals[0]}")
    found.pop(scenario.fingerprint(), None)
    return dict(found.values())


def _parameter_steps(scenario: Scenario) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the default moves: one step in each direction for every chosen parameter except the horizon."""
    for one in scenario.parameters():
        if one.declared.source == "chosen" and one.key != game_of(scenario).horizon:
            for value in _neighbours(one):
                yield f"Set {one.key} to {show_value(value)}", {one.key: value}


def _neighbours(parameter: Parameter) -> list[Any]:
    value, declared = parameter.value, parameter.declared
    if declared.choices or isinstance(value, bool):
        return list(declared.choices) or [not value]
    if not isinstance(value, int | float):
        return []
    low, high = declared.limits or (value - abs(value), value + abs(value))
    step = _STEP * min(high - low, 10 * abs(value) or high - low)
    step = step if isinstance(value, float) else max(1, round(step))
    ends = [round(value + sign * step, 9) for sign in (1, -1)]
    if declared.limits:
        return [min(high, max(low, end)) for end in ends]
    return [min(end, float(likely_most(value))) for end in ends]


@dataclass(frozen=True)
class Objective:
    """A metric to raise or lower. `guide` is an optional, less noisy measure of progress, where higher is better."""

    metric: Metric
    minimize: bool
    guide: Metric | None

    def gain(self, before: Result, after: Result) -> Estimate:
        """Estimate the improvement from `before` to `after`.

        A mean is treated as unbounded, so its pseudo-observation is the most extreme value seen. One at the metric's
        bound would hide every small gain, such as a tenth of a point on a loss of 1 %.
        """
        metric = self.metric if self.metric.binary else replace(self.metric, bounds=UNBOUNDED)
        return difference(*((after, before) if self.minimize else (before, after)), metric)

    def guide_gain(self, before: Result, after: Result) -> Estimate:
        return difference(before, after, self.guide) if self.guide else Estimate(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Standing:
    """One move's gains over the starting scenario, estimated from `runs` runs."""

    gain: Estimate
    guide: Estimate
    runs: int


def race(
    start: Scenario,
    entrants: Mapping[str, Scenario],
    objective: Objective,
    runs: int,
    seed: int,
    workers: Workers,
) -> tuple[dict[str, Standing], list[str]]:
    """Run successive halving (Karnin, Koren and Somekh, 2013) with common random numbers, up to `runs` each.

    Returns every entrant's standing, the highest gain first, and the finalists, the most promising first.
    """
    base, cells = (
        Cell(start, seed, keep_details=False),
        {name: Cell(one, seed, keep_details=False) for name, one in entrants.items()},
    )
    standings: dict[str, Standing] = {}

    def play(names: list[str], count: int) -> None:
        workers.fill(
            [(cell, count) for cell in (base, *map(cells.__getitem__, names))], f"Racing {len(names)} moves"
        )
        before = base.result(count)
        for name in names:
            after = cells[name].result(count)
            standings[name] = Standing(
                objective.gain(before, after), objective.guide_gain(before, after), count
            )

    field = list(entrants)
    for count in doubling(min(runs, max(_FIRST_RUNS, runs >> _ROUNDS)), runs):
        play(field, count)
        field = _by_promise(field, standings)[: max(_FINALISTS, math.ceil(_KEPT_SHARE * len(field)))]
    # An eliminated move may lead by luck in its few runs, so simulate it further.
    while standings[leader := _by_gain(standings)[0]].runs < runs:
        play([leader], min(runs, 2 * standings[leader].runs))
    finalists = _by_promise([name for name, one in standings.items() if one.runs == runs], standings)
    return {name: standings[name] for name in _by_gain(standings)}, finalists[:_FINALISTS]


def _by_gain(standings: Mapping[str, Standing]) -> list[str]:
    def key(name: str) -> list[float]:
        one = standings[name]
        return np.nan_to_num([-one.gain.estimate, -one.runs, -one.guide.estimate], nan=np.inf).tolist()  # type: ignore[no-any-return]

    return sorted(standings, key=key)


def _by_promise(names: list[str], standings: Mapping[str, Standing]) -> list[str]:
    """Rank moves by both gains, each divided by its standard deviation, since a rare win says little in few runs."""
    gains = np.nan_to_num([(standings[name].gain.estimate, standings[name].guide.estimate) for name in names])
    spread = gains.std(axis=0)
    scores = (gains / np.where(spread > 0, spread, 1)) @ [2, 1]
    return [names[index] for index in np.argsort(-scores, kind="stable")]

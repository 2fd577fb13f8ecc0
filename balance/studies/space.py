"""Keys that a study may vary, and sampling their ranges."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest
from balance.loading.scenarios import load
from balance.loading.studies import dotted
from balance.registry import game_of
from balance.runner.result import Result
from balance.runner.workers import Cell, Workers
from balance.scenario.model import Scenario


@dataclass(frozen=True)
class Dimension:
    """A key with a range of whole or real numbers, or with `choices`."""

    key: str
    low: float = 0
    high: float = 0
    whole: bool = False
    choices: tuple[Any, ...] = ()

    def at(self, fraction: float) -> Any:
        """The value so far along, from 0 to 1. Whole numbers and choices each get an equal share."""
        if self.choices:
            return self.choices[min(int(fraction * len(self.choices)), len(self.choices) - 1)]
        if self.whole:
            return int(min(self.high, self.low + math.floor(fraction * (self.high - self.low + 1))))
        return float(
            min(self.high, max(self.low, float(f"{self.low + fraction * (self.high - self.low):.6g}")))
        )


def ranges_by_key(ranges: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return dotted(ranges, frozenset({"choices"}))


def dimensions(scenario: Scenario, ranges: Mapping[str, Any]) -> list[Dimension]:
    """Two numbers are a range. Any other list, or `{choices = [...]}`, gives choices. None is the plausible range."""
    declared = {parameter.key: parameter.declared for parameter in scenario.parameters()}
    found: dict[str, Dimension] = {}
    for key, given in ranges_by_key(ranges):
        if key not in declared:
            raise InputError(f"Unknown key {brief(key)}. {suggest(str(key), declared)}")
        if key in found:
            raise InputError(f"The key {key} is given twice.")
        values = (
            given["choices"] if isinstance(given, Mapping) and given else given or declared[key].plausible
        )
        if not isinstance(values, list | tuple) or len(values) < 2:
            raise InputError(f"{key} needs a range, [low, high], or a list of at least two choices.")
        numeric = all(isinstance(value, Real) and not isinstance(value, bool) for value in values)
        if isinstance(given, Mapping) or len(values) != 2 or not numeric:
            found[key] = Dimension(key, choices=tuple(values))
            continue
        (low, high), whole = values, float not in declared[key].kinds
        least, most = declared[key].limits or (-math.inf, math.inf)
        if (
            not least <= low < high <= most
            or (whole and (low % 1 or high % 1))
            or not {int, float} & set(declared[key].kinds)
        ):
            raise InputError(
                f"{key} cannot range from {low} to {high}: give low, then high, each {declared[key].allowed}."
            )
        found[key] = Dimension(key, low, high, whole)
    if not found:
        raise InputError("No key is given to vary.")
    return list(found.values())


def assumed_dimensions(*scenarios: Scenario) -> list[Dimension]:
    """The assumed parameters over their plausible ranges, except those that the user has set."""
    first, *others = scenarios
    values, other_values = first.values(), [other.values() for other in others]
    own = {key for one in scenarios for key, origin in one.origins.items() if origin.kind != "preset"}
    usual = load(game_of(first)).values()
    keys = [
        parameter.key
        for parameter in first.parameters()
        if parameter.declared.source == "assumed"
        and parameter.declared.plausible
        and isinstance(parameter.value, Real)
        and (parameter.key not in own or parameter.value == usual.get(parameter.key))
        and all(other.get(parameter.key) == values[parameter.key] for other in other_values)
    ]
    if not keys:
        raise InputError(
            f"{first.name} has no assumed parameter with a plausible range left to vary. Name some keys."
        )
    return dimensions(first, dict.fromkeys(keys))


def unit_sample(method: str, size: int, points: int, seed: int) -> NDArray[np.float64]:
    from scipy.stats import qmc

    engine = {"lhs": qmc.LatinHypercube, "sobol": qmc.Sobol}[method](size, rng=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The balance properties")  # any count is usable, if less even
        return np.asarray(engine.random(points))


def point(space: Sequence[Dimension], fractions: Iterable[float]) -> dict[str, Any]:
    return {
        dimension.key: dimension.at(fraction) for dimension, fraction in zip(space, fractions, strict=True)
    }


def evaluate(
    scenarios: Sequence[Scenario], runs: int, seed: int, workers: Workers, label: str, quiet: bool = False
) -> list[Result]:
    """Results with metrics but no raids, all with common random numbers. Equal scenarios are simulated once."""
    marks = [(type(scenario), scenario.fingerprint()) for scenario in scenarios]
    cells = {
        mark: Cell(scenario, seed, keep_raids=False) for mark, scenario in zip(marks, scenarios, strict=True)
    }
    workers.fill([(cell, runs) for cell in cells.values()], label, quiet)
    return [cells[mark].result(runs) for mark in marks]

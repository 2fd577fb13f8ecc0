"""The parameters that a study varies, and sampling their ranges."""

import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance.core.errors import InputError, brief
from balance.game.registry import game_of
from balance.loading.scenarios import load
from balance.loading.studies import dotted
from balance.run.result import Result
from balance.run.workers import Cell, Workers
from balance.scenario.edits import Place, Relative, matching, places
from balance.scenario.model import Scenario, provenance
from balance.scenario.parameters import likely_most

_EITHER_WAY = re.compile(r"±?(\d{1,6}(?:\.\d+)?) *%")
_USUAL_CHANGE = "10%"


@dataclass(frozen=True)
class Dimension:
    """One varied parameter, with a range of whole or real numbers, or with `choices`.

    The ends of a `relative` range are percentage changes.
    """

    key: str
    low: float = 0
    high: float = 0
    whole: bool = False
    choices: tuple[Any, ...] = ()
    relative: bool = False

    def at(self, fraction: float) -> Any:
        """Map a fraction from 0 to 1 to a value. Each whole number or choice gets an equal part of that interval."""
        if self.choices:
            return self.choices[min(int(fraction * len(self.choices)), len(self.choices) - 1)]
        if self.whole:
            return int(min(self.high, self.low + math.floor(fraction * (self.high - self.low + 1))))
        return self.as_value(
            min(self.high, max(self.low, float(f"{self.low + fraction * (self.high - self.low):.6g}")))
        )

    def as_value(self, number: float) -> float | str:
        """Convert a number in the range to a scenario's value: a float, or a relative edit such as "+5%"."""
        return (
            f"{np.format_float_positional(number + 0.0, trim='-', sign=True)}%"
            if self.relative
            else float(number)
        )


def ranges_by_key(ranges: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return dotted(ranges, frozenset({"choices"}))


def dimensions(scenario: Scenario, ranges: Mapping[str, Any]) -> list[Dimension]:
    """Parse each parameter's range or choices.

    Two numbers or two percentages are a range, and a single percentage means plus or minus that much. Any other list,
    or `{choices = [...]}`, gives choices. None means the plausible range, or ±10 % if there is none.
    """
    known, found = places(scenario), {}
    for one in scenario.parameters():  # a game may give a table's cell a range of its own
        known[one.key] = known[one.key]._replace(declared=one.declared)
    for key, given in ranges_by_key(ranges):
        if key in found:
            raise InputError(f"The key {key} is given twice.")
        found[key] = _dimension(key, given, list(matching(str(key), known).values()))
    if not found:
        raise InputError("No key is given to vary.")
    return list(found.values())


def _dimension(key: str, given: Any, named: Sequence[Place]) -> Dimension:
    declared, single = named[0].declared, "*" not in key
    values = (
        given["choices"] if isinstance(given, Mapping) and given else given or (single and declared.plausible)
    )
    either_way = _EITHER_WAY.fullmatch(str(values or (not given and _USUAL_CHANGE)))
    if either_way and (share := float(either_way[1])) and any(one.is_number and one.value for one in named):
        return _around(key, named[0], share / 100) if single else Dimension(key, -share, share, relative=True)
    if not isinstance(values, list | tuple) or len(values) < 2:
        cause = f", as a percentage of {brief(named[0].value)} gives none" if either_way else ""
        raise InputError(f"{key} needs a range, [low, high], or a list of at least two choices{cause}.")
    if isinstance(given, Mapping) or len(values) != 2:
        return Dimension(key, choices=tuple(values))
    first, last = map(Relative.of, values)
    if first and last and first.shift == last.shift == 0 and any(one.is_number for one in named):
        if first.factor >= last.factor:
            raise InputError(f"{key} cannot range from {values[0]} to {values[1]}: give low, then high.")
        return Dimension(
            key, round(100 * first.factor - 100, 9), round(100 * last.factor - 100, 9), relative=True
        )
    if first and last and first.factor == last.factor == 1 and named[0].is_number:
        if not single:
            raise InputError(
                f"{key} cannot range over amounts to add. Give percentages, or {{choices = [...]}}."
            )
        values = [named[0].value + one.shift for one in (first, last)]
        values = [int(one) if named[0].whole and one % 1 == 0 else one for one in values]
    if not all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        return Dimension(key, choices=tuple(values))
    (low, high), whole = values, any(one.whole for one in named)
    for one in named:
        least, most = one.declared.limits or (-math.inf, math.inf)
        if not least <= low < high <= most or (whole and (low % 1 or high % 1)) or not one.takes_numbers:
            raise InputError(
                f"{key} cannot range from {low} to {high}: give low, then high, each {one.declared.allowed}."
            )
    return Dimension(key, low, high, whole)


def require_movement(dimension: Dimension, named: Sequence[Place]) -> None:
    """Refuse a relative range that is so narrow that every value it matches rounds back to itself."""
    ends = [Relative(1 + end / 100) for end in (dimension.low, dimension.high)]
    if dimension.relative and not any(place.moved_by(end) for place in named for end in ends):
        raise InputError(
            f"{dimension.key} does not change from {dimension.at(0)} to {dimension.at(1)}, as whole numbers are "
            "rounded and 0 stays 0. Give a wider range, or a range of plain numbers."
        )


def _around(key: str, place: Place, share: float) -> Dimension:
    """Make a range of ± `share` around a parameter's value, within its limits. A whole number moves by at least 1."""
    least, most = place.declared.limits or (-math.inf, float(likely_most(place.value)))
    step = max(1, round(abs(place.value) * share)) if place.whole else abs(place.value) * share
    low, high = (float(f"{place.value + change:.12g}") for change in (-step, step))
    return Dimension(key, max(least, low), min(most, high), place.whole)


def assumed_dimensions(*scenarios: Scenario) -> list[Dimension]:
    """List the assumed and fitted parameters with their plausible ranges, except those that the user has set."""
    first, *others = scenarios
    values, other_values = first.values(), [other.values() for other in others]
    own = {
        key for one in scenarios for key, origin in provenance(one).origins.items() if origin.kind != "preset"
    }
    usual = load(game_of(first)).values()
    keys = [
        parameter.key
        for parameter in first.parameters()
        if parameter.declared.source in ("assumed", "fitted")
        and parameter.declared.plausible
        and (parameter.value is None or isinstance(parameter.value, Real))
        and (parameter.key not in own or parameter.value == usual.get(parameter.key))
        and all(other.get(parameter.key) == values[parameter.key] for other in other_values)
    ]
    if not keys:
        raise InputError(
            f"{first.name} has no assumed parameter with a plausible range left to vary. Name some keys."
        )
    return dimensions(first, dict.fromkeys(keys))


def unit_sample(method: str, size: int, points: int, seed: int) -> NDArray[np.float64]:
    """Draw points in the unit cube of `size` dimensions, by Latin hypercube ("lhs") or Sobol sequence ("sobol")."""
    from scipy.stats import qmc

    engine = {"lhs": qmc.LatinHypercube, "sobol": qmc.Sobol}[method](size, rng=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The balance properties")  # any count is usable, if less even
        return np.asarray(engine.random(points))


def point(space: Sequence[Dimension], fractions: Iterable[float]) -> dict[str, Any]:
    """Map a point in the unit cube to parameter values by key."""
    return {
        dimension.key: dimension.at(fraction) for dimension, fraction in zip(space, fractions, strict=True)
    }


def evaluate(
    scenarios: Sequence[Scenario], runs: int, seed: int, workers: Workers, label: str, quiet: bool = False
) -> list[Result]:
    """Simulate scenarios with common random numbers, keeping only their metrics. Equal scenarios share their runs."""
    marks = [(type(scenario), scenario.fingerprint()) for scenario in scenarios]
    cells = {
        mark: Cell(scenario, seed, keep_details=False)
        for mark, scenario in zip(marks, scenarios, strict=True)
    }
    workers.fill([(cell, runs) for cell in cells.values()], label, quiet)
    return [cells[mark].result(runs) for mark in marks]

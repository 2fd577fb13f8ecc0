"""Searching for the settings nearest to today's that meet some targets. Knows nothing of games."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from balance.studies.space import Dimension

Setting = tuple[int, ...]
"""An index into each variable's values."""

_MAX_LEVELS = 1000
_AT_ONCE = 8
_POPULATION = 16
_EVOLUTION_SHARE = 0.6


class Violation(NamedTuple):
    """How far the estimates, and their whole intervals, lie outside the targets. Zero meets them."""

    estimates: float
    intervals: float


@dataclass(frozen=True)
class Variable:
    """The values that one key may take, and how large a change each is: 1 is the width of its range."""

    key: str
    values: list[Any]
    changes: list[float]

    @classmethod
    def of(cls, dimension: Dimension, today: Sequence[Any]) -> "Variable":
        """`today` has the key's value in each scenario. A real number is searched in round steps."""
        if dimension.choices:
            values = list(dimension.choices)
            return cls(
                dimension.key, values, [float(np.mean([value != now for now in today])) for value in values]
            )
        low, high = dimension.low, dimension.high
        numbers = [now for now in today if isinstance(now, int | float)]
        step = 10.0 ** math.ceil(math.log10((high - low) / _MAX_LEVELS) + 1e-9)
        step = max(1, round(step)) if dimension.whole else step
        levels = (
            round(count * step, 12) for count in range(math.ceil(low / step), math.floor(high / step) + 1)
        )
        values = sorted(
            {
                (int if dimension.whole else float)(value)
                for value in (low, high, *levels, *numbers)
                if low <= value <= high
            }
        )
        changes = [
            float(np.mean([abs(value - now) for now in numbers or [low]])) / (high - low) for value in values
        ]
        return cls(dimension.key, values, changes)

    @property
    def home(self) -> int:
        return int(np.argmin(self.changes))

    @property
    def stride(self) -> int:
        return max(1, len(self.values) // 32)


@dataclass
class Search:
    """Tries every setting in order of change if the budget allows, and otherwise differential evolution."""

    variables: Sequence[Variable]
    assess: Callable[[list[Setting]], list[Violation]]
    budget: int
    seed: int
    tried: dict[Setting, Violation] = field(default_factory=dict)

    @property
    def exhaustive(self) -> bool:
        return math.prod(len(variable.values) for variable in self.variables) <= self.budget

    def change(self, setting: Setting) -> float:
        return round(
            sum(variable.changes[index] for variable, index in zip(self.variables, setting, strict=True)), 12
        )

    def cost(self, setting: Setting) -> float:
        """Any setting that safely meets the targets beats any that does not."""
        violation = self.tried.get(setting, Violation(math.inf, math.inf)).intervals
        return (
            self.change(setting)
            if violation == 0
            else 1e6 + min(violation, 1e6) + 1e-6 * self.change(setting)
        )

    def run(self) -> None:
        home = tuple(variable.home for variable in self.variables)
        self._try([home], self.budget)
        if self.tried[home].intervals == 0:
            return
        if self.exhaustive:
            self._try_in_order()
        else:
            self._evolve(home)
            self._refine()

    def _try(self, settings: Sequence[Setting], limit: float) -> None:
        new = [setting for setting in dict.fromkeys(settings) if setting not in self.tried]
        new = new[: max(0, int(limit) - len(self.tried))]
        self.tried.update(zip(new, self.assess(new), strict=True))

    def _try_in_order(self) -> None:
        settings = sorted(
            itertools.product(*(range(len(variable.values)) for variable in self.variables)), key=self.change
        )
        for first in range(0, len(settings), _AT_ONCE):
            self._try(settings[first : first + _AT_ONCE], self.budget)
            if any(violation.intervals == 0 for violation in self.tried.values()):
                return

    def _evolve(self, home: Setting) -> None:
        from scipy.optimize import differential_evolution

        limit = _EVOLUTION_SHARE * self.budget

        def costs(columns: Any) -> Any:
            settings = [tuple(map(round, column)) for column in columns.T]
            self._try(settings, limit)
            return np.array([self.cost(setting) for setting in settings])

        differential_evolution(
            costs,
            [(0, len(variable.values) - 1) for variable in self.variables],
            x0=home,
            integrality=True,
            popsize=max(2, _POPULATION // len(self.variables)),
            maxiter=self.budget,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=self.seed,
            callback=lambda intermediate_result: len(self.tried) >= int(limit),
        )

    def _refine(self) -> None:
        """Step from the best setting for as long as that helps: one key at a time, and then two together."""
        best = None
        while best != (best := min(self.tried, key=self.cost)):
            for steps in (self._single_steps(best), self._double_steps(best)):
                # From a safe setting, only a smaller change can be better.
                safe = self.tried[best].intervals == 0
                self._try(
                    [one for one in steps if not safe or self.change(one) < self.change(best)], self.budget
                )
                if min(self.tried, key=self.cost) != best:
                    break

    def _moved(self, setting: Setting, moves: Mapping[int, int]) -> Setting:
        return tuple(
            min(len(variable.values) - 1, max(0, index + moves.get(position, 0)))
            for position, (variable, index) in enumerate(zip(self.variables, setting, strict=True))
        )

    def _single_steps(self, setting: Setting) -> Iterator[Setting]:
        """All the way back to today's value, half of the way and so on, and a stride either way."""
        for position, variable in enumerate(self.variables):
            back = variable.home - setting[position]
            halved = (int(back / 2**halvings) for halvings in range(abs(back).bit_length()))
            for move in (*halved, variable.stride, -variable.stride):
                yield self._moved(setting, {position: move})

    def _double_steps(self, setting: Setting) -> Iterator[Setting]:
        for pair in itertools.combinations(range(len(self.variables)), 2):
            for signs in itertools.product((1, -1), repeat=2):
                moves = {at: sign * self.variables[at].stride for at, sign in zip(pair, signs, strict=True)}
                yield self._moved(setting, moves)

    def finalists(self, most: int) -> list[Setting]:
        """Settings worth confirming, least change first: near things, then safe ones, or else the nearest miss."""
        by_change = sorted(self.tried, key=self.change)
        safe = [setting for setting in by_change if self.tried[setting].intervals == 0][:2]
        near = [
            setting
            for setting in by_change
            if self.tried[setting].estimates == 0
            and self.tried[setting].intervals > 0
            and (not safe or self.change(setting) < self.change(safe[0]))
        ]
        near = sorted(sorted(near, key=self.cost)[: most - len(safe)], key=self.change)
        return near + safe or [min(by_change, key=self.tried.__getitem__)]

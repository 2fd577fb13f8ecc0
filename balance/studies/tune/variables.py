"""The values that a tuning may try for each parameter, and the size of each change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance.scenario.edits import Place, Relative
from balance.studies.space import Dimension, require_movement

Setting = tuple[int, ...]
"""An index into each variable's values."""

_MAX_LEVELS = 1000


@dataclass(frozen=True)
class Variable:
    """The candidate `values` of one parameter, and the size of each change as a share of its range (`changes`).

    `numbers` gives each value's position on a line, and is empty for choices. `today` has the current values.
    If it belongs to one `scenario` alone, `key` starts with that scenario's name.
    """

    key: str
    values: list[Any]
    changes: list[float]
    numbers: list[float]
    today: list[Any]
    scenario: str | None = None

    @property
    def parameter(self) -> str:
        """The key without its scenario's name."""
        return self.key if self.scenario is None else self.key.removeprefix(f"{self.scenario}.")

    @classmethod
    def of(cls, dimension: Dimension, named: Sequence[Place]) -> "Variable":
        """List the values to try, given the places that the key matches. Real numbers move in round steps."""
        require_movement(dimension, named)
        today = [place.value for place in named]
        if dimension.choices:
            changes = [
                0.0 if Relative.of(value) == Relative() else float(np.mean([value != now for now in today]))
                for value in dimension.choices
            ]
            return cls(dimension.key, list(dimension.choices), changes, [], list(today))
        low, high = dimension.low, dimension.high
        present = [0] if dimension.relative else [now for now in today if isinstance(now, int | float)]
        step = 10.0 ** math.ceil(math.log10((high - low) / _MAX_LEVELS) + 1e-9)
        step = max(1, round(step)) if dimension.whole else step
        levels = (
            round(count * step, 12) for count in range(math.ceil(low / step), math.floor(high / step) + 1)
        )
        numbers = sorted({float(value) for value in (low, high, *levels, *present) if low <= value <= high})
        if dimension.relative:
            numbers = _distinct(numbers, [place for place in named if place.is_number])
        values = [int(number) if dimension.whole else dimension.as_value(number) for number in numbers]
        changes = np.abs(np.subtract.outer(numbers, present or [low])).mean(axis=1) / (high - low)
        return cls(dimension.key, values, changes.tolist(), numbers, list(today))

    @property
    def home(self) -> int:
        """The index of the value nearest to today's."""
        return int(np.argmin(self.changes))

    def coordinates(self) -> NDArray[np.float64]:
        """Encode each value for the surrogate: a position from 0 to 1, or for choices a one-hot row at distance 1."""
        if not self.numbers:
            return np.eye(len(self.values)) / math.sqrt(2)
        return np.asarray((np.array(self.numbers)[:, None] - self.numbers[0]) / (np.ptp(self.numbers) or 1))


def _distinct(percentages: Sequence[float], named: Sequence[Place]) -> list[float]:
    """Among percentages that round to the same values, keep the one closest to the actual change."""
    alike: dict[tuple[float, ...], list[float]] = {}
    for one in percentages:
        rounded = tuple(Relative(1 + one / 100).applied(place.value, place.whole) for place in named)
        alike.setdefault(rounded, []).append(one)
    today = np.array([place.value for place in named])
    return sorted(
        0.0
        if np.array_equal(rounded, today)
        else min(same, key=lambda one: float(np.abs(today * (1 + one / 100) - rounded).sum()))
        for rounded, same in alike.items()
    )

"""Summary statistics that can be merged chunk by chunk, so that no table has to fit in memory."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Moments:
    """The count, mean, sum of squared deviations (`squares`) and range (`least`, `most`) of a sample.

    The range is NaN if only sums were kept. `+` merges two samples, by the formula of Chan, Golub and LeVeque.
    """

    count: int = 0
    mean: float = math.nan
    squares: float = 0.0
    least: float = math.nan
    most: float = math.nan

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Summarise values. NaN means no data, and is left out."""
        data = np.asarray(values, dtype=float)
        data = data[~np.isnan(data)]
        if len(data) == 0:
            return cls()
        least, most = float(data.min()), float(data.max())
        mean = min(most, max(least, float(data.mean())))  # a sum of equal floats can miss them by a rounding
        with np.errstate(over="ignore"):  # past 1e154, the interval is unbounded
            return cls(len(data), mean, float(np.square(data - mean).sum()), least, most)

    @classmethod
    def of_sums(cls, count: int, total: int, total_of_squares: int) -> Self:
        """Summarise whole numbers from their sums, whose arithmetic is exact."""
        if count == 0:
            return cls()
        return cls(count, total / count, (count * total_of_squares - total * total) / count)

    def __add__(self, other: "Moments") -> "Moments":
        if self.count == 0 or other.count == 0:
            return self if self.count else other
        count, shift = self.count + other.count, other.mean - self.mean
        between = shift * shift * self.count * other.count / count
        return Moments(
            count,
            self.mean + shift * other.count / count,
            self.squares + other.squares + between,
            min(self.least, other.least),
            max(self.most, other.most),
        )

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.squares / (self.count - 1) / self.count) if self.count > 1 else math.nan

    @property
    def constant(self) -> bool:
        """Whether the sample is not empty and all its values are equal, apart from rounding error."""
        return self.count > 0 and math.sqrt(self.squares / self.count) <= 1e-12 * abs(self.mean)

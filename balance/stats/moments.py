"""Count, mean and spread in a form that merges, so that no table need be in memory whole."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Moments:
    """`squares` is the sum of squared deviations from the mean. Adding follows Chan, Golub and LeVeque."""

    count: int = 0
    mean: float = math.nan
    squares: float = 0.0

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """NaN means no data, and is left out."""
        data = np.asarray(values, dtype=float)
        data = data[~np.isnan(data)]
        if len(data) == 0:
            return cls()
        mean = float(data.mean())
        return cls(len(data), mean, float(np.square(data - mean).sum()))

    @classmethod
    def of_sums(cls, count: int, total: int, total_of_squares: int) -> Self:
        """From whole numbers, whose arithmetic is exact."""
        if count == 0:
            return cls()
        return cls(count, total / count, (count * total_of_squares - total * total) / count)

    def __add__(self, other: "Moments") -> "Moments":
        if self.count == 0 or other.count == 0:
            return self if self.count else other
        count, shift = self.count + other.count, other.mean - self.mean
        between = shift * shift * self.count * other.count / count
        return Moments(count, self.mean + shift * other.count / count, self.squares + other.squares + between)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.squares / (self.count - 1) / self.count) if self.count > 1 else math.nan

"""Repeated measurements, and their spread."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Spread:
    """The median of some repeats, with the least and the greatest."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, repeats: Iterable[float]) -> Self:
        values = list(repeats)
        return cls(statistics.median(values), min(values), max(values))

    @classmethod
    def of_ratios(cls, above: Iterable[float], below: Iterable[float]) -> Self:
        """Ratios within each repeat, so that a change in the machine's pace between repeats cancels."""
        return cls.of(one / other for one, other in zip(above, below, strict=True))


def timed(work: Callable[..., Value], *arguments: object, **options: object) -> tuple[float, Value]:
    """Wall-clock seconds, and what `work` returned."""
    gc.collect()  # or one side pays for the other's garbage
    start = time.perf_counter()
    value = work(*arguments, **options)
    return time.perf_counter() - start, value

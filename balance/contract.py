"""What a game provides, and all that shared code knows of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from balance.document.blocks import Basis, Section, to_html
from balance.scenario.model import Scenario

SHARE = (0.0, 1.0)


@dataclass(frozen=True)
class Metric:
    """The mean, over the runs that have data, of one column of the `runs` table.

    A `binary` column is true or false. `bounds` are the least and most that one run can score, and keep
    intervals honest at the edges. The unit "share" is shown as a percentage.
    """

    name: str
    unit: str
    description: str
    basis: Basis = "model"
    bounds: tuple[float, float] = (0.0, math.inf)
    binary: bool = False
    stored_as: str = ""

    @property
    def column(self) -> str:
        return self.stored_as or self.name


@dataclass(frozen=True)
class Quantity:
    """A whole number followed through time. Every game has the binary quantity `survival`."""

    name: str
    label: str
    binary: bool = False


@dataclass(frozen=True)
class Batch:
    """Consecutive runs. Both tables are sorted by their `run` column.

    `sums[time, quantity]` holds the runs with data, their total and their total of squares. They are
    whole numbers, so batches add up to the same timeline however the runs were split.
    """

    runs: pa.Table
    raids: pa.Table
    times: NDArray[np.int64]
    sums: NDArray[np.int64]


class Forecast(ABC):
    """Exact answers for a scenario. Subclasses are dataclasses of numbers, text and data frames."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The forecast in words and tables."""

    def _repr_html_(self) -> str:
        return to_html(self.sections())

    def __repr__(self) -> str:
        first = self.sections()[0]
        return "\n".join([first.title, *(block for block in first.blocks if isinstance(block, str))])


@dataclass(frozen=True)
class Replay:
    """One run again. `events` has the columns `time`, `when` (the time in words), `kind` and `text`."""

    scenario: Any
    run: int
    batch: Batch
    events: pd.DataFrame


@dataclass(frozen=True)
class Game:
    """`ruleset` rises whenever the same scenario and seed would give other results.

    `simulate(scenario, seed, start, stop)` plays runs `start` to `stop` - 1. With no runs, it only compiles.
    `batch_size` gives the runs for about half a second's work, and `raids_per_run` a generous guess at a
    run's rows. `curves` are the quantities that a gate draws before and after.
    """

    name: str
    title: str
    ruleset: int
    run_noun: tuple[str, str]
    time_unit: str
    scenario: type[Scenario]
    presets: Path
    metrics: tuple[Metric, ...]
    quantities: tuple[Quantity, ...]
    curves: tuple[str, ...]
    default_runs: int
    basis_labels: Mapping[Basis, tuple[str, str]]
    batch_size: Callable[[Any], int]
    raids_per_run: Callable[[Any], float]
    simulate: Callable[[Any, int, int, int], Batch]
    forecast: Callable[[Any], Forecast]
    replay: Callable[[Any, int, int], Replay]


def category(codes: NDArray[Any], names: Sequence[str]) -> pa.Array:
    """A table column that pandas reads as a categorical. A negative code is null."""
    indices = pa.array(codes.astype(np.int32), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string()))

"""The input of a game's `simulate` (`Batch`), its output (`Tables`), and the metrics and curves that describe it."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from balance.core.errors import InputError, brief
from balance.document.blocks import Basis

if TYPE_CHECKING:
    import pyarrow as pa

SHARE = (0.0, 1.0)
UNBOUNDED = (-math.inf, math.inf)
_KEPT_PURPOSES = 64


@dataclass(frozen=True)
class Metric:
    """The mean, over the runs that have data, of one column of the `runs` table.

    A `binary` column is true or false. `bounds` are the least and most that one run can score, which
    confidence intervals use. The unit "share" is shown as a percentage, and "s" in minutes.
    `higher_is_better` tells `advise` which way to go. Where it is None, `advise` asks. The one binary metric that
    is the `goal` tells a won run from a lost one. `basis` says whether the metric follows from the game's "rules",
    from the "model", or from both ("mixed"). A metric with a `value` is the share of runs whose text column has it.
    """

    name: str
    unit: str
    description: str
    basis: Basis = "model"
    bounds: tuple[float, float] = (0.0, math.inf)
    binary: bool = False
    stored_as: str = ""
    higher_is_better: bool | None = None
    goal: bool = False
    value: str | None = None

    @property
    def column(self) -> str:
        return self.stored_as or self.name


@dataclass(frozen=True)
class Curve:
    """A quantity that is followed through time, in `result.timeline`.

    A gate or a comparison draws the `featured` ones.
    """

    name: str
    label: str
    binary: bool = False
    bounds: tuple[float, float] = (0.0, math.inf)
    time_unit: str = "time"
    featured: bool = False


@dataclass(frozen=True)
class Batch:
    """The runs that one call of a game simulates, and their random numbers. `len(batch)` counts the runs.

    A run's draws depend only on the seed and the run's number, so results never depend on the batches.
    """

    seed: int
    runs: range
    _keys: dict[str, NDArray[np.uint64]] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.runs)

    def uniform(self, purpose: str, occasion: ArrayLike = 0) -> NDArray[np.float64]:
        """Draw one number from 0 to 1 for each run. The same purpose and occasion always give the same draws.

        Args:
            purpose: A name for what is drawn, such as "weather".
            occasion: A whole number, such as the day, or one for each run.
        """
        from balance.core.rng import first_draws, purpose_keys

        occasions = np.asarray(occasion)
        if occasions.dtype.kind not in "iu" or occasions.shape not in ((), (len(self),)):
            raise InputError(f"an occasion is a whole number, or one for each run, not {brief(occasion)}")
        if purpose not in self._keys:
            runs = np.arange(self.runs.start, self.runs.stop)
            if len(self._keys) >= _KEPT_PURPOSES:
                self._keys.popitem()
            self._keys[purpose] = purpose_keys(self.seed, runs, zlib.crc32(str(purpose).encode()))
        return first_draws(self._keys[purpose], occasions)

    def generators(self) -> list[np.random.Generator]:
        """Make a NumPy generator for each run, for a model written as a loop. Numba's kernels take them too."""
        return [np.random.default_rng([run, self.seed]) for run in self.runs]


@dataclass(frozen=True)
class Tables:
    """A batch's results in their stored form. A game may return this to skip the conversion.

    Attributes:
        runs: A row for each run, with its number in the column `run`.
        details: Further tables by name, each sorted by its `run` column. They are attributes too.
        times: The times at which the game's `curves` are sampled.
        sums: By time and then curve: the runs with data, their total, and their total of squares. These are whole
            numbers, so batches add up to the same timeline however the runs were split.
        totals: By breakdown, such as `gold_by_source`, and then by item: a whole amount for each run.
    """

    runs: pa.Table
    details: Mapping[str, pa.Table] = field(default_factory=dict)
    times: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    sums: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 0, 3), np.int64))
    totals: Mapping[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)

    def __getattr__(self, name: str) -> pa.Table:
        if name not in vars(self).get("details", ()):
            raise AttributeError(f"There is no table {name!r}.")
        return self.details[name]


def category(codes: NDArray[Any], names: Sequence[str]) -> pa.Array:
    """Make a table column that pandas reads as a categorical. A negative code is null."""
    import pyarrow as pa

    indices = pa.array(codes.astype(np.int32), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string()))

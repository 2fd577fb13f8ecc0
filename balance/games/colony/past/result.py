"""What fighting real raids again found, in figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby

import numpy as np
import pandas as pd

from balance.games.colony import exposure
from balance.games.colony.exposure import Floats
from balance.games.colony.past.battles import Points, likelihoods
from balance.games.colony.past.record import Recorded
from balance.games.colony.scenario.colony import BY_SHIP

RANGE = (0.05, 0.95)


@dataclass(frozen=True)
class Fought:
    """A raid's simulated `losses`, by band of exposure, and the bands' `weights` given the raids before it."""

    past: Recorded
    losses: Points
    weights: Floats

    @cached_property
    def chances(self) -> Floats:
        """The chance of each loss, from 0 points up."""
        return _chances(self.losses, self.weights)

    @property
    def probability(self) -> float:
        """The chance of exactly the recorded loss."""
        return float(self.weights @ likelihoods(self.losses, self.past.raid.losses))

    @property
    def tail(self) -> float:
        """The chance of the recorded loss or a worse one."""
        return min(1.0, max(self.probability, float(self.chances[self.past.raid.losses :].sum())))

    @property
    def weights_after(self) -> Floats:
        return exposure.narrowed(self.weights, likelihoods(self.losses, self.past.raid.losses))


def _chances(losses: Points, weights: Floats) -> Floats:
    return np.bincount(losses.ravel(), np.repeat(weights / losses.shape[1], losses.shape[1])).astype(float)


def mean_and_range(chances: Floats) -> tuple[float, int, int]:
    """Give the mean of a distribution over 0, 1, 2 and so on, and the ends of its middle 90 %."""
    low, high = np.searchsorted(np.cumsum(chances), RANGE)
    return float(chances @ np.arange(len(chances))), int(low), int(high)


def by_colony(fought: Sequence[Fought]) -> Iterator[tuple[str, list[Fought]]]:
    return ((label, list(own)) for label, own in groupby(fought, lambda one: one.past.colony))


def _by_ship(past: Recorded) -> bool:
    return any(kind in BY_SHIP for kind in past.raid.landings)


_KINDS: dict[str, Callable[[Recorded], bool]] = {
    "raids by ship": _by_ship,
    "raids on foot": lambda past: not _by_ship(past),
    "raids with no guards": lambda past: not past.state.colony.guards,
    "all raids": lambda _: True,
}


def totals(fought: Sequence[Fought]) -> pd.DataFrame:
    """Add up the losses by colony and by kind of raid, with the model's mean and 90 % range.

    No total is narrowed by its own raids. A colony's raids share one exposure, and colonies are independent.
    """
    groups = {f"colony {label}": own for label, own in by_colony(fought)}
    groups = groups if len(groups) > 1 else {}
    groups |= {kind: [one for one in fought if holds(one.past)] for kind, holds in _KINDS.items()}
    rows = {name: _total(members) for name, members in groups.items() if members}
    columns = ["raids", "loss_points", "expected", "low", "high", "log_probability"]
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="group"), columns)


def _total(members: Sequence[Fought]) -> tuple[float, ...]:
    each = [
        _chances(np.sum([one.losses for one in own], axis=0), exposure.UNKNOWN)
        for _, own in by_colony(members)
    ]
    score = float(np.mean(np.log([one.probability for one in members])))
    real = sum(one.past.raid.losses for one in members)
    return len(members), real, *mean_and_range(reduce(np.convolve, each)), score

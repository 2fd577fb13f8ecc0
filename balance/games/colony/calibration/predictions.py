"""Predictive distributions of recorded raids' losses, and their totals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby

import numpy as np
import pandas as pd

from balance.games.colony.calibration.battles import Points, given_losses, loss_probabilities
from balance.games.colony.calibration.record import Recorded
from balance.games.colony.calibration.uncertainty import Floats
from balance.games.colony.scenario.colony import BY_SHIP

RANGE = (0.05, 0.95)


@dataclass(frozen=True)
class Fought:
    """A recorded raid's simulated `losses`, by cell of the exposure and effort grid, and the cells' weights.

    `prior` uses none of the colony's observed losses, and `weights` uses those of its earlier raids.
    """

    past: Recorded
    losses: Points
    prior: Floats
    weights: Floats

    @cached_property
    def chances(self) -> Floats:
        """The chance of each loss, from 0 points up."""
        return distribution(self.losses, self.weights)

    @property
    def probability(self) -> float:
        """The chance of exactly the recorded loss."""
        return float(self.weights @ loss_probabilities(self.losses, self.past.raid.losses))

    @property
    def tail(self) -> float:
        """The chance of the recorded loss or a worse one."""
        return min(1.0, max(self.probability, float(self.chances[self.past.raid.losses :].sum())))

    @property
    def weights_after(self) -> Floats:
        return given_losses(self.weights, self.losses, self.past.raid.losses)


def distribution(losses: Points, weights: Floats) -> Floats:
    """Give the probability of each count from 0 up, from counts with a row for each cell and the cells' weights."""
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

    The totals use the prior, not the observed losses. A colony's raids share one exposure, effort and set of fitted
    values, and colonies are independent.
    """
    groups = {f"colony {label}": own for label, own in by_colony(fought)}
    groups = groups if len(groups) > 1 else {}
    groups |= {kind: [one for one in fought if holds(one.past)] for kind, holds in _KINDS.items()}
    rows = {name: _total(members) for name, members in groups.items() if members}
    columns = ["raids", "loss_points", "expected", "low", "high", "log_probability"]
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="group"), columns)


def _total(members: Sequence[Fought]) -> tuple[float, ...]:
    each = [
        distribution(np.sum([one.losses for one in own], axis=0), own[0].prior)
        for _, own in by_colony(members)
    ]
    score = float(np.mean(np.log([one.probability for one in members])))
    real = sum(one.past.raid.losses for one in members)
    return len(members), real, *mean_and_range(reduce(np.convolve, each)), score

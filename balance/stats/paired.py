"""The difference between two scenarios that met the same luck."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import special

from balance.stats.intervals import CONFIDENCE, NO_ESTIMATE, UNBOUNDED, Estimate, proportion, t_quantile
from balance.stats.moments import Moments

Pairs = Iterable[tuple[NDArray[np.float64], NDArray[np.float64]]]
_ROUNDING = 1e-12


def paired_difference(
    a: Moments, b: Moments, pairs: Pairs, bounds: tuple[float, float] = UNBOUNDED, binary: bool = False
) -> Estimate:
    """The mean of `b` less the mean of `a`. `pairs` gives the same runs of both, a chunk at a time.

    A run that has data on one side only still counts on that side: the standard error comes from each
    run's influence on the difference. With no data missing, this is the paired t interval.
    """
    if a.count == 0 or b.count == 0:
        return NO_ESTIMATE
    difference = b.mean - a.mean
    squared_influence, discordant = 0.0, 0
    for left, right in pairs:
        influence = np.nan_to_num((right - b.mean) / b.count) - np.nan_to_num((left - a.mean) / a.count)
        squared_influence += float(np.square(influence).sum())
        discordant += int(np.count_nonzero(np.abs(right - left) > 0))

    count, width = min(a.count, b.count), bounds[1] - bounds[0]
    if binary:
        return _paired_proportions(difference, discordant, count)
    if math.isfinite(width) and abs(difference) + math.sqrt(squared_influence) < _ROUNDING:
        margin = width * proportion(0, count).high  # so large a share of runs could differ unseen
    elif count == 1:
        margin = math.nan
    else:
        margin = t_quantile(count) * math.sqrt(squared_influence * count / (count - 1))
    return Estimate(difference, difference - margin, difference + margin)


def _paired_proportions(difference: float, discordant: int, count: int) -> Estimate:
    """Bonett and Price's interval, which adds one disagreement each way."""
    centre, disagreeing = difference * count / (count + 2), (discordant + 2) / (count + 2)
    margin = float(special.ndtri(0.5 + CONFIDENCE / 2)) * math.sqrt((disagreeing - centre**2) / (count + 2))
    return Estimate(difference, max(-1.0, centre - margin), min(1.0, centre + margin))

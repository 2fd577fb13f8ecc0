"""Prediction intervals: the range in which the mean of some further games should fall, given a simulation."""

import math

import numpy as np
from numpy.typing import NDArray

from balance.stats.intervals import Bounds
from balance.stats.moments import Moments


def prediction_interval(
    simulated: NDArray[np.float64], games: int, binary: bool, confidence: float
) -> Bounds:
    """Predict the mean of `games` further values, allowing for their sampling error and for the simulation's.

    A proportion is beta-binomial, under Jeffreys' prior. Any other mean follows the Pearson type III distribution
    with its variance and skewness, widened so that one game may be as extreme as any run was. NaN means no data.

    >>> prediction_interval(np.arange(10_000) % 2.0, 100, True, 0.95)
    (0.4, 0.6)
    """
    from scipy import stats

    values, tail = simulated[~np.isnan(simulated)], (1 - confidence) / 2
    if not (runs := len(values)):
        return math.nan, math.nan
    if binary:
        wins = values.sum()
        chances = stats.betabinom.pmf(np.arange(games + 1), games, wins + 0.5, runs - wins + 0.5)
        least, most = np.searchsorted(np.cumsum(chances), [tail, 1 - tail])
        return int(least) / games, min(1.0, int(most) / games)
    if (moments := Moments.of(values)).constant:
        return moments.mean, moments.mean
    mean, deviation = moments.mean, values.std(ddof=1)
    skewness = float(np.mean(((values - mean) / deviation) ** 3)) / math.sqrt(games)
    low, high = stats.pearson3.ppf(
        [tail, 1 - tail], skewness, mean, deviation * math.sqrt(1 / games + 1 / runs)
    )
    low, high = (
        min(low, mean + (moments.least - mean) / games),
        max(high, mean + (moments.most - mean) / games),
    )
    return float(low if moments.least < 0 else max(low, 0)), float(high)

"""Confidence intervals for the difference between two scenarios that share their random numbers."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from balance.stats.intervals import (
    CONFIDENCE,
    FEW,
    NO_ESTIMATE,
    UNBOUNDED,
    Bounds,
    Estimate,
    gaffke_interval,
    widen_to_student,
)
from balance.stats.moments import Moments

Pairs = Iterable[tuple[NDArray[np.float64], NDArray[np.float64]]]


def paired_difference(
    a: Moments, b: Moments, pairs: Pairs, bounds: Bounds = UNBOUNDED, confidence: float = CONFIDENCE
) -> Estimate:
    """Estimate the mean of `b` minus the mean of `a`. `pairs` yields the same runs of both, in chunks.

    As in `mean_interval`, one pseudo-observation is added: a run that differs by the largest possible amount. The
    variance comes from each run's influence function, so a run with data on only one side still counts there.
    """
    if a.count == 0 or b.count == 0:
        return NO_ESTIMATE
    difference, count = b.mean - a.mean, min(a.count, b.count)
    squares, differing, largest = 0.0, 0, 0.0
    for left, right in pairs:
        influence = np.nan_to_num((right - b.mean) / b.count) - np.nan_to_num((left - a.mean) / a.count)
        squares += float(np.square(count * influence).sum())
        differing += int(np.count_nonzero(np.abs(right - left) > 0))
        largest = max(largest, float(np.abs(count * influence + difference).max(initial=0)))

    moments, width = Moments(count, difference, squares), bounds[1] - bounds[0]
    if math.isfinite(width):
        largest = max(largest, width)
    elif count == 1:
        return Estimate(difference, math.nan, math.nan)
    elif a.constant and b.constant and a.mean and b.mean:
        return Estimate(difference, difference, difference)
    elif differing < FEW:  # too few to show how large a difference can be
        largest = max(largest, max(a.most, b.most) - min(a.least, b.least)) or 1.0
    found = gaffke_interval(moments, (-largest, largest), confidence)
    possible = max(width, largest)
    found = widen_to_student(found, moments, (-possible, possible), confidence)
    return Estimate(difference, max(-possible, found.low), min(possible, found.high))


def paired_proportions(gained: int, lost: int, count: int, confidence: float = CONFIDENCE) -> Estimate:
    """Estimate a paired difference of proportions from its discordant pairs: the runs `gained` and those `lost`."""
    return gaffke_interval(Moments.of_sums(count, gained - lost, gained + lost), (-1.0, 1.0), confidence)


def weighted_means(
    samples: Sequence[NDArray[np.float64]],
    weights: Sequence[float],
    bounds: Bounds,
    confidence: float = CONFIDENCE,
) -> Estimate:
    """Estimate a weighted sum of means, which lies within `bounds`.

    The samples share their random numbers run by run, and may differ in length. The variance comes from each run's
    influence function.
    """
    count, mean, influence = min(map(len, samples)), 0.0, np.zeros(max(map(len, samples)))
    for values, weight in zip(samples, weights, strict=True):
        mean += weight * float(values.mean())
        influence[: len(values)] += weight * (values - values.mean()) / len(values)
    return gaffke_interval(
        Moments(count, mean, float(np.square(count * influence).sum())), bounds, confidence
    )

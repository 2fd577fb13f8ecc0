"""Confidence intervals for a mean or a quantile over runs."""

import math
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from balance.stats.moments import Moments

Bounds = tuple[float, float]
CONFIDENCE = 0.95
UNBOUNDED = (-math.inf, math.inf)
FEW = 30
"""A sample smaller than this says little about the range of its distribution."""
RARE_EVENT_RUNS = 3000
"""The runs that a verdict on an unbounded mean needs. They include an event of 1 in 1,000 with probability 0.95."""
_NORMAL_ENOUGH = 1e7  # shapes past which a beta distribution is as good as normal


class Estimate(NamedTuple):
    """A point `estimate`, with its confidence interval from `low` to `high`."""

    estimate: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


def t_quantile(count: int, confidence: float = CONFIDENCE) -> float:
    """Give the half-width, in standard errors, of Student's interval for a mean of `count` values."""
    return float(special.stdtrit(count - 1, 0.5 + confidence / 2))


def z_quantile(confidence: float = CONFIDENCE) -> float:
    """Give the half-width, in standard errors, of a normal interval."""
    return float(special.ndtri(0.5 + confidence / 2))


def unseen_share(count: int, confidence: float = CONFIDENCE) -> float:
    """Return the upper confidence limit for the probability of an event that occurred in none of `count` runs."""
    return -math.expm1(math.log((1 - confidence) / 2) / count)


@lru_cache(maxsize=4096)
def proportion(successes: int, count: int, confidence: float = CONFIDENCE) -> Estimate:
    """Return the Clopper–Pearson interval for a proportion. Its coverage is never below `confidence`."""
    if count == 0:
        return NO_ESTIMATE
    tail, failures = (1 - confidence) / 2, count - successes
    low = special.betaincinv(successes, failures + 1, tail) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 1 - tail) if failures else 1.0
    return Estimate(successes / count, float(low), float(high))


def mean_interval(
    moments: Moments, bounds: Bounds = UNBOUNDED, binary: bool = False, confidence: float = CONFIDENCE
) -> Estimate:
    """Return a confidence interval for a mean, with one pseudo-observation at each extreme in turn.

    If the values have two finite bounds, those are the extremes. Otherwise the extremes are the smallest and largest
    values seen, or 0 and 1 for a count that was always 0. See `gaffke_interval`.

    >>> round(mean_interval(Moments.of([0] * 100)).high, 3)
    0.036
    """
    if moments.count == 0:
        return NO_ESTIMATE
    if binary:
        return proportion(round(moments.mean * moments.count), moments.count, confidence)
    seen = _range_seen(moments, bounds)
    least, most = _respected_bounds(bounds, moments)
    if math.isfinite(most - least):
        return gaffke_interval(moments, (least, most), confidence)
    if moments.count == 1:
        return Estimate(moments.mean, math.nan, math.nan)
    if moments.constant and moments.mean == 0:
        seen = (0.0, 1.0) if most > 0 else (-1.0, 0.0)
    return widen_to_student(gaffke_interval(moments, seen, confidence), moments, (least, most), confidence)


def _respected_bounds(bounds: Bounds, moments: Moments) -> Bounds:
    """Ignore a bound that the data violates."""
    return (
        -math.inf if min(moments.mean, moments.least) < bounds[0] else bounds[0],
        math.inf if max(moments.mean, moments.most) > bounds[1] else bounds[1],
    )


def rare_event_margins(moments: Moments, bounds: Bounds, runs: int, confidence: float = CONFIDENCE) -> Bounds:
    """Return how far below and above a sample mean the true mean may lie because of an unseen rare event.

    The margin is infinite on a side with no bound. Both margins are 0 if the values have two bounds, because
    `mean_interval` then already allows for the worst case, and from `RARE_EVENT_RUNS` runs on.

    >>> [round(margin, 2) for margin in rare_event_margins(Moments.of([10] * 100), (0, math.inf), 100)]
    [0.36, inf]
    """
    least, most = _respected_bounds(bounds, moments)
    if runs >= RARE_EVENT_RUNS or math.isfinite(most - least) or moments.count == 0:
        return 0.0, 0.0
    chance = unseen_share(moments.count, confidence)
    return chance * (moments.mean - least), chance * (most - moments.mean)


def runs_to_sample_tail(values: NDArray[np.float64]) -> int:
    """Estimate the runs in which a sample's rare extreme values would occur three times, up to the sample's size.

    An event that accounts for most of the variance has a probability of about 1 over the squared skewness. NaN means
    no data.

    >>> runs_to_sample_tail(np.array([0.0] * 990 + [50.0] * 10))
    292
    """
    if (moments := Moments.of(values)).constant or moments.count == 0:
        return 0
    scores = (values[~np.isnan(values)] - moments.mean) / math.sqrt(moments.squares / moments.count)
    return min(len(values), math.ceil(3 * float(np.mean(scores**3)) ** 2 * len(values) / moments.count))


def _range_seen(moments: Moments, bounds: Bounds) -> Bounds:
    """Return the range of the values. If only their sums were kept, estimate it from their variance."""
    if not math.isnan(moments.least):
        return moments.least, moments.most
    mean, variance = moments.mean, moments.squares / moments.count
    reach, rare = 3 * math.sqrt(variance), variance / (mean - bounds[0]) if mean > bounds[0] else 0.0
    return min(mean, max(bounds[0], mean - reach)), mean + max(reach, rare)


def gaffke_interval(moments: Moments, reach: Bounds, confidence: float = CONFIDENCE) -> Estimate:
    """Approximate Gaffke's interval for the mean of values that lie within `reach`.

    Each limit is a quantile of the Bayesian bootstrap of the values plus one pseudo-observation at that end (Gaffke,
    2005). That distribution is approximated by the beta with the same mean and variance, so values of 0 and 1 get the
    Clopper–Pearson interval.
    """
    (least, most), mean = reach, moments.mean
    if (width := most - least) <= 1e-12 * abs(mean):
        return Estimate(mean, mean, mean)
    share, squares = min(1.0, max(0.0, (mean - least) / width)), moments.squares / width / width
    down, up = (_rise(one, squares, moments.count, confidence) for one in (1 - share, share))
    return Estimate(mean, max(least, mean - width * down), min(most, mean + width * up))


def _rise(share: float, squares: float, count: int, confidence: float) -> float:
    """Return the distance from `share`, the mean of values between 0 and 1, to its upper confidence limit."""
    room = 1 - share
    if room < 1e-12:
        return room
    centre = share + room / (count + 1)
    variance = (squares + room * room * count / (count + 1)) / (count + 1) / (count + 2)
    size = max(centre * (1 - centre) / variance - 1, count + 1)
    if size * min(centre, 1 - centre) > _NORMAL_ENOUGH:
        limit = centre + z_quantile(confidence) * math.sqrt(variance)
    else:
        limit = float(special.betaincinv(size * centre, size * (1 - centre), 0.5 + confidence / 2))
    # Where the added run is most of the spread, its tail is longer than the beta's.
    return max(limit - share, room * unseen_share(count, confidence))


def widen_to_student(found: Estimate, moments: Moments, bounds: Bounds, confidence: float) -> Estimate:
    """Widen the interval of a small sample to at least Student's t interval, within the bounds."""
    if not 1 < moments.count < FEW:
        return found
    mean, margin = found.estimate, t_quantile(moments.count, confidence) * moments.standard_error
    least = 0.0 if moments.least == 0 else bounds[0]
    return Estimate(
        mean, max(least, min(found.low, mean - margin)), min(bounds[1], max(found.high, mean + margin))
    )


def quantile_interval(
    values: NDArray[np.float64], level: float, bounds: Bounds = UNBOUNDED, confidence: float = CONFIDENCE
) -> Estimate:
    """Return a sample quantile with a distribution-free interval between two order statistics.

    NaN is left out. If the sample is too small for one limit, that limit is the bound, which may be infinite.

    >>> quantile_interval(np.arange(1.0, 101), 0.5)
    Estimate(estimate=50.5, low=40.0, high=61.0)
    """
    data = np.sort(values[~np.isnan(values)])
    if (count := len(data)) == 0:
        return NO_ESTIMATE
    below, above = (
        bisect_left(range(count + 1), chance, key=lambda rank: special.bdtr(rank, count, level))
        for chance in (0.5 - confidence / 2, 0.5 + confidence / 2)
    )
    low = data[below - 1] if below else min(bounds[0], data[0])
    high = data[above] if above < count else max(bounds[1], data[-1])
    return Estimate(float(np.quantile(data, level)), float(low), float(high))

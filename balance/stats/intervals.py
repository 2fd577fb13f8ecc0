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
"""Fewer values than this say little of their own range."""
RARE_EVENT_RUNS = 3000
"""Runs that meet an event of 1 in 1,000 with a chance of 95 %. A mean with no known bound needs them for a verdict."""
_NORMAL_ENOUGH = 1e7  # shapes past which a beta distribution is as good as normal


class Estimate(NamedTuple):
    """A figure and its confidence interval."""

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
    """Give the upper limit for the chance of something that none of `count` runs showed."""
    return -math.expm1(math.log((1 - confidence) / 2) / count)


@lru_cache(maxsize=4096)
def proportion(successes: int, count: int, confidence: float = CONFIDENCE) -> Estimate:
    """Give Clopper and Pearson's interval, which never covers less than it says, even near 0 and 1."""
    if count == 0:
        return NO_ESTIMATE
    tail, failures = (1 - confidence) / 2, count - successes
    low = special.betaincinv(successes, failures + 1, tail) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 1 - tail) if failures else 1.0
    return Estimate(successes / count, float(low), float(high))


def mean_interval(
    moments: Moments, bounds: Bounds = UNBOUNDED, binary: bool = False, confidence: float = CONFIDENCE
) -> Estimate:
    """Give an interval for a mean that allows for one more run, as extreme as a run can be.

    Between two bounds, that run is at the bound. Otherwise it is as extreme as any that was seen, and a count
    that stayed at 0 may reach 1.

    >>> round(mean_interval(Moments.of([0] * 100)).high, 3)
    0.036
    """
    if moments.count == 0:
        return NO_ESTIMATE
    if binary:
        return proportion(round(moments.mean * moments.count), moments.count, confidence)
    seen = _range_seen(moments, bounds)
    least, most = _unbroken(bounds, moments)
    if math.isfinite(most - least):
        return within_reach(moments, (least, most), confidence)
    if moments.count == 1:
        return Estimate(moments.mean, math.nan, math.nan)
    if moments.constant and moments.mean == 0:
        seen = (0.0, 1.0) if most > 0 else (-1.0, 0.0)
    return or_students(within_reach(moments, seen, confidence), moments, (least, most), confidence)


def _unbroken(bounds: Bounds, moments: Moments) -> Bounds:
    """Ignore a bound that the data violates: a colony with a capacity of 1 can lose more than all of it."""
    return (
        -math.inf if min(moments.mean, moments.least) < bounds[0] else bounds[0],
        math.inf if max(moments.mean, moments.most) > bounds[1] else bounds[1],
    )


def rare_event_margins(moments: Moments, bounds: Bounds, runs: int, confidence: float = CONFIDENCE) -> Bounds:
    """Give how far below and above a mean the truth may lie, through a rare event that its interval leaves out.

    That is without limit on a side with no bound. Both are 0 between two bounds, where the interval allows for
    the worst, and from `RARE_EVENT_RUNS` on.

    >>> [round(margin, 2) for margin in rare_event_margins(Moments.of([10] * 100), (0, math.inf), 100)]
    [0.36, inf]
    """
    least, most = _unbroken(bounds, moments)
    if runs >= RARE_EVENT_RUNS or math.isfinite(most - least) or moments.count == 0:
        return 0.0, 0.0
    chance = unseen_share(moments.count, confidence)
    return chance * (moments.mean - least), chance * (most - moments.mean)


def runs_to_meet_the_tail(values: NDArray[np.float64]) -> int:
    """Estimate the runs that would meet a sample's rare extreme values three times, up to the sample's own size.

    An event that makes most of the variance has a chance of about 1 over the squared skewness. NaN means no data.

    >>> runs_to_meet_the_tail(np.array([0.0] * 990 + [50.0] * 10))
    292
    """
    if (moments := Moments.of(values)).constant or moments.count == 0:
        return 0
    scores = (values[~np.isnan(values)] - moments.mean) / math.sqrt(moments.squares / moments.count)
    return min(len(values), math.ceil(3 * float(np.mean(scores**3)) ** 2 * len(values) / moments.count))


def _range_seen(moments: Moments, bounds: Bounds) -> Bounds:
    """Where only sums were kept, take three deviations, or the size that a rare event must have had."""
    if not math.isnan(moments.least):
        return moments.least, moments.most
    mean, variance = moments.mean, moments.squares / moments.count
    reach, rare = 3 * math.sqrt(variance), variance / (mean - bounds[0]) if mean > bounds[0] else 0.0
    return min(mean, max(bounds[0], mean - reach)), mean + max(reach, rare)


def within_reach(moments: Moments, reach: Bounds, confidence: float = CONFIDENCE) -> Estimate:
    """Approximate Gaffke's interval for the mean of values within `reach`.

    Each limit is a quantile of the Bayesian bootstrap of the values and one more at that end. Here that
    distribution is the beta with its mean and variance, so values of 0 and 1 get Clopper and Pearson's interval.
    """
    (least, most), mean = reach, moments.mean
    if (width := most - least) <= 1e-12 * abs(mean):
        return Estimate(mean, mean, mean)
    share, squares = min(1.0, max(0.0, (mean - least) / width)), moments.squares / width / width
    down, up = (_rise(one, squares, moments.count, confidence) for one in (1 - share, share))
    return Estimate(mean, max(least, mean - width * down), min(most, mean + width * up))


def _rise(share: float, squares: float, count: int, confidence: float) -> float:
    """Find how far the upper limit lies above `share`, the mean of values from 0 to 1."""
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


def or_students(found: Estimate, moments: Moments, bounds: Bounds, confidence: float) -> Estimate:
    """Widen the interval of a few values to Student's, as far as the bounds allow."""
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
    """Give a quantile between two order statistics, which holds for any distribution. NaN is left out.

    A limit that the runs are too few to give is the bound, which may be infinite.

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

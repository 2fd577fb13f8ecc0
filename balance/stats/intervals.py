"""Confidence intervals for a mean over runs."""

import math
from functools import lru_cache
from typing import NamedTuple

from scipy import special

from balance.stats.moments import Moments

CONFIDENCE = 0.95
UNBOUNDED = (-math.inf, math.inf)
_NORMAL_ENOUGH = 1e8  # effective runs past which the beta quantiles equal the t interval


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


def t_quantile(count: int, confidence: float = CONFIDENCE) -> float:
    """The half-width, in standard errors, of the interval for a mean of `count` values."""
    return float(special.stdtrit(count - 1, 0.5 + confidence / 2))


@lru_cache(maxsize=4096)
def proportion(successes: int, count: int, confidence: float = CONFIDENCE) -> Estimate:
    """Wilson's interval, which keeps its width when all or none succeed."""
    from scipy.stats import binomtest  # slow to import, and many commands never need it

    if count == 0:
        return NO_ESTIMATE
    share = successes / count
    interval = binomtest(successes, count, share).proportion_ci(confidence, method="wilson")
    return Estimate(share, float(interval.low), float(interval.high))


def mean_interval(
    moments: Moments,
    bounds: tuple[float, float] = UNBOUNDED,
    binary: bool = False,
    confidence: float = CONFIDENCE,
) -> Estimate:
    """Wilson's interval for a yes or no, Korn and Graubard's between two bounds, and Student's otherwise."""
    if moments.count == 0:
        return NO_ESTIMATE
    if binary:
        return proportion(round(moments.mean * moments.count), moments.count, confidence)
    least, most = bounds
    if moments.mean > most:  # a colony with a capacity of 1 can lose more than all of it
        most = math.inf
    if math.isfinite(most - least) and (bounded := _bounded_mean(moments, least, most, confidence)):
        return bounded
    if moments.count == 1:
        return Estimate(moments.mean, math.nan, math.nan)
    margin = t_quantile(moments.count, confidence) * moments.standard_error
    return Estimate(moments.mean, max(least, moments.mean - margin), min(most, moments.mean + margin))


def _bounded_mean(moments: Moments, least: float, most: float, confidence: float) -> Estimate | None:
    """Clopper and Pearson's interval at the number of coin tosses that would be as precise as the data.

    With every run at one bound, that number is the runs themselves, so the interval keeps a width.
    """
    width, tail = most - least, (1 - confidence) / 2
    share = min(1.0, max(0.0, (moments.mean - least) / width))
    if share in (0, 1) or moments.count == 1:
        tosses = float(moments.count)
    else:
        error = (
            moments.standard_error / width * t_quantile(moments.count, confidence) / special.ndtri(1 - tail)
        )
        if share * (1 - share) > _NORMAL_ENOUGH * error**2:
            return None
        tosses = share * (1 - share) / error**2
    heads = share * tosses
    low = special.betaincinv(heads, tosses - heads + 1, tail) if share > 0 else 0.0
    high = special.betaincinv(heads + 1, tosses - heads, 1 - tail) if share < 1 else 1.0
    return Estimate(moments.mean, float(least + width * low), float(least + width * high))

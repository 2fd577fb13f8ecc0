"""Deciding whether an estimate lies within limits."""

import math
from collections.abc import Collection
from typing import Literal

from scipy import special

from balance.stats.intervals import Estimate

Verdict = Literal["pass", "fail", "inconclusive"]
FALSE_VERDICTS = 0.05
"""The family-wise error rate: the highest allowed chance of any wrong verdict, over all checks and checkpoints."""


def corrected_confidence(intervals: int) -> float:
    """Return the Bonferroni-corrected confidence level for each of this many intervals."""
    return 1 - FALSE_VERDICTS / intervals


def judge(found: Estimate, least: float, most: float) -> Verdict:
    """Pass an interval that is wholly within the limits, and fail one that is wholly outside them."""
    slack = 1e-9 * max(1.0, abs(found.estimate))  # a mean of equal floats can miss them by a rounding
    if least - slack <= found.low and found.high <= most + slack:
        return "pass"
    return "fail" if found.high < least - slack or found.low > most + slack else "inconclusive"


def worst(verdicts: Collection[Verdict]) -> Verdict:
    """Combine verdicts: a failure outranks an inconclusive verdict, which outranks a pass."""
    return "fail" if "fail" in verdicts else "inconclusive" if "inconclusive" in verdicts else "pass"


def independent_difference(before: Estimate, after: Estimate) -> Estimate:
    """Estimate `after` minus `before` by Newcombe's square-and-add method, which keeps asymmetric intervals so."""
    change = after.estimate - before.estimate
    below = math.hypot(after.estimate - after.low, before.high - before.estimate)
    above = math.hypot(after.high - after.estimate, before.estimate - before.low)
    return Estimate(change, change - below, change + above)


def resolving_width(tolerance: float, confidence: float, checks: int) -> float:
    """Return the half-width that a baseline and an equally large check need in order to detect a shift.

    At this width an unchanged metric passes, and one moved by twice the tolerance fails, each with a chance of at
    least 1 - FALSE_VERDICTS / checks.
    """
    verdict, power = (
        special.ndtri(0.5 + confidence / 2),
        special.ndtri(0.5 + corrected_confidence(checks) / 2),
    )
    return float(tolerance * verdict / (verdict + power) / math.sqrt(2))


def runs_to_decide(found: Estimate, least: float, most: float, runs: int, fixed_margin: float = 0.0) -> float:
    """Estimate the runs needed for a verdict, if the point estimate stays where it is.

    `fixed_margin` is the part of the half-width that more runs cannot shrink, such as a baseline's.
    """
    gap = min(abs(found.estimate - least), abs(found.estimate - most))
    if not gap > fixed_margin:
        return math.inf
    return runs * max(0.0, found.half_width**2 - fixed_margin**2) / (gap**2 - fixed_margin**2)

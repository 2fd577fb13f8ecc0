"""The rate at which citizens die outside raids, from a colony's own record."""

import math
from collections.abc import Sequence

from balance.games.colony.scenario.colony import PastDeath
from balance.stats.intervals import Estimate, z_quantile

USUAL_DEATH_RATE = 0.0017
"""Deaths outside raids for each citizen and day, pooled over the real colonies with a record."""
SHORTEST_RECORD = 10
_USUAL_SHARE_OUTSIDE = 0.8
"""The share of the real colonies' deaths that happened outside raids."""


def outside_raids(death: PastDeath) -> float:
    """Count a death as 1 if it happened outside raids, 0 if during one, and 0.5 if it may have been either."""
    if death.in_raid == "unknown":
        return {"raider": 0.0, "unknown": _USUAL_SHARE_OUTSIDE}.get(death.cause, 1.0)
    return {"no": 1.0, "maybe": 0.5, "yes": 0.0}[death.in_raid]


def death_rate(deaths: Sequence[PastDeath], days: int, citizens: int) -> Estimate | None:
    """Estimate the deaths outside raids for each citizen and day, with a Poisson score interval.

    The colony is taken to have had today's size throughout. With no such death the estimate is half a death, or
    the usual rate if that is lower. A record of under `SHORTEST_RECORD` days gives none.
    """
    if days < SHORTEST_RECORD or not citizens:
        return None
    count = math.fsum(outside_raids(death) for death in deaths if death.day is not None)
    exposure, z = days * citizens, z_quantile()
    middle, margin = count + z * z / 2, z * math.sqrt(count + z * z / 4)
    rate = count / exposure if count else min(USUAL_DEATH_RATE, 0.5 / exposure)
    return Estimate(min(1.0, rate), max(0.0, middle - margin) / exposure, (middle + margin) / exposure)

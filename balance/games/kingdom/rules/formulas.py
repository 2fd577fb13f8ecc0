"""The game's formulas that need no world, which the forecast shares with the engine."""

import math

from balance.core.compile import inlined_rule


@inlined_rule
def raid_size(first: int, most: int, growth: int, earlier_raids: int, adjustment: int) -> int:
    """Count a raid's monsters. Difficulty adjusts it after its limit, and never empties it."""
    return max(1, min(most, first + growth * earlier_raids) + adjustment)


@inlined_rule
def quorum(width: float, width_per_member: float, least: int, most: int) -> int:
    """Count the heroes that a party against a lair waits for."""
    return max(least, min(most, math.ceil(width / width_per_member)))

"""The game's formulas that both the forecast and the engine use."""

import math

from balance.core.compile import inlined_rule


@inlined_rule
def raid_size(first: int, most: int, growth: int, earlier_raids: int, adjustment: int) -> int:
    """Return the number of monsters in a raid. Difficulty applies after the maximum size, and leaves at least one."""
    return max(1, min(most, first + growth * earlier_raids) + adjustment)


@inlined_rule
def quorum(width: float, width_per_member: float, least: int, most: int) -> int:
    """Return the number of heroes that a party waits for before it attacks a lair of this width."""
    return max(least, min(most, math.ceil(width / width_per_member)))

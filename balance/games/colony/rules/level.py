"""How big a colony looks to raiders: its capacity and its raid level."""

from balance.core.compile import rule

ADULT_POINTS = 5
HUT_POINTS = 5
RESEARCH_POINTS = 3
GUARD_WEIGHT, CIVILIAN_WEIGHT = 1, 2


@rule
def capacity(beds: int, research_limit: int, max_citizens: int) -> int:
    return max(1, min(beds, research_limit, max_citizens))


@rule
def skill_points(skill_sum: int) -> int:
    """What one adult's skills add."""
    return skill_sum // 100


@rule
def hut_points(level: int) -> int:
    return HUT_POINTS + level * level // 5 if level > 0 else 0


@rule
def raid_level(adults: int, skills: int, huts: int, research: int, citizens: int, places: int) -> int:
    """`skills` and `huts` are points, already added up."""
    points = ADULT_POINTS * adults + skills + huts + RESEARCH_POINTS * research
    # The mod divides first, which now and then gives 1 less than exact arithmetic.
    return int(points * min(1.0, citizens / places))

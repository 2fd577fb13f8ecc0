"""How big a colony looks to raiders: its capacity and its raid level."""

from balance.core.compile import Record, rule

MAX_CITIZENS, MAX_PLAYERS = 500, 100
GUARD_WEIGHT, CIVILIAN_WEIGHT = 1, 2


@rule
def capacity(beds: int, research_limit: int, max_citizens: int) -> int:
    return max(1, min(beds, research_limit, max_citizens))


@rule
def skill_points(skill_sum: int, era: Record) -> int:
    """Give the raid level points that one adult's skills add."""
    return skill_sum // 100 if era.skills_count else 0


@rule
def hut_points(level: int, era: Record) -> int:
    return int(era.hut_points[level - 1]) if level > 0 else 0


@rule
def head_points(adults: int, citizens: int, era: Record) -> int:
    return int(era.adult_points * adults + era.child_points * (citizens - adults))


@rule
def occupancy(citizens: int, places: int, era: Record) -> float:
    return min(1.0, citizens / places) if era.occupancy_counts else 1.0


@rule
def raid_level(
    adults: int, skills: int, huts: int, research: int, citizens: int, places: int, era: Record
) -> int:
    """Compute the raid level. `skills` and `huts` are totals of points, and `places` is the capacity."""
    points = head_points(adults, citizens, era) + skills + huts + era.research_points * research
    # The mod divides first, which now and then gives 1 less than exact arithmetic.
    return int(points * occupancy(citizens, places, era))

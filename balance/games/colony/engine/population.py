"""Who lives in the colony from day to day: growth, deaths and recovery. All of this is our model."""

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.core.portable import power
from balance.core.records import NONE
from balance.games.colony.rules import level
from balance.games.colony.rules.level import MAX_CITIZENS

NOVICE_SKILL = 5
LONG_AGO = -1e9

POPULATION = np.dtype(
    [
        ("day", "i8"),  # nights on which the colony was active and at peace
        ("growth_days", "f8"),
        ("progress", "f8"),  # from 0 at the start of growth to 1
        ("full_size", "i8"),  # the citizens that the colony has when it has recovered
        ("civilians", "i8"),  # adults who are not guards
        ("children", "i8"),
        ("posts", "i8"),
        ("vacancies", "i8"),
        ("beds_lost", "i8"),
        ("maturing", "f8"),
        ("novices", "f8"),  # adults who have yet to earn their skill points
        ("skilled_on", "f8"),
        ("capacity", "i8"),
        ("level", "i8"),
        ("steady", "?"),  # nothing will change until somebody dies
        ("vacant", "u1", MAX_CITIZENS),
        ("has_bed", "u1", MAX_CITIZENS),  # of a vacant post: whether its guard slept there
        ("changed_on", "f8", MAX_CITIZENS),  # the day on which a post fell vacant or was filled
    ],
    align=True,
)


@rule
def reset(people: Record, settings: Record, pace_roll: float) -> None:
    """Set up the colony of day 0. `pace_roll` is uniform on [0, 1)."""
    growth = settings.growth
    people.day = people.vacancies = people.beds_lost = 0
    people.maturing = people.novices = people.skilled_on = 0.0
    people.growth_days = growth.nights * (1 + growth.spread * (2 * pace_roll - 1))
    people.progress = 0.0 if growth.nights else 1.0
    people.full_size, people.children = settings.start.citizens, settings.start.children
    for post in range(settings.end.guards):
        people.vacant[post], people.changed_on[post] = False, LONG_AGO
    people.posts = _posts_for(people.full_size, settings)
    people.civilians = people.full_size - people.children - people.posts
    take_census(people, settings)


@rule
def citizens(people: Record) -> int:
    return int(people.civilians + people.children + guards_serving(people))


@rule
def guards_serving(people: Record) -> int:
    return int(people.posts - people.vacancies)


@rule
def is_whole(people: Record) -> bool:
    """Tell whether the dead are replaced: every post is filled, and every bed has an adult again."""
    return bool(people.vacancies + people.children == 0 and citizens(people) >= people.full_size)


@inlined_rule
def grown(start: float, end: float, progress: float) -> float:
    return end if progress >= 1 else min(start, end) + (end - min(start, end)) * progress


@inlined_rule
def grown_count(start: int, end: int, progress: float) -> int:
    return int(grown(start, end, progress) + 0.5)


@rule
def beds(people: Record, settings: Record) -> int:
    """A dead guard's bed is lost until the post is filled."""
    return int(grown_count(settings.start.beds, settings.end.beds, people.progress) - people.beds_lost)


@rule
def capacity(people: Record, settings: Record) -> int:
    limit = grown_count(settings.start.research_limit, settings.end.research_limit, people.progress)
    return level.capacity(beds(people, settings), limit, settings.server.max_citizens)


@rule
def maturity(people: Record, settings: Record) -> float:
    """How near skills, gear and research are to those described. A colony that grows on has them already."""
    return 1.0 if settings.growth.to_citizens != NONE else float(people.progress)


@rule
def level_terms(people: Record, settings: Record) -> tuple[int, int, int, int]:
    """Adults, their skill points, hut points and finished researches."""
    colony, adults = settings.colony, citizens(people) - people.children
    skilled = max(0.0, adults - people.novices) * maturity(people, settings)
    skills = int(settings.skill_points * skilled / max(1, colony.citizens - colony.children))
    huts = grown_count(settings.start.hut_points, settings.end.hut_points, people.progress)
    return adults, skills, huts, grown_count(settings.start.research, settings.end.research, people.progress)


@rule
def take_census(people: Record, settings: Record) -> None:
    """Bring the capacity and the raid level up to date."""
    colony = settings.colony
    people.capacity = capacity(people, settings)
    adults, skills, huts, research = level_terms(people, settings)
    people.level = level.raid_level(
        adults, skills, huts, research, citizens(people), people.capacity, settings.era
    )
    if colony.raid_level != NONE:
        people.level = colony.raid_level
    people.steady = False


@rule
def filled_post(people: Record, before: int) -> int:
    """Find the post of the serving guard who has so many serving guards before them."""
    post = 0
    while people.vacant[post] or before > 0:
        before -= not people.vacant[post]
        post += 1
    return post


@rule
def lose_guard(people: Record, post: int, has_bed: bool) -> None:
    people.vacant[post], people.changed_on[post] = True, people.day
    people.vacancies += 1
    people.has_bed[post] = has_bed
    people.beds_lost += has_bed


@rule
def lose_civilian(people: Record, roll: float) -> None:
    if roll * (people.civilians + people.children) < people.children:
        people.children -= 1
    else:
        people.civilians -= 1


@rule
def guard_progress(people: Record, settings: Record) -> float:
    """Guards' gear, skill and research can run ahead of a growing colony's size."""
    return power(maturity(people, settings), settings.growth.guard_curve)


@rule
def experience(people: Record, post: int, settings: Record) -> float:
    """A replacement starts at 0, as a novice, and learns at a steady rate up to 1."""
    served = people.day - people.changed_on[post]
    return 1.0 if served >= settings.recovery.skill_days else float(served / settings.recovery.skill_days)


@rule
def pass_day(people: Record, settings: Record) -> None:
    people.day += 1
    if people.steady:
        return
    if people.progress < 1:
        _grow(people, settings)
    _mature(people, settings)
    if people.vacancies:
        _hire(people, settings)
    _refill(people, settings)
    take_census(people, settings)
    people.steady = people.progress >= 1 and people.vacancies + people.children == 0 and people.novices == 0


@rule
def _posts_for(size: int, settings: Record) -> int:
    """Posts grow in step with the citizens: from none in a new colony, and else from those that it has."""
    start, end, grows_on = settings.start, settings.end, settings.growth.to_citizens != NONE
    first_size, first_posts = start.citizens * grows_on, start.guards * grows_on
    added = (end.guards - first_posts) * (size - first_size) / max(1, end.citizens - first_size)
    return int(first_posts + added + 0.5)


@rule
def _grow(people: Record, settings: Record) -> None:
    """Newcomers are adults, and some of them fill new posts."""
    people.progress = min(1.0, people.day / people.growth_days)
    planned = grown_count(settings.start.citizens, settings.end.citizens, people.progress)
    size = max(people.full_size, min(planned, settings.end.research_limit, settings.server.max_citizens))
    posts = _posts_for(size, settings)
    people.civilians += (size - people.full_size) - (posts - people.posts)
    people.full_size, people.posts = size, posts


@rule
def _mature(people: Record, settings: Record) -> None:
    people.novices -= people.novices / max(1.0, people.skilled_on - people.day + 1)
    people.maturing = people.maturing + settings.recovery.maturing if people.children else 0.0
    matured = min(people.children, int(people.maturing))
    people.maturing -= matured
    people.children -= matured
    _add_novices(people, matured, settings)


@rule
def _add_novices(people: Record, count: int, settings: Record) -> None:
    if count > 0:
        people.civilians += count
        people.novices += count
        people.skilled_on = people.day + settings.recovery.skill_days


@rule
def _hire(people: Record, settings: Record) -> None:
    """A civilian takes the post, or else the player recruits somebody."""
    for post in range(people.posts):
        if people.vacant[post] and people.day - people.changed_on[post] >= settings.recovery.hire_days:
            people.vacant[post], people.changed_on[post] = False, people.day
            people.vacancies -= 1
            people.beds_lost -= people.has_bed[post]
            if people.civilians == 0:
                _add_novices(people, 1, settings)
            people.civilians -= 1


@rule
def _refill(people: Record, settings: Record) -> None:
    """Children are born into the free beds within a day. A vacant post's bed takes no child."""
    colony = settings.colony
    wanted = people.full_size - people.vacancies
    _add_novices(people, min(settings.server.initial_citizens, wanted) - citizens(people), settings)
    if colony.births:
        people.children += max(0, min(wanted, capacity(people, settings)) - citizens(people))

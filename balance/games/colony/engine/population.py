"""The colony's population from day to day: growth, deaths and recovery. This is our model, not the mod's rules."""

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
    """Initialise the population for day 0. `pace_roll`, uniform on [0, 1), sets how long growth takes."""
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
    """Interpolate linearly from `start` to `end`. If `end` is the lower, return it throughout."""
    return end if progress >= 1 else min(start, end) + (end - min(start, end)) * progress


@inlined_rule
def grown_count(start: int, end: int, progress: float) -> int:
    return int(grown(start, end, progress) + 0.5)


@rule
def beds(people: Record, settings: Record) -> int:
    """Count the beds. A dead guard's bed does not count until the post is filled again."""
    return int(grown_count(settings.start.beds, settings.end.beds, people.progress) - people.beds_lost)


@rule
def capacity(people: Record, settings: Record) -> int:
    limit = grown_count(settings.start.research_limit, settings.end.research_limit, people.progress)
    return level.capacity(beds(people, settings), limit, settings.server.max_citizens)


@rule
def maturity(people: Record, settings: Record) -> float:
    """Give how far skills, gear and research have developed, from 0 to 1. With `growth.to_citizens` it is 1."""
    return 1.0 if settings.growth.to_citizens != NONE else float(people.progress)


@rule
def level_terms(people: Record, settings: Record) -> tuple[int, int, int, int]:
    """Give the raid level's inputs: adults, their skill points, hut points and finished researches."""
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
    """Find the index of the filled post that has `before` filled posts ahead of it."""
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
    """Give the development of guards' gear, skill and research, from 0 to 1. It can run ahead of the colony's size."""
    return power(maturity(people, settings), settings.growth.guard_curve)


@rule
def experience(people: Record, post: int, settings: Record) -> float:
    """Give a guard's share of the post's skill: 0 when newly hired, rising linearly to 1."""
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
    """Count the guard posts of a colony of `size` citizens.

    They rise linearly with the size: from zero, or with `growth.to_citizens` from the starting number.
    """
    start, end, grows_on = settings.start, settings.end, settings.growth.to_citizens != NONE
    first_size, first_posts = start.citizens * grows_on, start.guards * grows_on
    added = (end.guards - first_posts) * (size - first_size) / max(1, end.citizens - first_size)
    return int(first_posts + added + 0.5)


@rule
def _grow(people: Record, settings: Record) -> None:
    """Add today's growth. Newcomers are adults, and some of them fill new guard posts."""
    people.progress = min(1.0, people.day / people.growth_days)
    planned = grown_count(settings.start.citizens, settings.end.citizens, people.progress)
    size = max(people.full_size, min(planned, settings.end.research_limit, settings.server.max_citizens))
    posts = _posts_for(size, settings)
    people.civilians += (size - people.full_size) - (posts - people.posts)
    people.full_size, people.posts = size, posts


@rule
def _mature(people: Record, settings: Record) -> None:
    """Let novices gain skill, and children grow up."""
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
    """Fill each post that has been vacant long enough, with a civilian, or with a recruit if there is none."""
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
    """Add the mod's free initial citizens, and then fill free beds with children, except those of vacant posts."""
    colony = settings.colony
    wanted = people.full_size - people.vacancies
    _add_novices(people, min(settings.server.initial_citizens, wanted) - citizens(people), settings)
    if colony.births:
        people.children += max(0, min(wanted, capacity(people, settings)) - citizens(people))

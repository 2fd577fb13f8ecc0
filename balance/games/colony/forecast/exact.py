"""Exact answers for a colony's starting state, from the rules alone."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from balance.core.compile import Record
from balance.core.records import new_record
from balance.document.blocks import Section
from balance.document.page import Page
from balance.game import Forecast
from balance.games.colony.engine import campaign, defenders, population
from balance.games.colony.engine.pack import POST, pack_posts, pack_settings
from balance.games.colony.forecast import text
from balance.games.colony.forecast.figures import ForecastFigures
from balance.games.colony.forecast.gaps import Gap, gap_distribution
from balance.games.colony.forecast.tribes import landing_chances, ship_chance
from balance.games.colony.forecast.warnings import blockers, obstacles, odd_settings, overdue
from balance.games.colony.rules import calendar, guards, horde, level, raiders, tribes
from balance.games.colony.scenario.model import ColonyScenario

_HIGHEST_LEVEL = 10**9
Row = tuple[str | float, ...]


class ColonyForecast(ForecastFigures, Forecast):
    """Exact answers for a colony's starting state."""

    def page(self, cases: Mapping[str, Any]) -> Page:
        from balance.games.colony.report.server import forecast_page

        return forecast_page(cases)

    def sections(self) -> list[Section]:
        return text.sections(self)

    def brief(self) -> list[Section]:
        return text.brief(self)


def forecast(scenario: ColonyScenario) -> ColonyForecast:
    settings, people = pack_settings(scenario), new_record(population.POPULATION)
    population.reset(people, settings, 0.5)
    raid_level, places = int(people.level), int(people.capacity)

    dates = new_record(calendar.CALENDAR)
    campaign.open_calendar(dates, settings, places)
    if dates.unsettled:
        calendar.settle(dates, settings, places)
    gaps = {"next": gap_distribution(settings, int(dates.delay), int(dates.counter))} | gaps_after_a_raid(
        scenario
    )

    steps = range(calendar.LOWEST_STEP, calendar.HIGHEST_STEP + 1)
    hours = scenario.world.hours_per_night
    largest = scenario.server.max_raiders + 1 if scenario.server.raid_difficulty else 1
    return ColonyForecast(
        scenario=scenario,
        raid_level=raid_level,
        capacity=places,
        level_terms=_level_terms(people, settings),
        step=int(dates.step),
        blockers=blockers(scenario, raid_level),
        warnings=obstacles(scenario) + odd_settings(scenario, places) + overdue(scenario, raid_level, gaps),
        mean_gap=gaps["ordinary"].mean,
        gap_summary=[
            (case, gap.delay, gap.shortest, gap.longest, gap.mean, gap.mean * hours)
            for case, gap in gaps.items()
        ],
        gaps=[
            (case, nights, nights * hours, chance)
            for case, gap in gaps.items()
            for nights, chance in gap.chance.items()
        ],
        largest_horde=largest,
        most_on_foot=max(map(horde.total_on_foot, range(1, largest + 1))),
        steps=[_step_row(step, raid_level, settings) for step in steps],
        raiders=[row for step in steps for row in _raider_rows(step, raid_level, settings)],
        guards=_guards(scenario, people, int(dates.step)),
        reflected_above=raiders.REFLECTED_ABOVE,
        tribes=[
            (tribes.TRIBES[tribe], way == tribes.BY_SHIP, chance)
            for (tribe, way), chance in landing_chances(settings).items()
            if way != tribes.ABORTED
        ],
        ship_chance=ship_chance(settings, raid_level, int(dates.step)),
    )


def gaps_after_a_raid(scenario: ColonyScenario) -> dict[str, Gap]:
    settings = pack_settings(scenario)
    return {
        "ordinary": gap_distribution(settings, 0),
        "after_heavy_losses": gap_distribution(settings, calendar.heavy_loss_delay(settings)),
        "after_first_raid_mercy": gap_distribution(settings, calendar.first_mercy_delay(settings)),
    }


def _level_terms(people: Record, settings: Record) -> dict[str, float]:
    adults, skills, huts, research = map(int, population.level_terms(people, settings))
    citizens, era = population.citizens(people), settings.era
    return {
        "adults": level.head_points(adults, citizens, era),
        "skills": skills,
        "huts": huts,
        "research": int(era.research_points) * research,
        "occupancy": level.occupancy(citizens, int(people.capacity), era),
    }


def _step_row(step: int, raid_level: int, settings: Record) -> Row:
    modifier = horde.difficulty_modifier(step, 1.0, settings)
    least, most = (
        horde.horde_size(raid_level, modifier, roll, settings) for roll in (0.0, horde.HIGHEST_DRAW)
    )
    on_foot = max(map(horde.total_on_foot, range(least, most + 1)))
    can_bind, always_binds = (_level_at_cap(modifier, roll, settings) for roll in (horde.HIGHEST_DRAW, 0.0))
    return step, modifier, least, most, on_foot, can_bind, always_binds


def _level_at_cap(modifier: float, roll: float, settings: Record) -> float:
    """The lowest raid level at which this roll gives the largest horde; NaN if there is none."""
    lowest = bisect_left(
        range(_HIGHEST_LEVEL),
        True,
        lo=int(settings.rules.minimum_level),
        key=lambda raid_level: (
            horde.horde_size(raid_level, modifier, roll, settings) > settings.server.max_raiders
        ),
    )
    return lowest if lowest < _HIGHEST_LEVEL else math.nan


def _raider_rows(step: int, raid_level: int, settings: Record) -> Iterator[Row]:
    """List the stats of every tribe and role at one step. A pirate chief has the weaker of his two armour sets."""
    modifier, players = horde.difficulty_modifier(step, 1.0, settings), settings.players
    for tribe, tribe_name in enumerate(tribes.TRIBES):
        for role, role_name in enumerate(raiders.ROLES):
            health = raiders.raider_health(raid_level, modifier, tribe, role, settings)
            armour, toughness = raiders.raider_armour(modifier, tribe, role, False, settings)
            scaled = raiders.scaled_player_hit(players.hit, health, players.bane)
            hit = raiders.after_armour(scaled, armour, raiders.softness(toughness))
            damage = raiders.raider_damage(raid_level, modifier, tribe, role, settings)
            interval, speed = (
                raiders.raider_interval(modifier, tribe, role, settings),
                raiders.raider_speed(modifier),
            )
            yield step, tribe_name, role_name, health, armour, damage, interval, speed, _hits(health, hit)


def _guards(scenario: ColonyScenario, people: Record, step: int) -> Iterator[Row]:
    """Average the guards' stats by job. Hits are against a plain barbarian of this step, with nothing blocked."""
    settings, research, guard = pack_settings(scenario), new_record(guards.RESEARCH), new_record(POST)
    defenders.update_research(research, people, settings)
    progress, modifier = (
        population.guard_progress(people, settings),
        horde.difficulty_modifier(step, 1.0, settings),
    )
    foe = (int(people.level), modifier, tribes.BARBARIAN, raiders.MELEE, settings)
    foe_health, foe_damage = raiders.raider_health(*foe), raiders.raider_damage(*foe)
    foe_armour, _ = raiders.raider_armour(modifier, tribes.BARBARIAN, raiders.MELEE, False, settings)
    by_job: dict[int, list[tuple[float, ...]]] = {}
    for post in pack_posts(scenario)[: people.posts]:
        defenders.describe_guard(guard, post, progress, progress)
        health = guards.guard_health(guard, research) * settings.server.guard_health
        armour = raiders.limited_armour(guards.guard_armour(guard.job, research, guard.armour))
        fixed, scaled, piercing = guards.guard_damage(guard, research, settings)
        hit = fixed + scaled
        dealt = hit * piercing + raiders.after_armour(hit * (1 - piercing), foe_armour, raiders.softness(0.0))
        felt = foe_damage * (1 - guards.HORSE_SHARE * (guard.job == guards.CAVALRY))
        taken = raiders.after_armour(
            min(felt, guards.HIT_CAP * health), armour, raiders.softness(guard.toughness)
        )
        taken *= guards.after_protection(guard.protection, settings.era)
        interval = guards.guard_interval(guard.job, guard.adaptability, settings.era)
        stats = health, armour, hit, interval, _hits(foe_health, dealt), _hits(health, taken)
        by_job.setdefault(int(guard.job), []).append(stats)
    for job, rows in sorted(by_job.items()):
        columns = ([one for one in column if not math.isnan(one)] for column in zip(*rows, strict=True))
        yield guards.JOBS[job], len(rows), *(fmean(column or [math.nan]) for column in columns)


def _hits(health: float, hit: float) -> float:
    return math.ceil(health / hit - 1e-9) if hit > 0 else math.nan

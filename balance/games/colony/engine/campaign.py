"""The colony game's Numba kernel, which simulates whole runs night by night."""

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Record, Records, inlined_rule, kernel, rule
from balance.core.portable import log
from balance.core.records import NONE
from balance.core.rng import stream, uniform
from balance.games.colony.engine import battle as fight
from balance.games.colony.engine import course, defenders, deploy, population, response, state
from balance.games.colony.rules import calendar, guards, horde, raiders, tribes

PACE, PRESENCE, DECISION, HORDE, LANDING, FIGHT, EXPOSURE, EFFORT, POSTERIOR, OUTSIDE_RAIDS = range(10)
"""The purposes of the random streams. Those from DECISION to FIGHT are keyed by the raid's number."""

_STAGE_DAYS = 100  # longer than any raid

ABSENT, GUEST, MANAGER = range(3)
NIGHTFALL = -1
"""The kind of an event log entry whose detail is what `calendar.nightfall` returned."""

RAID = np.dtype(
    [
        ("run", "i8"),
        *((name, "i4") for name in ("raid", "night", "gap", "raid_level", "step")),
        ("modifier", "f8"),
        *((name, "i4") for name in ("horde", "landings", "spawned", "tribe")),
        ("by_ship", "?"),
        *((name, "f8") for name in ("raider_health", "raider_damage")),
        *((name, "i4") for name in ("killed", "guards_lost", "civilians_lost", "player_deaths", "capacity")),
        ("loss_share", "f8"),
        *((name, "i4") for name in ("outcome", "step_after", "delay_after", "seconds", "tomes", "weapons")),
        ("player_kills", "i4"),
    ],
    align=True,
)
RUN = np.dtype(
    [
        *((name, "i8") for name in ("seed", "run", "raids", "last_night", "horde")),
        *((name, "i8") for name in ("false_alarms", "final_step", "final_level")),
        *((name, "i8") for name in ("first_rout", "first_heavy_loss", "first_cap")),  # nights; 0 for never
        *((name, "i8") for name in ("deadly_raids", "nights_recovering", "deaths_outside_raids")),
        ("until_death", "f8"),  # the cumulative hazard left before the next death outside raids
        ("over_cap", "f8"),
        ("drawn", state.DRAWN),
        ("recovering", "?"),
        ("calendar", calendar.CALENDAR),
        ("landing", tribes.LANDING),
        ("ledger", state.LEDGER),
    ],
    align=True,
)
ENTRY = np.dtype([("night", "i8"), *state.EVENT.descr], align=True)
QUANTITIES = ("survival", "no_heavy_loss", "raid_level", "step", "citizens", "guards", "horde", "at_cap")


@kernel
def play(
    battle: Record, posts: Records, runs: Records, raids: Records, sums: NDArray[np.int64], event_log: Records
) -> tuple[int, int]:
    """Simulate `runs`, whose seed, number and drawn values are already filled in.

    Return the number of raids and of event log entries. Entries that do not fit in `event_log` are still counted,
    so a call with an empty log gives the size needed. If `battle.stage` holds a recorded raid, each run simulates
    only that raid.
    """
    raid_count = entries = np.int64(0)
    for run in runs:
        _begin(run, battle)
        if battle.stage.horde > 0:
            _grow_to_stage(battle)
            _raid(
                run, battle, posts, raids[raid_count], run.last_night, _STAGE_DAYS * battle.settings.day_ticks
            )
            raid_count, run.ledger = raid_count + 1, battle.ledger
            continue
        _add_to_timeline(sums, 0, run, battle)
        presence = stream(run.seed, run.run, PRESENCE, 0)
        decisions = stream(run.seed, run.run, DECISION, 0)
        for night in range(1, battle.settings.nights + 1):
            event = _pass_night(
                run, battle, posts, _draw_presence(battle.settings, presence, night), decisions
            )
            if event != calendar.QUIET:
                entries = _append_event(event_log, entries, night, NIGHTFALL, event)
            if event == calendar.LAUNCH:
                last_tick = _last_tick(battle.settings, presence, night)
                _raid(run, battle, posts, raids[raid_count], night, last_tick)
                entries = _append_battle_events(event_log, entries, night, battle)
                decisions = stream(run.seed, run.run, DECISION, run.raids)
                raid_count += 1
            if run.recovering:
                run.recovering = not population.is_whole(battle.people)
                run.nights_recovering += run.recovering
            _add_to_timeline(sums, night, run, battle)
        run.final_level, run.ledger = battle.people.level, battle.ledger
    return int(raid_count), int(entries)


@rule
def open_calendar(dates: Record, settings: Record, places: int) -> None:
    """Initialise the raid calendar for day 0.

    In a save made straight after a raid, that raid's losses have not yet changed the step or the delay.
    """
    colony = settings.colony
    dates.counter, dates.delay, dates.step = (
        colony.nights_since_raid,
        colony.extra_delay * settings.era.delays,
        colony.step,
    )
    dates.pending, dates.nights_running, dates.wind_up = False, 0, calendar.NO_WIND_UP
    dates.first_losses, dates.loss_share = settings.first_losses, settings.last_losses / places
    dates.unsettled = colony.nights_since_raid == 0 and settings.last_losses != NONE


@rule
def _begin(run: Record, battle: Record) -> None:
    population.reset(battle.people, battle.settings, uniform(stream(run.seed, run.run, PACE, 0), 0))
    open_calendar(run.calendar, battle.settings, battle.people.capacity)
    run.over_cap, run.final_step, battle.ledger = 1.0, run.calendar.step, run.ledger
    battle.drawn, run.until_death = run.drawn, _hazard_to_next_death(run)


@rule
def _hazard_to_next_death(run: Record) -> float:
    """Draw the cumulative hazard, a standard exponential, at which the next death outside raids happens."""
    return -log(1 - uniform(stream(run.seed, run.run, OUTSIDE_RAIDS, run.deaths_outside_raids), 0))


@rule
def _die_outside_raids(run: Record, battle: Record, posts: Records) -> None:
    """Apply today's deaths outside raids: a Poisson process, equal for all citizens, that costs no loss points."""
    people = battle.people
    while run.until_death < 0 and population.citizens(people) > 0:
        rolls = stream(run.seed, run.run, OUTSIDE_RAIDS, run.deaths_outside_raids)
        before = int(uniform(rolls, 1) * population.citizens(people))
        if before >= population.guards_serving(people):
            population.lose_civilian(people, uniform(rolls, 2))
        else:
            post = population.filled_post(people, before)
            population.lose_guard(people, post, posts[post].job != guards.CAVALRY)
        run.deaths_outside_raids += 1
        run.until_death += _hazard_to_next_death(run)
    run.until_death = max(0.0, run.until_death)
    population.take_census(people, battle.settings)


@rule
def _grow_to_stage(battle: Record) -> None:
    """Advance the colony's growth to the day of the recorded raid that is being simulated."""
    if battle.stage.day > 0:
        battle.people.day = battle.stage.day - 1
        population.pass_day(battle.people, battle.settings)


@inlined_rule
def _draw_presence(settings: Record, presence: np.uint64, night: int) -> int:
    """Draw who is online tonight: `MANAGER`, `GUEST`, or `ABSENT` if the colony is inactive."""
    players = settings.players
    if not settings.world.daylight_cycle:
        return ABSENT
    if players.online == 1:
        return MANAGER
    roll = uniform(presence, night)
    if roll < players.online:
        return MANAGER
    return GUEST if roll < players.online + (1 - players.online) * players.guests else ABSENT


@inlined_rule
def _pass_night(run: Record, battle: Record, posts: Records, present: int, decisions: np.uint64) -> int:
    """Advance the colony by one day and nightfall, and return the event, as `calendar.nightfall` does."""
    if present == ABSENT:
        return calendar.QUIET
    people, settings, dates = battle.people, battle.settings, run.calendar
    if dates.nights_running == 0:
        population.pass_day(people, settings)
        run.until_death -= settings.colony.death_rate * population.citizens(people)
        if run.until_death < 0:
            _die_outside_raids(run, battle, posts)
    allowed = present == MANAGER and calendar.raids_allowed(settings)
    # Indexed from the first night that allows a raid, so scenarios with different minimums share their draws.
    roll = uniform(decisions, dates.counter - settings.server.minimum_nights - dates.delay)
    event = calendar.nightfall(dates, settings, allowed, people.level, people.capacity, roll)
    run.false_alarms += event == calendar.FALSE_ALARM
    if not dates.unsettled:
        run.final_step = dates.step
    return event


@rule
def _last_tick(settings: Record, presence: np.uint64, night: int) -> int:
    """Find the tick at which the horizon cuts off a raid that starts tonight. Inactive nights do not count."""
    days = 1
    for later in range(night + 1, settings.nights + 1):
        days += _draw_presence(settings, presence, later) != ABSENT
        if days > max(horde.FOOT_NIGHTS, horde.expiry_nights(True, settings)):
            break
    return int(days * settings.day_ticks)


@rule
def _raid(run: Record, battle: Record, posts: Records, row: Record, night: int, last_tick: int) -> None:
    """Launch and simulate one raid, update the calendar, and write the raid's `row`."""
    settings, dates = battle.settings, run.calendar
    run.raids += 1
    battle.rng_state = stream(run.seed, run.run, FIGHT, run.raids)
    landed = _launch(run, battle)
    if settings.battle.fixed_losses != NONE:
        _skip_fight(battle)
    elif battle.group_count > 0:
        defenders.muster(battle, posts)
        response.set_call_rate(battle)
        if battle.recording:
            course.begin_course(battle)
        fight.fight(battle, last_tick)
        if battle.recording:
            course.note_course(battle, True)

    nightfalls = fight.nightfalls_outlasted(battle.outcome, battle.now, settings.day_ticks)
    losses, share, places = battle.losses, battle.loss_share, battle.people.capacity
    calendar.record_raid(dates, settings, losses, share, places, nightfalls, battle.wind_up, not landed)
    _write_row(row, run, battle, night)
    _record_first_nights(run, battle, night)
    if battle.guards_lost + battle.civilians_lost > 0:
        run.deadly_raids += 1
        run.recovering = True
    run.last_night, run.final_step = night, row.step_after


@rule
def _launch(run: Record, battle: Record) -> bool:
    """Draw the horde's size and land its groups. Return False if a landing was aborted."""
    settings, step = battle.settings, run.calendar.step
    if battle.stage.horde > 0:
        run.horde = battle.stage.horde
        deploy.clear_field(battle, battle.stage.modifier)
        deploy.land_staged_horde(battle)
        return True
    roll = uniform(stream(run.seed, run.run, HORDE, run.raids), 0)
    modifier = horde.difficulty_modifier(step, run.over_cap, settings)
    run.horde = horde.horde_size(battle.people.level, modifier, roll, settings)
    run.over_cap = horde.over_cap_factor(run.horde, settings)
    run.landing.rng_state = stream(run.seed, run.run, LANDING, run.raids)
    deploy.clear_field(battle, horde.difficulty_modifier(step, run.over_cap, settings))
    return deploy.land_horde(battle, run.landing, run.horde)


@rule
def _skip_fight(battle: Record) -> None:
    """End the raid with the loss share that `battle.fixed_losses` sets, without a battle."""
    battle.loss_share, battle.wind_up = battle.settings.battle.fixed_losses, calendar.WIND_UP_AT_END
    battle.losses = battle.loss_share * battle.people.capacity
    battle.outcome = state.MERCY if calendar.is_rout(battle.loss_share, battle.settings) else state.BEATEN


@rule
def _write_row(row: Record, run: Record, battle: Record, night: int) -> None:
    step = run.calendar.step
    row.run, row.raid, row.night = run.run, run.raids, night
    row.gap = night - run.last_night if run.last_night else 0
    row.raid_level, row.step, row.modifier, row.horde = battle.level, step, battle.modifier, run.horde
    row.landings, row.spawned, row.killed = battle.group_count, battle.spawned, battle.killed
    row.tribe = battle.groups[0].tribe if battle.group_count else tribes.DROWNED
    row.by_ship = False
    for number in range(battle.group_count):
        row.by_ship |= battle.groups[number].by_ship
    row.raider_health = raiders.raider_health(
        battle.level, battle.modifier, row.tribe, raiders.MELEE, battle.settings
    )
    row.raider_damage = raiders.raider_damage(
        battle.level, battle.modifier, row.tribe, raiders.MELEE, battle.settings
    )
    row.guards_lost, row.civilians_lost = battle.guards_lost, battle.civilians_lost
    row.player_deaths, row.player_kills = battle.player_deaths, battle.player_kills
    row.capacity, row.loss_share, row.outcome = battle.people.capacity, battle.loss_share, battle.outcome
    row.seconds, row.tomes, row.weapons = (
        battle.now // calendar.TICKS_PER_SECOND,
        battle.tomes,
        battle.weapons,
    )
    row.delay_after = calendar.delay_after(run.calendar, battle.settings, battle.people.capacity)
    unfinished = battle.outcome == state.UNFINISHED
    row.step_after = step if unfinished else calendar.step_after(step, battle.loss_share, battle.settings)


@rule
def _record_first_nights(run: Record, battle: Record, night: int) -> None:
    if run.first_rout == 0 and battle.outcome == state.MERCY:
        run.first_rout = night
    if run.first_heavy_loss == 0 and battle.loss_share > battle.settings.rules.heavy_losses:
        run.first_heavy_loss = night
    if run.first_cap == 0 and run.horde > battle.settings.server.max_raiders:
        run.first_cap = night


@inlined_rule
def _add_to_timeline(sums: NDArray[np.int64], night: int, run: Record, battle: Record) -> None:
    """Add this run's values for one night to the timeline's sums, in the order of `QUANTITIES`.

    The last two describe the latest raid, so they have no data before the first one.
    """
    people, raided = battle.people, run.raids > 0
    _add(sums, night, 0, run.first_rout == 0, True)
    _add(sums, night, 1, run.first_heavy_loss == 0, True)
    _add(sums, night, 2, people.level, True)
    _add(sums, night, 3, run.calendar.step, True)
    _add(sums, night, 4, population.citizens(people), True)
    _add(sums, night, 5, population.guards_serving(people), True)
    _add(sums, night, 6, run.horde, raided)
    _add(sums, night, 7, run.horde > battle.settings.server.max_raiders, raided)


@inlined_rule
def _add(sums: NDArray[np.int64], night: int, quantity: int, value: int, has_data: bool) -> None:
    sums[night, quantity, 0] += has_data
    sums[night, quantity, 1] += value
    sums[night, quantity, 2] += value * value


@rule
def _append_event(event_log: Records, entries: np.int64, night: int, kind: int, detail: int) -> np.int64:
    if entries < len(event_log):
        entry = event_log[entries]
        entry.night, entry.kind, entry.detail = night, kind, detail
    return entries + 1


@rule
def _append_battle_events(event_log: Records, entries: np.int64, night: int, battle: Record) -> np.int64:
    """Append the battle's events to the log as far as they fit, and return the new count of entries."""
    for index in range(min(battle.event_count, len(event_log) - entries)):
        event, entry = battle.events[index], event_log[entries + index]
        entry.night, entry.tick, entry.kind = night, event.tick, event.kind
        entry.group, entry.detail = event.group, event.detail
    return np.int64(entries + battle.event_count)

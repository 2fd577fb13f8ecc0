"""When raids come: the nightly decision, and how a raid's losses change the difficulty step and the delay."""

import math

import numpy as np

from balance.core.compile import Record, rule
from balance.games.colony.rules.world import DESERT

TICKS_PER_SECOND = 20
LOWEST_STEP, HIGHEST_STEP = 1, 14
HEAVY_LOSS_DELAY, FIRST_MERCY_DELAY = 0.4, 2  # times the "average" nights

QUIET, WARNING, WAITING, FALSE_ALARM, LAUNCH, DROPPED = range(6)
"""What a nightfall brings. The tome glints from a warning until the launch or false alarm."""

NO_WIND_UP, WIND_UP_AT_END, WIND_UP_AFTER_SETTLING = range(3)
"""When the mod tests for `first_mercy_delay`: never, at the raid's end, or after `settle`.

That depends on how the raid's last group ended.
"""

CALENDAR = np.dtype(
    [
        ("counter", "i8"),
        ("delay", "i8"),
        ("step", "i8"),
        ("nights_running", "i8"),  # nightfalls that the present raid will still outlast
        ("wind_up", "i8"),
        ("loss_share", "f8"),
        ("first_losses", "f8"),  # points lost in the colony's first raid ever; negative before it
        ("pending", "?"),
        ("unsettled", "?"),
    ],
    align=True,
)


@rule
def raids_allowed(settings: Record) -> bool:
    """Tell whether the settings and game rules allow raids. A raid also needs a manager online."""
    switches = settings.server.raids_enabled and settings.colony.raids_enabled
    return bool(switches and settings.world.difficulty > 0 and settings.world.mob_spawning)


@rule
def raid_chance(counter: int, delay: int, settings: Record) -> float:
    """The chance that tonight's decision calls a raid for tomorrow."""
    chance = _chance_by_counter(counter, delay, settings)
    return chance + (1 - chance) * rain_chance(settings)


@rule
def rain_chance(settings: Record) -> float:
    """Give the nightly chance of a raid caused by rain, which only desert colonies in the oldest builds have."""
    return float(settings.world.rain) if settings.era.desert_rain and settings.world.biome == DESERT else 0.0


@rule
def _chance_by_counter(counter: int, delay: int, settings: Record) -> float:
    minimum, average = settings.server.minimum_nights, settings.server.average_nights
    if counter < minimum + delay:
        return 0.0
    if counter > average + 2 + (delay if settings.rules.delay_moves_deadline else 0) or average == minimum:
        return 1.0
    return float(max(0.0, 1.0 / (average - minimum)))


@rule
def nightfall(calendar: Record, settings: Record, allowed: bool, level: int, places: int, roll: float) -> int:
    """Advance an active colony's calendar by one nightfall, and return what happens, such as `WARNING`.

    `places` is the colony's capacity, and `roll` the uniform draw that decides on a raid.
    """
    if calendar.nights_running > 0:
        calendar.nights_running -= 1
        return QUIET
    if calendar.unsettled:
        settle(calendar, settings, places)
    calendar.counter += 1

    if not calendar.pending:
        calendar.pending = allowed and roll < raid_chance(calendar.counter, calendar.delay, settings)
        return WARNING if calendar.pending else QUIET
    if not allowed:
        calendar.pending = settings.era.retries
        return WAITING if calendar.pending else DROPPED
    calendar.pending = False
    if level < settings.rules.minimum_level:
        calendar.delay = 0
        return FALSE_ALARM
    calendar.counter = 0
    return LAUNCH


@rule
def record_raid(
    calendar: Record,
    settings: Record,
    losses: float,
    loss_share: float,
    places: int,
    nightfalls: int,
    wind_up: int,
    aborted: bool,
) -> None:
    """Record the raid just launched in the calendar. It is still running at the next `nightfalls` nightfalls.

    Both `losses`, in points, and `loss_share` are passed, because deriving one from the other would round.
    """
    if not aborted:
        calendar.delay = 0
    if calendar.first_losses < 0:
        calendar.first_losses = losses
    calendar.loss_share, calendar.nights_running, calendar.wind_up = loss_share, nightfalls, wind_up
    calendar.unsettled = True
    if wind_up == WIND_UP_AT_END and _first_raid_was_rout(calendar, settings, places):
        calendar.delay = first_mercy_delay(settings)


@rule
def settle(calendar: Record, settings: Record, places: int) -> None:
    """Apply a raid's result at the first nightfall after it: change the step, and set the next raid's delay."""
    calendar.unsettled = False
    calendar.step = step_after(calendar.step, calendar.loss_share, settings)
    calendar.delay = delay_after(calendar, settings, places)


@rule
def delay_after(calendar: Record, settings: Record, places: int) -> int:
    if calendar.wind_up == WIND_UP_AFTER_SETTLING and _first_raid_was_rout(calendar, settings, places):
        return first_mercy_delay(settings)
    return heavy_loss_delay(settings) if calendar.loss_share > settings.rules.heavy_losses else calendar.delay


@rule
def step_after(step: int, loss_share: float, settings: Record) -> int:
    if loss_share > settings.rules.heavy_losses:
        return max(LOWEST_STEP, step - int(loss_share / settings.rules.heavy_losses))
    if loss_share < settings.rules.light_losses:
        return min(HIGHEST_STEP, step + 1)
    return step


@rule
def is_rout(loss_share: float, settings: Record) -> bool:
    return bool(loss_share > settings.rules.rout_losses)


@rule
def heavy_loss_delay(settings: Record) -> int:
    return math.ceil(HEAVY_LOSS_DELAY * float(settings.server.average_nights)) if settings.era.delays else 0


@rule
def first_mercy_delay(settings: Record) -> int:
    """Give the extra nights between raids for a colony whose first raid ever was a rout."""
    return int(FIRST_MERCY_DELAY * settings.server.average_nights) if settings.era.delays else 0


@rule
def _first_raid_was_rout(calendar: Record, settings: Record, places: int) -> bool:
    # The mod looks at the first raid on record here, and not at the latest.
    return is_rout(calendar.first_losses / places, settings)

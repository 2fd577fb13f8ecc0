"""Holding the latest raid on a colony's record against the rules."""

import math
from dataclasses import dataclass

from balance.colony.rules import calendar, horde
from balance.colony.scenario import ColonyScenario, World
from balance.colony.settings import pack_settings
from balance.core.parameters import declarations

DIFFICULTIES = declarations(World)["difficulty"].choices
_CUT = 0.0101  # the mod cuts a recorded modifier to two decimals, so 1.8 can read 1.79


@dataclass(frozen=True)
class Reading:
    """A state of the colony that gives the recorded modifier."""

    step: int
    modifier: float


def readings(scenario: ColonyScenario, capacity: int) -> list[Reading]:
    """The ways in which the scenario's settings can have given the latest raid's modifier."""
    settings, latest = pack_settings(scenario), scenario.colony.history[-1]
    over_cap = float(horde.over_cap_factor(scenario.server.max_raiders + 1, settings))
    found = [
        Reading(step, float(horde.difficulty_modifier(step, factor, settings)))
        for step in steps_at_last_raid(scenario, capacity)
        for factor in (1.0, over_cap)
    ]
    return [reading for reading in found if -1e-6 <= reading.modifier - latest.modifier < _CUT]


def steps_at_last_raid(scenario: ColonyScenario, capacity: int) -> range:
    """The steps from which that raid can have led to today's. The capacity of that day is not known."""
    colony = scenario.colony
    if colony.nights_since_raid == 0:
        return range(colony.step, colony.step + 1)
    fall = math.ceil(colony.history[-1].losses / capacity / scenario.rules.heavy_losses)
    highest = colony.step + fall if fall or colony.step == calendar.HIGHEST_STEP else colony.step - 1
    lowest = max(calendar.LOWEST_STEP, colony.step - 1)
    return range(lowest, max(lowest, min(calendar.HIGHEST_STEP, highest)) + 1)


def fitting_difficulties(scenario: ColonyScenario, capacity: int) -> list[str]:
    return [
        name for name in DIFFICULTIES[1:] if readings(scenario.changed({"world.difficulty": name}), capacity)
    ]


def contradiction(scenario: ColonyScenario, capacity: int) -> str | None:
    """A sentence, if the latest raid cannot have been fought on the scenario's difficulty."""
    history, stated = scenario.colony.history, scenario.world.difficulty
    if not history:
        return None
    if not history[-1].modifier:
        return "The world is on peaceful, yet the colony has been raided." if stated == "peaceful" else None
    fitting = fitting_difficulties(scenario, capacity)
    if stated in fitting:
        return None
    return (
        f"The world's difficulty, {stated}, contradicts the latest raid: with a raid difficulty of "
        f"{scenario.server.raid_difficulty}, its modifier of {history[-1].modifier:g} fits "
        f"{' or '.join(fitting) or 'no difficulty'}."
    )

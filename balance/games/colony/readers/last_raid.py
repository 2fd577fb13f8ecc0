"""Holding the latest raid on a colony's record against the rules."""

import math

from balance.games.colony.calibration.rule_checks import CUT
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.rules import calendar, horde
from balance.games.colony.rules.world import DIFFICULTIES
from balance.games.colony.scenario.model import ColonyScenario


def _fitting_steps(scenario: ColonyScenario, capacity: int) -> list[int]:
    """The steps at which the scenario's settings give the latest raid's modifier."""
    recorded = scenario.colony.history[-1].modifier
    return [
        step
        for step in _steps_at_last_raid(scenario, capacity)
        if not recorded or any(-1e-6 <= modifier - recorded < CUT for modifier in _modifiers(scenario, step))
    ]


def _modifiers(scenario: ColonyScenario, step: int) -> list[float]:
    """After a horde under the cap, and after one at it."""
    settings = pack_settings(scenario)
    over_cap = horde.over_cap_factor(scenario.server.max_raiders + 1, settings)
    return [float(horde.difficulty_modifier(step, factor, settings)) for factor in (1.0, over_cap)]


def horde_range(scenario: ColonyScenario, capacity: int, raid_level: int) -> tuple[int, int] | None:
    """The least and most raiders that the latest raid's modifier gives at this level, if it fits at all."""
    history = scenario.colony.history
    after_cap = len(history) > 1 and history[-2].horde > scenario.server.max_raiders
    sizes = [
        int(horde.horde_size(raid_level, modifier, roll, pack_settings(scenario)))
        for step in _fitting_steps(scenario, capacity)
        for modifier in _modifiers(scenario, step)[: 1 + after_cap]
        for roll in (0.0, horde.HIGHEST_DRAW)
    ]
    return (min(sizes), max(sizes)) if sizes else None


def _steps_at_last_raid(scenario: ColonyScenario, capacity: int) -> range:
    """The steps from which that raid can have led to today's. The capacity of that day is not known."""
    colony = scenario.colony
    if colony.nights_since_raid == 0:
        return range(colony.step, colony.step + 1)
    fall = math.ceil(colony.history[-1].losses / capacity / scenario.rules.heavy_losses)
    highest = colony.step + fall if fall or colony.step == calendar.HIGHEST_STEP else colony.step - 1
    lowest = max(calendar.LOWEST_STEP, colony.step - 1)
    return range(lowest, max(lowest, min(calendar.HIGHEST_STEP, highest)) + 1)


def _fitting_difficulties(scenario: ColonyScenario, capacity: int) -> list[str]:
    return [
        name
        for name in DIFFICULTIES[1:]
        if _fitting_steps(scenario.changed({"world.difficulty": name}), capacity)
    ]


def contradiction(scenario: ColonyScenario, capacity: int) -> str | None:
    """A sentence, if the latest raid cannot have been fought on the scenario's difficulty."""
    history, stated = scenario.colony.history, scenario.world.difficulty
    if not history:
        return None
    if not history[-1].modifier:
        return "The world is on peaceful, yet the colony has been raided." if stated == "peaceful" else None
    fitting = _fitting_difficulties(scenario, capacity)
    if stated in fitting:
        return None
    return (
        f"The world's difficulty, {stated}, contradicts the latest raid: with a raid difficulty of "
        f"{scenario.server.raid_difficulty}, its modifier of {history[-1].modifier:g} fits "
        f"{' or '.join(fitting) or 'no difficulty'}."
    )

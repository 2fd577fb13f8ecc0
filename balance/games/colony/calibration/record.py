"""Recorded raids, each paired with what is known of the colony at the time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from balance.core.records import new_record
from balance.games.colony.engine import population
from balance.games.colony.engine.pack import pack_settings, shared_out
from balance.games.colony.rules import calendar, level
from balance.games.colony.scenario.colony import JOB_KEYS, PastRaid, Snapshot
from balance.games.colony.scenario.model import ColonyScenario

DAY_TICKS = 24_000
_RECENT_NIGHTS, _RECENT_SHARE = 20, 0.85  # so soon after a raid, the level was at least this share of today's


@dataclass(frozen=True)
class Recorded:
    """One raid that landed.

    Attributes:
        colony: The label of its colony.
        number: Its place in that colony's history, from 1.
        state: The colony as it is known nearest to the raid, with the raid's build and settings.
        step: The step, known or guessed, for a raid with no modifier on record.
        levels: The least and most that the raid level can have been.
        known_later: Whether `state` is from after the raid, so that the colony may have been smaller.
        timed: Whether the raid's tick is known.
        capacity_after: The capacity at its end, if a save was made straight after it.
        steps: The steps that it can have been fought at, if the colony's step since then is known.
    """

    colony: str
    number: int
    raid: PastRaid
    state: ColonyScenario
    step: int
    levels: tuple[float, float]
    known_later: bool = True
    timed: bool = True
    capacity_after: int = 0
    steps: range | None = None

    @property
    def loss_share(self) -> float:
        """Loss points over capacity. Without `capacity_after` it is too low, as dead guards lower the capacity."""
        return self.raid.losses / (self.capacity_after or self.state.colony.beds or 1)

    @property
    def is_rout(self) -> bool:
        return self.loss_share > self.state.rules.rout_losses


def census(scenario: ColonyScenario) -> tuple[int, int]:
    """Work out the capacity and raid level of the colony described, whatever its growth."""
    if scenario.growth.from_founding:
        scenario = scenario.changed({"growth.nights": 0})
    people = new_record(population.POPULATION)
    population.reset(people, pack_settings(scenario), 0.5)
    return int(people.capacity), int(people.level)


def before_last_raid(scenario: ColonyScenario) -> ColonyScenario:
    """Estimate the colony before its latest raid, by restoring the dead who have not yet been replaced.

    A save gives only the loss points. Empty beds and children are taken as dead civilians, and the remaining points
    as guards.
    """
    colony = scenario.colony
    points = colony.history[-1].losses if colony.history else 0
    if not points or colony.nights_since_raid > _RECENT_NIGHTS:
        return scenario
    empty = max(0, census(scenario)[0] - colony.citizens)
    civilians = min(empty + colony.children, points // level.CIVILIAN_WEIGHT)
    unborn = min(empty, civilians)
    guards = (points - level.CIVILIAN_WEIGHT * civilians) * (
        colony.nights_since_raid < scenario.recovery.hire_days
    )
    guards = min(guards, level.MAX_CITIZENS - colony.citizens - unborn)
    mix = colony.guards_by_job if colony.guards else [1] + [0] * (len(JOB_KEYS) - 1)
    fallen = shared_out([count * guards / sum(mix) for count in mix], guards)
    return scenario.changed(
        {f"colony.{key}": getattr(colony, key) + more for key, more in zip(JOB_KEYS, fallen, strict=True)}
        | {
            "colony.citizens": colony.citizens + unborn + guards,
            "colony.children": colony.children - (civilians - unborn),
            "colony.beds": colony.beds and colony.beds + guards,
            "growth.to_citizens": None,
        }
    )


def snapshot(scenario: ColonyScenario) -> Snapshot:
    """Describe the colony as it was at the start of its latest raid."""
    then = before_last_raid(scenario)
    capacity, raid_level = census(then)
    return Snapshot(
        mod_version=then.rules.mod_version,
        minecraft=then.world.minecraft,
        difficulty=then.world.difficulty,
        day_minutes=then.world.day_minutes,
        managers=then.players.count,
        server=then.server,
        guards=then.guards,
        jobs=tuple(then.colony.guards_by_job),
        citizens=then.colony.citizens,
        capacity=capacity,
        raid_level=raid_level,
    )


@lru_cache(maxsize=64)
def state_of(saved: Snapshot, has_modifier: bool) -> ColonyScenario:
    """Make a scenario of a snapshot. A raid with no modifier on record came before era C, whatever the build now."""
    state = ColonyScenario.build(
        {
            "rules.mod_version": saved.mod_version,
            "world": {
                "minecraft": saved.minecraft,
                "difficulty": saved.difficulty,
                "day_minutes": saved.day_minutes,
            },
            "players.count": saved.managers,
            "server": saved.server.model_dump(),
            "guards": saved.guards.model_dump(mode="json"),
            "colony": dict(zip(JOB_KEYS, saved.jobs, strict=True))
            | {"citizens": saved.citizens, "beds": saved.capacity, "raid_level": saved.raid_level},
        }
    )
    if has_modifier or not records_modifiers(state):
        return state
    return state.changed({"rules.mod_version": "B", "world.minecraft": state.mod_build.line})


def records_modifiers(scenario: ColonyScenario) -> bool:
    """Tell whether the build records a raid's modifier. If so, a raid without one was under older rules."""
    return scenario.mod_build.era not in ("A", "B")


def raid_numbers(history: Sequence[PastRaid]) -> list[int]:
    """Number the raids as the game's own history does, which also lists those for which nobody came."""
    return list(accumulate(raid.empty_before + 1 for raid in history))


def recorded(
    label: str, history: Sequence[PastRaid], saved: Snapshot, nights_since: int = 0
) -> list[Recorded]:
    """Pair each raid of a history with the saved colony, and reconstruct its difficulty step from earlier losses."""
    raids: list[Recorded] = []
    for number, raid in zip(raid_numbers(history), history, strict=True):
        state = state_of(saved, raid.modifier > 0)
        step = state.colony.step
        if raids:
            step = calendar.step_after(raids[-1].step, raids[-1].loss_share, pack_settings(state))
        least = (
            _RECENT_SHARE
            * saved.raid_level
            * (len(raids) + 1 == len(history) and nights_since <= _RECENT_NIGHTS)
        )
        same_formula = state is state_of(saved, True)
        levels = (least, float(saved.raid_level)) if same_formula else (0.0, math.inf)
        step = min(calendar.HIGHEST_STEP, step + raid.empty_before)
        raids.append(Recorded(label, number, raid, state, step, levels))
    return raids


def history_of(scenario: ColonyScenario, label: str = "") -> list[Recorded]:
    """List the raids of `colony.history`, each paired with the colony that the scenario describes."""
    colony = scenario.colony
    raids = recorded(label, colony.history, snapshot(scenario), colony.nights_since_raid)
    if raids and colony.nights_since_raid < scenario.recovery.hire_days:
        raids[-1] = replace(raids[-1], capacity_after=census(scenario)[0])
    if raids and not records_modifiers(scenario):
        level_now = float(raids[-1].state.colony.raid_level or 0)  # by the formula that the raid had
        least = _RECENT_SHARE * level_now * (colony.nights_since_raid <= _RECENT_NIGHTS)
        raids[-1] = replace(raids[-1], levels=(least, level_now))
    if raids and "colony.step" in scenario.origins:
        raids[-1] = replace(raids[-1], steps=latest_steps(scenario, census(scenario)[0]))
    return raids


def latest_steps(scenario: ColonyScenario, capacity: int) -> range:
    """List the steps from which the latest raid can have led to today's step."""
    colony = scenario.colony
    if colony.nights_since_raid == 0:  # the step moves only at the next nightfall
        return range(colony.step, colony.step + 1)
    fall = math.ceil(colony.history[-1].losses / capacity / scenario.rules.heavy_losses)
    highest = colony.step + fall if fall or colony.step == calendar.HIGHEST_STEP else colony.step - 1
    lowest = max(calendar.LOWEST_STEP, colony.step - 1)
    return range(lowest, max(lowest, min(calendar.HIGHEST_STEP, highest)) + 1)

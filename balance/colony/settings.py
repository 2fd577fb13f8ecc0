"""A scenario packed into the records that rules and kernels read."""

from functools import lru_cache
from typing import Any

import numpy as np

from balance.colony.rules import guards, level
from balance.colony.scenario import ColonyScenario, Guard
from balance.core.compile import Record, Records
from balance.core.parameters import Group, declarations

UNSET = -1
"""Stands for a parameter that is none."""

POST = np.dtype(
    [
        ("job", "i8"),
        ("hut_level", "i8"),
        ("attack_skill", "i8"),
        ("health_skill", "i8"),
        ("sword", "f8"),
        ("armour", "f8"),
        ("toughness", "f8"),
        ("in_tower", "?"),
    ],
    align=True,
)
"""One guard's place, as it is in the full-grown colony."""


def _fields(group: type[Group]) -> list[tuple[str, Any]]:
    """The group's single values under their own names. A choice becomes its index."""
    fields: list[tuple[str, Any]] = []
    for name, field in group.model_fields.items():
        declared = declarations(group).get(name)
        if declared is None:
            fields.append((name, np.dtype(_fields(type(field.default)), align=True)))
        elif tuple not in declared.kinds:
            fields.append(
                (name, "?" if bool in declared.kinds else "f8" if float in declared.kinds else "i8")
            )
    return fields


_TOTALS = [("skill_points", "i8"), ("hut_points", "i8"), ("first_losses", "i8"), ("last_losses", "i8")]
SETTINGS = np.dtype(_fields(ColonyScenario) + _TOTALS, align=True)


def new_record(dtype: np.dtype[Any]) -> Record:
    return np.zeros(1, dtype).view(np.recarray)[0]


def _fill(record: Record, group: Group) -> None:
    for name in set(record.dtype.names) & set(type(group).model_fields):
        value = getattr(group, name)
        if isinstance(value, Group):
            _fill(record[name], value)
        elif isinstance(value, str):
            record[name] = declarations(type(group))[name].choices.index(value)
        else:
            record[name] = UNSET if value is None else value


@lru_cache(maxsize=16)
def pack_settings(scenario: ColonyScenario) -> Record:
    """The scenario as a record: `settings.server.max_raiders`, and so on."""
    settings, colony = new_record(SETTINGS), scenario.colony
    _fill(settings, scenario)
    settings.colony.beds = colony.citizens if colony.beds is None else colony.beds
    settings.skill_points = sum(map(level.skill_points, np.resize(colony.skill_sum, colony.adults)))
    settings.hut_points = sum(count * level.hut_points(index + 1) for index, count in enumerate(colony.huts))
    settings.first_losses = colony.history[0].losses if colony.history else UNSET
    settings.last_losses = colony.history[-1].losses if colony.history else UNSET
    return settings


@lru_cache(maxsize=16)
def pack_posts(scenario: ColonyScenario) -> Records:
    """Every guard's place, with the jobs so mixed that any first few are in proportion. Towers come first."""
    counts = (scenario.colony.knights, scenario.colony.rangers, scenario.colony.druids)
    places = sorted(
        ((nth + 0.5) / count, job, nth) for job, count in enumerate(counts) for nth in range(count)
    )
    known = [[guard for guard in scenario.guards.roster if guard.job == job] for job in guards.JOBS]
    usual = [max(0, count - len(named)) for count, named in zip(counts, known, strict=True)]
    towers = _towers_by_job(usual, scenario.guards.tower_share)
    rows = [
        _known_post(job, known[job][nth])
        if nth < len(known[job])
        else _usual_post(job, nth - len(known[job]) < towers[job], scenario)
        for _, job, nth in places
    ]
    return np.array(rows, POST).view(np.recarray)


def _towers_by_job(counts: list[int], share: float) -> list[int]:
    """Each job gets its share of the guard towers, and the largest remainders get those left over."""
    towers = [int(count * share) for count in counts]
    for _ in range(int(sum(counts) * share + 0.5) - sum(towers)):
        towers[max(range(len(counts)), key=lambda job: counts[job] * share - towers[job])] += 1
    return towers


def _known_post(job: int, guard: Guard) -> tuple[Any, ...]:
    knight = job == guards.KNIGHT
    skills = (guard.adaptability, guard.stamina) if knight else (guard.agility, guard.mana)
    return (
        job,
        guard.hut_level,
        *skills,
        guards.SWORDS[guard.sword],
        guard.armour,
        guard.toughness,
        guard.in_tower,
    )


def _usual_post(job: int, in_tower: bool, scenario: ColonyScenario) -> tuple[Any, ...]:
    usual = scenario.guards
    hut_level = usual.tower_level if in_tower else usual.barracks_level
    gear = guards.SWORDS[usual.sword], *guards.ARMOUR_SETS[usual.armour]
    return job, hut_level, usual.skill, usual.skill, *gear, in_tower

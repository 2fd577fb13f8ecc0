"""A scenario packed into the records that rules and kernels read."""

from functools import lru_cache
from typing import Any

import numpy as np

from balance.core.compile import Record, Records
from balance.core.records import NONE, Packer, new_record
from balance.games.colony.rules import guards, level
from balance.games.colony.scenario.parameters import ColonyScenario, Guard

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


_PACKER = Packer()
SETTINGS = _PACKER.layout(ColonyScenario, skill_points=int, hut_points=int, first_losses=int, last_losses=int)


@lru_cache(maxsize=16)
def pack_settings(scenario: ColonyScenario) -> Record:
    """The scenario as a record: `settings.server.max_raiders`, and so on."""
    settings, colony = new_record(SETTINGS), scenario.colony
    _PACKER.pack(settings, scenario)
    settings.colony.beds = colony.citizens if colony.beds is None else colony.beds
    settings.skill_points = sum(map(level.skill_points, np.resize(colony.skill_sum, colony.adults)))
    settings.hut_points = sum(count * level.hut_points(index + 1) for index, count in enumerate(colony.huts))
    settings.first_losses = colony.history[0].losses if colony.history else NONE
    settings.last_losses = colony.history[-1].losses if colony.history else NONE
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

"""Packing a scenario into the NumPy records that compiled code reads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import numpy as np

from balance.core.compile import Record, Records
from balance.core.records import NONE, Packer, new_record, record
from balance.games.colony.rules import calendar, guards, level
from balance.games.colony.scenario.builds import ERA
from balance.games.colony.scenario.guards import Gear, Guard, Guards
from balance.games.colony.scenario.parameters import ColonyParameters

ALL_RESEARCH = 206
_RESEARCH_LIMITS = (25, 50, 100, 150, 500)
_SKILLS = ("adaptability", "stamina", "agility", "mana")

POST = record(
    **dict.fromkeys(
        ("job", "hut_level", *_SKILLS, "sharpness", "power", "protection", "arrow_protection"), int
    ),
    **dict.fromkeys(("weapon", "armour", "toughness"), float),
    **dict.fromkeys(("in_tower", "armed", "shield", "arrows"), bool),
)
"""A guard post: the job, skills and gear of its guard once the colony is fully grown."""
SIZE = record(
    **dict.fromkeys(
        ("citizens", "children", "guards", "beds", "hut_points", "research", "research_limit"), int
    )
)
"""A colony at the start or the end of its growth."""

_PACKER = Packer(skipped=("mod_version", "minecraft", "refit", "effects"))
SETTINGS = _PACKER.layout(
    ColonyParameters,
    era=ERA,
    effects=record(**dict.fromkeys(guards.EFFECT_LINES, (float, guards.LONGEST_LINE + 1))),
    start=SIZE,
    end=SIZE,
    day_ticks=int,
    skill_points=int,
    first_losses=int,
    last_losses=int,
)


@lru_cache(maxsize=16)
def pack_settings(scenario: ColonyParameters) -> Record:
    """Pack the scenario as a record: `settings.server.max_raiders`, and so on."""
    settings, colony, history = new_record(SETTINGS), scenario.colony, scenario.colony.history
    _PACKER.pack(settings, scenario)
    settings.era = era = scenario.mod_build.packed()
    settings.server.ranger_damage = scenario.server.ranger_damage or scenario.server.guard_damage
    for line, totals in scenario.guards.effects:  # indexed by researches finished; the largest so far applies
        settings.effects[line] = [max((0.0, *totals[:count])) for count in range(guards.LONGEST_LINE + 1)]
    settings.day_ticks = round(scenario.world.day_minutes * 60 * calendar.TICKS_PER_SECOND)
    adults = Counter(np.resize(colony.skill_sum, colony.adults).tolist())
    settings.skill_points = sum(count * level.skill_points(skills, era) for skills, count in adults.items())
    # The mod counts a history entry with no landing as the first raid, with no losses.
    settings.first_losses = history[0].losses * (not history[0].empty_before) if history else NONE
    settings.last_losses = history[-1].losses if history else NONE
    if scenario.growth.to_citizens is not None:
        settings.growth.nights = scenario.growth.nights or scenario.nights
    for size, values in zip((settings.start, settings.end), _sizes(scenario, era), strict=True):
        for name, value in values.items():
            size[name] = value
    return settings


def _sizes(scenario: ColonyParameters, era: Record) -> tuple[dict[str, int], dict[str, int]]:
    """Give the colony's size on day 0 and at the end of its growth.

    With `growth.to_citizens`, huts and research grow in proportion to the citizens.
    """
    colony, growth = scenario.colony, scenario.growth
    described = {
        "citizens": colony.citizens,
        "children": colony.children,
        "guards": colony.guards,
        "beds": colony.citizens if colony.beds is None else colony.beds,
        "hut_points": sum(count * level.hut_points(index, era) for index, count in enumerate(colony.huts, 1)),
        "research": colony.research,
        "research_limit": colony.research_limit,
    }
    if growth.from_founding:
        founded = {
            "citizens": growth.citizens,
            "beds": growth.citizens,
            "children": 0,
            "guards": 0,
            "research": 0,
        }
        return described | founded | {"hut_points": growth.huts * level.hut_points(1, era)}, described
    if growth.to_citizens is None:
        return described, described
    citizens = max(colony.citizens, min(growth.to_citizens, scenario.server.max_citizens))
    scale = citizens / max(1, colony.citizens)
    guards_then = round(colony.guards * scale) if growth.to_guards is None else growth.to_guards
    return described, described | {
        "citizens": citizens,
        "guards": min(guards_then, colony.guards + citizens - colony.citizens),
        "beds": max(described["beds"], citizens),
        "hut_points": round(described["hut_points"] * scale),
        "research": max(colony.research, min(ALL_RESEARCH, round(colony.research * scale))),
        "research_limit": max(colony.research_limit, min(one for one in _RESEARCH_LIMITS if one >= citizens)),
    }


def pack_posts(scenario: ColonyParameters) -> Records:
    """Pack every guard post: those that the scenario describes, and then any that `growth.to_citizens` adds."""
    counts = tuple(scenario.colony.guards_by_job)
    return _packed_posts(counts, int(pack_settings(scenario).end.guards) - sum(counts), scenario.guards)


@lru_cache(maxsize=16)
def _packed_posts(counts: Sequence[int], added: int, usual: Guards) -> Records:
    mix = counts if any(counts) else [job == guards.KNIGHT for job in range(len(counts))]
    gained = shared_out([count * added / sum(mix) for count in mix], added)
    serving = [*in_posts(counts, usual.roster, usual), *in_posts(gained, (), usual)]
    return np.array([_post(guard, usual) for guard in serving], POST).view(np.recarray)


def in_posts(counts: Sequence[int], roster: Sequence[Guard], usual: Guards) -> list[Guard]:
    """List the guards with their jobs interleaved, so that every prefix has about the same mix of jobs.

    Within a job the roster comes first, then guards in towers, and then those in barracks.
    """
    places = sorted(
        ((nth + 0.5) / count, job, nth) for job, count in enumerate(counts) for nth in range(count)
    )
    by_job = [[guard for guard in roster if guard.job == job] for job in guards.JOBS]
    others = [max(0, count - len(named)) for count, named in zip(counts, by_job, strict=True)]
    shares = [count * usual.tower_share * (job != guards.CAVALRY) for job, count in enumerate(others)]
    housed = sum(others) - others[guards.CAVALRY]
    for job, towers in enumerate(shared_out(shares, int(housed * usual.tower_share + 0.5))):
        by_job[job] += [_usual_guard(job, True, usual)] * towers
        by_job[job] += [_usual_guard(job, False, usual)] * (others[job] - towers)
    return [by_job[job][nth] for _, job, nth in places]


def shared_out(shares: Sequence[float], total: int) -> list[int]:
    """Round shares to whole numbers that add up to `total`, by the largest remainder method."""
    whole = [int(share) for share in shares]
    for _ in range(total - sum(whole)):
        whole[max(range(len(shares)), key=lambda index: shares[index] - whole[index])] += 1
    return whole


def _usual_guard(job: int, in_tower: bool, usual: Guards) -> Guard:
    armour, toughness = guards.ARMOUR_SETS[usual.armour]
    hut = {"hut_level": usual.tower_level if in_tower else usual.barracks_level, "in_tower": in_tower}
    gear = {"sword": usual.sword, "armour": armour, "toughness": toughness}
    return Guard.model_validate(
        {"job": guards.JOBS[job], **hut, **gear, **dict.fromkeys(_SKILLS, usual.skill)}
    )


def _post(guard: Guard, usual: Guards) -> tuple[Any, ...]:
    """Convert a guard to a row of `POST`, applying `guards.gear` and `guards.refit`."""
    job, refit = guards.JOBS.index(guard.job), usual.refit
    post: dict[str, Any] = dict(guard) | {"job": job}
    for stat, most in (("armour", 30), ("toughness", 20)):
        corrections = (_stat(item, stat, usual.gear) - (getattr(item, stat) or 0) for item in guard.stand_ins)
        post[stat] = min(most, max(0, post[stat] + sum(corrections)))
    if refit.armour:
        post["armour"], post["toughness"] = guards.ARMOUR_SETS[refit.armour]
        post["protection"] = post["arrow_protection"] = 0
    if refit.skill:
        post |= dict.fromkeys(_SKILLS, refit.skill)
    if refit.sword:
        post |= {"sword": refit.sword, "sharpness": 0}

    damage = guards.AXES if job == guards.HUSCARL else guards.SWORDS
    modded = [
        _stat(item, "damage", usual.gear) + guards.OVER_TOOLTIP for item in guard.stand_ins if item.damage
    ]
    post["weapon"] = damage.get(post["sword"]) or max(modded, default=damage["iron"])
    has_blade = guards.fights_hand_to_hand(job) and post["sword"] != "none"
    post["armed"] = has_blade or (guards.shoots(job) and (guard.bow or refit.bows))
    post["shield"] = guard.shield and job in (guards.KNIGHT, guards.CAVALRY)
    return tuple(post[name] for name in POST.names or ())


def _stat(item: Gear, stat: str, gear: Iterable[Gear]) -> float:
    """Look up one stat of a modded item: as the scenario gives it, or else as its stand-in has it."""
    if getattr(item, stat) is None:
        return 0.0
    given = (getattr(entry, stat) for entry in gear if fnmatchcase(item.item, entry.item))
    return float(next((value for value in given if value is not None), getattr(item, stat)))

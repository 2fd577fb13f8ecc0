"""A saved colony's guards and combat research, with our fallbacks for what a save does not say."""

import tomllib
from collections import Counter
from statistics import median_low
from typing import Any, NamedTuple

from balance.core.formatting import counted, listed
from balance.games.colony.readers.save_gear import (
    ARMOUR_RULE,
    MATERIAL_BY_LEVEL,
    SWORD_BY_LEVEL,
    SWORD_RULE,
    gear_of,
)
from balance.games.colony.readers.save_tags import MOD, Citizen, Hut, SavedColony
from balance.games.colony.rules.guards import JOBS, TACTICS_TIER, fights_hand_to_hand
from balance.games.colony.scenario.builds import DATA
from balance.games.colony.scenario.colony import JOB_KEYS
from balance.scenario.origins import Note

_SKILL_NUMBERS = {"agility": 3, "stamina": 4, "mana": 5, "adaptability": 6}
_MAIN_SKILLS = {"ranger": "agility", "marksman": "agility", "druid": "mana"}  # else adaptability
RESEARCH_CHAINS = tomllib.loads((DATA / "research.toml").read_text(encoding="utf-8"))
_MAX_NAMED = 4


class _Post(NamedTuple):
    hut_level: int
    in_tower: bool


def guard_values(colony: SavedColony, finished: set[str]) -> tuple[dict[str, Any], list[Note]]:
    """Give the scenario's values for the guards, and a warning for each assumption that they needed."""
    posts = {citizen: _post(hut) for hut in colony.huts if _places(hut) for citizen in hut.occupants}
    serving = [
        one
        for one in colony.citizens
        if not one.child and (_job(one) or (_is_modded(one) and one.id in posts))
    ]
    unplaced = sum(guard.id not in posts for guard in serving)
    spare = iter(_spread_posts(colony.huts, unplaced))
    roster = [_guard(guard, posts.get(guard.id) or next(spare)) for guard in serving]

    jobs = Counter(guard["job"] for guard in roster)
    values = {f"colony.{key}": jobs[job] for job, key in zip(JOBS, JOB_KEYS, strict=True)} | _usual_guard(
        roster
    )
    depths = research_depths({name.rpartition("/")[2] for name in finished if name.startswith(MOD)})
    values |= {f"guards.research.{line}": depth for line, depth in depths.items()}
    values |= {"guards.roster": roster, "guards.research_tier": _nearest_tier(depths)}
    return values, [*_fallbacks(colony, serving, unplaced), *_gear_notes(roster)]


def research_depths(finished: set[str]) -> dict[str, int]:
    """Count the finished researches of each line, from their short names."""
    return {line: len(finished.intersection(chain)) for line, chain in RESEARCH_CHAINS.items()}


def _job(citizen: Citizen) -> str | None:
    return next((job for job in JOBS if citizen.job == MOD + job), None)


def _is_modded(citizen: Citizen) -> bool:
    return bool(citizen.job) and not citizen.job.startswith(MOD)


def _places(hut: Hut) -> int:
    by_level = min(5, max(1, hut.level))
    return {"guardtower": 1, "barrackstower": by_level, "stable": by_level, "gatehouse": 2}.get(hut.kind, 0)


def _post(hut: Hut) -> _Post:
    level = 2 * hut.level - 1 if hut.kind == "gatehouse" else hut.level
    return _Post(min(5, max(0, level)), hut.kind == "guardtower")


def _spread_posts(huts: list[Hut], count: int) -> list[_Post]:
    """Assign posts to guards whose hut is not on record, by sampling the built places evenly from worst to best."""
    places = sorted(_post(hut) for hut in huts if hut.level > 0 for _ in range(_places(hut))) or [
        _Post(1, True)
    ]
    return [places[int((nth + 0.5) * len(places) / count)] for nth in range(count)]


def _guard(citizen: Citizen, post: _Post) -> dict[str, Any]:
    levels = {skill.skill: min(99, max(1, skill.level)) for skill in citizen.skills}
    job = _job(citizen) or "ranger"
    skills = {name: levels.get(number, 1) for name, number in _SKILL_NUMBERS.items()}
    gear = gear_of(citizen, job, post.hut_level) | ({} if _job(citizen) else {"bow": True})
    return {"job": job, **post._asdict(), **skills, **gear}


def _usual_guard(roster: list[dict[str, Any]]) -> dict[str, Any]:
    """Describe the colony's median guard, who is the model for any that a scenario adds."""
    level = max(1, median_low([guard["hut_level"] for guard in roster] or [1]))
    return {
        "guards.skill": median_low(
            [guard[_MAIN_SKILLS.get(guard["job"], "adaptability")] for guard in roster] or [1]
        ),
        "guards.sword": SWORD_BY_LEVEL[level],
        "guards.armour": MATERIAL_BY_LEVEL[level].removesuffix("mail"),
        "guards.tower_share": round(sum(guard["in_tower"] for guard in roster) / len(roster), 2)
        if roster
        else 1,
        "guards.tower_level": level,
        "guards.barracks_level": level,
    }


def _nearest_tier(depths: dict[str, int]) -> int:
    """Summarise the research lines as one tier. The lines themselves are simulated, unless the user sets the tier."""
    best = [max(depths[f"melee_{effect}"], depths[f"ranged_{effect}"]) for effect in ("damage", "armour")]
    tier = int((sum(best) + min(5, depths["health"]) + depths["blocking"]) / 4 + 0.5)
    tactics = [depths[line] for line in ("critical_hits", "shields", "retreat")]
    if all(tactics):
        return max(tier, TACTICS_TIER)
    return tier if any(tactics) else min(tier, TACTICS_TIER - 1)


def _fallbacks(colony: SavedColony, serving: list[Citizen], unplaced: int) -> list[Note]:
    odd_guards = sum(not _job(guard) for guard in serving)
    modded = [one for one in colony.citizens if _is_modded(one)]
    odd_workers = len({id(one) for one in modded} - {id(one) for one in serving})
    unrecorded = sum(guard.worn is None and guard.carried is None for guard in serving)
    no_inventory = sum(guard.carried is None for guard in serving)
    cases = [
        (odd_guards, "citizen", "with a modded job in a guard hut: each taken as a ranger"),
        (odd_workers, "citizen", "with a modded job outside the guard huts: each taken as a civilian"),
        (unplaced, "guard", "with no hut on record: spread evenly over the built guard huts"),
        (unrecorded, "guard", f"with no armour on record: given {ARMOUR_RULE}"),
        (no_inventory, "guard", f"with no inventory on record: armed, with swords of {SWORD_RULE}"),
    ]
    return [Note(f"{counted(count, noun)} {fallback}.") for count, noun, fallback in cases if count]


def _gear_notes(roster: list[dict[str, Any]]) -> list[Note]:
    items = [item for guard in roster for item in guard["stand_ins"]]
    notes = []
    for stat, noun, what, rule in (
        ("damage", "weapon", "of other mods", SWORD_RULE),
        ("armour", "piece", "of modded armour", ARMOUR_RULE),
    ):
        if ids := Counter(item["item"] for item in items if stat in item):
            named = [name for name, _ in ids.most_common(_MAX_NAMED)]
            named += [f"{len(ids) - _MAX_NAMED} more kinds"] if len(ids) > _MAX_NAMED else []
            text = f"{counted(ids.total(), noun)} {what} ({listed(named)}): taken as {rule}."
            notes.append(Note(f"{text} Give their stats in guards.gear.", ("guards.gear",)))
    no_blade = sum(
        guard["sword"] == "none" and fights_hand_to_hand(JOBS.index(guard["job"])) for guard in roster
    )
    no_bow = sum(not guard.get("bow", True) for guard in roster)
    for count, weapon, key in (
        (no_blade, "melee weapon", "guards.refit.sword"),
        (no_bow, "bow", "guards.refit.bows"),
    ):
        if count:
            text = f"{counted(count, 'guard')} with no {weapon}: simulated unarmed. Set {key} to arm them."
            notes.append(Note(text, (key,)))
    return notes

"""A saved colony's guards and combat research, with our fallbacks for what a save does not say."""

from collections import Counter
from statistics import median_low
from typing import Any, NamedTuple

from balance.core.formatting import counted
from balance.games.colony.readers.save_tags import MOD, Citizen, Hut, Piece, SavedColony
from balance.games.colony.rules.guards import JOBS, TACTICS_TIER

_SKILL_NUMBERS = {"agility": 3, "stamina": 4, "mana": 5, "adaptability": 6}
_MAIN_SKILLS = {"knight": "adaptability", "ranger": "agility", "druid": "mana"}
_PIECES = ("boots", "leggings", "chestplate", "helmet")  # in the order of their slots
_MATERIALS = {
    "leather": ((1, 2, 3, 1), 0),
    "golden": ((1, 3, 5, 2), 0),
    "chainmail": ((1, 4, 5, 2), 0),
    "iron": ((2, 5, 6, 2), 0),
    "diamond": ((3, 6, 8, 3), 2),
    "netherite": ((3, 6, 8, 3), 3),
}
"""Minecraft's armour points of each piece, and the toughness of any."""
_ARMOUR = {"minecraft:air": (0, 0), "minecraft:turtle_helmet": (2, 0)} | {
    f"minecraft:{material}_{piece}": (points, toughness)
    for material, (set_points, toughness) in _MATERIALS.items()
    for piece, points in zip(_PIECES, set_points, strict=True)
}

# Our fallbacks, by hut level from 0. Each is within what the mod allows there.
_SWORD_BY_LEVEL = ("stone", "stone", "iron", "diamond", "diamond", "netherite")
_MATERIAL_BY_LEVEL = ("leather", "leather", "chainmail", "iron", "iron", "iron")
_ARMOUR_RULE = "leather in a level 1 hut, chain mail at level 2 and iron above"

_RESEARCH_LINES = {
    "health": ["firstaid firstaid2 lifesaver lifesaver2 guardianangel"],
    "damage": [
        "quickdraw powerattack cleave mightycleave savagestrike",
        "preciseshot penetratingshot piercingshot woundingshot deadlyaim",
    ],
    "armour": [
        "parry riposte duelist provost masterswordsman",
        "dodge improveddodge evasion improvedevasion agilearcher",
    ],
    "blocking": ["squiretraining knighttraining captaintraining captainoftheguard"],
}
"""The mod's chains of research behind each effect. A colony can follow only one of two."""
_TACTICS = {"accuracy", "avoidance", "regeneration"}  # critical hits, shields and retreat


class _Post(NamedTuple):
    hut_level: int
    in_tower: bool


def guard_values(colony: SavedColony, finished: set[str]) -> tuple[dict[str, Any], list[str]]:
    """The scenario's keys for the guards, and the fallbacks that they needed."""
    posts = {citizen: _post(hut) for hut in colony.huts if _places(hut) for citizen in hut.residents}
    serving = [
        one for one in colony.citizens if not one.child and (_job(one) or (one.job and one.id in posts))
    ]
    unplaced = sum(guard.id not in posts for guard in serving)
    spare = iter(_spread_posts(colony.huts, unplaced))
    roster = [_guard(guard, posts.get(guard.id) or next(spare)) for guard in serving]

    jobs = Counter(guard["job"] for guard in roster)
    values = {f"colony.{job}s": jobs[job] for job in JOBS[:3]} | _usual_guard(roster)
    values |= {"guards.roster": roster, "guards.research_tier": research_tier(finished)}
    return values, _fallbacks(colony, serving, unplaced)


def _job(citizen: Citizen) -> str | None:
    return next((job for job in JOBS if citizen.job == MOD + job), None)


def _places(hut: Hut) -> int:
    return {"guardtower": 1, "barrackstower": min(5, max(1, hut.level)), "gatehouse": 2}.get(hut.kind, 0)


def _post(hut: Hut) -> _Post:
    level = 2 * hut.level - 1 if hut.kind == "gatehouse" else hut.level
    return _Post(min(5, max(0, level)), hut.kind == "guardtower")


def _spread_posts(huts: list[Hut], count: int) -> list[_Post]:
    """Posts for guards whose hut is not on record: an even sample of the built places, from worst to best."""
    places = sorted(_post(hut) for hut in huts if hut.level > 0 for _ in range(_places(hut))) or [
        _Post(1, True)
    ]
    return [places[int((nth + 0.5) * len(places) / count)] for nth in range(count)]


def _guard(citizen: Citizen, post: _Post) -> dict[str, Any]:
    levels = {skill.skill: min(99, max(1, skill.level)) for skill in citizen.skills}
    worn = (
        [Piece.model_validate({"slot": slot}) for slot in range(4)] if citizen.worn is None else citizen.worn
    )
    pieces = [_ARMOUR.get(piece.item) or _unknown_piece(piece, post.hut_level) for piece in worn]
    return {
        "job": _job(citizen) or "ranger",
        **post._asdict(),
        **{name: levels.get(number, 1) for name, number in _SKILL_NUMBERS.items()},
        "sword": _SWORD_BY_LEVEL[post.hut_level],
        "armour": min(30, sum(points for points, _ in pieces)),
        "toughness": min(20, sum(toughness for _, toughness in pieces)),
    }


def _unknown_piece(piece: Piece, hut_level: int) -> tuple[float, float]:
    points, toughness = _MATERIALS[_MATERIAL_BY_LEVEL[hut_level]]
    slot = next((slot for slot, name in enumerate(_PIECES) if piece.item.endswith(name)), piece.slot)
    return points[slot] if slot is not None and 0 <= slot < 4 else sum(points) / 4, toughness


def _usual_guard(roster: list[dict[str, Any]]) -> dict[str, Any]:
    """The colony's middling guard, who stands for any that a scenario adds."""
    level = max(1, median_low([guard["hut_level"] for guard in roster] or [1]))
    return {
        "guards.skill": median_low([guard[_MAIN_SKILLS[guard["job"]]] for guard in roster] or [1]),
        "guards.sword": _SWORD_BY_LEVEL[level],
        "guards.armour": _MATERIAL_BY_LEVEL[level].removesuffix("mail"),
        "guards.tower_share": round(sum(guard["in_tower"] for guard in roster) / len(roster), 2)
        if roster
        else 1,
        "guards.tower_level": level,
        "guards.barracks_level": level,
    }


def research_tier(finished: set[str]) -> int:
    """The mean depth of four lines of research, moved to the right side of the tier that brings tactics."""
    names = {name.rpartition("/")[2] for name in finished if name.startswith(MOD)}
    depths = [max(len(names & set(chain.split())) for chain in line) for line in _RESEARCH_LINES.values()]
    tier = int(sum(depths) / len(depths) + 0.5)
    if names >= _TACTICS:
        return max(tier, TACTICS_TIER)
    return tier if names & _TACTICS else min(tier, TACTICS_TIER - 1)


def _fallbacks(colony: SavedColony, serving: list[Citizen], unplaced: int) -> list[str]:
    odd_guards = sum(not _job(guard) for guard in serving)
    modded = [one for one in colony.citizens if one.job and not one.job.startswith(MOD)]
    odd_workers = len({id(one) for one in modded} - {id(one) for one in serving})
    odd_pieces = sum(piece.item not in _ARMOUR for guard in serving for piece in guard.worn or ())
    unrecorded = sum(guard.worn is None for guard in serving)
    cases = [
        (odd_guards, "citizen", "with a modded job in a guard hut: each taken as a ranger"),
        (odd_workers, "citizen", "with a modded job outside the guard huts: each taken as a civilian"),
        (unplaced, "guard", "with no hut on record: spread evenly over the built guard huts"),
        (odd_pieces, "piece", f"of modded or unknown armour: taken as {_ARMOUR_RULE}"),
        (unrecorded, "guard", f"with no armour on record: given {_ARMOUR_RULE}"),
    ]
    return [f"{counted(count, noun)} {fallback}." for count, noun, fallback in cases if count]

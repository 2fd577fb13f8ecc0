"""A saved guard's weapon, armour and enchantments, with our stand-ins for modded items."""

import re
from typing import Any

from balance.games.colony.readers.save_tags import MOD, Citizen, Item
from balance.games.colony.rules import guards

_PIECES = ("boots", "leg", "chest", "helm")  # in the order of their slots
_MATERIALS = {
    "leather": ((1, 2, 3, 1), 0),
    "golden": ((1, 3, 5, 2), 0),
    "chainmail": ((1, 4, 5, 2), 0),
    "iron": ((2, 5, 6, 2), 0),
    "diamond": ((3, 6, 8, 3), 2),
    "netherite": ((3, 6, 8, 3), 3),
    "plate_armor": ((3, 6, 8, 3), 0),
    "turtle": ((0, 0, 0, 2), 0),
}
"""The armour points of each piece, and the toughness of any."""
_KNOWN_ARMOUR = re.compile(rf"(?:minecraft:|{MOD})({'|'.join(_MATERIALS)})_(?:{'|'.join(_PIECES)})")
_KNOWN_BLADE = re.compile(rf"(?:minecraft:|{MOD})(wood|gold|stone|iron|diamond|netherite)(?:en)?_[a-z]+$")
_BLADES = "sword|scimitar|katana|blade|saber|sabre|rapier|cutlass|claymore|dagger|knife"
_BOWS = re.compile(r"bow(?!l)|pharaoscepter")
_WEAPONS = {
    "knight": re.compile(_BLADES),
    "huscarl": re.compile(r"(?<!pick)axe"),
    "cavalry": re.compile(f"spear|{_BLADES}"),
    "ranger": _BOWS,
    "marksman": _BOWS,
}
_TIERS: dict[str | None, int] = {"stone": 1, "iron": 2, "diamond": 3, "netherite": 4}
"""The hut level that each material needs. An enchantment raises that by its own level, less 1."""
_WEAPON_ENCHANTMENTS = (
    "sharpness",
    "smite",
    "looting",
    "knockback",
    "fire_aspect",
    "power",
    "punch",
    "unbreaking",
)
_TOP_LEVEL = 5  # allows any weapon

# Our stand-ins, by hut level from 0. Each is within what the mod allows there.
SWORD_BY_LEVEL = ("stone", "stone", "iron", "diamond", "diamond", "netherite")
MATERIAL_BY_LEVEL = ("leather", "leather", "chainmail", "iron", "iron", "iron")
ARMOUR_RULE = "leather in a level 1 hut, chain mail at level 2 and iron above"
SWORD_RULE = "stone in a level 1 hut, iron at level 2, diamond at 3 and 4, and netherite at 5"


def gear_of(citizen: Citizen, job: str, hut_level: int) -> dict[str, Any]:
    """Give a guard's gear as fields of `guards.roster`."""
    weapon, armour = _weapon(citizen, job, hut_level), _armour(citizen, hut_level)
    return weapon | armour | {"stand_ins": weapon.get("stand_ins", []) + armour["stand_ins"]}


def _weapon(citizen: Citizen, job: str, hut_level: int) -> dict[str, Any]:
    if citizen.carried is None or job not in _WEAPONS:
        return {"sword": SWORD_BY_LEVEL[hut_level]}
    names = [item.name for item in citizen.carried]
    weapons = [item for item in citizen.carried if _WEAPONS[job].search(item.name)]
    # A modded weapon can have any name, and a guard holds nothing else of a mod for long.
    weapons = weapons or [
        item for item in citizen.carried if item.slot == citizen.held and _may_be_weapon(item)
    ]
    if guards.shoots(guards.JOBS.index(job)):
        power = _in_use(weapons, hut_level).level_of("power") if weapons else 0
        return {
            "sword": "none",
            "bow": bool(weapons),
            "power": power,
            "arrows": any(name.endswith("arrow") for name in names),
        }
    found: dict[str, Any] = {"sword": "none", "shield": any("shield" in name for name in names)}
    if not weapons:
        return found

    damage = guards.AXES if job == "huscarl" else guards.SWORDS
    stand_in = SWORD_BY_LEVEL[hut_level]
    used = _in_use(weapons, hut_level)
    found |= {"sword": _material(used) or "modded", "sharpness": used.level_of("sharpness")}
    if job == "cavalry":  # any spear deals the same
        return found | {"sword": "iron"}
    tooltip = damage[stand_in] - guards.OVER_TOOLTIP
    return found | {"stand_ins": [] if _material(used) else [{"item": used.id, "damage": tooltip}]}


def _in_use(weapons: list[Item], hut_level: int) -> Item:
    """Find the first weapon that the hut's level allows, which is the one that the mod's guard takes.

    If we think that none is allowed, our reading of a modded item or of the hut may be wrong, so the first counts.
    """

    def is_allowed(weapon: Item) -> bool:
        raised = max(0, max(map(weapon.level_of, _WEAPON_ENCHANTMENTS)) - 1)
        return hut_level == _TOP_LEVEL or _TIERS.get(_material(weapon), 0) + raised <= hut_level

    in_order = sorted(weapons, key=lambda item: item.slot or 0)
    return next(filter(is_allowed, in_order), in_order[0])


def _material(weapon: Item) -> str | None:
    return match[1] if (match := _KNOWN_BLADE.match(weapon.id)) else None


def _may_be_weapon(item: Item) -> bool:
    is_modded = bool(item.id) and not item.id.startswith(("minecraft:", MOD))
    return is_modded and item.count == 1 and _piece(item) is None and "shield" not in item.name


def _piece(item: Item) -> int | None:
    """Tell the slot of a piece of armour by its name."""
    word = item.name.rpartition("_")[2]
    return next((slot for slot, piece in enumerate(_PIECES) if word.startswith(piece)), None)


def _armour(citizen: Citizen, hut_level: int) -> dict[str, Any]:
    if citizen.worn is not None:
        worn = [item for item in citizen.worn if item.id not in ("", "minecraft:air")]
    elif citizen.carried is not None:  # the oldest builds wear the best of what they carry
        by_slot = ([item for item in citizen.carried if _piece(item) == slot] for slot in range(len(_PIECES)))
        worn = [max(items, key=lambda item: _stats(item, hut_level)) for items in by_slot if items]
    else:
        points, _ = _MATERIALS[MATERIAL_BY_LEVEL[hut_level]]
        return {"armour": sum(points), "stand_ins": []}
    stats = [_stats(item, hut_level) for item in worn]
    return {
        "armour": min(30, sum(points for points, _ in stats)),
        "toughness": min(20, sum(toughness for _, toughness in stats)),
        "protection": min(20, sum(item.level_of("protection") for item in worn)),
        "arrow_protection": min(20, sum(item.level_of("projectile_protection") for item in worn)),
        "stand_ins": [
            {"item": item.id, "armour": points, "toughness": toughness}
            for item, (points, toughness) in zip(worn, stats, strict=True)
            if not _KNOWN_ARMOUR.match(item.id)
        ],
    }


def _stats(item: Item, hut_level: int) -> tuple[float, float]:
    known = _KNOWN_ARMOUR.match(item.id)
    points, toughness = _MATERIALS[known[1] if known else MATERIAL_BY_LEVEL[hut_level]]
    slot = item.slot if _piece(item) is None else _piece(item)
    return points[slot] if slot is not None and 0 <= slot < len(points) else sum(points) / 4, toughness

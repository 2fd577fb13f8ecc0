"""What else in a pack changes raids: research datapacks, day-length mods, and files that cannot be interpreted."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.formatting import listed, number
from balance.core.reading import MAX_TEXT_BYTES, read_bytes
from balance.games.colony.readers.archives import as_folder
from balance.games.colony.readers.packs import read_json, texts_at, toml_or_none
from balance.games.colony.readers.save_guards import RESEARCH_CHAINS
from balance.games.colony.scenario.guards import Effects
from balance.games.colony.scenario.world import MAX_DAY_MINUTES
from balance.scenario.origins import Note
from balance.scenario.parameters import declarations

CITIZEN_CAP = "citizencapaddition"
CAP_RESEARCH = {"outpost": 25.0, "hamlet": 75.0, "village": 125.0, "city": 475.0}
"""The citizens that each research allows beyond the first 25."""

_EFFECT_LINES = {
    "healthaddition": "health",
    "meleedamageaddition": "melee_damage",
    "archerdamageaddition": "ranged_damage",
    "meleearmormultiplier": "melee_armour",
    "archerarmormultiplier": "ranged_armour",
    "blockattacksmultiplier": "blocking",
    "fleeingdamagemultiplier": "fleeing",
}
_CHAINS = {effect: list(RESEARCH_CHAINS[line]) for effect, line in _EFFECT_LINES.items()} | {
    CITIZEN_CAP: list(CAP_RESEARCH)
}
_DATAPACK_FOLDERS = (
    *("datapacks", "global_packs/required_data", "config/paxi/datapacks"),
    *("openloader/data", "config/openloader/data"),
)
_SCRIPTS = ("kubejs/server_scripts/**/*.js", "kubejs/startup_scripts/**/*.js", "scripts/**/*.zs")
_RAIDER_OR_RESEARCH = re.compile(
    rb"minecolonies:(\w*(barbarian|pirate|mummy|pharao|amazon|norsemen|shieldmaiden|citizen)\b|researches|effects/)"
)
_SCALING_MODS = re.compile(r"scalinghealth|improvedmobs|l2hostility|autoleveling|progressivedifficulty")
_DAY = "world.day_minutes"
_MAX_NAMED = 8


@dataclass
class PackChanges:
    """Scenario values and warnings from a pack. `citizen_cap` replaces the values of `CAP_RESEARCH`."""

    values: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    citizen_cap: list[float] = field(default_factory=lambda: list(CAP_RESEARCH.values()))
    unread: list[Path] = field(default_factory=list)


def pack_changes(
    roots: Sequence[Path],
    mods: Sequence[str],
    world: Path | None = None,
    enabled: Sequence[str] = (),
    disabled: Collection[str] = (),
) -> PackChanges:
    """Read a pack's folders, the one that wins first, and a world in it, whose `level.dat` lists its datapacks."""
    changes = PackChanges()
    own = (
        [pack for pack in sorted(world.glob("datapacks/*")) if f"file/{pack.name}" not in disabled]
        if world
        else []
    )
    places = {name: place for place, name in enumerate(enabled)}
    own.sort(key=lambda pack: places.get(f"file/{pack.name}", len(places)))
    shared = [
        pack for root in roots[::-1] for name in _DATAPACK_FOLDERS for pack in sorted(root.glob(f"{name}/*"))
    ]
    _read_research([*shared, *own, *(root / "kubejs" for root in roots[::-1])], changes)
    names = [re.sub(r"[^a-z0-9]", "", jar.lower()) for jar in mods]
    _read_day_length(roots, world, names, changes)
    scripts = (
        path for root in roots for form in (*_SCRIPTS, "config/incontrol/*.json") for path in root.glob(form)
    )
    unread = [*map(str, changes.unread), *map(str, filter(_mentions_raids, sorted(scripts)))]
    unread += [f"mods/{jar}" for jar, name in zip(mods, names, strict=True) if _SCALING_MODS.match(name)]
    if unread:
        named = unread[:_MAX_NAMED] + [f"{len(unread) - _MAX_NAMED:,} more"] * (len(unread) > _MAX_NAMED)
        changes.notes.append(
            Note(
                f"{listed(named)} may change raids in a way that balance cannot read. If so, set raiders.health, "
                "raiders.damage, raiders.armour or guards.effects to match."
            )
        )
    return changes


def _mentions_raids(script: Path) -> bool:
    try:
        return bool(_RAIDER_OR_RESEARCH.search(read_bytes(script, MAX_TEXT_BYTES)))
    except InputError:
        return False


def _read_research(packs: Sequence[Path], changes: PackChanges) -> None:
    """Work out each line's total after each of its researches. Of two files with one name, the later pack's wins."""
    files: dict[str, Path] = {}
    for pack in packs:
        try:
            data = as_folder(pack) / "data/minecolonies"
            files |= {path.relative_to(data).as_posix(): path for path in data.glob("researches/**/*.json")}
            changes.unread += sorted(data.glob("loot_table*/entities/*.json"))
        except InputError:
            changes.unread.append(pack)
    levels = {effect: list(getattr(Effects(), line)) for effect, line in _EFFECT_LINES.items()}
    levels[CITIZEN_CAP] = changes.citizen_cap
    granted = {effect: list(range(1, len(chain) + 1)) for effect, chain in _CHAINS.items()}
    used = [path for _, path in sorted(files.items()) if _apply(path, levels, granted, changes.unread)]
    for effect, earned in granted.items():
        values = [levels[effect][level - 1] if 0 < level <= len(levels[effect]) else 0.0 for level in earned]
        totals = [max(0.0, *values[:count]) for count in range(1, len(values) + 1)]
        if effect == CITIZEN_CAP:
            changes.citizen_cap = totals
        elif tuple(totals) != getattr(Effects(), line := _EFFECT_LINES[effect]):
            most = (declarations(Effects)[line].limits or (0, math.inf))[1]
            changes.values[f"guards.effects.{line}"] = [min(most, total) for total in totals]
    if used:
        changes.notes.append(
            Note(f"research effects are taken from {listed(list(map(str, used[:_MAX_NAMED])))}.")
        )


def _apply(
    path: Path, levels: dict[str, list[float]], granted: dict[str, list[int]], unread: list[Path]
) -> bool:
    """Take in one file of an effect or a research, and tell whether it was used. One past reading goes in `unread`."""
    data, name = read_json(path), path.stem
    line = next((effect for effect, chain in _CHAINS.items() if name in chain), None)
    is_effect = path.parent.name == "effects"
    if not isinstance(data, dict) or data.get("remove"):
        unread += [path] if line or name in _CHAINS else []
        return False
    if is_effect and name in _CHAINS and "effect" in data:
        given = data.get("levels", [1])
        if isinstance(given, list) and all(map(_is_number, given)):
            levels[name] = list(map(float, given))
            return True
        unread.append(path)
    if is_effect:
        return False
    grants = dict(_grants(data.get("effects")))
    if grants.keys() & _CHAINS.keys() - {line} or (line and "effects" not in data):
        unread.append(path)
    elif line:
        granted[line][_CHAINS[line].index(name)] = grants.get(line, 0)
        return True
    return False


def _grants(effects: Any) -> Iterator[tuple[str, int]]:
    """List a research's effects with their levels, written as `{ID: LEVEL}` or `{"id": ID, "level": LEVEL}`."""
    for entry in effects if isinstance(effects, list) else ():
        pairs = entry.items() if isinstance(entry, dict) else ()
        for effect, level in [(name, entry.get("level", 1)) for name in texts_at(entry, "id")] or pairs:
            if _is_number(level):
                yield effect.rpartition("/")[2], int(level)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def _read_day_length(
    roots: Sequence[Path], world: Path | None, mods: Sequence[str], changes: PackChanges
) -> None:
    """Read Better Days or Hourglass. A file whose mod is not among the pack's jars is left over, and ignored."""
    own = [world / "serverconfig/hourglass-server.toml"] if world else []
    files = {
        "betterdays": [root / "config/betterdays-common.toml" for root in roots],
        "hourglass": [*own, *(root / "defaultconfigs/hourglass-server.toml" for root in roots)],
    }
    has_list = any(name.startswith("minecolonies") for name in mods)
    present = [mod for mod in files if not has_list or any(name.startswith(mod) for name in mods)]
    path = next((path for mod in present for path in files[mod] if path.is_file()), None)
    if path is None:
        return
    table = toml_or_none(path)
    minutes = day_minutes(table.get("time", {})) if table is not None else None
    changes.values["world.daylight_cycle"] = minutes != math.inf  # these mods switch the game rule off
    if minutes is None:
        text = f"{path} changes the length of a day in a way that balance cannot read. Set {_DAY} to match."
    elif minutes == math.inf:
        text = f"{path} stops the clock, so night never falls."
    else:
        changes.values[_DAY] = min(MAX_DAY_MINUTES, max(1.0, minutes))
        clamped = "" if changes.values[_DAY] == minutes else f", simulated as {number(changes.values[_DAY])}"
        text = f"{path} makes a day and its night last {minutes:,.1f} minutes{clamped}."
    changes.notes.append(Note(text, (_DAY,)))


def day_minutes(time: Any) -> float | None:
    """Work out a whole day's length from a `[time]` table: infinite if the clock stops, and None if it varies."""
    if not isinstance(time, dict) or time.get("enableInterpolatedTime"):
        return None
    method = str(time.get("speedMethod", "RATIO")).upper()
    if method == "REALTIME":
        return 1440.0
    suffix, usual = ("Minutes", 10) if method == "MINUTES" else ("", 1)
    day, night = (time.get(f"{part}Speed{suffix}", usual) for part in ("day", "night"))
    dawn, dusk = time.get("dayStart", 23_500), time.get("nightStart", 12_500)
    if method not in ("RATIO", "MINUTES") or not all(
        _is_number(one) and one >= 0 for one in (day, night, dawn, dusk)
    ):
        return None
    if method == "RATIO" and 0 in (day, night):
        return math.inf
    slowness = (day / 10, night / 10) if method == "MINUTES" else (1 / day, 1 / night)
    return float(((24_000 - dawn + dusk) * slowness[0] + (dawn - dusk) * slowness[1]) / 1200)

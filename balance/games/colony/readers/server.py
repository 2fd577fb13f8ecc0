"""The mod's `minecolonies-server.toml`, in every spelling that its versions have used."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import listed
from balance.core.keys import flatten
from balance.core.reading import MAX_TEXT_BYTES, decoded, parse_toml, read_bytes, read_text
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import Layer
from balance.scenario.origins import Note, Origin
from balance.scenario.parameters import declarations

MAX_KEYS = 5_000
SERVER_FILE = "server_file"
SPELLINGS = {
    "raids_enabled": ("combat.dobarbariansspawn", "combat.enablecolonyraids"),
    "raid_difficulty": ("combat.barbarianhordedifficulty", "combat.raidDifficulty"),
    "max_raiders": ("combat.maxBarbarianSize", "combat.maxRaiders"),
    "average_nights": ("combat.averagenumberofnightsbetweenraids",),
    "minimum_nights": ("combat.minimumnumberofnightsbetweenraids",),
    "guard_damage": ("combat.guardDamageMultiplier",),
    "guard_health": ("combat.guardhealthmult",),
    "max_citizens": ("gameplay.maxcitizenpercolony",),
    "break_blocks": ("combat.dobarbariansbreakthroughwalls", "combat.raidersbreakblocks"),
    "break_doors": ("combat.shouldraiderbreakdoors", "combat.raidersbreakdoors"),
}
"""For each `server.*` setting, the mod's classic key and then its newest."""

_DAMAGE_BY_JOB = ("combat.knightdamagemult", "combat.rangerdamagemult")
_RETIRED = (*_DAMAGE_BY_JOB, "combat.spawnbarbariansize", "combat.maxyforbarbarians")
_SECTIONS = {"combat", "gameplay", "claims", "commands", "compatibility", "pathfinding", "permissions"}
_FILE_NAME = re.compile(r"minecolonies-(server|common)", re.IGNORECASE)
_FORMAT_1_12 = re.compile(r'^[ \t]*[IBDS]:"?\w+"?=', re.MULTILINE)


def _bare(key: str) -> str:
    return key.rpartition(".")[2].lower()


_PROPER = {_bare(key): key for keys in (*SPELLINGS.values(), _RETIRED) for key in keys}


@dataclass(frozen=True)
class ServerFile:
    """By setting: the `values` that the file gives, and the `keys` that give them, as it spells them."""

    path: Path
    values: dict[str, Any]
    keys: dict[str, list[str]]
    ignored: list[str]
    warnings: list[str]

    def layer(self, origin: Origin) -> Layer:
        values = {f"server.{setting}": value for setting, value in self.values.items()}
        return Layer(
            origin, values, tuple(Note.of(text).about(origin) for text in self.warnings), SERVER_FILE
        )


def is_server_file(path: Path) -> bool:
    """Whether `path` holds the mod's settings, whole or in part, and not a scenario."""
    try:
        text = read_text(path)
        if _FORMAT_1_12.search(text):
            return True
        names = {name.partition(".")[0].lower() for name in parse_toml(text, path)}
    except InputError:
        return False
    if names & {"extends", "server", "server_file"}:
        return False
    return bool(names & (_SECTIONS | set(_PROPER)) or _FILE_NAME.match(path.name))


def read_server_file(path: Path) -> ServerFile:
    entries = _entries(path)
    keys = {setting: _keys_of(spellings, entries) for setting, spellings in SPELLINGS.items()}
    by_job = _keys_of(_DAMAGE_BY_JOB, entries)
    values = {setting: _agreed(setting, found, entries, path) for setting, found in keys.items() if found}
    if by_job and not keys["guard_damage"]:
        keys["guard_damage"] = by_job
        values["guard_damage"] = next(iter([_checked("guard_damage", key, entries, path) for key in by_job]))

    used = [key for found in keys.values() for key in found]
    unused = [key for key in entries if key not in used]
    warnings = [
        *_age(entries, path),
        *_damage_by_job(by_job, keys["guard_damage"], entries),
        *_misspellings(used, unused),
    ]
    if any(_bare(key) == "skyraiders" and entries[key] is True for key in unused):
        warnings.append("skyraiders is on, but raids from the sky are not modelled.")
    if not values:
        warnings.append("this file holds none of the raid settings.")
    ignored = [key.partition(".")[2] for key in unused if key.lower().startswith("combat.")]
    return ServerFile(path, values, {setting: keys[setting] for setting in values}, ignored, warnings)


def _entries(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if _FORMAT_1_12.search(text):
        raise InputError(
            f"{path} is in the format of Minecraft 1.12, whose raid rules were different. "
            "Give a minecolonies-server.toml."
        )
    table = parse_toml(text, path)
    if table and not is_server_file(path):
        raise InputError(
            f"{path} is not a minecolonies-server.toml: it has no [combat] or [gameplay] section."
        )
    try:
        entries = flatten(table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if len(entries) > MAX_KEYS:
        raise InputError(f"{path} has {len(entries):,} keys: the limit is {MAX_KEYS:,}.")
    return entries


def _keys_of(spellings: tuple[str, ...], entries: Mapping[str, Any]) -> list[str]:
    return [key for spelling in spellings for key in entries if _bare(key) == _bare(spelling)]


def _agreed(setting: str, keys: list[str], entries: Mapping[str, Any], path: Path) -> Any:
    values = [_checked(setting, key, entries, path) for key in keys]
    if len(set(values)) > 1:
        given = listed([f"{key} = {brief(entries[key])}" for key in keys])
        raise InputError(f"{path}: {given} are spellings of one setting, and disagree. Remove all but one.")
    return values[0]


def _checked(setting: str, key: str, entries: Mapping[str, Any], path: Path) -> Any:
    try:
        return getattr(Server.model_validate({setting: entries[key]}), setting)
    except ValueError:
        allowed = declarations(Server)[setting].allowed
        raise InputError(
            f"{path}: {key} = {brief(entries[key])} is not allowed: the mod takes {allowed} "
            f"(server.{setting})."
        ) from None


def _age(entries: Mapping[str, Any], path: Path) -> list[str]:
    signs = [_bare(key) for key in _keys_of(_RETIRED, entries)]
    if signs:
        sign = f"it has the retired {'key' if len(signs) == 1 else 'keys'} {listed(signs)}"
    elif "common" in path.name.lower() and _keys_of(SPELLINGS["max_raiders"], entries):
        sign = "raid settings left the common file in 2020"
    else:
        return []
    return [
        f"this file is from an older version of the mod, with other raid rules ({sign}). "
        "Today's rules are applied."
    ]


def _damage_by_job(by_job: list[str], used: list[str], entries: Mapping[str, Any]) -> list[str]:
    """Before 2024, knights and rangers each had a multiplier."""
    if not by_job or (len({*by_job, *used}) > 1 and all(entries[key] == entries[used[0]] for key in by_job)):
        return []
    given = listed([f"{_bare(key)} = {brief(entries[key])}" for key in by_job])
    return [
        Note(
            f"this file has {given}, but today one multiplier serves all guards: "
            f"{used[0].rpartition('.')[2]} is used. Set server.guard_damage for another.",
            ["server.guard_damage"],
        )
    ]


def _misspellings(used: list[str], unused: list[str]) -> list[str]:
    warnings = [
        f"{brief(key)} is read here, but the mod takes it only as {_in_section(_PROPER[_bare(key)])}."
        for key in used
        if key != _PROPER[_bare(key)]
    ]
    for key in unused:
        name = _bare(key)[:100]
        nearest = [] if name in _PROPER else get_close_matches(name, _PROPER, n=1, cutoff=0.85)
        if nearest or name in SPELLINGS:
            meant = _PROPER[nearest[0]] if nearest else SPELLINGS[name][0]
            warnings.append(f"{brief(key)} is ignored. Did you mean {_in_section(meant)}?")
    return warnings


def _in_section(key: str) -> str:
    section, _, name = key.partition(".")
    return f"{name} under [{section}]"


def rewritten(path: Path, changes: Mapping[str, Any]) -> bytes:
    """A copy of the file with only these `server.*` values changed: comments, layout and encoding stay."""
    server, data = read_server_file(path), read_bytes(path, MAX_TEXT_BYTES)
    match = decoded(data, path)
    text, mark = str(match), codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8)
    endings = set(re.findall(r"\r\n?|\n", text))
    ending = endings.pop() if len(endings) == 1 else "\n"
    try:
        document = tomlkit.parse(text.replace(ending, "\n"))
    except TOMLKitError as error:
        raise InputError(f"{path} cannot be rewritten: {error}.") from None
    for key, value in changes.items():
        setting = key.removeprefix("server.")
        if key == setting or setting not in SPELLINGS:
            known = [f"server.{name}" for name in SPELLINGS]
            raise InputError(f"{brief(key)} is not kept in a server file. {suggest(key, known)}")
        checked = _checked(setting, key, changes, path)
        if value != server.values.get(setting):
            for spelling in _keys_to_write(setting, server):
                _put(document, spelling, checked)
    return mark + tomlkit.dumps(document).replace("\n", ending).encode(match.encoding)


def _keys_to_write(setting: str, server: ServerFile) -> list[str]:
    """The file's own keys for a setting, or else those of the mod's version that it seems to be from."""
    found = server.keys.get(setting, [])
    if len(found) == 1 and found[0] in _DAMAGE_BY_JOB:
        return list(_DAMAGE_BY_JOB)
    newest = {spellings[1] for spellings in SPELLINGS.values() if len(spellings) > 1}
    is_new = any(key in newest for keys in server.keys.values() for key in keys)
    return found or [SPELLINGS[setting][-1 if is_new else 0]]


def _put(table: Any, key: str, value: Any) -> None:
    *sections, name = [key] if key in table else key.split(".")
    for section in sections:
        table = table.setdefault(section, tomlkit.table())
    table[name] = value

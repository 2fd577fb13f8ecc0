"""What a build of the mod takes from the keys of its server file.

That depends on the build, which a later layer of a scenario may name or change. So a scenario keeps
the file's entries, and interprets them again whenever it is built.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from balance.core.errors import brief
from balance.core.formatting import listed
from balance.games.colony.scenario.builds import Build
from balance.games.colony.scenario.world import Server
from balance.scenario.model import show_value
from balance.scenario.origins import Note
from balance.scenario.parameters import declarations

SERVER_FILE = "server_file"
SPELLINGS = {
    "raids_enabled": ("combat.dobarbariansspawn", "combat.enablecolonyraids"),
    "raid_difficulty": ("combat.barbarianhordedifficulty", "combat.raidDifficulty"),
    "max_raiders": ("combat.maxBarbarianSize", "combat.maxRaiders"),
    "average_nights": ("combat.averagenumberofnightsbetweenraids",),
    "minimum_nights": ("combat.minimumnumberofnightsbetweenraids",),
    "guard_damage": ("combat.guardDamageMultiplier", "combat.knightdamagemult"),
    "guard_health": ("combat.guardhealthmult",),
    "max_citizens": ("gameplay.maxcitizenpercolony",),
    "break_blocks": ("combat.dobarbariansbreakthroughwalls", "combat.raidersbreakblocks"),
    "break_doors": ("combat.shouldraiderbreakdoors", "combat.raidersbreakdoors"),
    "initial_citizens": ("gameplay.initialcitizenamount",),
    "ranger_damage": ("combat.rangerdamagemult",),
    "ship_days": ("combat.daysuntilpirateshipsdespawn",),
}
"""For each `server.*` setting, the default build's key and then any other."""

RANGER_DAMAGE = "combat.rangerdamagemult"
BY_JOB = ("combat.knightdamagemult", RANGER_DAMAGE)
RENAMED = tuple(keys[1] for setting, keys in SPELLINGS.items() if len(keys) > 1 and setting != "guard_damage")
CLASSIC = tuple(keys[0] for keys in SPELLINGS.values() if keys[-1] in RENAMED)
_READ_IF = {
    **dict.fromkeys(RENAMED, ("renamed_keys", True)),
    **dict.fromkeys(CLASSIC, ("renamed_keys", False)),
    **dict.fromkeys(BY_JOB, ("damage_by_job", True)),
    "combat.guardDamageMultiplier": ("damage_by_job", False),
    "combat.daysuntilpirateshipsdespawn": ("ship_days_setting", True),
}
"""Keys that only some builds read, each with the rule in `data/eras.toml` and the value that those builds have."""
_MAX_BY_JOB = 5

RETIRED = (*BY_JOB, "combat.spawnbarbariansize", "combat.maxyforbarbarians", *SPELLINGS["ship_days"])
_NOT_MODELLED = {
    "skyraiders": (False, "raids from the sky are not modelled"),
    "spawnbarbariansize": (5, "the least size of a horde is not modelled"),
    "maxyforbarbarians": (200, "the height of landings is not modelled"),
    "mobattackcitizens": (True, "monsters other than raiders are not modelled"),
    "pathnodelimitmultiplier": (1, "raiders' and guards' paths are not modelled"),
}
"""Keys that bear on raids but have no setting: the mod's default, and why another value changes nothing here."""
_RAID_WORDS = ("raid", "barbarian", "pirate", "horde")


def bare(key: str) -> str:
    """Strip a key's section, and put it in lower case."""
    return key.rpartition(".")[2].lower()


PROPER = {bare(key): key for keys in (*SPELLINGS.values(), RETIRED) for key in keys}


class FileEntry(NamedTuple):
    """One key of the file, with its section in front."""

    key: str
    value: Any
    line: int

    def __str__(self) -> str:
        return f"{brief(self.key).strip(chr(39))} = {brief(self.value)}"

    def note(self, text: str, fails_gate: bool = False) -> Note:
        return Note(f"line {self.line}: {self} {text}", fails_gate=fails_gate)


@dataclass
class ServerValues:
    """The settings that a build takes from a server file.

    Attributes:
        values: The value of each setting whose key is in the file, in any build's spelling.
        taken: By setting, the entries that give its value.
        refusals: The line of each value that the mod would not take, and the cause in words.
        conflicts: A message for each setting whose spellings disagree, if the build may read either.
    """

    values: dict[str, Any] = field(default_factory=dict)
    taken: dict[str, list[FileEntry]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    refusals: list[tuple[int, str]] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)


def reads(key: str, build: Build | None) -> bool | None:
    """Tell whether a build reads a key: None if that is not known."""
    if key not in _READ_IF:
        return True
    rule, wanted = _READ_IF[key]
    return None if build is None or rule in build.unsure else bool(build.rules[rule] == wanted)


def read_entries(entries: Sequence[FileEntry], build: Build | None) -> ServerValues:
    """Interpret a file's entries as the game does. With no build known, every spelling of a key is accepted."""
    reading, by_key = ServerValues(), {entry.key: entry for entry in entries}
    is_old = not by_key.keys().isdisjoint(RETIRED)
    for setting, keys in SPELLINGS.items():
        if written := [by_key[key] for key in keys if key in by_key]:
            _read_setting(setting, written, build, is_old, reading)
    _split_damage(by_key, build, reading)
    reading.notes += _spelling_warnings(by_key, build)
    known = {key for keys in SPELLINGS.values() for key in keys}
    reading.notes += [note for entry in entries if entry.key not in known and (note := _other_key(entry))]
    if not reading.values:
        reading.notes.append(Note("this file holds none of the raid settings."))
    return reading


def _read_setting(
    setting: str, written: list[FileEntry], build: Build | None, is_old: bool, reading: ServerValues
) -> None:
    default = Server.model_fields[setting].default
    taken = [entry for entry in written if reads(entry.key, build) is not False]
    values = [_value(setting, entry, build, is_old, reading) for entry in taken]
    reading.values[setting], reading.taken[setting] = next(iter(values), default), taken
    if len(set(values)) > 1 and setting != "guard_damage":
        reading.conflicts.append(
            f"{listed(list(map(str, taken)))} are spellings of one setting, and disagree."
        )
        text = f"disagrees with {taken[0]}, which is used. Each build reads only one: make them agree"
        reading.notes.append(taken[1].note(f"{text}, or name yours in rules.mod_version.", fails_gate=True))
    if build and not taken and setting != "ranger_damage":
        own = [key.partition(".")[2] for key in SPELLINGS[setting] if reads(key, build)]
        hearsay = " (second-hand)" if build.rules["renamed_keys"] and written[0].key in CLASSIC else ""
        advice = f"reads {own[0]}{hearsay}" if own else "has no such setting"
        text = f"is dropped: {build.name} {advice}, and so takes {show_value(default)}."
        reading.notes.append(written[0].note(text, fails_gate=written[0].value != default))


def limits_of(setting: str, key: str, build: Build | None, is_old: bool) -> tuple[float, float] | None:
    """Give the range to which the loader clamps a key."""
    limits = declarations(Server)[setting].limits
    if limits and key in BY_JOB:
        return limits[0], _MAX_BY_JOB
    if limits and setting == "max_citizens":
        known = build is not None and "fewest_citizens" not in build.unsure
        return build.rules["fewest_citizens"] if build and known else limits[0] if is_old else 25, limits[1]
    return limits


def _value(setting: str, entry: FileEntry, build: Build | None, is_old: bool, reading: ServerValues) -> Any:
    """Give the value that the game takes, and note any that is not as written.

    The loader clamps a number to its range, and cuts the fraction off one that should be whole. It puts the default
    in place of a value of another kind, but lets a quoted true or false through, which the mod then cannot use.
    """
    kind, limits = declarations(Server)[setting].kinds[0], limits_of(setting, entry.key, build, is_old)
    written, value, allowed = entry.value, Server.model_fields[setting].default, "true or false"
    if limits:
        allowed = f"a {'whole ' * (kind is int)}number from {limits[0]:g} to {limits[1]:g}"
    if limits and type(written) in (int, float) and written == written:
        value = kind(min(limits[1], max(limits[0], written)))
        if value == written:
            return value
    elif type(written) is kind is bool:
        return written
    outcome = f"takes {show_value(value)}"
    if kind is bool and isinstance(written, str) and written.lower() in ("true", "false"):
        value, allowed = written.lower() == "true", "true or false without quotes"
        outcome = f"will probably crash. It is simulated as {show_value(value)}"
    if not (isinstance(written, str) and written.replace(".", "", 1).isdigit()):  # a quoted number only warns
        reading.refusals.append(
            (entry.line, f"{entry} is not allowed: the mod takes {allowed} (server.{setting}).")
        )
    reading.notes.append(entry.note(f"is not {allowed}, so the game {outcome}.", fails_gate=True))
    return value


def _split_damage(by_key: dict[str, FileEntry], build: Build | None, reading: ServerValues) -> None:
    """Apply the separate damage multipliers that knights and rangers had before 2024.

    Unless the build is known to have both, one of them is used for all guards.
    """
    by_job, values = [by_key[key] for key in BY_JOB if key in by_key], reading.values
    if not by_job:
        return
    rangers = values.get("ranger_damage")
    values["ranger_damage"] = None
    if reads(RANGER_DAMAGE, build):
        values |= {"ranger_damage": rangers or 1.0, "guard_damage": values.get("guard_damage", 1.0)}
    elif reads(RANGER_DAMAGE, build) is None:
        values.setdefault("guard_damage", rangers or 1.0)
        taken = reading.taken["guard_damage"] = reading.taken.get("guard_damage", []) + reading.taken.pop(
            "ranger_damage", []
        )
        if len(taken) == 1 or any(entry.value != taken[0].value for entry in taken):
            text = (
                f"this file has {listed(list(map(str, by_job)))}, but later builds have one multiplier for all "
                f"guards: {taken[0].key.partition('.')[2]} is used. Set rules.mod_version to simulate an older build."
            )
            reading.notes.append(Note(text))
    elif RANGER_DAMAGE in by_key and not reading.taken.get("guard_damage"):
        entry = by_key[RANGER_DAMAGE]
        reading.notes.append(
            entry.note("is dropped: this build reads guardDamageMultiplier.", entry.value != 1)
        )


def _spelling_warnings(by_key: dict[str, FileEntry], build: Build | None) -> Iterable[Note]:
    """Warn if the file's keys suggest an old build, or mix two builds' spellings, and the build is not known."""
    signs = [bare(key) for key in RETIRED if key in by_key]
    if signs and build is None:
        yield Note(
            f"this file is from an older version of the mod, with other raid rules (it has {listed(signs)}). "
            "Set rules.mod_version to simulate that build."
        )
    pairs = list(zip(CLASSIC, RENAMED, strict=True))
    only_old = [old.partition(".")[2] for old, new in pairs if old in by_key and new not in by_key]
    only_new = [new.partition(".")[2] for old, new in pairs if new in by_key and old not in by_key]
    if only_old and only_new and reads(RENAMED[0], build) is None:
        yield Note(
            f"no build reads both the old names ({listed(only_old)}) and the new ({listed(only_new)}). "
            "Both are read here. Set rules.mod_version to simulate what your build takes."
        )


def _other_key(entry: FileEntry) -> Note | None:
    """Warn of an unrecognised key, if it is a misspelt setting or otherwise bears on raids."""
    name = bare(entry.key)[:100]
    if name in _NOT_MODELLED:
        default, reason = _NOT_MODELLED[name]
        return entry.note(f"changes nothing here: {reason}.") if entry.value != default else None
    if name in PROPER:
        return entry.note(
            f"is dropped: the game takes it only as {_in_section(PROPER[name])}.", fails_gate=True
        )
    nearest = get_close_matches(name, PROPER, n=1, cutoff=0.85)
    if nearest or name in SPELLINGS:
        meant = PROPER[nearest[0]] if nearest else SPELLINGS[name][0]
        return entry.note(f"is ignored, by the game too. Did you mean {_in_section(meant)}?", fails_gate=True)
    if any(word in name for word in _RAID_WORDS):
        return entry.note("is ignored: it is no key of a build that we know.")
    return None


def _in_section(key: str) -> str:
    section, _, name = key.partition(".")
    return f"{name} under [{section}]"

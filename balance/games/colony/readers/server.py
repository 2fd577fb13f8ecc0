"""Reading and rewriting the mod's `minecolonies-server.toml`."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from balance.core.errors import InputError, brief, suggest
from balance.core.keys import flatten
from balance.core.reading import MAX_TEXT_BYTES, decoded, parse_toml, read_bytes, read_text
from balance.games.colony.scenario.builds import Build
from balance.games.colony.scenario.server_keys import (
    BY_JOB,
    PROPER,
    RENAMED,
    SERVER_FILE,
    SPELLINGS,
    FileEntry,
    read_entries,
    reads,
)
from balance.scenario.layers import Layer
from balance.scenario.origins import Note, Origin

MAX_KEYS = 5_000
_SECTIONS = {"combat", "gameplay", "claims", "commands", "compatibility", "pathfinding", "permissions"}
_FILE_NAME = re.compile(r"minecolonies-(server|common)", re.IGNORECASE)
_FORMAT_1_12 = re.compile(r'^[ \t]*[IBDS]:"?\w+"?=', re.MULTILINE)
_HEADER_OR_KEY = re.compile(r"""[ \t]*(?:\[(?P<header>[\w.'" \t-]+)\]|(?P<key>[\w.'" \t-]+)=)""")


@dataclass(frozen=True)
class ServerFile:
    path: Path
    entries: tuple[FileEntry, ...]

    def layer(self, *, saved: bool = False) -> Layer:
        """Give the file's values as read with no build known. A scenario that names a build interprets them again."""
        text, path = f"saved settings {self.path}" if saved else str(self.path), self.path
        source = Origin(text, "saved" if saved else "file", path)
        values = {
            f"server.{setting}": value for setting, value in read_entries(self.entries, None).values.items()
        }
        old = Note(
            "this file is from an older version of the mod: raid settings left the common file in 2020."
        )
        return Layer(
            source,
            values,
            (old.about(source),) if values and "common" in path.name.lower() else (),
            SERVER_FILE,
            self.entries,
        )


def is_server_file(path: Path) -> bool:
    """Tell whether `path` holds the mod's settings, whole or in part, and not a scenario."""
    try:
        text = read_text(path)
        if _FORMAT_1_12.search(text):
            return True
        names = {name.partition(".")[0].lower() for name in parse_toml(text, path)}
    except InputError:
        return False
    if names & {"extends", "server", SERVER_FILE}:
        return False
    return bool(names & (_SECTIONS | set(PROPER)) or _FILE_NAME.match(path.name))


def read_server_file(path: Path) -> ServerFile:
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
        values = flatten(table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if len(values) > MAX_KEYS:
        raise InputError(f"{path} has {len(values):,} keys: the limit is {MAX_KEYS:,}.")
    lines = _lines(text)
    # A key of an inline table is on that table's line.
    found = [
        FileEntry(key, value, lines.get(key) or lines.get(key.partition(".")[0], 1))
        for key, value in values.items()
    ]
    return ServerFile(path, tuple(found))


def _lines(text: str) -> dict[str, int]:
    """Find the line of each dotted key, which neither tomllib nor tomlkit keeps."""
    lines, section = dict[str, int](), ""
    for number, line in enumerate(text.split("\n"), 1):
        if match := _HEADER_OR_KEY.match(line[:300]):
            name = re.sub(r"""['" \t]""", "", match["header"] or match["key"])
            if match["header"]:
                section = f"{name}."
            else:
                lines.setdefault(section + name, number)
    return lines


def rewritten(path: Path, changes: Mapping[str, Any], build: Build | None = None) -> bytes:
    """Copy the file with only these `server.*` values changed: comments, layout and encoding stay."""
    server, data = read_server_file(path), read_bytes(path, MAX_TEXT_BYTES)
    text, encoding = decoded(data, path)
    mark = codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8)
    endings = set(re.findall(r"\r\n?|\n", text))
    ending = endings.pop() if len(endings) == 1 else "\n"
    try:
        document = tomlkit.parse(text.replace(ending, "\n"))
    except TOMLKitError as error:
        raise InputError(f"{path} cannot be rewritten: {error}.") from None
    for key, value in changes.items():
        for entry in _entries_to_write(key, value, server, build):
            _put(document, entry.key, entry.value, path)
    return mark + tomlkit.dumps(document).replace("\n", ending).encode(encoding)


def _entries_to_write(key: str, value: Any, server: ServerFile, build: Build | None) -> list[FileEntry]:
    setting = key.removeprefix("server.")
    if key == setting or setting not in SPELLINGS:
        known = [f"server.{name}" for name in SPELLINGS]
        raise InputError(f"{brief(key)} is not kept in a server file. {suggest(key, known)}")
    before = read_entries(server.entries, build)
    if value is None or (
        before.taken.get(setting) and value == before.values[setting] and not before.refusals
    ):
        return []
    keys = _keys_to_write(setting, [entry.key for entry in server.entries], build)
    after = read_entries([FileEntry(spelling, value, 1) for spelling in keys], build)
    if after.refusals:
        raise InputError(f"{server.path} cannot be rewritten: {after.refusals[0][1]}")
    written = after.values[setting] if after.values.get(setting) == value else value  # as 2.0 for 2
    return [FileEntry(spelling, written, 1) for spelling in keys]


def _keys_to_write(setting: str, present: list[str], build: Build | None) -> list[str]:
    """Choose the key that the build reads, and any other that the file has, which another build may read."""
    spellings = SPELLINGS[setting]
    found = [key for key in spellings if key in present]
    own = [key for key in spellings if reads(key, build)]
    if setting == "guard_damage":
        both_jobs = not set(BY_JOB).isdisjoint(present) and spellings[0] not in present
        if own == [BY_JOB[0]]:
            return own if BY_JOB[1] in present else list(BY_JOB)
        return own or (list(BY_JOB) if both_jobs else [spellings[0]])
    is_new = not set(RENAMED).isdisjoint(present)
    return list(dict.fromkeys(own + found)) or [spellings[-1 if is_new else 0]]


def _put(table: Any, key: str, value: Any, path: Path) -> None:
    *sections, name = [key] if key in table else key.split(".")
    for section in sections:
        table = table.setdefault(section, tomlkit.table())
        if not isinstance(table, dict):
            raise InputError(f"{path} cannot be rewritten: its {section} is not a section.")
    table[name] = value

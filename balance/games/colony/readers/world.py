"""Finding the colonies, the level data and the settings in force in a world save. Nothing is ever written."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.formatting import counted, listed
from balance.core.reading import is_archive, opened, read_text
from balance.games.colony.readers.archives import ArchivePath, as_folder, shallowest
from balance.games.colony.readers.logs import called_off_in, logs_in
from balance.games.colony.readers.nbt import NbtReader
from balance.games.colony.readers.pack_changes import PackChanges, pack_changes
from balance.games.colony.readers.packs import INSTANCE_FOLDERS, is_pack, jar_among, mods_of, settings_copies
from balance.games.colony.readers.save_tags import (
    COLONY_LISTS,
    Level,
    Records,
    SavedColony,
    new_reader,
    parsed,
)

LEVEL = "level.dat"
MAX_BACKUPS = 30

_PORT_FILE = "data/minecolonies/colony_manager.dat"  # in the unofficial ports to Minecraft 26
_LIVE_FILES = (_PORT_FILE, "data/minecolonies_colony_manager.dat", "data/capabilities.dat")
_COLONY_FILE = re.compile(r"(^|[/\\])colony\d+\.dat$")
_DEEPEST = 3  # minecolonies/<namespace>/<dimension>/
_LEVEL_NAME = re.compile(r"^level-name[ \t]*[=:](.*)$", re.MULTILINE)


@dataclass
class Save:
    """A world save, and what lies round it.

    Attributes:
        world: Its folder, unless a colony file was given that lies in no world.
        settings: The copies of the raid settings that the mod loader would take, the one in force first.
        unread_settings: The copies that it never reads.
        called_off: By colony id, the raids that the logs show were called off.
    """

    name: str
    colonies: list[SavedColony] = field(default_factory=list)
    level: Level | None = None
    jar: str = ""
    settings: list[Path] = field(default_factory=list)
    unread_settings: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    world: Path | None = None
    changes: PackChanges = field(default_factory=PackChanges)
    called_off: Counter[int] = field(default_factory=Counter)

    @cached_property
    def backups(self) -> tuple[list[Records], int]:
        """The records in the mod's backups, oldest first, and the number of backups that could not be read."""
        if self.world is None:
            return [], 0
        copies, failures = list[Records](), 0
        for path in (*_backup_zips(self.world)[-MAX_BACKUPS:], *_backup_files(self.world)):
            try:
                copies += [
                    parsed(Records, tags, "") for tags in _tags_in(path, "", new_reader(records_only=True))
                ]
            except InputError:
                failures += 1
        return copies, failures

    @property
    def last_raid(self) -> int | None:
        """The tick of the latest raid on any colony's record."""
        return max((raid.tick for colony in self.colonies for raid in colony.history or ()), default=None)

    @property
    def level_is_foreign(self) -> bool:
        """Whether the clock of `level.dat` has yet to reach a raid on record."""
        return (
            self.level is not None and self.level.time is not None and self.level.time < (self.last_raid or 0)
        )


def game_folder(path: Path) -> Path | None:
    """Find the world, server, instance or pack that a folder is, or that an archive holds at any depth."""
    found = shallowest(as_folder(path), lambda folder: has_world(folder) or is_pack(folder))
    if found is None or has_world(found):
        return found
    # A server's own folder may be named as a launcher's is.
    servers = (found / name for name in INSTANCE_FOLDERS)
    return next((one for one in servers if one.is_dir() and has_world(one)), found)


def is_save(path: Path) -> bool:
    path = as_folder(path)
    if not path.is_dir():
        return ".dat" in (suffix.lower() for suffix in path.suffixes[-2:])
    if folder := game_folder(path):
        return has_world(folder)
    return isinstance(path, ArchivePath) and bool(_colony_files(path))


def name_of(folder: Path) -> str:
    name = _absolute(folder).name
    return re.sub(r"(\.tar)?\.\w+$", "", name) if is_archive(folder) else name


def read_save(path: Path) -> Save:
    """Read a world, a server's or game's folder, an archive of one, a colony file or one of the mod's backups."""
    try:
        return _read_save(game_folder(path) or as_folder(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def _read_save(path: Path) -> Save:
    whole = has_world(path) or path.name == LEVEL
    folder = path if path.is_dir() else path.parent
    world = (
        _world_in(folder)
        if whole
        else _world_around(Path(path) if is_archive(path) and Path(path).is_file() else path)
    )
    save = Save(name_of(world) if world and whole else path.stem, world=world)
    if world and whole:
        _find_colonies(world, save)
    else:
        save.colonies = _colonies_in(path, str(path), new_reader())
    if not save.colonies:
        advice = "Give the world's folder, or a file such as minecolonies/minecraft/overworld/colony1.dat."
        raise InputError(f"{path} holds no MineColonies colony. {'' if whole else advice}".strip())
    if world and (world / LEVEL).exists():
        with opened(world / LEVEL) as file:
            save.level = parsed(Level, new_reader().read(file, str(world / LEVEL)), str(world / LEVEL))
    if world:
        _read_surroundings(world, folder, save)
    return save


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (the pathlib form follows links, or keeps "..")


def _above(folder: Path) -> Path:
    """A relative path stays relative, so that reports do not show the user's home."""
    return type(folder)(os.path.normpath(folder / os.pardir))


def _is_world(folder: Path) -> bool:
    return any((folder / sign).is_file() for sign in (LEVEL, *_LIVE_FILES))


def has_world(folder: Path) -> bool:
    return bool(_is_world(folder) or _named_world(folder) or _worlds_under(folder) or _backup_files(folder))


def _worlds_under(folder: Path) -> list[Path]:
    """List the worlds of a server or game. One trimmed of its `level.dat` counts only if all are."""
    places = ("*", "saves/*", *(f"{name}/saves/*" for name in INSTANCE_FOLDERS))
    for sign in (LEVEL, *_LIVE_FILES):
        if files := [file for where in places for file in folder.glob(f"{where}/{sign}")]:
            return sorted(file.parents[sign.count("/")] for file in files)
    return []


def _named_world(folder: Path) -> Path | None:
    """Find the world that a server's `server.properties` names."""
    if not (folder / "server.properties").is_file():
        return None
    named = _LEVEL_NAME.search(read_text(folder / "server.properties"))
    name = _unescaped(named[1].strip()) if named else "world"
    if isinstance(folder, ArchivePath) and re.search(r"^[\\/]|^[A-Za-z]:|\.\.", name):
        return None  # it would lead out of the archive
    world = folder / name
    return world if world.is_dir() and _is_world(world) else None


def _world_in(folder: Path) -> Path:
    if world := folder if _is_world(folder) else _named_world(folder):
        return world
    worlds = _worlds_under(folder)
    if len(worlds) > 1:
        names = [
            str(world if isinstance(world, ArchivePath) else world.relative_to(folder))
            for world in worlds[:20]
        ]
        raise InputError(f"{folder} holds {len(worlds)} worlds. Name one: {listed(names, 'or')}.")
    return worlds[0] if worlds else folder


def _unescaped(text: str) -> str:
    """A value of a Java properties file."""
    return re.sub(
        r"\\(?:u([0-9a-fA-F]{4})|(.))", lambda match: match[2] or chr(int(match[1], 16)), text
    ).replace("\0", "")


def _world_around(path: Path) -> Path | None:
    """The world of a colony file that still lies where the mod put it."""
    folder = path.parent
    for _ in range(_DEEPEST):
        if _absolute(folder).name in ("data", "minecolonies") and (_above(folder) / LEVEL).is_file():
            return _above(folder)
        if _absolute(folder).name == "data" and _absolute(folder).parent.name.startswith("DIM"):
            return _above(_above(folder))
        folder = _above(folder)
    return None


def _find_colonies(world: Path, save: Save) -> None:
    """The live files come first: on a running server, the mod's backups can be stale."""
    reader, failures = new_reader(), []
    for path, label in _live_files(world):
        try:
            save.colonies += _colonies_in(path, label, reader)
        except InputError as error:
            if path.parent.parent == world:
                raise InputError(f"{error}{_backup_advice(world)}") from None
            failures.append(error)
    if failures and not save.colonies:
        raise failures[0]
    save.warnings += [f"{error} Any colony in it is left out." for error in failures]
    if not save.colonies:
        for path in _backups(world):
            label = (
                str(path)
                if path.parent.parent.name == "minecraft" or path.suffix == ".zip"
                else f"{world}: {path.name}"
            )
            save.colonies += _colonies_in(path, label, reader)
        save.warnings.append("the live data holds no colony, so the mod's backup is read. It may be stale.")


def _live_files(world: Path) -> Iterator[tuple[Path, str]]:
    """One file for each dimension, and what to call it. Some mods name dimensions after players."""
    modded = sorted(world.glob("dimensions/*/*"))
    ported = any(world.glob(f"dimensions/minecraft/*/{_PORT_FILE}"))  # the older places are then stale
    for dimension in modded if ported else (world, world / "DIM-1", world / "DIM1", *modded):
        # A world that was upgraded to 1.21 keeps its old file, which is no longer live.
        name = next((name for name in _LIVE_FILES if (dimension / name).exists()), None)
        if name:
            label = f"{world}: a modded dimension's {name}" if dimension in modded else str(dimension / name)
            yield dimension / name, label


def _backup_files(world: Path) -> list[Path]:
    files = world.glob("minecolonies/*/*/colony*.dat")
    return sorted(path for path in files if _COLONY_FILE.search(path.name))


def _backup_zips(world: Path) -> list[Path]:
    return sorted(world.glob("minecolonies/colonies-*.zip"))


def _backups(world: Path) -> list[Path]:
    """List the files that hold the latest backup of each colony."""
    return _backup_files(world) or _backup_zips(world)[-1:]


def _colony_files(archive: Path) -> list[Path]:
    return [path for path in archive.glob("**/colony*.dat") if _COLONY_FILE.search(path.name)]


def _backup_advice(world: Path) -> str:
    usual = [path for path in _backups(world) if path.parent.name in ("overworld", "minecolonies")]
    return f" The mod's backup can be given instead: {usual[0]}" if usual else ""


def _colonies_in(path: Path, label: str, reader: NbtReader) -> list[SavedColony]:
    return [parsed(SavedColony, tags, label) for tags in _tags_in(path, label, reader)]


def _tags_in(path: Path, label: str, reader: NbtReader) -> Iterator[Any]:
    """Give the tags of each colony in a file, or in an archive of colony files."""
    path = as_folder(path)
    is_several = isinstance(path, ArchivePath) and path.is_dir()
    label = f"{label}: a colony file in it" if is_several else label
    for one in _colony_files(path) if is_several else [path]:
        with opened(one, label) as file:
            yield from _colony_tags(reader.read(file, label))


def _colony_tags(root: dict[str, Any]) -> list[Any]:
    if "citizenManager" in root or "buildingManager" in root:
        return [root]
    data = root.get("data")
    managers = [data.get(name) for name in COLONY_LISTS] + [data] if isinstance(data, dict) else []
    lists = [manager.get("colonies", []) for manager in managers if isinstance(manager, dict)]
    return [tags for found in lists for tags in (found if isinstance(found, list) else [found])]


def _read_surroundings(world: Path, given: Path, save: Save) -> None:
    """Read what bears on the world in the server's or game's folder round it: mods, settings and logs."""
    home = given if given in world.parents else _above(world)
    home = _above(_above(world)) if _absolute(world).parent.name == "saves" else home
    mods, level = mods_of(home), save.level or Level()
    save.jar = jar_among(mods)
    save.settings, save.unread_settings = settings_copies(home, world, level.version)
    save.changes = pack_changes([home], mods, world, level.enabled_packs, level.disabled_packs)
    logs, named = logs_in(home / "logs"), _named_world(home)
    if logs and (named.name == _absolute(world).name if named else len(_worlds_under(home)) <= 1):
        save.called_off = called_off_in(logs)  # a log does not say which of several worlds it is about


def describe(colony: SavedColony) -> str:
    facts = [
        counted(len(colony.citizens), "citizen"),
        counted(sum(hut.level > 0 for hut in colony.huts), "hut"),
    ]
    facts += [f"day {colony.day:,}"] if colony.day is not None else []
    facts += [colony.place] if colony.place != "overworld" else []
    return ", ".join(facts)

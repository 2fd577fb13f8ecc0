"""Finding the colonies, the level data and the settings in force in a world save. Nothing is ever written."""

import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.formatting import counted, listed
from balance.core.reading import ZIP, opened, read_text
from balance.games.colony.readers.nbt import NbtReader
from balance.games.colony.readers.packs import jar_in, settings_copies
from balance.games.colony.readers.save_tags import COLONY_LISTS, Level, SavedColony, new_reader, parsed

LEVEL = "level.dat"
MAX_ZIP_BYTES = 200_000_000

_PORT_FILE = "data/minecolonies/colony_manager.dat"  # in the unofficial ports to Minecraft 26
_LIVE_FILES = (_PORT_FILE, "data/minecolonies_colony_manager.dat", "data/capabilities.dat")
_COLONY_FILE = re.compile(r"(^|[/\\])colony\d+\.dat$")
_DEEPEST = 3  # minecolonies/<namespace>/<dimension>/
_LEVEL_NAME = re.compile(r"^level-name[ \t]*[=:](.*)$", re.MULTILINE)


@dataclass
class Save:
    """`settings` are the copies that the loader would take, the one in force first. It never reads the others."""

    name: str
    colonies: list[SavedColony] = field(default_factory=list)
    level: Level | None = None
    jar: str = ""
    settings: list[Path] = field(default_factory=list)
    unread_settings: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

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


def is_save(path: Path) -> bool:
    if path.is_dir():
        return has_world(path)
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    if ".zip" not in suffixes:
        return ".dat" in suffixes
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".dat") for name in archive.namelist())
    except (zipfile.BadZipFile, ValueError, RuntimeError, OSError):
        return True


def read_save(path: Path) -> Save:
    """`path` is a world, a server's or game's folder, a colony file or a backup zip."""
    try:
        return _read_save(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def _read_save(path: Path) -> Save:
    whole = path.is_dir() or path.name == LEVEL
    folder = path if path.is_dir() else path.parent
    world = _world_in(folder) if whole else _world_around(path)
    save = Save(_absolute(world).name if world and whole else path.stem)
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
        _find_settings(world, folder, save)
    return save


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (the pathlib form follows links, or keeps "..")


def _above(folder: Path) -> Path:
    """A relative path stays relative, so that reports do not show the user's home."""
    return Path(os.path.normpath(folder / os.pardir))


def _is_world(folder: Path) -> bool:
    return any((folder / sign).is_file() for sign in (LEVEL, *_LIVE_FILES))


def has_world(folder: Path) -> bool:
    return (
        _is_world(folder) or bool(_worlds_under(folder)) or any(folder.glob("minecolonies/*/*/colony*.dat"))
    )


def _worlds_under(folder: Path) -> list[Path]:
    """List the worlds of a server or game. One trimmed of its `level.dat` counts only if all are."""
    for sign in (LEVEL, *_LIVE_FILES):
        if files := [file for where in ("*", "saves/*") for file in folder.glob(f"{where}/{sign}")]:
            return sorted(file.parents[sign.count("/")] for file in files)
    return []


def _world_in(folder: Path) -> Path:
    if _is_world(folder):
        return folder
    if (folder / "server.properties").is_file():
        named = _LEVEL_NAME.search(read_text(folder / "server.properties"))
        name = _unescaped(named[1].strip()) if named else "world"
        if (folder / name).is_dir() and _is_world(folder / name):
            return folder / name
    worlds = _worlds_under(folder)
    if len(worlds) > 1:
        names = [str(world.relative_to(folder)) for world in worlds[:20]]
        raise InputError(f"{folder} holds {len(worlds)} worlds. Name one: {listed(names, 'or')}.")
    if not worlds and not any(folder.glob("minecolonies/*/*/colony*.dat")):
        raise InputError(
            f"{folder} is a folder, but not a Minecraft world, server or modpack: it has no {LEVEL}, "
            "and neither the mod's jar nor its settings."
        )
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


def _backups(world: Path) -> list[Path]:
    files = [path for path in world.glob("minecolonies/*/*/*.dat") if _COLONY_FILE.search(path.name)]
    return sorted(files) or sorted(world.glob("minecolonies/colonies-*.zip"))[-1:]


def _backup_advice(world: Path) -> str:
    usual = [path for path in _backups(world) if path.parent.name in ("overworld", "minecolonies")]
    return f" The mod's backup can be given instead: {usual[0]}" if usual else ""


def _colonies_in(path: Path, label: str, reader: NbtReader) -> list[SavedColony]:
    with opened(path, label) as file:
        zipped = file.peek(len(ZIP)).startswith(ZIP)
        if zipped and path.stat().st_size > MAX_ZIP_BYTES:
            raise InputError(f"{label} is over the limit of {MAX_ZIP_BYTES // 10**6} MB for a backup zip.")
        roots = _zipped_roots(file, label, reader) if zipped else [reader.read(file, label)]
    return [parsed(SavedColony, tags, label) for root in roots for tags in _colony_tags(root)]


def _zipped_roots(file: Any, label: str, reader: NbtReader) -> list[dict[str, Any]]:
    roots = []
    try:
        with zipfile.ZipFile(file) as archive:
            if any(name.endswith(LEVEL) for name in archive.namelist()):
                raise InputError(f"{label} is a zipped world. Unpack it, and give the folder.")
            for entry in archive.infolist():
                if not _COLONY_FILE.search(entry.filename):
                    continue
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError  # other methods unpack without bound
                with archive.open(entry) as member:
                    roots.append(reader.read(member, f"{label}: a colony file in it"))
    except InputError:
        raise
    except (zipfile.BadZipFile, ValueError, RuntimeError, OSError):
        raise InputError(f"{label} is truncated or damaged, or is not one of the mod's backups.") from None
    return roots


def _colony_tags(root: dict[str, Any]) -> list[Any]:
    if "citizenManager" in root or "buildingManager" in root:
        return [root]
    data = root.get("data")
    managers = [data.get(name) for name in COLONY_LISTS] + [data] if isinstance(data, dict) else []
    lists = [manager.get("colonies", []) for manager in managers if isinstance(manager, dict)]
    return [tags for found in lists for tags in (found if isinstance(found, list) else [found])]


def _find_settings(world: Path, given: Path, save: Save) -> None:
    """Find the jar and the settings, in the world and in the server's or game's folder round it."""
    home = given if given in world.parents else _above(world)
    home = _above(home) if _absolute(home).name == "saves" else home
    save.jar = jar_in(home)
    minecraft = save.level.version if save.level else ""
    save.settings, save.unread_settings = settings_copies(home, world, minecraft)


def describe(colony: SavedColony) -> str:
    facts = [
        counted(len(colony.citizens), "citizen"),
        counted(sum(hut.level > 0 for hut in colony.huts), "hut"),
    ]
    facts += [f"day {colony.day:,}"] if colony.day is not None else []
    facts += [colony.place] if colony.place != "overworld" else []
    return ", ".join(facts)

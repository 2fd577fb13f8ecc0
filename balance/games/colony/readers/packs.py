"""A server's or modpack's folder: the mod's jar, and which copy of its settings is in force."""

import json
import re
from pathlib import Path

from balance.core.errors import InputError
from balance.core.formatting import listed
from balance.core.reading import read_text
from balance.games.colony.readers.server import read_server_file
from balance.games.colony.scenario.builds import Build, build_named, is_build
from balance.games.colony.scenario.server_keys import read_entries
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import Layer
from balance.scenario.model import show_value
from balance.scenario.origins import Note, Origin

SETTINGS = "minecolonies-server.toml"
_ROOTS = ("", "overrides", ".minecraft", "minecraft")  # as launchers and pack exports lay them out
_FORGE_VERSIONS = re.compile(r"1\.1\d|1\.20(\.1)?$")


def jar_in(home: Path) -> str:
    """Name the mod's jar, or give nothing. Add-ons' jars begin alike, but name no build."""
    jars = sorted(
        path.name for path in home.glob("mods/*.jar") if path.name.lower().startswith("minecolonies-")
    )
    return next((jar for jar in reversed(jars) if is_build(jar)), "")


def settings_copies(home: Path, world: Path | None, minecraft: str) -> tuple[list[Path], list[Path]]:
    """List the copies that the loader would take, the one in force first, and then those that it never reads.

    The world's own copy rules. Without one, NeoForge uses config/, and both loaders copy defaultconfigs/.
    """
    own = [world / name / SETTINGS for name in ("syncedconfig", "serverconfig")] if world else []
    shared, default = home / "config" / SETTINGS, home / "defaultconfigs" / SETTINGS
    taken, unread = (
        ([*own, default], [shared]) if _FORGE_VERSIONS.match(minecraft) else ([*own, shared, default], [])
    )
    return [path for path in taken if path.is_file()], [path for path in unread if path.is_file()]


def copies_notes(taken: list[Path], unread: list[Path], build: Build | None) -> list[Note]:
    """Say which copy of the settings is in force, and where each other differs."""
    others = [*taken[1:], *unread]
    if not others:
        return []
    in_force = _values(taken[0], build) if taken else dict(Server())
    sentences = [f"{taken[0]} is in force." if taken else "the mod's defaults are in force."]
    for path in others:
        why = ", as Forge takes it only from the world's serverconfig/" if path in unread else ""
        try:
            values = _values(path, build)
        except InputError:
            sentences.append(f"{path} is passed over{why}, and cannot be read.")
            continue
        changes = [
            f"server.{setting} ({show_value(value)}, not {show_value(in_force[setting])})"
            for setting, value in values.items()
            if value != in_force[setting]
        ]
        verdict = f"It differs in {listed(changes)}." if changes else "Its raid settings are the same."
        sentences.append(f"{path} is passed over{why}. {verdict}")
    return [Note(" ".join(sentences), ("server_file",))]


def _values(path: Path, build: Build | None) -> dict[str, object]:
    return dict(Server()) | read_entries(read_server_file(path).entries, build).values


def pack_root(folder: Path) -> Path | None:
    """Find the game's folder in a modpack that has the mod or its settings."""
    roots = (folder / name for name in _ROOTS)
    return next((root for root in roots if jar_in(root) or settings_copies(root, None, "")[0]), None)


def pack_layers(folder: Path) -> list[Layer]:
    """Read a modpack with no world, as a new world would start in it."""
    root = pack_root(folder) or folder
    jar, origin = jar_in(root), Origin.file(folder)
    build = build_named(jar) if jar else None
    minecraft = build.line if build else _manifest_version(folder)
    taken, unread = settings_copies(root, None, minecraft)
    notes = copies_notes(taken, unread, build) or [
        Note(
            f"{taken[0]} is in force."
            if taken
            else f"it has no {SETTINGS}, so the mod's defaults are in force."
        )
    ]
    layers = []
    if jar:
        layers.append(Layer(Origin(f"the jar mods/{jar}", "file"), {"rules.mod_version": jar}))
    elif is_build(minecraft):
        layers.append(Layer(origin, {"world.minecraft": minecraft}))
    layers += [read_server_file(path).layer() for path in taken[:1]]
    return [*layers, Layer(origin, notes=[note.about(origin) for note in notes])]


def _manifest_version(folder: Path) -> str:
    """An exported pack has no jars, but its manifest gives the Minecraft version, and so the loader."""
    for name, (table, key) in {
        "manifest.json": ("minecraft", "version"),
        "modrinth.index.json": ("dependencies", "minecraft"),
    }.items():
        try:
            return str(json.loads(read_text(folder / name))[table][key])
        except (ValueError, LookupError, TypeError, RecursionError):
            continue
    return ""

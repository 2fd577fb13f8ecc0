"""A server's, launcher's or modpack's folder: its mods, and which copy of the raid settings is in force."""

import json
import re
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.formatting import listed
from balance.core.reading import decoded, read_bytes, read_toml
from balance.games.colony.readers.server import read_server_file
from balance.games.colony.scenario.builds import DEFAULT_BUILD, Build, build_named, is_build
from balance.games.colony.scenario.model import VERSION
from balance.games.colony.scenario.server_keys import SERVER_FILE, read_entries
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import Layer
from balance.scenario.model import show_value
from balance.scenario.origins import Note, Origin

SETTINGS = "minecolonies-server.toml"
MAX_JSON_BYTES = 50_000_000
INSTANCE_FOLDERS = (".minecraft", "minecraft")
"""Where Prism and MultiMC keep the game's folder within an instance."""

_ROOTS = ("server-overrides", "", "overrides", *INSTANCE_FOLDERS)
_MANIFESTS = ("manifest.json", "modrinth.index.json", "minecraftinstance.json", "mmc-pack.json")
_FORGE_VERSIONS = re.compile(r"1\.1\d|1\.20(\.1)?$")


def read_json(path: Path) -> Any:
    """Parse a JSON file, or give None if it is missing or unusable."""
    try:
        return json.loads(decoded(read_bytes(path, MAX_JSON_BYTES), path)[0])
    except (ValueError, RecursionError):
        return None


def toml_or_none(path: Path) -> Any:
    try:
        return read_toml(path)
    except InputError:
        return None


def texts_at(data: Any, *keys: str) -> list[str]:
    """List the strings at a path of keys in parsed JSON or TOML, through any lists on the way."""
    if isinstance(data, list):
        return [text for item in data if not isinstance(item, list) for text in texts_at(item, *keys)]
    if not keys:
        return [data] if isinstance(data, str) else []
    return texts_at(data.get(keys[0]), *keys[1:]) if isinstance(data, dict) else []


def roots_of(folder: Path) -> list[Path]:
    """List the folders of a pack that become the game's folder, the one that wins first."""
    return [folder / name for name in _ROOTS if (folder / name).is_dir()]


def mods_of(folder: Path) -> list[str]:
    """Name a pack's jars: those in `mods/`, and then those that Modrinth, packwiz or CurseForge would fetch."""
    roots = roots_of(folder)
    jars = sorted((path.name for root in roots for path in root.glob("mods/*.jar")), reverse=True)
    packwiz = [toml_or_none(path) for root in roots for path in sorted(root.glob("mods/*.pw.toml"))]
    fetched = [
        *texts_at(read_json(folder / "modrinth.index.json"), "files", "path"),
        *texts_at(packwiz, "filename"),
    ]
    if not jars:  # an instance's own list also holds the mods that are switched off
        instance = read_json(folder / "minecraftinstance.json")
        fetched += texts_at(instance, "installedAddons", "installedFile", "fileName")
    return [*jars, *(name.rpartition("/")[2] for name in fetched)]


def jar_among(mods: list[str]) -> str:
    """Name the mod's own jar, or give nothing. Add-ons' jars begin alike, but name no build."""
    return next((jar for jar in mods if jar.lower().startswith("minecolonies-") and is_build(jar)), "")


def minecraft_of(folder: Path) -> str:
    """Give the Minecraft version in a pack's or an instance's manifest, or nothing."""
    components = read_json(folder / "mmc-pack.json")
    parts = components.get("components") if isinstance(components, dict) else None
    game = (
        [one for one in parts if texts_at(one, "uid") == ["net.minecraft"]] if isinstance(parts, list) else []
    )
    versions = [
        *texts_at(read_json(folder / "manifest.json"), "minecraft", "version"),
        *texts_at(read_json(folder / "modrinth.index.json"), "dependencies", "minecraft"),
        *texts_at(read_json(folder / "minecraftinstance.json"), "gameVersion"),
        *texts_at(toml_or_none(folder / "pack.toml"), "versions", "minecraft"),
        *texts_at(game, "version"),
    ]
    return next(iter(versions), "")


def is_pack(folder: Path) -> bool:
    has_settings = any(settings_copies(root, None, "")[0] for root in roots_of(folder))
    return has_settings or bool(minecraft_of(folder) or jar_among(mods_of(folder)))


def settings_copies(home: Path, world: Path | None, minecraft: str) -> tuple[list[Path], list[Path]]:
    """List the copies that the mod loader would take, the one in force first, and then those that it never reads.

    The world's own copy wins. Without one, NeoForge uses config/, and both loaders copy defaultconfigs/.
    """
    own = [world / name / SETTINGS for name in ("syncedconfig", "serverconfig")] if world else []
    shared, default = home / "config" / SETTINGS, home / "defaultconfigs" / SETTINGS
    taken, unread = (
        ([*own, default], [shared]) if _FORGE_VERSIONS.match(minecraft) else ([*own, shared, default], [])
    )
    return [path for path in taken if path.is_file()], [path for path in unread if path.is_file()]


def copies_notes(taken: list[Path], unread: list[Path], build: Build | None) -> list[Note]:
    """Say which copy of the settings is in force, and where each other copy differs."""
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
    return [Note(" ".join(sentences), (SERVER_FILE,))]


def _values(path: Path, build: Build | None) -> dict[str, object]:
    return dict(Server()) | read_entries(read_server_file(path).entries, build).values


def pack_layers(folder: Path) -> list[Layer]:
    """Read the build and the raid settings of a modpack, as a new world would start in it."""
    jar, origin = jar_among(mods_of(folder)), Origin.file(folder)
    build = build_named(jar) if jar else None
    minecraft = build.line if build else minecraft_of(folder)
    for path in (folder / name for name in _MANIFESTS if not minecraft):
        if path.is_file() and read_json(path) is None:
            raise InputError(f"{path} is not valid JSON, so the pack's Minecraft version is not known.")
    copies = [settings_copies(root, None, minecraft) for root in roots_of(folder)]
    taken, unread = ([path for paths in kind for path in paths] for kind in zip(*copies, strict=True))
    lone = (
        f"{taken[0]} is in force." if taken else f"it has no {SETTINGS}, so the mod's defaults are in force."
    )
    notes = copies_notes(taken, unread, build) or [Note(lone)]
    if jar:
        layers = [Layer(Origin(f"the jar mods/{jar}", "file"), {VERSION: jar})]
    else:
        layers = [_version_layer(minecraft, folder)] if minecraft else []
    layers += [read_server_file(path).layer() for path in taken[:1]]
    return [*layers, Layer(origin, notes=[note.about(origin) for note in notes])]


def _version_layer(minecraft: str, folder: Path) -> Layer:
    """Choose the rules for a pack that names only its Minecraft version: the default era, if that version has it."""
    if not is_build(minecraft):
        raise InputError(
            f"{folder} is a pack for Minecraft {brief(minecraft)}. Raids are modelled from 1.16.5 on."
        )
    origin, default = Origin.file(folder), build_named(DEFAULT_BUILD)
    line, values = build_named(minecraft).line, {"world.minecraft": minecraft}
    if line != default.line:
        values[VERSION] = default.era if build_named(default.era, minecraft).line == line else minecraft
    played = build_named(values.get(VERSION, DEFAULT_BUILD), minecraft).name
    text = (
        f"the pack names Minecraft {minecraft}, but no build of the mod, so the rules are those of {played}."
    )
    return Layer(
        origin, values, [Note(f"{text} Set {VERSION} to name the build.", (VERSION,), origin=origin)]
    )

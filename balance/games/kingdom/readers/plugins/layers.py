"""Converting plugins to layers of a scenario, and reporting how each definition was read."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.formatting import listed, printable
from balance.document.blocks import Section, Table
from balance.games.kingdom.readers.plugins import formats
from balance.games.kingdom.readers.plugins.catalogue import TABLES, Catalogue, Reading, built_in
from balance.games.kingdom.readers.plugins.classes import read_class
from balance.games.kingdom.readers.plugins.monsters import read_boss, read_enemy, read_skill
from balance.games.kingdom.readers.plugins.order import read_plugins
from balance.games.kingdom.readers.plugins.project import Plugin, id_of
from balance.games.kingdom.rules.limits import MAX_ROWS
from balance.games.kingdom.scenario.plugin_warnings import PLUGINS
from balance.scenario.layers import Layer
from balance.scenario.origins import Note, Origin

# Each kind may refer to those before it.
_READERS: dict[str, tuple[type[formats.Definition], Callable[[Reading, Any, Catalogue], None]]] = {
    "skills": (formats.Skill, read_skill),
    "enemies": (formats.Enemy, read_enemy),
    "bosses": (formats.Boss, read_boss),
    "adventurer_classes": (formats.AdventurerClass, read_class),
}
_LOOKS_ONLY = {"assets", "languages"}
_MAX_NAMED = 40


def plugin_layers(paths: Sequence[Path], loaded: Sequence[Path] = ()) -> list[Layer]:
    """Make a layer of each plugin at `paths`, in load order.

    Those `loaded` lie in the scenario already. Their rows are written again only if the new ones change them.
    """
    before = {one.key: one.values for one in _catalogue(read_plugins(loaded)).playable()}
    plugins = read_plugins([*loaded, *paths])
    readings = _catalogue(plugins).playable()
    now = {one.key: one.values for one in readings}
    stale = tuple(f"{key}." for key, values in before.items() if values != now.get(key))
    layers: list[Layer] = []
    for plugin in plugins:
        changed = [one for one in readings if one.plugin is plugin and one.values != before.get(one.key)]
        values = {f"{one.key}.{key}": value for one in changed for key, value in one.values.items()}
        origin = Origin.file(plugin.path)
        notes = tuple(note.about(origin) for note in _notes(plugin))
        layers.append(Layer(origin, values, notes, PLUGINS, replaces=() if layers else stale))
    return layers


def plugin_readings(paths: Sequence[Path]) -> tuple[list[Section], dict[str, Any]]:
    """Tell what each definition became: for the terminal, and as data."""
    plugins = read_plugins(paths)
    catalogue = _catalogue(plugins)
    sections, data = [], []
    for plugin in plugins:
        own = [one for one in catalogue.readings.values() if one.plugin is plugin]
        rows = [
            [
                printable(one.given.id),
                printable(one.title),
                one.kind,
                one.key if one.row else "",
                _status(one),
            ]
            for one in own
        ]
        manifest = plugin.manifest
        sort = f"{manifest.project_id} {manifest.version}" if manifest else "legacy"
        table = Table(["Id", "Name", "Kind", "Keys", "Status"], rows)
        sections.append(Section(printable(f"Plugin {plugin.title or plugin.name} ({sort})"), [table]))
        definitions = [dict(zip(("id", "name", "kind", "key", "status"), row, strict=True)) for row in rows]
        data.append(
            {"path": plugin.path, "definitions": definitions, "notes": list(map(str, _notes(plugin)))}
        )
    where = [plugin.path for plugin in plugins]
    return sections, {
        PLUGINS: {"value": where, "unit": "", "origin": where[-1], "source": "chosen", "read": data}
    }


def _status(reading: Reading) -> str:
    if not reading.row:
        return "dropped"
    return "changes a built-in" if built_in(reading.kind, reading.given.id) else "new"


def _catalogue(plugins: Sequence[Plugin]) -> Catalogue:
    """Read every definition, skip the faulty ones, and record the remarks on each plugin."""
    catalogue = Catalogue()
    for kind in _READERS:
        for plugin in plugins:
            for place, (file, given) in enumerate(plugin.definitions.get(kind, ()), 1):
                try:
                    catalogue.add(_reading(plugin, kind, given, catalogue))
                except formats.Fault as fault:
                    plugin.remark("Skipped", str(fault), f"{id_of(given, f'definition {place}')} in {file}")
                if len(catalogue.rows(kind)) > MAX_ROWS:
                    raise InputError(
                        f"{plugin.path / file}: a scenario has room for {MAX_ROWS} {TABLES[kind]}, built-ins included."
                    )
    for reading in catalogue.readings.values():
        for verdict, text in reading.remarks:
            reading.plugin.remark(verdict, text, reading.given.id)
    for earlier in catalogue.replaced:
        if later := catalogue.find(earlier.kind, earlier.given.id):
            text = f"the earlier definition in {earlier.plugin.name}, as the later one replaces it whole"
            later.plugin.remark("Dropped", text, later.given.id)
    return catalogue


def _reading(plugin: Plugin, kind: str, given: Any, catalogue: Catalogue) -> Reading:
    shape, read = _READERS[kind]
    manifest, definition = plugin.manifest, shape.of(given)
    if manifest and manifest.capabilities and set(manifest.capabilities) <= _LOOKS_ONLY:
        raise formats.Fault("the manifest's capabilities allow only skins and texts")
    reading = Reading(plugin, kind, definition, catalogue.row_for(kind, definition.id))
    is_new = not (built_in(kind, definition.id) or catalogue.find(kind, definition.id))
    if is_new and manifest and not definition.id.startswith(f"{manifest.namespace}:"):
        reading.guess(f"it is new, although its id does not begin with '{manifest.namespace[:60]}:'")
    read(reading, definition, catalogue)
    if reading.row and (unread := list(dict.fromkeys(definition.unread()))):
        reading.drop(f"{_some(unread)}, which balance does not play")
    return reading


def _notes(plugin: Plugin) -> Iterator[Note]:
    """Turn a plugin's remarks into warnings, the most serious first. A skipped definition fails a gate."""
    for wanted in ("Skipped", "Dropped", "Guessed"):
        for (verdict, text), subjects in plugin.remarks.items():
            if verdict == wanted:
                about = f" ({_some(list(subjects))})" if subjects else ""
                stop = "" if text.rstrip().endswith((".", "?")) else "."
                yield Note(
                    printable(f"{verdict}{about}: {text.rstrip()}{stop}"), fails_gate=verdict == "Skipped"
                )


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - _MAX_NAMED:,} more"] if len(names) > _MAX_NAMED else []
    return listed([*(name[:250] for name in names[:_MAX_NAMED]), *more])

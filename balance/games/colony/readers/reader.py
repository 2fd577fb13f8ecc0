"""The colony's own files: server settings, modpacks and world saves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.core.formatting import listed
from balance.document.blocks import Section, Table
from balance.game import Reader
from balance.games.colony.scenario.model import VERSION, ColonyScenario
from balance.games.colony.scenario.server_keys import SERVER_FILE, read_entries
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import Layer, Opened
from balance.scenario.model import provenance, show_value
from balance.scenario.origins import Note

_SIZES = ("colony/hamlet", "colony/village", "colony/town", "colony/capital")


class ColonyReader(Reader):
    """Each kind of file's reader is imported when one is met, so that a preset loads quickly."""

    file_keys = (SERVER_FILE,)

    def open(self, path: Path, choice: int | None) -> Opened | None:
        from balance.games.colony.readers.packs import pack_layers, pack_root
        from balance.games.colony.readers.save import open_save
        from balance.games.colony.readers.server import is_server_file, read_server_file
        from balance.games.colony.readers.world import has_world, is_save

        if path.is_dir() and not has_world(path) and (root := pack_root(path)):
            return Opened(path.resolve().name, tuple(pack_layers(path, root)), "colony", _SIZES)
        if is_save(path):
            return open_save(path, choice)
        if not is_server_file(path):
            return None
        server = read_server_file(path)
        reading = read_entries(server.entries, None)
        refusals = [Note(f"{path}, line {line}: {cause}") for line, cause in reading.refusals] + [
            Note(f"{path}: {conflict} Remove all but one, or set {VERSION}.", [VERSION])
            for conflict in reading.conflicts
        ]
        return Opened(path.stem, (server.layer(),), "colony", _SIZES, refused_alone=tuple(refusals))

    def layer(self, key: str, path: Path, values: Mapping[str, Any]) -> Layer:
        from balance.games.colony.readers.server import read_server_file

        return read_server_file(path).layer()

    def readings(self, scenario: ColonyScenario) -> tuple[list[Section], dict[str, Any]]:
        """Tell what became of each raid setting of the server file."""
        source = provenance(scenario).files.get(SERVER_FILE)
        if source is None or (path := source.path) is None:
            return [], {}
        from balance.games.colony.readers.server import read_server_file

        entries, rows = read_server_file(path).entries, []
        taken = read_entries(entries, scenario.named_build).taken
        for setting in Server.model_fields:
            key = f"server.{setting}"
            origin = scenario.origins.get(key)
            status = "read" if taken.get(setting) else "defaulted"
            status = status if origin is None or origin.path == path else f"set by {origin}"
            spellings = [entry.key.partition(".")[2] for entry in taken.get(setting, [])]
            rows.append([key, show_value(scenario[key]), status, ", ".join(spellings)])
        used = {entry.key for found in taken.values() for entry in found}
        unused = [entry.key.partition(".") for entry in entries if entry.key not in used]
        ignored = [name for section, _, name in unused if section.lower() == "combat"]
        sentence = (
            f"Ignored under [combat]: {listed(ignored)}." if ignored else "No key under [combat] is ignored."
        )
        table = Table(["Setting", "Value", "Status", "Key in the file"], rows)
        reading = {"value": path, "unit": "", "origin": path, "source": "chosen"}
        statuses = {"settings": {key: status for key, _, status, _ in rows}, "ignored": ignored}
        return [Section(f"Server file {path}", [table, sentence])], {SERVER_FILE: reading | statuses}

    def export(self, scenario: ColonyScenario, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """A key beside the server file may hold a value already, and then the file has still to change."""
        source = provenance(scenario).files.get(SERVER_FILE)
        if source is None or (path := source.path) is None:
            return {}
        from balance.games.colony.readers.server import read_server_file, rewritten

        build = scenario.changed(values).named_build
        alone = dict(Server()) | read_entries(read_server_file(path).entries, build).values
        changes = {
            key: value
            for key, value in values.items()
            if key.startswith("server.") and not value == scenario[key] == alone[key.removeprefix("server.")]
        }
        return {path: rewritten(path, changes, build)} if changes else {}

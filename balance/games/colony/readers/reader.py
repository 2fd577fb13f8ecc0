"""The colony's own files: server settings and world saves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.contract import Reader
from balance.core.formatting import listed
from balance.document.blocks import Section, Table
from balance.games.colony.readers.save import open_save
from balance.games.colony.readers.server import SERVER_FILE, is_server_file, read_server_file, rewritten
from balance.games.colony.readers.world import is_save
from balance.games.colony.scenario.parameters import ColonyScenario
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import Layer, Opened
from balance.scenario.model import Scenario, provenance, show_value
from balance.scenario.origins import DEFAULT, Origin

_SIZES = ("colony/hamlet", "colony/village", "colony/town", "colony/capital")


class ColonyReader(Reader):
    file_keys = (SERVER_FILE,)

    def open(self, path: Path, choice: int | None) -> Opened | None:
        if is_save(path):
            return open_save(path, choice)
        if is_server_file(path):
            return Opened(path.stem, (self.layer(SERVER_FILE, path, {}),), "colony", _SIZES)
        return None

    def layer(self, key: str, path: Path, values: Mapping[str, Any]) -> Layer:
        return read_server_file(path).layer(Origin.file(path))

    def readings(self, scenario: Scenario) -> tuple[list[Section], dict[str, Any]]:
        """Tell what became of each raid setting of the server file."""
        source = provenance(scenario).files.get(SERVER_FILE)
        if source is None or (path := source.path) is None:
            return [], {}
        server, rows = read_server_file(path), []
        for setting in Server.model_fields:
            key = f"server.{setting}"
            origin = scenario.origins.get(key, DEFAULT)
            status = (
                "defaulted" if origin is DEFAULT else "read" if origin.path == path else f"set by {origin}"
            )
            spellings = [spelling.rpartition(".")[2] for spelling in server.keys.get(setting, [])]
            rows.append([key, show_value(scenario[key]), status, ", ".join(spellings)])
        ignored = (
            f"Ignored under [combat]: {listed(server.ignored)}."
            if server.ignored
            else "No key under [combat] is ignored."
        )
        table = Table(["Setting", "Value", "Status", "Key in the file"], rows)
        reading = {"value": path, "unit": "", "origin": path, "source": "chosen"}
        statuses = {"settings": {key: status for key, _, status, _ in rows}, "ignored": server.ignored}
        return [Section(f"Server file {path}", [table, ignored])], {SERVER_FILE: reading | statuses}

    def export(self, scenario: Scenario, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """A key beside the server file may hold a value already, and then the file has still to change."""
        source = provenance(scenario).files.get(SERVER_FILE)
        if source is None or (path := source.path) is None:
            return {}
        alone = ColonyScenario.build(self.layer(SERVER_FILE, path, {}).values)
        changes = {
            key: value
            for key, value in values.items()
            if key.startswith("server.") and not value == scenario[key] == alone[key]
        }
        return {path: rewritten(path, changes)} if changes else {}

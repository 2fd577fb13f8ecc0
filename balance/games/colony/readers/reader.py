"""The colony's own files: server settings and world saves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.core.formatting import listed
from balance.document.blocks import Section, Table
from balance.games.colony.readers.save import open_save
from balance.games.colony.readers.server import is_server_file, read_server_file
from balance.games.colony.readers.world import is_save
from balance.games.colony.scenario.guards import Guards
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import SAVED, Layer, Opened
from balance.scenario.model import DEFAULT, Scenario, show_value

FILE_KEYS = ("server_file",)
TABLES = ()
_USUAL_GUARD = [f"guards.{name}" for name in Guards.model_fields if name not in ("roster", "research_tier")]
_SIZES = ("colony/hamlet", "colony/village", "colony/town", "colony/capital")


def open_file(path: Path, colony_id: int | None) -> Opened | None:
    if is_save(path):
        return open_save(path, colony_id)
    if is_server_file(path):
        return Opened(path.stem, (read_server_file(path).layer(str(path)),), "colony", _SIZES)
    return None


def layer_from(key: str, path: Path, values: Mapping[str, Any]) -> Layer:
    return read_server_file(path).layer(str(path))


def idle_keys(origins: Mapping[str, str]) -> list[str]:
    if not origins.get("guards.roster", "").startswith(SAVED):
        return []
    return [
        f"{key} describes only guards beyond those of the save. "
        "Set guards.roster = [] for it to describe all."
        for key in _USUAL_GUARD
        if not origins.get(key, SAVED).startswith(SAVED)
    ]


def server_reading(path: Path, scenario: Scenario) -> tuple[Section, dict[str, Any]]:
    """What became of each raid setting of a server file, for the terminal and as data."""
    server, rows = read_server_file(path), []
    for setting in Server.model_fields:
        key = f"server.{setting}"
        origin = scenario.origins.get(key, DEFAULT)
        given = "read" if origin.endswith(str(path)) else f"set by {origin}"
        status = "defaulted" if origin == DEFAULT else given
        spellings = [spelling.rpartition(".")[2] for spelling in server.keys.get(setting, [])]
        rows.append([key, show_value(scenario[key]), status, ", ".join(spellings)])
    ignored = (
        f"Ignored under [combat]: {listed(server.ignored)}."
        if server.ignored
        else "No key under [combat] is ignored."
    )
    section = Section(
        f"Server file {path}", [Table(["Setting", "Value", "Status", "Key in the file"], rows), ignored]
    )
    return section, {"settings": {key: status for key, _, status, _ in rows}, "ignored": server.ignored}

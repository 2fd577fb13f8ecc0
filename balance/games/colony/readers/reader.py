"""The colony's own files: server settings, modpacks and world saves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.formatting import counted, listed
from balance.document.blocks import Section, Table
from balance.game import Case, Reader
from balance.games.colony.scenario.model import VERSION, ColonyScenario
from balance.games.colony.scenario.server_keys import SERVER_FILE, read_entries
from balance.games.colony.scenario.world import Server
from balance.scenario.layers import Layer
from balance.scenario.model import provenance, show_value
from balance.scenario.origins import Note, Origin

_SIZES = ("colony/hamlet", "colony/village", "colony/town", "colony/capital")


# Each reader imports its parser when it meets a file, so that a preset loads quickly.


class WorldReader(Reader):
    """Reads a world, a server's folder, a colony file or a backup: each colony is a case."""

    description, case_noun = "a Minecraft world or server", ("colony", "colonies")

    def accepts(self, path: Path) -> bool:
        from balance.games.colony.readers.world import is_save

        return is_save(path)

    def read(self, path: Path) -> list[Case]:
        from balance.games.colony.readers.save import saved_cases

        return saved_cases(path)


class PackReader(Reader):
    """Reads a modpack with no world in it, as the settings of a new world."""

    description = "a modpack with MineColonies"

    def accepts(self, path: Path) -> bool:
        from balance.games.colony.readers.world import game_folder

        return game_folder(path) is not None

    def read(self, path: Path) -> list[Case]:
        from balance.games.colony.readers.pack_changes import pack_changes
        from balance.games.colony.readers.packs import mods_of, pack_layers, roots_of
        from balance.games.colony.readers.world import game_folder, name_of

        folder = game_folder(path) or path
        changes, origin = pack_changes(roots_of(folder), mods_of(folder)), Origin.file(folder)
        rest = Layer(origin, changes.values, [note.about(origin) for note in changes.notes])
        return [Case(name_of(folder), [*pack_layers(folder), rest], "colony", variants=_SIZES)]


class LogReader(Reader):
    """Reads a server's log, or a folder of logs, for raids that were called off."""

    description = "a server's logs"

    def accepts(self, path: Path) -> bool:
        from balance.games.colony.readers.archives import as_folder
        from balance.games.colony.readers.chat import read_log
        from balance.games.colony.readers.logs import called_off, logs_in

        path = as_folder(path)
        if path.is_dir():
            return any(
                (folder / "latest.log").is_file() or (folder.name == "logs" and logs_in(folder))
                for folder in (path, path / "logs")
            )
        name = path.name.lower()
        return name.endswith((".log", ".log.gz")) or (
            name.endswith(".txt") and bool(called_off(read_log(path)))
        )

    def read(self, path: Path) -> list[Case]:
        from balance.games.colony.readers.archives import as_folder
        from balance.games.colony.readers.chat import read_log
        from balance.games.colony.readers.logs import called_off, called_off_in, logs_in

        path, origin = as_folder(path), Origin.file(path)
        logs = logs_in(path / "logs") or logs_in(path)
        counts = called_off_in(logs) if logs else called_off(read_log(path))
        if not counts:
            raise InputError(
                f"{path} shows no raid that was called off. For other causes, give the world's folder. "
                "For a raid history in a log, use balance validate."
            )
        each = listed(
            [f"{counted(count, 'raid')} on colony {number}" for number, count in sorted(counts.items())[:100]]
        )
        text = (
            f"the mod called off {each}. A log tells nothing else of a colony, so the figures are a preset's."
        )
        layer = Layer(origin, {"colony.called_off": counts.total()}, [Note(text, origin=origin)])
        return [Case(path.name, [layer], "colony/town")]


class ServerFileReader(Reader):
    """Reads `minecolonies-server.toml`."""

    key = SERVER_FILE

    def accepts(self, path: Path) -> bool:
        from balance.games.colony.readers.archives import as_folder
        from balance.games.colony.readers.server import is_server_file

        return is_server_file(as_folder(path))

    def read(self, path: Path) -> list[Case]:
        from balance.games.colony.readers.archives import as_folder
        from balance.games.colony.readers.server import read_server_file

        server = read_server_file(as_folder(path))
        reading = read_entries(server.entries, None)
        errors = [Note(f"{path}, line {line}: {cause}") for line, cause in reading.refusals] + [
            Note(f"{path}: {conflict} Remove all but one, or set {VERSION}.", (VERSION,))
            for conflict in reading.conflicts
        ]
        return [Case(path.stem, [server.layer()], "colony", variants=_SIZES, errors=errors)]

    def describe(self, scenario: ColonyScenario) -> tuple[list[Section], dict[str, Any]]:
        """List each raid setting as read from the file, defaulted or overridden."""
        file = scenario.server_file
        if file is None:
            return [], {}
        entries, path, rows = file.content, file.origin.path, []
        taken = read_entries(entries, scenario.named_build).taken
        for setting in Server.model_fields:
            key = f"server.{setting}"
            origin = provenance(scenario).origins.get(key)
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

    def rewrite(self, scenario: ColonyScenario, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """Change the file wherever it differs from `values`, even if an override already gives the value."""
        file = scenario.server_file
        if file is None or (path := file.origin.path) is None:
            return {}
        from balance.games.colony.readers.server import rewritten

        build = scenario.changed(values).named_build
        alone = dict(Server()) | read_entries(file.content, build).values
        changes = {
            key: value
            for key, value in values.items()
            if key.startswith("server.") and not value == scenario[key] == alone[key.removeprefix("server.")]
        }
        return {path: rewritten(path, changes, build)} if changes else {}


READERS = (WorldReader(), PackReader(), LogReader(), ServerFileReader())

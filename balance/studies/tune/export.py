"""A tuning's answer as files that can be used as they are."""

from pathlib import Path
from typing import Any

from balance.core.writing import file_stem, scenario_toml, write_atomically
from balance.games.colony.readers.server import rewritten
from balance.loading.scenarios import load
from balance.scenario.model import differences
from balance.studies.tune.run import Tuning


def write_answers(study: Tuning, folder: Path) -> list[Path]:
    """Each scenario with the new values, and a copy of each server file with only those changed."""
    files: dict[Path, str | bytes] = {}

    def add(name: str, content: str | bytes) -> None:
        taken = {path.name.lower() for path in files}
        names = (name if count == 1 else f"{count}-{name}" for count in range(1, len(files) + 2))
        files[folder / next(free for free in names if free.lower() not in taken)] = content

    for server in study.problem.server_files:
        if changes := _server_changes(study, server):
            add(server.name, rewritten(server, changes))
    for name, scenario in study.scenarios.items():
        keys = {*differences(load(scenario.game).values(), scenario.values()), *study.values}
        note = "" if study.met else "# The nearest setting found. It is not confirmed to meet the targets.\n"
        add(
            f"{file_stem(name)}.toml",
            note + scenario_toml(scenario.game, (one for one in scenario.parameters() if one.key in keys)),
        )
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)


def _server_changes(study: Tuning, server: Path) -> dict[str, Any]:
    """A key beside the file may hold the answer already, and then the file has still to change."""
    alone = load(server)
    return {
        key: value
        for key, value in study.values.items()
        if key.startswith("server.") and (key in study.changes or value != alone[key])
    }

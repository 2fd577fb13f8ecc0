"""Running a study's scenarios, which are its cells, in memory or in the study's folder."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from balance.game import Game
from balance.game.outputs import SCENARIO_HASH
from balance.game.registry import game_of
from balance.run import store
from balance.run.manifest import (
    CELLS,
    FORMAT,
    SCENARIOS,
    Manifest,
    about_scenario,
    header,
    read_manifest,
    write_manifest,
)
from balance.run.result import Result
from balance.run.table_files import TableFiles
from balance.run.tables import MemoryParts
from balance.run.workers import Cell
from balance.scenario.model import Scenario


def study_manifest(kind: str, scenarios: Sequence[Scenario], seed: int) -> Manifest:
    """Build the manifest of a study of several scenarios.

    A cell's runs are stored under its scenario's fingerprint, so a changed scenario never reuses old runs. Equal
    scenarios share their runs only if they belong to the same loaded game, since two versions of a game can have
    equal values.
    """
    cells, players = [], defaultdict[str, list[Game]](list)
    for scenario in scenarios:
        mark, game = scenario.fingerprint(), game_of(scenario)
        if game not in players[mark]:
            players[mark].append(game)
        number = players[mark].index(game) + 1
        cells.append(
            {SCENARIO_HASH: f"{mark}-{number}" if number > 1 else mark, "name": scenario.name, "runs": 0}
        )
    return header(kind, scenarios[0], seed) | {CELLS: cells}


def run_cells(
    scenarios: Sequence[Scenario],
    manifest: Manifest,
    folder: Path | None,
    play: Callable[[list[Cell]], list[Result]],
) -> list[Result]:
    """Make a cell for each scenario, simulate them with `play`, and store `manifest`. The caller locks `folder`."""
    entries, seed = manifest[CELLS], manifest["seed"]
    if folder is None:
        memory = {entry[SCENARIO_HASH]: MemoryParts() for entry in entries}
        return play(
            [
                Cell(one, seed, memory[entry[SCENARIO_HASH]])
                for one, entry in zip(scenarios, entries, strict=True)
            ]
        )
    found, files = read_manifest(folder), TableFiles(folder)
    hashes = store.stored_hashes(found, manifest)
    # Written before any run, so that even an unfinished study says what its cells are. Dropped cells stay listed.
    manifest[SCENARIOS] = found.get(SCENARIOS, {}) | dict(
        zip(hashes, map(about_scenario, scenarios), strict=True)
    )
    write_manifest(folder, found | {"format": FORMAT, SCENARIOS: manifest[SCENARIOS]})
    with files.writing():
        store.remove_old_cell_folders(folder)
        results = play(
            [Cell(one, seed, files.parts(name)) for one, name in zip(scenarios, hashes, strict=True)]
        )
    for result, entry, name in zip(results, entries, hashes, strict=True):
        entry.update({"runs": result.count, SCENARIO_HASH: name})
    write_manifest(folder, manifest)
    return results


def open_cells(folder: Path, manifest: Manifest) -> list[Result]:
    if not all(entry["runs"] for entry in manifest[CELLS]):
        raise store.unfinished(folder)
    files, about = TableFiles(folder), manifest[SCENARIOS]
    return [
        store.stored_result(
            folder, manifest | about[entry[SCENARIO_HASH]] | entry, files.parts(entry[SCENARIO_HASH])
        )
        for entry in manifest[CELLS]
    ]


def open_cell(folder: Path, manifest: Manifest, name: str) -> Result:
    """Open the cell of a study that has this hash. One that the study has since dropped has all its stored runs."""
    parts = TableFiles(folder).parts(name)
    entry = next((one for one in manifest[CELLS] if one[SCENARIO_HASH] == name), {"runs": parts.stored})
    return store.stored_result(folder, manifest | manifest[SCENARIOS][name] | entry, parts)

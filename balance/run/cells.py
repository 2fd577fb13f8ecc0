"""Running a study's scenarios. Each is a cell, kept in memory or in its own subfolder of the study's folder."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from balance.game import Game
from balance.game.registry import game_of
from balance.run import store
from balance.run.manifest import MANIFEST, Manifest, header, scenario_manifest, write_manifest
from balance.run.result import Result
from balance.run.store import CELLS
from balance.run.tables import MemoryParts
from balance.run.workers import Cell
from balance.scenario.model import Scenario


def study_manifest(kind: str, scenarios: Sequence[Scenario], seed: int) -> Manifest:
    """Build the manifest of a study of several scenarios.

    A cell's folder is named by its scenario's fingerprint, so a changed scenario never reuses old runs. Equal
    scenarios share a folder only if they belong to the same loaded game, since two versions of a game can have
    equal values.
    """
    cells, players = [], defaultdict[str, list[Game]](list)
    for scenario in scenarios:
        mark, game = scenario.fingerprint(), game_of(scenario)
        if game not in players[mark]:
            players[mark].append(game)
        number = players[mark].index(game) + 1
        cells.append({"folder": f"{mark}-{number}" if number > 1 else mark, "name": scenario.name, "runs": 0})
    return header(kind, scenarios[0], seed) | {CELLS: cells}


def run_cells(
    scenarios: Sequence[Scenario],
    manifest: Manifest,
    folder: Path | None,
    play: Callable[[list[Cell]], list[Result]],
) -> list[Result]:
    """Make a cell for each scenario, simulate them with `play`, and store `manifest`. The caller locks `folder`."""
    entries, seed = manifest[CELLS], manifest["seed"]
    marks = [entry["folder"] for entry in entries]
    if folder is None:
        memory = {mark: MemoryParts() for mark in marks}
        return play(
            [Cell(scenario, seed, memory[mark]) for scenario, mark in zip(scenarios, marks, strict=True)]
        )
    start, names = header("cell", scenarios[0], seed), store.cell_folders(folder, marks)
    parts = {mark: store.resumed_parts(folder / CELLS / name) for mark, name in names.items()}
    cells = [Cell(scenario, seed, parts[mark]) for scenario, mark in zip(scenarios, marks, strict=True)]
    for scenario, mark in zip(scenarios, marks, strict=True):
        if not (parts[mark].folder / MANIFEST).exists():  # so that even an unfinished cell says what it is
            write_manifest(parts[mark].folder, scenario_manifest(start, scenario, 0))
    results = play(cells)
    for result, entry, mark in zip(results, entries, marks, strict=True):
        entry.update(runs=result.count, folder=names[mark])
        write_manifest(parts[mark].folder, scenario_manifest(start, result.scenario, result.count))
    write_manifest(folder, manifest)
    return results


def open_cells(folder: Path, manifest: Manifest) -> list[Result]:
    if not all(entry["runs"] for entry in manifest[CELLS]):
        raise store.unfinished(folder)
    return [
        store.open_result(folder / CELLS / Path(entry["folder"]).name, entry["runs"], entry["name"])
        for entry in manifest[CELLS]
    ]

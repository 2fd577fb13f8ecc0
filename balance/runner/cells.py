"""Several scenarios in one study: each in memory, or in its own folder under the study's."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from balance.runner import store
from balance.runner.result import Result
from balance.runner.tables import MemoryTables
from balance.runner.workers import Cell
from balance.scenario.model import Scenario

CELLS = "cells"


def study_manifest(kind: str, scenarios: Sequence[Scenario], seed: int) -> store.Manifest:
    """A cell's folder is named for its scenario's values, so a changed scenario never meets old runs."""
    cells = [{"folder": scenario.fingerprint(), "name": scenario.name, "runs": 0} for scenario in scenarios]
    return store.header(kind, scenarios[0].game, seed) | {CELLS: cells}


def run_cells(
    scenarios: Sequence[Scenario],
    manifest: store.Manifest,
    folder: Path | None,
    spend: Callable[[list[Cell]], Sequence[int]],
) -> list[Result]:
    """`spend` fills the cells and returns how many runs each has. `manifest` is written once it has."""
    entries, seed = manifest[CELLS], manifest["seed"]
    with nullcontext() if folder is None else store.claim(folder, manifest):
        tables = {
            name: MemoryTables() if folder is None else store.resumed_tables(folder / CELLS / name)
            for name in {entry["folder"] for entry in entries}
        }
        cells = [
            Cell(scenario, seed, tables[entry["folder"]])
            for scenario, entry in zip(scenarios, entries, strict=True)
        ]
        counts = spend(cells)
        if folder is not None:
            for scenario, entry, runs in zip(scenarios, entries, counts, strict=True):
                entry["runs"] = runs
                store.write_manifest(
                    folder / CELLS / entry["folder"], store.scenario_manifest("cell", scenario, seed, runs)
                )
            store.write_manifest(folder, manifest)
    return [cell.result(runs) for cell, runs in zip(cells, counts, strict=True)]


def open_cells(folder: Path, manifest: store.Manifest) -> list[Result]:
    if not all(entry["runs"] for entry in manifest[CELLS]):
        raise store.unfinished(folder)
    return [
        store.open_result(folder / CELLS / Path(entry["folder"]).name, entry["runs"], entry["name"])
        for entry in manifest[CELLS]
    ]

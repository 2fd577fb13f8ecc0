"""What a sweep would take, before it is run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from balance.core.formatting import counted, duration, number, ordinal
from balance.document.blocks import Section, Table
from balance.document.html import Shown
from balance.game.playing import play
from balance.loading.scenarios import ScenarioLike
from balance.run import store
from balance.run.progress import warn
from balance.run.tables import FolderParts, Span
from balance.run.workers import Workers, play_batch
from balance.scenario.model import show_value
from balance.studies.sweep.grid import Grid, plan_grid

_PILOT_CELLS, _PILOT_RUNS = 6, 100


@dataclass(frozen=True)
class SweepCost(Shown):
    """A sweep's `cells` and `runs`, and what the `runs_to_make` would take with so many `workers`."""

    name: str
    cells: list[dict[str, Any]]
    runs: int
    runs_to_make: int
    most_runs: int
    workers: int
    seconds: float
    disk_bytes: float

    def sections(self) -> list[Section]:
        rows = [[ordinal(cell), *map(show_value, labels.values())] for cell, labels in enumerate(self.cells)]
        lines = [
            f"{counted(len(self.cells), 'cell')} of {self.runs // len(self.cells):,} runs: "
            f"{self.runs:,} in all, {self.runs_to_make:,} of them still to make.",
            f"About {duration(self.seconds)} with {counted(self.workers, 'worker')} here, and "
            f"{number(self.disk_bytes / 1e6, 2)} MB on disk.",
        ]
        if self.most_runs > self.runs:
            lines.append(f"The precision may take up to {self.most_runs / self.runs:,.0f} times as much.")
        return [Section(self.name, [Table(["Cell", *self.cells[0]], rows), *lines])]


def sweep_cost(
    scenario: ScenarioLike,
    grid: Mapping[Any, Any] | None = None,
    *,
    sample: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    colony: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int = -1,
    out: store.Out = None,
    resume: bool = False,
    precision: Mapping[str, float | str] | None = None,
    max_runs: int | None = None,
) -> SweepCost:
    """List the cells that `sweep` would play, and estimate its time and disk. Nothing is written."""
    planned = plan_grid(scenario, grid, sample, overrides, seed, colony)
    checkpoints, manifest = planned.stopping_rule(runs, precision, max_runs).checkpoints, planned.manifest()
    folder, workers = store.planned_folder(out, planned.name, manifest), Workers(jobs).count
    warn(planned.notes())
    marks = {cell["folder"] for cell in manifest[store.CELLS]}
    names = (
        store.cell_folders(folder, marks).values() if folder and (resume or planned.game.resumable) else ()
    )
    stored = [FolderParts(folder / store.CELLS / name).stored for name in names if folder]
    lacking = len(marks) * checkpoints[0] - sum(min(checkpoints[0], count) for count in stored)
    seconds, size = _price_of_a_run(planned, checkpoints[0])
    first, last = (len(planned.labels) * checkpoints[end] for end in (0, -1))
    return SweepCost(
        planned.name,
        planned.labels,
        first,
        lacking,
        last,
        workers,
        lacking * seconds / workers,
        lacking * size,
    )


def _price_of_a_run(grid: Grid, runs: int) -> tuple[float, float]:
    """Time a small batch of a few cells, and give the mean seconds and bytes."""
    seconds, sizes = [], []
    for index in np.unique(np.linspace(0, len(grid.scenarios) - 1, _PILOT_CELLS).astype(int)):
        scenario = grid.scenarios[index]
        play(grid.game, scenario, grid.seed, 0, 1)  # so that no compile is timed
        count = min(runs, _PILOT_RUNS)
        played = play_batch(scenario, grid.seed, Span(0, count), encoded=True)
        seconds.append(played.seconds / count)
        sizes.append(sum(map(len, played.part.values())) / count)
    return float(np.mean(seconds)), float(np.mean(sizes))

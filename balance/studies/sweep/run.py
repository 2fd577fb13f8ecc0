"""Running a sweep with common random numbers, or estimating what it would cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from balance.game.playing import play
from balance.loading.scenarios import ScenarioLike
from balance.run import store
from balance.run.cells import run_cells
from balance.run.csv_files import write_tables
from balance.run.limits import refuse_oversized
from balance.run.manifest import MANIFEST, read_manifest, write_manifest
from balance.run.options import Options, takes_options, workers_from
from balance.run.progress import warn
from balance.run.resuming import folder_to_fill
from balance.run.table_files import TableFiles
from balance.run.tables import Span, encode
from balance.run.viewed import Viewed
from balance.run.workers import play_batch
from balance.studies.sweep.grid import Grid, plan_grid
from balance.studies.sweep.result import Sweep, cases_of

_PILOT_CELLS, _PILOT_RUNS = 6, 100


@takes_options
def sweep(
    scenario: ScenarioLike,
    grid: Mapping[Any, Any] | None = None,
    *,
    sample: Mapping[str, Any] | None = None,
    metrics: Sequence[str] = (),
    overrides: Mapping[str, Any] | None = None,
    colony: int | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Simulate every combination of some keys' values. Every cell is validated before any runs.

    Args:
        scenario: The base scenario, or the path of a sweep file.
        grid: Values by key. The key "scenario" varies the base itself, and a tuple of keys moves as one axis.
        sample: Such as `{"method": "sobol", "points": 64, "ranges": {"days": [40, 160]}}`.
        metrics: The metrics or expressions to feature, in place of the file's. The first ranks the cells.
        overrides, colony: As in `load`, applied to every cell.

    `runs` and `precision` apply to each cell.
    """
    planned = plan_grid(scenario, grid, sample, overrides, options["seed"], colony, metrics)
    rule, manifest = (
        planned.stopping_rule(options["runs"], options["precision"], options["max_runs"]),
        planned.manifest(),
    )
    manifest["precise"] = [metric.name for metric in rule.half_widths if metric not in planned.game.metrics]
    folder = store.planned_folder(options["out"], planned.name, manifest)
    refuse_oversized([(cell, rule.checkpoints[0]) for cell in planned.scenarios], folder)
    warn(notes := planned.notes())
    with (
        workers_from(options) as workers,
        folder_to_fill(
            options["out"],
            planned.name,
            manifest,
            planned.scenarios,
            workers,
            most_runs=rule.checkpoints[-1],
            resume=options["resume"],
        ) as folder,
    ):
        results = run_cells(
            planned.scenarios, manifest, folder, lambda cells: rule.play([[one] for one in cells], workers)
        )
        study = Sweep(manifest, results, folder)
        if folder and (cases := cases_of(study)):
            results[0].follow_up = planned.game.follow_up(cases)
            write_manifest(folder, manifest | {"follow_up": results[0].follow_up})
    warn(note for note in study.notes if note not in notes)
    if folder:
        write_tables(study, folder, only_existing=True)
    return study


@dataclass(frozen=True)
class SweepCost(Viewed):
    """The estimated cost of a sweep: the `seconds` and `disk_bytes` of the `runs_to_make`, with this many `workers`."""

    name: str
    cells: list[dict[str, Any]]
    runs: int
    runs_to_make: int
    most_runs: int
    workers: int
    seconds: float
    disk_bytes: float


@takes_options
def sweep_cost(
    scenario: ScenarioLike,
    grid: Mapping[Any, Any] | None = None,
    *,
    sample: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    colony: int | None = None,
    **options: Unpack[Options],
) -> SweepCost:
    """List the cells that `sweep` would simulate, and estimate its time and disk space. Nothing is written."""
    planned = plan_grid(scenario, grid, sample, overrides, options["seed"], colony)
    checkpoints, manifest = (
        planned.stopping_rule(options["runs"], options["precision"], options["max_runs"]).checkpoints,
        planned.manifest(),
    )
    folder, workers = (
        store.planned_folder(options["out"], planned.name, manifest),
        workers_from(options).count,
    )
    warn(planned.notes())
    hashes, stored = set(store.stored_hashes({}, manifest)), list[int]()
    if folder and (folder / MANIFEST).exists() and (options["resume"] or planned.game.resumable):
        hashes, files = set(store.stored_hashes(read_manifest(folder), manifest)), TableFiles(folder)
        stored = [files.parts(name).stored for name in hashes]
    lacking = len(hashes) * checkpoints[0] - sum(min(checkpoints[0], count) for count in stored)
    seconds, size = _cost_per_run(planned, checkpoints[0])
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


def _cost_per_run(grid: Grid, runs: int) -> tuple[float, float]:
    """Time a small batch of a few cells, and give the mean seconds and bytes."""
    seconds, sizes = [], []
    for index in np.unique(np.linspace(0, len(grid.scenarios) - 1, _PILOT_CELLS).astype(int)):
        scenario = grid.scenarios[index]
        play(grid.game, scenario, grid.seed, 0, 1)  # so that no compile is timed
        count = min(runs, _PILOT_RUNS)
        played = play_batch(scenario, grid.seed, Span(0, count))
        seconds.append(played.seconds / count)
        sizes.append(sum(len(encode(table)) for table in played.part.values()) / count)
    return float(np.mean(seconds)), float(np.mean(sizes))

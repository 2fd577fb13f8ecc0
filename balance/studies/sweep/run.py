"""Playing a grid of scenarios with common random numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

from balance.loading.scenarios import ScenarioLike
from balance.run import store
from balance.run.cells import run_cells
from balance.run.csv_files import write_tables
from balance.run.limits import refuse_oversized
from balance.run.manifest import write_manifest
from balance.run.progress import warn
from balance.run.resuming import folder_to_fill
from balance.run.workers import Workers
from balance.studies.sweep.grid import plan_grid
from balance.studies.sweep.result import Sweep, cases_of


def sweep(
    scenario: ScenarioLike,
    grid: Mapping[Any, Any] | None = None,
    *,
    sample: Mapping[str, Any] | None = None,
    metrics: Sequence[str] = (),
    overrides: Mapping[str, Any] | None = None,
    colony: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int = -1,
    out: store.Out = None,
    resume: bool = False,
    precision: Mapping[str, float | str] | None = None,
    max_runs: int | None = None,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Simulate every combination of some keys' values. Every cell is validated before any runs.

    Args:
        scenario: The base scenario, or the path of a sweep file.
        grid: Values by key. The key "scenario" varies the base itself, and a tuple of keys moves as one axis.
        sample: Such as `{"method": "sobol", "points": 64, "ranges": {"nights": [40, 160]}}`.
        metrics: The metrics or expressions to feature, in place of the file's. The first ranks the cells.
        overrides, colony: As in `load`, for every cell.

    The other options are those of `simulate`, and hold for each cell.
    """
    planned = plan_grid(scenario, grid, sample, overrides, seed, colony, metrics)
    rule, manifest = planned.stopping_rule(runs, precision, max_runs), planned.manifest()
    manifest["precise"] = [metric.name for metric in rule.half_widths if metric not in planned.game.metrics]
    folder = store.planned_folder(out, planned.name, manifest)
    refuse_oversized([(cell, rule.checkpoints[0]) for cell in planned.scenarios], folder)
    warn(notes := planned.notes())
    with (
        Workers(jobs, scheduler, batch_size, progress) as workers,
        folder_to_fill(
            out,
            planned.name,
            manifest,
            planned.scenarios,
            workers,
            most_runs=rule.checkpoints[-1],
            resume=resume,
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

"""A grid of scenarios that all meet the same luck."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from balance.contract import Metric
from balance.core.errors import whole_number
from balance.core.formatting import counted, with_interval
from balance.document.blocks import Section, Table, to_html
from balance.loading.scenarios import ScenarioLike
from balance.registry import game_named
from balance.runner import store
from balance.runner.cells import CELLS, run_cells, study_manifest
from balance.runner.result import Result, estimate_of, metric_named
from balance.runner.stopping import Effort, refuse_oversized
from balance.runner.tables import RAIDS, RUNS, FolderTables, make_part
from balance.runner.workers import Workers, compile_for
from balance.scenario.model import show_value
from balance.studies.sweep.grid import Grid, plan_grid
from balance.studies.sweep.spec import axes_of

_FEATURED = 4
_PILOT_CELLS = 6


class Sweep:
    """The cells of a sweep. Its frames have `cell` and the swept keys as columns; `sweep[3]` is one cell's result."""

    def __init__(self, manifest: store.Manifest, results: Sequence[Result], folder: Path | None) -> None:
        self.name: str = manifest["name"]
        self.question: str = manifest["question"]
        self.seed: int = manifest["seed"]
        self.folder, self.game = folder, results[0].game
        self.axes = [tuple(keys) for keys in manifest["axes"]]
        self._metrics, self._results = tuple(manifest["metrics"]), results
        self._labels = (
            pd.DataFrame([entry["values"] for entry in manifest[CELLS]]).rename_axis("cell").reset_index()
        )

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __getitem__(self, cell: int) -> Result:
        return self._results[whole_number("cell", cell, 0, len(self) - 1)]

    @property
    def cells(self) -> pd.DataFrame:
        """A row a cell, with its number of `runs`."""
        return self._labels.assign(runs=[result.count for result in self])

    def summary(self) -> pd.DataFrame:
        """A row for each cell and metric."""
        return self._summary.copy()

    @cached_property
    def runs(self) -> pd.DataFrame:
        return pd.concat(self.chunks(RUNS), ignore_index=True)

    @cached_property
    def raids(self) -> pd.DataFrame:
        return pd.concat(self.chunks(RAIDS), ignore_index=True)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        return self._stacked([result.timeline for result in self])

    def chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """`runs` or `raids` in pieces that fit in memory."""
        for cell, result in enumerate(self):
            for chunk in result.chunks(table, columns):
                yield self._labelled(np.full(len(chunk), cell), chunk)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return self._stacked([result.summary().reset_index() for result in self])

    def _stacked(self, frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
        cells = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        return self._labelled(cells, pd.concat(frames, ignore_index=True))

    def _labelled(self, cells: Any, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([self._labels.iloc[cells].reset_index(drop=True), rows], axis=1)

    def __repr__(self) -> str:
        return f"<sweep {self.name!r}: {counted(len(self), 'cell')}, seed {self.seed}>"

    def _repr_html_(self) -> str:
        return to_html([Section(self.name, [*filter(None, [self.question]), ranked_table(self, 20)])])


def sweep(
    scenario: ScenarioLike,
    grid: Mapping[Any, Any] | None = None,
    *,
    sample: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int = -1,
    out: store.PathLike | None = None,
    precision: Mapping[str, float] | None = None,
    max_runs: int | None = None,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Simulate every combination of some keys' values. Every cell is validated before any runs.

    Args:
        scenario: The base scenario, or the path of a sweep file.
        grid: Values by key. The key "scenario" varies the base itself, and a tuple of keys moves as one axis.
        sample: Such as `{"method": "sobol", "points": 64, "ranges": {"server.max_raiders": [40, 160]}}`.

    The other options are those of `simulate`, and hold for each cell.
    """
    planned = plan_grid(scenario, axes_of({} if grid is None else grid), sample, seed=seed)
    effort, workers = (
        effort_for(planned, runs, precision, max_runs),
        Workers(jobs, scheduler, batch_size, progress),
    )
    return run_sweep(planned, effort, workers, None if out is None else Path(out))


def effort_for(
    grid: Grid, runs: int | None, precision: Mapping[str, float] | None, max_runs: int | None
) -> Effort:
    """What is given here wins over what the sweep's file says."""
    file = grid.settings
    return Effort.plan(
        game_named(grid.scenarios[0].game),
        file.runs if runs is None else runs,
        precision or file.precision,
        file.max_runs if max_runs is None else max_runs,
    )


def sweep_manifest(grid: Grid) -> store.Manifest:
    manifest = study_manifest("sweep", grid.scenarios, grid.seed)
    cells = [
        entry | {"values": labels} for entry, labels in zip(manifest.pop(CELLS), grid.labels, strict=True)
    ]
    about = {
        "name": grid.name,
        "question": grid.settings.question,
        "metrics": grid.settings.metrics,
        "axes": grid.axes,
    }
    return manifest | about | {CELLS: cells}


def run_sweep(grid: Grid, effort: Effort, workers: Workers, folder: Path | None) -> Sweep:
    refuse_oversized([(scenario, effort.looks[0]) for scenario in grid.scenarios], folder)
    manifest = sweep_manifest(grid)
    with workers:
        results = run_cells(
            grid.scenarios, manifest, folder, lambda cells: effort.spend(cells, workers, folder)
        )
    return Sweep(manifest, results, folder)


class Cost(NamedTuple):
    runs: int
    seconds: float
    disk_bytes: float


def estimate_cost(grid: Grid, runs: int, workers: int, folder: Path) -> Cost:
    """The runs that `folder` still lacks, priced by timing a small batch of a few cells."""
    game = game_named(grid.scenarios[0].game)
    compile_for(grid.scenarios[0])
    seconds, sizes = [], []
    for index in np.unique(np.linspace(0, len(grid.scenarios) - 1, _PILOT_CELLS).astype(int)):
        scenario = grid.scenarios[index]
        count, started = min(runs, game.batch_size(scenario)), time.perf_counter()
        part = make_part(game.simulate(scenario, grid.seed, 0, count), game, encoded=True)
        seconds.append((time.perf_counter() - started) / count)
        sizes.append(sum(map(len, part.values())) / count)
    folders = {folder / CELLS / scenario.fingerprint() for scenario in grid.scenarios}
    lacking = sum(max(0, runs - FolderTables(cell).stored) for cell in folders)
    return Cost(lacking, lacking * float(np.mean(seconds)) / workers, lacking * float(np.mean(sizes)))


def metrics_of(study: Sweep) -> list[Metric]:
    """Those that the sweep's file features, or else all that differ between cells. The first ranks the cells."""
    differing = (
        study._summary.groupby("metric", sort=False)["estimate"].nunique().loc[lambda values: values > 1]
    )
    names = study._metrics or list(differing.index) or [study.game.metrics[0].name]
    return [metric_named(study.game, name) for name in names]


def swept_keys(study: Sweep) -> list[str]:
    return [key for keys in study.axes for key in keys]


def is_crossed(study: Sweep, keys: Sequence[str]) -> bool:
    """Whether each value of `keys` meets every setting of the other keys, as in a grid but not in a sample.

    Only then does a mean over the other keys show the effect of these alone.
    """
    labels = study._labels[swept_keys(study)].astype(str)
    own, others = labels[list(keys)], labels.drop(columns=list(keys))
    settings = [len(part.drop_duplicates()) for part in (own, others, labels)]
    return others.empty or settings[0] * settings[1] == settings[2]


def estimates_of(study: Sweep, metric: str) -> pd.DataFrame:
    """One metric's rows of the summary, indexed by cell."""
    return study._summary[study._summary["metric"] == metric_named(study.game, metric).name].set_index("cell")


def cell_labels(study: Sweep, keys: Sequence[str] | None = None, named: bool = True) -> list[str]:
    """Each cell in words, such as `max_raiders 40, difficulty hard`."""
    keys = swept_keys(study) if keys is None else keys
    ends = [key.rpartition(".")[2] for key in swept_keys(study)]
    names = [key.rpartition(".")[2] if ends.count(key.rpartition(".")[2]) == 1 else key for key in keys]

    def word(name: str, value: Any) -> str:
        text = show_value(None if pd.isna(value) else value, 120)
        return f"{name} {text}" if named and not isinstance(value, str) else text

    return [
        ", ".join(map(word, names, row))
        for row in study._labels[list(keys)].astype(object).to_numpy().tolist()
    ]


def ranked_table(study: Sweep, most_rows: int | None = None, folded: bool = False) -> Table:
    """Cells from the highest first metric to the lowest. Past `most_rows`, the middle is left out."""
    metrics, keys = metrics_of(study)[:_FEATURED], swept_keys(study)
    order = list(
        enumerate(
            estimates_of(study, metrics[0].name)
            .sort_values("estimate", ascending=False, kind="stable")
            .index,
            1,
        )
    )
    caption = f"{'All ' if folded else ''}{counted(len(study), 'cell')}, ranked by {metrics[0].name}"
    if most_rows and len(order) > most_rows:
        order = order[: most_rows // 2] + order[-most_rows // 2 :]
        caption += f": the first and last {most_rows // 2}"
    values = [cell_labels(study, [key], named=False) for key in keys]
    rows = [
        [
            str(rank),
            str(cell),
            *(column[cell] for column in values),
            *(with_interval(*estimate_of(study[cell], metric), metric.unit) for metric in metrics),
            f"{study[cell].count:,}",
        ]
        for rank, cell in order
    ]
    return Table(["Rank", "Cell", *keys, *(metric.name for metric in metrics), "Runs"], rows, caption, folded)

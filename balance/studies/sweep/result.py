"""The result of a sweep: its cells' tables, and the metrics that differ between them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.core.errors import whole_number
from balance.core.formatting import counted
from balance.game import Metric
from balance.game.readers import case_keys
from balance.run.contents import metric_in, metrics_in, shown_together
from balance.run.estimates import moments_of, summaries
from balance.run.manifest import CELLS
from balance.run.result import Result, failure_notes
from balance.run.tables import RUNS
from balance.run.viewed import Viewed
from balance.scenario.model import show_value, worded
from balance.studies.inactive import inactive_axes, study_notes
from balance.studies.sweep.ranking import Ranking


class Sweep(Viewed):
    """The result of a sweep.

    Its data frames have `cell` and the swept keys as columns. `sweep[3]` is one cell's result.
    """

    def __init__(self, manifest: Mapping[str, Any], results: Sequence[Result], folder: Path | None) -> None:
        self.name: str = manifest["name"]
        self.question: str = manifest["question"]
        self.seed: int = manifest["seed"]
        self.folder, self.game = folder, results[0].game
        self.axes = [tuple(keys) for keys in manifest["axes"]]
        self._metrics, self._results = tuple(manifest["metrics"]), results
        self._usual = shown_together(results)
        self._precise = tuple(manifest.get("precise", ()))  # expressions that were given a precision
        self._values = [
            {key: worded(result.scenario, key, value) for key, value in entry["values"].items()}
            for entry, result in zip(manifest[CELLS], results, strict=True)
        ]
        columns = {key: _label_column([values[key] for values in self._values]) for key in self._values[0]}
        self._labels = pd.DataFrame(columns).rename_axis("cell").reset_index()
        results[0].follow_up = manifest.get("follow_up", {})
        self._rankings: dict[Metric, Ranking] = {}

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __getitem__(self, cell: int) -> Result:
        return self._results[whole_number("cell", cell, 0, len(self) - 1)]

    @property
    def cells(self) -> pd.DataFrame:
        """A row for each cell, with its swept values and its number of `runs`."""
        return self._labels.assign(runs=[result.count for result in self])

    @cached_property
    def notes(self) -> list[str]:
        """The scenarios' warnings, and the swept parameters that changed no run."""
        inactive = inactive_axes(self._results, self._values, self.axes)
        notes = study_notes([result.scenario for result in self], swept_keys(self), inactive)
        return [*failure_notes(self._results), *notes]

    def summary(self, metrics: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each cell and metric.

        Args:
            metrics: Names or expressions, in place of the game's metrics and those that the sweep features.
        """
        if metrics is None:
            return self._summary.copy()
        wanted = metrics_in(self[0], metrics)
        return self._labelled(np.repeat(np.arange(len(self)), len(wanted)), summaries(self, wanted))

    @cached_property
    def runs(self) -> pd.DataFrame:
        return pd.concat(self.chunks(RUNS), ignore_index=True)

    @cached_property
    def raids(self) -> pd.DataFrame:
        return self.table("raids") if "raids" in self.tables else self.runs[[*self._labels, "run"]].head(0)

    @property
    def tables(self) -> list[str]:
        """The names of the cells' tables: `runs`, and any that the game adds."""
        return list(dict.fromkeys(name for result in self for name in result.tables))

    def table(self, name: str) -> pd.DataFrame:
        """Read one of `tables` whole, for all the cells."""
        return pd.concat(self.chunks(name), ignore_index=True)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        frames = [result.timeline for result in self]
        cells = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        return self._labelled(cells, pd.concat(frames, ignore_index=True))

    def chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """Read one of `tables` in pieces that fit in memory."""
        for cell, result in enumerate(self):
            for chunk in (
                result.chunks(table, columns) if table in result.tables or table not in self.tables else ()
            ):
                yield self._labelled(np.full(len(chunk), cell), chunk)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return self.summary([*self._precise, *(metric.name for metric in self._usual), *self._metrics])

    def _labelled(self, cells: Any, rows: pd.DataFrame) -> pd.DataFrame:
        labels = self._labels.iloc[cells].reset_index(drop=True)
        # In a user's game, a key may be named like a column.
        return pd.concat([labels.rename(columns={key: f"{key} (swept)" for key in rows}), rows], axis=1)

    def __repr__(self) -> str:
        return f"<sweep {self.name!r}: {counted(len(self), 'cell')}, seed {self.seed}>"


def cases_of(study: Sweep) -> dict[str, Result]:
    """Give the results by the case's id, if the sweep is just the cases of one save."""
    key = next((key for key in case_keys(study.game.readers) if study.axes == [(key,)]), None)
    if key is None:
        return {}
    return dict(zip(map(str, study.cells[key]), study, strict=True))


def _label_column(values: list[Any]) -> Any:
    """Make the column of one swept key. Values of mixed types become an ordered categorical, which can be stored."""
    given = [value for value in values if value is not None]
    if len({"number" if type(value) in (int, float) else type(value) for value in given}) < 2:
        return values
    order = sorted(given, key=lambda value: (isinstance(value, str), value))
    texts = {value: str(show_value(value, 10**6)) for value in order}
    return pd.Categorical(
        [texts.get(value) for value in values], list(dict.fromkeys(texts.values())), ordered=True
    )


def metrics_of(study: Sweep) -> list[Metric]:
    """List the metrics to show. The first ranks the cells.

    They are the metrics that the sweep features, or else those that differ significantly between cells, or else all
    that differ.
    """
    if study._metrics:
        return metrics_in(study[0], study._metrics)
    clear, unclear = differing_metrics(study)
    distinct: dict[object, Metric] = {}  # a metric that repeats another in every cell is shown once
    for metric in metrics_in(study[0], clear or unclear):
        distinct.setdefault(tuple(moments_of(result, metric) for result in study), metric)
    return list(distinct.values()) or [study.game.metrics[0]]


def differing_metrics(study: Sweep) -> tuple[list[str], list[str]]:
    """Return the names of the metrics that differ significantly between cells, and of the others that differ."""
    differs = study._summary.groupby("metric", sort=False)["estimate"].nunique() > 1
    clear = {name: ranking_of(study, metric_in(study[0], name)).clear for name in differs.index[differs]}
    return [name for name in clear if clear[name]], [name for name in clear if not clear[name]]


def ranking_of(study: Sweep, metric: Metric) -> Ranking:
    if metric not in study._rankings:
        asked = metrics_in(study[0], [*study._precise, *study._metrics])
        study._rankings[metric] = Ranking(study._results, metric, asked)
    return study._rankings[metric]


def swept_keys(study: Sweep) -> list[str]:
    return [key for keys in study.axes for key in keys]


def is_crossed(study: Sweep, keys: Sequence[str]) -> bool:
    """Tell whether every value of `keys` occurs with every setting of the other keys, as in a full factorial grid.

    Only then does a mean over the other keys show the main effect of these.
    """
    others = [key for key in swept_keys(study) if key not in keys]
    own, rest, both = (
        len({tuple(str(values[key]) for key in part) for values in study._values})
        for part in (keys, others, [*keys, *others])
    )
    return own * rest == both


def estimates_of(study: Sweep, metric: str) -> pd.DataFrame:
    """One metric's rows of the summary, indexed by cell."""
    rows = study._summary[study._summary["metric"] == metric_in(study[0], metric).name]
    return (study.summary([metric]) if rows.empty else rows).set_index("cell")


def cell_labels(study: Sweep, keys: Sequence[str] | None = None, named: bool = True) -> list[str]:
    """Describe each cell in words, such as `speed 40, difficulty hard`."""
    keys = swept_keys(study) if keys is None else keys
    ends = [key.rpartition(".")[2] for key in swept_keys(study)]
    names = [key.rpartition(".")[2] if ends.count(key.rpartition(".")[2]) == 1 else key for key in keys]

    def word(name: str, value: Any) -> str:
        text = show_value(value, 120)
        return f"{name.removesuffix('_id')} {text}" if named and not isinstance(value, str) else text

    words = (
        [word(name, values[key]) for name, key in zip(names, keys, strict=True)] for values in study._values
    )
    return [parts[0] if len(parts) == 1 else ", ".join(parts) for parts in words]

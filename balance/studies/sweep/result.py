"""The cells of a sweep, as frames and in words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.contract import Metric, Overview
from balance.core.errors import whole_number
from balance.core.formatting import counted, figures, listed, ordinal, with_interval
from balance.document.blocks import Block, Finding, Section, Table
from balance.document.html import Shown
from balance.runner.cells import study_notes
from balance.runner.overview import overview_of
from balance.runner.result import (
    Result,
    estimate_of,
    metric_in,
    metrics_in,
    moments_of,
    rules_in_use,
    summaries,
)
from balance.runner.store import CELLS
from balance.runner.tables import RAIDS, RUNS
from balance.scenario.model import show_value, worded

_FEATURED = 4
_MAX_FINDINGS = 3
_MAX_ROWS = 40


class Sweep(Shown):
    """The cells of a sweep. Its frames have `cell` and the swept keys as columns; `sweep[3]` is one cell's result."""

    def __init__(self, manifest: Mapping[str, Any], results: Sequence[Result], folder: Path | None) -> None:
        self.name: str = manifest["name"]
        self.question: str = manifest["question"]
        self.seed: int = manifest["seed"]
        self.folder, self.game = folder, results[0].game
        self.axes = [tuple(keys) for keys in manifest["axes"]]
        self._metrics, self._results = tuple(manifest["metrics"]), results
        self._precise = tuple(manifest.get("precise", ()))  # expressions that were given a precision
        self._values = [
            {key: worded(result.scenario, key, value) for key, value in entry["values"].items()}
            for entry, result in zip(manifest[CELLS], results, strict=True)
        ]
        columns = {key: _label_column([values[key] for values in self._values]) for key in self._values[0]}
        self._labels = pd.DataFrame(columns).rename_axis("cell").reset_index()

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

    @property
    def notes(self) -> list[str]:
        """The scenarios' warnings, and the swept keys that cannot matter."""
        return study_notes([result.scenario for result in self], swept_keys(self))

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
        return pd.concat(self.chunks(RAIDS), ignore_index=True)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        frames = [result.timeline for result in self]
        cells = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        return self._labelled(cells, pd.concat(frames, ignore_index=True))

    def chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """`runs` or `raids` in pieces that fit in memory."""
        for cell, result in enumerate(self):
            for chunk in result.chunks(table, columns):
                yield self._labelled(np.full(len(chunk), cell), chunk)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return self.summary([*self._precise, *(metric.name for metric in self.game.metrics), *self._metrics])

    def _labelled(self, cells: Any, rows: pd.DataFrame) -> pd.DataFrame:
        labels = self._labels.iloc[cells].reset_index(drop=True)
        # In a user's game, a key may be named like a column.
        return pd.concat([labels.rename(columns={key: f"{key} (swept)" for key in rows}), rows], axis=1)

    def __repr__(self) -> str:
        return f"<sweep {self.name!r}: {counted(len(self), 'cell')}, seed {self.seed}>"

    def sections(self) -> list[Section]:
        if own := whole_file(self).sections:
            return list(own)
        blocks: list[Block] = [
            *filter(None, [self.question]),
            ranked_table(self, _MAX_ROWS),
            *sweep_findings(self),
        ]
        return [Section(self.name, [*blocks, *rules_in_use(result.scenario for result in self)])]


def whole_file(study: Sweep) -> Overview:
    """Give the game's own overview, if the sweep is just the cases of one save."""
    if study.axes != [(key := study.game.choice_key,)]:
        return Overview([])
    return overview_of(study, dict(zip(map(str, study.cells[key]), study, strict=True)))


def _label_column(values: list[Any]) -> Any:
    """Keep a column of one type. An axis of several becomes ordered text, which sorts and can be stored."""
    given = [value for value in values if value is not None]
    if len({"number" if type(value) in (int, float) else type(value) for value in given}) < 2:
        return values
    order = sorted(given, key=lambda value: (isinstance(value, str), value))
    texts = {value: str(show_value(value, 10**6)) for value in order}
    return pd.Categorical(
        [texts.get(value) for value in values], list(dict.fromkeys(texts.values())), ordered=True
    )


def metrics_of(study: Sweep) -> list[Metric]:
    """List the metrics to show, of which the first ranks the cells.

    They are those that the sweep features, or else those that differ clearly between cells, or else at all.
    """
    if study._metrics:
        return metrics_in(study[0], study._metrics)
    clear, unclear = differing_metrics(study)
    distinct: dict[object, Metric] = {}  # a metric that repeats another in every cell is shown once
    for metric in metrics_in(study[0], clear or unclear):
        distinct.setdefault(tuple(moments_of(result, metric) for result in study), metric)
    return list(distinct.values()) or [study.game.metrics[0]]


def differing_metrics(study: Sweep) -> tuple[list[str], list[str]]:
    """Name the metrics in which some two cells' intervals lie apart, and then the others that differ."""
    by_metric = study._summary.groupby("metric", sort=False)
    differs, apart = by_metric["estimate"].nunique() > 1, by_metric["low"].max() > by_metric["high"].min()
    return list(differs.index[differs & apart]), list(differs.index[differs & ~apart])


def swept_keys(study: Sweep) -> list[str]:
    return [key for keys in study.axes for key in keys]


def is_crossed(study: Sweep, keys: Sequence[str]) -> bool:
    """Whether each value of `keys` meets every setting of the other keys, as in a grid but not in a sample.

    Only then does a mean over the other keys show the effect of these alone.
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
    """Each cell in words, such as `max_raiders 40, difficulty hard`."""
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
            ordinal(rank),
            ordinal(cell),
            *(column[cell] for column in values),
            *(with_interval(*estimate_of(study[cell], metric), metric.unit) for metric in metrics),
            study[cell].count,
        ]
        for rank, cell in order
    ]
    return Table(["Rank", "Cell", *keys, *(metric.name for metric in metrics), "Runs"], rows, caption, folded)


def sweep_findings(sweep: Sweep) -> list[Finding]:
    labels, findings = cell_labels(sweep), []
    for metric in metrics_of(sweep)[:_MAX_FINDINGS]:
        rows = (
            estimates_of(sweep, metric.name).dropna(subset="estimate").sort_values("estimate", kind="stable")
        )
        if rows["estimate"].nunique() < 2:
            findings.append(Finding(f"{metric.name} does not differ between the cells.", metric.basis))
            continue
        lowest, highest = (_extreme(rows, end, labels, metric) for end in (0, -1))
        overlap = " Those intervals overlap." if rows["high"].iloc[0] >= rows["low"].iloc[-1] else ""
        findings.append(
            Finding(
                f"{metric.name} runs from {lowest}, to {highest}.{overlap}{_strongest_axis(sweep, metric)}",
                metric.basis,
            )
        )
    clear, unclear = differing_metrics(sweep)
    if clear and unclear and not sweep._metrics:
        names = listed(unclear)
        findings.append(
            Finding(f"Not shown, as all the cells' intervals overlap: {names}. --metric shows any.")
        )
    return findings


def _extreme(rows: pd.DataFrame, end: int, labels: Sequence[str], metric: Metric) -> str:
    row = rows.iloc[end]
    ties = int((rows["estimate"] == row.estimate).sum())
    where = f"in {ties:,} cells" if ties > 1 else f"with {labels[row.name]}"
    return f"{with_interval(row.estimate, row.low, row.high, metric.unit)} {where}"


def _strongest_axis(sweep: Sweep, metric: Metric) -> str:
    values = estimates_of(sweep, metric.name)["estimate"]
    means = {keys: values.groupby(cell_labels(sweep, keys)).mean() for keys in sweep.axes}
    if sum(len(one) > 1 for one in means.values()) < 2 or not all(is_crossed(sweep, keys) for keys in means):
        return ""
    keys = max(means, key=lambda axis: means[axis].max() - means[axis].min())
    reach = figures(means[keys].mean(), means[keys].min(), means[keys].max(), metric.unit, 2)[1]
    return f" It moves most along {', '.join(keys)}: from {reach}, averaged over the rest."

"""What simulating one scenario gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest, whole_number
from balance.core.expressions import NO_LABEL
from balance.core.formatting import counted, with_interval
from balance.core.version import VERSION
from balance.game import UNBOUNDED, Curve, Metric, Replay, Report, Tables
from balance.game.events import event_log
from balance.game.inference import MAX_VALUES, curve_named, infers_metrics, metrics_shown
from balance.game.outputs import CURVES, FAILED
from balance.game.registry import game_of
from balance.game.rows import breakdown_of, completed, differing_column
from balance.run.metrics import (
    Expression,
    columns_of,
    grouping_term,
    level_of,
    metric_named,
    needs_of,
    restricted_to,
    unknown_words,
    unseen_values,
    values_in,
    with_amounts,
    words_of,
)
from balance.run.progress import warn
from balance.run.stored_game import StoredGame
from balance.run.tables import RUNS, Parts, Span
from balance.run.timeline import samples
from balance.run.viewed import Viewed
from balance.scenario.model import Scenario
from balance.stats.intervals import (
    CONFIDENCE,
    Bounds,
    Estimate,
    gaffke_interval,
    mean_interval,
    quantile_interval,
)
from balance.stats.moments import Moments

_CHUNK_ROWS = 400_000
_CHUNK_RUNS = 100_000
_SAMPLE_RUNS = 16
_BREAKDOWN_COLUMNS = ["breakdown", "item", "estimate", "low", "high", "share"]


class Maker(NamedTuple):
    """What made some runs: the release, and the game's ruleset."""

    version: str
    ruleset: int


class Result(Viewed):
    """The first `count` runs of a `scenario`, played with a `seed`. Tables in a `folder` stay there until used."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        count: int,
        tables: Parts,
        folder: Path | None = None,
        maker: Maker | None = None,
    ) -> None:
        self.scenario, self.seed, self.count, self.folder = scenario, seed, count, folder
        self.game = game_of(scenario)
        self.version, self.ruleset = maker or Maker(VERSION, self.game.ruleset)
        self._tables, self._timeline_runs = tables, count
        self.follow_up: Mapping[str, Any] = {}
        self._own_metrics: Sequence[Metric] = ()
        self._by: str | None = None
        self._contents = Contents([self])
        self._estimates: dict[tuple[Metric, float], Estimate] = {}

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row a run."""
        return self.table(RUNS)

    @cached_property
    def raids(self) -> pd.DataFrame:
        """The table `raids`, which is empty for a game that has none."""
        return self.table("raids") if "raids" in self.tables else self.runs[["run"]].head(0)

    @property
    def tables(self) -> list[str]:
        """The names of the result's tables: `runs`, and any that the game adds."""
        return [RUNS, *self._tables.details]

    def table(self, name: str) -> pd.DataFrame:
        """Read one of `tables` whole. Each has a `run` column."""
        return self._read(self._known(name), Span(0, self.count)).to_pandas()

    def _known(self, table: str) -> str:
        if table not in self.tables:
            raise InputError(f"There is no table {brief(table)}. {suggest(str(table), self.tables)}")
        return table

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """The mean over runs of each quantity at each time, with its 95 % interval."""
        return _timeline(self)

    def estimate(self, expression: str, confidence: float = CONFIDENCE) -> Estimate:
        """Estimate a metric, or an expression over the columns of `runs`. The answer has `estimate`, `low` and `high`.

        Args:
            expression: A mean such as "wounded + 2 * dead", the chance of a condition such as
                "dead > 100", or "median(lasted)" or "quantile(dead, 0.99)".
            confidence: That of the interval.
        """
        return estimate_of(self, metric_in(self, expression), checked_confidence(confidence))

    def summary(self, metrics: Sequence[str] | None = None, *, by: str | None = None) -> pd.DataFrame:
        """By metric: `estimate`, `low` and `high` (95 %), `unit`, the `runs` that had data, and any that `failed`.

        Args:
            metrics: Names or expressions, in place of the game's own metrics.
            by: A column of `runs`, or a condition. Each of its values then has the metrics of its own runs.
        """
        usual = [*self._contents.metrics, *self._own_metrics]
        wanted = usual if metrics is None else metrics_in(self, metrics)
        if by is None:
            return summaries([self], wanted).set_index("metric")
        frames = {
            value: summaries([self], list(own.values()))
            .assign(metric=[one.name for one in own])
            .set_index("metric")
            for value, own in by_group(self, wanted, by).items()
        }
        return pd.concat(frames, names=[by])

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The `run` and `error` of each run that failed under `keep_going`. Every figure leaves these out."""
        chunks = () if self.game.resumable else self._chunks(RUNS, [FAILED])
        found = [chunk.drop_null().to_pandas() for chunk in chunks if FAILED in chunk.column_names]
        rows = (
            pd.concat(found, ignore_index=True)
            if found
            else pd.DataFrame({"run": np.zeros(0, int), FAILED: ""})
        )
        return rows.rename(columns={FAILED: "error"})

    def breakdown(self, name: str | None = None) -> pd.DataFrame:
        """By `breakdown`, such as `damage_dealt_by_job`, and `item`: the mean per run, its interval and its `share`."""
        return _breakdowns(self, name)

    def chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """Read one of `tables` in pieces that fit in memory. No run is split between two."""
        return (chunk.to_pandas() for chunk in self._chunks(self._known(table), columns))

    @cached_property
    def _rows_per_run(self) -> dict[str, float]:
        runs = min(self.count, _SAMPLE_RUNS)
        return {name: len(self._tables.read(name, Span(0, runs), [])) / runs for name in self._tables.details}

    def _chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        # Cut at fixed runs, not where batches ended, so that sums of floats never depend on the batches.
        size = _CHUNK_RUNS if table == RUNS else int(_CHUNK_ROWS / max(4, self._rows_per_run[table])) + 1
        for start in range(0, self.count, size):
            yield self._read(table, Span(start, min(start + size, self.count)), columns)

    def _read(self, table: str, span: Span, columns: Sequence[str] | None = None) -> pa.Table:
        if table != RUNS:
            return self._tables.read(table, span, columns)
        totals = [name.partition(".")[0] for name in columns or () if infers_metrics(self.game)]
        runs = self._tables.read(RUNS, span, columns and [*totals, *columns])
        for name in {name for name in columns or () if "." in name} - {*runs.column_names}:
            if name in self._items:
                runs = runs.append_column(name, self._tables.amounts(self._items[name], span))
            elif not infers_metrics(self.game):
                raise InputError(f"{self.scenario.name} has no {brief(name)}. {suggest(name, self._items)}")
        return completed(runs, columns or ()) if infers_metrics(self.game) else runs

    @cached_property
    def _items(self) -> dict[str, int]:
        return self._tables.items()

    def replay(self, run: int) -> Replay:
        """Play one run again, with its `events`. A folder holds no user's code, so it gives that run's stored rows."""
        run = whole_number("run", run, 0, self.count - 1)
        if self.ruleset != self.game.ruleset:
            raise InputError(
                f"These runs were made with {self.game.name} ruleset {self.ruleset} "
                f"(balance {self.version}), and this is ruleset {self.game.ruleset}, "
                "so a replay would differ. Run the scenario again, into a new folder."
            )
        if isinstance(self.game, StoredGame):
            tables = {name: self._tables.read(name, Span(run, run + 1)) for name in self.tables}
            kept = Tables(tables.pop(RUNS), tables)
            return Replay(self.scenario, run, kept, event_log(kept))
        played = self.game.replay(self.scenario, self.seed, run)
        again, stored = played.batch.runs, self._tables.read(RUNS, Span(run, run + 1))
        shared = [name for name in stored.column_names if name in again.column_names]
        if differing_column(again.select(shared), stored.select(shared)):
            raise InputError(
                f"Run {run} ends differently here than it did when it was stored by balance {self.version}, "
                "so its replay would show another game. Run the scenario again, into a new folder."
            )
        return played

    @cached_property
    def _moments(self) -> dict[str, Moments]:
        """Those of the game's own metrics, from one pass over the runs. `moments_of` adds others."""
        metrics = [
            metric for metric in self.game.metrics if metric.value is None and "." not in metric.column
        ]
        moments = dict.fromkeys((metric.name for metric in metrics), Moments())
        for chunk in self._chunks(RUNS):
            stored = chunk.column_names
            for metric in metrics:
                if metric.column in stored:  # a metric may be newer than the stored tables
                    moments[metric.name] += Moments.of(chunk[metric.column].to_numpy())
        return moments

    @cached_property
    def _times(self) -> list[int]:
        return sorted(set(self._tables.sums(self._timeline_runs)["time"]))

    def __repr__(self) -> str:
        return f"<result: {self.scenario.name}: {counted(self.count, 'run')}, seed {self.seed}>"


class Contents:
    """The columns and metrics of some results that are shown together.

    A game that declares no metrics has one for each column, and for each value of a text, that any of them shows.
    """

    def __init__(self, results: Sequence[Result]) -> None:
        self._results, self._game = results, results[0].game

    def _chunks(self) -> Iterator[pa.Table]:
        return (chunk for result in self._results for chunk in result._chunks(RUNS))

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        shown = metrics_shown(self._game, self._chunks()) if infers_metrics(self._game) else ()
        known = {metric.name: metric for metric in self._game.metrics}
        lists = {one.name for one in self._game.curves}.union(*(result.tables for result in self._results))
        return [
            known.get(metric.name, metric) for metric in shown if metric.name not in lists - known.keys()
        ] or self._game.metrics

    @cached_property
    def schema(self) -> pa.Schema:
        return with_amounts(self._stored_schema(), self._results[0]._items)

    def _stored_schema(self) -> pa.Schema:
        if not infers_metrics(self._game):
            return self._results[0]._tables.read(RUNS, Span(0, 1)).schema
        fields: dict[str, pa.Field] = {}
        for chunk in self._chunks():
            fields |= {one.name: one for one in chunk.schema if one.name not in fields or one.type != "null"}
        return pa.schema(fields.values())


def shown_together(results: Sequence[Result]) -> Sequence[Metric]:
    """Give the results of a study the same metrics, and return those."""
    if infers_metrics(results[0].game):
        contents = Contents(results)
        for result in results:
            result._contents = contents
    return metrics_of(results[0])


def metrics_of(result: Result) -> Sequence[Metric]:
    """List the metrics that a result's summary has by default."""
    return result._contents.metrics


def failed_runs(result: Result) -> int:
    return 0 if result.game.resumable else len(result.failures)


def failure_notes(results: Sequence[Result]) -> list[str]:
    """Say how many runs failed, and why the first did, if any did."""
    if not (failing := [result for result in results if failed_runs(result)]):
        return []
    failed, first = sum(len(result.failures) for result in failing), failing[0].failures.iloc[0]
    return [
        f"{failed:,} of {counted(sum(result.count for result in results), 'run')} failed, and every figure leaves "
        f"them out. The first is run {first['run']} of {failing[0].scenario.name}: {first['error']}."
    ]


def by_group(result: Result, metrics: Sequence[Metric], by: str) -> dict[Any, dict[Metric, Metric]]:
    """Restrict each metric to each group of runs that share a value of a column, or of a condition."""
    term = grouping_term(result.game, by, result._contents.schema)
    seen: dict[Any, None] = {}
    for chunk in result.chunks(RUNS, (*term.needs, FAILED)):
        labels = term.labels(chunk[chunk[FAILED].isna()] if FAILED in chunk else chunk)
        if len(seen := seen | dict.fromkeys(pd.unique(labels))) > MAX_VALUES:
            raise InputError(f"{by} has over {MAX_VALUES} values. Group by a condition, such as '{by} > 10'.")
    others = [metric for metric in metrics if needs_of(metric) != (by,)] or metrics
    return {
        value: {metric: restricted_to(metric, term.equal_to(value), f"{by} is {value}") for metric in others}
        for value in sorted(seen, key=lambda value: (value == NO_LABEL, value if value != NO_LABEL else 0))
    }


def report_of(result: Result) -> Report:
    """Give the game's own parts of one result's report."""
    return result.game.report({"": result})


def first_runs(result: Result, count: int) -> Result:
    """Cut a result's tables short. Its timeline cannot be cut, and stays that of all its runs."""
    head = Result(result.scenario, result.seed, count, result._tables, result.folder)
    head.game, head.version, head.ruleset = result.game, result.version, result.ruleset
    head._timeline_runs = result._timeline_runs
    return head


def same_runs(a: Result, b: Result) -> bool:
    """Tell whether two results are known to hold the very same runs."""
    same_tables = a._tables is b._tables or (a.folder is not None and a.folder == b.folder)
    return (same_tables or (a.game is b.game and a.game.resumable)) and (a.scenario, a.seed, a.ruleset) == (
        b.scenario,
        b.seed,
        b.ruleset,
    )


def metric_in(result: Result, text: str) -> Metric:
    """Find a metric, or read an expression over the columns that this very result has."""
    own = next((metric for metric in metrics_of(result) if metric.name == text), None)
    return own or metric_named(result.game, text, result._contents.schema)


def metrics_in(result: Result, texts: Iterable[str]) -> list[Metric]:
    """Do the same for several, and give each once."""
    return list(dict.fromkeys(metric_in(result, text) for text in as_list(texts)))


def as_list(texts: Iterable[str]) -> list[str]:
    """Take one text as a list of one, and not of its letters."""
    return [texts] if isinstance(texts, str) else list(texts)


def checked_confidence(confidence: float) -> float:
    if not isinstance(confidence, float) or not 0 < confidence < 1:
        raise InputError(f"confidence = {brief(confidence)} is not allowed: give a share, such as 0.99.")
    return confidence


def values_of(result: Result, metric: Metric) -> Iterator[NDArray[np.float64]]:
    """Give each run's value of a metric, a chunk at a time."""
    return (values_in(chunk, metric) for chunk in result.chunks(RUNS, columns_of(metric)))


def moments_of(result: Result, metric: Metric) -> Moments:
    if metric.name not in result._moments:
        if words_of(metric) and metric not in metrics_of(result):
            warn(unknown_words(metric, next(result.chunks(RUNS, columns_of(metric)))))
        result._moments[metric.name] = sum(map(Moments.of, values_of(result, metric)), Moments())
    return result._moments[metric.name]


def bounds_of(result: Result, metric: Metric) -> Bounds:
    """Give the least and most that a run of this scenario can score. None lasts past the horizon."""
    if "lasted" not in columns_of(metric) or not result._times:
        return metric.bounds
    if not isinstance(metric, Expression):
        return 0.0, float(result._times[-1])
    with suppress(InputError):  # the name of a group's metric is no expression
        return metric_named(
            result.game, metric.name, result._contents.schema, float(result._times[-1])
        ).bounds
    return metric.bounds


def unseen_reach(result: Result, metric: Metric) -> Bounds | None:
    """Say how far one more run could move an unbounded expression that was 0 in every run, if it was."""
    if not isinstance(metric, Expression) or level_of(metric) is not None:
        return None
    moments, (least, most) = moments_of(result, metric), bounds_of(result, metric)
    if moments.count < 2 or not moments.constant or moments.mean or np.isfinite(most - least):
        return None
    return reach if any(reach := unseen_values(metric)) else None


def estimate_of(result: Result, metric: Metric, confidence: float = CONFIDENCE) -> Estimate:
    if (metric, confidence) not in result._estimates:
        result._estimates[metric, confidence] = _estimate(result, metric, confidence)
    return result._estimates[metric, confidence]


def _estimate(result: Result, metric: Metric, confidence: float) -> Estimate:
    if reach := unseen_reach(result, metric):
        return gaffke_interval(moments_of(result, metric), reach, confidence)
    if (level := level_of(metric)) is None:
        return mean_interval(moments_of(result, metric), bounds_of(result, metric), metric.binary, confidence)
    values = np.concatenate(list(values_of(result, metric)))
    return quantile_interval(values, level, bounds_of(result, metric), confidence)


def summaries(results: Iterable[Result], metrics: Sequence[Metric]) -> pd.DataFrame:
    """Make a row for each result and metric."""
    rows = [
        (metric.name, *estimate_of(result, metric), metric.unit, moments_of(result, metric).count, failed)
        for result in results
        for failed in [failed_runs(result)]
        for metric in metrics
    ]
    frame = pd.DataFrame(rows, columns=["metric", "estimate", "low", "high", "unit", "runs", "failed"])
    return frame if frame["failed"].any() else frame.drop(columns="failed")


def estimate_text(result: Result, name: str) -> str:
    """A metric for use in a sentence, such as `82.4 % (81.6 to 83.1 %)`."""
    metric = metric_in(result, name)
    return with_interval(*estimate_of(result, metric), metric.unit)


def curves_of(result: Result) -> list[Curve]:
    """List the game's curves, and any other that these runs have."""
    known = {one.name: one for one in result.game.curves}
    names = [name for chunk in _curve_chunks(result) for name in chunk.column_names[2:]]
    return list(
        (known | {name: curve_named(result.game, name) for name in names if name not in known}).values()
    )


def _curve_chunks(result: Result, quantity: str | None = None) -> Iterator[pa.Table]:
    return result._chunks(CURVES, quantity and ["time", quantity]) if CURVES in result.tables else iter(())


def curve(result: Result, quantity: str) -> pd.DataFrame:
    """One quantity of the timeline, indexed by time."""
    known = [one.name for one in curves_of(result)]
    if quantity not in known:
        raise InputError(f"The timeline has no quantity '{quantity}'. {suggest(quantity, known)}")
    return _timeline(result, quantity).set_index("time")


def _samples(result: Result, quantity: str | None) -> dict[tuple[int, str], Moments]:
    return samples(
        result._tables.sums(result._timeline_runs, quantity), partial(_curve_chunks, result, quantity)
    )


def _timeline(result: Result, quantity: str | None = None) -> pd.DataFrame:
    known = {one.name: (one.bounds, one.binary) for one in result.game.curves}
    rows = [
        (time, name, *mean_interval(moments, *known.get(name, (UNBOUNDED,))))
        for (time, name), moments in _samples(result, quantity).items()
    ]
    return pd.DataFrame(rows, columns=["time", "quantity", "mean", "low", "high"])


def mean_curve(result: Result, quantity: str) -> NDArray[np.float64]:
    """Give the same as points of time and mean, which is much quicker for the hundreds of cells of a sweep."""
    if CURVES in result.tables:
        return np.array([(time, one.mean) for (time, _), one in _samples(result, quantity).items()]).reshape(
            -1, 2
        )
    sums = result._tables.sums(result._timeline_runs, quantity)
    with np.errstate(invalid="ignore"):  # a time with no data
        return np.column_stack(
            [sums["time"], np.array(sums["total"], float) / np.array(sums["count"], float)]
        )


def _breakdowns(result: Result, name: str | None) -> pd.DataFrame:
    """Give the means per run of the stored totals, and of the dicts that a game returns. Unseen items are left out."""
    totals = result._tables.totals(result._timeline_runs)
    rows = [
        (breakdown, item, *mean_interval(Moments.of_sums(count, total, squares), (0, float("inf"))), 0.0)
        for breakdown, item, count, total, squares in zip(*totals.values(), strict=True)
        if total and name in (None, breakdown)
    ]
    columns = {metric.column: metric for metric in metrics_of(result)}
    items = {metric: head for column, metric in columns.items() if (head := breakdown_of(column, columns))}
    rows += [
        (head, metric.column.partition(".")[2], *estimate_of(result, metric), 0.0)
        for metric, head in items.items()
        if name in (None, head)
    ]
    if name is not None and name not in (known := dict.fromkeys([*totals["breakdown"], *items.values()])):
        raise InputError(f"The result has no breakdown {brief(name)}. {suggest(str(name), known)}")
    frame = pd.DataFrame(rows, columns=_BREAKDOWN_COLUMNS)
    return frame.assign(share=frame["estimate"] / frame.groupby("breakdown")["estimate"].transform("sum"))

"""What simulating one scenario gives."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from balance.core.errors import InputError, brief, suggest, whole_number
from balance.core.formatting import counted
from balance.core.version import VERSION
from balance.game import Metric, Replay, Report, Tables
from balance.game.events import event_log
from balance.game.inference import infers_metrics
from balance.game.outputs import FAILED
from balance.game.registry import game_of
from balance.game.rows import completed, differing_column
from balance.run.contents import Contents, metric_in, metrics_in
from balance.run.estimates import (
    breakdowns_of,
    by_group,
    checked_confidence,
    estimate_of,
    failed_runs,
    summaries,
)
from balance.run.stored_game import StoredGame
from balance.run.tables import RUNS, Parts, Span
from balance.run.timeline import timeline_of
from balance.run.viewed import Viewed
from balance.scenario.model import Scenario
from balance.stats.intervals import (
    CONFIDENCE,
    Estimate,
)
from balance.stats.moments import Moments

_CHUNK_ROWS = 400_000
_CHUNK_RUNS = 100_000
_SAMPLE_RUNS = 16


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
        return timeline_of(self)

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
        return breakdowns_of(self, name)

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


def failure_notes(results: Sequence[Result]) -> list[str]:
    """Say how many runs failed, and why the first did, if any did."""
    if not (failing := [result for result in results if failed_runs(result)]):
        return []
    failed, first = sum(len(result.failures) for result in failing), failing[0].failures.iloc[0]
    return [
        f"{failed:,} of {counted(sum(result.count for result in results), 'run')} failed, and every figure leaves "
        f"them out. The first is run {first['run']} of {failing[0].scenario.name}: {first['error']}."
    ]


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

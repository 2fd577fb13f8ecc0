"""What simulating one scenario gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest, whole_number
from balance.core.formatting import counted, with_interval
from balance.core.version import VERSION
from balance.game import Metric, Replay, Report
from balance.game.registry import game_of
from balance.run.metrics import (
    Expression,
    columns_of,
    level_of,
    metric_named,
    unknown_words,
    unseen_values,
    values_in,
)
from balance.run.progress import warn
from balance.run.tables import RUNS, Parts, Span, same_rows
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
        self._estimates: dict[tuple[Metric, float], Estimate] = {}

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row a run."""
        return self._tables.read(RUNS, Span(0, self.count)).to_pandas()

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
        return self._tables.read(self._known(name), Span(0, self.count)).to_pandas()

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

    def summary(self, metrics: Sequence[str] | None = None) -> pd.DataFrame:
        """By metric: `estimate`, `low` and `high` (95 %), `unit`, and the `runs` that had data.

        Args:
            metrics: Names or expressions, in place of the game's own metrics.
        """
        wanted = (*self.game.metrics, *self._own_metrics) if metrics is None else metrics_in(self, metrics)
        return summaries([self], wanted).set_index("metric")

    def breakdown(self, name: str | None = None) -> pd.DataFrame:
        """By `breakdown`, such as `damage_dealt_by_job`, and `item`: the mean per run, its interval and its `share`."""
        return breakdown_frame(self._tables.totals(self._timeline_runs), name)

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
            yield self._tables.read(table, Span(start, min(start + size, self.count)), columns)

    def replay(self, run: int) -> Replay:
        """Play one run again, with its `events`."""
        run = whole_number("run", run, 0, self.count - 1)
        if self.ruleset != self.game.ruleset:
            raise InputError(
                f"These runs were made with {self.game.name} ruleset {self.ruleset} "
                f"(balance {self.version}), and this is ruleset {self.game.ruleset}, "
                "so a replay would differ. Run the scenario again, into a new folder."
            )
        played = self.game.replay(self.scenario, self.seed, run)
        again, stored = played.batch.runs, self._tables.read(RUNS, Span(run, run + 1))
        shared = [name for name in stored.column_names if name in again.column_names]
        if not same_rows(again.select(shared), stored.select(shared)):
            raise InputError(
                f"Run {run} ends differently here than it did when it was stored by balance {self.version}, "
                "so its replay would show another game. Run the scenario again, into a new folder."
            )
        return played

    @cached_property
    def _moments(self) -> dict[str, Moments]:
        moments = dict.fromkeys((metric.name for metric in self.game.metrics), Moments())
        for chunk in self._chunks(RUNS):
            stored = chunk.column_names
            for metric in self.game.metrics:
                if metric.column in stored:  # a metric may be newer than the stored tables
                    moments[metric.name] += Moments.of(chunk[metric.column].to_numpy())
        return moments

    @cached_property
    def _times(self) -> list[int]:
        return sorted(set(self._tables.sums(self._timeline_runs)["time"]))

    def __repr__(self) -> str:
        return f"<result: {self.scenario.name}: {counted(self.count, 'run')}, seed {self.seed}>"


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
    own = next((metric for metric in result.game.metrics if metric.name == text), None)
    return own or metric_named(result.game, text, result._tables.read(RUNS, Span(0, 1)).schema)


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
    if isinstance(metric, Expression) and metric.name not in result._moments:
        if metric.term.words:
            warn(unknown_words(metric, next(result.chunks(RUNS, columns_of(metric)))))
        result._moments[metric.name] = sum(map(Moments.of, values_of(result, metric)), Moments())
    return result._moments[metric.name]


def bounds_of(result: Result, metric: Metric) -> Bounds:
    """Give the least and most that a run of this scenario can score. None lasts past the horizon."""
    if "lasted" not in columns_of(metric) or not result._times:
        return metric.bounds
    if not isinstance(metric, Expression):
        return 0.0, float(result._times[-1])
    schema = result._tables.read(RUNS, Span(0, 1)).schema
    return metric_named(result.game, metric.name, schema, float(result._times[-1])).bounds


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
        (metric.name, *estimate_of(result, metric), metric.unit, moments_of(result, metric).count)
        for result in results
        for metric in metrics
    ]
    return pd.DataFrame(rows, columns=["metric", "estimate", "low", "high", "unit", "runs"])


def estimate_text(result: Result, name: str) -> str:
    """A metric for use in a sentence, such as `82.4 % (81.6 to 83.1 %)`."""
    metric = metric_in(result, name)
    return with_interval(*estimate_of(result, metric), metric.unit)


def curve(result: Result, quantity: str) -> pd.DataFrame:
    """One quantity of the timeline, indexed by time."""
    known = [one.name for one in result.game.curves]
    if quantity not in known:
        raise InputError(f"The timeline has no quantity '{quantity}'. {suggest(quantity, known)}")
    return _timeline(result, quantity).set_index("time")


def _timeline(result: Result, quantity: str | None = None) -> pd.DataFrame:
    known = {one.name: (one.bounds, one.binary) for one in result.game.curves}
    sums = result._tables.sums(result._timeline_runs, quantity)
    rows = [
        (time, name, *mean_interval(Moments.of_sums(*totals), *known.get(name, ())))
        for time, name, *totals in zip(*sums.values(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["time", "quantity", "mean", "low", "high"])


def mean_curve(result: Result, quantity: str) -> NDArray[np.float64]:
    """Give the same as points of time and mean, which is much quicker for the hundreds of cells of a sweep."""
    sums = result._tables.sums(result._timeline_runs, quantity)
    return np.column_stack([sums["time"], np.array(sums["total"], float) / sums["count"]])


def breakdown_frame(totals: Mapping[str, list[Any]], name: str | None) -> pd.DataFrame:
    """Turn stored totals into means per run. Items that never occurred are left out."""
    known = list(dict.fromkeys(totals["breakdown"]))
    if name is not None and name not in known:
        raise InputError(f"The result has no breakdown {brief(name)}. {suggest(str(name), known)}")
    rows = [
        (breakdown, item, *mean_interval(Moments.of_sums(count, total, squares), (0, float("inf"))), 0.0)
        for breakdown, item, count, total, squares in zip(*totals.values(), strict=True)
        if total and name in (None, breakdown)
    ]
    frame = pd.DataFrame(rows, columns=_BREAKDOWN_COLUMNS)
    return frame.assign(share=frame["estimate"] / frame.groupby("breakdown")["estimate"].transform("sum"))

"""Estimating a result's metrics, with intervals: alone, as a summary, by group, or as breakdowns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest
from balance.core.expressions import NO_LABEL
from balance.core.formatting import with_interval
from balance.game import Metric
from balance.game.inference import MAX_VALUES
from balance.game.outputs import FAILED
from balance.game.rows import breakdown_of
from balance.run.contents import metric_in, metrics_of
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
    words_of,
)
from balance.run.progress import warn
from balance.run.tables import RUNS
from balance.stats.intervals import (
    CONFIDENCE,
    Bounds,
    Estimate,
    gaffke_interval,
    mean_interval,
    quantile_interval,
)
from balance.stats.moments import Moments

if TYPE_CHECKING:
    from balance.run.result import Result


_BREAKDOWN_COLUMNS = ["breakdown", "item", "estimate", "low", "high", "share"]


def failed_runs(result: Result) -> int:
    return 0 if result.game.resumable else len(result.failures)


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


def breakdowns_of(result: Result, name: str | None) -> pd.DataFrame:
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

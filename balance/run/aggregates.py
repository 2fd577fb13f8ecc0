"""Counts and means over a result's tables, merged chunk by chunk so that memory stays flat."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from balance.run.result import Result
from balance.stats.intervals import mean_interval
from balance.stats.moments import Moments

Prepare = Callable[[pd.DataFrame], pd.DataFrame]
"""Filters a chunk or adds columns to it. The chunk has `run` and the columns named in `needs`."""


def _chunks(
    result: Result, table: str, columns: Sequence[str], prepare: Prepare | None
) -> Iterator[pd.DataFrame]:
    for chunk in result.chunks(table, columns):
        yield prepare(chunk) if prepare else chunk


def counts(
    result: Result, table: str, by: Sequence[str], needs: Sequence[str] = (), prepare: Prepare | None = None
) -> pd.Series:
    """The number of rows for each combination of `by` that occurs."""
    total = None
    for chunk in _chunks(result, table, needs or by, prepare):
        sizes = chunk.groupby(list(by), observed=True).size()
        total = sizes if total is None else pd.concat([total, sizes]).groupby(list(by), observed=True).sum()
    return total


def means(
    result: Result,
    table: str,
    value: str,
    by: str,
    needs: Sequence[str] = (),
    prepare: Prepare | None = None,
    bounds: tuple[float, float] = (0.0, float("inf")),
) -> pd.DataFrame:
    """For each group of `by`: `estimate`, `low`, `high`, and the `runs` and `rows` behind them.

    Rows of one run are correlated, so each run gives one figure, its own mean, and the interval is over runs.
    """
    moments: dict[Any, Moments] = {}
    rows: dict[Any, int] = {}
    for chunk in _chunks(result, table, needs or (value, by), prepare):
        per_run = chunk.groupby([by, "run"], observed=True)[value].agg(["mean", "count"])
        for group, runs in per_run.groupby(level=by, observed=True):
            moments[group] = moments.get(group, Moments()) + Moments.of(runs["mean"])
            rows[group] = rows.get(group, 0) + int(runs["count"].sum())
    records = [(group, *mean_interval(one, bounds), one.count, rows[group]) for group, one in moments.items()]
    return pd.DataFrame(records, columns=[by, "estimate", "low", "high", "runs", "rows"]).set_index(by)

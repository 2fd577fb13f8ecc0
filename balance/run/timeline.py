"""A result's curves over time, from exact sums or from the table that holds them run by run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.errors import InputError, suggest
from balance.game import UNBOUNDED, Curve
from balance.game.inference import curve_named
from balance.game.outputs import CURVES, sampled_times
from balance.stats.intervals import (
    mean_interval,
)
from balance.stats.moments import Moments

if TYPE_CHECKING:
    from balance.run.result import Result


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
    return timeline_of(result, quantity).set_index("time")


def timeline_of(result: Result, quantity: str | None = None) -> pd.DataFrame:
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


def _samples(result: Result, quantity: str | None) -> dict[tuple[int, str], Moments]:
    """Give the moments by time and quantity, in order of time. A long curve is followed at 1,000 times."""
    sums, curves = (
        result._tables.sums(result._timeline_runs, quantity),
        partial(_curve_chunks, result, quantity),
    )
    found = defaultdict[tuple[int, str], Moments](Moments)
    for time, name, *totals in zip(*sums.values(), strict=True):
        found[time, name] = Moments.of_sums(*totals)
    last = max((chunk["time"].to_numpy().max() for chunk in curves() if len(chunk)), default=0)
    for chunk in filter(len, curves()):
        frame = chunk.drop_columns("run").to_pandas().astype(float).astype({"time": int})
        groups = frame[frame["time"].isin(sampled_times(last))].groupby("time")
        for name in frame.columns.drop("time"):
            with np.errstate(over="ignore"):
                rows = groups[name].agg(["count", "mean", "var", "min", "max"]).query("count > 0")
            for time, count, mean, variance, least, most in rows.itertuples():
                found[time, name] += Moments(
                    count, mean, variance * (count - 1) if count > 1 else 0.0, least, most
                )
    return dict(sorted(found.items(), key=lambda item: item[0][0]))

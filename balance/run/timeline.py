"""The sample of each curve at each time, from exact sums or from the table that holds curves run by run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from balance.game.outputs import sampled_times
from balance.stats.moments import Moments


def samples(
    sums: Mapping[str, list[Any]], curves: Callable[[], Iterable[pa.Table]]
) -> dict[tuple[int, str], Moments]:
    """Give the moments by time and quantity, in order of time. A long curve is followed at 1,000 times."""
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

"""Reading and comparing rows of a game's tables, whose batches need not all have the same columns."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from balance.game.outputs import FAILED

_RELATIVE_TOLERANCE = 1e-12  # vectorised maths may round differently in a batch of another size


def rows_of(table: pa.Table, start: int, stop: int) -> pa.Table:
    """Take the rows of the runs from `start` to `stop` - 1."""
    first, last = np.searchsorted(table["run"].to_numpy(), (start, stop))
    return table.slice(first, last - first)


def breakdown_of(column: str, columns: Collection[str]) -> str:
    """Name the breakdown that a column of `runs` is an item of, or give "" if it is none's."""
    head, dot, _ = column.partition(".")
    return head if dot and head in columns else ""


def completed(runs: pa.Table, wanted: Sequence[str] = ()) -> pa.Table:
    """Make rows of `runs` the same however they were batched.

    A wanted column that they lack has no data. A breakdown's items follow its total, and count 0 where a run that has
    the breakdown lacks them.
    """
    for name in [name for name in wanted if name != FAILED and name not in runs.column_names]:
        runs = runs.append_column(name, pa.nulls(len(runs)))
    names = runs.column_names
    heads = {name: breakdown_of(name, names) for name in names}
    for name, head in heads.items():
        if head:
            amounts = runs[name].cast("f8", safe=False).fill_null(0.0).to_numpy()
            filled = pa.array(amounts, mask=runs[head].is_null().to_numpy())
            runs = runs.set_column(names.index(name), name, filled)
    return runs.select(sorted(names, key=lambda name: (name == FAILED, names.index(heads[name] or name))))


def differing_column(new: pa.Table, old: pa.Table) -> str:
    """Name the first column in which runs that were simulated again differ from before, or give "" if none does."""
    if len(new) != len(old):
        return "run"
    filled = [
        {name: table[name] for name in table.column_names if table[name].null_count < len(table)}
        for table in (new, old)
    ]
    for name in filled[0] | filled[1]:
        a, b = (one[name].to_numpy() if name in one else np.full(len(new), np.nan) for one in filled)
        if name != FAILED and not _same_values(a, b):  # an error's words may vary
            return str(name)
    return ""


def _same_values(a: NDArray[Any], b: NDArray[Any]) -> bool:
    if {a.dtype.kind, b.dtype.kind} in ({"f"}, {"f", "i"}):
        return bool(np.allclose(a, b, rtol=_RELATIVE_TOLERANCE, atol=0, equal_nan=True))
    return a.dtype.kind == b.dtype.kind and bool(np.array_equal(a, b))

"""Reading and comparing rows of a game's tables, whose batches need not all have the same columns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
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


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Find types that hold the columns of several batches: whole numbers become fractions, and mixed kinds text."""
    types = defaultdict[str, list[pa.DataType]](list)  # not sets: equal types of lists can hash differently
    for one in chain.from_iterable(schemas):
        types[one.name] += [] if one.type in (*types[one.name], pa.null()) else [one.type]
    return pa.schema({name: _common_type(found) for name, found in types.items()})


def _common_type(types: list[pa.DataType]) -> pa.DataType:
    if len(types) < 2:
        return next(iter(types), pa.null())
    return (
        pa.float64()
        if all(pa.types.is_integer(one) or pa.types.is_floating(one) for one in types)
        else pa.string()
    )


def cast(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Give a table the columns and types of a `common_schema`, or those that it had before it was given them."""
    if table.schema == schema:
        return table
    known = {one.name for one in schema if one.type != pa.null()} & set(table.column_names)
    columns = {name: table[name] if name in known else pa.nulls(len(table)) for name in schema.names}
    return pa.table(columns).cast(schema, safe=False)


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
    schema = common_schema([new.schema, old.schema])
    new, old = cast(new, schema), cast(old, schema)
    names = (name for name in schema.names if name != FAILED)  # an error's words may vary
    return next((name for name in names if not _same_values(new[name].to_numpy(), old[name].to_numpy())), "")


def _same_values(a: NDArray[Any], b: NDArray[Any]) -> bool:
    if "f" in (a.dtype.kind, b.dtype.kind):
        return bool(np.allclose(a, b, rtol=_RELATIVE_TOLERANCE, atol=0, equal_nan=True))
    return a.dtype.kind == b.dtype.kind and bool(np.array_equal(a, b))

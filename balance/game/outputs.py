"""Turning what a user's game returns into tables: a row for each run, its curves, and its lists of records."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from balance.calling.runs import Failure, Row, as_plain
from balance.core.errors import InputError, brief
from balance.core.keys import flatten
from balance.game.batches import Tables

FAILED = "run_error"
"""The column of `runs` that says why a run failed. It is there only if one did."""
SCENARIO_HASH = "scenario_hash"
"""The column of a study's stored tables that says which scenario a row belongs to."""
CURVES = "curves"
MAX_TIMES, MAX_COLUMNS = 1000, 2000
MAX_TIMELINE_VALUE = 9_000_000
"""Its square, added over the largest batch, still fits 64 bits."""
_RESERVED = ("run", "cell", FAILED, SCENARIO_HASH)
_TABLE_NAME = re.compile(rf"(?!(?:runs|sums|{CURVES}|con|prn|aux|nul)$)\w{{1,60}}", re.IGNORECASE)
_BOOL, _NUMBER, _TEXT, _DICT = "true or false", "a number", "text", "a dict"
_CURVE, _RECORDS = "a list of numbers", "a list of records"
_KINDS = {bool: _BOOL, int: _NUMBER, float: _NUMBER, str: _TEXT, dict: _DICT}
_ARRAYS = {
    "b": (np.bool_, _BOOL),
    "i": (np.int64, _NUMBER),
    "u": (np.int64, _NUMBER),
    "f": (np.float64, _NUMBER),
}


@dataclass(frozen=True)
class Shape:
    """The keys that a `run` returned, and for each key whose kind is known, that kind and the first run to show it."""

    run: int = -1
    keys: Sequence[str] = ()
    kinds: dict[str, tuple[str, int]] = field(default_factory=dict)

    def __add__(self, later: Shape) -> Shape:
        """Merge the shapes of two runs or batches, and refuse a key that comes and goes, or that changes its kind."""
        if not (self.keys and later.keys):
            return self if self.keys else later
        for key in [key for key in (*self.keys, *later.keys) if (key in self.keys) != (key in later.keys)]:
            has, lacks = (self.run, later.run) if key in self.keys else (later.run, self.run)
            raise InputError(
                f"run {has} returned the key {brief(key)}, but run {lacks} did not. "
                "Return the same keys every time, with None for no data"
            )
        for key in self.kinds.keys() & later.kinds.keys():
            _require_one_kind(key, dict([self.kinds[key], later.kinds[key]]))
        return Shape(self.run, self.keys, later.kinds | self.kinds)


def _require_one_kind(key: str, first_runs: Mapping[str, int]) -> None:
    if len(first_runs) > 1:
        (kind, run), (other, later) = list(first_runs.items())[:2]
        raise InputError(
            f"{brief(key)} is {kind} in run {run}, but {other} in run {later}. "
            "Keep it of one kind, with None for no data"
        )


@dataclass(frozen=True)
class Outputs(Tables):
    """The tables of a user's game. `series` holds the rows, one for each run, that `sums` add up for each curve."""

    shape: Shape = field(default_factory=Shape)
    series: Mapping[str, NDArray[Any]] = field(default_factory=dict)


def of_rows(rows: Sequence[Row], start: int, horizon: int | None) -> Outputs:
    """Tabulate what each run returned, from the run numbered `start`. A failed run has no data."""
    good = {run: row for run, row in enumerate(rows, start) if not isinstance(row, Failure)}
    first, keys = next(((run, row.keys()) for run, row in good.items()), (start, {}.keys()))
    for run, row in good.items():
        if not row:
            raise InputError(
                f'run {run} returned an empty dict. Return its results, such as {{"gold": gold}}'
            )
        if row.keys() != keys:
            _ = Shape(first, list(keys)) + Shape(run, list(row))
    full = [dict.fromkeys(keys) if isinstance(row, Failure) else row for row in rows]
    builder = _Builder(np.arange(start, start + len(rows)), horizon)
    for key in keys:
        builder.add(key, [row[key] for row in full])
    if len(good) < len(rows):
        builder.columns[FAILED] = pa.array([row.cause if isinstance(row, Failure) else None for row in rows])
    return builder.outputs(Shape(first, list(keys), builder.kinds))


def of_columns(returned: object, runs: range, horizon: int | None) -> Outputs:
    """Tabulate what a batch game returned: columns by name, each with a value for each run."""
    items = getattr(returned, "items", None)
    if items is None or not (columns := {str(key): values for key, values in items()}):
        raise InputError(f'it returned {brief(returned)}. Return a dict of columns, such as {{"gold": gold}}')
    builder = _Builder(np.arange(runs.start, runs.stop), horizon)
    for key, values in columns.items():
        values = values.to_numpy() if hasattr(values, "iloc") else values
        is_list = isinstance(values, list | tuple | range) or np.ndim(values) > 0
        if not is_list or len(values) != len(runs):
            count = f"{len(values):,} values" if is_list else "a single value"
            raise InputError(
                f"the column {brief(key)} has {count}, but the batch has {len(runs):,} runs. "
                "Give it len(batch) values"
            )
        is_numeric = isinstance(values, np.ndarray) and values.dtype.kind in _ARRAYS and values.ndim <= 2
        builder.add(key, values if is_numeric else as_plain(list(values)))
    return builder.outputs(Shape(runs.start, list(columns), builder.kinds))


class _Builder:
    def __init__(self, runs: NDArray[np.int64], horizon: int | None) -> None:
        self.runs, self.horizon = runs, horizon
        self.times = np.zeros(0, np.int64) if horizon is None else sampled_times(horizon)
        self.columns: dict[str, pa.Array] = {"run": pa.array(runs)}
        self.kinds: dict[str, tuple[str, int]] = {}
        self.details: dict[str, pa.Table] = {}
        self.series: dict[str, NDArray[Any]] = {}
        self.curves: dict[str, Sequence[Any]] = {}

    def add(self, key: str, values: Any) -> None:
        """Take one key's values: a list with one for each run, or an array of numbers."""
        if key in _RESERVED:
            raise InputError(f"the key {key!r} needs another name, as every result has one so called")
        kind = self._kind(key, values)
        adders = {_DICT: self._add_breakdown, _CURVE: self._add_curve, _RECORDS: self._add_records}
        if kind in adders:
            adders[kind](key, values)
        elif not any(
            isinstance(value, list) for value in (() if kind else values)
        ):  # empty lists tell nothing
            self.columns[key] = _column(key, values, self.runs)

    def _kind(self, key: str, values: Any) -> str:
        """Find the one kind of some values, which is "" if none has data."""
        runs, first_runs = self.runs, dict[str, int]()
        if isinstance(values, np.ndarray):
            first_runs[_ARRAYS[values.dtype.kind][1] if values.ndim == 1 else _CURVE] = int(runs[0])
        elif len(types := set(map(type, values))) == 1 and type(values[0]) in _KINDS:
            first_runs[_KINDS[types.pop()]] = int(runs[0])
        else:
            for run, value in zip(runs.tolist(), values, strict=True):
                if value is not None and value != []:
                    first_runs.setdefault(_KINDS.get(type(value)) or _kind_of_list(value), run)
        _require_one_kind(key, first_runs)
        self.kinds |= dict.fromkeys([key] if first_runs else [], next(iter(first_runs.items()), ("", 0)))
        return next(iter(first_runs), "")

    def _add_breakdown(self, key: str, dicts: list[dict[str, Any] | None]) -> None:
        """Add a column for the total, and one for each item, which is null for 0 or no such item, and NaN for None."""
        flat = [one and flatten(one, f"{key}.") for one in dicts]
        items = dict.fromkeys(chain.from_iterable(filter(None, flat)))
        if len(self.columns) + len(items) > MAX_COLUMNS:
            raise InputError(f"{brief(key)} has over {MAX_COLUMNS:,} different items. Return a list of dicts")
        for run, one in zip(self.runs.tolist(), flat, strict=True):
            for item, amount in (one or {}).items():
                if isinstance(amount, str | list):
                    raise InputError(
                        f"{brief(item)} is {brief(amount)} in run {run}, but a dict is a breakdown, and holds "
                        "only numbers. Return that value under a key of its own"
                    )
        totals = [None if one is None else sum(filter(None, one.values())) for one in flat]
        self.columns[key] = _column(key, totals, self.runs)
        for item in items:
            amounts = [one.get(item, 0) if one else 0 for one in flat]
            self.columns[item] = _column(
                item, [math.nan if one is None else one + 0 or None for one in amounts], self.runs
            )

    def _add_curve(self, key: str, rows: Any) -> None:
        """Keep a curve as exact sums where they can hold it, which is far smaller, and else run by run."""
        rows = rows if isinstance(rows, np.ndarray) else [row or [] for row in rows]
        whole = rows if isinstance(rows, np.ndarray) else list(filter(None, rows))
        if self.horizon is not None and {len(row) for row in whole} == {self.horizon + 1}:
            values = np.asarray(whole)[:, self.times]
            exact = (
                values.dtype.kind in _ARRAYS and (np.abs(values.astype(float)) <= MAX_TIMELINE_VALUE).all()
            )
            if exact and (values.dtype.kind != "f" or (values == np.round(values)).all()):
                self.series[key] = values
                return
            self.series[key] = np.zeros((0, len(self.times)))
        if key == "time":
            raise InputError("a list of numbers cannot be called 'time', which numbers its own items")
        self.curves[key] = rows

    def _add_records(self, key: str, lists: list[list[Any] | None]) -> None:
        if not _TABLE_NAME.fullmatch(key) or key.lower() in map(str.lower, self.details):
            raise InputError(f"the list {brief(key)} needs another name: one word, such as events")
        runs = np.repeat(self.runs, [len(one or ()) for one in lists])
        records = [one if type(one) is dict else {"text": one} for one in chain(*filter(None, lists))]
        columns = {"run": pa.array(runs)}
        for name in dict.fromkeys(chain.from_iterable(records)):
            if name == "run" or len(columns) > MAX_COLUMNS:
                raise InputError(
                    f"the records of {key!r} cannot have a key 'run', or over {MAX_COLUMNS:,} keys"
                )
            columns[name] = _field(f"{key}.{name}", [record.get(name) for record in records], runs)
        self.details[key] = pa.table(columns)

    def _curves_table(self) -> pa.Table:
        """Make a row for each run and time, with a column for each curve. A curve that ends early has NaN."""
        lengths = np.array([list(map(len, rows)) for rows in self.curves.values()])
        longest = lengths.max(axis=0)
        runs = np.repeat(self.runs, longest)
        times = np.arange(len(runs)) - np.repeat(np.cumsum(longest) - longest, longest)
        columns = {"run": runs, "time": times}
        for (key, rows), length in zip(self.curves.items(), lengths, strict=True):
            values = np.full(len(runs), np.nan)
            try:
                values[times < np.repeat(length, longest)] = np.concatenate(
                    [np.array(row, float) for row in rows]
                )
            except (TypeError, ValueError, OverflowError):
                raise InputError(f"the list {brief(key)} must hold only numbers, or only dicts") from None
            columns[key] = _column(key, values, runs)
        return pa.table(columns)

    def _survival(self) -> dict[str, NDArray[Any]]:
        kinds = [self.kinds.get(key, ("",))[0] for key in ("survived", "lasted")]
        if kinds[0] == _BOOL and "survival" in self.kinds:
            raise InputError("the key 'survival' needs another name, as 'survived' gives a metric so called")
        if self.horizon is not None and kinds[0] not in ("", _BOOL):
            raise InputError("the column 'survived' must hold true or false for each run")
        if self.horizon is None or kinds != [_BOOL, _NUMBER]:
            return {}
        known = pa.table({key: self.columns[key] for key in ("survived", "lasted")})
        survived, lasted = (one.to_numpy() for one in known.filter(known["survived"].is_valid()).columns)
        return {"survival": survived[:, None] | (lasted[:, None] > self.times)}

    def outputs(self, shape: Shape) -> Outputs:
        for key in shape.keys:
            if (head := key.partition(".")[0]) != key and head in shape.keys:
                raise InputError(
                    f"the key {brief(key)} needs another name, as it reads as an item of {head!r}"
                )
        series = self._survival() | self.series
        totals = [sums(values) for values in series.values()]
        return Outputs(
            pa.table(self.columns),
            self.details | ({CURVES: self._curves_table()} if self.curves else {}),
            self.times,
            np.stack(totals, axis=1) if totals else np.zeros((len(self.times), 0, 3), np.int64),
            shape=shape,
            series=series,
        )


def _kind_of_list(items: list[Any]) -> str:
    return _RECORDS if isinstance(items[0], dict | str | list) else _CURVE


def _field(key: str, values: list[Any], runs: NDArray[np.int64]) -> pa.Array:
    """Make a column of records' values. Lists and dicts become JSON, and values of several kinds become text."""
    types = set(map(type, values)) - {type(None)}
    if types <= {int, float} or types in ({bool}, {str}):
        return _column(key, values, runs)
    texts = [json.dumps(one, ensure_ascii=False) if isinstance(one, list | dict) else one for one in values]
    return pa.array(
        [
            one if isinstance(one, str | None) else _column(key, [one], runs).cast("string")[0].as_py()
            for one in texts
        ],
        "string",
    )


def _column(key: str, values: Any, runs: NDArray[np.int64]) -> pa.Array:
    """Make an Arrow column of values of one kind, and refuse an infinite one."""
    if isinstance(values, np.ndarray):
        column = pa.array(values.astype(_ARRAYS[values.dtype.kind][0], copy=False))
    else:
        try:
            column = pa.array(values)
        except (OverflowError, pa.ArrowInvalid):  # whole numbers past 2⁵³ or 2⁶³
            column = pa.array([one and float(one if abs(one) < 1e308 else math.inf) for one in values], "f8")
    if column.type == "f8" and (infinite := np.isinf(column.to_numpy(zero_copy_only=False))).any():
        raise InputError(f"{brief(key)} is infinite in run {runs[infinite][0]}. Use None or NaN for no data")
    return column


def sampled_times(last: int) -> NDArray[np.int64]:
    """Pick the times from 0 to `last` that a timeline follows."""
    return np.linspace(0, last, min(last, MAX_TIMES) + 1).round().astype(np.int64)


def sums(values: NDArray[Any]) -> NDArray[np.int64]:
    """Total `values[run, …]` over the runs: their count, their sum and their sum of squares."""
    if values.dtype == bool:
        total = squares = np.count_nonzero(values, axis=0)
    else:
        whole = values.astype(np.int64)
        total, squares = whole.sum(axis=0), (whole**2).sum(axis=0)
    return np.stack([np.full(values.shape[1:], len(values)), total, squares], axis=-1)

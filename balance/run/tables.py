"""One scenario's runs, held as one part for each batch."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from balance.core.errors import InputError
from balance.game import Game, Tables
from balance.game.outputs import MAX_TIMELINE_VALUE, Outputs
from balance.game.outputs import sums as summed
from balance.game.rows import cast, common_schema, rows_of

RUNS, SUMS = "runs", "sums"
SUM_COLUMNS = ("count", "total", "squares")
AMOUNTS = "amounts"
_AMOUNTS_TYPE = pa.list_(pa.int32())
_WORD = r"\w+"
Part = dict[str, pa.Table]
"""A batch's tables by name."""
NO_ROWS = pa.table({"run": pa.array([], pa.int64())})


class Span(NamedTuple):
    start: int
    stop: int


def make_part(batch: Tables, game: Game) -> Part:
    names = list(batch.series) if isinstance(batch, Outputs) else [curve.name for curve in game.curves]
    totals = [(name, item, runs) for name, items in batch.totals.items() for item, runs in items.items()]
    amounts = (
        np.rint([runs for _, _, runs in totals])
        .reshape(len(totals), len(batch.runs))
        .clip(0, MAX_TIMELINE_VALUE)
    )
    figures = np.concatenate([batch.sums.reshape(-1, len(SUM_COLUMNS)), summed(amounts.T)])
    labels = _labels(
        tuple(batch.times.tolist()), tuple(names), tuple((name, item) for name, item, _ in totals)
    )
    sums = {
        **{name: labels[name] for name in ("time", "quantity")},
        **dict(zip(SUM_COLUMNS, figures.T, strict=True)),
        "breakdown": labels["breakdown"],
        # Each run's amount, so that an item can be a metric. Most items are 0 in every run, and get an empty list.
        AMOUNTS: pa.concat_arrays(
            [
                pa.nulls(len(figures) - len(totals), _AMOUNTS_TYPE),
                pa.array([one if one.any() else one[:0] for one in amounts.astype(np.int32)], _AMOUNTS_TYPE),
            ]
        ),
    }
    return {RUNS: batch.runs, **batch.details, SUMS: pa.table(sums)}


@lru_cache(maxsize=8)
def _labels(times: tuple[int, ...], curves: tuple[str, ...], items: tuple[tuple[str, str], ...]) -> pa.Table:
    """Label the rows of the sums: each curve at each time, and then each breakdown's items."""
    rows = [
        *((time, curve, None) for time in times for curve in curves),
        *((None, item, name) for name, item in items),
    ]
    columns = list(zip(*rows, strict=True)) or [(), (), ()]
    return pa.table(
        columns, schema=pa.schema({"time": pa.int64(), "quantity": pa.string(), "breakdown": pa.string()})
    )


def item_column(breakdown: str, item: str) -> str:
    """Name a breakdown's item as an expression does.

    >>> item_column("deaths_by_level", "(levels 1 to 5)")
    'deaths_by_level.levels_1_to_5'
    """
    return f"{breakdown}.{'_'.join(re.findall(_WORD, item))}"


def selected(table: pa.Table, columns: Sequence[str] | None) -> pa.Table:
    """Take those of `columns` that a table has, or all of it if they are None."""
    if columns is None:
        return table
    known = set(table.column_names)
    return table.select([name for name in columns if name in known])


def encode(table: pa.Table) -> bytes:
    """Give the bytes of a table's Parquet file."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, write_page_checksum=True, write_statistics=False)
    return bytes(sink.getvalue())


class Parts(ABC):
    """The parts of `runs`, and of each table of `details`, follow each other from run 0 with no gap or overlap.

    Sums cannot be cut, so asking for fewer runs than a part holds adds one more, shorter, part of sums.
    """

    folder: Path | None = None

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.short_sums: set[Span] = set()
        self.details: list[str] = []

    @abstractmethod
    def _put(self, table: str, span: Span, content: pa.Table) -> None: ...

    @abstractmethod
    def _get(self, table: str, span: Span, columns: Sequence[str] | None) -> pa.Table: ...

    @property
    def stored(self) -> int:
        return self.spans[-1].stop if self.spans else 0

    def missing(self, runs: int) -> Span | None:
        """What is left to simulate before the first `runs` can be read."""
        if runs > self.stored:
            return Span(self.stored, runs)
        last = self._spans_of_sums(runs)[-1]
        return None if last in self.spans or last in self.short_sums else last

    def add(self, span: Span, part: Part) -> None:
        if span.start < self.stored:
            self.short_sums.add(span)
            self._put(SUMS, span, part[SUMS])
            return
        for table in [name for name in part if name not in (RUNS, SUMS, *self.details)]:
            for earlier in self.spans:  # they had no rows, and so could not tell that there is such a table
                self._put(table, earlier, NO_ROWS)
            self.details.append(table)
        for table in (SUMS, *self.details, RUNS):  # the runs go last, as they complete the part
            self._put(table, span, part.get(table, NO_ROWS))
        self.spans.append(span)

    def read(self, table: str, wanted: Span, columns: Sequence[str] | None = None) -> pa.Table:
        """Read the rows of some runs, with `run` and those of `columns` that they have."""
        columns = None if columns is None else list(dict.fromkeys(["run", *columns]))
        spans = [span for span in self.spans if span.start < wanted.stop and wanted.start < span.stop]
        pieces = [rows_of(self._get(table, span, columns), *wanted) for span in spans]
        pieces = [one for one in pieces if len(one)] or pieces[:1]
        if any(one.schema != pieces[0].schema for one in pieces):  # as a user's game may give
            schema = common_schema(one.schema for one in pieces)
            pieces = [cast(one, schema) for one in pieces]
        return pa.concat_tables(pieces)

    def sums(self, runs: int, quantity: str | None = None) -> dict[str, list[Any]]:
        """Add up the timeline's rows, or those of one quantity, over the first `runs`."""
        return self._added(runs, "time", quantity)

    def totals(self, runs: int) -> dict[str, list[Any]]:
        """Add up the breakdowns' rows over the first `runs`."""
        return self._added(runs, "breakdown")

    def items(self) -> dict[str, int]:
        """Give the row in the sums of each breakdown's item, by its `item_column`."""
        part = self._get(SUMS, self.spans[0], ["breakdown", "quantity"]).to_pydict()
        labels = enumerate(zip(part.get("breakdown", ()), part["quantity"], strict=False))
        return {item_column(name, item): row for row, (name, item) in labels if name}

    def amounts(self, row: int, wanted: Span) -> pa.Array:
        """Read some runs' amounts of one of `items`."""
        pieces = []
        for span in (span for span in self.spans if span.start < wanted.stop and wanted.start < span.stop):
            if AMOUNTS not in (part := self._get(SUMS, span, [AMOUNTS])).column_names:
                raise InputError(
                    "These runs were stored with only the sums of their breakdowns, so an item cannot be a metric. "
                    "Run the scenario again, into a new folder."
                )
            stored = part[AMOUNTS][row].values.to_numpy()
            values = stored if len(stored) else np.zeros(span.stop - span.start, np.int32)
            pieces.append(values[max(0, wanted.start - span.start) : wanted.stop - span.start])
        return pa.array(np.concatenate(pieces))

    def _added(self, runs: int, label: str, quantity: str | None = None) -> dict[str, list[Any]]:
        """Add the rows that have this `label`, as Python integers, which cannot overflow."""
        totals, labelled = dict.fromkeys(SUM_COLUMNS, np.zeros(1, object)), None
        for span in self._spans_of_sums(runs):
            part = self._get(SUMS, span, [label, "quantity", *SUM_COLUMNS])
            if label not in part.column_names:  # stored before there were breakdowns
                continue
            wanted = part[label].is_valid()
            if len(
                part := part.filter(
                    pc.and_(wanted, pc.equal(part["quantity"], quantity)) if quantity else wanted
                )
            ):
                totals = {
                    name: total + part[name].to_numpy().astype(object) for name, total in totals.items()
                }
                labelled = part
        if labelled is None:
            return {name: [] for name in (label, "quantity", *SUM_COLUMNS)}
        labels = {name: labelled[name].to_pylist() for name in (label, "quantity")}
        return labels | {name: total.tolist() for name, total in totals.items()}

    def _spans_of_sums(self, runs: int) -> list[Span]:
        return [Span(span.start, min(span.stop, runs)) for span in self.spans if span.start < runs]


class MemoryParts(Parts):
    def __init__(self) -> None:
        super().__init__()
        self._parts: dict[tuple[str, Span], pa.Table] = {}

    def _put(self, table: str, span: Span, content: pa.Table) -> None:
        self._parts[table, span] = content

    def _get(self, table: str, span: Span, columns: Sequence[str] | None) -> pa.Table:
        return selected(self._parts[table, span], columns)

"""The columns and metrics that a result has, and finding one by its name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from balance.game import Metric
from balance.game.inference import infers_metrics, metrics_shown
from balance.run.metrics import (
    metric_named,
    with_amounts,
)
from balance.run.tables import RUNS, Span

if TYPE_CHECKING:
    from balance.run.result import Result


class Contents:
    """The columns and metrics of some results that are shown together.

    A game that declares no metrics has one for each column, and for each value of a text, that any of them shows.
    """

    def __init__(self, results: Sequence[Result]) -> None:
        self._results, self._game = results, results[0].game

    def _chunks(self) -> Iterator[pa.Table]:
        return (chunk for result in self._results for chunk in result._chunks(RUNS))

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        shown = metrics_shown(self._game, self._chunks()) if infers_metrics(self._game) else ()
        known = {metric.name: metric for metric in self._game.metrics}
        lists = {one.name for one in self._game.curves}.union(*(result.tables for result in self._results))
        return [
            known.get(metric.name, metric) for metric in shown if metric.name not in lists - known.keys()
        ] or self._game.metrics

    @cached_property
    def schema(self) -> pa.Schema:
        return with_amounts(self._stored_schema(), self._results[0]._items)

    def _stored_schema(self) -> pa.Schema:
        if not infers_metrics(self._game):
            return self._results[0]._tables.read(RUNS, Span(0, 1)).schema
        fields: dict[str, pa.Field] = {}
        for chunk in self._chunks():
            fields |= {one.name: one for one in chunk.schema if one.name not in fields or one.type != "null"}
        return pa.schema(fields.values())


def shown_together(results: Sequence[Result]) -> Sequence[Metric]:
    """Give the results of a study the same metrics, and return those."""
    if infers_metrics(results[0].game):
        contents = Contents(results)
        for result in results:
            result._contents = contents
    return metrics_of(results[0])


def metrics_of(result: Result) -> Sequence[Metric]:
    """List the metrics that a result's summary has by default."""
    return result._contents.metrics


def metric_in(result: Result, text: str) -> Metric:
    """Find a metric, or read an expression over the columns that this very result has."""
    own = next((metric for metric in metrics_of(result) if metric.name == text), None)
    return own or metric_named(result.game, text, result._contents.schema)


def metrics_in(result: Result, texts: Iterable[str]) -> list[Metric]:
    """Do the same for several, and give each once."""
    return list(dict.fromkeys(metric_in(result, text) for text in as_list(texts)))


def as_list(texts: Iterable[str]) -> list[str]:
    """Take one text as a list of one, and not of its letters."""
    return [texts] if isinstance(texts, str) else list(texts)

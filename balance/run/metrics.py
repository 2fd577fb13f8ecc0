"""From a metric's name, or an expression over the columns of `runs`, to a `Metric`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest
from balance.core.expressions import MAX_LENGTH, Kind, Term, parse, restricted
from balance.game import SHARE, UNBOUNDED, Game, Metric
from balance.game.inference import infers_metrics, metrics_shown, trial, value_share
from balance.game.outputs import FAILED
from balance.game.playing import play
from balance.game.rows import breakdown_of
from balance.loading.scenarios import load
from balance.run.tables import item_column

_WHERE = re.compile(r"""((?:[^'"]|'[^']*'|"[^"]*")+?)\s+where\s+(.+)""", re.DOTALL)
_IS_TEXT = "{0} is text, so it has no mean. Ask for the share of one value, as in {0}=VALUE."
_KINDS: dict[Callable[[pa.DataType], bool], Kind] = {
    pa.types.is_boolean: "condition",
    pa.types.is_integer: "number",
    pa.types.is_floating: "number",
    pa.types.is_null: "unknown",
}
_AMOUNT = pa.uint64()
_SCHEMAS: WeakKeyDictionary[Game, pa.Schema] = WeakKeyDictionary()


@dataclass(frozen=True)
class Expression(Metric):
    """A user's own metric: the mean of a `term` over the runs, or its quantile at some `level`."""

    term: Term = field(kw_only=True, compare=False, repr=False)
    level: float | None = None


def metric_named(
    game: Game, name: str, schema: pa.Schema | None = None, horizon: float | None = None
) -> Metric:
    """Find one of a game's metrics, or read an expression. `schema` is that of the runs, where some are at hand."""
    text = str(name).strip()
    metrics = {
        word: one
        for one in game.metrics
        for word in (one.name, one.column if one.value is None else one.name)
    }
    if found := metrics.get(text) or {word.lower(): one for word, one in metrics.items()}.get(text.lower()):
        return found
    if schema is None:
        schema = _with_items(_schema_of(game), text)
    columns = _terms(game, schema)
    if horizon is not None and "lasted" in columns:
        columns["lasted"] = replace(columns["lasted"], bounds=(0.0, horizon))
    if len(text) <= MAX_LENGTH and (parts := _WHERE.fullmatch(text)):
        condition, level = parse(parts[2], columns)
        if condition.kind not in ("condition", "unknown") or level:
            raise InputError(f"In {brief(text, 100)}, a condition must follow where, such as x > 0.")
        return restricted_to(metric_named(game, parts[1], schema, horizon), condition, parts[2])
    column, _, value = (part.strip() for part in text.partition("="))
    if value[:1] not in ("", "=") and column in columns and columns[column].kind in ("text", "unknown"):
        return value_share(column, value)
    if text in columns and columns[text].kind == "text":
        raise InputError(_IS_TEXT.format(text))
    if text in columns and infers_metrics(game):
        return metrics_shown(game, [schema.empty_table().select([text])])[0]
    if not text or (re.fullmatch(r"\w[\w.]*", text) and not columns.keys() & {text, text.lower()}):
        known = dict.fromkeys([*(metric.name for metric in game.metrics), *columns])
        raise InputError(f"The {game.name} game has no metric {brief(name)}. {suggest(text, known)}")
    term, level = parse(text, columns)
    binary = term.kind == "condition" and level is None
    bases = {metric.column: metric.basis for metric in game.metrics}
    basis = {bases.get(column, "model") for column in term.needs}
    return Expression(
        text,
        "share" if binary else term.unit,
        f"Share of runs with {text}" if binary else text if level else f"Mean of {text}",
        basis.pop() if len(basis) == 1 else "model",
        SHARE if binary else term.bounds,
        binary,
        term=term,
        level=level,
    )


def grouping_term(game: Game, by: str, schema: pa.Schema | None = None) -> Term:
    """Read the column or condition that runs are grouped by."""
    columns = _terms(game, _schema_of(game) if schema is None else schema)
    return columns[by] if by in columns else parse(by, columns)[0]


def restricted_to(metric: Metric, condition: Term, words: str) -> Metric:
    """Make the metric `METRIC where WORDS`, which counts only the runs that meet a condition."""
    own = Term(partial(values_in, metric=metric), "number", metric.bounds, needs_of(metric), metric.unit)
    return Expression(
        f"{metric.name} where {words}",
        metric.unit,
        f"{metric.description}, where {words}",
        metric.basis,
        metric.bounds,
        metric.binary,
        higher_is_better=metric.higher_is_better,
        term=restricted(own, condition),
        level=level_of(metric),
    )


def _schema_of(game: Game) -> pa.Schema:
    """Learn the columns from the smallest batch, so that a wrong expression is refused before any work."""
    if game not in _SCHEMAS:
        tables = trial(game) if infers_metrics(game) else play(game, load(game), 0, 0, 1)
        items = (item_column(name, item) for name, own in tables.totals.items() for item in own)
        _SCHEMAS[game] = with_amounts(tables.runs.schema, items)
    return _SCHEMAS[game]


def with_amounts(schema: pa.Schema, items: Iterable[str]) -> pa.Schema:
    """Add a column for each item of a game's `totals`. Such an amount is never negative."""
    return pa.schema([*schema, *(pa.field(name, _AMOUNT) for name in dict.fromkeys(items))])


def _with_items(schema: pa.Schema, text: str) -> pa.Schema:
    """Add the breakdowns' items that an expression names, since a few runs may not have shown them all."""
    names = {*re.findall(r"\w+(?:\.\w+)+", text)} - {*schema.names}
    totals = {one.name.partition(".")[0] for one in schema if one.type == _AMOUNT and "." in one.name}
    of_dicts = [pa.field(name, "f8") for name in names if breakdown_of(name, schema.names)]
    return with_amounts(
        pa.schema([*schema, *of_dicts]), (name for name in names if breakdown_of(name, totals))
    )


def _terms(game: Game, schema: pa.Schema) -> dict[str, Term]:
    terms = {}
    for one in schema:
        kind: Kind = next((kind for is_of, kind in _KINDS.items() if is_of(one.type)), "text")
        terms[one.name] = Term.column(one.name, kind, (0.0, np.inf) if one.type == _AMOUNT else UNBOUNDED)
    for metric in game.metrics:
        if metric.column in schema.names and metric.value is None:
            terms[metric.name] = terms[metric.column] = Term.column(
                metric.column, "condition" if metric.binary else "number", metric.bounds, metric.unit
            )
    return terms


def columns_of(metric: Metric) -> tuple[str, ...]:
    """Name the columns of `runs` to read for a metric: its own, and that which tells of a failed run."""
    return (*needs_of(metric), FAILED)


def needs_of(metric: Metric) -> tuple[str, ...]:
    """Name the columns of `runs` that a metric is made of."""
    return metric.term.needs if isinstance(metric, Expression) else (metric.column,)


def level_of(metric: Metric) -> float | None:
    """Give the level of a quantile, or None for a mean."""
    return metric.level if isinstance(metric, Expression) else None


def is_mean(metric: Metric) -> bool:
    """Tell whether a metric is the mean of a number. A chance or a quantile is not, and no rare event can sway it."""
    return not metric.binary and level_of(metric) is None


def lacks_a_bound(metric: Metric) -> bool:
    """Tell whether a metric is a mean that one run could raise or lower without limit."""
    return is_mean(metric) and not np.isfinite(metric.bounds).all()


def unseen_values(metric: Metric) -> tuple[float, float]:
    """Give the least and most that a metric takes where each count that it reads is 1 in turn, and the others 0."""
    names = list(needs_of(metric))
    values = np.nan_to_num(values_in(pd.DataFrame(np.eye(len(names)), columns=names), metric))
    return float(values.min(initial=0)), float(values.max(initial=0))


def unknown_words(metric: Metric, runs: pd.DataFrame) -> Iterator[str]:
    """Point out each word that its column seems never to hold. It is no error, as another scenario's column may."""
    for column, word in words_of(metric):
        is_closed = runs[column].dtype == "category"
        known = list(runs[column].cat.categories if is_closed else runs[column].dropna().unique()[:1000])
        if (
            word
            and known
            and word not in known
            and (is_closed or get_close_matches(word, known, cutoff=0.85))
        ):
            yield f"In {brief(metric.name, 100)}, {column} is never {brief(word)}. {suggest(word, known)}"


def words_of(metric: Metric) -> tuple[tuple[str, str], ...]:
    """List each text column that a metric compares with a word, and that word."""
    if isinstance(metric, Expression):
        return metric.term.words
    return () if metric.value is None else ((metric.column, metric.value),)


def values_in(runs: pd.DataFrame, metric: Metric) -> NDArray[np.float64]:
    """Give each run's value of a metric, which is NaN where it has no data, or the run failed."""
    if isinstance(metric, Expression):
        values = metric.term.values(runs)
    else:
        column = runs[metric.column]
        if metric.value is None and pd.api.types.infer_dtype(column) == "string" and column.notna().any():
            raise InputError(_IS_TEXT.format(metric.column))
        values = (column if metric.value is None else column == metric.value).to_numpy(float, na_value=np.nan)
    return np.where(runs[FAILED].isna(), values, np.nan) if FAILED in runs else values


def known_values(runs: pd.DataFrame, metric: Metric) -> NDArray[np.float64]:
    """Give the same, but with no data for a text that is None, which a share of all runs counts as another value."""
    values = values_in(runs, metric)
    return values if metric.value is None else np.where(runs[metric.column].isna(), np.nan, values)

"""From a metric's name, or an expression over the columns of `runs`, to a `Metric`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest
from balance.core.expressions import Term, parse
from balance.game import SHARE, Game, Metric
from balance.game.playing import play
from balance.loading.scenarios import load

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
    metrics = {word.lower(): metric for metric in game.metrics for word in (metric.column, metric.name)}
    if text.lower() in metrics:
        return metrics[text.lower()]
    columns = _terms(game, _schema_of(game) if schema is None else schema)
    if horizon is not None and "lasted" in columns:
        columns["lasted"] = replace(columns["lasted"], bounds=(0.0, horizon))
    if not text or (text.isidentifier() and not columns.keys() & {text, text.lower()}):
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


def _schema_of(game: Game) -> pa.Schema:
    """Learn the columns from the smallest batch, so that a wrong expression is refused before any work."""
    if game not in _SCHEMAS:
        _SCHEMAS[game] = play(game, load(game), 0, 0, 1).runs.schema
    return _SCHEMAS[game]


def _terms(game: Game, schema: pa.Schema) -> dict[str, Term]:
    terms = {}
    for one in schema:
        numeric = pa.types.is_integer(one.type) or pa.types.is_floating(one.type)
        terms[one.name] = Term.column(
            one.name, "condition" if pa.types.is_boolean(one.type) else "number" if numeric else "text"
        )
    for metric in game.metrics:
        if metric.column in schema.names:
            terms[metric.name] = terms[metric.column] = Term.column(
                metric.column, "condition" if metric.binary else "number", metric.bounds, metric.unit
            )
    return terms


def columns_of(metric: Metric) -> tuple[str, ...]:
    """Name the columns of `runs` that a metric reads."""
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
    names = list(columns_of(metric))
    values = np.nan_to_num(values_in(pd.DataFrame(np.eye(len(names)), columns=names), metric))
    return float(values.min(initial=0)), float(values.max(initial=0))


def unknown_words(metric: Expression, runs: pd.DataFrame) -> Iterator[str]:
    """Point out each word that its column cannot hold. It is no error, as another scenario's column may."""
    for column, word in metric.term.words:
        known = list(runs[column].cat.categories) if runs[column].dtype == "category" else []
        if word and known and word not in known:
            yield f"In {brief(metric.name, 100)}, {column} is never {brief(word)}. {suggest(word, known)}"


def values_in(runs: pd.DataFrame, metric: Metric) -> NDArray[np.float64]:
    """Give each run's value of a metric, which is NaN where it has no data."""
    if isinstance(metric, Expression):
        return metric.term.values(runs)
    return np.asarray(runs[metric.column].to_numpy(float))

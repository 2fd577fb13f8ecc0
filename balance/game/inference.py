"""Inferring a game's metrics and curves from what it returns, and picking out those with a role."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from balance.calling.supervisor import supervised
from balance.core.errors import InputError, RunFailed
from balance.game.batches import SHARE, UNBOUNDED, Curve, Metric, Tables
from balance.game.playing import game_context, play
from balance.scenario.model import Scenario
from balance.scenario.parameters import declarations

if TYPE_CHECKING:
    import pyarrow as pa

    from balance.game.base import Game

MAX_VALUES = 50
"""The most values of one text that get a share, which are the commonest."""
_TRIAL_RUNS, _TRIAL_SECONDS = (4, 32, 256, 2048), 0.1
_FEATURED_CURVES = 3
_TRIALS: WeakKeyDictionary[Game, Tables] = WeakKeyDictionary()


def infers_metrics(game: Game) -> bool:
    """Tell whether a game declares no metrics, so that each result has those that its own runs show."""
    return isinstance(type(game).metrics, cached_property) and not game._has_own_metrics


def trial(game: Game) -> Tables:
    """Simulate the defaults briefly, to learn what a game returns. More runs follow while some key has had no data."""
    if game not in _TRIALS:
        for runs in _TRIAL_RUNS:
            started, tables = time.perf_counter(), _tried(game, runs)
            shape = getattr(tables, "shape", None)
            is_known = not shape or (shape.keys and shape.kinds.keys() >= {*shape.keys})
            if is_known or time.perf_counter() - started > _TRIAL_SECONDS:
                break
        if shape and not shape.keys:  # every run failed, so the first one's error is raised
            with supervised(keep_going=False):
                tables = _tried(game, 1)
        with game_context(game):
            for metric in () if infers_metrics(game) else game.metrics:
                if metric.column not in tables.runs.column_names:
                    raise InputError(f"it returns no column {metric.column!r} for the metric {metric.name}")
        _TRIALS[game] = tables
    return _TRIALS[game]


def _tried(game: Game, runs: int) -> Tables:
    """Play the defaults with the usual seed. If a run fails, others will do, as the user's own job may not meet it."""
    some = partial(play, game, game.scenario.build({}), 1, check=True)
    try:
        return some(0, runs)
    except RunFailed as error:
        with suppress(RunFailed):
            return some(0, error.run) if error.run else some(1, 2)
        raise


def inferred_metrics(game: Game) -> Sequence[Metric]:
    """Make the metrics that a trial shows. A key that was always None has none yet, as its kind is unknown."""
    runs = trial(game).runs
    if not (
        found := metrics_shown(game, [runs.select([one.name for one in runs.schema if one.type != "null"])])
    ):
        with game_context(game):
            raise InputError(
                "it returns nothing to measure. Return a number, or true or false, for each run, "
                'as in {"gold": gold}'
            )
    return found


def metrics_shown(game: Game, chunks: Iterable[pa.Table]) -> list[Metric]:
    """Make a metric of each column of some `runs`, or of each value of a text column. Survival comes first."""

    from balance.game.outputs import FAILED

    types: dict[str, pa.DataType] = {}
    texts = defaultdict[str, Counter[str]](Counter)
    for chunk in chunks:
        for name in [name for name in chunk.column_names if name not in ("run", FAILED)]:
            if types.get(name, "null") == "null":
                types[name] = chunk[name].type
            if chunk[name].type == "string":
                counted = chunk[name].drop_null().value_counts().to_pylist()
                texts[name].update({one["values"]: one["counts"] for one in counted})
    found = [one for name, kind in types.items() for one in _metrics(game, name, kind, texts[name])]
    return sorted(found, key=lambda metric: metric.name != "survival")


def _metrics(game: Game, column: str, kind: pa.DataType, texts: Counter[str]) -> Iterator[Metric]:
    import pyarrow as pa

    head, _, item = column.replace("_", " ").partition(".")
    words = f"{head} ({item})" if item else head
    if kind == "string":
        commonest = sorted(texts, key=lambda text: (-texts[text], text))[:MAX_VALUES]
        yield from (value_share(column, text) for text in sorted(commonest))
    elif kind == "bool" and column == "survived":
        yield Metric(
            "survival", "share", "Share that survive", "model", SHARE, True, column, higher_is_better=True
        )
    elif kind == "bool":
        yield Metric(column, "share", f"Share with {words}", "model", SHARE, True, column)
    elif column == "lasted" and game.horizon:
        yield Metric(column, _time_unit(game), f"Mean {_time_unit(game)} lasted")
    elif not (pa.types.is_dictionary(kind) or pa.types.is_nested(kind)):
        yield Metric(column, "", f"Mean {words}", bounds=UNBOUNDED)


def value_share(column: str, text: str) -> Metric:
    """Make the metric `column=text`: the share of runs in which a text column has that value."""
    description = f"Share whose {column.replace('_', ' ')} is {text}"
    return Metric(f"{column}={text}", "share", description, "model", SHARE, True, column, value=text)


def _time_unit(game: Game) -> str:
    return (declarations(game.scenario)[game.horizon].unit or game.horizon) if game.horizon else "step"


def inferred_curves(game: Game) -> Sequence[Curve]:
    """Make a curve of survival, and of each output that is a list of numbers."""
    from balance.game.outputs import CURVES

    tables = trial(game)
    series = getattr(tables, "series", {})
    listed = tables.details[CURVES].column_names[2:] if CURVES in tables.details else []
    return [
        curve_named(game, name, name in series and series[name].dtype == bool, place < _FEATURED_CURVES)
        for place, name in enumerate(dict.fromkeys([*series, *listed]))
    ]


def curve_named(game: Game, name: str, binary: bool = False, featured: bool = False) -> Curve:
    return Curve(name, name.replace("_", " ").capitalize(), binary, UNBOUNDED, _time_unit(game), featured)


def goal_of(game: Game) -> str:
    """Name the binary metric that tells a won run from a lost one: the declared goal, or else survival."""
    metrics = sorted(game.metrics, key=lambda metric: not metric.goal)
    return next(
        (metric.name for metric in metrics if metric.goal or (metric.column == "survived" and metric.binary)),
        "",
    )


def usual_metric(game: Game) -> str:
    """Name the metric that a study explains if it is given none."""
    names = [metric.name for metric in game.metrics]
    return "survival" if "survival" in names else names[0]


def featured_curves(game: Game) -> list[str]:
    """Name the curves that a gate or a comparison draws."""
    return [curve.name for curve in game.curves if curve.featured]


def time_unit(game: Game) -> str:
    """Give the unit of the timeline's times."""
    return next((curve.time_unit for curve in game.curves), "time")


def blockers(game: Game, scenario: Scenario) -> Sequence[str]:
    """Say what leaves a scenario's metrics without data, if the game's forecast knows."""
    try:
        return getattr(game.forecast(scenario), "blockers", ())
    except InputError:  # the game has no forecast
        return ()

"""Calling a game's `simulate`, and inferring its metrics and curves from what it returns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from balance.core.errors import InputError
from balance.core.user_code import error_context, place_of
from balance.game import columns
from balance.game.batches import SHARE, UNBOUNDED, Batch, Curve, Metric, Tables
from balance.scenario.model import Scenario
from balance.scenario.parameters import declarations

if TYPE_CHECKING:
    from balance.game.base import Game

_TRIAL_RUNS = 4
_FEATURED_CURVES = 3
_TRIALS: WeakKeyDictionary[Game, columns.Columns] = WeakKeyDictionary()


def play(game: Game, scenario: Scenario, seed: int, start: int, stop: int) -> Tables:
    """Simulate the runs from `start` to `stop` - 1."""
    import pyarrow as pa

    batch = Batch(seed, range(start, stop))
    with error_context(*place_of(game.simulate)):
        returned = game.simulate(scenario, batch)
        if isinstance(returned, Tables):
            return returned
        found = columns.checked(returned, len(batch), _horizon(game, scenario))
    like = _trial(game)
    with error_context(*place_of(game.simulate)):
        columns.require_alike(found, like)
    times, curves = columns.timeline({name: found[name] for name in like}, _horizon(game, scenario))
    series = np.stack(list(curves.values()), axis=-1) if curves else np.zeros((0, len(times), 0))
    runs = {"run": np.arange(start, stop)} | {name: found[name] for name in like if found[name].ndim == 1}
    return Tables(pa.table(runs), {}, times, columns.sums(series))


def _horizon(game: Game, scenario: Scenario) -> int | None:
    return None if game.horizon is None else math.ceil(getattr(scenario, game.horizon))


def _trial(game: Game) -> columns.Columns:
    """Simulate the defaults briefly, to learn the columns, and that runs are independent."""
    if game not in _TRIALS:
        scenario = game.scenario.build({})
        with error_context(*place_of(game.simulate)):
            horizon = _horizon(game, scenario)
            together = columns.checked(
                game.simulate(scenario, Batch(0, range(_TRIAL_RUNS))), _TRIAL_RUNS, horizon
            )
            draws = columns.global_draws()
            apart = columns.checked(game.simulate(scenario, Batch(0, range(1, 3))), 2, horizon)
            columns.require_alike(apart, together)
            columns.require_repeated({name: values[1:3] for name, values in together.items()}, apart, draws)
            for metric in () if isinstance(type(game).metrics, cached_property) else game.metrics:
                if np.ndim(together.get(metric.column, 0)) != 1:
                    raise InputError(f"it returns no column {metric.column!r} for the metric {metric.name}")
        _TRIALS[game] = together
    return _TRIALS[game]


def _time_unit(game: Game) -> str:
    return (declarations(game.scenario)[game.horizon].unit or game.horizon) if game.horizon else "time"


def inferred_metrics(game: Game) -> Sequence[Metric]:
    """Make a metric of each column that has one value for each run, with survival first."""
    found = [_metric(game, name, one.dtype == bool) for name, one in _trial(game).items() if one.ndim == 1]
    if not found:
        raise InputError(
            f"The game {game.name} returns only timelines. Add a column with one value for each run."
        )
    return sorted(found, key=lambda metric: metric.name != "survival")


def _metric(game: Game, column: str, binary: bool) -> Metric:
    words = column.replace("_", " ")
    if column == "survived":
        return Metric(
            "survival",
            "share",
            "Share that survive",
            bounds=SHARE,
            binary=True,
            stored_as=column,
            higher_is_better=True,
        )
    if binary:
        return Metric(column, "share", f"Share with {words}", bounds=SHARE, binary=True, stored_as=column)
    if column == "lasted" and game.horizon:
        return Metric(column, _time_unit(game), f"Mean {_time_unit(game)} lasted")
    return Metric(column, "", f"Mean {words}", bounds=UNBOUNDED)


def inferred_curves(game: Game) -> Sequence[Curve]:
    """Make a curve of survival, and of each column that has a value for each time."""
    curves = columns.timeline(_trial(game), _horizon(game, game.scenario.build({})))[1]
    return [
        Curve(
            name,
            name.replace("_", " ").capitalize(),
            values.dtype == bool,
            UNBOUNDED,
            _time_unit(game),
            featured=place < _FEATURED_CURVES,
        )
        for place, (name, values) in enumerate(curves.items())
    ]


def goal_of(game: Game) -> str:
    """Name the binary metric that tells a won run from a lost one: the declared goal, or else survival."""
    metrics = sorted(game.metrics, key=lambda metric: not metric.goal)
    return next((metric.name for metric in metrics if metric.goal or metric.column == "survived"), "")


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

"""Playing a batch of any game, and holding a user's game to its promise that the same seed gives the same run."""

from __future__ import annotations

import json
import math
import os
import re
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from balance.calling.runs import Failure, Order, call_batch, call_batches_of_one
from balance.calling.supervisor import Supervisor, supervised
from balance.calling.user_code import error_context, place_of
from balance.core.errors import InputError, RunFailed, brief
from balance.core.privacy import home_folder, masked, shown, without_folders
from balance.document.blocks import command
from balance.game.batches import Batch, Tables
from balance.scenario.model import Scenario, differences

if TYPE_CHECKING:
    import pyarrow as pa

    from balance.game.base import Game

_FIRST_REPEATED, _REPEAT_EVERY = 8, 50
_TELLING_LINE = re.compile(r"^\W*(?:[\w.]*(?:error|exception)\b|.*\bpanic).*", re.IGNORECASE | re.MULTILINE)


def play(game: Game, scenario: Scenario, seed: int, start: int, stop: int, *, check: bool = False) -> Tables:
    """Simulate the runs from `start` to `stop` - 1. `check` repeats some of them even if the game is resumable."""
    runs = range(start, stop)
    if game.resumable and not check:
        return _tables(game, scenario, Order(seed, runs), _simulated(scenario, seed, game, runs))
    with supervised() as supervisor:
        order, apart = Order(seed, runs, supervisor.keep_going), runs_apart(game, supervisor)
        tables = _played(game, scenario, order, supervisor, apart)
        if not (changed := _changed_on_repeat(game, scenario, order, supervisor, apart, tables)):
            return tables
        advice = game._repeatable_by
        could_be_the_copy = (
            apart and supervisor.timeout is None and game._travels and not _has_failures(tables.runs)
        )
        here = partial(_played, game, scenario, order, supervisor, apart=False)
        if could_be_the_copy and not difference(tables := here(), here()):
            if not (game._imports and game._by_run):
                supervisor.pool.keep_here(
                    game, "gives other results in another process, as a loop over a set would"
                )
                return tables
            advice = "It does so in each new process, as it would if it looped over a set of texts. Sort such a set"
    some = _runs_to_repeat(runs)
    with game_context(game):
        raise InputError(
            f"it is not repeatable: {brief(changed)} changed when the runs from {some[0]} to {some[-1]} of "
            f"{scenario.name} were played again with the same seed. {advice}"
        )


def runs_apart(game: Game, supervisor: Supervisor) -> bool:
    """Tell whether a game that is not resumable is played in other processes."""
    return supervisor.pool.is_spread or supervisor.watches_each_run or (supervisor.isolated and game._by_run)


def _played(game: Game, scenario: Scenario, order: Order, supervisor: Supervisor, apart: bool) -> Tables:
    return _tables(game, scenario, order, game._returned(scenario, order, supervisor, apart))


def _simulated(scenario: Scenario, seed: int, game: Game, runs: range) -> Any:
    with error_context(*place_of(game.simulate)):
        return _simulated_as_is(scenario, seed, game, runs)


def _simulated_as_is(scenario: Scenario, seed: int, game: Game, runs: range) -> Any:
    return game.simulate(scenario, Batch(seed, runs))


def returned_by_batch(
    game: Game, scenario: Scenario, order: Order, supervisor: Supervisor, apart: bool
) -> Any:
    """Call a batch game: once, or else for each run if runs are guarded or it draws from a global generator."""
    code = (game, game._imports)
    if not supervisor.watches_each_run:
        whole = supervisor.call(
            game, call_batch, code, partial(_simulated, scenario, order.seed), order, apart=apart
        )
        if whole is not NotImplemented:
            return whole
    return supervisor.call(
        game, call_batches_of_one, code, partial(_simulated_as_is, scenario, order.seed), order, apart=apart
    )


def game_context(game: Game) -> AbstractContextManager[None]:
    """Put an error in what a game returned down to the game's file."""
    return error_context(*game._place())


def _tables(game: Game, scenario: Scenario, order: Order, returned: Any) -> Tables:
    from balance.game import outputs

    if isinstance(returned, Tables):
        return returned
    horizon = None if game.horizon is None else math.ceil(getattr(scenario, game.horizon))
    if not isinstance(returned, list) or not all(isinstance(one, dict | Failure) for one in returned):
        with game_context(game):
            return outputs.of_columns(returned, order.runs, horizon)
    for place, row in enumerate(returned):
        if isinstance(row, Failure):
            if not order.keep_going:
                error = RunFailed(_failure_message(scenario, order.seed, order.runs[place], row))
                error.run = order.runs[place]
                raise error
            returned[place] = Failure(_in_one_line(game, row))
    with game_context(game):
        return outputs.of_rows(returned, order.runs.start, horizon)


def _in_one_line(game: Game, failure: Failure) -> str:
    """Word a failure for the result, which may be shared, and so names no private folder."""
    told = _TELLING_LINE.search(failure.detail) if failure.kind in ("exit", "crash") else None
    text = f"{failure.cause}: {told[0].strip()[:300]}" if told else failure.cause
    return without_folders(text, game._source or ".", home_folder() / "file")


def repeat_command(scenario: Scenario, seed: int, run: int, *, is_shared: bool = False) -> str:
    """Give the command, or for a game that has no file the call, that plays one run of a user's game alone.

    One that `is_shared`, in a report, names no private folder.
    """
    game: Game = scenario._played_by  # type: ignore[attr-defined]
    changes = {key: new for key, (_, new) in differences(game.scenario().values(), scenario.values()).items()}
    changes = masked(changes) if is_shared else changes
    if not game._source:
        return f"balance.replay(balance.load(game, {changes}), {run}, seed={seed})"
    source = shown(game._source) if is_shared else game._source.removeprefix(f"{Path.cwd()}{os.sep}")
    sets = [word for key, value in changes.items() for word in ("--set", f"{key}={_as_typed(value)}")]
    return command("replay", source, run, "--seed", seed, *sets).text


def _failure_message(scenario: Scenario, seed: int, run: int, failure: Failure) -> str:
    (own,) = Order(seed, range(run, run + 1)).seeds()
    lines = [
        f"Run {run} of {scenario.name} failed, with the seed {own} for that run: {failure.cause}.",
        failure.detail,
        f"To repeat it alone: {repeat_command(scenario, seed, run)}",
        "To list failed runs and go on, give --keep-going (keep_going=True).",
    ]
    return "\n".join(filter(None, lines))


def _as_typed(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def _runs_to_repeat(runs: range) -> range:
    """Choose the last runs of a batch: as many as it has of a job's first few runs, and of every fiftieth."""
    count = len(range(runs.start, min(runs.stop, _FIRST_REPEATED)))
    count += runs.stop // _REPEAT_EVERY - runs.start // _REPEAT_EVERY
    return runs[len(runs) - min(count, max(1, len(runs) - 1)) :]


def _has_failures(runs: pa.Table) -> bool:
    from balance.game.outputs import FAILED

    return FAILED in runs.column_names and runs[FAILED].null_count < len(runs)


def _changed_on_repeat(
    game: Game, scenario: Scenario, order: Order, supervisor: Supervisor, apart: bool, tables: Tables
) -> str:
    """Play a batch's last runs again, here unless they must be timed, and name an output that changed, if any."""
    some = _runs_to_repeat(order.runs)
    if not some or (apart and _has_failures(tables.runs[-len(some) :])):
        return ""  # a run that failed could hang or crash this process
    again = _played(
        game, scenario, order._replace(runs=some), supervisor, apart=supervisor.timeout is not None
    )
    return difference(tables, again)


def difference(batch: Tables, again: Tables) -> str:
    """Name an output in which some runs that were played `again` differ from the last of their `batch`, if any."""
    from balance.game.rows import differing_column, rows_of

    start, stop = again.runs["run"][0].as_py(), again.runs["run"][-1].as_py() + 1
    if column := differing_column(again.runs, rows_of(batch.runs, start, stop)):
        return column
    none = again.runs.select(["run"]).slice(0, 0)
    for name in {**batch.details, **again.details}:
        if differing_column(
            again.details.get(name, none), rows_of(batch.details.get(name, none), start, stop)
        ):
            return name
    for name, rows in getattr(again, "series", {}).items():
        earlier = getattr(batch, "series", {}).get(name, ())
        if 0 < len(rows) <= len(earlier) and not np.array_equal(rows, earlier[-len(rows) :]):
            return str(name)
    return ""

"""Building a plan greedily, one best move at a time, and confirming it on fresh runs."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from balance.core.errors import InputError, whole_number
from balance.game import Changes, Metric
from balance.game.inference import blockers
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_SEED, MIN_RUNS_FOR_A_VERDICT
from balance.run import store
from balance.run.estimates import estimate_of
from balance.run.manifest import Manifest, report_manifest
from balance.run.metrics import is_mean, metric_named
from balance.run.options import ReportOptions, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result
from balance.run.viewed import Viewed
from balance.run.workers import Cell, Workers
from balance.scenario.model import Scenario, differences
from balance.stats.intervals import RARE_EVENT_RUNS
from balance.studies.advise.race import Objective, Standing, offered, race
from balance.studies.space import assumed_dimensions, evaluate, point, unit_sample

START = "As it is"
MAX_STEPS, MAX_MOVE_RUNS = 50, 100_000
_USUAL_RUNS_SHARE, _MAX_USUAL_RUNS = 0.2, 1000
_CONFIRMING_FACTOR = 2
_MODELS, _MODEL_RUNS_DIVISOR = 16, 8
_SEED_STRIDE = 1_000_003


@dataclass(frozen=True, repr=False)
class Advice(Viewed):
    """The result of `advise`. `plan` lists the moves taken, in order, and `scenario` is `start` after them.

    `moves` lists every possible first move, best first, with its `gain`, that gain's interval (`low`, `high`) and its
    `runs`. A gain is positive when the metric improves, even if that means that it falls.
    """

    start: Scenario
    scenario: Scenario
    metric: Metric
    minimize: bool
    moves: pd.DataFrame
    plan: list[str]
    seed: int
    notes: list[str]
    caveats: list[str]
    _plays: pd.DataFrame
    folder: Path | None = None
    _manifest: Manifest = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)

    def summary(self) -> pd.DataFrame:
        """Return a row for the start, each `step` of the plan and each alternative, all simulated on a fresh seed.

        Each has the metric's `estimate` and its `gain` over the start. A step also has the number of plausible
        `models` (sets of assumed values) that were tried, and the number in which it `helps`.
        """
        return self._plays.copy()

    @property
    def changes(self) -> dict[str, Any]:
        """The keys that the plan changes, with their new values."""
        return {
            key: new for key, (_, new) in differences(self.start.values(), self.scenario.values()).items()
        }

    @property
    def confirmed(self) -> bool:
        """Whether the whole plan's gain was significant on the fresh seed."""
        return bool(self.plan) and bool(self._plays.iloc[len(self.plan)]["gain_low"] > 0)


@takes_options
def advise(
    scenario: ScenarioLike,
    *,
    metric: str | None = None,
    steps: int | None = None,
    minimize: bool | None = None,
    moves: Callable[[Any], Changes] | None = None,
    **options: Unpack[ReportOptions],
) -> Advice:
    """Find what to do next: rank the game's moves, take the best, repeat, and confirm the plan on a fresh seed.

    Args:
        metric: The metric to improve. By default the game chooses.
        steps: The most moves to take; by default the game's choice. The search stops when no move helps significantly.
        minimize: Whether lower is better. It is required for an expression, and for any metric whose
            direction the game does not declare.
        moves: In place of the game's, a function from a scenario to `{"a move's name": {key: value}}`.
        runs: The most runs that one move gets in a race.
        out: The folder gets the report and the advised scenario.
    """
    start, seed = load(scenario), seed_from(options)
    game = game_of(start)
    offer = game.moves(start)
    steps = whole_number("steps", offer.steps if steps is None else steps, 1, MAX_STEPS)
    usual = min(_MAX_USUAL_RUNS, int(_USUAL_RUNS_SHARE * game.default_runs))
    runs = whole_number(
        "runs",
        max(usual, MIN_RUNS_FOR_A_VERDICT) if options["runs"] is None else options["runs"],
        MIN_RUNS_FOR_A_VERDICT,
        MAX_MOVE_RUNS,
    )
    measured = metric_named(game, metric or offer.metric or game.metrics[0].name)
    objective = _objective(start, measured, minimize)
    manifest = report_manifest("advice", start, measured.name, objective.minimize, steps, seed)
    warn(start.notes)

    seeds = ((seed + count * _SEED_STRIDE) % MAX_SEED for count in itertools.count())
    with workers_from(options) as workers:
        folder = store.folder_for(options["out"], f"{start.name} advice", manifest)
        plan, first = _search(start, moves or _game_moves, objective, steps, runs, seeds, workers)
        others = {name: start.changed(values, "advice") for name, values in offer.alternatives.items()}
        plays = _confirm([(START, start), *plan], others, objective, runs, seeds, workers)
    last = plan[-1][1] if plan else start
    return Advice(
        start,
        last,
        measured,
        objective.minimize,
        first,
        [name for name, _ in plan],
        seed,
        list(start.notes),
        [*blockers(game, start), *offer.caveats],
        plays,
        folder,
        manifest,
    )


def _game_moves(scenario: Scenario) -> Changes | None:
    return game_of(scenario).moves(scenario).changes


def _objective(start: Scenario, metric: Metric, minimize: bool | None) -> Objective:
    """Take the direction from the caller, or else from the game. It is never guessed."""
    if minimize is None and metric.higher_is_better is None:
        raise InputError(
            f"Is more of {metric.name} better, or less? Say --maximize or --minimize (minimize= in Python)."
        )
    minimize, game = not metric.higher_is_better if minimize is None else minimize, game_of(start)
    # The game's guide measures progress towards a win, so it would mislead a search for anything else.
    to_win = metric.binary and metric.higher_is_better and not minimize
    guide = game.moves(start).guide if to_win else ""
    return Objective(metric, minimize, metric_named(game, guide) if guide else None)


def _search(
    start: Scenario,
    offer: Callable[[Any], Changes | None],
    objective: Objective,
    steps: int,
    runs: int,
    seeds: Iterator[int],
    workers: Workers,
) -> tuple[list[tuple[str, Scenario]], pd.DataFrame]:
    """Return the moves taken, each with the scenario after it, and the table of first moves."""
    plan: list[tuple[str, Scenario]] = []
    current, first = start, _move_rows(start, {}, {})
    while len(plan) < steps and (entrants := offered(current, offer)):
        standings, finalists = race(current, entrants, objective, runs, next(seeds), workers)
        first = first if plan else _move_rows(start, entrants, standings)
        # The race's estimates have selection bias, so its best moves are checked on another seed.
        before, *afters = evaluate(
            [current, *map(entrants.__getitem__, finalists)], runs, next(seeds), workers, "Checking"
        )
        if (winner := _winner(objective, before, dict(zip(finalists, afters, strict=True)))) is None:
            break
        current = entrants[winner]
        plan.append((winner, current))
    return plan, first


def _winner(objective: Objective, before: Result, afters: Mapping[str, Result]) -> str | None:
    """Choose the largest significant gain. If there is none and most runs are lost, use the guide's gain."""
    gains = {name: objective.gain(before, after) for name, after in afters.items()}
    if (
        not any(gain.low > 0 for gain in gains.values())
        and objective.guide
        and estimate_of(before, objective.metric).high < 0.5
    ):
        gains = {
            name: objective.guide_gain(before, afters[name])
            for name, gain in gains.items()
            if gain.estimate >= 0
        }
    return max(
        (name for name, gain in gains.items() if gain.low > 0),
        key=lambda name: gains[name].estimate,
        default=None,
    )


def _move_rows(
    start: Scenario, entrants: Mapping[str, Scenario], standings: Mapping[str, Standing]
) -> pd.DataFrame:
    facts = game_of(start).moves(start).facts
    before = facts(start)
    rows = [
        (name, *one.gain, one.runs, *(value - before[fact] for fact, value in facts(entrants[name]).items()))
        for name, one in standings.items()
    ]
    return pd.DataFrame(rows, columns=["move", "gain", "low", "high", "runs", *before])


def _confirm(
    path: Sequence[tuple[str, Scenario]],
    others: Mapping[str, Scenario],
    objective: Objective,
    runs: int,
    seeds: Iterator[int],
    workers: Workers,
) -> pd.DataFrame:
    """Simulate the start, each step and the alternatives on a fresh seed, and tabulate them."""
    plays = [*path, *others.items()]
    seed = next(seeds)
    cells = [Cell(one, seed, keep_details=False) for _, one in plays]
    counts = [_CONFIRMING_FACTOR * runs] * len(plays)
    if len(path) > 1 and is_mean(
        objective.metric
    ):  # a gain's interval allows for no run worse than those seen
        counts[0] = counts[len(path) - 1] = max(counts[0], RARE_EVENT_RUNS)
    workers.fill(list(zip(cells, counts, strict=True)), "Confirming")
    results = list(map(Cell.result, cells, counts))
    by_model = _step_gains(
        [one for _, one in path],
        objective,
        max(MIN_RUNS_FOR_A_VERDICT, runs // _MODEL_RUNS_DIVISOR),
        seeds,
        workers,
    )
    rows = []
    for step, ((name, _), result) in enumerate(zip(plays, results, strict=True)):
        gains = [model[step - 1] for model in by_model] if 0 < step < len(path) else []
        found = (
            *estimate_of(result, objective.metric),
            *objective.gain(cells[0].result(result.count), result),
        )
        rows.append(
            (
                name,
                step if step < len(path) else math.nan,
                *found,
                result.count,
                len(gains),
                sum(gain > 0 for gain in gains),
            )
        )
    columns = "play step estimate low high gain gain_low gain_high runs models helps"
    return pd.DataFrame(rows, columns=columns.split())


def _step_gains(
    path: Sequence[Scenario], objective: Objective, runs: int, seeds: Iterator[int], workers: Workers
) -> list[list[float]]:
    """Estimate each step's gain under other plausible values of the assumptions, each set with its own seed."""
    try:
        space = assumed_dimensions(*path) if len(path) > 1 else []
    except InputError:  # the game assumes nothing
        space = []
    gains = []
    for row in unit_sample("sobol", len(space), _MODELS, next(seeds)) if space else ():
        results = evaluate(
            [one.changed(point(space, row)) for one in path], runs, next(seeds), workers, "", quiet=True
        )
        gains.append([objective.gain(*pair).estimate for pair in itertools.pairwise(results)])
    return gains

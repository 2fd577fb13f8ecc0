"""Which runs are the worst, median and best, and which conditions predict a lost run."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from balance.core.errors import InputError, brief
from balance.game.inference import goal_of
from balance.run.metrics import metric_named
from balance.run.result import Result, report_of
from balance.stats.intervals import Estimate, mean_interval, proportion
from balance.stats.moments import Moments
from balance.stats.subgroups import Rule, covers, find_rules
from balance.studies.sweep.result import Sweep, estimates_of, swept_keys

_MAX_RUNS = 40_000
_MIN_LOST = 10
_MAX_CELL_RUNS, _MIN_CELL_RUNS, _MIN_CELLS = 1000, 10, 4


def notable_runs(result: Result) -> dict[str, int]:
    """Number the `worst`, `median` and `best` runs by the game's ranking and, if any was lost, a typical `defeat`.

    That is the median of the lost runs, or of those with the commonest `ending` if the game has that column.
    """
    if not (ranking := report_of(result).ranking):
        raise InputError(f"The game {result.game.name} does not rank its runs: give a run's number.")
    won = metric_named(result.game, goal).column if (goal := goal_of(result.game)) else ""
    wanted = list(dict.fromkeys(["run", "ending", won, *ranking]))
    runs = pd.concat(chunk.filter(wanted) for chunk in result.chunks("runs"))
    keys = [key for key in ranking if key in runs]
    ranked = runs.sort_values([*keys, "run"], ascending=[*map(ranking.__getitem__, keys), True])
    lost = ranked[~ranked[won].astype(bool)] if won in ranked else ranked[:0]
    if len(lost) and "ending" in lost:
        lost = lost[lost["ending"] == lost["ending"].mode().iloc[0]]
    picks = {"worst": ranked[:1], "median": ranked[len(ranked) // 2 :], "best": ranked[-1:]}
    picks["defeat"] = lost[len(lost) // 2 :]
    return {name: int(rows["run"].iloc[0]) for name, rows in picks.items() if len(rows)}


def run_named(result: Result, run: int | str) -> int:
    """Convert "worst", "median", "best" or a number in text to a run's number."""
    if not isinstance(run, str):
        return run
    if (word := run.strip().lower()).removeprefix("-").isdecimal():
        return int(word[:30])
    if word not in ("worst", "median", "best", "defeat"):
        raise InputError(
            f"The run {brief(run)} is unknown: give its number, or worst, median, best or defeat."
        )
    if word not in (picks := notable_runs(result)):
        raise InputError("No run was lost, so there is no defeat to replay. Try worst.")
    return picks[word]


def checked_rules(result: Result) -> Iterator[tuple[Rule, float, Estimate, Estimate]]:
    """Find rules that predict a lost run on the even-numbered runs, and yield those that hold on the odd ones.

    Each rule comes with the share of the odd runs that it covers, and the loss rates inside and outside it. A later
    rule applies only to the runs that the earlier rules do not cover.
    """
    game = result.game
    runs = next(itertools.islice(result.chunks("runs"), 1)).head(_MAX_RUNS)
    lost = ~runs[metric_named(game, goal_of(game)).column].to_numpy(bool)
    columns = [name for name in report_of(result).causes() if name in runs]
    even, odd = ({name: runs[name].to_numpy()[half::2] for name in columns} for half in (0, 1))
    left = np.ones(len(lost) // 2, bool)
    for rule in find_rules(even, lost[::2]) if lost[::2].sum() >= _MIN_LOST else ():
        inside = covers(rule, odd) & left
        within, rest = (
            proportion(int(lost[1::2][mask].sum()), int(mask.sum())) for mask in (inside, left & ~inside)
        )
        if within.low > rest.high:
            yield rule, float(inside.mean()), within, rest
            left &= ~inside


def failing_regions(sweep: Sweep) -> Iterator[tuple[Rule, int, Estimate, Estimate]]:
    """Find regions of the swept parameters where runs are lost: fitted on even runs, and validated on odd ones.

    Each rule comes with its number of cells, and the loss rates inside and outside it. Cells share their random
    numbers, so the sampling unit is the run's number, whose value is its loss rate over the region's cells.
    """
    goal, count = goal_of(sweep.game), min(_MAX_CELL_RUNS, *(cell.count for cell in sweep))
    if (
        not goal
        or len(sweep) < _MIN_CELLS
        or count < _MIN_CELL_RUNS
        or estimates_of(sweep, goal)["estimate"].nunique() < 2
    ):
        return
    column = metric_named(sweep.game, goal).column
    lost = np.array([~next(cell.chunks("runs", [column]))[column].to_numpy(bool)[:count] for cell in sweep])
    keys = {key: sweep.cells[key] for key in swept_keys(sweep)}
    features = {
        key: (one if one.dtype.kind in "iuf" else one.astype(str)).to_numpy() for key, one in keys.items()
    }
    left = np.ones(len(sweep), bool)
    for rule in find_rules(features, lost[:, ::2].sum(axis=1), lost[:, ::2].shape[1]):
        inside = covers(rule, features) & left
        if not (others := left & ~inside).any():
            continue
        within, rest = (
            mean_interval(Moments.of(lost[cells, 1::2].mean(axis=0)), (0, 1)) for cells in (inside, others)
        )
        if within.low > rest.high:
            yield rule, int(inside.sum()), within, rest
            left = others

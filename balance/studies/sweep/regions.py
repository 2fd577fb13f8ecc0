"""Which region of a sweep's settings fails."""

import numpy as np

from balance.core.formatting import counted, with_interval
from balance.document.blocks import Finding
from balance.game.playing import goal_of
from balance.run.failures import in_words
from balance.run.result import metric_named
from balance.stats.intervals import mean_interval
from balance.stats.moments import Moments
from balance.stats.subgroups import covers, find_rules
from balance.studies.sweep.result import Sweep, estimates_of, swept_keys

_MAX_RUNS, _MIN_RUNS, _MIN_CELLS = 1000, 10, 4


def failing_regions(sweep: Sweep) -> list[Finding]:
    """Find rules over the swept keys on the even runs, and give the rates of those that hold on the odd ones.

    Cells share their random numbers, so each run's number gives one figure: its rate of loss over a region.
    """
    goal, count = goal_of(sweep.game), min(_MAX_RUNS, *(cell.count for cell in sweep))
    if (
        not goal
        or len(sweep) < _MIN_CELLS
        or count < _MIN_RUNS
        or estimates_of(sweep, goal)["estimate"].nunique() < 2
    ):
        return []
    column = metric_named(sweep.game, goal).column
    lost = np.array([~next(cell.chunks("runs", [column]))[column].to_numpy(bool)[:count] for cell in sweep])
    keys = {key: sweep.cells[key] for key in swept_keys(sweep)}
    features = {
        key: (one if one.dtype.kind in "iuf" else one.astype(str)).to_numpy() for key, one in keys.items()
    }
    findings, left = list[Finding](), np.ones(len(sweep), bool)
    for rule in find_rules(features, lost[:, ::2].sum(axis=1), lost[:, ::2].shape[1]):
        inside = covers(rule, features) & left
        if not (others := left & ~inside).any():
            continue
        within, rest = (
            mean_interval(Moments.of(lost[cells, 1::2].mean(axis=0)), (0, 1)) for cells in (inside, others)
        )
        if within.low > rest.high:
            text = (
                f"{'Of the others, where' if findings else 'Where'} {in_words(rule, str)} "
                f"({counted(int(inside.sum()), 'cell')}), {with_interval(*within, 'share')} of runs miss {goal}, "
                f"against {with_interval(*rest, 'share')} in the rest."
            )
            findings.append(Finding(text, "model"))
            left = others
    return findings

"""Stopping rules: a fixed number of runs, or doubling until an interval or a verdict is precise enough."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real

from balance.core.errors import InputError, brief, whole_number
from balance.core.formatting import counted, number
from balance.game import Game, Metric
from balance.loading.studies import MAX_RUNS, MIN_RUNS_FOR_A_VERDICT
from balance.run.estimates import bounds_of, estimate_of, moments_of
from balance.run.limits import refuse_oversized
from balance.run.metrics import is_mean, lacks_a_bound, metric_named
from balance.run.progress import notify
from balance.run.result import Result
from balance.run.workers import Cell, Workers
from balance.stats.intervals import CONFIDENCE, RARE_EVENT_RUNS, Bounds, Estimate, rare_event_margins

FIRST_CHECKPOINT = 200
BUDGET_FACTOR = 20


def doubling(first: int, last: int) -> list[int]:
    """List run counts that double from `first` to `last`. Fixed checkpoints keep results independent of workers."""
    checkpoints = [first]
    while checkpoints[-1] < last:
        checkpoints.append(min(2 * checkpoints[-1], last))
    return checkpoints


def checkpoints_for(
    metrics: Iterable[Metric], first: int, usual_budget: int, budget: int | None = None
) -> list[int]:
    """List the run counts at which to judge some metrics, doubling from `first` to the budget.

    For a mean with no known bound, `RARE_EVENT_RUNS` is one of them, and the usual budget rises to it.
    """
    needed = RARE_EVENT_RUNS if any(map(lacks_a_bound, metrics)) else 0
    last = budget or max(usual_budget, needed)
    if not first < needed < last:
        return doubling(first, last)
    return [*doubling(first, needed)[:-1], *doubling(needed, last)]


def unseen_margins(result: Result, metric: Metric, confidence: float = CONFIDENCE) -> Bounds:
    """Give how far below and above its estimate a metric may lie because of a rare event that no run has sampled."""
    if not is_mean(metric):
        return 0.0, 0.0
    return rare_event_margins(moments_of(result, metric), bounds_of(result, metric), result.count, confidence)


def needs_more_runs(result: Result, metric: Metric) -> bool:
    """Tell whether a metric is an unbounded mean with too few runs to have sampled a rare event."""
    return math.inf in unseen_margins(result, metric)


def unbounded_text(metric: Metric) -> str:
    return (
        f"{metric.name} has no known bound, so it needs {RARE_EVENT_RUNS:,} runs, enough to meet a rare event"
    )


def play_until(
    groups: Sequence[Sequence[Cell]],
    checkpoints: Sequence[int],
    settled: Callable[[int, list[Result]], bool],
    workers: Workers,
    label: str = "Simulating",
) -> list[list[Result]]:
    """Simulate each group of cells up to successive checkpoints, until `settled(index, results)` is true for it.

    Return each group's results at the checkpoint where it stopped.
    """
    counts, pending = [0] * len(groups), list(range(len(groups)))
    results: list[list[Result]] = [[] for _ in groups]
    for runs in checkpoints:
        for index in pending:
            counts[index] = runs
        orders = [(cell, count) for group, count in zip(groups, counts, strict=True) for cell in group]
        refuse_oversized(
            [(cell.scenario, count) for cell, count in orders if cell.keep_details], orders[0][0].folder
        )
        workers.fill([(cell, runs) for index in pending for cell in groups[index]], label)
        for index in pending:
            results[index] = [cell.result(runs) for cell in groups[index]]
        if not (pending := [index for index in pending if not settled(index, results[index])]):
            break
    return results


@dataclass(frozen=True)
class Precision:
    """The half-width that an interval must reach. If `relative`, it is a share of the estimate."""

    half_width: float
    relative: bool = False

    @classmethod
    def of(cls, name: str, given: object) -> "Precision":
        """Read a number, or a percentage such as "10%"."""
        percentage = re.fullmatch(r"(\d*\.?\d+) *%", given.strip()) if isinstance(given, str) else None
        width = float(percentage[1]) / 100 if percentage else given
        if isinstance(width, bool) or not isinstance(width, Real) or not 0 < float(width) < math.inf:
            raise InputError(
                f"The precision of {name} must be a number above 0, or a percentage of the estimate such as 10%, "
                f"not {brief(given)}."
            )
        return cls(float(width), bool(percentage))

    def shortfall(self, found: Estimate) -> str:
        """Say how an estimate falls short, if it does."""
        if found.half_width <= self.half_width * (abs(found.estimate) if self.relative else 1):
            return ""
        if not math.isfinite(found.half_width):
            return "has too few runs for an interval"
        if not self.relative:
            return f"is at ±{number(found.half_width, 2)}, not ±{self.half_width:g}"
        if found.estimate == 0:
            return f"is 0 so far, and may be up to {number(found.high, 2)}"
        share = found.half_width / abs(found.estimate)
        return f"is at ±{number(100 * share, 2)} %, not ±{100 * self.half_width:g} %"


@dataclass(frozen=True)
class StoppingRule:
    """The checkpoints, and the half-width that each metric's interval must reach."""

    checkpoints: Sequence[int]
    half_widths: Mapping[Metric, Precision]

    @classmethod
    def of(
        cls,
        game: Game,
        runs: int | None,
        precision: Mapping[str, float | str] | None = None,
        max_runs: int | None = None,
    ) -> "StoppingRule":
        if not precision:
            if max_runs is not None:
                raise InputError(
                    "max_runs is the budget for a precision: give a precision too, or give only runs."
                )
            return cls([game.default_runs if runs is None else whole_number("runs", runs, 1, MAX_RUNS)], {})
        if not isinstance(precision, Mapping):
            raise InputError("precision takes metrics and half-widths, such as {'survival': 0.01}.")
        budget = (
            None if max_runs is None else whole_number("max_runs", max_runs, MIN_RUNS_FOR_A_VERDICT, MAX_RUNS)
        )
        first = min(FIRST_CHECKPOINT, budget or MAX_RUNS) if runs is None else runs
        first = whole_number("With a precision, runs", first, MIN_RUNS_FOR_A_VERDICT, budget or MAX_RUNS)
        widths = {metric_named(game, name): Precision.of(name, width) for name, width in precision.items()}
        return cls(checkpoints_for(widths, first, BUDGET_FACTOR * game.default_runs, budget), widths)

    def play(
        self,
        groups: Sequence[Sequence[Cell]],
        workers: Workers,
        estimate: Callable[..., Estimate] = estimate_of,
    ) -> list[Result]:
        """Play each group until `estimate(*its results, metric)` is precise enough, and list all the results."""
        shortfalls: dict[int, list[str]] = {}

        def precise(index: int, results: list[Result]) -> bool:
            shortfalls[index] = self._shortfalls(partial(estimate, *results), results)
            return not shortfalls[index]

        played = play_until(groups, self.checkpoints, precise, workers)
        if unmet := list(filter(None, shortfalls.values())):
            where = f" in {len(unmet):,} of {len(groups):,} cells. In the first" if len(groups) > 1 else ""
            notify(
                f"Warning: the budget of {self.checkpoints[-1]:,} runs is spent{where}: "
                f"{'; '.join(unmet[0])}. Raise max_runs."
            )
        return [result for group in played for result in group]

    def _shortfalls(self, estimate: Callable[[Metric], Estimate], results: Sequence[Result]) -> list[str]:
        """Describe each metric that is not yet precise enough.

        A narrow interval from only a few runs with data does not count, because they can agree by chance.
        """
        causes = []
        for metric, wanted in self.half_widths.items():
            count = min(moments_of(result, metric).count for result in results)
            if count < MIN_RUNS_FOR_A_VERDICT:
                causes.append(
                    f"{metric.name} has " + (f"data in only {counted(count, 'run')}" if count else "no data")
                )
            elif shortfall := wanted.shortfall(estimate(metric)):
                causes.append(f"{metric.name} {shortfall}")
            elif any(needs_more_runs(result, metric) for result in results):
                causes.append(unbounded_text(metric))
        return causes

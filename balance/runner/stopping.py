"""How many runs to make: a fixed number, or as many as a precision needs."""

import math
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from pathlib import Path

from balance.contract import Game, Metric
from balance.core.errors import InputError, brief, whole_number
from balance.core.formatting import counted, number
from balance.loading.studies import LEAST_RUNS_FOR_A_VERDICT, MAX_RUNS
from balance.registry import game_named
from balance.runner.progress import notify
from balance.runner.result import Result, estimate_of, metric_named, moments_of
from balance.runner.workers import Cell, Workers
from balance.scenario.model import Scenario
from balance.stats.intervals import Estimate

FIRST_LOOK = 200
BUDGET_FACTOR = 20
MAX_MEMORY_BYTES = 2_000_000_000
_MEMORY_BYTES_A_ROW = 256  # the Arrow table and its pandas copy
_LEAST_DISK_BYTES_A_ROW = 5


def doubling(first: int, last: int) -> list[int]:
    """Fixed run counts to look at, so that where work stops never depends on the workers."""
    looks = [first]
    while looks[-1] < last:
        looks.append(min(2 * looks[-1], last))
    return looks


@dataclass(frozen=True)
class Effort:
    looks: Sequence[int]
    half_widths: Mapping[Metric, float]

    @classmethod
    def plan(
        cls,
        game: Game,
        runs: int | None,
        precision: Mapping[str, float] | None = None,
        max_runs: int | None = None,
    ) -> "Effort":
        if not precision:
            if max_runs is not None:
                raise InputError(
                    "max_runs is the budget for a precision: give a precision too, or give only runs."
                )
            return cls([game.default_runs if runs is None else whole_number("runs", runs, 1, MAX_RUNS)], {})
        if not isinstance(precision, Mapping):
            raise InputError("precision takes metrics and half-widths, such as {'survival': 0.01}.")
        for name, width in precision.items():
            if isinstance(width, bool) or not isinstance(width, Real) or not 0 < width < math.inf:
                raise InputError(f"The precision of {name} must be a number above 0, not {brief(width)}.")
        budget = (
            None
            if max_runs is None
            else whole_number("max_runs", max_runs, LEAST_RUNS_FOR_A_VERDICT, MAX_RUNS)
        )
        first = min(FIRST_LOOK, budget or MAX_RUNS) if runs is None else runs
        first = whole_number("With a precision, runs", first, LEAST_RUNS_FOR_A_VERDICT, budget or MAX_RUNS)
        widths = {metric_named(game, name): width for name, width in precision.items()}
        return cls(doubling(first, budget or max(first, BUDGET_FACTOR * game.default_runs)), widths)

    def shortfalls(self, estimate: Callable[[Metric], Estimate], *results: Result) -> list[str]:
        """A handful of runs with data can agree by chance, so their narrow interval does not count."""
        causes = []
        for metric, wanted in self.half_widths.items():
            count = min(moments_of(result, metric).count for result in results)
            if count < LEAST_RUNS_FOR_A_VERDICT:
                causes.append(
                    f"{metric.name} has " + (f"data in only {counted(count, 'run')}" if count else "no data")
                )
            elif (width := estimate(metric).half_width) > wanted:
                causes.append(f"{metric.name} is at ±{number(width, 2)}, not ±{wanted:g}")
        return causes

    def spend(self, cells: Sequence[Cell], workers: Workers, folder: Path | None) -> list[int]:
        """Give each cell runs until it is precise enough, and return how many each took."""
        counts = [0] * len(cells)
        pending: dict[int, list[str]] = {index: [] for index in range(len(cells))}
        for runs in self.looks:
            counts = [runs if index in pending else count for index, count in enumerate(counts)]
            refuse_oversized(
                [(cell.scenario, count) for cell, count in zip(cells, counts, strict=True)], folder
            )
            workers.fill([(cells[index], runs) for index in pending])
            for index in pending:
                result = cells[index].result(runs)
                pending[index] = self.shortfalls(partial(estimate_of, result), result)
            pending = {index: causes for index, causes in pending.items() if causes}
        if pending:
            where = f" in {len(pending):,} of {len(cells):,} cells. In the first" if len(cells) > 1 else ""
            self.report_shortfall(next(iter(pending.values())), where)
        return counts

    def report_shortfall(self, causes: Sequence[str], where: str = "") -> None:
        notify(
            f"Warning: the budget of {self.looks[-1]:,} runs is spent{where}: "
            f"{'; '.join(causes)}. Raise max_runs."
        )


def rows_of(scenario: Scenario, runs: int) -> float:
    return runs * (1 + game_named(scenario.game).raids_per_run(scenario))


def _refuse_too_much_memory(orders: Sequence[tuple[Scenario, int]]) -> None:
    size = _MEMORY_BYTES_A_ROW * sum(rows_of(scenario, runs) for scenario, runs in orders)
    if size > MAX_MEMORY_BYTES:
        raise InputError(
            f"{sum(runs for _, runs in orders):,} runs would take about {size / 1e9:,.1f} GB of memory, "
            f"over the limit of {MAX_MEMORY_BYTES / 1e9:.0f} GB. "
            "Give a folder as out=, and the tables will stay on disk."
        )


def _refuse_too_much_disk(orders: Sequence[tuple[Scenario, int]], folder: Path) -> None:
    size = _LEAST_DISK_BYTES_A_ROW * sum(rows_of(scenario, runs) for scenario, runs in orders)
    existing = next(place for place in (folder.absolute(), *folder.absolute().parents) if place.exists())
    # Against the whole disk, since a job that is resumed has some of its files already.
    if size > (disk := shutil.disk_usage(existing).total):
        raise InputError(
            f"{sum(runs for _, runs in orders):,} runs need over {size / 1e9:,.0f} GB, "
            f"and the disk of {folder} holds {disk / 1e9:,.0f} GB. Ask for fewer runs or a shorter horizon."
        )


def refuse_oversized(orders: Sequence[tuple[Scenario, int]], folder: Path | None) -> None:
    if folder is None:
        _refuse_too_much_memory(orders)
    else:
        _refuse_too_much_disk(orders, folder)

"""Refusing a job that cannot fit in memory, or on its disk, before it starts."""

import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from balance.core.errors import InputError, RunFailed
from balance.game import Game
from balance.game.playing import play
from balance.game.registry import game_of
from balance.scenario.model import Scenario

MAX_MEMORY_BYTES = 2_000_000_000
_MEMORY_BYTES_PER_ROW = 256  # the Arrow table and its pandas copy
_LEAST_DISK_BYTES_PER_ROW = 5
_LEAST_CHECKED_RUNS, _SAMPLED_SCENARIOS = 1001, 4


@lru_cache(maxsize=_SAMPLED_SCENARIOS)
def _rows_per_run(game: Game, scenario: Scenario) -> int:
    """Measure the rows that one run adds to all the tables."""
    try:
        return 1 + sum(map(len, play(game, scenario, 0, 0, 1).details.values()))
    except RunFailed:  # the job has another seed, and reports its own failures
        return 1


def refuse_oversized(orders: Sequence[tuple[Scenario, int]], folder: Path | None) -> None:
    """Raise `InputError` if the results would not fit on the disk of `folder`, or in memory if it is None.

    `orders` pairs each scenario with its number of runs.
    """
    total = sum(runs for _, runs in orders)
    if total < _LEAST_CHECKED_RUNS:
        return
    sample = orders[:: -(-len(orders) // _SAMPLED_SCENARIOS)]
    rows = total * sum(_rows_per_run(game_of(scenario), scenario) for scenario, _ in sample) / len(sample)
    if folder is None:
        if (size := _MEMORY_BYTES_PER_ROW * rows) > MAX_MEMORY_BYTES:
            raise InputError(
                f"{total:,} runs would take about {size / 1e9:,.1f} GB of memory, "
                f"over the limit of {MAX_MEMORY_BYTES / 1e9:.0f} GB. "
                "Give a folder as out=, and the tables will stay on disk."
            )
        return
    existing = next(place for place in (folder.absolute(), *folder.absolute().parents) if place.exists())
    # Compare with the disk's size, not its free space, since a resumed job has some of its files already.
    if (size := _LEAST_DISK_BYTES_PER_ROW * rows) > (disk := shutil.disk_usage(existing).total):
        raise InputError(
            f"{total:,} runs need over {size / 1e9:,.0f} GB, "
            f"and the disk of {folder} holds {disk / 1e9:,.0f} GB. Ask for fewer runs or a shorter horizon."
        )

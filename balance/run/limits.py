"""Refusing a job that cannot fit in memory, or on its disk, before it starts."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from balance.core.errors import InputError
from balance.game.registry import game_of
from balance.scenario.model import Scenario

MAX_MEMORY_BYTES = 2_000_000_000
_MEMORY_BYTES_PER_ROW = 256  # the Arrow table and its pandas copy
_LEAST_DISK_BYTES_PER_ROW = 5


def refuse_oversized(orders: Sequence[tuple[Scenario, int]], folder: Path | None) -> None:
    """`orders` are scenarios with their runs. Without a `folder`, the tables stay in memory."""
    total = sum(runs for _, runs in orders)
    rows = sum(runs * (1 + game_of(scenario).raids_per_run(scenario)) for scenario, runs in orders)
    if folder is None:
        if (size := _MEMORY_BYTES_PER_ROW * rows) > MAX_MEMORY_BYTES:
            raise InputError(
                f"{total:,} runs would take about {size / 1e9:,.1f} GB of memory, "
                f"over the limit of {MAX_MEMORY_BYTES / 1e9:.0f} GB. "
                "Give a folder as out=, and the tables will stay on disk."
            )
        return
    existing = next(place for place in (folder.absolute(), *folder.absolute().parents) if place.exists())
    # Against the whole disk, since a job that is resumed has some of its files already.
    if (size := _LEAST_DISK_BYTES_PER_ROW * rows) > (disk := shutil.disk_usage(existing).total):
        raise InputError(
            f"{total:,} runs need over {size / 1e9:,.0f} GB, "
            f"and the disk of {folder} holds {disk / 1e9:,.0f} GB. Ask for fewer runs or a shorter horizon."
        )

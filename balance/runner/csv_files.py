"""A result's tables as CSV files, which must never be older than the runs beside them."""

from pathlib import Path
from typing import Any

from balance.runner.tables import RAIDS, RUNS

_NAMES = ("summary", "timeline", RUNS, RAIDS)


def write_tables(study: Any, folder: Path, only_existing: bool = False) -> None:
    """Write the tables of a result or a sweep."""
    from balance.document.csv_output import write_csv

    for name in _NAMES:
        if (path := folder / f"{name}.csv").exists() or not only_existing:
            frames = (
                study.chunks(name)
                if name in (RUNS, RAIDS)
                else [study.summary() if name == "summary" else study.timeline]
            )
            write_csv(path, frames)

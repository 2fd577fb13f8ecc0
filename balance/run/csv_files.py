"""A result's tables as CSV files, which must never be older than the runs beside them."""

from pathlib import Path
from typing import Any

from balance.core.writing import last_output, write_output


def write_tables(study: Any, folder: Path, work: str = "", only_existing: bool = False) -> None:
    """Write the tables of a result or a sweep, or with `only_existing` just those that were written before."""
    from balance.document.csv_output import csv_file

    for name in ("summary", "timeline", *study.tables):
        path = folder / f"{name}.csv"
        if not only_existing or last_output(path):
            frames = (
                study.chunks(name)
                if name in study.tables
                else [study.summary() if name == "summary" else study.timeline]
            )
            write_output(path, csv_file(frames), work)

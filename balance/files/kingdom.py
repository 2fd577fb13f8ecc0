"""The kingdom's own files: spreadsheets that patch its tables."""

from pathlib import Path

FILE_KEYS = ()


def open_file(path: Path, colony_id: int | None) -> None:
    return None

"""Writing the HTML report of any study."""

from pathlib import Path

from balance.core.errors import InputError
from balance.files.writing import write_atomically
from balance.reporting.run import run_page
from balance.study.result import Result
from balance.study.store import PathLike

REPORT = "report.html"


def report(study: Result, path: PathLike | None = None) -> Path:
    """Write a self-contained HTML report, by default into the study's folder, and return its path."""
    if path is None:
        if study.folder is None:
            raise InputError("This result is not in a folder, so give the report a path.")
        path = study.folder / REPORT
    write_atomically(Path(path), run_page(study).html())
    return Path(path)

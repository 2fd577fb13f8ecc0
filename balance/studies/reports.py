"""Writing the HTML report of any study, and its tables for a spreadsheet."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.writing import write_atomically
from balance.document.csv_output import write_csv
from balance.document.page import Page
from balance.runner.report import run_page
from balance.runner.result import Result
from balance.runner.store import PathLike
from balance.runner.tables import RAIDS, RUNS
from balance.studies.compare.report import comparison_page, sensitivity_page, tuning_page
from balance.studies.compare.run import Comparison
from balance.studies.gate.report import gate_page
from balance.studies.gate.run import GateResult
from balance.studies.sensitivity.run import Sensitivity
from balance.studies.sweep.report import sweep_page
from balance.studies.sweep.run import Sweep
from balance.studies.tune.run import Tuning

REPORT = "report.html"
_PAGES: dict[type, Callable[[Any], Page]] = {
    Result: run_page,
    Sweep: sweep_page,
    Comparison: comparison_page,
    GateResult: gate_page,
    Sensitivity: sensitivity_page,
    Tuning: tuning_page,
}


def report(
    study: Result | Sweep | Comparison | GateResult | Sensitivity | Tuning, path: PathLike | None = None
) -> Path:
    """Write a self-contained HTML report, by default into the study's folder, and return its path."""
    if type(study) not in _PAGES:
        raise InputError(
            f"A report needs the result of a study, not {brief(study)}. Open a folder with balance.read."
        )
    if path is None:
        if (folder := getattr(study, "folder", None)) is None:
            raise InputError("This study is not in a folder, so give the report a path.")
        path = folder / REPORT
    write_atomically(Path(path), _PAGES[type(study)](study).html())
    return Path(path)


def write_tables(study: Result | Sweep, folder: Path) -> None:
    summary = study.summary()
    write_csv(folder / "summary.csv", [summary.reset_index() if summary.index.name else summary])
    write_csv(folder / "timeline.csv", [study.timeline])
    for table in (RUNS, RAIDS):
        write_csv(folder / f"{table}.csv", study.chunks(table))

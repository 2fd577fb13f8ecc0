"""Writing the HTML report of any study, and its tables for a spreadsheet."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.writing import write_output
from balance.document.page import Page
from balance.game import Validation
from balance.run.csv_files import write_tables
from balance.run.report import run_page
from balance.run.result import Result, report_of
from balance.run.store import REPORT, PathLike
from balance.studies.advise.report import advice_page
from balance.studies.advise.result import Advice
from balance.studies.compare.report import comparison_page
from balance.studies.compare.result import Comparison
from balance.studies.gate.report import gate_page
from balance.studies.gate.result import GateResult
from balance.studies.sensitivity.report import sensitivity_page
from balance.studies.sensitivity.result import Sensitivity
from balance.studies.sweep.report import sweep_page
from balance.studies.sweep.result import Sweep, whole_file
from balance.studies.tune.report import tuning_page
from balance.studies.tune.result import Tuning
from balance.studies.validate import validation_page

_PAGES: dict[type, Callable[[Any], Page]] = {
    Result: run_page,
    Sweep: sweep_page,
    Comparison: comparison_page,
    GateResult: gate_page,
    Sensitivity: sensitivity_page,
    Tuning: tuning_page,
    Advice: advice_page,
    Validation: validation_page,
}


def report(
    study: Result | Sweep | Comparison | GateResult | Sensitivity | Tuning | Advice | Validation,
    path: PathLike | None = None,
    *,
    csv: bool = False,
) -> Path:
    """Write a self-contained HTML report, by default into the study's folder, and return its path.

    With `csv`, also write the tables of a result or a sweep beside it, for a spreadsheet. A `path` that holds
    anything but an unchanged report is refused.
    """
    page = next((page for kind, page in _PAGES.items() if isinstance(study, kind)), None)
    if page is None:
        raise InputError(
            f"A report needs the result of a study, not {brief(study)}. Open a folder with balance.read."
        )
    if csv and not isinstance(study, Result | Sweep):
        raise InputError("Only a result or a sweep has tables to write as CSV.")
    if path is not None:
        written = write_output(Path(path), page(study).html(), exact=True)
    elif study.folder:
        written = write_output(study.folder / REPORT, page(study).html())
    else:
        raise InputError("This study is not in a folder, so give the report a path.")
    if isinstance(study, Result | Sweep):
        in_own_folder = written.parent == study.folder
        if in_own_folder:
            own = whole_file(study) if isinstance(study, Sweep) else report_of(study).overview()
            for name, text in own.files.items():
                write_output(written.with_name(name), text)
        if csv:
            write_tables(study, written.parent, work="" if in_own_folder else written.name)
    return written

"""Writing a study's report. This is apart from `api`, so that a plain run does not import every study."""

from pathlib import Path

from balance.core.errors import InputError, brief
from balance.core.writing import write_output
from balance.game import Validation
from balance.run.csv_files import write_tables
from balance.run.result import Result
from balance.run.store import REPORT, PathLike
from balance.run.viewed import Viewed
from balance.studies.sweep.result import Sweep


def report(study: Viewed | Validation, path: PathLike | None = None, *, csv: bool = False) -> Path:
    """Write any study's self-contained HTML report, by default into its folder, and return its path.

    With `csv`, also write the tables of a result or a sweep beside it. An existing file at `path` is replaced only if
    it is an unchanged report.
    """
    if not isinstance(study, Viewed | Validation):
        raise InputError(
            f"A report needs the result of a study, not {brief(study)}. Open a folder with balance.read."
        )
    if csv and not isinstance(study, Result | Sweep):
        raise InputError("Only a result or a sweep has tables to write as CSV.")
    page = study.page()
    if path is not None:
        written = write_output(Path(path), page.html(), exact=True)
    elif study.folder:
        written = write_output(study.folder / REPORT, page.html())
    else:
        raise InputError("This study is not in a folder, so give the report a path.")
    if isinstance(study, Result | Sweep):
        in_own_folder = written.parent == study.folder
        if in_own_folder:
            for name, text in page.files.items():
                write_output(written.with_name(name), text)
        if csv:
            write_tables(study, written.parent, work="" if in_own_folder else written.name)
    return written

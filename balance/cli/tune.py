"""`balance tune`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options, output


def tune(
    file: Annotated[Path, Argument(help="A tuning file.")],
    sets: options.Sets = None,
    runs: Annotated[
        int | None, Option(help="The search's precision in runs, in place of the file's.")
    ] = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Find the smallest change of settings that meets some targets, or the best for an objective."""
    study = balance.tune(
        file,
        overrides=options.assignments(sets),
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=out or True,
        scheduler=scheduler,
        progress=True,
    )
    path = output.report_in(study.folder)
    data = {
        "met": study.met,
        "values": study.values,
        "changes": study.changes,
        "targets": study.summary(),
        "tried": study.tried,
        "runs": study.runs,
        "history": study.history,
        "files": study.files,
        "report": path,
    }
    output.emit(as_json, data | output.rules(*study.scenarios.values()), study.sections(), report=path)

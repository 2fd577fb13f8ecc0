"""`balance validate`"""

from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options, output


def validate(
    source: Annotated[
        str, Argument(help="A world folder, the history command's text or log, or a table of raids.")
    ],
    scenario: Annotated[
        str | None, Option(help="For a text or log: the save, preset or scenario file that met those raids.")
    ] = None,
    sets: options.Sets = None,
    runs: Annotated[
        int, Option(help="Battles for each raid, in each band of what the records leave open.")
    ] = 400,
    seed: options.Seed = 1,
    out: options.Out = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
) -> None:
    """Hold real raids against the rules and the simulator, and explain each surprise."""
    study = balance.validate(
        source,
        scenario=scenario,
        overrides=options.assignments(sets),
        colony=colony,
        runs=runs,
        seed=seed,
        out=out or True,
    )
    path = output.report_in(study.folder)
    data = {
        "runs": runs,
        "seed": seed,
        "report": path,
        "raids": study.raids.to_dict("records"),
        "totals": study.totals.to_dict("index"),
    }
    output.emit(as_json, data, study.sections(), report=path)

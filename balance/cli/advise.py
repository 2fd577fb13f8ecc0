"""`balance advise`"""

from typing import Annotated

from typer import Option

import balance
from balance.cli import options, output


def advise(
    scenario: options.Source,
    metric: Annotated[str | None, Option(help="What to better. [default: the game's choice]")] = None,
    steps: Annotated[
        int | None, Option(help="The most moves to take. [default: 3, and 5 for a kingdom]")
    ] = None,
    minimize: Annotated[
        bool | None,
        Option("--minimize/--maximize", help="Which way is better. [default: as the game declares]"),
    ] = None,
    sets: options.Sets = None,
    runs: Annotated[int | None, Option(help="The most runs that one move gets in a race.")] = None,
    seed: options.Seed = 1,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
) -> None:
    """Find what to build or change next, and confirm it on fresh runs."""
    advice = balance.advise(
        balance.load(scenario, options.assignments(sets), colony=colony),
        metric=metric,
        steps=steps,
        minimize=minimize,
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=out or True,
        scheduler=scheduler,
        progress=True,
    )
    path = output.report_in(advice.folder)
    data = {
        "metric": advice.metric.name,
        "plan": advice.plan,
        "confirmed": advice.confirmed,
        "changes": advice.changes,
        "plays": advice.summary(),
        "moves": advice.moves,
        "files": advice.files,
        "report": path,
    }
    output.emit(as_json, data | output.rules(advice.start), advice.sections(), report=path)

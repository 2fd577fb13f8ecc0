"""`balance sweep`"""

from typing import Annotated, Any

from typer import Argument, Option

import balance
from balance.cli import options, output


def sweep(
    source: Annotated[
        str, Argument(metavar="FILE|SCENARIO", help="A sweep file, or a base scenario for --grid.")
    ] = "colony",
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="An axis: a list, or a range as 1..10 or 0..1:0.25. Repeatable."),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help="A metric or expression to feature. The first ranks the cells. Repeatable."),
    ] = None,
    sets: options.Sets = None,
    runs: options.Runs = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    resume: options.Resume = False,
    precision: options.Precision = None,
    max_runs: options.MaxRuns = None,
    scheduler: options.Scheduler = None,
    colony: options.ColonyId = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list the cells, and estimate time and disk.")
    ] = False,
    csv: options.Csv = False,
    as_json: options.Json = False,
) -> None:
    """Simulate a grid of scenarios, all with common random numbers."""
    given: dict[str, Any] = {
        "overrides": options.assignments(sets),
        "colony": colony,
        "runs": runs,
        "seed": seed,
        "jobs": jobs,
        "out": out or True,
        "resume": resume,
        "precision": options.precisions(precision),
        "max_runs": max_runs,
    }
    if dry_run:
        cost = balance.sweep_cost(source, options.grid(grid), **given)
        return output.emit(as_json, cost, cost.sections())
    study = balance.sweep(
        source, options.grid(grid), metrics=metrics or (), scheduler=scheduler, progress=True, **given
    )
    return output.emit_sweep(study, csv, as_json)

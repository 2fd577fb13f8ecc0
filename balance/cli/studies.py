"""The commands that simulate several scenarios side by side."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import balance
from balance.cli import options
from balance.core.formatting import counted, duration, number
from balance.document.blocks import Block, Section, Table

if TYPE_CHECKING:
    from pathlib import Path

    from balance.runner.stopping import Effort
    from balance.studies.sweep.grid import Grid

_TERMINAL_ROWS = 40


def sweep(
    source: Annotated[
        str, Argument(metavar="FILE|SCENARIO", help="A sweep file, or a base scenario for --grid.")
    ] = "colony",
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="An axis: a list, or a range as 1..10 or 0..1:0.25. Repeatable."),
    ] = None,
    sets: options.Sets = None,
    runs: options.Runs = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = -1,
    out: options.Out = None,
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
    """Simulate a grid of scenarios, all with the same luck."""
    from balance.runner.workers import Workers
    from balance.studies.sweep.grid import plan_grid
    from balance.studies.sweep.run import effort_for, ranked_table, run_sweep, sweep_manifest
    from balance.studies.sweep.spec import axis_from_option

    axes = [axis_from_option(text) for text in grid or ()]
    planned = plan_grid(source, axes, overrides=options.assignments(sets), seed=seed, colony=colony)
    options.warn([note for scenario in planned.scenarios for note in scenario.notes])
    effort = effort_for(planned, runs, options.precisions(precision), max_runs)
    workers = Workers(jobs, scheduler, progress=True)
    folder = out or options.default_folder(planned.name, sweep_manifest(planned))
    if dry_run:
        return _dry_run(planned, effort, workers.count, folder, as_json)

    study = run_sweep(planned, effort, workers, folder)
    from balance.studies.reports import write_tables
    from balance.studies.sweep.report import sweep_findings

    path = balance.report(study)
    if csv:
        write_tables(study, folder)
    blocks: list[Block] = [
        *filter(None, [study.question]),
        ranked_table(study, _TERMINAL_ROWS),
        *sweep_findings(study),
    ]
    data = {"seed": study.seed, "report": path, "cells": study.cells, "summary": study.summary()}
    return options.emit(as_json, data, [Section(study.name, blocks)], path)


def _dry_run(grid: "Grid", effort: "Effort", workers: int, folder: "Path", as_json: bool) -> None:
    from balance.runner.store import refuse_conflict
    from balance.scenario.model import show_value
    from balance.studies.sweep.run import estimate_cost, sweep_manifest

    refuse_conflict(folder, sweep_manifest(grid))
    first, last, cells = effort.looks[0], effort.looks[-1], len(grid.labels)
    cost = estimate_cost(grid, first, workers, folder)
    rows = [[str(cell), *map(show_value, labels.values())] for cell, labels in enumerate(grid.labels)]
    lines = [
        f"{counted(cells, 'cell')} of {first:,} runs: "
        f"{cells * first:,} in all, {cost.runs:,} of them still to make.",
        f"About {duration(cost.seconds)} with {counted(workers, 'worker')} here, and "
        f"{number(cost.disk_bytes / 1e6, 2)} MB in {folder}.",
        *([f"The precision may take up to {last / first:,.0f} times as much."] if last > first else []),
    ]
    data = {
        "cells": grid.labels,
        "runs": cells * first,
        "runs_to_make": cost.runs,
        "seconds": cost.seconds,
        "disk_bytes": cost.disk_bytes,
    }
    options.emit(as_json, data, [Section(grid.name, [Table(["Cell", *grid.labels[0]], rows), *lines])])


def compare(
    a: Annotated[str, Argument(help=options.SCENARIO_HELP)],
    b: Annotated[
        str | None, Argument(help="The scenario to set against it; by default, A with --change.")
    ] = None,
    change: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Change a key in B only; --set changes both. Repeatable."),
    ] = None,
    sets: options.Sets = None,
    runs: options.Runs = None,
    seed: options.Seed = 1,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    precision: options.Precision = None,
    max_runs: options.MaxRuns = None,
    robust: Annotated[
        bool, Option("--robust", help="Repeat it under other plausible values of our assumptions.")
    ] = False,
    models: Annotated[
        int | None, Option(help="How many sets of values --robust tries. [default: 64]")
    ] = None,
    model_runs: Annotated[int | None, Option(help="Runs for each of those.")] = None,
    scheduler: options.Scheduler = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
) -> None:
    """Estimate each metric of B less that of A, with the same luck for both."""
    from balance.loading.scenarios import draft
    from balance.runner.cells import study_manifest
    from balance.studies.compare.run import comparison_sections, headline

    if b is None and not change:
        raise balance.InputError("Give a second scenario, or --change KEY=VALUE, to compare with.")
    first = options.load_scenario(a, sets, colony)
    second = first if b is None else options.load_scenario(b, sets, colony)
    if change:
        second = (
            draft(second)
            .overlaid(options.assignments(change, "--change"), "--change")
            .build(f"{second.name}, changed")
        )
    manifest = study_manifest("comparison", [first, second], seed)
    study = balance.compare(
        first,
        second,
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=out or options.default_folder(f"{first.name} vs {second.name}", manifest),
        precision=options.precisions(precision),
        max_runs=max_runs,
        robust=robust if models is None else models,
        model_runs=model_runs,
        scheduler=scheduler,
        progress=True,
    )
    path = balance.report(study)
    data = {
        "runs": study.a.count,
        "seed": seed,
        "report": path,
        "parameters": study.parameters.to_dict("index"),
        "metrics": study.summary().to_dict("index"),
        **({} if study.robustness is None else {"robustness": study.robustness.to_dict("index")}),
    }
    options.emit(as_json, data, [Section(headline(study)), *comparison_sections(study)], path)

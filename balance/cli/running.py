"""The commands that make and revisit one scenario's runs."""

from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options
from balance.document.blocks import Section, Table


def run(
    scenario: options.Source = "colony",
    sets: options.Sets = None,
    runs: options.Runs = None,
    seed: options.Seed = 1,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    precision: options.Precision = None,
    max_runs: options.MaxRuns = None,
    scheduler: options.Scheduler = None,
    colony: options.ColonyId = None,
    csv: options.Csv = False,
    as_json: options.Json = False,
) -> None:
    """Simulate a scenario, and write its tables and report."""
    from balance.runner.result import headline, summary_table
    from balance.runner.store import scenario_manifest

    loaded = options.load_scenario(scenario, sets, colony)
    folder = out or options.default_folder(loaded.name, scenario_manifest("run", loaded, seed, 0))
    result = balance.simulate(
        loaded,
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=folder,
        precision=options.precisions(precision),
        max_runs=max_runs,
        scheduler=scheduler,
        progress=True,
    )
    path = balance.report(result)
    if csv:
        from balance.studies.reports import write_tables

        write_tables(result, folder)
    data = {
        "scenario": loaded.name,
        "runs": result.count,
        "seed": seed,
        "report": path,
        "metrics": result.summary().to_dict("index"),
    }
    options.emit(as_json, data, [Section(headline(result), [summary_table(result)])], path)


def replay(
    folder: options.Folder,
    run: Annotated[int, Argument(help="The run's number, from 0.")],
    cell: Annotated[
        int | None, Option(help="Which cell of a sweep; in a comparison, 0 for a and 1 for b.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Play one stored run again, as an event log and a picture."""
    from functools import partial

    from balance.core.writing import write_atomically
    from balance.document.page import picture
    from balance.registry import game_module
    from balance.runner.workers import compile_for
    from balance.studies.reading import read_one

    result = read_one(folder, cell)
    compile_for(result.scenario)
    played = result.replay(run)
    path = (result.folder or folder) / f"replay-{run}.png"
    write_atomically(
        path, picture(partial(game_module("plots", result.game.name).draw_replay, played), "png")
    )
    log = Table(["When", "What"], played.events[["when", "text"]].to_numpy().tolist())
    section = Section(
        f"{result.scenario.name}: run {run} of seed {result.seed}", [log if log.rows else "Nothing happened."]
    )
    options.emit(as_json, {"run": run, "picture": path, "events": played.events}, [section], path, "Picture")


def report(folder: options.Folder) -> None:
    """Write the report again, from stored tables."""
    options.emit(False, None, [], balance.report(balance.read(folder)))

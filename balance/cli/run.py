"""`balance run`"""

from typing import Any

import balance
from balance.cli import options, output
from balance.core.errors import SeveralCases


def run(
    scenario: options.Source = "colony",
    sets: options.Sets = None,
    metrics: options.Metrics = None,
    runs: options.Runs = None,
    seed: options.Seed = 1,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    resume: options.Resume = False,
    precision: options.Precision = None,
    max_runs: options.MaxRuns = None,
    scheduler: options.Scheduler = None,
    colony: options.ColonyId = None,
    csv: options.Csv = False,
    as_json: options.Json = False,
) -> None:
    """Simulate a scenario, or every colony of a world, and write the tables and report."""
    overrides = options.assignments(sets)
    given: dict[str, Any] = {
        "runs": runs,
        "seed": seed,
        "jobs": jobs,
        "out": out or True,
        "resume": resume,
        "precision": options.precisions(precision),
        "max_runs": max_runs,
        "scheduler": scheduler,
        "progress": True,
    }
    try:
        loaded = balance.load(scenario, overrides, colony=colony)
    except SeveralCases:
        return output.emit_sweep(
            balance.sweep(scenario, overrides=overrides, metrics=metrics or (), **given), csv, as_json
        )
    result = balance.simulate(loaded, metrics=metrics or (), **given)
    path = balance.report(result, csv=csv)
    data = {
        "scenario": result.scenario.name,
        "runs": result.count,
        "seed": seed,
        "report": path,
        "metrics": result.summary().to_dict("index"),
    }
    return output.emit(as_json, data | output.rules(result.scenario), result.sections(), report=path)

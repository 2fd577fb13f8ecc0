"""`balance run`"""

from typing import Any

import balance
from balance.cli import options, output
from balance.core.errors import SeveralCases
from balance.document.blocks import Section


def run(
    scenario: options.Source = "colony",
    sets: options.Sets = None,
    metrics: options.Metrics = None,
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
    """Simulate a scenario, or every colony of a world, and write the tables and report."""
    overrides = options.assignments(sets)
    given: dict[str, Any] = {
        "runs": runs,
        "seed": seed,
        "jobs": jobs,
        "out": out or True,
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
    from balance.registry import game_of
    from balance.runner.result import metric_named, summary_table

    game = game_of(loaded)
    asked = dict.fromkeys(metric_named(game, text) for text in (*(metrics or ()), *given["precision"]))
    own = [metric for metric in asked if metric not in game.metrics]
    result = balance.simulate(loaded, **given)
    path = balance.report(result, csv=csv)
    data = {
        "scenario": result.scenario.name,
        "runs": result.count,
        "seed": seed,
        "report": path,
        "metrics": result.summary([metric.name for metric in (*game.metrics, *own)]).to_dict("index"),
    }
    sections = [*result.sections(), *([Section("Your metrics", [summary_table(result, own)])] if own else [])]
    return output.emit(as_json, data | output.rules(result.scenario), sections, report=path)

"""`balance run`"""

import balance
from balance.cli import options, output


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
    result = balance.simulate(
        balance.load(scenario, options.assignments(sets), colony=colony),
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=out or True,
        precision=options.precisions(precision),
        max_runs=max_runs,
        scheduler=scheduler,
        progress=True,
    )
    path = balance.report(result, csv=csv)
    data = {
        "scenario": result.scenario.name,
        "runs": result.count,
        "seed": seed,
        "report": path,
        "metrics": result.summary().to_dict("index"),
    }
    output.emit(as_json, data | output.rules(result.scenario), result.sections(), report=path)

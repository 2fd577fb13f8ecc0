"""`balance compare`"""

from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options, output
from balance.core.errors import InputError


def compare(
    a: Annotated[str, Argument(help=options.SCENARIO_HELP)],
    b: Annotated[
        str | None, Argument(help="The scenario to set against it; by default, A with --change.")
    ] = None,
    change: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Change a key in B only; --set changes both. Repeatable."),
    ] = None,
    metrics: options.Metrics = None,
    sets: options.Sets = None,
    runs: options.Runs = None,
    seed: options.Seed = 1,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    resume: options.Resume = False,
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
    """Estimate each metric of B less that of A, with common random numbers."""
    if b is None and not change:
        raise InputError("Give a second scenario, or --change KEY=VALUE, to compare with.")
    first = balance.load(a, options.assignments(sets), colony=colony)
    second = first if b is None else balance.load(b, options.assignments(sets), colony=colony)
    if change:
        second = balance.load(second, options.assignments(change, "--change")).changed(
            {}, name=f"{second.name}, changed"
        )
    study = balance.compare(
        first,
        second,
        metrics=metrics or (),
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=out or True,
        resume=resume,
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
    output.emit(as_json, data | output.rules(first, second), study.sections(), report=path)

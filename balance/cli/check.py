"""`balance check`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import balance
from balance.cli import options, output
from balance.core.errors import InputError

_GATE_FAILED = 1


def check(
    gate: Annotated[Path, Argument(help="A gate file.")],
    update: Annotated[bool, Option("--update", help="Write the baseline, and check nothing.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail on an inconclusive check too.")] = False,
    only: Annotated[
        str | None, Option(metavar="NAME", help="Check just this one of the gate's scenarios.")
    ] = None,
    sets: options.Sets = None,
    runs: Annotated[int | None, Option(help="Runs at the first checkpoint, in place of the file's.")] = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Hold metrics to design bands, or to a committed baseline."""
    given: dict[str, Any] = {"overrides": options.assignments(sets), "runs": runs, "seed": seed, "jobs": jobs}
    if update:
        if only is not None:
            raise InputError("--update writes every scenario: drop --only.")
        written = balance.update_baseline(gate, **given)
        return output.emit(as_json, written, written.sections(), baseline=written.baseline)
    result = balance.check(gate, strict=strict, only=only, out=out or True, **given)
    path, trials = (
        output.report_in(result.folder),
        {trial.result.scenario.name: trial for trial in result.trials},
    )
    data = {
        "verdict": result.verdict,
        "passed": result.passed,
        "report": path,
        "checks": result.summary(),
        "changes": {name: trial.changes for name, trial in trials.items()},
        "faults": {name: trial.faults for name, trial in trials.items()},
    }
    output.emit(
        as_json,
        data | output.rules(*(trial.result.scenario for trial in result.trials)),
        result.sections(),
        report=path,
    )
    raise Exit(0 if result.passed else _GATE_FAILED)

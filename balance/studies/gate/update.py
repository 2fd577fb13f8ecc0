"""Writing a gate's baseline."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from balance.core.errors import InputError, brief
from balance.game import Metric
from balance.loading.studies import MIN_RUNS_FOR_A_VERDICT, StudyLike
from balance.run.estimates import estimate_of, moments_of
from balance.run.options import WorkOptions, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result
from balance.run.stopping import needs_more_runs, unbounded_text
from balance.run.viewed import Viewed
from balance.run.workers import Workers
from balance.stats.verdicts import resolving_width
from balance.studies.gate import baseline
from balance.studies.gate.spec import Case, Check, Gate, open_gate, runs_for_an_interval


@dataclass(frozen=True)
class BaselineUpdate(Viewed):
    """The `baseline` that was written, and the `runs` that each scenario took."""

    baseline: Path
    runs: dict[str, int]


@takes_options
def update_baseline(
    gate: StudyLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    **options: Unpack[WorkOptions],
) -> BaselineUpdate:
    """Write a gate's baseline, and check nothing. The arguments are those of `check`."""
    opened = open_gate(gate, overrides, options["runs"], options["seed"])
    warn(opened.notes)
    with workers_from(options) as workers:
        return write_baseline(opened, workers)


def write_baseline(gate: Gate, workers: Workers) -> BaselineUpdate:
    """Simulate each scenario until it is precise enough for its tolerances, and then write the baseline."""
    if gate.baseline is None:
        raise gate.file.error('it names no baseline to update. Add baseline = "baseline.json".')
    baseline.refuse_other_file(gate.baseline, [case.name for case in gate.cases])
    checks = sum(len(case.checks) for case in gate.cases)
    results = {case.name: _resolved(case, checks, workers) for case in gate.cases}
    entries = {
        case.name: baseline.baseline_scenario(
            results[case.name], [metric for _, metric in case.checks], case.confidence, case.values()
        )
        for case in gate.cases
    }
    baseline.write_baseline(gate.baseline, entries)
    return BaselineUpdate(gate.baseline, {name: result.count for name, result in results.items()})


def _resolved(case: Case, checks: int, workers: Workers) -> Result:
    """Simulate one scenario until its intervals are narrow enough, or raise an error that says what it would take."""

    def widest(result: Result) -> tuple[float, Check]:
        excess = ((_excess(case, result, check, metric, checks), check) for check, metric in case.checks)
        return max(excess, key=lambda pair: pair[0])

    def unbounded(result: Result) -> list[Metric]:
        return [
            metric for check, metric in case.checks if check.tolerance and needs_more_runs(result, metric)
        ]

    result = case.play(lambda one: widest(one)[0] <= 1 and not unbounded(one), workers)
    (ratio, worst), runs = widest(result), result.count
    if ratio <= 1 and (metrics := unbounded(result)):
        raise InputError(
            f"The baseline was not written: in {brief(case.name)}, {unbounded_text(metrics[0])}. Raise max_runs."
        )
    if ratio <= 1:
        return result
    tolerance = worst.tolerance or 0.0
    raise InputError(
        f"The baseline was not written: {runs:,} runs of {brief(case.name)} cannot resolve a tolerance "
        f"of {tolerance:g} on {worst.metric}. It would take about {math.ceil(runs * ratio**2):,} runs. "
        f"Raise max_runs past that, or the tolerance to about {1.1 * tolerance * ratio:.2g}."
    )


def _excess(case: Case, result: Result, check: Check, metric: Metric, checks: int) -> float:
    """Return the ratio of the estimate's half-width to the half-width that the check's tolerance needs."""
    if moments_of(result, metric).count == 0:
        raise case.no_data(result, metric)
    if check.tolerance is None:
        return 0.0
    if (count := moments_of(result, metric).count) < MIN_RUNS_FOR_A_VERDICT:
        return math.sqrt(MIN_RUNS_FOR_A_VERDICT / count)
    found = estimate_of(result, metric, case.confidence)
    if math.isinf(found.half_width):
        return math.sqrt(runs_for_an_interval(metric, case.confidence) / count)
    return found.half_width / resolving_width(check.tolerance, case.confidence, checks)

"""Running a gate: simulating its scenarios until each check has a verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from balance.core.errors import InputError, brief
from balance.game import Metric
from balance.game.inference import blockers
from balance.loading.studies import MIN_RUNS_FOR_A_VERDICT, StudyLike
from balance.run import store
from balance.run.estimates import bounds_of, estimate_of, moments_of
from balance.run.manifest import Manifest, report_manifest
from balance.run.options import ReportOptions, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result
from balance.run.stopping import needs_more_runs
from balance.run.viewed import Viewed
from balance.run.workers import Workers
from balance.scenario.model import differences, notes_of
from balance.stats.intervals import RARE_EVENT_RUNS, Estimate
from balance.stats.verdicts import Verdict, independent_difference, judge, runs_to_decide, worst
from balance.studies.bands import constant_note, require_known_words, verdict_of
from balance.studies.gate.baseline import BaselineScenario, read_baseline
from balance.studies.gate.spec import Case, Check, Gate, open_gate, runs_for_an_interval
from balance.studies.gate.update import write_baseline


@dataclass(frozen=True)
class Outcome:
    """The result of one check, at the checkpoint that decided it.

    `judged` is what was compared with the limits: the change from the baseline for a tolerance, and else `now`.
    """

    check: Check
    metric: Metric
    verdict: Verdict
    runs: int
    now: Estimate
    before: Estimate | None
    judged: Estimate
    runs_needed: float
    no_data: str = ""
    """Why the metric has no data, which fails the check."""
    unbounded: bool = False
    """Whether it is inconclusive because its runs are too few for a mean with no known bound."""


@dataclass(frozen=True)
class Trial:
    """One case's outcomes, and its entry in the baseline (`before`)."""

    case: Case
    result: Result
    outcomes: list[Outcome]
    before: BaselineScenario | None

    @property
    def faults(self) -> list[str]:
        """The settings in the scenario's files that the real game would reject or ignore. Each fails the gate."""
        notes = (note for cell in self.case.cells.values() for note in notes_of(cell.scenario))
        return list(dict.fromkeys(str(note) for note in notes if note.fails_gate))

    @property
    def verdicts(self) -> list[Verdict]:
        failed: list[Verdict] = ["fail"] * len(self.faults)
        return [outcome.verdict for outcome in self.outcomes] + failed

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """The old and new value of each changed parameter. One that the baseline lacks counts only if it is set."""
        if self.before is None:
            return {}
        before = self.before
        given = {prefix + key for prefix, one in self.case.described.items() for key in one.origins}
        now = {
            key: value for key, value in self.case.values().items() if key in before.scenario or key in given
        }
        return differences(
            {"ruleset version": before.ruleset, **before.scenario},
            {"ruleset version": self.result.ruleset, **now},
        )


@dataclass(frozen=True, repr=False)
class GateResult(Viewed):
    """The verdicts of a gate. `passed` is false if any check failed or, with `strict`, was inconclusive."""

    name: str
    seed: int
    strict: bool
    trials: list[Trial]
    command: tuple[str, ...]
    notes: list[str]
    folder: Path | None = None
    _manifest: Manifest = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return worst([verdict for trial in self.trials for verdict in trial.verdicts])

    @property
    def passed(self) -> bool:
        return self.verdict == "pass" or (self.verdict == "inconclusive" and not self.strict)

    def summary(self) -> pd.DataFrame:
        """Return a row for each check.

        `low` and `high` are the Bonferroni-corrected interval of the estimate, or of its change if the check has a
        tolerance.
        """
        return pd.DataFrame(
            {
                "scenario": trial.case.name,
                "metric": one.metric.name,
                "verdict": one.verdict,
                "estimate": one.now.estimate,
                "baseline": one.before.estimate if one.before else math.nan,
                "low": one.judged.low,
                "high": one.judged.high,
                "min": one.check.min,
                "max": one.check.max,
                "tolerance": one.check.tolerance,
                "runs": one.runs,
                "runs_needed": one.runs_needed,
            }
            for trial in self.trials
            for one in trial.outcomes
        )

    def __repr__(self) -> str:
        return f"<gate {self.name!r}: {self.verdict}>"


@takes_options
def check(
    gate: StudyLike,
    *,
    update: bool = False,
    strict: bool = False,
    only: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    **options: Unpack[ReportOptions],
) -> GateResult:
    """Check metrics against fixed limits or a baseline.

    Args:
        gate: A gate file's path, or a dict of the same shape.
        update: Write the baseline first.
        strict: Fail on an inconclusive check too.
        only: Check just this one of the gate's scenarios, cells or pairings.
        overrides: Values by dotted key, for each scenario that has the key.
        runs: The runs at the first checkpoint.
        out: The folder gets `report.html`, `summary.md` and `junit.xml`.
    """
    if update and only is not None:
        raise InputError("update writes every scenario: drop only.")
    opened = open_gate(gate, overrides, options["runs"], options["seed"], only)
    manifest = report_manifest(
        "gate", "" if isinstance(gate, Mapping) else store.place(Path(gate), options["out"])
    )
    warn(opened.notes)
    with workers_from(options) as workers:
        folder = store.folder_for(options["out"], opened.file.name, manifest)
        if update:
            write_baseline(opened, workers)
        entries = _baseline_for(opened)
        trials = [_run_trial(case, entries.get(case.name), workers) for case in opened.cases]
    command = ("check", opened.file.where, *opened.options, *(["--strict"] if strict else []))
    constants = [
        note
        for trial in trials
        for one in trial.outcomes
        if one.verdict == "pass"
        for note in constant_note(trial.result, one.metric)
    ]
    return GateResult(
        opened.file.name, opened.seed, strict, trials, command, [*opened.notes, *constants], folder, manifest
    )


def _baseline_for(gate: Gate) -> dict[str, BaselineScenario]:
    """Read the gate's baseline, and raise any error in it before simulating."""
    needs = [(case, metric) for case in gate.cases for check, metric in case.checks if check.tolerance]
    if gate.baseline is None or not gate.baseline.exists():
        if needs:
            raise InputError(f"The baseline {gate.baseline} does not exist. To start one, {gate.remedy}")
        return {}
    entries = read_baseline(gate.baseline, gate.remedy)
    for case, metric in needs:
        entry = entries.get(case.name)
        figure = entry.metrics.get(metric.name) if entry and entry.game == case.scenario.game else None
        if figure is None or figure.runs < MIN_RUNS_FOR_A_VERDICT:
            lacks = f"{metric.name}, from enough runs, for the {case.scenario.game}" if entry else "the"
            raise InputError(
                f"The baseline {gate.baseline} lacks {lacks} scenario {brief(case.name)}. "
                f"To add it, {gate.remedy}"
            )
        if not metric.bounds[0] <= figure.estimate <= metric.bounds[1]:
            raise InputError(
                f"The baseline {gate.baseline} is corrupt: its {metric.name} is impossible. "
                f"To repair it, {gate.remedy}"
            )
    return entries


def _run_trial(case: Case, before: BaselineScenario | None, workers: Workers) -> Trial:
    """Simulate one scenario from checkpoint to checkpoint, until all its checks are decided."""
    outcomes: dict[int, Outcome] = {}

    def settled(result: Result) -> bool:
        for index, (one, metric) in enumerate(case.checks):
            if index not in outcomes or outcomes[index].verdict == "inconclusive":
                outcomes[index] = _judged(case, result, one, metric, before)
        return all(outcome.verdict != "inconclusive" for outcome in outcomes.values())

    result = case.play(settled, workers)
    return Trial(case, result, list(outcomes.values()), before)


def _judged(
    case: Case, result: Result, one: Check, metric: Metric, entry: BaselineScenario | None
) -> Outcome:
    """Judge one check on the runs so far."""
    require_known_words([result], metric)
    confidence = case.confidence
    now = estimate_of(result, metric, confidence)
    figure = entry.metrics.get(metric.name) if entry else None
    before = None
    if figure and metric.bounds[0] <= figure.estimate <= metric.bounds[1]:
        before = figure.interval(metric, bounds_of(result, metric), confidence)

    if (count := moments_of(result, metric).count) == 0:
        # Data that has disappeared fails the check. A check that could never have data is an error in the gate.
        causes = blockers(result.game, result.scenario) or (["The baseline has some."] if before else [])
        if not causes:
            raise case.no_data(result, metric)
        return Outcome(one, metric, "fail", result.count, now, before, now, math.nan, " ".join(causes))

    judged, (least, most), fixed_margin = now, one.limits, 0.0
    if one.tolerance and before:
        judged, fixed_margin = independent_difference(before, now), before.half_width
        least, most = -one.tolerance, one.tolerance

    last = result.count == case.checkpoints[-1]
    verdict, needed = (
        verdict_of(result, metric, judged, (least, most), confidence, last and not one.tolerance),
        math.nan,
    )
    if (
        last and judge(judged, least, most) == "fail"
    ):  # a small budget must not let a plain failure through CI
        verdict = "fail"
    if count < MIN_RUNS_FOR_A_VERDICT:
        verdict, needed = "inconclusive", result.count * MIN_RUNS_FOR_A_VERDICT / count
    elif verdict == "inconclusive" and math.isinf(now.half_width):
        needed = result.count * runs_for_an_interval(metric, confidence) / count
    elif verdict == "inconclusive":
        needed = max(result.count + 1, runs_to_decide(judged, least, most, result.count, fixed_margin))
    nearly = needed <= RARE_EVENT_RUNS or moments_of(result, metric).constant
    if unbounded := verdict == "inconclusive" and nearly and needs_more_runs(result, metric):
        needed = RARE_EVENT_RUNS
    return Outcome(one, metric, verdict, result.count, now, before, judged, needed, unbounded=unbounded)

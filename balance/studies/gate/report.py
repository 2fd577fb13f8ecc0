"""A gate's verdicts in words, for the terminal, Markdown, JUnit and HTML alike."""

import math
from collections import Counter
from functools import partial

import pandas as pd

from balance.core.formatting import NO_DATA, band_text, counted, figures
from balance.document.blocks import Block, Chart, Command, Finding, Section, Table
from balance.document.page import Page, command, noted
from balance.scenario.model import show_value
from balance.studies.compare.run import change_text
from balance.studies.gate.baseline import curve_points
from balance.studies.gate.run import GateResult, Outcome, Trial
from balance.studies.sensitivity.plots import before_and_after

_MAX_CHANGES = 20
_WORDS = {"pass": "pass", "fail": "FAIL", "inconclusive": "inconclusive"}


def gate_headline(gate: GateResult) -> str:
    counts = Counter(outcome.verdict for trial in gate.trials for outcome in trial.outcomes)
    state = {"pass": "passed", "fail": "FAILED", "inconclusive": "is inconclusive"}[gate.verdict]
    if gate.verdict == "inconclusive" and gate.strict:
        state += ", which fails under --strict"
    return (
        f"The gate {state}: {counts['pass']} pass, "
        f"{counts['fail']} fail, {counts['inconclusive']} inconclusive"
    )


def limit_text(outcome: Outcome) -> str:
    unit, tolerance = outcome.metric.unit, outcome.check.tolerance
    return (
        f"baseline ± {band_text(tolerance, tolerance, unit)}"
        if tolerance
        else band_text(*outcome.check.limits, unit)
    )


def _figures(outcome: Outcome) -> tuple[str, str, str]:
    """The baseline, the figure now, and what was judged, with its interval."""
    unit = outcome.metric.unit
    now, interval = figures(*outcome.now, unit, 3)
    before = figures(outcome.before.estimate, *outcome.now[1:], unit, 3)[0] if outcome.before else NO_DATA
    return (
        before,
        now,
        "{} ({})".format(*change_text(*outcome.judged, unit)) if outcome.check.tolerance else interval,
    )


def explanation(outcome: Outcome) -> str:
    before, now, judged = _figures(outcome)
    name = outcome.metric.name
    if outcome.check.tolerance:
        text = f"{name} moved from {before} to {now}, by {judged}. The limit is {limit_text(outcome)}."
    else:
        was = f" The baseline has {before}." if outcome.before else ""
        text = f"{name} is {now} ({judged}), and should be {limit_text(outcome)}.{was}"
    if outcome.verdict != "inconclusive":
        return text
    if math.isfinite(outcome.runs_needed):
        needed = f"{math.ceil(outcome.runs_needed):,}"
        return (
            f"{text} {outcome.runs:,} runs could not settle that. "
            f"It would take about {needed}: raise max_runs."
        )
    cause = "the baseline's own error covers" if outcome.check.tolerance else "the estimate sits on"
    return (
        f"{text} No number of runs would settle that, as {cause} the limit. "
        "Move the limit, or update the baseline."
    )


def changes_text(trial: Trial) -> list[str]:
    if trial.before is None:
        return ["There is no baseline for this scenario to show what changed."]
    changes = [
        f"Changed: {key}, from {show_value(old)} to {show_value(new)}."
        for key, (old, new) in trial.changes.items()
    ]
    if len(changes) > _MAX_CHANGES:
        changes[_MAX_CHANGES:] = [f"And {counted(len(changes) - _MAX_CHANGES, 'more change')}."]
    return changes or [
        "No parameter and no ruleset version has changed since the baseline, "
        "so look to the code or the limit."
    ]


def reproduction(gate: GateResult, trial: Trial) -> Command:
    return command(*gate.command, f"--seed={gate.seed}", f"--only={trial.result.scenario.name}")


def verdict_table(gate: GateResult) -> Table:
    rows = [
        [
            _WORDS[one.verdict],
            one.check.scenario,
            one.metric.name,
            limit_text(one),
            *_figures(one),
            f"{one.runs:,}",
        ]
        for trial in gate.trials
        for one in trial.outcomes
    ]
    return Table(
        ["Verdict", "Scenario", "Metric", "Limit", "Baseline", "Now", "Interval, or change", "Runs"], rows
    )


def _details(gate: GateResult, trial: Trial) -> list[Block]:
    troubles = [
        Finding(f"{_WORDS[one.verdict]}: {explanation(one)}")
        for one in trial.outcomes
        if one.verdict != "pass"
    ]
    if troubles:
        return [*troubles, *changes_text(trial), "To reproduce:", reproduction(gate, trial)]
    return [*changes_text(trial)] if trial.changes else []


def gate_sections(gate: GateResult) -> list[Section]:
    details = [
        Section(f"Scenario {trial.result.scenario.name}", _details(gate, trial)) for trial in gate.trials
    ]
    return [
        Section(gate_headline(gate), [verdict_table(gate), *noted(gate.notes)]),
        *(section for section in details if section.blocks),
    ]


def gate_page(gate: GateResult) -> Page:
    sections = [
        Section("Verdicts", [Finding(gate_headline(gate) + "."), verdict_table(gate), *noted(gate.notes)])
    ]
    for trial in gate.trials:
        game = trial.result.game
        points = {"Baseline": trial.before.curves} if trial.before else {}
        points["Now"] = {name: curve_points(trial.result, name) for name in game.curves}
        curves = {
            label: {
                name: pd.DataFrame(columns, dtype=float).set_index("time")
                for name, columns in by_name.items()
            }
            for label, by_name in points.items()
        }
        chart = Chart(
            partial(before_and_after, game, curves), "Curves before and after", (9, 3), whole_figure=True
        )
        sections.append(Section(f"Scenario {trial.result.scenario.name}", [*_details(gate, trial), chart]))
    subtitle = (
        f"Seed {gate.seed}. "
        "The table's intervals are widened for the number of checks and looks; the bands are 95 %."
    )
    return Page("Balance gate", gate.name, subtitle, sections)

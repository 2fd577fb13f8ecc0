"""The view of a gate's verdicts, for the terminal, HTML, Markdown and JUnit."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from balance.core.formatting import NO_DATA, band_text, change_with_interval, counted, figures, printable
from balance.document.blocks import Block, Cell, Chart, Command, Finding, Section, Status, Table, command
from balance.document.markdown import to_markdown
from balance.document.page import Page
from balance.run.stopping import unbounded_text
from balance.scenario.model import show_value
from balance.studies.gate.baseline import featured_points
from balance.studies.gate.check import GateResult, Outcome, Trial
from balance.studies.gate.update import BaselineUpdate
from balance.views.common import capital, measure, rules_in_use, some
from balance.views.figures import Judged, before_and_after, limits_chart

FAULT = "files as written"
_MAX_CHANGES, _MAX_DRAWN, _MAX_CURVES = 20, 4, 2
_WORST_FIRST = ("fail", "inconclusive", "pass")
_WORDS = {
    "pass": Status("pass", "good"),
    "fail": Status("FAIL", "bad"),
    "inconclusive": Status("inconclusive"),
}


def gate_headline(gate: GateResult) -> str:
    counts = Counter(verdict for trial in gate.trials for verdict in trial.verdicts)
    state = {"pass": "passed", "fail": "FAILED", "inconclusive": "is inconclusive"}[gate.verdict]
    if gate.verdict == "inconclusive" and gate.strict:
        state += ", which fails under --strict"
    return (
        f"The gate {state}: {counts['pass']} pass, "
        f"{counts['fail']} fail, {counts['inconclusive']} inconclusive."
    )


def limit_text(outcome: Outcome) -> str:
    unit, tolerance = outcome.metric.unit, outcome.check.tolerance
    return (
        f"baseline ± {band_text(tolerance, tolerance, unit)}"
        if tolerance
        else band_text(*outcome.check.limits, unit)
    )


def _figures(outcome: Outcome) -> tuple[str, str, str]:
    """Format the baseline's estimate, the current estimate, and the interval that was judged."""
    unit = outcome.metric.unit
    now, interval = figures(*outcome.now, unit, 3)
    before = figures(outcome.before.estimate, *outcome.now[1:], unit, 3)[0] if outcome.before else NO_DATA
    return (
        before,
        now,
        change_with_interval(*outcome.judged, unit) if outcome.check.tolerance else interval,
    )


def _finding(outcome: Outcome) -> str:
    """Say what a check found and what it allows, in words that follow the name of its metric."""
    before, now, judged = _figures(outcome)
    found = f"from {before} to {now}, by {judged}" if outcome.check.tolerance else f"{now} ({judged})"
    found = f"no data in {outcome.runs:,} runs" if outcome.no_data else found
    return f"{found}, where the limit is {limit_text(outcome)}."


def explanation(outcome: Outcome) -> str:
    """Explain one check's verdict, and what would decide an open one."""
    text = f"{outcome.metric.description or outcome.metric.name}: {_finding(outcome)}"
    if outcome.no_data:
        return f"{text} {outcome.no_data}"
    if outcome.before and not outcome.check.tolerance:
        text += f" The baseline has {_figures(outcome)[0]}."
    if outcome.verdict != "inconclusive":
        return text
    if outcome.unbounded:
        return (
            f"{text} But {unbounded_text(outcome.metric)}: raise max_runs, or check a chance or a quantile."
        )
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
    """List what has changed in a scenario since its baseline was written."""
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
        "so the cause is in the game's code, its data or the limit."
    ]


def reproduction(gate: GateResult, trial: Trial) -> Command:
    return command(*gate.command, f"--seed={gate.seed}", f"--only={trial.case.name}")


def _worst_first(gate: GateResult) -> list[tuple[Trial, Outcome]]:
    checks = [(trial, outcome) for trial in gate.trials for outcome in trial.outcomes]
    return sorted(checks, key=lambda check: _WORST_FIRST.index(check[1].verdict))


def verdict_table(gate: GateResult) -> Table:
    rows: list[list[Cell]] = [
        [_WORDS["fail"], trial.case.name, FAULT, "", *[NO_DATA] * 4]
        for trial in gate.trials
        for _ in trial.faults
    ]
    rows += [
        [_WORDS[one.verdict], trial.case.name, one.metric.name, limit_text(one), *_figures(one), one.runs]
        for trial, one in _worst_first(gate)
    ]
    return Table(
        ["Verdict", "Scenario", "Metric", "Limit", "Baseline", "Now", "Interval, or change", "Runs"], rows
    )


def details(gate: GateResult, trial: Trial) -> list[Block]:
    troubles = [
        Finding(f"{_WORDS[one.verdict]}: {explanation(one)}")
        for one in trial.outcomes
        if one.verdict != "pass"
    ]
    troubles += [Finding(f"{_WORDS['fail']}: {fault}") for fault in trial.faults]
    if troubles:
        return [*troubles, *changes_text(trial), "To reproduce:", reproduction(gate, trial)]
    return [*changes_text(trial)] if trial.changes else []


def gate_files(gate: GateResult, _: Path) -> dict[str, str | bytes]:
    notes = [Finding(f"Note: {note}") for note in gate.notes]
    verdicts = Section(gate_headline(gate).rstrip("."), [verdict_table(gate), *gate.page().rules, *notes])
    return {"summary.md": to_markdown([verdicts, *_scenario_sections(gate)]), "junit.xml": to_junit(gate)}


def _scenario_sections(gate: GateResult) -> list[Section]:
    """Make a section for each scenario that has something to tell. Those that passed are folded."""
    sections = [
        Section(f"Scenario {trial.case.name}", details(gate, trial), folded={*trial.verdicts} <= {"pass"})
        for trial in gate.trials
    ]
    return [section for section in sections if section.blocks]


def gate_page(gate: GateResult) -> Page:
    checks, table, told = _worst_first(gate), verdict_table(gate), _scenario_sections(gate)
    troubled = [section for section in told if not section.folded]
    judged = [
        Judged(
            f"{trial.case.name}: {measure(one.metric)}\n{_figures(one)[1]}, limit {limit_text(one)}",
            one.judged,
            (-one.check.tolerance, one.check.tolerance) if one.check.tolerance else one.check.limits,
            one.verdict,
        )
        for trial, one in checks[:_MAX_DRAWN]
    ]
    method = "The table's intervals are widened for the number of checks and checkpoints."
    return Page(
        f"{counted(len(checks), 'check')} of {some([trial.case.name for trial in gate.trials])}",
        [gate_headline(gate), *_first_trouble(gate)],
        limits_chart(judged, "The checks, worst first. Green is what each allows.") if judged else None,
        [table, *(block for section in troubled for block in [f"{section.title}:", *section.blocks])],
        lambda: [
            *troubled,
            Section("Verdicts", [table, method]),
            Section("Against the baseline", _curves(gate)[:_MAX_CURVES]),
            *(section for section in told if section.folded),
        ],
        "Balance gate",
        f"From {gate.name}, seed {gate.seed}.",
        rules_in_use(one for trial in gate.trials for one in trial.case.described.values()),
        gate.notes,
    )


def _first_trouble(gate: GateResult) -> list[str]:
    """Say in a sentence what is wrong with the worst check, if anything is."""
    if faulty := next((trial for trial in gate.trials if trial.faults), None):
        return [f"The game would reject or ignore a value in the files of {faulty.case.name}."]
    return [
        f"{capital(measure(one.metric))} in {trial.case.name}: {_finding(one)}"
        for trial, one in _worst_first(gate)[:1]
        if one.verdict != "pass"
    ]


def _curves(gate: GateResult) -> list[Chart]:
    """Make a chart of each curve that has parted from the baseline's, in a scenario that did not pass."""
    charts = []
    for trial in gate.trials:
        if trial.before is None or {*trial.verdicts} <= {"pass"}:
            continue
        for name, points in featured_points(trial.result).items():
            if name in trial.before.curves:
                old, new = (
                    pd.DataFrame(one, dtype=float).set_index("time")
                    for one in (trial.before.curves[name], points)
                )
                if (old["low"].gt(new["high"]) | new["low"].gt(old["high"])).any():
                    chart = before_and_after(trial.result.game, name, {"Baseline": old, "Now": new})
                    charts.append(replace(chart, caption=f"{trial.case.name}: {chart.caption}"))
    return charts


def to_junit(gate: GateResult) -> bytes:
    """Write the verdicts as JUnit XML, with a suite for each scenario and a test case for each check.

    An inconclusive check is skipped or, with `strict`, a failure.
    """
    root = ElementTree.Element("testsuites", name=printable(gate.name))
    for trial in gate.trials:
        name = printable(trial.case.name)
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for outcome in trial.outcomes:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=f"{outcome.metric.name}: {limit_text(outcome)}"
            )
            if outcome.verdict != "pass":
                tag = "failure" if outcome.verdict == "fail" or gate.strict else "skipped"
                problem = ElementTree.SubElement(
                    case, tag, message=f"{outcome.verdict}: {explanation(outcome)}"
                )
                lines = [explanation(outcome), *changes_text(trial), reproduction(gate, trial).text]
                problem.text = "\n".join(map(printable, lines))
        for count, fault in enumerate(trial.faults, 1):
            testcase = ElementTree.SubElement(suite, "testcase", classname=name, name=f"{FAULT} {count}")
            ElementTree.SubElement(testcase, "failure", message=printable(fault)).text = printable(fault)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    del root.attrib["skipped"]  # the schema has it only on a suite
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def update_page(update: BaselineUpdate) -> Page:
    return Page("", brief=[Table(["Scenario", "Runs"], list(update.runs.items()))])

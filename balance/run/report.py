"""The report of one scenario: the frame that every game fills."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from balance.core.formatting import NO_DATA, counted, number, ordinal, percent, span
from balance.core.privacy import shown
from balance.document.blocks import Block, Chart, Command, Finding, Section, Table, command, noted
from balance.document.page import Page
from balance.game.playing import time_unit
from balance.run import plots
from balance.run.breakdowns import breakdown_sections
from balance.run.failures import failure_sections, notable_runs
from balance.run.result import (
    Result,
    basis_labels,
    curve,
    estimate_text,
    report_of,
    rules_in_use,
    summary_table,
)
from balance.scenario.model import Scenario, parameter_table, value_text
from balance.scenario.origins import DEFAULT

_MAX_FINDINGS = 4
_MAX_CHARTS = 9
_COLUMNS = 3
_UNSURE = {
    "fitted": (
        "Fitted values",
        "These are estimated from records of real play, and the plausible range is what those records leave open. "
        "A value that is drawn differs from run to run, so its uncertainty is part of every result.",
    ),
    "assumed": (
        "Assumptions",
        "The game does not document these values, so they are the modeller's judgement. "
        "Comparisons between scenarios depend on them less than levels do. "
        "The command balance sensitivity shows how far they move an answer.",
    ),
}


def run_page(result: Result) -> Page:
    game, report = result.game, report_of(result)
    findings, own = report.findings(), report.sections()
    rules = [Finding(text) for text in rules_in_use([result.scenario])]
    sections = [
        *report.overview().sections,
        Section(
            "Findings",
            [*(_findings(result) if findings is None else findings), *rules, *noted(result.scenario.notes)],
        ),
        *(_sections(result) if own is None else own),
        *failure_sections(result),
        *breakdown_sections(result.breakdown(), "run"),
        Section("All metrics", [summary_table(result)]),
        *([_notable_runs(result)] if report.ranking else []),
        *assumptions(result.scenario),
        provenance(result),
    ]
    subtitle = f"{counted(result.count, 'run')} simulated with seed {result.seed}"
    return Page(f"{game.title} balance report", result.scenario.name, subtitle, sections, basis_labels(game))


def _findings(result: Result) -> list[Finding]:
    texts = {
        metric.name: f"{metric.description}: {estimate_text(result, metric.name)}."
        for metric in result.game.metrics
    }
    if "survival" in texts:
        texts["survival"] = f"{estimate_text(result, 'survival')} of runs survive."
    findings = list(texts.values())[:_MAX_FINDINGS]
    if (
        any(one.name == "survival" for one in result.game.curves)
        and (standing := curve(result, "survival")["mean"]).min() <= 0.5
    ):
        findings.insert(
            1, f"Half of the runs have ended within {(standing <= 0.5).idxmax():,} {time_unit(result.game)}."
        )
    return [Finding(text) for text in findings]


def _sections(result: Result) -> list[Section]:
    """Draw what any game has: its timeline, and the spread of its columns."""
    curves = [
        Chart(partial(plots.survival, result), "The share of runs still standing")
        if one.name == "survival"
        else Chart(partial(plots.timeline, result, quantity=one.name), f"{one.label} through time", (9, 2.8))
        for one in result.game.curves[:_MAX_CHARTS]
    ]
    names = [metric.name for metric in result.game.metrics if not metric.binary][:_MAX_CHARTS]
    rows = -(-len(names) // _COLUMNS)

    def draw(figure: Figure) -> None:
        for place, name in enumerate(names, 1):
            plots.histogram(result, figure.add_subplot(rows, min(_COLUMNS, len(names)), place), metric=name)

    spread: list[Block] = [
        "The share of runs with each value.",
        Chart(draw, "Histograms of the metrics", (9, 2.4 * rows), True),
    ]
    return [
        *([Section("Through time", curves)] if curves else []),
        *([Section("From run to run", spread)] if names else []),
    ]


def _notable_runs(result: Result) -> Section:
    game, report, picks = result.game, report_of(result), notable_runs(result)
    named = report.headings or {name: name for name in report.ranking}
    columns = {**({"lasted": "Lasted"} if "lasted" in report.ranking else {}), **named}
    chunks = result.chunks("runs", list(columns))
    runs = pd.concat(chunk[chunk["run"].isin(picks.values())] for chunk in chunks).set_index("run")
    formats: dict[str, Callable[[float], str]]
    formats = {metric.column: percent for metric in game.metrics if metric.unit == "share"}
    formats |= dict.fromkeys(("lasted", "won_at"), partial(_duration, time_unit(game)))
    rows = [
        [
            label.capitalize(),
            ordinal(run),
            *(formats.get(name, number)(float(runs.loc[run, name])) for name in columns),
        ]
        for label, run in picks.items()
    ]
    blocks: list[Block] = [
        f"Ranked by {', then '.join(report.ranking)}. A replay shows one event by event.",
        Table(["", "Run", *columns.values()], rows),
    ]
    if result.folder:
        blocks += [command("replay", _as_typed(result.folder), word) for word in picks]
    else:
        blocks += [Command(f"result.replay({run}).events") for run in picks.values()]
    return Section("Worst, median and best runs", blocks, "model")


def _duration(unit: str, length: float) -> str:
    if math.isnan(length):
        return NO_DATA
    return f"{number(length / 60)} min" if unit == "seconds" else f"{number(length)} {unit}"


def _as_typed(folder: Path) -> str:
    text = shown(folder)
    return f"./{text}" if text.startswith("-") else text


def assumptions(scenario: Scenario) -> list[Section]:
    """List the fitted values and the assumed ones, each in a section if there are any."""
    sections = []
    for source, (title, text) in _UNSURE.items():
        rows = [
            [
                one.key,
                value_text(one),
                span(*one.declared.plausible) if one.declared.plausible else "",
                one.declared.description,
            ]
            for one in scenario.parameters()
            if one.declared.source == source
        ]
        caption = counted(len(rows), f"{source} value")
        table = Table(["Key", "Value", "Plausible", "Meaning"], rows, caption, folded=len(rows) > 40)
        sections += [Section(title, [text, table])] if rows else []
    return sections


def provenance(result: Result, title: str = "Scenario, seed and versions") -> Section:
    parameters = list(result.scenario.parameters())
    given = [one for one in parameters if one.origin != DEFAULT]
    blocks: list[Block] = [
        f"Made by balance {result.version} with {result.game.name} ruleset {result.ruleset}, "
        f"seed {result.seed} and {counted(result.count, 'run')}. "
        "The same scenario, seed and ruleset give the same runs with any number of workers.",
    ]
    if given:
        blocks.append(parameter_table(given, "The values that this scenario sets", folded=len(given) > 25))
    blocks.append(parameter_table(parameters, f"All {len(parameters):,} parameters", folded=True))
    return Section(title, blocks)

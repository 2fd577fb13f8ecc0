"""The view of one scenario's result. A game's `Report` can replace or add to its parts."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from balance.core.formatting import NO_DATA, counted, figures, number, ordinal, percent, with_interval
from balance.core.privacy import shown
from balance.document.blocks import Bar, Block, Cell, Chart, Command, Finding, Section, Table, command, noted
from balance.document.page import Page
from balance.game import Metric
from balance.game.inference import goal_of, time_unit
from balance.game.playing import repeat_command
from balance.run.result import (
    Result,
    by_group,
    curve,
    curves_of,
    estimate_of,
    estimate_text,
    failure_notes,
    metrics_of,
    moments_of,
    report_of,
)
from balance.scenario.model import show_value
from balance.studies.failures import checked_rules, notable_runs
from balance.views.common import assumptions, basis_labels, in_words, provenance, rules_in_use
from balance.views.figures import histogram, survival, timeline

_MAX_FINDINGS = 4
_MAX_CHARTS = 9
_COLUMNS = 3
_SHOWN, _FAILED_SHOWN = 8, 50


def run_sections(result: Result) -> list[Section]:
    own = report_of(result).overview().sections
    asked = (
        [Section("Your metrics", [summary_table(result, result._own_metrics)])] if result._own_metrics else []
    )
    return [
        *own,
        Section(headline(result), [*rules_in_use([result.scenario]), summary_table(result)]),
        *asked,
        *_group_sections(result),
        *_failed_sections(result),
    ]


def headline(result: Result) -> str:
    failed = f", less {len(result.failures):,} that failed" if len(result.failures) else ""
    return f"{result.scenario.name}: {counted(result.count, 'run')}{failed}, seed {result.seed}"


def summary_table(result: Result, metrics: Sequence[Metric] | None = None) -> Table:
    labels = basis_labels(result.game)
    rows = [
        [
            metric.name,
            *figures(*estimate_of(result, metric), metric.unit),
            metric.description,
            *([labels[metric.basis][0]] if labels else []),
        ]
        for metric in metrics or metrics_of(result)
    ]
    return Table(["Metric", "Estimate", "95 % interval", "Meaning", *(["Source"] if labels else [])], rows)


def run_page(result: Result) -> Page:
    game, report = result.game, report_of(result)
    findings, own = report.findings(), report.sections()
    rules = [Finding(text) for text in rules_in_use([result.scenario])]
    sections = [
        *report.overview().sections,
        Section(
            "Findings",
            [
                *(_findings(result) if findings is None else findings),
                *rules,
                *noted([*failure_notes([result]), *result.scenario.notes]),
            ],
        ),
        *_failed_sections(result),
        *(_sections(result) if own is None else own),
        *_group_sections(result),
        *failure_sections(result),
        *breakdown_sections(result.breakdown()),
        Section("All metrics", [summary_table(result)]),
        *([_notable_runs(result)] if report.ranking else []),
        *assumptions(result.scenario),
        provenance(result),
    ]
    subtitle = f"{counted(result.count, 'run')} simulated with seed {result.seed}"
    return Page(f"{game.title} balance report", result.scenario.name, subtitle, sections, basis_labels(game))


def _findings(result: Result) -> list[Finding]:
    """Write the default findings, for a game that has none of its own."""
    texts = {
        metric.name: f"{metric.description}: {estimate_text(result, metric.name)}."
        for metric in metrics_of(result)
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
    """Make the default charts, for a game that has none of its own: its curves, and histograms of its metrics."""
    curves = [
        Chart(partial(survival, result), "The share of runs still alive")
        if one.name == "survival"
        else Chart(partial(timeline, result, quantity=one.name), f"{one.label} through time", (9, 2.8))
        for one in curves_of(result)[:_MAX_CHARTS]
    ]
    names = [metric.name for metric in metrics_of(result) if not metric.binary][:_MAX_CHARTS]
    rows = -(-len(names) // _COLUMNS)

    def draw(figure: Figure) -> None:
        for place, name in enumerate(names, 1):
            histogram(result, figure.add_subplot(rows, min(_COLUMNS, len(names)), place), metric=name)

    spread: list[Block] = [
        "The share of runs with each value.",
        Chart(draw, "Histograms of the metrics", (9, 2.4 * rows), True),
    ]
    return [
        *([Section("Shares of runs", shares)] if (shares := _share_tables(result)) else []),
        *([Section("Through time", curves)] if curves else []),
        *([Section("From run to run", spread)] if names else []),
    ]


def _share_tables(result: Result) -> list[Block]:
    """Make a table of bars for each text that the game returns, and one for all that it returns as true or false."""
    tables: dict[str, list[list[Cell]]] = {}
    for metric in metrics_of(result):
        if metric.binary and metric.name != "survival":
            share, low, high = estimate_of(result, metric)
            point, ends = figures(share, low, high, metric.unit)
            tables.setdefault("" if metric.value is None else metric.column, []).append(
                [
                    metric.name if metric.value is None else metric.value,
                    Bar(point, np.nan_to_num(share)),
                    ends,
                ]
            )
    return [
        Table([name.capitalize() or "Outcome", "Share", "95 % interval"], rows)
        for name, rows in tables.items()
    ]


def _group_sections(result: Result) -> list[Section]:
    if (by := result._by) is None:
        return []
    groups = by_group(result, list(dict.fromkeys([*metrics_of(result), *result._own_metrics])), by)
    rows: list[list[Cell]] = [
        [
            str(show_value(value)) if not place else "",
            metric.name,
            *figures(*estimate_of(result, own), metric.unit),
            moments_of(result, own).count,
        ]
        for value, metrics in groups.items()
        for place, (metric, own) in enumerate(metrics.items())
    ]
    return [Section(f"By {by}", [Table([by, "Metric", "Estimate", "95 % interval", "Runs"], rows)])]


def _failed_sections(result: Result) -> list[Section]:
    if not len(result.failures):
        return []
    runs = result.failures.groupby("error", sort=False)["run"].agg(list)
    rows: list[list[Cell]] = [
        [error, len(some), ", ".join(map(str, some[:_FAILED_SHOWN])) + ", …" * (len(some) > _FAILED_SHOWN)]
        for error, some in runs.head(_FAILED_SHOWN).items()
    ]
    blocks: list[Block] = [Table(["Error", "Runs", "Their numbers"], rows), "result.failures lists them all."]
    if result.game._source:
        blocks += [
            "To repeat one alone:",
            Command(repeat_command(result.scenario, result.seed, runs.iloc[0][0], is_shared=True)),
        ]
    return [Section("Failed runs", blocks)]


def _notable_runs(result: Result) -> Section:
    game, report, picks = result.game, report_of(result), notable_runs(result)
    chunks = result.chunks("runs")
    runs = pd.concat(chunk[chunk["run"].isin(picks.values())] for chunk in chunks).set_index("run")
    named = report.headings or {name: name for name in report.ranking}
    columns = {name: heading for name, heading in named.items() if name in runs}  # older results have fewer
    formats: dict[str, Callable[[Any], str]]
    formats = {metric.column: percent for metric in game.metrics if metric.unit == "share"}
    formats |= dict.fromkeys(report.durations, partial(_duration, time_unit(game))) | {"ending": str}
    rows = [
        [
            label.capitalize(),
            ordinal(run),
            *(formats.get(name, lambda cell: number(float(cell)))(runs.loc[run, name]) for name in columns),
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


def run_files(result: Result, _: Path) -> Mapping[str, str]:
    return report_of(result).overview().files


def failure_sections(result: Result) -> list[Section]:
    """Describe the starting conditions that predict a lost run, if the game names any such columns."""
    causes = report_of(result).causes()
    if not causes or not 0 < result.summary().loc[goal_of(result.game), "estimate"] < 1:
        return []
    blocks: list[Block] = [
        Finding(
            f"{'Of the others, where' if index else 'Where'} {in_words(rule, causes.__getitem__)} "
            f"({percent(share, 0)} of runs), {with_interval(*within, 'share')} are lost, against "
            f"{with_interval(*rest, 'share')} of the rest."
        )
        for index, (rule, share, within, rest) in enumerate(checked_rules(result))
    ]
    method = "The rules were found on half of the runs, and their rates are from the other half."
    none = "No starting condition predicts a loss significantly. More runs may find one."
    return [Section("What sets the lost runs apart", [*blocks, method] if blocks else [none], "model")]


def breakdown_sections(frame: pd.DataFrame) -> list[Section]:
    blocks: list[Block] = [_bars(name, rows) for name, rows in frame.groupby("breakdown", sort=False)]
    return (
        [
            Section(
                "Breakdowns",
                ["Means per run, with their 95 % intervals.", *blocks],
                "model",
            )
        ]
        if blocks
        else []
    )


def _bars(name: str, items: pd.DataFrame) -> Table:
    shown = items.nlargest(_SHOWN, "estimate").sort_values("estimate", ascending=False)
    rows: list[list[Cell]] = [
        [
            row.item.replace("_", " "),
            Bar(percent(row.share, 0), row.share),
            with_interval(row.estimate, row.low, row.high),
        ]
        for row in shown.itertuples()
    ]
    if len(items) > len(shown):
        rest = 1 - shown["share"].sum()
        rows.append([counted(len(items) - len(shown), "other"), Bar(percent(rest, 0), rest), ""])
    by = name.partition("_by_")[2]
    return Table(
        [by.replace("_", " ").capitalize() or "Item", "Share", "Mean"],
        rows,
        name.replace("_", " ").capitalize(),
    )

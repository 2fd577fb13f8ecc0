"""The view of one scenario's result. A game's `Report` can replace or add to its parts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from balance.core.formatting import NO_DATA, counted, figures, number, ordinal, percent, with_interval
from balance.document.blocks import Bar, Block, Cell, Chart, Command, Finding, Section, Table, command
from balance.document.page import Page
from balance.game import Metric
from balance.game.inference import goal_of, infers_metrics, time_unit
from balance.game.playing import repeat_command
from balance.run.contents import metrics_of
from balance.run.estimates import by_group, estimate_of, moments_of
from balance.run.result import Result, failure_notes, report_of
from balance.run.timeline import curve, curves_of
from balance.scenario.model import show_value
from balance.stats.intervals import Estimate
from balance.studies.failures import checked_rules, notable_runs
from balance.views.common import (
    assumptions,
    basis_labels,
    framed,
    in_words,
    key_words,
    provenance,
    setup,
    some,
    value_words,
)
from balance.views.figures import bar_chart, histogram, survival, timeline

_MAX_CHARTS, _MAX_BARS, _MAX_PRINTED = 4, 6, 12
_SHOWN, _FAILED_SHOWN = 8, 50


def run_page(result: Result) -> Page:
    report = report_of(result)
    page, asked = report.page() or _generic_page(result), result._own_metrics
    featured = [one for one in metrics_of(result) if one.name in report.featured or not report.featured]
    yours = [Section("Your metrics", [summary_table(result, asked)])] if asked else []
    extra = [*_group_sections(result), *_failed_sections(result)]

    def sections() -> list[Section]:
        return [
            *yours,
            *extra,
            *page.sections(),
            *failure_sections(result),
            *([_notable_runs(result)] if report.ranking else []),
            *breakdown_sections(result.breakdown()),
            Section("All metrics", [summary_table(result)], folded=True),
            *assumptions(result.scenario),
            provenance(result),
        ]

    failed = f", less {len(result.failures):,} that failed" if len(result.failures) else ""
    whole = replace(
        page,
        subtitle=f"{counted(result.count, 'run')} of {setup(result.scenario)}{failed}, seed {result.seed}.",
        brief=[
            *page.brief,
            summary_table(result, [*asked, *featured]).head(len(asked) + _MAX_PRINTED),
            *(block for section in extra for block in section.blocks),
        ],
        sections=sections,
        notes=[*failure_notes([result]), *result.scenario.notes, *page.notes],
    )
    return framed(whole, "simulation", result.scenario)


def summary_table(result: Result, metrics: Sequence[Metric] | None = None) -> Table:
    labels = basis_labels(result.game)
    rows = [
        [
            metric.description,
            *figures(*estimate_of(result, metric), metric.unit),
            metric.name,
            *([labels[metric.basis][0]] if labels else []),
        ]
        for metric in metrics or metrics_of(result)
    ]
    return Table(["", "Estimate", "95 % interval", "Metric", *(["Source"] if labels else [])], rows)


def _generic_page(result: Result) -> Page:
    """Make the page of a game that has none of its own, from the first things that it returns."""
    outputs: dict[str, list[Metric]] = {}  # a text has a metric for each of its values
    for metric in metrics_of(result):
        outputs.setdefault(metric.column, []).append(metric)
    for metrics in outputs.values():
        metrics.sort(key=lambda one: -estimate_of(result, one).estimate)
    leading = [*result._own_metrics, *(metrics[0] for metrics in outputs.values())]
    answer = [
        *filter(None, [report_of(result).uneventful()]),
        *(_sentence(result, one) for one in leading[:2]),
    ]
    if leading[0].name == "survival" and (half := _half_life(result)):
        answer.insert(1, half)
    picture, *charts = [*_charts(result, list(outputs.values())), None]

    def sections() -> list[Section]:
        rows = [[one.description, _estimate(result, one)] for one in metrics_of(result)]
        return [
            Section("What the runs gave", [Table(["", "Estimate"], rows)]),
            Section("In more detail", list(filter(None, charts[:_MAX_CHARTS]))),
        ]

    scenario = result.scenario
    chosen = [
        f"{key_words(one.key)} {value_words(scenario, one.key, one.value)}"
        for one in scenario.parameters()
        if one.declared.source == "chosen"
    ]
    title = f"{result.game.title} with {some(chosen)}" if chosen else result.game.title
    return Page(title, answer[:2], picture, sections=sections)


def _estimate(result: Result, metric: Metric) -> str:
    return with_interval(*estimate_of(result, metric), metric.unit)


def _sentence(result: Result, metric: Metric) -> str:
    found, column = _estimate(result, metric), metric.column.replace("_", " ")
    if not moments_of(result, metric).count:
        return f"{metric.description}: no run has data."
    if metric.name == "survival" and infers_metrics(result.game):
        return f"{found} of runs survive."
    if metric in result._own_metrics or not infers_metrics(result.game):
        return f"{metric.description}: {found}."
    if metric.value is not None:
        return f"The commonest {column} is {metric.value}, in {found} of runs."
    return f"“{column}” is true in {found} of runs." if metric.binary else f"{metric.description} is {found}."


def _half_life(result: Result) -> str:
    if not any(one.name == "survival" for one in result.game.curves):
        return ""
    ended = curve(result, "survival")["mean"] <= 0.5
    return f"Half have ended within {ended.idxmax():,} {time_unit(result.game)}." if ended.any() else ""


def _charts(result: Result, outputs: Sequence[Sequence[Metric]]) -> list[Chart]:
    """List the charts that suit what a game returns. That of its first output comes first."""
    curves = [
        Chart(partial(survival, result), "Runs still alive")
        if one.name == "survival"
        else Chart(partial(timeline, result, quantity=one.name), f"{one.label}, on average")
        for one in sorted(curves_of(result), key=lambda one: one.name != "survival")
        if one.name != "survival" or curve(result, "survival")["mean"].min() < 1
    ]
    conditions = [first for first, *_ in outputs if first.binary and first.value is None]
    spreads = []
    for metrics in outputs:
        first, column = metrics[0], metrics[0].column.replace("_", " ")
        if not first.binary:
            caption = f"{column.capitalize()}, from run to run"
            spreads.append(Chart(partial(histogram, result, metric=first.name), caption))
        elif first.value is not None:
            spreads.append(_shares(result, metrics, f"Share of runs by {column}"))
        elif first is conditions[0] and not (first.name == "survival" and len(conditions) == 1 and curves):
            spreads.append(_shares(result, conditions, "Share of runs"))
    if outputs[0][0].binary and outputs[0][0].name != "survival":
        return [spreads[0], *curves[:_MAX_CHARTS], *spreads[1:]]
    return [*curves[:_MAX_CHARTS], *spreads]


def _shares(result: Result, metrics: Sequence[Metric], caption: str) -> Chart:
    rows = {
        one.name.replace("_", " ") if one.value is None else one.value: estimate_of(result, one)
        for one in metrics[:_MAX_BARS]
    }
    if len(metrics) == 1 and metrics[0].value is None:
        ((name, (share, low, high)),) = rows.items()
        rows[f"not {name}"] = Estimate(1 - share, 1 - high, 1 - low)
    return bar_chart(list(rows), pd.DataFrame(list(rows.values())), "share", caption)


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
        [error, len(own), ", ".join(map(str, own[:_FAILED_SHOWN])) + ", …" * (len(own) > _FAILED_SHOWN)]
        for error, own in runs.head(_FAILED_SHOWN).items()
    ]
    blocks: list[Block] = [Table(["Error", "Runs", "Their numbers"], rows), "result.failures lists them all."]
    if result.game._source:
        repeat = partial(repeat_command, result.scenario, result.seed, runs.iloc[0][0])
        blocks += ["To repeat one alone:", Command(repeat(is_shared=True), repeat())]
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
        f"Ranked by {', then '.join(report.ranking)}. A replay shows one run event by event.",
        Table(["", "Run", *columns.values()], rows),
    ]
    if result.folder:
        blocks += [command("replay", result.folder, word) for word in picks]
    else:
        blocks += [Command(f"result.replay({run}).events") for run in picks.values()]
    return Section("Watch the worst, median or best run", blocks, "model", folded=True)


def _duration(unit: str, length: float) -> str:
    if math.isnan(length):
        return NO_DATA
    return f"{number(length / 60)} min" if unit == "seconds" else f"{number(length)} {unit}"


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
    told = [*blocks, method] if blocks else [none]
    return [Section("What sets the lost runs apart", told, "model", folded=not blocks)]


def breakdown_sections(frame: pd.DataFrame) -> list[Section]:
    tables = [_bars(name, rows) for name, rows in frame.groupby("breakdown", sort=False)]
    return [Section("Breakdowns", tables, "model", folded=True)] if tables else []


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
        [by.replace("_", " ").capitalize() or "Item", "Share", "Mean per run"],
        rows,
        name.replace("_", " ").capitalize(),
    )

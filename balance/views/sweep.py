"""The view of a sweep: its ranking, findings and page."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from balance.core.formatting import (
    NO_DATA,
    Number,
    counted,
    duration,
    figures,
    listed,
    number,
    ordinal,
    span,
    with_interval,
)
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table, noted
from balance.document.page import Page
from balance.game import Metric, Overview
from balance.game.inference import featured_curves, goal_of
from balance.run.result import estimate_of
from balance.scenario.model import show_value
from balance.studies.failures import failing_regions
from balance.studies.sweep.result import (
    Sweep,
    cases_of,
    cell_labels,
    differing_metrics,
    estimates_of,
    is_crossed,
    metrics_of,
    ranking_of,
    swept_keys,
)
from balance.studies.sweep.run import SweepCost
from balance.views.common import assumptions, basis_labels, in_words, provenance, rules_in_use
from balance.views.sweep_figures import (
    MAX_NAME,
    MAX_ROWS,
    is_numeric,
    sweep_axis,
    sweep_heatmap,
    sweep_survival,
)

_FEATURED = 4
_MAX_FINDINGS = 3
_MAX_ROWS = 40
_MAX_HEAT_MAPS = 6
_MAPPED_METRICS = 3
_SHORT_TABLE = 30
_COLUMNS = 3
_LETTERS = 84
"""Letters of titles that fit across a figure."""


def sweep_sections(study: Sweep) -> list[Section]:
    if own := whole_file(study).sections:
        return list(own)
    blocks: list[Block] = [
        *filter(None, [study.question]),
        ranked_table(study, _MAX_ROWS),
        *sweep_findings(study),
    ]
    return [Section(study.name, [*blocks, *rules_in_use(result.scenario for result in study)])]


def whole_file(study: Sweep) -> Overview:
    """Return the game's own overview if the sweep consists of the cases of one save, and else an empty one."""
    return study.game.report(cases).overview() if (cases := cases_of(study)) else Overview()


def ranked_table(study: Sweep, most_rows: int | None = None, folded: bool = False) -> Table:
    """Tabulate the cells by decreasing first metric. If there are more than `most_rows`, leave out the middle."""
    metrics, keys = metrics_of(study)[:_FEATURED], swept_keys(study)
    ranks = ranking_of(study, metrics[0]).ranks()
    order, sharing = (
        [*ranks, *(cell for cell in range(len(study)) if cell not in ranks)],
        Counter(ranks.values()),
    )
    marks = {
        rank: Number(f"={rank}", rank) if count > 1 else ordinal(rank) for rank, count in sharing.items()
    }
    caption = f"{'All ' if folded else ''}{counted(len(study), 'cell')}, ranked by {metrics[0].name}"
    if most_rows and len(order) > most_rows:
        order = order[: most_rows // 2] + order[-most_rows // 2 :]
        caption += f": the first and last {most_rows // 2}"
    caption += " (= marks a tie)" * (len(sharing) < len(ranks))
    values = [cell_labels(study, [key], named=False) for key in keys]
    rows: list[list[Cell]] = [
        [
            marks[ranks[cell]] if cell in ranks else NO_DATA,
            ordinal(cell),
            *(column[cell] for column in values),
            *(with_interval(*estimate_of(study[cell], metric), metric.unit) for metric in metrics),
            study[cell].count,
        ]
        for cell in order
    ]
    return Table(["Rank", "Cell", *keys, *(metric.name for metric in metrics), "Runs"], rows, caption, folded)


def sweep_findings(sweep: Sweep) -> list[Finding]:
    findings = [
        Finding(_finding(sweep, metric), metric.basis) for metric in metrics_of(sweep)[:_MAX_FINDINGS]
    ]
    clear, unclear = differing_metrics(sweep)
    if clear and unclear and not sweep._metrics:
        findings.append(
            Finding(f"Not shown, as no two cells clearly differ: {listed(unclear)}. --metric shows any.")
        )
    return findings


def _finding(sweep: Sweep, metric: Metric) -> str:
    ranking = ranking_of(sweep, metric)
    if not ranking.order:
        return f"{metric.name} has no data in any cell."
    if estimates_of(sweep, metric.name)["estimate"].nunique() < 2:
        return f"{metric.name} does not differ between the cells."
    if not ranking.clear:
        return (
            f"No two cells clearly differ in {metric.name}, allowing for the choice among {len(ranking.order):,}. "
            "More runs may show a difference."
        )
    if ranking.ends_tie:
        return f"Some cells clearly differ in {metric.name}, but its lowest and highest are too uncertain to name."
    both = " Some cells tie with both ends: more runs may separate them." * bool(
        {*ranking.lowest} & {*ranking.highest}
    )
    lowest, highest = (
        with_interval(*ranking.intervals[cells[0]], metric.unit)
        + (
            f" with {cell_labels(sweep)[cells[0]]}"
            if len(cells) == 1
            else f", where {len(cells):,} cells tie"
        )
        for cells in (ranking.lowest, ranking.highest)
    )
    return (
        f"{metric.name} runs from {lowest}, to {highest}. These intervals are widened, as the extremes were picked "
        f"from {len(ranking.order):,} cells.{both}{_strongest_axis(sweep, metric)}"
    )


def _strongest_axis(sweep: Sweep, metric: Metric) -> str:
    """Name the axis whose effect is significantly larger than that of every other axis, if there is one."""
    cells = pd.DataFrame(ranking_of(sweep, metric).intervals)
    means = {keys: cells.groupby(cell_labels(sweep, keys)).mean() for keys in sweep.axes}
    means = {keys: levels for keys, levels in means.items() if len(levels) > 1}
    if len(means) < 2 or not all(is_crossed(sweep, keys) for keys in means):
        return ""
    least = {keys: levels["low"].max() - levels["high"].min() for keys, levels in means.items()}
    keys = max(least, key=least.__getitem__)
    along = means.pop(keys)["estimate"]
    if not all(least[keys] > levels["high"].max() - levels["low"].min() for levels in means.values()):
        return ""
    reach = figures(along.mean(), along.min(), along.max(), metric.unit, 2)[1]
    return f" It moves most along {', '.join(keys)}: from {reach}, averaged over the rest."


def region_findings(sweep: Sweep) -> list[Finding]:
    return [
        Finding(
            f"{'Of the others, where' if index else 'Where'} {in_words(rule, str)} ({counted(cells, 'cell')}), "
            f"{with_interval(*within, 'share')} of runs miss {goal_of(sweep.game)}, "
            f"against {with_interval(*rest, 'share')} in the rest.",
            "model",
        )
        for index, (rule, cells, within, rest) in enumerate(failing_regions(sweep))
    ]


def _whole_file_page(sweep: Sweep, own: Sequence[Section]) -> Page:
    details: list[Block] = [ranked_table(sweep, folded=True), *noted(sweep.notes)]
    sections = [*own, Section("Details and notes", details), *assumptions(sweep[0].scenario)]
    subtitle = f"{counted(len(sweep), 'case')}, each simulated {sweep[0].count:,} times"
    return Page(f"{sweep.game.title} overview", sweep.name, subtitle, sections)


def sweep_page(sweep: Sweep) -> Page:
    if own := whole_file(sweep).sections:
        return _whole_file_page(sweep, own)
    metrics = metrics_of(sweep)
    survival = Chart(partial(sweep_survival, sweep), "Survival curves by cell", (9, 4.2))
    tables = [ranked_table(sweep, _SHORT_TABLE)] + (
        [ranked_table(sweep, folded=True)] if len(sweep) > _SHORT_TABLE else []
    )
    notes = [*map(Finding, rules_in_use(result.scenario for result in sweep)), *noted(sweep.notes)]
    sections = [
        Section("Findings", [*sweep_findings(sweep), *region_findings(sweep), *notes]),
        Section("Ranking", tables),
        *([Section("Survival", [survival], "model")] if "survival" in featured_curves(sweep.game) else []),
        *(_along(sweep, keys, metrics) for keys in sweep.axes),
        *_pairs(sweep, metrics),
        *assumptions(sweep[0].scenario),
        provenance(sweep[0], "The first cell's scenario, seed and versions"),
    ]
    runs = sweep.cells["runs"]
    size = (
        f"{counted(len(sweep), 'cell')} of {span(runs.min(), runs.max())} runs, all with seed {sweep.seed}."
    )
    return Page(
        f"{sweep.game.title} sweep",
        sweep.name,
        f"{sweep.question} {size}",
        sections,
        basis_labels(sweep.game),
    )


def _along(sweep: Sweep, keys: Sequence[str], metrics: Sequence[Metric]) -> Section:
    """Make the section that plots each metric against one axis."""
    numeric, columns = is_numeric(sweep, keys[0]), min(_COLUMNS, len(metrics))
    rows = -(-len(metrics) // columns)
    levels = min(MAX_ROWS + 1, len(set(cell_labels(sweep, keys))))
    names = 0 if numeric else min(MAX_NAME, max(map(len, cell_labels(sweep, keys, named=False))))
    letters = (_LETTERS - names * 4 // 7) // columns  # the rows' names are in smaller type

    def draw(figure: Figure) -> None:
        panels = figure.subplots(rows, columns, squeeze=False, sharey=not numeric).ravel()
        for ax, metric in zip(panels, metrics, strict=False):
            sweep_axis(sweep, ax, key=keys[0], metric=metric.name, legend=False, order_by=metrics[0].name)
            ax.set_title(style.wrapped(metric.name, letters))
            ax.set_xlabel(style.shorten(ax.get_xlabel(), letters))
        for ax in panels[len(metrics) :]:
            ax.remove()
        handles, labels = panels[0].get_legend_handles_labels()
        if handles:
            figure.legend(
                handles, labels, loc="outside upper left", ncols=max(1, 110 // (8 + max(map(len, labels))))
            )

    height = 0.5 + rows * (2.3 if numeric else max(1.8, 0.8 + 0.17 * levels))
    return Section(
        f"By {', '.join(keys)}",
        [Chart(draw, f"Each metric against {keys[0]}", (9, height), whole_figure=True)],
    )


def _pairs(sweep: Sweep, metrics: Sequence[Metric]) -> list[Section]:
    """Make the section of heat maps for pairs of axes."""
    pairs = list(
        itertools.combinations([keys[0] for keys in sweep.axes if len(set(cell_labels(sweep, keys))) > 1], 2)
    )
    # A heat map has no intervals, and stretches its colours over any spread, so it would make a pattern of noise.
    clear = [metric for metric in metrics if ranking_of(sweep, metric).clear]
    wanted = [(metric.name, *pair) for metric in clear[:_MAPPED_METRICS] for pair in pairs][:_MAX_HEAT_MAPS]
    blocks: list[Block] = [
        Chart(
            partial(sweep_heatmap, sweep, metric=metric, x=x, y=y),
            f"{metric} over {x} and {y}",
            (9, 3.6),
        )
        for metric, x, y in wanted
    ]
    note = "Each square is the mean of its cells. The ranking gives every cell's interval."
    return [Section("Pairs of axes", [note, *blocks])] if blocks else []


def sweep_files(sweep: Sweep, _: Path) -> Mapping[str, str]:
    return whole_file(sweep).files


def cost_sections(cost: SweepCost) -> list[Section]:
    rows = [[ordinal(cell), *map(show_value, labels.values())] for cell, labels in enumerate(cost.cells)]
    lines = [
        f"{counted(len(cost.cells), 'cell')} of {cost.runs // len(cost.cells):,} runs: "
        f"{cost.runs:,} in all, {cost.runs_to_make:,} of them still to make.",
        f"About {duration(cost.seconds)} with {counted(cost.workers, 'worker')} here, and "
        f"{number(cost.disk_bytes / 1e6, 2)} MB on disk.",
    ]
    if cost.most_runs > cost.runs:
        lines.append(f"The precision may take up to {cost.most_runs / cost.runs:,.0f} times as much.")
    return [Section(cost.name, [Table(["Cell", *cost.cells[0]], rows), *lines])]

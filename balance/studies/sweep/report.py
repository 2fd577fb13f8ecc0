"""The report of a sweep."""

import itertools
from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure

from balance.core.formatting import counted, span
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, noted
from balance.document.page import Page
from balance.game import Metric
from balance.game.playing import featured_curves
from balance.run.report import assumptions, provenance
from balance.run.result import basis_labels, rules_in_use
from balance.studies.sweep import plots
from balance.studies.sweep.regions import failing_regions
from balance.studies.sweep.result import (
    Sweep,
    cell_labels,
    metrics_of,
    ranked_table,
    ranking_of,
    sweep_findings,
    whole_file,
)

_MAX_HEAT_MAPS = 6
_MAX_FINDINGS = 3
_SHORT_TABLE = 30
_COLUMNS = 3
_LETTERS = 84
"""Letters of titles that fit across a figure."""


def _whole_file_page(sweep: Sweep, own: Sequence[Section]) -> Page:
    details: list[Block] = [ranked_table(sweep, folded=True), *noted(sweep.notes)]
    sections = [*own, Section("Details and notes", details), *assumptions(sweep[0].scenario)]
    subtitle = f"{counted(len(sweep), 'case')}, each played forward {sweep[0].count:,} times"
    return Page(f"{sweep.game.title} server", sweep.name, subtitle, sections)


def sweep_page(sweep: Sweep) -> Page:
    if own := whole_file(sweep).sections:
        return _whole_file_page(sweep, own)
    metrics = metrics_of(sweep)
    survival = Chart(partial(plots.sweep_survival, sweep), "Survival curves by cell", (9, 4.2))
    tables = [ranked_table(sweep, _SHORT_TABLE)] + (
        [ranked_table(sweep, folded=True)] if len(sweep) > _SHORT_TABLE else []
    )
    notes = [*map(Finding, rules_in_use(result.scenario for result in sweep)), *noted(sweep.notes)]
    sections = [
        Section("Findings", [*sweep_findings(sweep), *failing_regions(sweep), *notes]),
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
    numeric, columns = plots.is_numeric(sweep, keys[0]), min(_COLUMNS, len(metrics))
    rows = -(-len(metrics) // columns)
    levels = min(plots.MAX_ROWS + 1, len(set(cell_labels(sweep, keys))))
    names = 0 if numeric else min(plots.MAX_NAME, max(map(len, cell_labels(sweep, keys, named=False))))
    letters = (_LETTERS - names * 4 // 7) // columns  # the rows' names are in smaller type

    def draw(figure: Figure) -> None:
        panels = figure.subplots(rows, columns, squeeze=False, sharey=not numeric).ravel()
        for ax, metric in zip(panels, metrics, strict=False):
            plots.sweep_axis(
                sweep, ax, key=keys[0], metric=metric.name, legend=False, order_by=metrics[0].name
            )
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
    pairs = list(
        itertools.combinations([keys[0] for keys in sweep.axes if len(set(cell_labels(sweep, keys))) > 1], 2)
    )
    # A heat map has no intervals, and stretches its colours over any spread, so it would make a pattern of noise.
    clear = [metric for metric in metrics if ranking_of(sweep, metric).clear]
    wanted = [(metric.name, *pair) for metric in clear[:_MAX_FINDINGS] for pair in pairs][:_MAX_HEAT_MAPS]
    blocks: list[Block] = [
        Chart(
            partial(plots.sweep_heatmap, sweep, metric=metric, x=x, y=y),
            f"{metric} over {x} and {y}",
            (9, 3.6),
        )
        for metric, x, y in wanted
    ]
    note = "Each square is the mean of its cells. The ranking gives every cell's interval."
    return [Section("Pairs of axes", [note, *blocks])] if blocks else []

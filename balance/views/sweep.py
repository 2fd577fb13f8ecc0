"""The view of a sweep: its ranking, findings and page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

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
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table
from balance.document.page import Page
from balance.game import Metric
from balance.game.inference import featured_curves, goal_of
from balance.run.estimates import estimate_of
from balance.run.result import report_of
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
from balance.views.common import (
    assumptions,
    capital,
    framed,
    in_words,
    key_words,
    measure,
    provenance,
    setup,
    some,
    uneventful,
)
from balance.views.sweep_figures import (
    MAX_LINES,
    axis_words,
    is_numeric,
    labels_in_words,
    row_names,
    sweep_axis,
    sweep_heatmap,
    sweep_survival,
)

_FEATURED, _MAX_FINDINGS, _MAX_CHARTS, _MAX_AXES = 4, 3, 2, 4
_SHORT_TABLE, _FIRST_ROWS, _MAX_CURVES, _MAX_SHARED = 12, 8, 40, 2


def sweep_page(sweep: Sweep) -> Page:
    scenarios, runs = [result.scenario for result in sweep], sweep.cells["runs"]
    size = f"{span(runs.min(), runs.max())} runs"
    if own := _own_page(sweep):
        page = replace(
            own,
            subtitle=f"{size} of each, from {sweep.name.removesuffix(' sweep')}, seed {sweep.seed}.",
            sections=lambda: [*own.sections(), _all_cells(sweep), *assumptions(scenarios[0])],
            notes=sweep.notes,
        )
        return framed(page, "overview", *scenarios)

    first, *others = metrics_of(sweep)
    reason = uneventful(list(sweep), "setting")
    is_idle = all(report_of(result).uneventful() for result in sweep)
    means = _level_means(sweep, first)
    axes = sorted(sweep.axes, key=lambda keys: -np.nan_to_num(np.ptp(means[keys]["estimate"])))

    def sections() -> list[Section]:
        findings: list[Block] = [
            Finding(finding(sweep, one), one.basis) for one in others[: _MAX_FINDINGS - 1]
        ]
        charts = [_chart(sweep, axes, one) for one in others[:_MAX_CHARTS] if ranking_of(sweep, one).clear]
        is_whole = len(axes) <= 2 and (_is_mapped(sweep, axes, first) or not _is_crowded(sweep, axes))
        views = [] if is_whole else [_along(sweep, keys, first) for keys in axes[1 : 1 + _MAX_AXES]]
        if (
            first.name == "survival"
            and "survival" in featured_curves(sweep.game)
            and len(sweep) <= _MAX_CURVES
        ):
            views.append(Chart(partial(sweep_survival, sweep), "Survival through time", 3.6))
        return [
            Section("Ranking", [ranked_table(sweep, _SHORT_TABLE)], folded=is_idle),
            Section("In more detail", [] if is_idle else views),
            Section("What else changes", [*findings, *region_findings(sweep), *charts]),
            _all_cells(sweep),
            *assumptions(scenarios[0]),
            provenance(sweep[0], "The first setting's scenario, seed and versions"),
        ]

    answer = finding(sweep, first)
    varied = some([key_words(key) for key in swept_keys(sweep)])
    base = setup(scenarios[0], swept_keys(sweep)) if len({one.name for one in scenarios}) == 1 else sweep.name
    page = Page(
        sweep.question or f"{counted(len(sweep), 'setting')} of {varied}",
        reason if is_idle else [answer, *reason, *_strongest_axis(sweep, first)][:2],
        None if is_idle else _chart(sweep, axes, first, _FIRST_ROWS),
        [ranked_table(sweep, _SHORT_TABLE, by_name=True)],
        sections,
        subtitle=f"{size} of {base} in each of {counted(len(sweep), 'setting')}, seed {sweep.seed}.",
        notes=sweep.notes,
        basis="rules" if is_idle else first.basis,
    )
    return framed(page, "sweep", *scenarios)


def _own_page(sweep: Sweep) -> Page | None:
    """Give the game's own page, if it has one and the sweep is just the cases of one save."""
    if not (cases := cases_of(sweep)):
        return None
    report = sweep.game.report(cases)
    report.folder = sweep.folder
    return report.page()


def _all_cells(sweep: Sweep) -> Section:
    clear, unclear = differing_metrics(sweep)
    blocks: list[Block] = [
        "A cell is one setting, and its number chooses it in balance replay. The intervals in the sentences above "
        f"are wider than these, as their extremes were picked from {counted(len(sweep), 'cell')}.",
        ranked_table(sweep, by_name=True),
    ]
    if clear and unclear and not sweep._metrics:
        blocks.append(f"Not shown, as no two cells clearly differ: {listed(unclear)}. --metric shows any.")
    return Section(f"All {counted(len(sweep), 'cell')}", blocks, folded=True)


def ranked_table(study: Sweep, most_rows: int | None = None, by_name: bool = False) -> Table:
    """Tabulate the cells by decreasing first metric. If there are more than `most_rows`, leave out the middle.

    With `by_name`, the headings are the names that commands take, and each cell has its number.
    """
    metrics, keys = metrics_of(study)[: _FEATURED if by_name else _FEATURED // 2], swept_keys(study)
    ranks = ranking_of(study, metrics[0]).ranks()
    order, sharing = (
        [*ranks, *(cell for cell in range(len(study)) if cell not in ranks)],
        Counter(ranks.values()),
    )
    marks = {
        rank: Number(f"={rank}", rank) if count > 1 else ordinal(rank) for rank, count in sharing.items()
    }
    caption = f"Highest first, by {metrics[0].name if by_name else measure(metrics[0])}"
    if most_rows and len(order) > most_rows:
        order = order[: most_rows // 2] + order[-most_rows // 2 :]
        caption += f": the first and last {most_rows // 2}"
    caption += " (= marks a tie)" * (len(sharing) < len(ranks))
    values = [(cell_labels if by_name else labels_in_words)(study, [key], named=False) for key in keys]
    rows: list[list[Cell]] = [
        [
            marks[ranks[cell]] if cell in ranks else NO_DATA,
            *(column[cell] for column in values),
            *(with_interval(*estimate_of(study[cell], metric), metric.unit) for metric in metrics),
            *((ordinal(cell), study[cell].count) if by_name else ()),
        ]
        for cell in order
    ]
    names = [*keys, *(one.name for one in metrics)]
    words = [*(capital(key_words(key)) for key in keys), *(one.description for one in metrics)]
    return Table(["Rank", *(names if by_name else words), *["Cell", "Runs"] * by_name], rows, caption)


def finding(sweep: Sweep, metric: Metric) -> str:
    """Say in a sentence how far a metric differs between the cells. Its intervals allow for picking the extremes."""
    ranking, name = ranking_of(sweep, metric), metric.description
    if not ranking.order:
        return f"{name}: no setting has data."
    if estimates_of(sweep, metric.name)["estimate"].nunique() < 2:
        same = with_interval(*estimate_of(sweep[ranking.order[0]], metric), metric.unit)
        return f"{name}: {same} in every setting."
    if not ranking.clear:
        return f"{name}: no two settings clearly differ, though more runs may show that they do."
    if ranking.ends_tie:
        return f"{name}: some settings clearly differ, but the lowest and highest are too uncertain to name."
    lowest, highest = (
        f"{_where(sweep, cells)}, {'at' if len(cells) == 1 else f'{way} to'} "
        + with_interval(*ranking.intervals[cells[0]], metric.unit)
        for cells, way in ((ranking.lowest, "down"), (ranking.highest, "up"))
    )
    both = "; some tie with both ends" * bool({*ranking.lowest} & {*ranking.highest})
    return f"{name}: lowest {lowest}; highest {highest}{both}."


def _where(sweep: Sweep, cells: Sequence[int]) -> str:
    """Name a cell. Of several that tie, none is singled out, but a few values that they all share are named."""
    if len(cells) == 1:
        return f"with {labels_in_words(sweep)[cells[0]]}"
    common = []
    for keys in sweep.axes:
        labels = labels_in_words(sweep, keys, named=False)
        shared = list(dict.fromkeys(labels[cell] for cell in sorted(cells)))
        if len(shared) <= min(_MAX_SHARED, len(set(labels)) - 1):
            common.append(f"{axis_words(keys)} {listed(shared, 'or')}")
    return f"with {listed(common[:_MAX_SHARED])}" if common else f"in {len(cells):,} settings that tie"


def _level_means(sweep: Sweep, metric: Metric) -> dict[tuple[str, ...], pd.DataFrame]:
    """For each axis, average the cells' estimates and their widened intervals at each of its values."""
    cells = pd.DataFrame(ranking_of(sweep, metric).intervals)
    return {
        keys: cells.groupby(np.array(labels_in_words(sweep, keys, named=False))).mean() for keys in sweep.axes
    }


def _strongest_axis(sweep: Sweep, metric: Metric) -> list[str]:
    """Name the axis whose effect is significantly larger than that of every other, if there is one."""
    means = {keys: levels for keys, levels in _level_means(sweep, metric).items() if len(levels) > 1}
    if len(means) < 2 or not all(is_crossed(sweep, keys) for keys in means):
        return []
    least = {keys: levels["low"].max() - levels["high"].min() for keys, levels in means.items()}
    keys = max(least, key=least.__getitem__)
    along = means.pop(keys)["estimate"]
    if not all(least[keys] > levels["high"].max() - levels["low"].min() for levels in means.values()):
        return []
    low, high = (
        f"{figures(along[level], along.min(), along.max(), metric.unit, 2)[0]} at {level}"
        for level in (along.idxmin(), along.idxmax())
    )
    return [f"It moves most with {axis_words(keys)}: on average from {low} to {high}."]


def region_findings(sweep: Sweep) -> list[Finding]:
    return [
        Finding(
            f"{'Of the others, where' if index else 'Where'} {in_words(rule, key_words)} "
            f"({counted(cells, 'setting')}), "
            f"{with_interval(*within, 'share')} of runs miss {goal_of(sweep.game)}, "
            f"against {with_interval(*rest, 'share')} in the rest.",
            "model",
        )
        for index, (rule, cells, within, rest) in enumerate(failing_regions(sweep))
    ]


def _is_crowded(sweep: Sweep, axes: Sequence[Sequence[str]]) -> bool:
    """Tell whether the axes after the first have too many settings to give each a line."""
    others = [key for keys in axes[1:] for key in keys]
    return bool(others) and len(set(cell_labels(sweep, others))) > MAX_LINES


def _is_mapped(sweep: Sweep, axes: Sequence[Sequence[str]], metric: Metric) -> bool:
    # A heat map has no intervals, and stretches its colours over any spread, so it would make a pattern of noise.
    by_name = not is_numeric(sweep, axes[0][0]) and len(sweep) > _SHORT_TABLE
    is_grid = len(axes) == 2 and is_crossed(sweep, axes[0])
    return is_grid and (by_name or _is_crowded(sweep, axes)) and ranking_of(sweep, metric).clear


def _chart(sweep: Sweep, axes: Sequence[Sequence[str]], metric: Metric, most_rows: int = 20) -> Chart:
    if not _is_mapped(sweep, axes, metric):
        return _along(sweep, axes[0], metric, most_rows)
    x, y = (keys[0] for keys in (axes if is_numeric(sweep, axes[0][0]) else axes[::-1]))
    return Chart(partial(sweep_heatmap, sweep, metric=metric.name, x=x, y=y), metric.description, 3.3)


def _along(sweep: Sweep, keys: Sequence[str], metric: Metric, most_rows: int = 20) -> Chart:
    draw = partial(sweep_axis, sweep, key=keys[0], metric=metric.name, most_rows=most_rows)
    caption = f"{metric.description}, by {axis_words(keys)}"
    others = [key for key in swept_keys(sweep) if key not in keys]
    lines = len(set(cell_labels(sweep, others))) if others else 0
    legend = 0.2 * (lines if lines <= MAX_LINES else 1)
    if is_numeric(sweep, keys[0]):
        return Chart(draw, caption, 2.6 + legend * 0.7)
    names = row_names(sweep, keys, metric.name, most_rows)
    return Chart(draw, caption, style.rows_height(names) + legend * 1.3 - 0.2)


def cost_page(cost: SweepCost) -> Page:
    rows = [[ordinal(cell), *map(show_value, labels.values())] for cell, labels in enumerate(cost.cells)]
    lines = [
        f"{counted(len(cost.cells), 'cell')} of {cost.runs // len(cost.cells):,} runs: "
        f"{cost.runs:,} in all, {cost.runs_to_make:,} of them still to make.",
        f"About {duration(cost.seconds)} with {counted(cost.workers, 'worker')} here, and "
        f"{number(cost.disk_bytes / 1e6, 2)} MB on disk.",
    ]
    if cost.most_runs > cost.runs:
        lines.append(f"The precision may take up to {cost.most_runs / cost.runs:,.0f} times as much.")
    return Page(cost.name, lines, brief=[Table(["Cell", *cost.cells[0]], rows)])

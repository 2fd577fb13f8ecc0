"""The view of a table of choices."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from balance.core.formatting import NO_DATA, counted, with_interval
from balance.document import style
from balance.document.blocks import Cell, Chart, Section, Table
from balance.document.page import Page
from balance.studies.tabulate import Tabulation
from balance.views.common import assumptions, framed, setup

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tabulation_page(study: Tabulation) -> Page:
    choices, cells = study.choices, study.summary()
    texts = {
        one.Index: with_interval(one.estimate, one.low, one.high, study.metric.unit)
        for one in cells.itertuples()
    }
    rows, columns = (list(cells.index.unique(level)) for level in ("row", "column"))
    body: list[list[Cell]] = [
        [f"{choices.row_heading}: {row}", *(texts.get((row, column), NO_DATA) for column in columns)]
        for row in rows
    ]
    meaning = choices.meaning if study.metric.name == choices.metric else study.metric.description
    table = Table(["", *columns], body, meaning)
    today = choices.today if choices.today in texts else cells.index[0]
    answer = [
        f"{meaning}: {texts[today]} {'as things are' if today == choices.today else 'with the first choice'}."
    ]
    if cells["low"].max() > cells["high"].min():
        low, high = (
            f"{texts[row, column]} with {choices.row_heading.lower()} {row} ({column.lower()})"
            for row, column in (cells["estimate"].idxmin(), cells["estimate"].idxmax())
        )
        answer.append(f"It runs from {low} to {high}.")
    else:
        answer.append("No choice clearly changes it, though more runs may show that one does.")
    page = Page(
        choices.question,
        answer,
        Chart(partial(_draw, study), meaning, 3.1),
        [table],
        lambda: [Section("Every choice", [table, *choices.caveats]), *assumptions(study.scenario)],
        subtitle=f"{counted(study.runs, 'run')} of {setup(study.scenario)} for each choice, seed {study.seed}.",
        notes=study.notes,
    )
    return framed(page, "table", study.scenario)


def _draw(study: Tabulation, ax: Axes) -> None:
    cells = study.summary()
    rows, columns = list(cells.index.unique("row")), list(cells.groupby("column", sort=False))
    for index, ((name, own), colour) in enumerate(zip(columns, style.PALETTE, strict=False)):
        places = [rows.index(row) + 0.3 * ((index + 0.5) / len(columns) - 0.5) for row, _ in own.index]
        ax.vlines(places, own["low"], own["high"], colour, linewidth=0.8)
        ax.plot(places, own["estimate"], "o-", color=colour, markersize=4, label=style.shorten(name, 20))
    ax.set_xticks(range(len(rows)), [style.shorten(row, 12) for row in rows])
    ax.set_xlabel(study.choices.row_heading)
    style.in_unit(ax.yaxis, study.metric.unit)
    style.legend_above(ax)

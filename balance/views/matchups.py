"""The view of a round robin: its verdict, tables and heat map."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from balance.core.formatting import NO_DATA, Number, counted, listed, percent, span, with_interval
from balance.document import style
from balance.document.blocks import Chart, Finding, Section, Table
from balance.document.csv_output import csv_file
from balance.document.page import Page
from balance.studies.matchups import Matchups
from balance.views.common import assumptions, framed, setup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_PRINTED = 12
_UNCLEAR = "A ? marks a pairing whose interval includes 50 %."


def _names(options: Iterable[object]) -> str:
    return listed([str(one) for one in options])


def _leader(study: Matchups) -> str:
    best = study.options.iloc[0] if study.dominant is None else study.options.loc[study.dominant]
    rate = with_interval(best["win_rate"], best["low"], best["high"], "share")
    if study.dominant is not None:
        return f"{best.name} dominates: it beats every other option, and wins {rate} against the field."
    if not study.pairings["clear"].any():
        return "No option clearly beats any other."
    return f"No option clearly beats all the others. The highest rate against the field is {best.name}'s, {rate}."


def verdict(study: Matchups) -> list[str]:
    """State who dominates, who is never worth picking, any cycle, and the first side's advantage."""
    better = study.options["dominated_by"].map(lambda by: str(by[0]) if by else None).dropna()
    dominated = [
        f"{_names(own.index)}, as {one} does better" for one, own in better.groupby(better, sort=False)
    ]
    cycles = [f"There is a cycle: {' beats '.join(map(str, [*one, one[0]]))}." for one in study.cycles]
    rate = f"{study.sides[0]} wins {with_interval(*study.first_side, 'share')} of games"
    return [
        _leader(study),
        f"Never worth picking, whatever the opponent picks: {'; '.join(dominated)}."
        if dominated
        else "No option is clearly worse than another against every opponent.",
        *(cycles or ["No cycle is clear."]),
        f"Side {study.favoured_side} has the advantage: side {rate}."
        if study.favoured_side
        else f"Neither side has a clear advantage: side {rate}.",
    ]


def _chance(study: Matchups, option: object, opponent: object) -> Number:
    if option == opponent:
        return NO_DATA
    row = study.pairings.loc[(option, opponent)]
    return Number(percent(row["estimate"], 0) + ("" if row["clear"] else "?"), row["estimate"])


def _options_section(study: Matchups) -> Section:
    rows = [
        [
            str(row.Index),
            with_interval(row.win_rate, row.low, row.high, "share"),
            with_interval(row.equilibrium, row.equilibrium_low, row.equilibrium_high, "share"),
            _names(row.dominated_by),
        ]
        for row in study.options.itertuples()
    ]
    return Section(
        "Options",
        [
            Table(["Option", "Against the field", "Equilibrium mix", "Dominated by"], rows),
            "The equilibrium mix is how often to pick each option so that no opponent can win more than half.",
        ],
    )


def _effort(study: Matchups) -> str:
    runs, unclear = study.pairings["runs"], int((~study.pairings["clear"]).sum()) // 2
    return (
        f"{counted(len(runs) // 2, 'pairing')}, with {span(runs.min(), runs.max())} runs from each seat; "
        f"{unclear:,} unclear"
    )


def matchups_page(study: Matchups) -> Page:
    names, (leader, *claims) = study.matrix.index, verdict(study)
    findings, options = list(map(Finding, claims)), _options_section(study)
    chances = [[str(one), *(_chance(study, one, other) for other in names)] for one in names]
    matrix = Table(["", *map(str, names)], chances, "The row's chance against the column")

    def sections() -> list[Section]:
        rows = [
            [*map(str, row.Index), with_interval(row.estimate, row.low, row.high, "share"), row.runs]
            for row in study.pairings.itertuples()
        ]
        caption = "The intervals are corrected for the whole table"
        table = Table(["Option", "Opponent", "Chance", "Runs from each seat"], rows, caption)
        confidence = "These claims hold all together with 95 % confidence. Draws count half."
        return [
            Section("What else holds", [*findings, confidence]),
            options,
            Section("Every pairing", [table], folded=True),
            *assumptions(study.scenario),
        ]

    page = Page(
        f"{counted(len(names), 'option')} of {setup(study.scenario)}, each against every other",
        [leader],
        Chart(
            partial(matchup_heatmap, study), "The row's chance against the column. Hatched is unclear.", 3.3
        ),
        [*findings, *((matrix, _UNCLEAR) if len(names) <= _MAX_PRINTED else ()), options.blocks[0]],
        sections,
        subtitle=f"{_effort(study)}. Seed {study.seed}.",
        notes=study.notes,
    )
    return framed(page, "matchups", study.scenario)


def matchups_files(study: Matchups, _: Path) -> dict[str, str | bytes]:
    options = study.options.assign(dominated_by=study.options["dominated_by"].map(_names))
    tables = {"matrix": study.matrix.rename(columns=str), "options": options, "pairings": study.pairings}
    return {f"{name}.csv": b"".join(csv_file([table])) for name, table in tables.items()}


@style.figure
def matchup_heatmap(study: Matchups, ax: Axes) -> None:
    """Plot each option's chance against each other, on a scale centred on 50 %. Unclear pairings are hatched."""
    from matplotlib.patches import Rectangle

    names, chances = study.matrix.index, study.matrix.to_numpy()
    labels = [style.shorten(str(one), 14) for one in names]
    room = style.letters(ax) - 2 - max(map(len, labels))
    is_labelled = 6 * len(names) <= room and len(names) <= 12
    shown = np.ma.masked_array(chances, np.eye(len(names), dtype=bool))
    image = ax.imshow(shown, "RdBu", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    for (option, opponent), clear in study.pairings["clear"].items():
        y, x = names.get_loc(option), names.get_loc(opponent)
        if not clear:
            ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, hatch="//", color="#b8bec6", lw=0))
        if is_labelled:
            colour = "white" if abs(chances[y, x] - 0.5) > 0.3 else style.INK
            ax.text(x, y, f"{100 * chances[y, x]:.0f} %", ha="center", va="center", color=colour)
    ticks = range(0, len(names), -(-len(names) // 14))
    crowded = len(ticks) * (1 + max(map(len, labels))) > room
    ax.set_xticks(ticks, [labels[tick] for tick in ticks], rotation=90 * crowded)
    ax.set_yticks(ticks, [labels[tick] for tick in ticks])
    ax.set_title("The row's chance against the column, over both seats")
    ax.grid(False)
    if not is_labelled:
        style.as_percent(ax.figure.colorbar(image, ax=ax, pad=0.02, fraction=0.05).ax.yaxis)

"""The view of a round robin: its verdict, tables and heat map."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from balance.core.formatting import NO_DATA, Number, counted, listed, percent, span, with_interval
from balance.document import style
from balance.document.blocks import Chart, Finding, Section, Table, noted
from balance.document.csv_output import csv_file
from balance.document.page import Page
from balance.game.registry import game_of
from balance.studies.matchups import Matchups
from balance.views.common import assumptions, rules_in_use

_MAX_LABELLED = 16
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


def matchups_text(study: Matchups) -> str:
    return " ".join(verdict(study))


def _chance(study: Matchups, option: object, opponent: object) -> Number:
    if option == opponent:
        return NO_DATA
    row = study.pairings.loc[(option, opponent)]
    return Number(percent(row["estimate"], 0) + ("" if row["clear"] else "?"), row["estimate"])


def _verdict_section(study: Matchups) -> Section:
    confidence = "These claims hold all together with 95 % confidence. Draws count half."
    return Section("Verdict", [*map(Finding, verdict(study)), confidence, *rules_in_use([study.scenario])])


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


def matchups_sections(study: Matchups) -> list[Section]:
    names = study.matrix.index
    rows = [[str(one), *(_chance(study, one, other) for other in names)] for one in names]
    matrix = Table(["", *map(str, names)], rows, _effort(study))
    title = "The row's chance against the column"
    return [_verdict_section(study), Section(title, [matrix, _UNCLEAR]), _options_section(study)]


def matchups_page(study: Matchups) -> Page:
    height = min(9, 2.2 + 0.45 * len(study.matrix))
    chart = Chart(partial(matchup_heatmap, study), "A heat map of the pairings", (9, height))
    rows = [
        [*map(str, row.Index), with_interval(row.estimate, row.low, row.high, "share"), row.runs]
        for row in study.pairings.itertuples()
    ]
    caption = "Every pairing, with intervals that are corrected for the whole table"
    table = Table(["Option", "Opponent", "Chance", "Runs from each seat"], rows, caption, folded=True)
    lead = _verdict_section(study)
    sections = [
        Section(lead.title, [*lead.blocks, *noted(study.notes)]),
        Section("Who beats whom", [chart, "Hatching marks a pairing whose interval includes 50 %.", table]),
        _options_section(study),
        *assumptions(study.scenario),
    ]
    kicker = f"{game_of(study.scenario).title} matchups"
    return Page(kicker, study.scenario.name, f"{_effort(study)}. Seed {study.seed}.", sections)


def matchups_files(study: Matchups, _: Path) -> dict[str, str | bytes]:
    options = study.options.assign(dominated_by=study.options["dominated_by"].map(_names))
    tables = {"matrix": study.matrix.rename(columns=str), "options": options, "pairings": study.pairings}
    return {f"{name}.csv": b"".join(csv_file([table])) for name, table in tables.items()}


@style.figure
def matchup_heatmap(study: Matchups, ax: Axes) -> None:
    """Plot each option's chance against each other, on a scale centred on 50 %. Unclear pairings are hatched."""
    names, chances = study.matrix.index, study.matrix.to_numpy()
    shown = np.ma.masked_array(chances, np.eye(len(names), dtype=bool))
    image = ax.imshow(shown, "RdBu", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    for (option, opponent), clear in study.pairings["clear"].items():
        y, x = names.get_loc(option), names.get_loc(opponent)
        if not clear:
            ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, hatch="//", color="#b8bec6", lw=0))
        if len(names) <= _MAX_LABELLED:
            colour = "white" if abs(chances[y, x] - 0.5) > 0.3 else style.INK
            ax.text(x, y, _chance(study, option, opponent), ha="center", va="center", color=colour, size=9)
    labels = [style.shorten(str(one), 24) for one in names]
    crowded = len(labels) * max(map(len, labels)) > 80
    ax.set_xticks(range(len(names)), labels, rotation=90 * crowded)
    ax.set_yticks(range(len(names)), labels)
    ax.set(title="The row's chance against the column, over both seats", xlabel="Opponent")
    ax.grid(False)
    style.as_percent(ax.figure.colorbar(image, ax=ax, pad=0.02).ax.yaxis)

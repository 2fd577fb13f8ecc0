"""The view of a table of choices."""

from balance.core.formatting import NO_DATA, counted, with_interval
from balance.document.blocks import Block, Cell, Section, Table, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.studies.tabulate import Tabulation
from balance.views.common import assumptions, rules_in_use


def tabulation_text(study: Tabulation) -> str:
    return f"<table for {study.scenario.name}: {study.choices.question}>"


def tabulation_sections(study: Tabulation) -> list[Section]:
    choices, cells = study.choices, study.summary()
    texts = {
        one.Index: with_interval(one.estimate, one.low, one.high, study.metric.unit)
        for one in cells.itertuples()
    }
    rows, columns = (list(cells.index.unique(level)) for level in ("row", "column"))
    body: list[list[Cell]] = [
        [row, *(texts.get((row, column), NO_DATA) for column in columns)] for row in rows
    ]
    meaning = choices.meaning if study.metric.name == choices.metric else study.metric.description
    blocks: list[Block] = [
        f"{meaning}, with its 95 % interval, from {counted(study.runs, 'run')} of each cell.",
        Table([choices.row_heading, *columns], body),
        *choices.caveats,
        *rules_in_use([study.scenario]),
    ]
    return [Section(choices.question, blocks)]


def tabulation_page(study: Tabulation) -> Page:
    notes = [Section("Notes", noted(study.notes))] if study.notes else []
    sections = [*tabulation_sections(study), *notes, *assumptions(study.scenario)]
    return Page(f"{game_of(study.scenario).title} table", study.scenario.name, f"Seed {study.seed}", sections)

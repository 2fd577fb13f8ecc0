"""A spreadsheet as a patch to one table: a row for each thing, a column for each stat."""

import csv
import io
import re
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.formatting import inert
from balance.scenario.layers import Layer
from balance.scenario.origins import Origin
from balance.scenario.spreadsheets.cells import EITHER_WAY
from balance.scenario.spreadsheets.layout import Layout, find_layout
from balance.scenario.spreadsheets.rows import RowReader, nearest_name
from balance.scenario.spreadsheets.vocabulary import Vocabulary, folded

MAX_VALUES = 50_000


def read_sheet(path: Path, vocabulary: Vocabulary) -> Layer:
    layout, notes = find_layout(path, vocabulary)
    return _Patch(layout, vocabulary).layer(Origin.file(path), notes)


class _Patch:
    def __init__(self, layout: Layout, vocabulary: Vocabulary) -> None:
        self.layout, self.vocabulary = layout, vocabulary
        self.values: dict[str, Any] = {}
        self.places: dict[str, str] = {}

    def layer(self, origin: Origin, notes: list[str]) -> Layer:
        reader = RowReader(self.layout, self.vocabulary)
        if (count := len(reader.cells)) > MAX_VALUES:
            raise InputError(f"{self.layout.grid.label} has {count:,} values: the limit is {MAX_VALUES:,}.")
        for row, cells in reader.rows():
            identity = self._identity(row, cells)
            for column, stat, value in reader.values(row, cells, self.vocabulary.values.get(identity, {})):
                self._keep(f"{self.vocabulary.table}.{identity}.{stat}", value, row, column)
        idle = [] if self.values else [f"{origin} has no values, and changes nothing."]
        return Layer(origin, self.values, (*notes, *reader.warnings(), *idle))

    def _identity(self, row: int, cells: dict[int, Any]) -> str:
        name = cells.get(self.layout.names, "")
        vocabulary, place = self.vocabulary, self.layout.place(row, self.layout.names)
        if folded(name) in vocabulary.ids:
            return vocabulary.id_of(name)
        if name == "":
            raise InputError(f"{place}: the row names no {vocabulary.noun}. Name one, or remove the row.")
        if "based_on" not in vocabulary.stats:  # the scenario tells a new row from a misspelt one
            return vocabulary.id_of(name).replace(".", "_")
        if any(self.layout.stats.get(column) == "based_on" for column in cells):
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", identity := _as_id(name)):
                raise InputError(
                    f"{place}: a new {vocabulary.noun} needs a name of up to 40 Latin letters and digits."
                )
            return identity
        raise InputError(
            f"{place}: unknown {vocabulary.noun} {brief(name)}. {nearest_name(name, vocabulary.ids)} "
            "To add one, name an existing one in a column headed based_on."
        )

    def _keep(self, key: str, value: Any, row: int, column: int) -> None:
        if self.values.setdefault(key, value) != value:
            raise InputError(
                f"{self.layout.place(row, column)}: {key} is {brief(value)} here, "
                f"but {brief(self.values[key])} in {self.places[key]}. Keep one."
            )
        self.places.setdefault(key, f"row {row + 1}, {self.layout.column(column)}")


def _as_id(name: object) -> str:
    return re.sub(r"[\s-]+", "_", re.sub("['’]", "", str(name).lower()))


def sheet_text(vocabulary: Vocabulary) -> str:
    """Write the table as CSV that `read_sheet` reads back unchanged."""
    rows = vocabulary.values
    stats = [
        stat for stat in vocabulary.stats if any(row.get(stat) not in (None, []) for row in rows.values())
    ]
    stats = [stat for stat in stats if stat != "name_ru"]  # plain ASCII opens rightly in any spreadsheet
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    lines = [[name, *map(row.get, stats)] for name, row in rows.items()]
    writer.writerow(map(cell_text, [vocabulary.noun, *stats]))
    writer.writerows(map(cell_text, line) for line in lines)
    return text.getvalue()


def cell_text(value: object) -> str:
    """Write a value as a cell that reads back as that value."""
    if isinstance(value, list):
        return "; ".join(map(cell_text, value))
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" if EITHER_WAY.fullmatch(text) else text
    return "" if value is None else str(value).lower() if isinstance(value, bool) else inert(value)

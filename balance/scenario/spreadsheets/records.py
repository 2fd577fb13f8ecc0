"""A spreadsheet as a list of records: a row for each thing that happened, and a column for each fact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.formatting import listed
from balance.scenario.spreadsheets.grid import refuse_faults
from balance.scenario.spreadsheets.layout import Layout, layouts, read_grids
from balance.scenario.spreadsheets.rows import RowReader
from balance.scenario.spreadsheets.vocabulary import Vocabulary


@dataclass(frozen=True)
class Record:
    """One row: its place in words, for messages, and the values of its filled cells by stat."""

    place: str
    values: dict[str, Any]


def read_records(
    path: Path, vocabulary: Vocabulary, required: Sequence[str], limit: int
) -> tuple[dict[str, list[Record]], list[str]]:
    """Read every worksheet that has the `required` columns. Give the records by worksheet, and the warnings."""
    grids = read_grids(path)
    found = layouts(grids, vocabulary)
    tables: dict[str, Layout] = {}
    for layout in found:
        if set(required) <= set(layout.stats.values()):
            tables.setdefault(layout.grid.title, layout)  # a text is one table, however it can be split
    refuse_faults([layout.grid for layout in tables.values()] or grids)
    if not tables:
        raise InputError(
            f"{path} is no table of {vocabulary.table}: a header must name the columns {listed(required)}. "
            "For playtests of another game, name that game with --scenario."
        )
    readers = {
        grid.title: RowReader(tables[grid.title], vocabulary) for grid in grids if grid.title in tables
    }
    if sum(len(reader.body) for reader in readers.values()) > limit:
        raise InputError(f"{path} is over the limit of {limit:,} {vocabulary.table}.")
    sheets = {title: list(_records(reader, required)) for title, reader in readers.items()}
    notes = [note for reader in readers.values() for note in reader.warnings()]
    notes += [
        f"{grid.label} is ignored: no header there names the columns {listed(required)}."
        for grid in grids
        if grid.title not in tables and not grid.is_empty
    ]
    return sheets, notes


def _records(reader: RowReader, required: Sequence[str]) -> Iterator[Record]:
    above: list[dict[str, Any]] = []
    for row, cells in reader.rows():
        place, values = f"{reader.layout.grid.label}, row {row + 1}", dict[str, Any]()
        for column, stat, value in reader.values(row, cells, {}):
            if value is not None and values.setdefault(stat, value) != value:
                raise InputError(
                    f"{reader.layout.place(row, column)}: {stat} is {brief(value)} here, "
                    f"but {brief(values[stat])} in an earlier column. Keep one."
                )
        if missing := [stat for stat in required if stat not in values]:
            raise InputError(f"{place} has no {listed(missing, 'or')}. Fill it in, or remove the row.")
        if row == reader.body[-1][0] and _adds_up(values, above, required):
            reader.ignore(row, "it is the sum of the rows above")
        else:
            above.append(values)
            yield Record(place, values)


def _adds_up(values: dict[str, Any], above: list[dict[str, Any]], required: Sequence[str]) -> bool:
    """Tell whether the last row is an unlabelled total of the rows above it.

    A record can equal the sum of two others by chance. So it counts as a total only if there are more rows than two,
    or if it lacks a value that all the others have.
    """
    if len(above) < 2 or any(values[stat] != sum(one[stat] for one in above) for stat in required):
        return False
    shared = set.intersection(*map(set, above))
    return bool(shared - values.keys()) or (len(above) > 2 and shared == set(required))

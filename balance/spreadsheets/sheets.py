"""A spreadsheet as a patch to one table: a row for each thing, a column for each stat."""

import csv
import io
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from types import NoneType
from typing import Any

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import counted
from balance.scenario.layers import Layer
from balance.scenario.origins import Origin
from balance.spreadsheets.cells import EITHER_WAY, BadCell, Notation, allows, is_number, unit_words
from balance.spreadsheets.layout import Layout, find_layout
from balance.spreadsheets.vocabulary import Vocabulary, folded
from balance.spreadsheets.workbook import NoValue

MAX_VALUES = 50_000

_NONE = {"none", "never", "нет", "никогда"}
_TRUTHS = dict.fromkeys(("true", "yes", "1", "да", "истина", "wahr", "vrai"), True) | dict.fromkeys(
    ("false", "no", "0", "нет", "ложь", "falsch", "faux"), False
)
_TOTALS = {"total", "totals", "sum", "average", "mean", "итого", "всего", "сумма", "среднее"}
_DASHES = re.compile(r"[-–—]{1,2}")
_MAX_NOTES = 10
_UNCHANGED: Any = object()


def read_sheet(path: Path, vocabulary: Vocabulary) -> Layer:
    return _Patch(find_layout(path, vocabulary), vocabulary).layer(Origin.file(path))


class _Patch:
    def __init__(self, layout: Layout, vocabulary: Vocabulary) -> None:
        self.layout, self.vocabulary, self.body = layout, vocabulary, layout.body()
        cells = [cell for _, row in self.body for column, cell in row.items() if column in layout.stats]
        if len(cells) > MAX_VALUES:
            raise InputError(f"{layout.grid.label} has {len(cells):,} values: the limit is {MAX_VALUES:,}.")
        self.notation = Notation.of(cells, layout.grid.delimiter)
        widths = [len(layout.grid.rows[row]) for row, _ in self.body]
        self.usual_width = min(widths) if len(widths) > 1 else 0
        self.values: dict[str, Any] = {}
        self.places: dict[str, str] = {}
        self.notes: list[str] = []

    def layer(self, origin: Origin) -> Layer:
        for row, cells in self.body:
            self._read_row(row, cells)
        if len(self.notes) > _MAX_NOTES:
            self.notes[_MAX_NOTES:] = [f"{origin}: {counted(len(self.notes) - _MAX_NOTES, 'more warning')}."]
        if not self.values:
            self.notes.append(f"{origin} has no values, and changes nothing.")
        return Layer(origin, self.values, (*self._ignored_columns(), *self.notes))

    def _read_row(self, row: int, cells: dict[int, Any]) -> None:
        layout = self.layout
        given = {column: cell for column, cell in cells.items() if column in layout.stats}
        name = cells.get(layout.names, "")
        if self._is_aside(name, given):
            self.notes.append(
                f"{layout.grid.label}, row {row + 1} is ignored: {brief(next(iter(cells.values())))}."
            )
            return
        self._check_width(row, cells)
        identity = self._identity(row, name, given)
        for column, cell in given.items():
            self._read_cell(cell, identity, row, column)

    def _read_cell(self, cell: object, identity: str, row: int, column: int) -> None:
        stat, subject = self.layout.stats[column], f"{self.layout.place(row, column)}: {_shown(cell)}"
        try:
            value = self._value(cell, stat, identity)
        except BadCell as error:
            ending = "" if str(error).endswith((".", "?")) else "."
            raise InputError(f"{subject} {error}{ending}") from None
        self.notes += [f"{subject} {remark}." for remark in self.notation.remarks]
        self.notation.remarks.clear()
        if value is not _UNCHANGED:
            self._keep(f"{self.vocabulary.table}.{identity}.{stat}", value, row, column)

    def _is_aside(self, name: object, given: dict[int, Any]) -> bool:
        """Whether a row is a comment, a subtitle, a total, or a row of the stats' own units."""
        if str(name).startswith("#"):
            return True
        if name == "":
            units = {column: self.vocabulary.stats[self.layout.stats[column]].unit for column in given}
            return all(
                str(given[column]).lower().strip("()[]") in unit_words(units[column]) for column in given
            )
        return folded(name) not in self.vocabulary.ids and (not given or folded(name) in _TOTALS)

    def _check_width(self, row: int, cells: dict[int, Any]) -> None:
        """An unquoted 1,200 or 0,7 in a file of commas moves every later cell along."""
        layout, width = self.layout, len(self.layout.grid.rows[row])
        last = max(column for column, heading in enumerate(layout.headings) if heading != "")
        beyond = [column for column in cells if column > last and column != layout.names]
        shifted = layout.grid.delimiter == "," and beyond and width > len(layout.headings)
        if shifted or (layout.grid.delimiter and any(is_number(cells[column]) for column in beyond)):
            raise InputError(
                f"{layout.place(row, beyond[0])}: {brief(cells[beyond[0]])} has no heading, "
                "so the row's cells may have slipped. "
                "Put any cell that has a comma in quotes, or give the column a heading."
            )
        if layout.grid.delimiter == "," and width > max(len(layout.headings), self.usual_width):
            self._refuse_split_number(row, cells)
        if layout.grid.delimiter and row == self.body[-1][0] and width <= max(layout.stats):
            self.notes.append(
                f"{layout.grid.label}: the last row is shorter than the header. Is the file cut short?"
            )

    def _refuse_split_number(self, row: int, cells: dict[int, Any]) -> None:
        """In a row that is too long, only empty cells may have slipped past the header."""
        for column in sorted(cells.keys() & self.layout.stats.keys()):
            if re.fullmatch(r"\d+,\d+", joined := f"{cells[column]},{cells.get(column + 1, '')}"):
                raise InputError(
                    f"{self.layout.place(row, column)}: {brief(joined)} could be one number or two, as the row "
                    "is longer than the header. Put a number with a comma in quotes, or remove the spare commas."
                )

    def _identity(self, row: int, name: object, given: dict[int, Any]) -> str:
        vocabulary, place = self.vocabulary, self.layout.place(row, self.layout.names)
        if folded(name) in vocabulary.ids:
            return vocabulary.ids[folded(name)]
        if name == "":
            raise InputError(f"{place}: the row names no {vocabulary.noun}. Name one, or remove the row.")
        if any(self.layout.stats[column] == "based_on" for column in given):
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", identity := _as_id(name)):
                raise InputError(
                    f"{place}: a new {vocabulary.noun} needs a name of up to 40 Latin letters and digits."
                )
            return identity
        raise InputError(
            f"{place}: unknown {vocabulary.noun} {brief(name)}. {_nearest(name, vocabulary.ids)} "
            "To add one, name an existing one in a column headed based_on."
        )

    def _keep(self, key: str, value: Any, row: int, column: int) -> None:
        if self.values.setdefault(key, value) != value:
            raise InputError(
                f"{self.layout.place(row, column)}: {key} is {brief(value)} here, "
                f"but {brief(self.values[key])} in {self.places[key]}. Keep one."
            )
        self.places.setdefault(key, f"row {row + 1}, {self.layout.column(column)}")

    def _value(self, cell: object, stat: str, identity: str) -> Any:
        declared = self.vocabulary.stats[stat]
        can_be_empty = NoneType in declared.kinds or tuple in declared.kinds
        if isinstance(cell, NoValue):
            raise BadCell(f"holds {cell.cause}")
        if isinstance(cell, str) and _DASHES.fullmatch(cell):
            if can_be_empty and self.vocabulary.values.get(identity, {}).get(stat):
                raise BadCell("could mean no change, or none. Leave the cell empty, or write none")
            return _UNCHANGED
        if can_be_empty and folded(cell) in _NONE:
            return [] if tuple in declared.kinds else None
        if tuple in declared.kinds:
            return self._words(cell, stat) if stat in self.vocabulary.words else self._numbers(cell, stat)
        if stat in self.vocabulary.words:
            return self._word(cell, stat)
        if bool in declared.kinds:
            truth = _TRUTHS.get(f"{cell:g}" if isinstance(cell, float) else folded(cell))
            if truth is None:
                raise BadCell("is neither true nor false")
            return truth
        return str(cell) if str in declared.kinds else self._number(cell, stat)

    def _number(self, cell: object, stat: str) -> float:
        declared = self.vocabulary.stats[stat]
        number = self.notation.number(cell, declared)
        if not allows(declared, number):
            low, high = declared.limits or (0, 0)
            kind = "a whole number" if int in declared.kinds else "a number"
            raise BadCell(f"is not allowed: give {kind} from {low:,.10g} to {high:,.10g}")
        return int(number) if number == int(number) else number

    def _numbers(self, cell: object, stat: str) -> list[float]:
        if not isinstance(cell, str):
            return [self._number(cell, stat)]
        items = [item.strip() for item in re.split(r"[;/|→]|, ", cell.strip("[]"))]
        if len(items) == 1 and re.search(r"\d[ ,]\d", cell):
            if re.search(r"\d,\d|\b\d{1,3} \d{3}\b", cell):
                raise BadCell(
                    "could be one number or several. Separate them with a semicolon, such as 400; 600"
                )
            items = cell.split()
        return [self._number(item, stat) for item in items if item]

    def _word(self, cell: object, stat: str) -> str:
        words = self.vocabulary.words[stat]
        if folded(cell) not in words:
            raise BadCell(f"is unknown. {_nearest(cell, words)}")
        return words[folded(cell)]

    def _words(self, cell: object, stat: str) -> list[str]:
        """A name may have spaces in it, and yet spaces alone may separate ids."""
        known, found = self.vocabulary.words[stat], []
        for item in filter(folded, re.split(r"[,;/|\n]", str(cell))):
            parts = [item] if folded(item) in known else item.split()
            if not all(folded(part) in known for part in parts):
                raise BadCell(f"has the unknown {brief(item.strip())}. {_nearest(item, known)}")
            found += [known[folded(part)] for part in parts]
        return found

    def _ignored_columns(self) -> list[str]:
        layout, notes = self.layout, []
        used = {column for _, cells in self.body for column in cells} - {layout.names, *layout.stats}
        for column in sorted(used):
            heading = folded(layout.headings[column]) if column < len(layout.headings) else ""
            nearest = get_close_matches(heading, self.vocabulary.headings, n=1, cutoff=0.75)
            advice = f" Did you mean '{self.vocabulary.headings[nearest[0]]}'?" if nearest else ""
            notes.append(f"{layout.grid.label}: {layout.column(column)} is no stat, and is ignored.{advice}")
        return notes


def _shown(cell: object) -> str:
    if isinstance(cell, NoValue):
        return "the cell"
    return brief(cell) if isinstance(cell, str | int | float) else str(cell)


def _as_id(name: object) -> str:
    return re.sub(r"[\s-]+", "_", re.sub("['’]", "", str(name).lower()))


def _nearest(name: object, known: Mapping[str, str]) -> str:
    nearest = get_close_matches(folded(name), known, n=1)
    return f"Did you mean '{known[nearest[0]]}'?" if nearest else suggest("", dict.fromkeys(known.values()))


def sheet_text(vocabulary: Vocabulary) -> str:
    """The table as CSV that `read_sheet` takes back unchanged."""
    rows = vocabulary.values
    stats = [
        stat for stat in vocabulary.stats if any(row.get(stat) not in (None, []) for row in rows.values())
    ]
    stats = [stat for stat in stats if stat != "name_ru"]  # plain ASCII opens rightly in any spreadsheet
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([vocabulary.noun, *stats])
    writer.writerows([identity, *(_cell(row.get(stat)) for stat in stats)] for identity, row in rows.items())
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" if EITHER_WAY.fullmatch(text) else text
    return "" if value is None else str(value).lower()

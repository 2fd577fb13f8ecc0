"""Reading the rows under a header as values: the checks that every kind of table gets."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from types import NoneType
from typing import Any

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import counted
from balance.scenario.spreadsheets.cells import BadCell, Notation, allows, is_number, unit_words
from balance.scenario.spreadsheets.grid import NoValue
from balance.scenario.spreadsheets.layout import Layout
from balance.scenario.spreadsheets.vocabulary import Vocabulary, as_text, folded

_NONE = {"none", "never", "нет", "никогда"}
_TRUTHS = dict.fromkeys(("true", "yes", "1", "да", "истина", "wahr", "vrai"), True) | dict.fromkeys(
    ("false", "no", "0", "нет", "ложь", "falsch", "faux"), False
)
_TOTALS = {"total", "totals", "subtotal", "sum", "average", "mean", "итого", "всего", "сумма", "среднее"}
_DASHES = re.compile(r"[-–—]{1,2}")
_MAX_NOTES = 10
_UNCHANGED: Any = object()


class RowReader:
    """Reads the rows of one table in a spreadsheet, and collects the warnings that they call for."""

    def __init__(self, layout: Layout, vocabulary: Vocabulary) -> None:
        self.layout, self.vocabulary, self.body = layout, vocabulary, layout.body()
        self.cells = [cell for _, row in self.body for column, cell in row.items() if column in layout.stats]
        self.notation = Notation.of(self.cells, layout.grid.delimiter)
        widths = [len(layout.grid.rows[row]) for row, _ in self.body]
        self.usual_width = min(widths) if len(widths) > 1 else 0
        self.notes: list[str] = []

    def rows(self) -> Iterator[tuple[int, dict[int, Any]]]:
        """Give the index and the filled cells of each row of data. Refuse a row whose cells have shifted."""
        for row, cells in self.body:
            if self._is_aside(cells):
                self.ignore(row, brief(next(iter(cells.values()))))
            else:
                self._check_width(row, cells)
                yield row, cells

    def values(
        self, row: int, cells: dict[int, Any], present: Mapping[str, Any]
    ) -> Iterator[tuple[int, str, Any]]:
        """Give the column, stat and value of each of a row's stats. `present` has the values that it changes."""
        for column in sorted(cells.keys() & self.layout.stats.keys()):
            stat, cell = self.layout.stats[column], cells[column]
            try:
                value = self._value(cell, stat, present.get(stat))
            except BadCell as error:
                ending = "" if str(error).endswith((".", "?")) else "."
                raise InputError(f"{self._subject(row, column, cell)} {error}{ending}") from None
            self.notes += [f"{self._subject(row, column, cell)} {one}." for one in self.notation.remarks]
            self.notation.remarks.clear()
            if value is not _UNCHANGED:
                yield column, stat, value

    def ignore(self, row: int, reason: str) -> None:
        """Warn that a row is left out."""
        self.notes.append(f"{self.layout.grid.label}, row {row + 1} is ignored: {reason}.")

    def warnings(self) -> list[str]:
        """List the columns that are not read, and the first warnings about the rows read so far."""
        more = len(self.notes) - _MAX_NOTES
        rest = [f"{self.layout.grid.label}: {counted(more, 'more warning')}."] if more > 0 else []
        return [*self._ignored_columns(), *self.notes[:_MAX_NOTES], *rest]

    def _subject(self, row: int, column: int, cell: object) -> str:
        return f"{self.layout.place(row, column)}: {_shown(cell)}"

    def _is_aside(self, cells: dict[int, Any]) -> bool:
        """Whether a row is a comment, a subtitle, a total, or a row of the stats' own units."""
        layout, stats = self.layout, self.vocabulary.stats
        given = {layout.stats[column]: cell for column, cell in cells.items() if column in layout.stats}
        label = str(cells.get(layout.names, "") if self.vocabulary.ids else next(iter(cells.values())))
        if folded(label) in self.vocabulary.ids and not label.startswith("#"):
            return False
        if re.match(r"#(?!\d)", label) or ("based_on" not in given and _is_total(label)):
            return True
        return all(
            _DASHES.fullmatch(str(cell)) or str(cell).lower().strip("()[]") in unit_words(stats[stat].unit)
            for stat, cell in given.items()
        )

    def _check_width(self, row: int, cells: dict[int, Any]) -> None:
        """Refuse a row whose cells have shifted right, as an unquoted 1,200 or 0,7 does in a comma-separated file."""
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
        """Refuse a row in which a comma has split a number, although only empty cells lie past the last column."""
        for column in sorted(cells.keys() & self.layout.stats.keys()):
            if re.fullmatch(r"\d+,\d+", joined := f"{cells[column]},{cells.get(column + 1, '')}"):
                raise InputError(
                    f"{self.layout.place(row, column)}: {brief(joined)} could be one number or two, as the row "
                    "is longer than the header. Put a number with a comma in quotes, or remove the spare commas."
                )

    def _value(self, cell: object, stat: str, present: object) -> Any:
        declared = self.vocabulary.stats[stat]
        can_be_empty = NoneType in declared.kinds or tuple in declared.kinds
        if isinstance(cell, NoValue):
            raise BadCell(f"holds {cell.cause}")
        if isinstance(cell, str) and _DASHES.fullmatch(cell):
            if can_be_empty and present:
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
        return as_text(cell) if str in declared.kinds else self._number(cell, stat)

    def _number(self, cell: object, stat: str) -> float:
        declared = self.vocabulary.stats[stat]
        number = self.notation.number(cell, declared)
        if not allows(declared, number):
            low, high = declared.limits or (0, 0)
            kind = "a whole number" if int in declared.kinds else "a number"
            span = f" from {low:,.10g} to {high:,.10g}" if declared.limits else ""
            raise BadCell(f"is not allowed: give {kind}{span}")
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
            raise BadCell(f"is unknown. {nearest_name(cell, words)}")
        return words[folded(cell)]

    def _words(self, cell: object, stat: str) -> list[str]:
        """Split a cell into names. A name may contain spaces, but ids may also be separated by spaces alone."""
        known, found = self.vocabulary.words[stat], []
        for item in filter(folded, re.split(r"[,;/|\n]", str(cell))):
            parts = [item] if folded(item) in known else item.split()
            if not all(folded(part) in known for part in parts):
                raise BadCell(f"has the unknown {brief(item.strip())}. {nearest_name(item, known)}")
            found += [known[folded(part)] for part in parts]
        return found

    def _ignored_columns(self) -> list[str]:
        layout, notes = self.layout, []
        used = {column for _, cells in self.body for column in cells} - {layout.names, *layout.stats}
        for column in sorted(used):
            heading = folded(layout.headings[column]) if column < len(layout.headings) else ""
            if heading in self.vocabulary.unread_headings:
                continue
            nearest = get_close_matches(heading, self.vocabulary.headings, n=1, cutoff=0.75)
            advice = f" Did you mean '{self.vocabulary.headings[nearest[0]]}'?" if nearest else ""
            notes.append(f"{layout.grid.label}: {layout.column(column)} is no stat, and is ignored.{advice}")
        return notes


def _shown(cell: object) -> str:
    if isinstance(cell, NoValue):
        return "the cell"
    return brief(cell) if isinstance(cell, str | int | float) else str(cell)


def _is_total(label: str) -> bool:
    """Whether a label is such as `Total:` or `Grand total`."""
    return not _TOTALS.isdisjoint(re.findall(r"\w+", label[:200].casefold())[-1:])


def nearest_name(name: object, known: Mapping[str, str]) -> str:
    """Suggest the known name that is most like an unknown one."""
    nearest = get_close_matches(folded(name), known, n=1)
    return f"Did you mean '{known[nearest[0]]}'?" if nearest else suggest("", dict.fromkeys(known.values()))

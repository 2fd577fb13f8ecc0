"""Finding a table in a spreadsheet: its delimiter or worksheet, its header row, and its columns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.formatting import listed
from balance.core.reading import OLD_OFFICE, ZIP, opened, read_bytes, read_text
from balance.scenario.spreadsheets.cells import is_number
from balance.scenario.spreadsheets.grid import Grid, NoValue, column_letters, refuse_faults, split_text
from balance.scenario.spreadsheets.vocabulary import Vocabulary, folded
from balance.scenario.spreadsheets.workbook import MAX_WORKBOOK_BYTES, read_workbook

MAX_TITLE_ROWS = 100
_NO_COLUMN = -1
_MERGED = NoValue("no value of its own, as it is merged with the cell above. Unmerge it, and fill it in")


@dataclass(frozen=True)
class Layout:
    """Where a table lies in a grid. Rows and columns count from 0.

    `stats` gives the stat in each column that has one. `names` is the column that names each row, or -1 in a table
    whose rows have no names.
    """

    grid: Grid
    header: int
    names: int
    stats: dict[int, str]

    @property
    def headings(self) -> list[Any]:
        return self.grid.rows[self.header]

    @property
    def name_heading(self) -> str:
        """The heading of the column of names, normalised by `folded`."""
        return folded(self.headings[self.names]) if 0 <= self.names < len(self.headings) else ""

    def body(self) -> list[tuple[int, dict[int, Any]]]:
        """The filled cells of each row under the header, leaving out empty rows and repeats of the header."""
        rows = list(enumerate(self.grid.rows))[self.header + 1 :]
        filled = [(index, _filled(row)) for index, row in rows if row != self.headings]
        body = {index: cells for index, cells in filled if cells}
        for top, bottom, column in self.grid.merged:
            if column in self.stats and column in body.get(top, ()):
                for index in body.keys() & range(top + 1, bottom + 1):
                    body[index][column] = _MERGED
        return list(body.items())

    def known_rows(self, vocabulary: Vocabulary) -> int:
        """Count the rows that name one of this table's, or that are based on one."""
        columns = [self.names, *(column for column, stat in self.stats.items() if stat == "based_on")]
        return sum(
            any(folded(cells.get(column, "")) in vocabulary.ids for column in columns)
            for _, cells in self.body()
        )

    def column(self, column: int) -> str:
        heading = self.headings[column] if column < len(self.headings) else ""
        return f"column {column_letters(column)}" + (f" ({str(heading)[:40]})" if heading else "")

    def place(self, row: int, column: int) -> str:
        return f"{self.grid.label}, row {row + 1}, {self.column(column)}"


def _filled(row: list[Any]) -> dict[int, Any]:
    return {column: cell for column, cell in enumerate(row) if cell != ""}


def read_grids(path: Path) -> list[Grid]:
    with opened(path) as file:
        start = file.read(len(ZIP))
    if start == ZIP:
        return read_workbook(read_bytes(path, MAX_WORKBOOK_BYTES), str(path))
    if start == OLD_OFFICE:
        raise InputError(f"{path} is an old or password-protected Office file. Save it as xlsx or CSV.")
    return split_text(read_text(path), str(path))


def layouts(grids: list[Grid], vocabulary: Vocabulary) -> list[Layout]:
    """Locate the table in each grid that has its header, the best match first."""
    found = [layout for grid in grids if (layout := _layout(grid, vocabulary))]
    return sorted(
        found,
        key=lambda one: (
            one.known_rows(vocabulary),
            one.name_heading in vocabulary.name_headings,
            len(one.stats),
        ),
        reverse=True,
    )


def find_layout(path: Path, vocabulary: Vocabulary) -> tuple[Layout, list[str]]:
    """Find a table in a file, and warn of any worksheet that also holds it but is passed over."""
    grids = read_grids(path)
    named = [grid for grid in grids if folded(grid.title) in vocabulary.name_headings]
    others = layouts([grid for grid in grids if named and grid not in named], vocabulary)
    notes = [
        f"{layout.grid.label} is ignored, as another sheet is named after the {vocabulary.table}."
        for layout in others
        if layout.known_rows(vocabulary)
    ]
    grids = named or grids
    found = layouts(grids, vocabulary)
    rivals = [layout.grid.title for layout in found if layout.grid.title and layout.known_rows(vocabulary)]
    if len(rivals) > 1:
        raise InputError(
            f"{path} has {vocabulary.table} on the sheets {listed([brief(title) for title in rivals])}. "
            f"Name the one to read '{vocabulary.table}'."
        )
    refuse_faults([found[0].grid] if found else grids)
    if not found:
        stats = ", ".join([stat for stat in vocabulary.stats if stat != "based_on"][:4])
        raise InputError(
            f"{path} has no header row such as '{vocabulary.noun}, {stats}'. "
            f"For a table to start from, run: balance show --csv {vocabulary.table}"
        )
    return found[0], notes


def _layout(grid: Grid, vocabulary: Vocabulary) -> Layout | None:
    """Locate the table in one grid. The header is the row with the most stats' names, since a title can have one."""
    best: Layout | None = None
    for index, row in enumerate(grid.rows[:MAX_TITLE_ROWS]):
        if best and _is_data(row, best, vocabulary):
            break
        stats = {column: stat for column, cell in enumerate(row) if (stat := vocabulary.stat_under(cell))}
        if stats and len(row) > 1:
            names = _name_column(grid, index, stats, vocabulary) if vocabulary.ids else _NO_COLUMN
            stats = {column: stat for column, stat in stats.items() if column != names}
            if stats and (best is None or len(stats) > len(best.stats)):
                best = Layout(grid, index, names, stats)
    return best


def _is_data(row: list[Any], above: Layout, vocabulary: Vocabulary) -> bool:
    """Tell whether a row looks like data: it has a known name, or numbers under the stats."""
    numbers = sum(is_number(row[column]) for column in above.stats if column < len(row))
    return numbers > 1 or any(folded(cell) in vocabulary.ids for cell in row if cell != "")


def _name_column(grid: Grid, header: int, stats: dict[int, str], vocabulary: Vocabulary) -> int:
    """Find the column of names: one with such a heading, or else one left of the stats.

    Of several, take the one with the most known names.
    """
    headings, below = grid.rows[header], grid.rows[header + 1 : header + 21]

    def fitness(column: int) -> tuple[int, bool]:
        names = [row[column] for row in below if column < len(row)]
        return sum(folded(name) in vocabulary.ids for name in names), any(name != "" for name in names)

    headed = [column for column, text in enumerate(headings) if folded(text) in vocabulary.name_headings]
    russian = [column for column, stat in stats.items() if stat == "name_ru"]
    others = [column for column in range(len(headings)) if column not in stats]
    ahead = [column for column in others if column < min(stats) and fitness(column)[1]]
    return max(headed or ahead + russian or others, key=fitness, default=len(headings))

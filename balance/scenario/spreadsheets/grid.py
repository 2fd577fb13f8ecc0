"""The cells of a spreadsheet, and reading them from delimited text."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from balance.core.errors import InputError

MAX_ROWS, MAX_COLUMNS = 10_000, 500
TOO_LARGE = f"the limit is {MAX_ROWS:,} rows and {MAX_COLUMNS} columns"
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Grid:
    """The cells of a worksheet, or of a text split at one delimiter.

    `fault` is the error to raise if this grid turns out to hold the table. An oversized grid keeps its cells up to
    the limits, so that this can still be decided. `merged` has the first row, last row and column of each cell that
    spans rows, counted from 0.
    """

    label: str
    rows: list[list[Any]]
    delimiter: str = ""
    title: str = ""
    fault: str = ""
    merged: tuple[tuple[int, int, int], ...] = ()

    @property
    def is_empty(self) -> bool:
        return all(cell == "" for row in self.rows for cell in row)


@dataclass(frozen=True)
class NoValue:
    """A cell with no usable value, such as an error or an uncalculated formula."""

    cause: str


def refuse_faults(grids: Iterable[Grid]) -> None:
    """Raise the fault of the first grid that has one."""
    for grid in grids:
        if grid.fault:
            raise InputError(f"{grid.label}: {grid.fault}.")


def column_letters(index: int) -> str:
    """Name a column, counted from 0, as a spreadsheet does: A, B, … Z, AA."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def split_text(text: str, label: str) -> list[Grid]:
    """Split a text at each possible delimiter. The caller picks the grid whose header it recognises."""
    return [_split(text, delimiter, label) for delimiter in _DELIMITERS if delimiter in text]


def _split(text: str, delimiter: str, label: str) -> Grid:
    tidy = re.sub(rf'" +(?=[{delimiter}\n]|$)', '"', text)
    rows: list[list[Any]] = []
    fault = ""
    try:
        for row in csv.reader(io.StringIO(tidy), delimiter=delimiter, skipinitialspace=True, strict=True):
            cells = [cell.strip() for cell in row]
            if any(cells[MAX_COLUMNS:]) or (len(rows) >= MAX_ROWS and any(cells)):
                fault = TOO_LARGE
            if len(rows) < MAX_ROWS:
                rows.append(cells[:MAX_COLUMNS])
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "a quotation mark is not closed"
        fault = f"in row {len(rows) + 1}, {cause}. The file may be damaged or cut short"
    return Grid(label, rows, delimiter, fault=fault)

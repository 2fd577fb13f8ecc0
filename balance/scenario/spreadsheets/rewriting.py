"""Writing new values into a copy of a user's spreadsheet, which keeps its rows, columns and notes."""

import codecs
import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.core.reading import read_bytes, read_text
from balance.scenario.spreadsheets.layout import Layout, find_layout
from balance.scenario.spreadsheets.rows import RowReader
from balance.scenario.spreadsheets.sheets import cell_text
from balance.scenario.spreadsheets.vocabulary import Vocabulary
from balance.scenario.spreadsheets.workbook import MAX_WORKBOOK_BYTES

Cells = dict[tuple[int, int], Any]


def rewritten(path: Path, vocabulary: Vocabulary, changes: Mapping[str, Any]) -> bytes:
    """Give a file's content with some keys of its table changed. A row or column that it lacks is added."""
    layout, _ = find_layout(path, vocabulary)
    cells, data = _cells(layout, vocabulary, changes), read_bytes(path, MAX_WORKBOOK_BYTES)
    if not layout.grid.delimiter:
        return _workbook(data, layout.grid.title, cells)
    text, marks = read_text(path), RowReader(layout, vocabulary).notation.marks
    has_comma = "," in marks or (not marks and layout.grid.delimiter == ";")
    rows = [list(row) for row in layout.grid.rows]
    for (row, column), value in cells.items():
        rows += [[""] * len(layout.headings) for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        cell = cell_text(value)
        rows[row][column] = cell.replace(".", ",") if has_comma and not isinstance(value, str) else cell
    sink = io.StringIO()
    ending = "\r\n" if b"\r" in data else "\n"
    csv.writer(sink, delimiter=layout.grid.delimiter, lineterminator=ending).writerows(rows)
    is_plain = text.isascii() and not data.startswith(codecs.BOM_UTF8)
    return sink.getvalue().encode("utf-8" if is_plain else "utf-8-sig")


def _cells(layout: Layout, vocabulary: Vocabulary, changes: Mapping[str, Any]) -> Cells:
    """Find the cell of each changed key, by row and column."""
    body = [(vocabulary.id_of(cells.get(layout.names, "")), row) for row, cells in layout.body()]
    columns = {stat: column for column, stat in layout.stats.items()}
    height, width = len(layout.grid.rows), max(map(len, layout.grid.rows))
    cells: Cells = {}
    for key, value in changes.items():
        _, identity, stat = key.split(".", 2)
        if identity not in dict(body):
            body.append((identity, height))
            cells[height, layout.names], height = identity, height + 1
        if stat not in columns:
            columns[stat], cells[layout.header, width], width = width, stat, width + 1
        cells |= {(row, columns[stat]): value for name, row in body if name == identity}
    return cells


def _workbook(data: bytes, title: str, cells: Cells) -> bytes:
    """Change cells of one worksheet. Formulas become their values, as nothing here could calculate them again."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    for (row, column), value in cells.items():
        book[title].cell(row + 1, column + 1).value = (
            value if isinstance(value, int | float) else cell_text(value)
        )
    book.save(sink := io.BytesIO())
    return sink.getvalue()

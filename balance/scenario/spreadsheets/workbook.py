"""The worksheets of an xlsx file."""

import datetime as dt
import io
import re
import warnings
import zipfile
from typing import Any
from xml.etree import ElementTree

from balance.core.errors import InputError
from balance.scenario.spreadsheets.grid import MAX_COLUMNS, MAX_ROWS, TOO_LARGE, Grid, NoValue

MAX_WORKBOOK_BYTES = 20_000_000
MAX_SHEETS = 100
_MAX_CELLS = MAX_ROWS * MAX_COLUMNS
_ZEROS = (0, dt.time(0), dt.timedelta(0))
_INDEX = "xl/workbook.xml"
_NAMESPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_ERROR = NoValue("an error, such as #DIV/0! or #REF!, and no value")
_UNCALCULATED = NoValue(
    "a formula that was never calculated. Have a spreadsheet recalculate and save the file"
)


def read_workbook(data: bytes, label: str) -> list[Grid]:
    """Read each visible worksheet as a grid."""
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of features that it would not save
            return _grids(data, label)
    except InputError:
        raise
    except Exception:  # damage shows up in many ways
        raise InputError(f"{label} is truncated or damaged: it cannot be read as a workbook.") from None


def _grids(data: bytes, label: str) -> list[Grid]:
    # openpyxl reports fullCalcOnLoad as set where the file leaves it out, so the flag is read here.
    settings = _index(data, label).find(f"{_NAMESPACE}calcPr")
    is_stale = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
    over_limit = InputError(f"{label} is over the limit of {MAX_SHEETS} sheets and {_MAX_CELLS:,} cells.")
    results, formulas = _sheets(data, results=True), _sheets(data, results=False)
    if len(results) > MAX_SHEETS:
        raise over_limit
    grids, cell_count = [], 0
    for sheet, as_typed in zip(results, formulas, strict=True):
        rows, fault = list[list[Any]](), ""
        for row, typed in zip(sheet.iter_rows(), as_typed.iter_rows(), strict=True):
            if (cell_count := cell_count + max(1, len(row))) > _MAX_CELLS:
                raise over_limit
            cells = [
                _value(cell, one.data_type == "f", is_stale) for cell, one in zip(row, typed, strict=True)
            ]
            if len(rows) < MAX_ROWS:
                rows.append(cells[:MAX_COLUMNS])
                cells = cells[MAX_COLUMNS:]
            if any(cell != "" for cell in cells):
                fault = TOO_LARGE
                if len(rows) == MAX_ROWS:
                    break
        grids.append(Grid(f"{label}, sheet {sheet.title!r}", rows, "", sheet.title, fault, _merged(sheet)))
    return grids


def _index(data: bytes, label: str) -> ElementTree.Element:
    """Parse the part that describes the workbook, once the archive is known to be one within the limit."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{label} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB unpacked.")
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise zipfile.BadZipFile  # Python unpacks the other methods with no bound on memory
        index = ElementTree.fromstring(archive.read(_INDEX)) if _INDEX in archive.namelist() else None
    if index is None or not index.tag.startswith(_NAMESPACE):
        raise InputError(f"{label} is not an ordinary xlsx workbook. Save it as xlsx (not Strict) or CSV.")
    return index


def _sheets(data: bytes, results: bool) -> list[Any]:
    """Open the visible worksheets, to give either the saved results of formulas or the formulas themselves."""
    import openpyxl  # slow to import, and most commands read no workbook

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs declare too small a range, which would hide cells
    return sheets


def _merged(sheet: Any) -> tuple[tuple[int, int, int], ...]:
    """Find the cells that span rows, which openpyxl gives only if it loads every cell of the range into memory."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        found = _MERGE.findall(source.read())[:MAX_ROWS]
    ranges = (range_boundaries(reference.decode()) for reference in found)
    return tuple(
        (top - 1, min(bottom, MAX_ROWS) - 1, left - 1) for left, top, _, bottom in ranges if bottom > top
    )


def _value(cell: Any, is_formula: bool, is_stale: bool) -> Any:
    """Give a cell's value. A program that calculates nothing saves a formula with no result, or with a stale 0."""
    value = cell.value
    if cell.data_type == "e":
        return _ERROR
    if is_formula and cell.data_type != "str" and (value is None or (is_stale and value in _ZEROS)):
        return _UNCALCULATED
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{100 * value:.12g}%"  # as it is shown, so that 120% is not taken for 1.2 HP
    return "" if value is None else value.strip() if isinstance(value, str) else value

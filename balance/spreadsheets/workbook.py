"""The worksheets of an xlsx file.

calamine reads the values. It fills the whole rectangle up to a sheet's last cell, and shows an error or an
uncalculated formula as an empty cell, so the XML is surveyed for both first.
"""

import io
import posixpath
import re
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from balance.core.errors import InputError
from balance.spreadsheets.grid import MAX_COLUMNS, MAX_ROWS, Grid

MAX_WORKBOOK_BYTES = 20_000_000
MAX_SHEETS = 100
_MAX_CELLS = MAX_ROWS * MAX_COLUMNS
_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d{1,8})")


@dataclass(frozen=True)
class NoValue:
    """A cell that is not empty, and yet has no value."""

    cause: str


class _Survey:
    """One XML part: how far its cells reach, which have no value, and the links that it declares."""

    def __init__(self, data: bytes) -> None:
        self.height = self.width = self.strings = 0
        self.no_value: dict[tuple[int, int], NoValue] = {}
        self.links: dict[str, str] = {}
        self._row = self._column = 0
        self._element = self._type = ""
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._characters
        parser.StartDoctypeDeclHandler = self._refuse_entities
        parser.Parse(data, True)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._element = name.rpartition(":")[2]
        if self._element == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif self._element == "c":
            self._enter_cell(attributes)
        elif self._element in ("v", "is", "f"):
            self.height, self.width = max(self.height, self._row), max(self.width, self._column)
            if self._element == "f" and self._type not in ("str", "e"):
                self.no_value[self._row, self._column] = NoValue("a formula that was never calculated")
        elif self._element == "sst":
            self.strings = int(attributes.get("uniqueCount", 0))
        elif self._element == "sheet":
            link = next((value for key, value in attributes.items() if key.endswith(":id")), "")
            self.links[attributes.get("name", "")] = link
        elif self._element == "Relationship":
            self.links[attributes.get("Id", "")] = posixpath.normpath(
                posixpath.join("/xl", attributes.get("Target", ""))
            ).lower()

    def _enter_cell(self, attributes: dict[str, str]) -> None:
        self._column, self._type = self._column + 1, attributes.get("t", "")
        if "r" in attributes:
            place = _REFERENCE.fullmatch(attributes["r"])
            if not place:
                raise ValueError
            letters = enumerate(reversed(place[1].upper()))
            self._row, self._column = (
                int(place[2]),
                sum((ord(one) - 64) * 26**power for power, one in letters),
            )
        if self._type == "e":
            self.no_value[self._row, self._column] = NoValue(
                "an error, such as #DIV/0! or #REF!, and no value"
            )

    def _characters(self, _: str) -> None:
        if self._element == "v" and self._type != "e":
            self.no_value.pop((self._row, self._column), None)

    def _refuse_entities(self, *_: Any) -> None:
        raise ValueError


def read_workbook(data: bytes, label: str) -> list[Grid]:
    """A grid for each visible worksheet."""
    try:
        surveys = _surveyed(data, label)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        titles = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
        parts = {
            title: surveys["/xl/_rels/workbook.xml.rels"].links[surveys["/xl/workbook.xml"].links[title]]
            for title in titles
        }
        cells = sum(
            surveys[part].height * surveys[part].width for part in parts.values() if _fits(surveys[part])
        )
        if len(titles) > MAX_SHEETS or cells > _MAX_CELLS:
            raise InputError(f"{label} is over the limit of {MAX_SHEETS} sheets and {_MAX_CELLS:,} cells.")
        return [_grid(book, title, surveys[part], label) for title, part in parts.items()]
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # damage shows up in many ways, and a panic in calamine is no Exception
        raise InputError(f"{label} is truncated or damaged: it cannot be read as a workbook.") from None


def _surveyed(data: bytes, label: str) -> dict[str, _Survey]:
    """Survey each part, by its whole path: a chart sheet and a worksheet can have one name."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{label} is not an xlsx workbook. Save it as xlsx or CSV.")
        parts = [part for part in archive.infolist() if re.fullmatch(r"xl/.*\.(xml|rels)", part.filename)]
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{label} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB unpacked.")
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise zlib.error
        surveys = {
            f"/{part.filename}".lower(): _Survey(archive.open(part).read(part.file_size + 1))
            for part in parts
        }
    if any(survey.strings > _MAX_CELLS for survey in surveys.values()):
        raise ValueError
    return surveys


def _fits(survey: _Survey) -> bool:
    return survey.height <= MAX_ROWS and survey.width <= MAX_COLUMNS


def _grid(book: CalamineWorkbook, title: str, survey: _Survey, label: str) -> Grid:
    label = f"{label}, sheet {title!r}"
    if not _fits(survey):
        return Grid(label, [], title=title, fault=f"the limit is {MAX_ROWS:,} rows and {MAX_COLUMNS} columns")
    values = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
    rows: list[list[Any]] = [
        [cell.strip() if isinstance(cell, str) else cell for cell in row] for row in values
    ]
    for (row, column), cell in survey.no_value.items():
        if row <= MAX_ROWS and column <= MAX_COLUMNS:
            rows += [[] for _ in range(row - len(rows))]
            rows[row - 1] += [""] * (column - len(rows[row - 1]))
            rows[row - 1][column - 1] = cell
    return Grid(label, rows, title=title)

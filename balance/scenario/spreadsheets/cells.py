"""Numbers and times as spreadsheets write them. What could mean two things is refused."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from balance.scenario.parameters import Declaration

_SPACED = re.compile(r"[-+]?\d{1,3}([ '’_]\d{3})+([.,]\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?")
_PLAIN = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,3})?", re.IGNORECASE)
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
"""Such as 1,200: over a thousand, or just over one."""

_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?( ?[ap]m)?", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}([-./])\d{1,2}\1\d{1,4}|\d{1,2}[-. ][^\W\d]{3,4}\.?|[^\W\d]{3,4}[-. ]\d\d")
_UNIT_WORDS = {"s": "s sec с сек", "gold": "g з", "tiles": "tile клетка клетки клеток", "×": "x х"}
_IN_THOUSANDS = ("HP", "XP", "gold")  # the units that run to thousands, and never to thousandths
_LONGEST = 60
_A_DATE = (
    "is a date: the spreadsheet may have made it from a number. Format the column as numbers, and retype it"
)


class BadCell(Exception):
    """A cell that cannot be read. The message is printed after the cell's place and content."""


@dataclass
class Notation:
    """The number format of one sheet, and the warnings (`remarks`) raised while reading it.

    `marks` are the decimal separators found in the sheet's unambiguous cells.
    """

    marks: set[str]
    delimiter: str
    clock_is_minutes: bool
    remarks: list[str]

    @classmethod
    def of(cls, cells: Iterable[object], delimiter: str) -> "Notation":
        cells = list(cells)
        marks = {mark for cell in cells if isinstance(cell, str) and (mark := _decimal_mark(_tidy(cell)))}
        spans = [_span(cell) for cell in cells if isinstance(cell, dt.time | dt.timedelta)]
        as_minutes = any(span >= 3600 for span in spans) and not any(span % 60 for span in spans)
        return cls(marks, delimiter, as_minutes, [])

    def number(self, cell: object, declared: Declaration) -> float:
        if isinstance(cell, dt.time | dt.timedelta) and declared.unit == "s":
            return self._stored_time(_span(cell))
        if isinstance(cell, dt.date):
            raise BadCell(_A_DATE)
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            return float(f"{cell:.15g}")  # a spreadsheet's own precision: 0.1 * 7 is 0.7 there
        if not isinstance(cell, str) or len(cell) > _LONGEST:
            raise BadCell("is not a number")
        text = _without_unit(_tidy(cell), declared.unit)
        if re.match(r"\+ ?[\d.,]", text):
            raise BadCell(
                "could be the new value, or an amount to add. Write the new value, with no plus sign"
            )
        if declared.unit == "s" and (clock := _CLOCK.fullmatch(text)):
            return _typed_time(clock)
        if text.endswith("%") and declared.unit in ("share", "×") and _PLAIN.fullmatch(text[:-1].strip()):
            return round(float(text[:-1].replace(",", ".")) / 100, 12)
        if either := EITHER_WAY.fullmatch(text):
            return self._either_way(text, either[1], declared)
        return _plain_number(text)

    def _either_way(self, text: str, mark: str, declared: Declaration) -> float:
        small, large = float(text.replace(mark, ".")), float(text.replace(mark, ""))
        possible = [reading for reading in (small, large) if allows(declared, reading)]
        if possible == [small] or not possible:
            return small if possible else large
        if mark not in self.marks and (self.marks or possible == [large]):
            return large
        if not self.marks and mark == self.delimiter and declared.unit in _IN_THOUSANDS:
            self.remarks.append(f"is read as {large:.0f}")
            return large
        fraction = text.rstrip("0").rstrip(mark) if text.endswith("0") else f"{text}0"
        raise BadCell(f"could be {large:.0f} or {small:g}. Write {large:.0f} or {fraction}")

    def _stored_time(self, span: int) -> float:
        """Convert a time cell to seconds. A spreadsheet stores 8:00 as eight hours, where the user means minutes."""
        if self.clock_is_minutes:
            self.remarks.append(f"is read as minutes and seconds, {span // 60} s")
            return span // 60
        if span and span % 60 == 0:
            raise BadCell(f"could be {span // 60} or {span} seconds. Write it in seconds")
        return span


def allows(declared: Declaration, number: float) -> bool:
    low, high = declared.limits or (-math.inf, math.inf)
    return (
        math.isfinite(number)
        and low <= number <= high
        and (int not in declared.kinds or number == int(number))
    )


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float) or (
        isinstance(cell, str) and bool(_PLAIN.fullmatch(cell[:_LONGEST]))
    )


def unit_words(unit: str) -> list[str]:
    return [unit.lower(), *_UNIT_WORDS.get(unit, "").split()] if unit else []


def _tidy(text: str) -> str:
    """Normalise spaces and signs, and remove the marks with which a spreadsheet keeps a number as text."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST]).replace("−", "-")
    text = "".join(one for one in text if unicodedata.category(one) != "Cf")
    return re.sub(r'^="(.*)"$', r"\1", text).removeprefix("'").strip()


def _without_unit(text: str, unit: str) -> str:
    words = "|".join(map(re.escape, unit_words(unit)))
    return (
        re.sub(rf"^({words}) ?(?=\d)|(?<=\d) ?({words})\.?$", "", text, flags=re.IGNORECASE) if unit else text
    )


def _decimal_mark(text: str) -> str | None:
    """Find a number's decimal separator, if its text is unambiguous."""
    if EITHER_WAY.fullmatch(text):
        return None
    if grouped := _GROUPED.fullmatch(text):
        return "," if grouped["mark"] == "." else "."
    if _PLAIN.fullmatch(text) or _SPACED.fullmatch(text):
        return next((mark for mark in ".," if mark in text), None)
    return None


def _plain_number(text: str) -> float:
    if _SPACED.fullmatch(text):
        text = re.sub("[ '’_]", "", text)
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    if text.startswith("="):
        raise BadCell("is a formula, and not its result")
    raise BadCell(_A_DATE if _DATE.fullmatch(text) else "is not a number")


def _span(cell: dt.time | dt.timedelta) -> int:
    if isinstance(cell, dt.timedelta):
        return round(cell.total_seconds())
    return round(3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6)


def _typed_time(clock: re.Match[str]) -> float:
    first, second = int(clock[1]), int(clock[2])
    if clock[4] or (clock[3] == "00" and first):
        raise BadCell(
            f"could be hours or minutes. Write {first}:{second:02} for minutes, or else give seconds"
        )
    return 60 * first + second if clock[3] is None else 3600 * first + 60 * second + int(clock[3])

"""Formatting numbers, intervals and lists for display."""

import math
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Self

_HUGE = 1e10
_SCALES = {"share": (100, " %"), "points": (100, " pts"), "s": (1 / 60, " min")}
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# Where the list separator is a semicolon, Excel starts a new cell at each one, and at each line break.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[-+=@＝＋－＠])|^(?=\s+[-+=@])""")


class Number(str):
    """A formatted number that keeps its numeric `value`. Tables align it to the right.

    `lines` holds the estimate and its interval separately, so that a narrow table can stack them.
    """

    value: float
    lines: tuple[str, ...]

    def __new__(cls, text: str, value: float = math.nan, interval: str = "") -> Self:
        self = super().__new__(cls, f"{text} ({interval})" if interval else text)
        self.value, self.lines = value, (text, f"({interval})") if interval else (text,)
        return self


NO_DATA = Number("–")


def fixed(value: float, decimals: int) -> Number:
    """Format a number with a fixed count of decimals."""
    return Number(f"{value:,.{decimals}f}", value)


def ordinal(value: int) -> Number:
    """Format the number of a run or a cell without thousands separators, so that it can be typed in a command."""
    return Number(str(value), value)


def number(value: float, digits: int = 3) -> Number:
    """Format a number to about `digits` significant digits, with no exponent and with every whole digit."""
    if not math.isfinite(value):
        return NO_DATA
    if value == int(value):
        return Number(f"{int(value):,}", value)
    return fixed(value, min(6, max(0, digits - 1 - math.floor(math.log10(abs(value))))))


def percent(share: float, decimals: int = 1) -> Number:
    """Format a proportion as a percentage. It reads 0 % or 100 % only if it is exactly that."""
    if not math.isfinite(share):
        return NO_DATA
    while decimals < 4 and share not in (0, 1) and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return Number(f"{100 * share:.{0 if share in (0, 1) else decimals}f} %", share)


def figures(
    estimate: float, low: float, high: float, unit: str = "", most_decimals: int = 4
) -> tuple[Number, Number]:
    """Format an estimate and its interval, to the decimals that the interval's width supports.

    Proportions become percentages, and seconds become minutes.
    """
    if not math.isfinite(estimate):
        return NO_DATA, NO_DATA
    scale, suffix = _SCALES.get(unit, (1, ""))
    width = (high - low) * scale
    if abs(estimate) >= _HUGE:  # as an idle game's figures are
        digits = (
            min(6, max(2, math.ceil(math.log10(4 * abs(estimate) / width)))) if 0 < width < math.inf else 3
        )
        middle, start, end = (
            f"{value * scale:.{digits}e}".replace("e+", "e") for value in (estimate, low, high)
        )
        interval = Number(f"{start} to {end}{suffix}", estimate) if math.isfinite(width) else NO_DATA
        return Number(middle + suffix, estimate), interval
    if not math.isfinite(width) or width < 1e-9:
        text = number(round(estimate * scale, 9), 4)
        interval = Number(f"{text} to {text}{suffix}", estimate) if math.isfinite(width) else NO_DATA
        return Number(text + suffix, estimate), interval
    decimals = min(most_decimals, max(0, -math.floor(math.log10(width / 4))))
    middle, start, end = (f"{value * scale:z,.{decimals}f}" for value in (estimate, low, high))
    return Number(middle + suffix, estimate), Number(f"{start} to {end}{suffix}", estimate)


def with_interval(estimate: float, low: float, high: float, unit: str = "") -> Number:
    """Format an estimate with its interval, such as `82.4 % (81.6 to 83.1 %)`."""
    middle, interval = figures(estimate, low, high, unit, 2)
    return middle if interval is NO_DATA else Number(middle, estimate, interval)


def change(estimate: float, low: float, high: float, unit: str = "") -> tuple[Number, Number]:
    """Format a signed difference and its interval. A difference of proportions is in percentage points."""
    middle, interval = figures(estimate, low, high, "points" if unit == "share" else unit)
    shows_a_rise = estimate > 0 and any(digit in middle for digit in "123456789")
    return Number(("+" if shows_a_rise else "") + middle, estimate), interval


def change_with_interval(estimate: float, low: float, high: float, unit: str = "") -> Number:
    """Format a difference with its interval, such as `+6 pts (2 to 9 pts)`."""
    middle, interval = change(estimate, low, high, unit)
    return Number(middle, estimate, interval)


def span(low: float, high: float) -> Number:
    """Format a range as `low to high`, or as one number if both ends are equal."""
    return Number(f"{low:,.10g}" if low == high else f"{low:,.10g} to {high:,.10g}", low)


def band_text(least: float, most: float, unit: str = "") -> str:
    """Format a pair of limits, one of which may be infinite, such as `at least 95 %`."""
    scale, suffix = _SCALES.get(unit, (1, ""))
    if math.isfinite(most - least):
        return span(least * scale, most * scale) + suffix
    word, limit = ("at least", least) if math.isfinite(least) else ("at most", most)
    return f"{word} {limit * scale:,.10g}{suffix}"


def duration(seconds: float) -> str:
    """Format a time in seconds, minutes or hours."""
    size, unit = (1, "s") if seconds < 120 else (60, "min") if seconds < 7200 else (3600, "h")
    return f"{number(seconds / size, 2)} {unit}"


def counted(count: float, singular: str, plural: str = "") -> str:
    """Format a count with its noun, such as `3 runs`."""
    return f"{number(count)} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], last: str = "and") -> str:
    """Join words as `a, b and c`."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def printable(text: str) -> str:
    """Replace control characters with spaces, since terminals obey them and XML forbids them."""
    return text if text.isprintable() else "".join(one if one.isprintable() else " " for one in text)


def command_line(*words: str | int | Path) -> str:
    """Build a `balance` command line, quoted for this system's shell."""
    return " ".join(["balance", *(quoted(str(word)) for word in words)])


def quoted(word: str, windows: bool = os.name == "nt") -> str:
    """Quote one word of a command. A control character is spelt out, so that it can be printed and still works.

    A page is often read on another system than it was made on, so an ordinary word gets the double quotes that every
    shell takes.
    """
    if re.fullmatch(r"[\w:./\\=+-]+" if windows else r"[\w:./=+-]+", word):
        return word
    if (
        windows
    ):  # no file there has a control character; a backtick stops PowerShell from expanding or ending the text
        return '"{}"'.format(re.sub("[$`“”„]", r"`\g<0>", printable(word)).replace('"', '""'))
    if re.fullmatch(r"[\w:./=+ ,'()&;#@-]+", word):
        return f'"{word}"'
    if word.isprintable():
        return shlex.quote(word)
    spelt = (one if one.isalnum() else "".join(f"\\x{byte:02x}" for byte in os.fsencode(one)) for one in word)
    return f"$'{''.join(spelt)}'"


def inert(value: object) -> str:
    """Convert a value to text, with an apostrophe before anything that a spreadsheet would evaluate."""
    text = str(value)
    return text if _PLAIN_NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)

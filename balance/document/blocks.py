"""The blocks of a report (text, tables and figures), independent of whether a terminal, page or notebook shows them."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Self

from balance.core.formatting import Number, counted, number, printable

_MAX_NOTES = 30
Basis = Literal["rules", "mixed", "model"]
"""The source of a figure: the game's rules alone, the rules applied to our model's output, or our model."""

Cell = str | int | float
"""Text, a number, or a `Number` that is already formatted."""


class Bar(Number):
    """A share, which a page also draws as a bar."""


class Status(str):
    """A verdict in a table, which a terminal colours by its `tone`."""

    tone: str

    def __new__(cls, text: str, tone: Literal["good", "bad", "open"] = "open") -> Self:
        self = super().__new__(cls, text)
        self.tone = tone
        return self


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. On a page, a `folded` table starts collapsed."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    folded: bool = False
    cards: bool = False
    """Whether a narrow page shows each row as a card."""

    def texts(self) -> list[list[str]]:
        """Format the cells that are still plain numbers."""
        return [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        """Tell which columns hold only numbers, and so align to the right."""
        return [
            all(isinstance(row[index], Number | Real) or not row[index] for row in self.rows)
            for index in range(len(self.header))
        ]


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn when a page is written.

    `draw` takes matplotlib axes, or the whole figure if `whole_figure` is set. `alt` is the image's alternative text.
    """

    draw: Callable[[Any], object]
    alt: str
    size: tuple[float, float] = (9.0, 3.8)
    whole_figure: bool = False


@dataclass(frozen=True)
class Command:
    """Text for the reader to type or paste. Line feeds are kept, and other control characters are removed."""

    text: str

    @property
    def lines(self) -> list[str]:
        return list(map(printable, self.text.split("\n")))


@dataclass(frozen=True)
class Finding:
    """A highlighted sentence. `basis` says whether it comes from the game's rules or from our model."""

    text: str
    basis: Basis | None = None


Block = str | Table | Chart | Command | Finding


@dataclass(frozen=True)
class Section:
    """A titled group of blocks."""

    title: str
    blocks: Sequence[Block] = field(default_factory=list)
    basis: Basis | None = None


def command(*words: str | int | Path) -> Command:
    """Build a `balance` command line, quoted for this system's shell."""
    return Command(" ".join(["balance", *(quoted(str(word)) for word in words)]))


def quoted(word: str, windows: bool = os.name == "nt") -> str:
    """Quote one word of a command. A control character is spelt out, so that it can be printed and still works."""
    if windows:  # cmd and PowerShell both take double quotes, and no file there has a control character
        return (
            word
            if re.fullmatch(r"[\w:./\\=+-]+", word)
            else '"{}"'.format(printable(word).replace('"', '""'))
        )
    if word.isprintable():
        return shlex.quote(word)
    spelt = (one if one.isalnum() else "".join(f"\\x{byte:02x}" for byte in os.fsencode(one)) for one in word)
    return f"$'{''.join(spelt)}'"


def noted(notes: Iterable[str]) -> list[Finding]:
    """Turn a study's warnings into findings, without duplicates and up to a limit."""
    texts = list(dict.fromkeys(notes))
    if len(texts) > _MAX_NOTES:
        texts[_MAX_NOTES:] = [f"{counted(len(texts) - _MAX_NOTES, 'more warning')}."]
    return [Finding(f"Note: {text}") for text in texts]

"""The blocks of a report (text, tables and figures), independent of whether a terminal, page or notebook shows them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Self

from balance.core.formatting import Number, command_line, counted, number, printable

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
    """Make a block of a `balance` command."""
    return Command(command_line(*words))


def noted(notes: Iterable[str]) -> list[Finding]:
    """Turn a study's warnings into findings, without duplicates and up to a limit."""
    texts = list(dict.fromkeys(notes))
    if len(texts) > _MAX_NOTES:
        texts[_MAX_NOTES:] = [f"{counted(len(texts) - _MAX_NOTES, 'more warning')}."]
    return [Finding(f"Note: {text}") for text in texts]

"""The blocks of a report (text, tables and figures), independent of whether a terminal, page or notebook shows them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Self

from balance.core.formatting import Number, command_line, number, printable
from balance.core.privacy import shown

CHART_WIDTH = 4.4
"""In inches. Scaled to a phone's screen, the 10-point text of so narrow a figure is still over 11 pixels high."""
Basis = Literal["rules", "mixed", "model"]
"""The source of a figure: the game's rules alone, the rules applied to our model's output, or our model."""
Cell = str | int | float
"""Text, a number, or a `Number` that is already formatted."""


class Bar(Number):
    """A share, which a page also draws as a bar."""


class Status(str):
    """A verdict in a table, which is coloured by its `tone`."""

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

    def head(self, count: int) -> "Table":
        """Keep the first rows, and say in the caption if that leaves any out."""
        if len(self.rows) <= count:
            return self
        caption = f"The first {count} of {len(self.rows):,}"
        caption = f"{self.caption} ({caption.lower()})" if self.caption else caption
        return replace(self, rows=self.rows[:count], caption=caption)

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
    """A figure that is drawn only on demand. `draw` takes Matplotlib axes, and `height` is in inches."""

    draw: Callable[[Any], object]
    caption: str
    height: float = 2.7


@dataclass(frozen=True)
class Command:
    """Text for the reader to type or paste. Line feeds are kept, and other control characters are removed.

    `text` names no private folder, as a page may be shared. A terminal shows `private` instead, if it is given.
    """

    text: str
    private: str = ""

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
    """A titled group of blocks. A page lists the `folded` ones last, and collapsed."""

    title: str
    blocks: Sequence[Block] = field(default_factory=list)
    basis: Basis | None = None
    folded: bool = False

    def parts(self) -> tuple[Sequence[Block], Sequence[Block], Sequence[Block]]:
        """Split the blocks into those before the first chart, the charts, and the rest."""
        charts = [block for block in self.blocks if isinstance(block, Chart)]
        start = self.blocks.index(charts[0]) if charts else len(self.blocks)
        return self.blocks[:start], charts, [one for one in self.blocks[start:] if not isinstance(one, Chart)]


def command(*words: str | int | Path) -> Command:
    """Make a block of a `balance` command. A `Path` gets the slashes that every shell takes."""

    def line(show: Callable[[Path], str]) -> str:
        return command_line(*(_as_typed(show(word)) if isinstance(word, Path) else word for word in words))

    return Command(line(shown), line(_from_here))


def _from_here(path: Path) -> str:
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")


def _as_typed(path: str) -> str:
    return "./" * path.startswith("-") + Path(path).as_posix()

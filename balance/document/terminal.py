"""Sections on a terminal. Users' text is never read as markup or as control codes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from balance.document.blocks import Chart, Command, Section, Table, estimate_and_interval, printable

_PIPED_WIDTH = 200
_NARROWEST_PROSE = 18
_GAP, _INDENT = "  ", "    "
_VERDICT_STYLES = {"pass": "green", "FAIL": "bold red", "inconclusive": "bold yellow"}


def print_sections(sections: Sequence[Section]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    for section in sections:
        if section.title:
            console.print(Text(printable(section.title), "bold"), soft_wrap=True)
        for block in section.blocks:
            if isinstance(block, Table):
                if block.caption:
                    console.print(Text(printable(block.caption), "italic"))
                console.print(Text("\n").join(_lines(block, console.width)), soft_wrap=True)
            elif isinstance(block, Command):
                console.print(Text(f"  {printable(block.text)}", "cyan"), soft_wrap=True)
            elif not isinstance(block, Chart):
                text = block if isinstance(block, str) else block.text
                console.print(Text(printable(text)), soft_wrap=not console.is_terminal)
        console.print()


@dataclass
class _Column:
    """The heading and each cell, in the pieces between which a line may break. Keys and figures stay whole."""

    cells: list[list[str]]
    numeric: bool
    width: int

    @classmethod
    def of(cls, texts: Sequence[str], numeric: bool) -> "_Column":
        heading, *rest = map(printable, texts)
        cells = [re.split(r"(?<=[ .])", heading), *(_pieces(text, numeric) for text in rest)]
        return cls(cells, numeric, max(cell_len("".join(cell)) for cell in cells))

    @property
    def least(self) -> int:
        longest = max(cell_len(piece.rstrip()) for cell in self.cells for piece in cell)
        is_prose = not self.numeric and self.width >= _NARROWEST_PROSE
        return max(longest, _NARROWEST_PROSE) if is_prose else longest

    def narrow(self) -> None:
        """Intervals go under their estimates all together, or not at all."""
        stacks = self.numeric and any(len(cell) > 1 for cell in self.cells[1:])
        self.width = self.least if stacks else self.width - 1

    def lines(self, row: int) -> list[str]:
        return _wrapped(self.cells[row], self.width)

    def padded(self, line: str) -> Text:
        text = Text(line, _VERDICT_STYLES.get(line, ""))
        text.align("right" if self.numeric else "left", self.width)
        return text


def _pieces(text: str, numeric: bool) -> list[str]:
    if parts := estimate_and_interval(text):
        return [f"{parts[0]} ", parts[1]]
    return [text] if numeric else re.split(r"(?<= )(?<!± )(?!%)", text)


def _wrapped(pieces: Iterable[str], width: int) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and piece.strip() and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _fitted(table: Table, screen: int) -> list[_Column]:
    """As many of the first columns as the screen can hold, each wrapped no more than it must be."""
    columns = list(map(_Column.of, zip(table.header, *table.rows, strict=True), table.numeric()))
    least = [column.least for column in columns]
    while len(columns) > 1 and _span(least) > screen:
        del columns[-1], least[-1]
    while _span([column.width for column in columns]) > screen:
        loose = [column for column, width in zip(columns, least, strict=True) if column.width > width]
        if not loose:
            break
        max(loose, key=lambda column: column.width).narrow()
    return columns


def _lines(table: Table, screen: int) -> Iterator[Text]:
    """The cells of columns that do not fit go under their row, each with its heading."""
    columns = _fitted(table, screen)
    headings = [column.lines(0) for column in columns]
    height = max(map(len, headings))
    for line in _side_by_side(columns, [[""] * (height - len(lines)) + lines for lines in headings]):
        yield Text(line.plain, "bold")
    yield Text("─" * _span([column.width for column in columns]))
    for index, row in enumerate(table.rows, 1):
        yield from _side_by_side(columns, [column.lines(index) for column in columns])
        rest = [
            piece
            for name, cell in list(zip(table.header, row, strict=True))[len(columns) :]
            for piece in (f"{printable(name)}: ", *_pieces(printable(cell), numeric=False), _GAP)
        ]
        for text in filter(None, _wrapped(rest, screen - len(_INDENT))):
            yield Text(_INDENT + text, "dim")


def _side_by_side(columns: Sequence[_Column], cells: Sequence[list[str]]) -> Iterator[Text]:
    for texts in zip_longest(*cells, fillvalue=""):
        line = Text(_GAP).join(map(_Column.padded, columns, texts))
        line.rstrip()
        yield line

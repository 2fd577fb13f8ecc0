"""Sections on a terminal. Users' text is never read as markup or as control codes."""

from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from balance.core.formatting import Number, printable
from balance.document.blocks import Chart, Command, Section, Status, Table

_PIPED_WIDTH = 200
_NARROWEST_PROSE, _WIDEST_KEY, _GAP = 18, 48, 2
_Column = tuple[Column, list[Text]]
_TONES = {"good": "green", "bad": "bold red", "open": "bold yellow"}


def print_sections(sections: Sequence[Section]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    for section in sections:
        if section.title:
            console.print(Text(printable(section.title), "bold"), soft_wrap=True)
        for before, block in zip([None, *section.blocks], section.blocks, strict=False):
            if before is not None and Table in (type(before), type(block)):
                console.print()
            if isinstance(block, Table):
                _print_table(block, console)
            elif isinstance(block, Command):
                lines = Command(block.private or block.text).lines
                console.print(Text("\n".join(f"  {line}" for line in lines), "cyan"), soft_wrap=True)
            elif not isinstance(block, Chart):
                text = block if isinstance(block, str) else block.text
                console.print(Text(printable(text)), soft_wrap=not console.is_terminal)
        console.print()


def _print_table(table: Table, console: Console) -> None:
    """If the table is too wide, stack its intervals. If it still is, print it in parts that repeat its first column."""
    if table.caption:
        console.print(Text(printable(table.caption), "italic"))
    columns = _columns(table, stacked=False)
    if _width(columns) > console.width:
        columns = _columns(table, stacked=True)
    parts = [columns[:1]]
    for column in columns[1:]:
        if len(parts[-1]) > 1 and _width([*parts[-1], column]) > console.width:
            parts.append(columns[:1])
        parts[-1].append(column)
    for part in parts:
        headings = (heading.copy() for heading, _ in part)
        layout = RichTable(
            *headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for row in zip(*(cells for _, cells in part), strict=True):
            layout.add_row(*row)
        with console.capture() as capture:
            console.print(layout)
        console.file.write("".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


def _width(columns: Sequence[_Column]) -> int:
    return sum(_GAP + (heading.min_width or 0) for heading, _ in columns) - _GAP


def _text(cell: str, stacked: bool) -> Text:
    lines = cell.lines if stacked and isinstance(cell, Number) else (cell,)
    return Text("\n".join(map(printable, lines)), _TONES[cell.tone] if isinstance(cell, Status) else "")


def _columns(table: Table, stacked: bool) -> list[_Column]:
    """Only prose wraps, so that keys and figures stay whole."""
    rows = [[_text(cell, stacked) for cell in row] for row in table.texts()]
    columns = []
    for heading, numeric, *cells in zip(table.header, table.numeric(), *rows, strict=True):
        title = Text(printable(heading).replace(".", ".\n") if stacked else printable(heading))
        widest = max(cell_len(line) for cell in (title, *cells) for line in cell.plain.split("\n"))
        word = max((cell_len(word) for cell in (title, *cells) for word in cell.plain.split()), default=0)
        least = widest if numeric else min(widest, max(min(word, _WIDEST_KEY), _NARROWEST_PROSE))
        justify: JustifyMethod = "right" if numeric else "left"
        columns.append(
            (Column(title, justify=justify, min_width=least, no_wrap=least == widest, overflow="fold"), cells)
        )
    return columns

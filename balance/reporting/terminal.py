"""Sections on a terminal. Users' text is never read as markup or as control codes."""

from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from balance.core.document import Chart, Command, Section, Table, printable

_PIPED_WIDTH = 200
_NARROWEST_PROSE = 18
_GAP = 2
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
                console.print(_table(block, console.width), crop=False)
            elif isinstance(block, Command):
                console.print(Text(f"  {printable(block.text)}", "cyan"), soft_wrap=True)
            elif not isinstance(block, Chart):
                text = block if isinstance(block, str) else block.text
                console.print(Text(printable(text)), soft_wrap=not console.is_terminal)
        console.print()


def _table(table: Table, screen: int) -> RichTable:
    """Prose wraps to fit the screen. Keys and figures are never broken, even if the table then overflows."""
    columns = [[printable(text) for text in column] for column in zip(table.header, *table.rows, strict=True)]
    widths = [max(map(cell_len, column)) for column in columns]
    least = [
        max([cell_len(word) for text in column for word in text.split()] + [min(width, _NARROWEST_PROSE)])
        for column, width in zip(columns, widths, strict=True)
    ]
    while sum(widths) + _GAP * (len(widths) - 1) > screen and widths != least:
        widths[
            max((index for index, width in enumerate(widths) if width > least[index]), key=widths.__getitem__)
        ] -= 1

    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    shown.width = sum(widths) + _GAP * (len(widths) - 1)
    for column, width, numeric in zip(columns, widths, table.numeric(), strict=True):
        shown.add_column(
            Text(column[0]), justify="right" if numeric else "left", width=width, overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*(Text(printable(cell), _VERDICT_STYLES.get(cell, "")) for cell in row))
    return shown

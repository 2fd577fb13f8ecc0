"""Sections on a terminal. Users' text is never read as markup or as control codes."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from balance.core.document import Chart, Command, Section, Table, printable

_PIPED_WIDTH = 200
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
                console.print(_table(block))
            elif isinstance(block, Command):
                console.print(Text(f"  {printable(block.text)}", "cyan"), soft_wrap=True)
            elif not isinstance(block, Chart):
                text = block if isinstance(block, str) else block.text
                console.print(Text(printable(text)), soft_wrap=not console.is_terminal)
        console.print()


def _table(table: Table) -> RichTable:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, (name, numeric) in enumerate(zip(table.header, table.numeric(), strict=True)):
        # Keys and figures stay whole, and prose gives way on a narrow screen.
        whole = numeric or all(" " not in row[index] for row in table.rows)
        widest = max((len(row[index]) for row in table.rows), default=0)
        shown.add_column(
            Text(printable(name)),
            justify="right" if numeric else "left",
            overflow="fold",
            no_wrap=whole and widest >= len(name),
        )
    for row in table.rows:
        shown.add_row(*(Text(printable(cell), _VERDICT_STYLES.get(cell, "")) for cell in row))
    return shown

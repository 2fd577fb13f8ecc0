"""Sections on a terminal. Users' text is never read as markup or as control codes."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from balance.core.formatting import Number, printable
from balance.document.blocks import Chart, Command, Section, Status, Table

_PIPED_WIDTH = 200
_NARROWEST_PROSE = 18
_TONES = {"good": "green", "bad": "bold red", "open": "bold yellow"}


def print_sections(sections: Sequence[Section]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    for section in sections:
        if section.title:
            console.print(Text(printable(section.title), "bold"), soft_wrap=True)
        for block in section.blocks:
            if isinstance(block, Table):
                _print_table(block, console)
            elif isinstance(block, Command):
                console.print(Text(f"  {printable(block.text)}", "cyan"), soft_wrap=True)
            elif not isinstance(block, Chart):
                text = block if isinstance(block, str) else block.text
                console.print(Text(printable(text)), soft_wrap=not console.is_terminal)
        console.print()


def _print_table(table: Table, console: Console) -> None:
    """Print the first layout that fits: on one line a row, with intervals stacked, or else row after row."""
    if table.caption:
        console.print(Text(printable(table.caption), "italic"))
    layouts = (_columns(table, stacked) for stacked in (False, True))
    fitting = (
        one for one in layouts if sum(3 + (each.min_width or 0) for each in one.columns) <= console.width
    )
    with console.capture() as capture:
        console.print(*([layout] if (layout := next(fitting, None)) else _records(table)))
    console.file.write("".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


def _text(cell: str, stacked: bool = False) -> Text:
    lines = cell.lines if stacked and isinstance(cell, Number) else (cell,)
    return Text("\n".join(map(printable, lines)), _TONES[cell.tone] if isinstance(cell, Status) else "")


def _columns(table: Table, stacked: bool) -> RichTable:
    """Only prose wraps, so that keys and figures stay whole."""
    rows = [[_text(cell, stacked) for cell in row] for row in table.texts()]
    columns = []
    for heading, numeric, *cells in zip(table.header, table.numeric(), *rows, strict=True):
        title = Text(printable(heading).replace(".", ".\n") if stacked else printable(heading))
        widest = max(len(line) for cell in (title, *cells) for line in cell.plain.split("\n"))
        word = max((len(word) for cell in (title, *cells) for word in cell.plain.split()), default=0)
        least = widest if numeric else min(widest, max(word, _NARROWEST_PROSE))
        justify: JustifyMethod = "right" if numeric else "left"
        columns.append(
            Column(title, justify=justify, min_width=least, no_wrap=least == widest, overflow="fold")
        )
    layout = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        layout.add_row(*row)
    return layout


def _records(table: Table) -> Iterator[RichTable]:
    for row in table.texts():
        record = RichTable.grid(
            Column(style="bold", overflow="fold"), Column(overflow="fold"), padding=(0, 1)
        )
        for heading, cell in zip(table.header, row, strict=True):
            record.add_row(_text(heading), _text(cell, stacked=True))
        record.add_row()
        yield record

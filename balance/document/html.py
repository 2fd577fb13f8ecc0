"""Writing sections as HTML fragments, and the base class of objects that display themselves in Jupyter."""

import html as markup
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from balance.core.formatting import Number, printable
from balance.document.blocks import Bar, Chart, Command, Section, Status, Table

_FIGURES = re.compile(r"\d[\d.,]* %")
_INTERVALS = re.compile(r"\(-?\d[\d.,e]* to -?\d[\w.,% ]*\)")
_PHONE_LETTERS, _NARROWEST_PROSE = 40, 14
_ROWS_SHOWN = 12
"""A page shows the first ten rows of a longer table, until its reader asks for all."""


class Shown(ABC):
    """An object that the terminal and Jupyter both display from its `sections`."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Describe the object in text and tables."""

    def _repr_html_(self) -> str:
        return to_html(self.sections())


def escape(text: str) -> str:
    return markup.escape(printable(text))


def typeset(text: str) -> str:
    """Escape a sentence, keep each percentage on one line, and set each interval in lighter type."""
    return _FIGURES.sub(
        r'<span class="figure">\g<0></span>', _INTERVALS.sub(r"<small>\g<0></small>", escape(text))
    )


def _cell_html(tag: str, text: str) -> str:
    """Write one cell. So that wide tables fit, an interval goes under its estimate, and a header may break at a dot."""
    if isinstance(text, Bar):
        return f'{escape(text)}<span class="bar"><i style="width:{text.value:.1%}"></i></span>'
    if isinstance(text, Status):
        return f'<span class="{text.tone}">{escape(text)}</span>'
    if isinstance(text, Number) and len(text.lines) > 1:
        return "{} <br><small>{}</small>".format(*map(escape, text.lines))
    return escape(text).replace(".", ".<wbr>") if tag == "th" else escape(text)


def _fits_a_phone(table: Table) -> bool:
    """Estimate whether a table's columns fit a phone's screen, with their prose wrapped and their intervals stacked."""

    def letters(cell: str) -> int:
        if isinstance(cell, Number):
            return max(map(len, cell.lines))
        return max([min(len(cell), _NARROWEST_PROSE), *map(len, cell.split())])

    headings = [max(heading.replace(".", ". ").split(), key=len, default="") for heading in table.header]
    columns = zip(headings, *table.texts(), strict=True)
    return (
        sum(1 + max(len(heading) + 1, *map(letters, cells), 0) for heading, *cells in columns)
        <= _PHONE_LETTERS
    )


def table_html(table: Table, on_a_page: bool = True) -> str:
    """Write a table. On a page, one that is too wide for a phone becomes cards there, and a long one starts short."""
    aligns = ["right" if numeric else "left" for numeric in table.numeric()]
    cards = on_a_page and not _fits_a_phone(table)
    labels = [f' data-label="{escape(heading)}"' * cards for heading in table.header]

    def line(tag: str, cells: Sequence[str]) -> str:
        parts = (
            f'<{tag} style="text-align:{align}"{label}>{_cell_html(tag, cell)}</{tag}>'
            for align, label, cell in zip(aligns, labels, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(line("td", row) for row in table.texts())
    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption and not table.folded else ""
    head = line("th", table.header)
    is_long = on_a_page and len(table.rows) > _ROWS_SHOWN and not table.folded
    more = f"<details><summary>Show all {len(table.rows):,} rows</summary></details>" * is_long
    kinds = "scroll cards" if cards else "scroll"
    html = (
        f'<div class="{kinds}"><table>{caption}<thead>{head}</thead><tbody>{body}</tbody></table>{more}</div>'
    )
    return f"<details><summary>{escape(table.caption)}</summary>{html}</details>" if table.folded else html


def to_html(sections: Sequence[Section]) -> str:
    """Write a fragment for Jupyter. Charts are left to `balance.plots`."""
    parts = []
    for section in sections:
        parts.append(f"<h4>{escape(section.title)}</h4>")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append(table_html(block, on_a_page=False))
            elif isinstance(block, Command):
                parts.append("<pre>{}</pre>".format("\n".join(map(escape, block.lines))))
            elif not isinstance(block, Chart):
                parts.append(f"<p>{escape(block if isinstance(block, str) else block.text)}</p>")
    # Jupyter would otherwise typeset the text between two dollar signs.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"

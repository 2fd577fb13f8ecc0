"""Content without a medium: sections of text, tables and figures for the terminal, a page or a notebook."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

Basis = Literal["rules", "mixed", "model"]
"""What a figure rests on: the game's rules alone, the rules fed by our model, or our model."""

_FIGURE = r"[-+−±≥≤<]? ?\d[\d,.:]*( ?%| pts)?"
_NUMBER = re.compile(rf"{_FIGURE}( (to|of|–|/) {_FIGURE})?( \(.*\))?|–|")
_WITH_INTERVAL = re.compile(rf"(?P<estimate>{_FIGURE}) (?P<interval>\({_FIGURE} to {_FIGURE}\))")


@dataclass(frozen=True)
class Table:
    """Cells are finished text. A `folded` table starts closed where the medium allows."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    folded: bool = False

    def numeric(self) -> list[bool]:
        """Which columns hold only numbers, and so align to the right."""
        return [all(_NUMBER.fullmatch(row[index]) for row in self.rows) for index in range(len(self.header))]


@dataclass(frozen=True)
class Chart:
    """`draw` takes matplotlib axes, or with `whole_figure` the figure. `alt` says what the picture shows."""

    draw: Callable[[Any], object]
    alt: str
    size: tuple[float, float] = (9.0, 3.8)
    whole_figure: bool = False


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Finding:
    text: str
    basis: Basis | None = None


Block = str | Table | Chart | Command | Finding


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = field(default_factory=list)
    basis: Basis | None = None


def estimate_and_interval(text: str) -> tuple[str, str] | None:
    """The two parts of a cell such as `82 % (81 to 83 %)`."""
    match = _WITH_INTERVAL.fullmatch(text)
    return (match["estimate"], match["interval"]) if match else None


def _cell_html(tag: str, text: str) -> str:
    """An interval goes under its estimate, and a key in a header may break, so that wide tables fit."""
    if parts := estimate_and_interval(text):
        return f"{escape(parts[0])} <br><small>{escape(parts[1])}</small>"
    return escape(text).replace(".", ".<wbr>") if tag == "th" else escape(text)


def table_html(table: Table) -> str:
    aligns = ["right" if numeric else "left" for numeric in table.numeric()]

    def line(tag: str, cells: Sequence[str]) -> str:
        parts = (
            f'<{tag} style="text-align:{align}">{_cell_html(tag, cell)}</{tag}>'
            for align, cell in zip(aligns, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(line("td", row) for row in table.rows)
    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption and not table.folded else ""
    head = line("th", table.header)
    html = f'<div class="scroll"><table>{caption}<thead>{head}</thead><tbody>{body}</tbody></table></div>'
    return f"<details><summary>{escape(table.caption)}</summary>{html}</details>" if table.folded else html


def to_html(sections: Sequence[Section]) -> str:
    """A fragment for Jupyter. Charts are left to `balance.plots`."""
    parts = []
    for section in sections:
        parts.append(f"<h4>{escape(section.title)}</h4>")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append(table_html(block))
            elif isinstance(block, Command):
                parts.append(f"<pre>{escape(block.text)}</pre>")
            elif not isinstance(block, Chart):
                parts.append(f"<p>{escape(block if isinstance(block, str) else block.text)}</p>")
    # Jupyter would otherwise typeset the text between two dollar signs.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"


def printable(text: str) -> str:
    """One line with no control characters, which terminals obey and XML forbids."""
    return text if text.isprintable() else "".join(one if one.isprintable() else " " for one in text)

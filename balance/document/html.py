"""Writing sections as HTML fragments, and the base class of objects that display themselves in Jupyter."""

import html as markup
from abc import ABC, abstractmethod
from collections.abc import Sequence

from balance.core.formatting import Number, printable
from balance.document.blocks import Bar, Chart, Command, Section, Table


class Shown(ABC):
    """An object that the terminal and Jupyter both display from its `sections`."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Describe the object in text and tables."""

    def _repr_html_(self) -> str:
        return to_html(self.sections())


def escape(text: str) -> str:
    return markup.escape(printable(text))


def _cell_html(tag: str, text: str) -> str:
    """Write one cell. So that wide tables fit, an interval goes under its estimate, and a header may break at a dot."""
    if isinstance(text, Bar):
        return f'<span class="bar"><i style="width:{text.value:.1%}"></i></span> {escape(text)}'
    if isinstance(text, Number) and len(text.lines) > 1:
        return "{} <br><small>{}</small>".format(*map(escape, text.lines))
    return escape(text).replace(".", ".<wbr>") if tag == "th" else escape(text)


def table_html(table: Table) -> str:
    aligns = ["right" if numeric else "left" for numeric in table.numeric()]
    labels = [f' data-label="{escape(heading)}"' * table.cards for heading in table.header]

    def line(tag: str, cells: Sequence[str]) -> str:
        parts = (
            f'<{tag} style="text-align:{align}"{label}>{_cell_html(tag, cell)}</{tag}>'
            for align, label, cell in zip(aligns, labels, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(line("td", row) for row in table.texts())
    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption and not table.folded else ""
    head = line("th", table.header)
    kinds = "scroll cards" if table.cards else "scroll"
    html = f'<div class="{kinds}"><table>{caption}<thead>{head}</thead><tbody>{body}</tbody></table></div>'
    return f"<details><summary>{escape(table.caption)}</summary>{html}</details>" if table.folded else html


def to_html(sections: Sequence[Section]) -> str:
    """Write a fragment for Jupyter. Charts are left to `balance.plots`."""
    parts = []
    for section in sections:
        parts.append(f"<h4>{escape(section.title)}</h4>")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append(table_html(block))
            elif isinstance(block, Command):
                parts.append("<pre>{}</pre>".format("\n".join(map(escape, block.lines))))
            elif not isinstance(block, Chart):
                parts.append(f"<p>{escape(block if isinstance(block, str) else block.text)}</p>")
    # Jupyter would otherwise typeset the text between two dollar signs.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"

"""Writing sections as GitHub-flavoured Markdown, with users' text escaped."""

import re
from collections.abc import Sequence
from html import escape

from balance.core.formatting import printable
from balance.document.blocks import Chart, Command, Section, Table

MAX_BYTES = 1_000_000  # GitHub drops a summary of over 1 MiB
_MARKUP = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)](?= )")
# Mentions, references, emoji and bare links are found after escapes are undone, so those get an invisible joiner.
_AUTOMATIC = re.compile(r"@(?=\S)|#(?=\d)|:(?=//|\w+:)|www(?=\.)", re.IGNORECASE)


def _text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", _AUTOMATIC.sub("\\g<0>\u2060", printable(text)))
    return escape(escaped, quote=False)


def _table(table: Table) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric()]
    rows = [list(map(_text, table.header)), rule, *(list(map(_text, row)) for row in table.texts())]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _code(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}sh\n{text}\n{fence}"


def to_markdown(sections: Sequence[Section]) -> str:
    """Write sections as Markdown that fits in a GitHub job summary, cut at a line's end if it must be."""
    parts = []
    for index, section in enumerate(sections):
        parts.append(f"{'###' if index else '##'} {_text(section.title)}")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append(_table(block))
            elif isinstance(block, Command):
                parts.append(_code("\n".join(block.lines)))
            elif not isinstance(block, Chart):
                parts.append(_text(block if isinstance(block, str) else block.text))
    data = ("\n\n".join(parts) + "\n").encode(errors="replace")
    if len(data) <= MAX_BYTES:
        return data.decode()
    # The notice goes under the title, since the cut may fall inside a table or a block of code.
    title, _, rest = data[: data.rfind(b"\n", 0, MAX_BYTES) + 1].decode().partition("\n")
    return f"{title}\n\nThis summary is cut short to fit. The HTML report has all of it.\n{rest}"

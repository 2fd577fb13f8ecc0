"""What a spreadsheet may say about one table: its rows, its columns, and their names."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from balance.scenario.parameters import Declaration
from balance.scenario.spreadsheets.cells import unit_words

_WITH_UNIT = re.compile(r"(.+?) ?(?:\((.+)\)|\[(.+)\]|, ?(.+))")


def folded(name: object) -> str:
    """Normalise a name by dropping case, spaces and punctuation, so that `Dire Wolf` matches `dire_wolf`."""
    text = unicodedata.normalize("NFKC", str(name)[:200]).casefold().replace("ё", "е")
    return "".join(one for one in text if one.isalnum() or one == "%")


def as_text(cell: object) -> str:
    """Read a cell as text, without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"""(^|[;\t\r\n])'(?=[\s"]*[-+=@＝＋－＠])""", r"\1", str(cell))


@dataclass(frozen=True)
class Vocabulary:
    """The names that a spreadsheet may use for one table's rows, columns and values.

    `ids`, `headings` and each stat's `words` are keyed by `folded` name, and `values` by id and then by stat. A stat
    that is not a number and has no `words` is taken as written. A table of records, whose rows have no names, has no
    `ids`. Columns under `unread_headings` are skipped without a warning.
    """

    table: str
    noun: str
    headings: Mapping[str, str]
    stats: Mapping[str, Declaration]
    words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    name_headings: frozenset[str] = frozenset()
    ids: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    unread_headings: frozenset[str] = frozenset()

    def id_of(self, cell: object) -> str:
        """Give the id of the row that a cell names, or else the cell's own text."""
        text = as_text(cell)
        return text if text in self.values else self.ids.get(folded(text), text)

    def stat_under(self, heading: object) -> str | None:
        """Find the stat that a heading names. It may add the stat's own unit, as in `Cooldown (s)`, but no other."""
        if not isinstance(heading, str) or not heading:
            return None
        if stat := self.headings.get(folded(heading)):
            return stat
        parts = _WITH_UNIT.fullmatch(heading[:200])
        stat = self.headings.get(folded(parts[1])) if parts else None
        if parts and stat and (parts[2] or parts[3] or parts[4]).lower() in unit_words(self.stats[stat].unit):
            return stat
        return None

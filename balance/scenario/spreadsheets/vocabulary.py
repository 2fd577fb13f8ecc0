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
    """A name without its case, spaces and punctuation: `Dire Wolf` meets `dire_wolf`."""
    text = unicodedata.normalize("NFKC", str(name)[:200]).casefold().replace("ё", "е")
    return "".join(one for one in text if one.isalnum() or one == "%")


@dataclass(frozen=True)
class Vocabulary:
    """`ids`, `headings` and each stat's `words` go by folded name. `values` go by id, and then by stat.

    A stat without `words` that is not a number is taken as it is written. A table of records, whose rows
    have no names, has no `ids`. Columns under `unread_headings` are known, and skipped without a warning.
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

    def stat_under(self, heading: object) -> str | None:
        """A heading may add the stat's own unit, but no other: `Cooldown (min)` is not in seconds."""
        if not isinstance(heading, str) or not heading:
            return None
        if stat := self.headings.get(folded(heading)):
            return stat
        parts = _WITH_UNIT.fullmatch(heading[:200])
        stat = self.headings.get(folded(parts[1])) if parts else None
        if parts and stat and (parts[2] or parts[3] or parts[4]).lower() in unit_words(self.stats[stat].unit):
            return stat
        return None

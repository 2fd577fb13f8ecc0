"""The definitions that plugins provide, indexed by the game's ids, and their conversion to scenario values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from balance.core.errors import brief, suggest
from balance.core.keys import flatten, nest
from balance.games.kingdom.readers.plugins.formats import Definition, Fault, first_problem
from balance.games.kingdom.readers.plugins.project import Plugin, Verdict
from balance.games.kingdom.scenario.tables import shipped
from balance.scenario.parameters import Group

TABLES = {"skills": "skills", "enemies": "monsters", "bosses": "monsters", "adventurer_classes": "heroes"}
"""The scenario's table for each kind of content."""


@dataclass
class Reading:
    """What one definition became.

    Attributes:
        row: Its id in the scenario's table; empty if it is sound, but cannot be played.
        base: The row that fills whatever `values` leave out.
        values: By dotted key within the row.
        sources: The game's key behind each of those, for errors.
    """

    plugin: Plugin
    kind: str
    given: Definition
    row: str = ""
    base: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    remarks: list[tuple[Verdict, str]] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{TABLES[self.kind]}.{self.row}"

    @property
    def title(self) -> str:
        return self.plugin.text(self.given.name or (f"i18n:{self.given.i18n_key or ''}"))

    def guess(self, text: str) -> None:
        self.remarks.append(("Guessed", text))

    def drop(self, text: str) -> None:
        self.remarks.append(("Dropped", text))

    def take(self, key: str, source: str, value: Any) -> None:
        """Copy one of the game's keys to one of the row's keys, if the definition has it."""
        if value is not None:
            whole = isinstance(value, float) and value.is_integer()
            self.values[key], self.sources[key] = int(value) if whole else value, source

    def start_from(self, base: str, model: type[Group]) -> None:
        """Use a built-in row for missing values. A row that changes its base keeps nothing from the old one."""
        self.base, rows = base, shipped(TABLES[self.kind])
        if self.row not in rows:
            self.values = {"based_on": base} | self.values
        elif self.row != base:
            own, other = (
                model.model_validate(rows[name]).model_dump(mode="json") for name in (self.row, base)
            )
            other.pop("name_ru", None)
            self.values = (
                flatten(dict.fromkeys(own.keys() - other.keys() - {"name_ru"}) | other) | self.values
            )

    def check(self, model: type[Group]) -> None:
        """Reject values that the scenario would reject, naming the game's keys in the error."""
        start = flatten(shipped(TABLES[self.kind])[self.base]) if self.base else {}
        try:
            model.model_validate(nest(start | self.values))
        except ValidationError as error:
            raise Fault(first_problem(error, self.sources)) from None


class Catalogue:
    """The valid definitions read so far. A later definition of an id replaces an earlier one."""

    def __init__(self) -> None:
        self.readings: dict[tuple[str, str], Reading] = {}
        self.replaced: list[Reading] = []

    def find(self, kind: str, name: str) -> Reading | None:
        return self.readings.get((kind, _folded(name)))

    def add(self, reading: Reading) -> None:
        if earlier := self.find(reading.kind, reading.given.id):
            self.replaced.append(earlier)
        self.readings[reading.kind, _folded(reading.given.id)] = reading

    def row_for(self, kind: str, name: str) -> str:
        """Give a definition's id in the scenario: `fen:reed_stalker` becomes `fen_reed_stalker`."""
        earlier = self.find(kind, name)
        if known := (earlier and earlier.row) or built_in(kind, name):
            return known
        return free_id(name, self.rows(kind))

    def playable(self) -> list[Reading]:
        return [one for one in self.readings.values() if one.row]

    def rows(self, kind: str) -> set[str]:
        """List the ids in the scenario's table for a kind, the built-ins included."""
        return {*_built_ins(kind), *(one.row for one in self.playable() if TABLES[one.kind] == TABLES[kind])}


def free_id(name: str, taken: Collection[str]) -> str:
    """Convert a name to a scenario id, adding a number if that id is taken."""
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    stem = (stem if stem[:1].isalpha() else f"id_{stem}".rstrip("_"))[:35]
    numbered = (f"{stem}_{number}" for number in range(2, len(taken) + 3))
    return next(one for one in numbered if one not in taken) if stem in taken else stem


def built_in(kind: str, name: str) -> str:
    """Return the id of the shipped row that the game calls `name`, or an empty string."""
    return next((row for row in _built_ins(kind) if _folded(row) == _folded(name)), "")


def base_named(kind: str, name: str, key: str = "base") -> str:
    if row := built_in(kind, name):
        return row
    advice = suggest(name, map(str.upper, _built_ins(kind)))
    raise Fault(f"its {key} {brief(name)} is unknown. {advice}")


def _built_ins(kind: str) -> Mapping[str, Any]:
    return {} if kind == "skills" else shipped(TABLES[kind])


def _folded(name: str) -> str:
    """Built-in and legacy ids match without case or underscores. One with a namespace is exact."""
    return name if ":" in name else name.lower().replace("_", "")

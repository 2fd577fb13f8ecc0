"""The kingdom's own files: spreadsheets that patch its tables, and the game's plugins."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.formatting import listed
from balance.core.keys import flatten
from balance.core.records import alternatives
from balance.document.blocks import Section
from balance.game import Case, Reader
from balance.game.sheets import SheetReader
from balance.games.kingdom.readers import names
from balance.games.kingdom.readers.plugins.layers import plugin_layers, plugin_readings
from balance.games.kingdom.readers.plugins.order import projects_at
from balance.games.kingdom.scenario.monsters import LANDS, Lair, Monster
from balance.games.kingdom.scenario.plugin_warnings import PLUGINS
from balance.games.kingdom.scenario.tables import shipped
from balance.games.kingdom.scenario.town import Building, HeroClass
from balance.scenario.layers import Layer
from balance.scenario.model import Scenario, provenance
from balance.scenario.origins import Origin
from balance.scenario.parameters import Declaration, Group, declarations
from balance.scenario.spreadsheets.grid import Grid, refuse_faults
from balance.scenario.spreadsheets.layout import layouts, read_grids
from balance.scenario.spreadsheets.sheets import read_sheet
from balance.scenario.spreadsheets.vocabulary import Vocabulary, folded

_ROWS: dict[str, type[Group]] = {
    "monsters": Monster,
    "lairs": Lair,
    "heroes": HeroClass,
    "buildings": Building,
}
_REFERENCES = {
    "monsters": ("troops", "garrison", "raid_cycle", "summon.monsters", "last_summon.monsters", "split.into"),
    "heroes": ("guild.hero",),
}
"""The stats whose values are rows of each table."""
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")

TABLES = tuple(_ROWS)


class PluginReader(Reader):
    """Reads Wayward Crown plugins. One that is given alone patches the `kingdom` preset."""

    description, key, takes_list = "a Wayward Crown plugin", PLUGINS, True

    def accepts(self, path: Path) -> bool:
        return bool(projects_at(path))

    def read(self, path: Path) -> list[Case]:
        name = (path.parent if path.suffix == ".json" else path).resolve().name.removesuffix(".zip")
        return [Case(name, plugin_layers([path]), "kingdom")]

    def patch(self, paths: Sequence[Path], values: Mapping[str, Any], earlier: Sequence[Path]) -> list[Layer]:
        return plugin_layers(paths, earlier)

    def describe(self, scenario: Scenario) -> tuple[list[Section], dict[str, Any]]:
        paths = provenance(scenario).paths_of(PLUGINS)
        return plugin_readings(paths) if paths else ([], {})


class TableReader(SheetReader):
    """Reads a table's spreadsheet with the kingdom's declared stats, and their other names."""

    def vocabulary(self, values: Mapping[str, Any]) -> Vocabulary:
        return _vocabulary(self.table, values)


class WorkbookReader(Reader):
    """Reads a spreadsheet that is given alone. It patches the `kingdom` preset, in the tables whose rows it names."""

    def accepts(self, path: Path) -> bool:
        suffix = path.suffix.lower()
        return suffix in _SUFFIXES and (suffix != ".txt" or bool(_tables_in(read_grids(path))))

    def read(self, path: Path) -> list[Case]:
        tables = _tables_in(grids := read_grids(path))
        if not tables:
            refuse_faults(grids)
            raise InputError(
                f"{path} has no table of known {listed(TABLES, 'or')}. "
                f"Say which it patches, such as: kingdom --set sheets.monsters={path}"
            )
        unread = [grid for grid in grids if grid.title not in tables and not grid.is_empty]
        notes = [f"{grid.label} is ignored: it has no table of {listed(TABLES, 'or')}." for grid in unread]
        layers = list[Layer]()
        for table in sorted(set(tables.values()), key=TABLES.index):
            values = {key: value for layer in layers for key, value in layer.values.items()}
            layers.append(read_sheet(path, _vocabulary(table, values)))
        return [Case(path.stem, [*layers, Layer(Origin.file(path), notes=notes)], "kingdom")]


READERS = (PluginReader(), *map(TableReader, TABLES), WorkbookReader())
"""Plugins come first, so that a sheet beside them can patch the rows that they add."""


def _tables_in(grids: list[Grid]) -> dict[str, str]:
    """Find the table that fits each worksheet best, by the worksheet's title."""
    fits: dict[str, list[tuple[int, int, str]]] = {}
    for table in TABLES:
        vocabulary = _vocabulary(table, {})
        own_names = vocabulary.name_headings - set(map(folded, names.ANY_NAME_HEADING.split(",")))
        for layout in layouts(grids, vocabulary):
            known = layout.known_rows(vocabulary)
            # Such a sheet is meant, even if its rows are all misspelt.
            if known or not own_names.isdisjoint({folded(layout.grid.title), layout.name_heading}):
                fits.setdefault(layout.grid.title, []).append((known, len(layout.stats), table))
    return {title: max(candidates)[-1] for title, candidates in fits.items()}


def _vocabulary(table: str, values: Mapping[str, Any]) -> Vocabulary:
    """`values` are those of the scenario so far, which may have added rows."""
    stats, rows = _stats(_ROWS[table]), _rows(table, values)
    headings = names.HEADINGS | (
        {"gold": f"{names.HEADINGS['gold']}, {names.PRICE_HEADINGS}"} if table == "buildings" else {}
    )
    words = {
        stat: _by_name(declared.choices, names.WORDS) for stat, declared in stats.items() if declared.choices
    }
    words |= {"terrain": _by_name(LANDS, names.WORDS), "based_on": _ids(table, rows)}
    for other, referring in _REFERENCES.items():
        words |= dict.fromkeys(referring, _ids(other, _rows(other, values)))
    name_headings = f"{table}, {names.NOUNS[table]}, {names.NAME_HEADINGS[table]}, {names.ANY_NAME_HEADING}"
    return Vocabulary(
        table=table,
        noun=names.NOUNS[table],
        name_headings=frozenset(map(folded, name_headings.split(","))),
        ids=words["based_on"],
        headings=_by_name(stats, headings),
        stats=stats,
        words=words,
        values=rows,
    )


def _stats(row: type[Group], prefix: str = "") -> dict[str, Declaration]:
    stats = {prefix + name: declared for name, declared in declarations(row).items()}
    for name, field in row.model_fields.items():
        for kind in alternatives(field.annotation):
            if isinstance(kind, type) and issubclass(kind, Group) and name != "casts":  # phases fit no cell
                stats |= _stats(kind, f"{prefix}{name}.")
    return stats


def _rows(table: str, values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    rows = {identity: flatten(row) for identity, row in shipped(table).items()}
    for key, value in values.items():
        if key.startswith(f"{table}."):
            identity, _, stat = key.removeprefix(f"{table}.").partition(".")
            rows.setdefault(identity, {})[stat] = value
    return rows


def _ids(table: str, rows: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    russian = {identity: row["name_ru"] for identity, row in rows.items() if row.get("name_ru")}
    return _by_name(rows, names.ROWS.get(table, russian))


def _by_name(ids: Iterable[str], other_names: Mapping[str, str]) -> dict[str, str]:
    """Each id under its folded self, and under each of its other names."""
    ids = list(ids)
    others = {
        folded(name): one for one in ids if one in other_names for name in str(other_names[one]).split(",")
    }
    return others | {folded(one): one for one in ids}

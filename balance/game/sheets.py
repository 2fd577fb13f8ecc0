"""Spreadsheets for a game's tables of tables: reading one as a patch, exporting one, and rewriting the one given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import NoneType
from typing import Any

from balance.game.readers import Reader
from balance.scenario.layers import Layer
from balance.scenario.model import Scenario, provenance
from balance.scenario.parameters import Declaration, Group
from balance.scenario.spreadsheets.rewriting import rewritten
from balance.scenario.spreadsheets.sheets import read_sheet, sheet_text
from balance.scenario.spreadsheets.vocabulary import Vocabulary, folded

_KINDS: dict[type, type] = {int: float, list: tuple}


class SheetReader(Reader):
    """Reads the spreadsheet that `sheets.TABLE` names as a patch to that table."""

    def __init__(self, table: str) -> None:
        self.table, self.key = table, f"sheets.{table}"

    def vocabulary(self, values: Mapping[str, Any]) -> Vocabulary:
        """Describe the table as a scenario's `values` have it. Each column takes the kind of its present values."""
        rows: dict[str, dict[str, Any]] = {}
        for key, value in values.items():
            table, row, stat = [*key.split(".", 2), "", ""][:3]
            if table == self.table and stat and _fits_a_cell(value):
                rows.setdefault(row, {})[stat] = value
        kinds: dict[str, dict[type, None]] = {}
        for stat, value in (cell for row in rows.values() for cell in row.items()):
            kinds.setdefault(stat, {})[_KINDS.get(type(value), type(value))] = None
        stats = {
            stat: Declaration("", "chosen", kinds=(*found, *[float] * ({*found} == {NoneType})))
            for stat, found in kinds.items()
        }
        nouns = [
            noun for noun in ("name", "id", self.table.removesuffix("s"), self.table) if noun not in stats
        ]
        return Vocabulary(
            table=self.table,
            noun=nouns[0],
            headings={folded(stat): stat for stat in stats},
            stats=stats,
            name_headings=frozenset(map(folded, nouns)),
            ids={folded(row): row for row in rows},
            values=rows,
        )

    def patch(self, paths: Sequence[Path], values: Mapping[str, Any], earlier: Sequence[Path]) -> list[Layer]:
        return [replace(read_sheet(path, self.vocabulary(values)), file_key=self.key) for path in paths]

    def export(self, scenario: Scenario) -> str:
        return sheet_text(self.vocabulary(scenario.values()))

    def rewrite(self, scenario: Scenario, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """Write the sheet that the scenario was given, with `values` in it, or else the whole table."""
        changes = {key: value for key, value in values.items() if key.startswith(f"{self.table}.")}
        tuned = self.vocabulary(scenario.values() | changes) if changes else None
        if tuned and (paths := provenance(scenario).paths_of(self.key)):
            return {paths[-1]: rewritten(paths[-1], tuned, changes)}
        return {Path(f"{self.table}.csv"): sheet_text(tuned).encode("utf-8-sig")} if tuned else {}


def _fits_a_cell(value: Any) -> bool:
    return not isinstance(value, list) or all(type(item) in (int, float) for item in value)


def sheet_readers(model: type[Scenario]) -> list[Reader]:
    """Make a reader for each parameter whose default is a table of tables."""
    defaults = vars(model.model_construct())
    return [
        SheetReader(key)
        for key, table in defaults.items()
        if isinstance(table, Mapping)
        and table
        and all(isinstance(row, Mapping | Group) for row in table.values())
    ]

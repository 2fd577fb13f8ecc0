"""A kingdom scenario, completed with the shipped tables and checked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

from pydantic import model_validator

from balance.core.keys import flatten
from balance.games.kingdom.scenario.checks import check
from balance.games.kingdom.scenario.feasibility import time_warnings
from balance.games.kingdom.scenario.plan import plan_town
from balance.games.kingdom.scenario.plugin_warnings import unused_plugin_content
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.tables import DATA, completed, shipped
from balance.scenario.migration import Migration
from balance.scenario.model import Parameter, Scenario, provenance
from balance.scenario.origins import Note

_OPEN_TABLES = ("monsters", "lairs", "heroes", "buildings", "research", "random_events", "strategies")
_CLOSED_TABLES = ("ranks", "difficulties", "bounty_kinds")
_SPREAD = 1.5
"""An assumed cell with no range of its own is plausible within this factor of its shipped value."""


class Kingdom(Setup):
    _migration = Migration.read(DATA / "migration.toml")
    _featured: ClassVar[Mapping[str, str]] = {
        "difficulty": "Difficulty",
        "player.skill": "Player's skill",
        "player.gold": "Starting gold",
        "map.lairs": "Lairs",
        "settings.monster_hp": "Monsters' health",
        "settings.gold": "Gold from monsters",
        "settings.enemy_ratio": "Wild monsters",
        "minutes": "Length of a game",
    }

    @model_validator(mode="before")
    @classmethod
    def _with_shipped_rows(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return dict(given) | {
            table: completed(table, given.get(table, {}), extensible=table in _OPEN_TABLES)
            for table in _OPEN_TABLES + _CLOSED_TABLES
        }

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        check(self)
        return self

    def changed(self, values: Mapping[str, Any], origin: str = "override", name: str | None = None) -> Self:
        """A row given another `based_on` keeps only the stats in which it differed from its old base."""
        kept = self.values()
        rebased = {
            key: base for key, base in flatten(values).items() if key.endswith(".based_on") and key in kept
        }
        for key in rebased:
            row = key.removesuffix("based_on")
            base = f"{row.partition('.')[0]}.{kept[key]}."
            kept = {
                stat: value
                for stat, value in kept.items()
                if not stat.startswith(row) or value != kept.get(base + stat.removeprefix(row))
            }
        start = self.build(kept | rebased, **vars(provenance(self))) if rebased else self
        return Scenario.changed(start, values, origin, name)

    def _warnings(self) -> Iterator[Note | str]:
        yield from unused_plugin_content(self)
        yield from time_warnings(self)
        for plot in plan_town(self).moved():
            asked, spot = (f"{x:.4g},{y:.4g}" for x, y in (plot.asked or plot.spot, plot.spot))
            yield f"{plot.key}: the {plot.kind} at {asked} has no room for its footprint, and moves to {spot}."

    def parameters(self) -> Iterator[Parameter]:
        cells, given = flatten({table: shipped(table) for table in _OPEN_TABLES}), self.values()
        ranges = flatten(shipped("assumed"))
        for one in super().parameters():
            if one.key not in given:  # an option of a row that does not use it
                continue
            declared = one.declared
            if one.key in ranges:
                declared = replace(declared, source="assumed", plausible=tuple(ranges[one.key]))
            elif declared.source == "assumed" and not declared.plausible:
                middle, (low, high) = cells.get(one.key, one.value), declared.limits or (0, 0)
                plausible = (max(low, round(middle / _SPREAD, 2)), min(high, round(middle * _SPREAD, 2)))
                declared = replace(declared, plausible=plausible if middle else None)
            yield replace(one, declared=declared)

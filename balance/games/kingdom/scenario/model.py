"""A kingdom scenario: the question, the game's rules and tables, and our assumptions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from balance.core.keys import flatten
from balance.games.kingdom.rules.clock import LONGEST_GAME
from balance.games.kingdom.scenario import parameters
from balance.games.kingdom.scenario.checks import check
from balance.games.kingdom.scenario.level import Level, Map, Player, Settings, Wave
from balance.games.kingdom.scenario.monsters import Lair, Monster, Rank
from balance.games.kingdom.scenario.parameters import Difficulty
from balance.games.kingdom.scenario.tables import completed, shipped
from balance.games.kingdom.scenario.town import Building, HeroClass, Strategy
from balance.scenario.model import Parameter, Scenario, provenance
from balance.scenario.parameters import chosen

_OPEN_TABLES = ("monsters", "lairs", "heroes", "buildings", "strategies")
_CLOSED_TABLES = ("ranks", "difficulties")
# The manual names these rows, but gives none of these figures for them.
_ASSUMED_CELLS = frozenset(
    [f"monsters.gnashfang.{stat}" for stat in ("hp", "atk", "def", "speed", "xp", "gold", "range", "sight")]
    + [f"monsters.gnashfang.{stat}" for stat in ("strike.every", "strike.damage", "summon.every")]
    + ["monsters.gnashfang.last_summon.below"]
    + [f"buildings.{name}.{stat}" for name in ("ossuary", "camp") for stat in ("gold", "hp")]
)
_SPREAD = 1.5
"""An assumed cell of a table is plausible within this factor of its shipped value."""


class Kingdom(Scenario):
    game: ClassVar[str] = "kingdom"

    minutes: int = chosen(60, "How long a game lasts.", "min", (1, LONGEST_GAME))
    difficulty: Literal["easy", "normal", "hard"] = chosen("normal", "The game's difficulty.")
    map: Map = Map()
    player: Player = Player()
    settings: Settings = Settings()
    level: Level = Level()
    move_cost: parameters.MoveCost = parameters.MoveCost()
    wilds: parameters.Wilds = parameters.Wilds()
    raids: parameters.Raids = parameters.Raids()
    guards: parameters.Guards = parameters.Guards()
    assault: parameters.Assault = parameters.Assault()
    events: parameters.Events = parameters.Events()
    pressure: parameters.Pressure = parameters.Pressure()
    combat: parameters.Combat = parameters.Combat()
    growth: parameters.Growth = parameters.Growth()
    conduct: parameters.Conduct = parameters.Conduct()
    goods: parameters.Goods = parameters.Goods()
    economy: parameters.Economy = parameters.Economy()
    crew: parameters.Crew = parameters.Crew()
    castle: parameters.Castle = parameters.Castle()
    difficulties: dict[str, Difficulty]
    ranks: dict[str, Rank]
    monsters: dict[str, Monster]
    lairs: dict[str, Lair]
    heroes: dict[str, HeroClass]
    buildings: dict[str, Building]
    strategies: dict[str, Strategy]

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

    def parameters(self) -> Iterator[Parameter]:
        cells = flatten({table: shipped(table) for table in ("monsters", "heroes", "buildings")})
        for one in super().parameters():
            if one.key.endswith(".based_on") and one.value is None:
                continue
            declared = one.declared
            if one.key in _ASSUMED_CELLS or (declared.source == "assumed" and not declared.plausible):
                middle, (low, high) = cells.get(one.key, one.value), declared.limits or (0, 0)
                plausible = (max(low, round(middle / _SPREAD, 2)), min(high, round(middle * _SPREAD, 2)))
                if int in declared.kinds:
                    plausible = (round(plausible[0]), round(plausible[1]))
                declared = replace(declared, source="assumed", plausible=plausible if middle else None)
            yield replace(one, declared=declared)

    @property
    def strategy(self) -> Strategy:
        return self.strategies[self.player.strategy]

    @property
    def adjustments(self) -> Difficulty:
        return self.difficulties[self.difficulty]

    @property
    def has_boss(self) -> bool:
        return self.settings.boss_challenge or self.level.victory == "boss"

    @property
    def lair_count(self) -> int:
        return self.map.lairs if isinstance(self.map.lairs, int) else len(self.map.lairs)

    def lair_pool(self) -> list[str]:
        """The kinds of lair that the map can start with."""
        if not isinstance(self.map.lairs, int):
            return list(dict.fromkeys(self.map.lairs))
        return [
            name
            for name, lair in self.lairs.items()
            if self.map.lairs and lair.limit != "event_only" and self.map.faction in ("any", lair.faction)
        ]

    def on_roster(self, monster: str) -> bool:
        return self.level.roster is None or monster in self.level.roster

    def raiders(self, lair: str) -> list[str]:
        """The order in which a lair's monsters join its raids."""
        row = self.lairs[lair]
        return [name for name in row.raid_cycle or row.troops if self.on_roster(name)]

    def wave_size(self, wave: Wave) -> int:
        return max(1, int(wave.size * self.adjustments.waves + 0.5))

    def allows(self, building: str) -> bool:
        return self.level.buildings is None or building in self.level.buildings

    def hero_places(self, building: str) -> int:
        row = self.buildings[building]
        return row.guild.places if row.guild else self.pressure.limit if row.ossuary else 0

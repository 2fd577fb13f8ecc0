"""All the parameters of a kingdom scenario, and values derived from them."""

from typing import ClassVar, Literal

from pydantic import Field

from balance.games.kingdom.rules.clock import LONGEST_GAME
from balance.games.kingdom.rules.limits import MAX_ROWS
from balance.games.kingdom.scenario import parameters
from balance.games.kingdom.scenario.events import RandomEvent
from balance.games.kingdom.scenario.heroes import Bounties, Engagement, Goods, Growth, HeroBehaviour, Terms
from balance.games.kingdom.scenario.level import ADAPTIVE, Level, Map, Player, Settings, Wave
from balance.games.kingdom.scenario.monsters import CastSkill, Lair, Monster, Rank
from balance.games.kingdom.scenario.parameters import Difficulty
from balance.games.kingdom.scenario.steps import Step, read_step
from balance.games.kingdom.scenario.town import Building, HeroClass, Research, Strategy
from balance.scenario.model import Scenario
from balance.scenario.parameters import chosen

STRATEGY_FOR_GOAL = {
    None: "for_free_play",
    "survive": "for_defence",
    "raze": "for_razing",
    "raze_kind": "for_razing",
    "boss": "for_boss",
    "gold": "for_gold",
    "chests": "for_chests",
    "trips": "for_trips",
    "trade": "for_trade",
}
"""The row of `strategies` that the adaptive player follows, by `level.victory`."""


class Setup(Scenario):
    """The parameters of a kingdom scenario. The subclass `Kingdom` adds the shipped rows and validates them."""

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
    rebuilding: parameters.Rebuilding = parameters.Rebuilding()
    chests: parameters.Chests = parameters.Chests()
    events: parameters.Events = parameters.Events()
    pressure: parameters.Pressure = parameters.Pressure()
    combat: parameters.Combat = parameters.Combat()
    growth: Growth = Growth()
    conduct: HeroBehaviour = HeroBehaviour()
    daring: Engagement = Engagement()
    bounties: Bounties = Bounties()
    goods: Goods = Goods()
    economy: parameters.Economy = parameters.Economy()
    workers: parameters.Workers = parameters.Workers()
    collectors: parameters.Collectors = parameters.Collectors()
    spells: parameters.Spells = parameters.Spells()
    crew: parameters.Crew = parameters.Crew()
    castle: parameters.Castle = parameters.Castle()
    difficulties: dict[str, Difficulty]
    ranks: dict[str, Rank]
    monsters: dict[str, Monster]
    skills: dict[str, CastSkill] = Field(default_factory=dict, max_length=MAX_ROWS)
    lairs: dict[str, Lair]
    heroes: dict[str, HeroClass]
    buildings: dict[str, Building]
    bounty_kinds: dict[str, Terms]
    research: dict[str, Research]
    random_events: dict[str, RandomEvent]
    strategies: dict[str, Strategy]

    @property
    def strategy_id(self) -> str:
        """The row of `strategies` that the player follows. A user's own row may be called `adaptive`."""
        by_goal = self.player.strategy == ADAPTIVE and ADAPTIVE not in self.strategies
        return STRATEGY_FOR_GOAL[self.level.victory] if by_goal else self.player.strategy

    @property
    def strategy(self) -> Strategy:
        return self.strategies[self.strategy_id]

    @property
    def deadline(self) -> int:
        """The second at which the game ends, unless it is won or lost sooner."""
        return self.level.time_limit or 60 * self.minutes

    @property
    def adjustments(self) -> Difficulty:
        return self.difficulties[self.difficulty]

    @property
    def starting_gold(self) -> float:
        """The treasury at the start. Difficulty scales it only on a campaign level."""
        return self.player.gold * (self.adjustments.gold if self.level.victory else 1)

    @property
    def has_boss(self) -> bool:
        return self.settings.boss_challenge or self.level.victory == "boss"

    @property
    def needs_a_win(self) -> bool:
        """Whether the level is lost when time runs out."""
        return self.level.victory not in (None, "survive")

    @property
    def drawn_lairs(self) -> int:
        """How many lairs are of a kind drawn at random."""
        return self.map.lairs if isinstance(self.map.lairs, int) else 0

    @property
    def lair_count(self) -> int:
        return self.drawn_lairs + len(self.named_lairs())

    def placed(self, what: str) -> list[Step]:
        """Read one of the level's lists: `lairs`, `monsters`, `heroes` or `chests`."""
        return [read_step(text, f"level.{what}") for text in getattr(self.level, what)]

    def named_lairs(self) -> list[str]:
        """The kinds of the lairs that every map has: those that the level places, and those listed."""
        listed = () if isinstance(self.map.lairs, int) else self.map.lairs
        return [*(step.name for step in self.placed("lairs")), *listed]

    def drawable_lairs(self) -> list[str]:
        return [
            name
            for name, lair in self.lairs.items()
            if self.drawn_lairs and lair.limit != "event_only" and self.map.faction in ("any", lair.faction)
        ]

    def lair_pool(self) -> list[str]:
        """The kinds of lair that the map can start with."""
        return list(dict.fromkeys([*self.named_lairs(), *self.drawable_lairs()]))

    def on_roster(self, monster: str) -> bool:
        return self.level.roster is None or monster in self.level.roster

    def raiders(self, lair: str) -> list[str]:
        """The order in which a lair's monsters join its raids."""
        row = self.lairs[lair]
        return [name for name in row.raid_cycle or row.troops if self.on_roster(name)]

    def cast_skills(self) -> set[str]:
        return {name for row in self.monsters.values() if row.casts for name in row.casts.all_skills}

    def wave_size(self, wave: Wave) -> int:
        return max(1, int(wave.size * self.adjustments.waves + 0.5))

    def allows(self, building: str) -> bool:
        return self.level.buildings is None or building in self.level.buildings

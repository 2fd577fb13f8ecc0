"""The question being asked: the map, the game's settings, the player and the campaign level."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, field_validator, model_serializer

from balance.games.kingdom.rules.clock import PERIOD
from balance.games.kingdom.rules.limits import MAX_ROWS, MAX_STARTING_LAIRS, MAX_WAVES
from balance.games.kingdom.scenario.monsters import AMOUNT, FACTOR, PARTY, Faction, Target
from balance.games.kingdom.scenario.parameters import DISTANCE
from balance.games.kingdom.scenario.tables import Id, Ids, as_words
from balance.games.kingdom.scenario.town import Steps
from balance.scenario.parameters import Group, Unset, assumed, chosen, documented

Goal = Literal["survive", "raze", "boss", "raze_kind", "gold", "chests", "trips", "trade"]
Selection = Annotated[tuple[str, ...], Field(max_length=MAX_ROWS), BeforeValidator(as_words)]


class Map(Group):
    size: int = documented(1000, "The side of the map.", "tiles", (100, 2048))
    lairs: int | tuple[str, ...] = chosen(
        3, "How many lairs to draw, or their kinds.", "", (0, MAX_STARTING_LAIRS)
    )
    seed: int | None = chosen(None, "Fixes terrain, lairs and chests for all runs.", "", (0, 2**31 - 1))
    goblin_tent: bool = documented(True, "Whether a mixed or goblin draw always has a goblin tent.")
    faction: Literal["any"] | Faction = chosen("any", "The faction that lairs are drawn from.")
    lair_nearest: float = documented(60, "Least distance of a lair from the castle.", "tiles", (20, 1000))
    lair_spacing: float = documented(30, "Least distance between lairs.", "tiles", DISTANCE)
    lair_farthest: float = assumed(130, "Their greatest distance, if they fit.", "tiles", DISTANCE, (90, 200))
    clearing: float = assumed(35, "Radius of the grassland round the castle.", "tiles", DISTANCE, (25, 50))
    feature_size: float = assumed(50, "Typical width of a wood or lake.", "tiles", (10, 500), (30, 90))
    water: float = assumed(0.08, "Water's share of the map.", "share", (0, 0.3), (0.02, 0.15))
    mountain: float = assumed(0.12, "Mountains' share.", "share", (0, 1), (0.06, 0.2))
    forest: float = assumed(0.25, "Forest's share.", "share", (0, 1), (0.15, 0.35))
    desert: float = assumed(0.08, "Desert's share.", "share", (0, 1), (0.03, 0.15))
    swamp: float = assumed(0.05, "Swamp's share. The rest is grassland.", "share", (0, 1), (0.02, 0.1))

    @field_validator("lairs", mode="before")
    @classmethod
    def _count_or_kinds(cls, value: Any) -> Any:
        if isinstance(value, list | tuple) and not all(isinstance(kind, str) for kind in value):
            raise ValueError("give one count, or a list of lair ids.")
        return value if isinstance(value, str) and value.strip().isdigit() else as_words(value)


class Settings(Group):
    enemy_ratio: float = documented(2, "Wild monsters allowed for each member of the guild.", "", (0, 20))
    monster_hp: float = documented(1, "Multiplies every monster's HP.", "×", (0.01, 100))
    gold: float = documented(1, "Multiplies the gold that monsters drop.", "×", FACTOR)
    boss_challenge: bool = chosen(False, "Whether the boss comes.")
    boss: Id = documented("gnashfang", "The monster that is the boss.")
    boss_arrives: int = documented(1200, "When the boss comes.", "s", PERIOD)


class Player(Group):
    strategy: Id = chosen("balanced", "idle, turtle, balanced, aggressive, or one of your own.")
    gold: float = documented(1500, "The treasury at the start.", "gold", (0, AMOUNT[1]))
    decides_every: int = assumed(5, "Time between the player's orders.", "s", PERIOD, (2, 15))


class Wave(Group):
    second: int = chosen(..., "When it sets out.", "s", PERIOD)
    monsters: Annotated[Ids, Field(min_length=1)] = chosen(..., "Its kinds, repeated to make up its size.")
    size: int = chosen(..., "Its size on normal.", "", PARTY)
    target: Target = chosen("castle", "What it marches on.")
    at: tuple[float, float] | None = chosen(
        None, "Where it starts; none for anywhere at `raids.march`.", "tiles"
    )

    @model_serializer(mode="wrap")
    def _without_absent_spot(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if value is not None}


class Defeats(Group):
    heroes_lost: int | None = chosen(None, "The level is lost with this many heroes dead.", "", (1, 100_000))
    buildings_lost: int | None = chosen(None, "The same for buildings destroyed.", "", (1, 100_000))
    caravans_lost: int | None = chosen(None, "The same for caravans.", "", (1, 100_000))


class Level(Group):
    victory: Goal | None = chosen(None, "A campaign level's goal within `minutes`; none in free play.")
    victory_value: int = chosen(0, "The gold or caravan trips that the goal asks for.", "", (0, 10**9))
    victory_target: Id | None = chosen(None, "The kind of lair that `raze_kind` asks for.")
    time_limit: int | None = chosen(None, "When the level is lost, if before `minutes`.", "s", PERIOD)
    defeat: Defeats = Defeats()
    defence: bool = chosen(False, "Whether it is a defence level, where wild monsters come faster.")
    castle_level: int = chosen(1, "The castle's level at the start.", "", (1, 3))
    town: Steps = chosen((), "What stands at the start, written like a build order.")
    buildings: Annotated[Selection | None, Unset("all", "[]")] = chosen(
        None, "What may be built; by default, anything."
    )
    roster: Annotated[Selection | None, Unset("all")] = chosen(
        None, "The monsters that may raid or roam; by default, all."
    )
    monsters: Steps = chosen((), "Monsters placed at the start, such as `troll at 40,-25`.")
    lairs: Steps = chosen((), "Lairs placed besides `map.lairs`, such as `graveyard at 80,10 known`.")
    heroes: Steps = chosen((), "Heroes at the start, such as `ranger level 4 at 20,0`.")
    chests: Steps = chosen((), "Chests placed besides the map's, such as `chest at 30,30 for 400`.")
    blocked_events: Selection = chosen((), "Random events that are never drawn.")
    waves: Annotated[tuple[Wave, ...], Field(max_length=MAX_WAVES)] = chosen((), "Scripted waves.")

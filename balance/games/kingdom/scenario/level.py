"""The parameters that define a game: the map, the game's settings, the player and the campaign level."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.rules.limits import MAX_ROWS, MAX_STARTING_LAIRS, MAX_WAVES
from balance.games.kingdom.scenario.monsters import AMOUNT, FACTOR, PARTY, SHARE, Faction, Target
from balance.games.kingdom.scenario.parameters import DISTANCE
from balance.games.kingdom.scenario.tables import Id, Ids, as_words
from balance.games.kingdom.scenario.town import Steps
from balance.scenario.parameters import Group, Unset, assumed, chosen, documented
from balance.scenario.validation import Conflict

Goal = Literal["survive", "raze", "boss", "raze_kind", "gold", "chests", "trips", "trade"]
ADAPTIVE = "adaptive"
"""The default value of `player.strategy`, which picks the strategy written for the level's goal."""
Selection = Annotated[tuple[str, ...], Field(max_length=MAX_ROWS), BeforeValidator(as_words)]


class Map(Group):
    size: int = documented(1000, "The length of the map's side.", "tiles", (100, 2048))
    lairs: int | tuple[str, ...] = chosen(
        3, "The number of lairs to draw at random, or a list of their kinds.", "", (0, MAX_STARTING_LAIRS)
    )
    seed: int | None = chosen(None, "Fixes terrain, lairs and chests for all runs.", "", (0, 2**31 - 1))
    goblin_tent: bool = documented(
        True, "Whether one of the random lairs is always a goblin tent, where the faction allows it."
    )
    faction: Literal["any"] | Faction = chosen("any", "The faction that lairs are drawn from.")
    lair_nearest: float = documented(60, "Least distance of a lair from the castle.", "tiles", (20, 1000))
    lair_spacing: float = documented(30, "Least distance between lairs.", "tiles", DISTANCE)
    lair_farthest: float = assumed(
        130,
        "The maximum distance of a lair from the castle, unless the lairs do not fit within it.",
        "tiles",
        DISTANCE,
        (90, 200),
    )
    clearing: float = assumed(35, "Radius of the grassland round the castle.", "tiles", DISTANCE, (25, 50))
    feature_size: float = assumed(50, "Typical width of a wood or lake.", "tiles", (10, 500), (30, 90))
    water: float = assumed(0.08, "Water's share of the map.", "share", (0, 0.3), (0.02, 0.15))
    mountain: float = assumed(0.12, "Mountains' share of the map.", "share", (0, 1), (0.06, 0.2))
    forest: float = assumed(0.25, "Forest's share of the map.", "share", (0, 1), (0.15, 0.35))
    desert: float = assumed(0.08, "Desert's share of the map.", "share", (0, 1), (0.03, 0.15))
    swamp: float = assumed(
        0.05,
        "Swamp's share of the map. Whatever no terrain takes is grassland.",
        "share",
        (0, 1),
        (0.02, 0.1),
    )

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
    strategy: Id = chosen(
        ADAPTIVE,
        "adaptive, which plays for the level's goal; or idle, turtle, balanced, aggressive or your own.",
    )
    skill: float = chosen(
        1,
        "How soon and how well the scripted player acts, from 0 to 1. Its effect is our assumption.",
        "",
        SHARE,
    )
    gold: float = documented(1500, "The treasury at the start.", "gold", (0, AMOUNT[1]))
    decides_every: int = assumed(5, "Time between the player's decisions at skill 1.", "s", PERIOD, (2, 15))
    slowness: float = assumed(
        24, "Multiplies the time between the player's decisions at skill 0.", "×", (1, 1000), (12, 36)
    )
    hoarding: float = assumed(
        0.6,
        "The share of its starting gold that a player of skill 0 does not build with.",
        "share",
        SHARE,
        (0.3, 0.8),
    )
    oversight: float = assumed(
        0.7,
        "The chance that a player of skill 0 overlooks a step or a bounty that is due.",
        "share",
        SHARE,
        (0.5, 0.9),
    )


class Trigger(Group):
    """Something that a level does once: as soon as `after` has fired, `second` has passed and `when` holds."""

    id: Id | None = chosen(None, "A name for this trigger, which another's `after` can refer to.")
    after: Id | None = chosen(None, "The id of a trigger that must fire first.")
    second: int | None = chosen(
        None, "The earliest time, counted from the start or from when `after` fired.", "s", DURATION
    )
    when: str | None = chosen(None, "A condition that must hold, such as `lairs_razed 1`.")

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if self.second is None and not self.after and not (self.when or "").strip():
            raise Conflict("say when it fires: give `second`, `when` or `after`.")
        return self

    @model_serializer(mode="wrap")
    def _without_absent_values(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if value is not None}


class Wave(Trigger):
    monsters: Annotated[Ids, Field(min_length=1)] = chosen(
        ..., "The kinds of monster in the wave, repeated to make up its size."
    )
    size: int = chosen(..., "The number of monsters on normal difficulty.", "", PARTY)
    target: Target = chosen("castle", "What the wave marches on.")
    at: tuple[float, float] | None = chosen(
        None, "Where the wave starts; none for a random spot at the distance `raids.march`.", "tiles"
    )


class Grant(Trigger):
    gold: float = chosen(..., "Gold added to the treasury.", "gold", AMOUNT)


class FreeBounty(Trigger):
    gold: float = chosen(
        ..., "The reward, which costs the player nothing and is never refunded.", "gold", AMOUNT
    )
    at: tuple[float, float] | None = chosen(None, "The spot of an explore bounty.", "tiles")
    lair: Id | None = chosen(
        None, "For a kill bounty, the kind of lair. The nearest is revealed and gets it."
    )

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if (self.at is None) == (self.lair is None):
            raise Conflict("give either `at`, for an explore bounty, or `lair`, for a kill bounty.")
        return self


class Reveal(Trigger):
    at: tuple[float, float] = chosen(..., "The centre of the ground to reveal.", "tiles")
    radius: float = chosen(10, "The radius of the ground to reveal.", "tiles", (1, 40))


class Defeats(Group):
    heroes_lost: int | None = chosen(None, "The level is lost with this many heroes dead.", "", (1, 100_000))
    buildings_lost: int | None = chosen(
        None, "The level is lost with this many buildings destroyed.", "", (1, 100_000)
    )
    caravans_lost: int | None = chosen(
        None, "The level is lost with this many caravans killed.", "", (1, 100_000)
    )


class Level(Group):
    victory: Goal | None = chosen(
        None, "A campaign level's goal, to be met within `minutes`; none for free play."
    )
    victory_value: int = chosen(0, "The gold or caravan trips that the goal asks for.", "", (0, 10**9))
    victory_target: Id | None = chosen(None, "The kind of lair that `raze_kind` asks for.")
    time_limit: int | None = chosen(None, "When the level is lost, if before `minutes`.", "s", PERIOD)
    defeat: Defeats = Defeats()
    defence: bool = chosen(False, "Whether it is a defence level, where wild monsters come faster.")
    castle_level: int = chosen(1, "The castle's level at the start.", "", (1, 3))
    town: Steps = chosen((), "What stands at the start, written like a build order.")
    buildings: Annotated[Selection | None, Unset("all", "[]")] = chosen(
        None, "The buildings that the player may build; by default, all."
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
    grants: Annotated[tuple[Grant, ...], Field(max_length=MAX_WAVES)] = chosen((), "Scripted gifts of gold.")
    bounties: Annotated[tuple[FreeBounty, ...], Field(max_length=MAX_WAVES)] = chosen(
        (), "Bounties that the level posts at no cost to the player."
    )
    reveals: Annotated[tuple[Reveal, ...], Field(max_length=MAX_WAVES)] = chosen(
        (), "Scripted reveals of the map."
    )

    def triggers(self) -> list[tuple[str, Trigger]]:
        """List every trigger with its key, in the order in which the engine checks them."""
        waves = sorted(self.waves, key=lambda wave: wave.second or 0)
        lists = {"waves": waves, "grants": self.grants, "bounties": self.bounties, "reveals": self.reveals}
        return [(f"level.{name}", trigger) for name, triggers in lists.items() for trigger in triggers]

    def earliest(self, trigger: Trigger) -> tuple[int, bool]:
        """Return the first second at which a trigger can fire, and whether it is certain to fire then."""
        before = next((one for _, one in self.triggers() if trigger.after and one.id == trigger.after), None)
        start, certain = self.earliest(before) if before else (0, True)
        return start + (trigger.second or 0), certain and not trigger.when

"""The rows of the player's tables: hero classes, buildings and strategies."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from balance.games.kingdom.rules.clock import DURATION, LONGEST_GAME, PERIOD
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, HEALTH, REACH, SHARE
from balance.games.kingdom.scenario.tables import Id, Row
from balance.scenario.parameters import Group, assumed, chosen, documented
from balance.scenario.validation import Conflict

TOP_LEVEL = 20
MAX_STEPS = 200
Stat = Literal["str", "agi", "int"]
Role = Literal["adventurer", "robber", "guard", "builder"]
Use = Literal["castle", "guild", "shop", "defence", "decoration", "other"]
Steps = Annotated[tuple[str, ...], Field(max_length=MAX_STEPS)]
ByLevel = Annotated[tuple[float, ...], Field(min_length=1, max_length=5)]


class Skill(Group):
    hp_times: float = documented(1, "Multiplies hit points.", "×", (0.01, 100))
    atk_times: float = documented(1, "Multiplies attack.", "×", FACTOR)
    atk_plus: float = documented(0, "Added to attack.", "", AMOUNT)
    def_plus: float = documented(0, "Added to defence.", "", AMOUNT)
    dodge: float = documented(0, "Added to the chance of dodging.", "share", SHARE)
    crit: float = documented(0, "Added to the chance of a critical hit.", "share", SHARE)
    repair: float = documented(1, "Multiplies repair work.", "×", FACTOR)


class HeroClass(Row):
    hp_min: int = documented(..., "Least hit points of a recruit.", "HP", (1, 1_000_000))
    hp_max: int = documented(..., "Most hit points of a recruit.", "HP", (1, 1_000_000))
    str_min: int = documented(..., "Least strength.", "", COUNT)
    str_max: int = documented(..., "Most strength.", "", COUNT)
    agi_min: int = documented(..., "Least agility.", "", COUNT)
    agi_max: int = documented(..., "Most agility.", "", COUNT)
    int_min: int = documented(..., "Least intelligence.", "", COUNT)
    int_max: int = documented(..., "Most intelligence.", "", COUNT)
    lck_min: int = documented(..., "Least luck.", "", COUNT)
    lck_max: int = documented(..., "Most luck.", "", COUNT)
    atk_from: Stat | None = documented(None, "The stat behind its attack; none if it never fights.")
    range: float = documented(3, "Reach of its attack.", "tiles", (1, 100))
    sight: float = documented(..., "How far it sees.", "tiles", (1, 100))
    calling: Role = documented("adventurer", "What it does between fights.")
    roam: float = assumed(
        ..., "How far from the castle it strolls; at 0 it waits at home.", "tiles", (0, 500)
    )
    alarm: float = assumed(..., "From how far it runs to a building under attack.", "tiles", (0, 1500))
    level_3: Skill = Skill()
    level_6: Skill = Skill()
    level_10: Skill = Skill()
    level_15: Skill = Skill()

    def skills(self, level: int) -> list[Skill]:
        learnt = {3: self.level_3, 6: self.level_6, 10: self.level_10, 15: self.level_15}
        return [skill for needed, skill in learnt.items() if level >= needed]

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        for stat in ("hp", "str", "agi", "int", "lck"):
            if getattr(self, f"{stat}_min") > getattr(self, f"{stat}_max"):
                raise Conflict(f"{stat}_min is above {stat}_max.")
        if (self.atk_from is None) != (self.calling == "builder"):
            raise Conflict("builders, and only builders, have atk_from = none.")
        return self


class Guild(Group):
    hero: Id = documented(..., "The class that it recruits.")
    places: int = documented(3, "Heroes that it houses.", "", (1, 50))
    refill: float = documented(10, "Time to fill a free place.", "s", PERIOD)


class Shelter(Group):
    places: ByLevel = documented((3,), "Heroes that can rest in it, by level.", "", COUNT)
    healing: ByLevel = documented((1,), "Multiplies the rate of rest, by level.", "×", (0.01, 100))


class Arrows(Group):
    damage: float = documented(16, "Damage of a shot at level 1.", "HP", AMOUNT)
    damage_per_level: float = documented(8, "More damage for each further level.", "HP", AMOUNT)
    range: float = documented(20, "Range at level 1.", "tiles", REACH)
    range_per_level: float = documented(2, "More range for each further level.", "tiles", REACH)
    every: int = assumed(1, "Time between shots.", "s", PERIOD, (1, 2))


class Frost(Group):
    every: int = documented(6, "Time between pulses.", "s", PERIOD)
    radius: float = documented(8, "Reach of a pulse.", "tiles", REACH)
    duration: float = documented(8, "How long monsters stay slowed.", "s", DURATION)


class Cleansing(Group):
    every: int = documented(8, "Time between cleansings.", "s", PERIOD)
    radius: float = documented(7, "Reach of a cleansing.", "tiles", REACH)


class Trade(Group):
    pay: float = documented(30, "What it pays for each of its levels.", "gold", AMOUNT)
    every: int = documented(72, "Time between payments.", "s", PERIOD)


class Sanctuary(Group):
    healing: float = assumed(2, "Healing for heroes near it, for each level.", "HP/s", AMOUNT, (1, 4))
    radius: float = assumed(8, "Reach of the healing.", "tiles", REACH, (5, 12))


class Caravan(Group):
    pay: float = documented(0.6, "Pay for a round trip, for each tile to the castle.", "gold", AMOUNT)
    speed: float = documented(2.5, "The caravan's speed.", "tiles/s", (0.1, 100))
    nearest: float = documented(45, "Least distance from the castle.", "tiles", (0, 250))


class Building(Row):
    use: Use = documented(..., "Guilds and shops count towards castle levels; decorations keep one price.")
    gold: float = documented(..., "Price of the first one.", "gold", AMOUNT)
    hp: float = documented(..., "Hit points at level 1.", "HP", HEALTH)
    upgrades: Annotated[tuple[float, ...], Field(max_length=4)] = documented(
        (), "Prices of its further levels.", "gold", AMOUNT
    )
    castle_level: int = documented(1, "The castle level that it needs.", "", (1, 3))
    forge: bool = documented(False, "Whether it sells weapons and armour.")
    covers: int = documented(0, "Buildings that it keeps free of squalor.", "", COUNT)
    watch: bool = documented(False, "Whether it keeps the wilds from buildings near it.")
    remote: bool = documented(False, "Whether it may stand far out without drawing wolves.")
    ossuary: bool = documented(False, "Whether it takes the restless dead as guards.")
    guild: Guild | None = None
    shelter: Shelter | None = None
    arrows: Arrows | None = None
    frost: Frost | None = None
    cleansing: Cleansing | None = None
    trade: Trade | None = None
    sanctuary: Sanctuary | None = None
    caravan: Caravan | None = None


class Strategy(Row):
    build: Steps = chosen(
        (), "What to buy, in order: `inn`, `inn at 30,-20`, `upgrade inn`, `poisoned_blades`."
    )
    rebuild: bool = chosen(True, "Whether to replace what is destroyed.")
    bounty_minute: float | None = chosen(
        None, "When bounties on lairs begin; none for never.", "min", (0, LONGEST_GAME)
    )
    bounty_heroes: int = chosen(6, "Heroes free to take a bounty before one is posted.", "", COUNT)
    revive_level: int | None = chosen(
        None, "The least level of a dead hero worth reviving; none for never.", "", (1, TOP_LEVEL)
    )

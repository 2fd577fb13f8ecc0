"""The rows of the player's tables: hero classes, buildings, research and strategies."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from balance.games.kingdom.rules.clock import DURATION, LONGEST_GAME, PERIOD
from balance.games.kingdom.rules.limits import MAX_STEPS, TOP_LEVEL
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, HEALTH, REACH, SHARE
from balance.games.kingdom.scenario.tables import Id, Row
from balance.scenario.parameters import Group, assumed, chosen, documented
from balance.scenario.validation import Conflict

Stat = Literal["str", "agi", "int"]
GrownStat = Literal["str", "agi", "int", "lck"]
Role = Literal["adventurer", "robber", "guard", "builder"]
Use = Literal["castle", "guild", "shop", "defence", "decoration", "other"]
Benefit = Literal[
    "atk", "def", "hp", "sight", "speed", "potion_heal", "bounty_xp", "repair", "poison", "xp", "chest_gold",
    "lair_damage", "rest_healing", "market_income", "building_hp", "frost_duration", "cleansing_radius",
]  # fmt: skip
CrewFirst = Literal["sites", "upgrades", "repairs"]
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


class Passive(Skill):
    level: int = documented(..., "The hero level at which the passive skill is learnt.", "", (1, TOP_LEVEL))


class LevelUp(Group):
    main: GrownStat | None = documented(
        None, "The stat that grows most with a level; none for the class's attack stat."
    )
    main_min: int | None = documented(
        None, "The main stat's minimum gain for each level; none for `growth.main_least`.", "", COUNT
    )
    main_max: int | None = documented(
        None, "The main stat's maximum gain for each level; none for `growth.main_most`.", "", COUNT
    )
    second: GrownStat | None = documented(None, "The other stat that grows; none for the usual one.")
    second_min: int | None = documented(
        None, "The second stat's minimum gain for each level; none for `growth.second_least`.", "", COUNT
    )
    second_max: int | None = documented(
        None, "The second stat's maximum gain for each level; none for `growth.second_most`.", "", COUNT
    )

    @model_validator(mode="after")
    def _has_whole_ranges(self) -> Self:
        for stat in ("main", "second"):
            least, most = getattr(self, f"{stat}_min"), getattr(self, f"{stat}_max")
            if (least is None) != (most is None) or (least or 0) > (most or 0):
                raise Conflict(f"give both {stat}_min and {stat}_max, the lesser first.")
        return self


class HeroClass(Row):
    hp_min: int = documented(..., "Least hit points of a recruit.", "HP", (1, 1_000_000))
    hp_max: int = documented(..., "Most hit points of a recruit.", "HP", (1, 1_000_000))
    str_min: int = documented(..., "Least strength.", "", COUNT)
    str_max: int = documented(..., "Most strength.", "", COUNT)
    agi_min: int = documented(..., "Least agility.", "", COUNT)
    agi_max: int = documented(..., "Most agility.", "", COUNT)
    int_min: int = documented(..., "Least intelligence.", "", COUNT)
    int_max: int = documented(..., "Most intelligence.", "", COUNT)
    lck_min: int = documented(..., "Least LCK.", "", COUNT)
    lck_max: int = documented(..., "Most LCK.", "", COUNT)
    greed_min: float = documented(0.2, "Least desire for gold.", "", SHARE)
    greed_max: float = documented(0.8, "Most desire for gold.", "", SHARE)
    safety_min: float = documented(0.2, "Least desire for safety.", "", SHARE)
    safety_max: float = documented(0.8, "Most desire for safety.", "", SHARE)
    glory_min: float = documented(0.2, "Least desire for glory.", "", SHARE)
    glory_max: float = documented(0.8, "Most desire for glory.", "", SHARE)
    curiosity_min: float = documented(0.2, "Least curiosity.", "", SHARE)
    curiosity_max: float = documented(0.8, "Most curiosity.", "", SHARE)
    atk_from: Stat | None = documented(None, "The stat behind its attack; none for a builder, who uses STR.")
    range: float = documented(3, "Reach of its attack.", "tiles", (1, 100))
    sight: float = documented(..., "How far it sees.", "tiles", (1, 100))
    calling: Role = documented("adventurer", "The class's role, which decides what it does between fights.")
    roam: float = assumed(
        ..., "How far from the castle it strolls; at 0 it waits at home.", "tiles", (0, 500)
    )
    readiness: float = assumed(0.5, "Multiplies the class's chance of fleeing on each roll.", "×", (0, 1.5))
    retreat_below: float = assumed(0.35, "Health under which it goes to heal.", "share", SHARE)
    alarm: float = assumed(
        ..., "The distance from which the class runs to a building under attack.", "tiles", (0, 1500)
    )
    level_3: Skill = Skill()
    level_6: Skill = Skill()
    level_10: Skill = Skill()
    level_15: Skill = Skill()
    passives: dict[str, Passive] = Field(default_factory=dict)
    level_up: LevelUp | None = None

    def skills(self, level: int) -> list[Skill]:
        learnt = {3: self.level_3, 6: self.level_6, 10: self.level_10, 15: self.level_15}
        own = [passive for passive in self.passives.values() if level >= passive.level]
        return [*(skill for needed, skill in learnt.items() if level >= needed), *own]

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        for stat in ("hp", "str", "agi", "int", "lck", "greed", "safety", "glory", "curiosity"):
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
    pay: float = documented(
        30, "The gold that the building earns at each payment, for each of its levels.", "gold", AMOUNT
    )
    every: int = documented(72, "Time between payments.", "s", PERIOD)


class Sanctuary(Group):
    healing: float = assumed(2, "Healing for heroes near it, for each level.", "HP/s", AMOUNT, (1, 4))
    radius: float = assumed(8, "Reach of the healing.", "tiles", REACH, (5, 12))


class Caravan(Group):
    pay: float = documented(0.6, "Pay for a round trip, for each tile to the castle.", "gold", AMOUNT)
    speed: float = documented(2.5, "The caravan's speed off the road.", "tiles/s", (0.1, 100))
    nearest: float = documented(45, "Least distance from the castle.", "tiles", (0, 250))
    unloading: float = assumed(2, "How long it stops at each end.", "s", DURATION, (0, 6))
    replaced: float = documented(80, "Time to replace a lost caravan.", "s", PERIOD)


class Building(Row):
    use: Use = documented(
        ...,
        "The building's category. Guilds and shops count towards castle levels, and decorations never rise in price.",
    )
    gold: float = documented(..., "The price of the first copy.", "gold", AMOUNT)
    hp: float = documented(..., "Hit points at level 1.", "HP", HEALTH)
    upgrades: Annotated[tuple[float, ...], Field(max_length=4)] = documented(
        (), "The prices of the building's upgrades, in order.", "gold", AMOUNT
    )
    castle_level: int = documented(1, "The castle level that it needs.", "", (1, 3))
    size: float = assumed(9, "Its width. The castle's is `castle.radius`.", "tiles", (0, 50), (7, 11))
    sight: float = documented(7, "How far it sees.", "tiles", REACH)
    potions: bool = documented(False, "Whether it sells potions.")
    studies: bool = documented(False, "Whether heroes study in it.")
    forge: bool = documented(False, "Whether it sells weapons and armour.")
    covers: int = documented(0, "The number of buildings that this one protects from squalor.", "", COUNT)
    watch: bool = documented(
        False, "Whether it protects nearby buildings in the wilds from attracting monsters."
    )
    remote: bool = documented(False, "Whether it may stand far out without drawing wolves.")
    ossuary: bool = documented(False, "Whether the restless dead join it as guards, and do not attack.")
    guild: Guild | None = None
    shelter: Shelter | None = None
    arrows: Arrows | None = None
    frost: Frost | None = None
    cleansing: Cleansing | None = None
    trade: Trade | None = None
    sanctuary: Sanctuary | None = None
    caravan: Caravan | None = None


class Research(Row):
    building: Id = documented(..., "The building where the research is bought.")
    building_level: int = documented(1, "The level that the research's building must have.", "", (1, 5))
    gold: float = documented(..., "The price of the research.", "gold", AMOUNT)
    hero: Id | None = documented(None, "The hero class that benefits; none for all classes and the town.")
    stat: Benefit = documented(..., "The value that the research improves.")
    plus: float = documented(0, "The amount that the research adds to `stat`.", "", AMOUNT)
    times: float = documented(1, "The factor by which the research multiplies `stat`.", "×", (0.01, 100))


class Strategy(Row):
    build: Steps = chosen(
        (), "What to do, in order: `inn`, `upgrade inn`, `research keen_eyes when minute 9`."
    )
    adapts: bool = chosen(
        False,
        "Whether steps count the level's starting buildings as done, and replace a forbidden building by an "
        "allowed one that is based on it.",
    )
    rebuild: bool = chosen(True, "Whether to replace what is destroyed.")
    reserve: float = chosen(
        0, "Gold that the build order leaves in the treasury for bounties and spells.", "gold", AMOUNT
    )
    crew_first: CrewFirst = chosen("sites", "What the crew does first, after urgent repairs.")
    bounty_minute: float | None = chosen(
        None, "When bounties on lairs begin; none for never.", "min", (0, LONGEST_GAME)
    )
    bounty_heroes: int = chosen(
        6,
        "The number of heroes able to take bounties that the player waits for before posting one on a lair.",
        "",
        COUNT,
    )
    lair_bounties: int = chosen(1, "The most bounties on lairs that are posted at once.", "", (1, 10))
    goal_only: bool = chosen(
        False, "Whether bounties go only on the lairs or boss that the level's goal names."
    )
    bounty_gold: float | None = chosen(
        None, "The starting reward of a bounty on a lair; none for `assault.bounty`.", "gold", AMOUNT
    )
    raise_by: float = chosen(
        100, "The gold added to a bounty that has too few takers. The game offers 100 or 500.", "gold", AMOUNT
    )
    raise_after: float = chosen(
        60, "The time between raises of a bounty that has too few takers.", "s", PERIOD
    )
    raise_to: float = chosen(0, "The most that a bounty is raised to.", "gold", AMOUNT)
    explore_gold: float | None = chosen(
        None, "The reward of an explore bounty; none to post none.", "gold", AMOUNT
    )
    explore_minute: float | None = chosen(
        None,
        "From when to post explore bounties whenever a lair or chest must still be found; none to post them only "
        "while a lair bounty is due and no lair is known.",
        "min",
        (0, LONGEST_GAME),
    )
    defend_gold: float | None = chosen(
        None, "The reward of a defend bounty on a building under attack; none to post none.", "gold", AMOUNT
    )
    kill_gold: float | None = chosen(
        None,
        "The reward of a kill bounty on a ranked monster near the town; none to post none.",
        "gold",
        AMOUNT,
    )
    deadline: float | None = chosen(
        180,
        "When explore, defend and monster bounties expire. The game offers 60, 180, 300 or none.",
        "s",
        PERIOD,
    )
    warn: bool = chosen(False, "Whether to put a warning flag on a lair whose guards kill a hero.")
    scout: bool = chosen(False, "Whether to cast scouting while a lair is hidden.")
    heal_level: int | None = chosen(
        None, "The least level of a hero worth emergency healing; none for never.", "", (1, TOP_LEVEL)
    )
    revive_level: int | None = chosen(
        None, "The least level of a dead hero worth reviving; none for never.", "", (1, TOP_LEVEL)
    )

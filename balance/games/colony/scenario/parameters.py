"""Every parameter of a colony scenario."""

from typing import Literal, Self

from pydantic import model_validator

from balance.scenario.model import Scenario
from balance.scenario.parameters import Group, assumed, chosen, documented
from balance.scenario.validation import Conflict

MAX_NIGHTS = 10_000
MAX_CITIZENS = 500
MAX_PLAYERS = 100
SHARE = (0, 1)
HEADS = (0, MAX_CITIZENS)
SKILL = (1, 99)

Sword = Literal["wood", "stone", "iron", "diamond", "netherite"]
Armour = Literal["bare", "leather", "gold", "chain", "iron", "diamond", "netherite"]


class Server(Group):
    raids_enabled: bool = documented(True, "Whether raids happen at all.")
    raid_difficulty: int = documented(5, "Scales raiders' number, health and armour; 5 is ×1.", "", (0, 10))
    max_raiders: int = documented(80, "The raider cap. A horde can be one larger.", "raiders", (6, 400))
    average_nights: int = documented(
        14, "Sets the nightly chance and the deadline. Not the mean gap.", "nights", (1, 50)
    )
    minimum_nights: int = documented(10, "Quiet nights before a raid can be decided.", "nights", (1, 30))
    guard_damage: float = documented(1.0, "Multiplies guards' damage.", "", (0.1, 15))
    guard_health: float = documented(1.0, "Multiplies guards' health.", "", (0.1, 5))
    max_citizens: int = documented(250, "Limits a colony's capacity.", "citizens", (25, 500))
    break_blocks: bool = documented(True, "Whether raiders may break through walls.")
    break_doors: bool = documented(True, "Whether raiders may break doors.")


class World(Group):
    difficulty: Literal["peaceful", "easy", "normal", "hard"] = chosen("normal", "Minecraft's difficulty.")
    biome: Literal["other", "desert", "jungle", "taiga", "ocean"] = chosen(
        "other", "The biome at the colony's centre."
    )
    coast: float = chosen(0.0, "The share of landings that fall on water.", "", SHARE)
    ship_room: float = assumed(1.0, "The share of water landings with room for a ship.", "", SHARE, (0.6, 1))
    deep_water: float = assumed(
        1.0, "Of those, the share deep enough for a drowned ship.", "", SHARE, (0.3, 1)
    )
    submerged: float = assumed(
        0.0, "The share of water landings that lie under the surface.", "", SHARE, (0, 0.2)
    )
    mob_spawning: bool = documented(True, "The game rule doMobSpawning, which raids need.")
    daylight_cycle: bool = documented(True, "The game rule doDaylightCycle. Without it, night never falls.")


class Players(Group):
    count: int = chosen(1, "Managers inside the colony when a raid starts.", "players", (0, MAX_PLAYERS))
    fight: bool = chosen(False, "Whether they fight.")
    online: float = chosen(1.0, "The share of nights with a manager online.", "", SHARE)
    guests: float = chosen(
        0.0, "Of the other nights, the share on which a guest keeps the colony active.", "", SHARE
    )
    bane: int = chosen(0, "The level of Raider's Bane on their weapons.", "", (0, 2))
    board_ships: bool = chosen(False, "Whether fighting players go aboard ships to break the spawners.")
    hit: float = assumed(
        8.0, "A fighting player's hit, before the mod scales it.", "damage", (0.5, 10_000), (4, 40)
    )
    hit_seconds: float = assumed(1.0, "Time between a player's hits.", "s", (0.5, 60), (0.6, 3))
    armour: float = assumed(15.0, "A fighting player's armour.", "points", (0, 30), (7, 20))
    respawn_seconds: float = assumed(
        60.0, "Time out of the fight after a player dies.", "s", (1, 3600), (20, 180)
    )
    spawner_seconds: float = assumed(
        50.0, "Mean time for a boarder to break a spawner.", "s", (1, 3600), (25, 120)
    )


class PastRaid(Group):
    """One entry of a save's raid history."""

    tick: int = chosen(..., "Game time at its start.", "ticks", (0, 2**53))
    horde: int = chosen(..., "Raiders announced.", "raiders", (0, 1_000_000))
    modifier: float = chosen(
        0.0, "Its difficulty modifier, cut to two decimals; 0 if not recorded.", "", (0, 1000)
    )
    losses: int = chosen(0, "Loss points: 1 a guard, 2 anyone else.", "points", (0, 1_000_000))


class Colony(Group):
    step: int = documented(7, "The starting difficulty step.", "", (1, 14))
    citizens: int = chosen(65, "Everyone, guards and children included.", "citizens", HEADS)
    children: int = chosen(0, "How many of them are children.", "citizens", HEADS)
    knights: int = chosen(13, "How many of the adults are knights.", "guards", HEADS)
    rangers: int = chosen(7, "How many are rangers.", "guards", HEADS)
    druids: int = chosen(2, "How many are druids.", "guards", HEADS)
    beds: int | None = chosen(
        None, "Beds, those of serving guards included; none means one a citizen.", "beds", (0, 100_000)
    )
    research_limit: int = documented(
        500, "The citizens that research allows: 25, 50, 100, 150 or 500.", "citizens", (25, 500)
    )
    skill_sum: int | tuple[int, ...] = chosen(
        135,
        "An adult's 11 skills added up: one figure, or a list that the adults take in turn.",
        "",
        (0, 1089),
    )
    huts: tuple[int, ...] = chosen((0, 7, 27, 16, 8), "Built huts at levels 1 to 5.", "huts", (0, 10_000))
    research: int = chosen(90, "Finished researches.", "", (0, 10_000))
    raid_level: int | None = chosen(
        None, "Pins the raid level, whatever the deaths and growth.", "", (0, 1_000_000)
    )
    raids_enabled: bool = documented(True, "The colony's own raid switch.")
    births: bool = documented(True, "Whether children are born to fill the beds of the dead.")
    nights_since_raid: int = chosen(0, "The night counter at the start.", "nights", (0, 1_000_000))
    extra_delay: int = chosen(0, "The extra delay in force at the start.", "nights", (0, 1000))
    history: tuple[PastRaid, ...] = chosen(
        (), "Raids before the start, oldest first. The first decides the long delay."
    )

    @property
    def adults(self) -> int:
        return self.citizens - self.children

    @property
    def guards(self) -> int:
        return self.knights + self.rangers + self.druids

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.children > self.citizens:
            raise Conflict(
                f"{self.children} children are more than the {self.citizens} citizens.",
                "colony.children",
                "colony.citizens",
            )
        if self.guards > self.adults:
            raise Conflict(
                f"{self.knights} knights, {self.rangers} rangers and {self.druids} druids are more than the "
                f"{self.adults} adults. Lower colony.knights or colony.rangers, or raise colony.citizens.",
                "colony.knights",
                "colony.rangers",
                "colony.druids",
                "colony.citizens",
            )
        if len(self.huts) != 5:
            raise Conflict(
                "huts takes five counts, for levels 1 to 5, such as [6, 2, 0, 0, 0].", "colony.huts"
            )
        if self.skill_sum == ():
            raise Conflict("skill_sum takes a number, or a list of at least one.", "colony.skill_sum")
        return self


class Guard(Group):
    """One guard known by name, as in a save."""

    job: Literal["knight", "ranger", "druid"] = chosen(..., "The guard's job.")
    hut_level: int = chosen(..., "The level of the guard's hut.", "", (0, 5))
    in_tower: bool = chosen(False, "Whether that hut is a guard tower.")
    adaptability: int = chosen(1, "Speeds a knight's blows.", "", SKILL)
    stamina: int = chosen(1, "Adds to a knight's health.", "", SKILL)
    agility: int = chosen(1, "Adds to a ranger's damage.", "", SKILL)
    mana: int = chosen(1, "Adds to a druid's health.", "", SKILL)
    sword: Sword = chosen("stone", "A knight's sword.")
    armour: float = chosen(0.0, "Worn armour.", "points", (0, 30))
    toughness: float = chosen(0.0, "Its toughness.", "points", (0, 20))


class Guards(Group):
    skill: int = chosen(35, "The level of guards' main skills.", "", SKILL)
    sword: Sword = chosen("diamond", "Knights' swords.")
    armour: Armour = chosen("iron", "Guards' armour.")
    tower_share: float = chosen(0.27, "The share who live in guard towers, and not in barracks.", "", SHARE)
    tower_level: int = chosen(3, "The level of the guard towers.", "", (1, 5))
    barracks_level: int = chosen(4, "The level of the barracks towers.", "", (1, 5))
    research_tier: int = chosen(
        3, "Combat research as one tier. Shields, retreat and critical hits come at 3.", "", (0, 5)
    )
    roster: tuple[Guard, ...] = chosen(
        (), "Single guards. Each takes one place of its job; the keys above describe the rest."
    )


class Defences(Group):
    wall_seconds: float = chosen(0.0, "How long walls keep raiders from civilians.", "s", (0, 3600))
    door_seconds: float = chosen(0.0, "How much longer doors do.", "s", (0, 3600))
    unbreakable_factor: float = assumed(
        4.0, "Multiplies either delay if the server forbids breaking through.", "", (1, 100), (2, 10)
    )
    trap_rate: float = chosen(0.0, "Environmental hits on each raider.", "a minute", (0, 15))
    trap_damage: float = chosen(4.0, "The size of such a hit.", "damage", (0, 1000))


class Battle(Group):
    fixed_losses: float | None = chosen(
        None, "Skips the fight: every raid ends that night with this loss share, and nobody dies.", "", SHARE
    )
    quick_share: float = assumed(0.8, "The share of guards who come quickly.", "", SHARE, (0.4, 1))
    quick_seconds: float = assumed(40.0, "Their mean delay in arriving.", "s", (0, 3600), (5, 120))
    late_seconds: float = assumed(120.0, "The mean delay of the other guards.", "s", (0, 3600), (60, 240))
    find_seconds: float = assumed(
        300.0, "Mean time for a free raider to find a civilian.", "s", (1, 36_000), (30, 600)
    )
    melee_room: int = assumed(3, "Melee attackers that fit round one target.", "", (1, 20), (1, 6))
    raider_accuracy: float = assumed(0.35, "The chance that a raider's arrow hits.", "", SHARE, (0.15, 0.6))
    ranger_accuracy: float = assumed(0.7, "The chance that a ranger's arrow hits.", "", SHARE, (0.5, 0.9))
    chase_share: float = assumed(
        0.5, "The share of time that a melee raider keeps a fleeing target in reach.", "", SHARE, (0.3, 0.9)
    )
    shield_share: float = assumed(
        0.4, "The share of hits on a knight that meet a shield, once researched.", "", SHARE, (0, 0.7)
    )
    retreat_seconds: float = assumed(
        10.0, "How long a retreating guard stays under fire.", "s", (0, 600), (3, 20)
    )
    away_seconds: float = assumed(60.0, "How long that guard is then away.", "s", (1, 3600), (30, 120))
    stray_share: float = assumed(0.02, "The share of raiders who stray or get stuck.", "", SHARE, (0, 0.08))
    unloaded_share: float = assumed(
        0.01,
        "Of those, the share never loaded, who can hold a raid open until it expires.",
        "",
        SHARE,
        (0, 0.1),
    )
    search_seconds: float = assumed(240.0, "Mean time to find a stray.", "s", (1, 36_000), (60, 600))
    glow_search_seconds: float = assumed(40.0, "The same, once it glows.", "s", (1, 36_000), (15, 60))


class Recovery(Group):
    maturing: float = assumed(2.0, "Children who grow up.", "a day", (0, 500), (0.7, 6))
    hire_days: float = assumed(2.0, "Time to replace a dead guard.", "days", (0, MAX_NIGHTS), (0, 10))
    skill_days: float = assumed(
        60.0, "Time for a newcomer to reach the old skill.", "days", (0, MAX_NIGHTS), (0, 150)
    )


class Growth(Group):
    nights: int = chosen(
        0, "Nights to grow into the colony described; 0 starts it at that size.", "nights", (0, MAX_NIGHTS)
    )
    spread: float = assumed(
        0.25, "Each run takes up to this share more or less time.", "", (0, 0.9), (0.1, 0.4)
    )
    guard_curve: float = assumed(
        0.8,
        "Guards' quality is the colony's progress to this power: under 1, they improve early.",
        "",
        (0.1, 5),
        (0.5, 1),
    )
    citizens: int = chosen(4, "Citizens at the start of growth.", "citizens", (1, MAX_CITIZENS))
    huts: int = chosen(4, "Huts, all of level 1, at the start of growth.", "huts", (0, 10_000))


class Rules(Group):
    delay_moves_deadline: bool = documented(
        False,
        "Whether an extra delay moves the last possible night too: so in the wiki, but not in the mod.",
    )
    minimum_level: int = documented(
        75, "The raid level that a colony needs to be raided.", "", (0, 1_000_000)
    )
    levels_per_raider: float = documented(
        60.0, "Raid level for each raider, at a modifier of 1.", "", (1, 100_000)
    )
    horde_spread: float = documented(0.15, "How far a horde's size varies either way.", "", SHARE)
    player_bonus: float = documented(0.05, "How much each manager adds to the horde.", "", (0, 10))
    light_losses: float = documented(0.05, "Under this loss share the step rises.", "", SHARE)
    heavy_losses: float = documented(
        0.15, "Over this the step falls, once for each multiple, and the next raid is delayed.", "", (0.01, 1)
    )
    rout_losses: float = documented(0.5, "Over this the raid ends at once, in mercy.", "", (0.01, 1))

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.light_losses <= self.heavy_losses <= self.rout_losses:
            raise Conflict("light_losses, heavy_losses and rout_losses must rise in that order.")
        return self


class ColonyScenario(Scenario):
    game = "colony"

    nights: int = chosen(365, "The horizon.", "nights", (1, MAX_NIGHTS))
    server: Server = Server()
    world: World = World()
    players: Players = Players()
    colony: Colony = Colony()
    guards: Guards = Guards()
    defences: Defences = Defences()
    growth: Growth = Growth()
    battle: Battle = Battle()
    recovery: Recovery = Recovery()
    rules: Rules = Rules()

    @model_validator(mode="after")
    def _grows_upwards(self) -> Self:
        if self.growth.nights and self.growth.citizens > self.colony.adults:
            raise Conflict(
                f"growth.citizens = {self.growth.citizens} is more than the {self.colony.adults} adults "
                "that the colony grows to.",
                "growth.citizens",
                "colony.citizens",
            )
        return self
